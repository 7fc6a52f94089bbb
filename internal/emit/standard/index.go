package standard

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// XLA miscompiles a gather or a scatter whose indices have no components. Their
// operands get a first axis of length 1, for the indices to point into.

func gather(b *ir.Builder, spec ir.GatherSpec, x, indices *ir.Value) *ir.Value {
	if len(spec.IndexedAxes) == 0 {
		x, spec.Sizes = addUnitAxis(b, x), slices.Concat([]int{1}, spec.Sizes)
		spec.Indexing, indices = intoUnitAxis(b, spec.Indexing, indices)
	}
	spec.Indexing = sorted(spec.Indexing)
	return b.Op(ir.Gather, spec, x, indices)
}

func scatter(b *ir.Builder, spec ir.ScatterSpec, args []*ir.Value, combiner *ir.Region) []*ir.Value {
	n, shape := len(args)/2, args[0].Shape
	if len(spec.IndexedAxes) == 0 {
		for i, target := range args[:n] {
			args[i] = addUnitAxis(b, target)
		}
		spec.Indexing, args[n] = intoUnitAxis(b, spec.Indexing, args[n])
	}
	spec.Indexing = sorted(spec.Indexing)
	var results []*ir.Value
	for _, v := range b.Emit(ir.Scatter, spec, args, combiner) {
		results = append(results, b.Reshape(v, shape...))
	}
	return results
}

func addUnitAxis(b *ir.Builder, x *ir.Value) *ir.Value {
	return b.Reshape(x, slices.Concat([]int{1}, x.Shape)...)
}

func intoUnitAxis(b *ir.Builder, ix ir.Indexing, indices *ir.Value) (ir.Indexing, *ir.Value) {
	shifted := func(axes []int) (moved []int) {
		for _, axis := range axes {
			moved = append(moved, axis+1)
		}
		return moved
	}
	ix.IndexedAxes, ix.CollapsedAxes, ix.OperandBatchAxes = []int{0}, append(shifted(ix.CollapsedAxes), 0), shifted(ix.OperandBatchAxes)
	return ix, b.Full(array.Of(array.Int32, ir.With(indices.Shape, ix.VectorAxis, 1)...), 0)
}

// sameType gives start indices the one type that StableHLO asks for.
func sameType(b *ir.Builder, starts []*ir.Value) []*ir.Value {
	if !slices.ContainsFunc(starts, func(v *ir.Value) bool { return v.DType != starts[0].DType }) {
		return starts
	}
	wide := make([]*ir.Value, len(starts))
	for i, start := range starts {
		if start.DType == array.Uint64 { // It must not wrap to a negative index.
			start = b.Apply(ir.Min, start, b.Scalar(array.Uint64, array.MaxBytes))
		}
		wide[i] = b.Convert(start, array.Int64)
	}
	return wide
}

// sorted puts in order the lists of axes that StableHLO wants so.
func sorted(ix ir.Indexing) ir.Indexing {
	order := ir.Axes(len(ix.OperandBatchAxes))
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(ix.OperandBatchAxes[i], ix.OperandBatchAxes[j]) })
	ix.OperandBatchAxes, ix.IndexBatchAxes = ir.Pick(ix.OperandBatchAxes, order), ir.Pick(ix.IndexBatchAxes, order)
	ix.CollapsedAxes = slices.Sorted(slices.Values(ix.CollapsedAxes))
	return ix
}
