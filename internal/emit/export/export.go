// Package export is the pipeline that ends in StableHLO rather than machine code.
package export

import (
	"runtime"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/emit/standard"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/pass/simplify"
)

// passes prepares a function for export. Shapes in StableHLO are static, so divergent loops and branches are masked.
var passes = []pass.Pass{
	simplify.Pass,
	{Name: "model-checks", Run: withoutModelChecks},
	batch.Pass(batch.Options{Treatment: batch.Mask}),
	simplify.Pass,
}

// StableHLO writes f, simplified and with its maps vectorised, as text that XLA accepts.
func StableHLO(f *ir.Func) (_ string, err error) {
	defer runtime.KeepAlive(f) // and with it the bytes of stored weights
	defer fault.Catch(&err)
	return standard.Text(pass.Run(f, passes...)), nil
}

// withoutModelChecks drops the checks of loaded models, which StableHLO cannot express.
func withoutModelChecks(f *ir.Func) *ir.Func {
	return ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		if op.HasRole(ir.RoleModelCheck) {
			return nil
		}
		return r.Copy(op, args)
	})
}
