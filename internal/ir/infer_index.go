package ir

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
)

func init() {
	define(DynamicSlice, "dynamic_slice", variadic, 0, inferDynamicSlice)
	define(DynamicUpdateSlice, "dynamic_update_slice", variadic, 0, inferDynamicUpdateSlice)
	define(Gather, "gather", 2, 0, inferGather)
	define(Scatter, "scatter", variadic, 1, inferScatter)
	define(Compact, "compact", 2, 0, inferCompact)
}

func (op *Op) requireStarts(starts []*Value) {
	op.require(len(starts) == op.Args[0].Rank(), "needs one start index for each axis")
	for _, start := range starts {
		op.require(start.Rank() == 0 && start.DType.Is(array.Integer), "start indices must be integer scalars")
	}
}

func (op *Op) requireFits(sizes, shape []int) {
	op.requireLengths("the sizes", len(shape), sizes)
	for i, size := range sizes {
		if size < 0 || size > shape[i] {
			op.fail("a window of %v does not fit in %v", sizes, shape)
		}
	}
}

func inferDynamicSlice(op *Op) []array.Type {
	op.require(len(op.Args) > 0, "needs an operand")
	x, sizes := op.Args[0], op.Attr.(Shape)
	op.requireStarts(op.Args[1:])
	op.requireFits(sizes, x.Shape)
	return one(x.DType, sizes)
}

func inferDynamicUpdateSlice(op *Op) []array.Type {
	op.require(len(op.Args) > 1, "needs an operand and an update")
	x, update := op.Args[0], op.Args[1]
	op.requireSameDTypes(x, update)
	op.requireStarts(op.Args[2:])
	op.requireFits(update.Shape, x.Shape)
	return one(x.DType, x.Shape)
}

// SpannedAxes lists the operand's axis for each of WindowAxes.
func (ix Indexing) SpannedAxes(operandRank int) []int {
	return OtherAxes(operandRank, ix.CollapsedAxes, ix.OperandBatchAxes)
}

// ListAxes lists the axes of the indices that count windows: all but VectorAxis.
// They match, in order, the axes of the windows that are not WindowAxes.
func (ix Indexing) ListAxes(indexRank int) []int { return OtherAxes(indexRank, []int{ix.VectorAxis}) }

// Listed is ix for indices and windows that have a new first axis, such as that of lanes.
func (ix Indexing) Listed() Indexing {
	ix.WindowAxes, ix.IndexBatchAxes, ix.VectorAxis = ShiftAxes(ix.WindowAxes), ShiftAxes(ix.IndexBatchAxes), ix.VectorAxis+1
	return ix
}

// windowsShape checks ix and returns the shape of the windows, each of the given sizes.
func (op *Op) windowsShape(ix Indexing, x, indices *Value, sizes []int) []int {
	op.require(indices.DType.Is(array.Integer), "indices must be integers")
	op.requireAxes("the index vector axis", indices.Rank()+1, ix.VectorAxis)
	components := 1
	if ix.VectorAxis < indices.Rank() {
		components = indices.Shape[ix.VectorAxis]
	}
	op.requireLengths("the indexed axes", components, ix.IndexedAxes)
	op.requireAxes("the indexed and batch axes", x.Rank(), slices.Concat(ix.IndexedAxes, ix.OperandBatchAxes)...)
	op.requireAxes("the batch axes of the indices", indices.Rank(), ix.IndexBatchAxes...)
	op.require(!slices.Contains(ix.IndexBatchAxes, ix.VectorAxis), "the index vector axis cannot be a batch axis")
	op.require(slices.Equal(Pick(x.Shape, ix.OperandBatchAxes), Pick(indices.Shape, ix.IndexBatchAxes)), "batch dimensions differ")

	listed := Pick(indices.Shape, ix.ListAxes(indices.Rank()))
	shape := make([]int, len(listed)+len(sizes))
	op.requireAxes("the window axes", len(shape), ix.WindowAxes...)
	op.require(slices.IsSorted(ix.WindowAxes), "the window axes must be sorted")
	for i, axis := range ix.WindowAxes {
		shape[axis] = sizes[i]
	}
	for i, axis := range OtherAxes(len(shape), ix.WindowAxes) {
		shape[axis] = listed[i]
	}
	return shape
}

func (op *Op) spannedAxes(ix Indexing, x *Value) []int {
	op.requireAxes("the collapsed and batch axes", x.Rank(), slices.Concat(ix.CollapsedAxes, ix.OperandBatchAxes)...)
	spanned := ix.SpannedAxes(x.Rank())
	op.requireLengths("the window axes", len(spanned), ix.WindowAxes)
	return spanned
}

func inferGather(op *Op) []array.Type {
	x, spec := op.Args[0], op.Attr.(GatherSpec)
	op.requireFits(spec.Sizes, x.Shape)
	shape := op.windowsShape(spec.Indexing, x, op.Args[1], Pick(spec.Sizes, op.spannedAxes(spec.Indexing, x)))
	for _, size := range Pick(spec.Sizes, slices.Concat(spec.CollapsedAxes, spec.OperandBatchAxes)) {
		op.require(size == 1 || size == 0 && array.Count(shape) == 0, "collapsed and batch axes must have size 1")
	}
	return one(x.DType, shape)
}

func inferScatter(op *Op) []array.Type {
	n := len(op.Args) / 2
	op.require(n > 0 && len(op.Args)%2 == 1, "needs targets, indices, and an update for each target")
	targets, indices, updates := op.Args[:n], op.Args[n], op.Args[n+1:]
	op.requireSameShapes(targets)
	ix := op.Attr.(ScatterSpec).Indexing
	spanned := op.spannedAxes(ix, targets[0])
	op.requireAxes("the window axes", updates[0].Rank(), ix.WindowAxes...)
	sizes := Pick(updates[0].Shape, ix.WindowAxes)
	op.requireFits(sizes, Pick(targets[0].Shape, spanned))
	op.requireTypes("the updates", updates, withShape(targets, op.windowsShape(ix, targets[0], indices, sizes)))
	op.requireCombiner(op.Regions[0], targets)
	return Types(targets)
}

func inferCompact(op *Op) []array.Type {
	mask := op.Args[0]
	op.requireTypes("the operands", op.Args, []array.Type{array.Of(array.Bool, mask.Len()), array.Of(array.Int32)})
	op.requirePositions(mask.Len())
	return []array.Type{{DType: array.Int32, Shape: mask.Shape}, {DType: array.Int32}}
}
