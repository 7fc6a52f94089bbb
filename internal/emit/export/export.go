// Package export is the pipeline that ends in StableHLO rather than machine code.
package export

import (
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/stablehlo"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/pass/simplify"
)

// StableHLO writes f, simplified and with its maps vectorised, as text that XLA
// accepts. Shapes there are static, so divergent loops and branches are masked.
func StableHLO(f *ir.Func) (_ string, err error) {
	defer fault.Catch(&err)
	return stablehlo.Export(simplify.Run(batch.Run(withoutImportedChecks(simplify.Run(f)), batch.Options{Treatment: batch.Mask})))
}

// withoutImportedChecks drops the checks of loaded models, which StableHLO cannot express.
func withoutImportedChecks(f *ir.Func) *ir.Func {
	return ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		if op.HasRole(ir.RoleModelCheck) {
			return nil
		}
		return r.Copy(op, args)
	})
}
