package interp

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// indexAt reads an index. An unsigned one too large for int64 saturates.
func indexAt(x *array.Array, i int) int64 {
	if x.DType == array.Uint64 {
		return int64(min(x.Bits(i), math.MaxInt64))
	}
	return x.Int(i)
}

func clampedIndex(x *array.Array, i, most int) int {
	return int(min(max(indexAt(x, i), 0), int64(most)))
}

// window returns the box of x at starts, moved as little as it takes to fit.
func window(x *array.Array, sizes []int, starts []*array.Array) view {
	v := viewOf(x)
	for axis, size := range sizes {
		v.narrow(axis, clampedIndex(starts[axis], 0, x.Shape[axis]-size), size, 1)
	}
	return v
}

func dynamicUpdateSlice(x, update *array.Array, starts []*array.Array) *array.Array {
	window(x, update.Shape, starts).assign(viewOf(update))
	return x
}

// windowStarts gives the offset in x of each window that list names, in
// row-major order. A window that does not fit is moved, or else gets -1.
func windowStarts(ix ir.Indexing, x, list *array.Array, sizes []int, move bool) []int {
	strides, listStrides := array.Strides(x.Shape), append(array.Strides(list.Shape), 0)
	listAxes := ix.ListAxes(list.Rank())
	batchStrides := make([]int, list.Rank())
	for i, axis := range ix.IndexBatchAxes {
		batchStrides[axis] = strides[ix.OperandBatchAxes[i]]
	}
	starts := view{shape: list.Shape, strides: batchStrides}.pick(listAxes).offsets()
	for n, vector := range viewOf(list).pick(listAxes).offsets() {
		for component, axis := range ix.IndexedAxes {
			at := vector + component*listStrides[ix.VectorAxis]
			start := clampedIndex(list, at, x.Shape[axis]-sizes[axis])
			if !move && int64(start) != indexAt(list, at) {
				starts[n] = -1
				break
			}
			starts[n] += start * strides[axis]
		}
	}
	return starts
}

func (f frame) gather(t array.Type, spec ir.GatherSpec, x, list *array.Array) *array.Array {
	out := array.New(t)
	if t.Len() == 0 {
		return out
	}
	to, from := viewOf(out).pick(spec.WindowAxes), viewOf(x).pick(spec.SpannedAxes(x.Rank()))
	places := viewOf(out).pick(ir.OtherAxes(t.Rank(), spec.WindowAxes)).offsets()
	for n, start := range windowStarts(spec.Indexing, x, list, spec.Sizes, true) {
		to.offset, from.offset = places[n], start
		to.assign(from)
		f.spend(array.Count(to.shape))
	}
	return out
}

// scatter updates targets in place.
func (f frame) scatter(op *ir.Op, targets []*array.Array, list *array.Array, updates []*array.Array) []*array.Array {
	ix, x, shape := op.Attr.(ir.ScatterSpec).Indexing, targets[0], updates[0].Shape
	if x.Len() == 0 || slices.Contains(shape, 0) {
		return targets
	}
	// An update's index gives the number of its window, and its offset from that window's start.
	numberStrides, offsetStrides := make([]int, len(shape)), make([]int, len(shape))
	listed := ir.OtherAxes(len(shape), ix.WindowAxes)
	for i, stride := range array.Strides(ir.Pick(shape, listed)) {
		numberStrides[listed[i]] = stride
	}
	sizes, strides := ir.Repeat(1, x.Rank()), array.Strides(x.Shape)
	for i, axis := range ix.SpannedAxes(x.Rank()) {
		sizes[axis] = shape[ix.WindowAxes[i]]
		offsetStrides[ix.WindowAxes[i]] = strides[axis]
	}
	starts := windowStarts(ix, x, list, sizes, false)
	combine := f.combiner(op.Regions[0], targets, updates)
	for from, index := range indices(shape) {
		if start := starts[inner(index, numberStrides)]; start >= 0 {
			combine(start+inner(index, offsetStrides), from)
		}
		f.spend(1)
	}
	return targets
}
