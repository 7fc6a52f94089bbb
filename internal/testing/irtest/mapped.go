package irtest

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Mapped returns f mapped over lanes examples, as one ParallelFor. The parameters
// that mapped marks, and all results, gain a first axis.
func Mapped(f *ir.Func, mapped []bool, lanes int) *ir.Func {
	r := ir.NewRewriter(ir.NewBuilder(), f, nil)
	args := make([]*ir.Value, len(f.Body.Params))
	var operands []*ir.Value
	for i, p := range f.Body.Params {
		if mapped[i] {
			operands = append(operands, r.Param(array.Of(p.DType, slices.Concat([]int{lanes}, p.Shape)...)))
		} else {
			args[i] = r.Param(p.Type)
		}
	}
	body := r.Region([]array.Type{array.Of(array.Int32)}, func([]*ir.Value) []*ir.Value {
		for i, p := range f.Body.Params {
			if mapped[i] {
				args[i] = r.Param(p.Type)
			}
		}
		return r.Inline(f.Body, args)
	})
	return r.Finish(f.Name, r.Emit(ir.ParallelFor, ir.Lanes(lanes), operands, body)...)
}
