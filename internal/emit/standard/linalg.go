package standard

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
	"github.com/weft/weft/internal/pass/decompose"
)

// linalg spells a factorisation as a function of loops. JAX's LAPACK calls would
// tie the program to a CPU, and they crash an XLA that JAX has not set them up in.
func (e *exporter) linalg(b *ir.Builder, op *ir.Op, args []*ir.Value) []*ir.Value {
	alone := ir.NewBuilder()
	alone.Pos = op.Pos
	name := syntax.RoutineNames[op.Attr.(ir.LinalgSpec).Routine]
	loops := decompose.Run(alone.Finish(name, alone.Emit(op.Kind, op.Attr, alone.Params(ir.Types(args)))...))

	for i, x := range args {
		if x.DType.Is(array.Complex) {
			args[i] = toPairs(b, x)
		}
	}
	results := slices.Clone(b.Emit(ir.Call, e.lower(loops), args))
	for i, v := range results {
		if op.Results[i].DType.Is(array.Complex) {
			results[i] = fromPairs(b, v)
		}
	}
	return results
}

// toPairs puts the parts of z on a further last axis, as decomposed functions take them.
func toPairs(b *ir.Builder, z *ir.Value) *ir.Value {
	shape := slices.Concat(z.Shape, []int{1})
	return b.Concat(z.Rank(), b.Reshape(b.Apply(ir.Real, z), shape...), b.Reshape(b.Apply(ir.Imag, z), shape...))
}

func fromPairs(b *ir.Builder, pairs *ir.Value) *ir.Value {
	last := pairs.Rank() - 1
	part := func(i int) *ir.Value { return b.Reshape(b.SliceAxis(pairs, last, i, i+1), pairs.Shape[:last]...) }
	return b.Apply(ir.Complex, part(0), part(1))
}
