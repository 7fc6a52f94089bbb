package eager

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
)

// roundedOnce has f compute math functions as the interpreter does: in float64, with one rounding at the end.
// So an element's result hardly ever depends on the size of its tensor, and a random draw's never does.
//
// Float64 has no wider type to turn to. Its ErfInv, which makes normal draws, is left to the interpreter.
func roundedOnce(f *ir.Func) *ir.Func {
	return ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		if !op.Kind.Has(ir.MathFunction) || !op.Results[0].DType.Is(array.Float) {
			return r.Copy(op, args)
		}
		dtype := op.Results[0].DType
		if op.Kind == ir.ErfInv && dtype == array.Float64 && slices.Contains(f.Body.Ops, op) {
			return r.Emit(ir.HostCall, interpreted(op), args)
		}
		wide := ir.Each(args, func(x *ir.Value) *ir.Value { return r.Convert(x, array.Float64) })
		return []*ir.Value{r.Convert(r.Apply(op.Kind, wide...), dtype)}
	})
}

// interpreted is the host function that has the interpreter run an op with one result.
func interpreted(op *ir.Op) *ir.Host {
	return &ir.Host{Name: op.Kind.String(), Results: ir.Types(op.Results), Run: func(_ context.Context, args, results []*array.Array) error {
		copy(results[0].Data, interp.Eval(op, args)[0].Data)
		return nil
	}}
}
