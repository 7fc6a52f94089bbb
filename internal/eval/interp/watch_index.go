package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/ir"
)

// strayIndices gives the suspects of an op's results, if it has an index out of range: the
// windows that it reads there, or all that it gives if it writes there.
func (w *watch) strayIndices(op *ir.Op, args []*array.Array) *suspects {
	if fault.IsNode(op.Pos) { // It has its framework's checks, and what it leaves to clamping is meant.
		return nil
	}
	var complaint string
	switch op.Kind {
	case ir.DynamicSlice:
		complaint = strayCorner(args[0].Type, op.Results[0].Shape, args[1:])
	case ir.DynamicUpdateSlice:
		complaint = strayCorner(args[0].Type, args[1].Shape, args[2:])
	case ir.Gather:
		return w.strayReads(op, args[0].Type, args[1])
	case ir.Scatter:
		ix, n := op.Attr.(ir.ScatterSpec).Indexing, len(op.Results)
		sizes := ir.Repeat(1, args[0].Rank())
		for i, axis := range ix.SpannedAxes(args[0].Rank()) {
			sizes[axis] = args[n+1].Shape[ix.WindowAxes[i]]
		}
		for _, vector := range vectorsOf(ix, args[n]) {
			complaint = strayVector(ix, args[0].Type, sizes, args[n], vector)
			if complaint != "" {
				break
			}
		}
	}
	if complaint == "" {
		return nil
	}
	all := suspect{event: w.newEvent(op, func(int) string { return complaint })}
	return gatherSuspects(op.Results[0].Len(), func(int) suspect { return all })
}

func (w *watch) strayReads(op *ir.Op, x array.Type, list *array.Array) *suspects {
	spec, shape := op.Attr.(ir.GatherSpec), op.Results[0].Shape
	list = list.Clone()
	vectors := vectorsOf(spec.Indexing, list)
	complain := func(n int) string { return strayVector(spec.Indexing, x, spec.Sizes, list, vectors[n]) }
	stray := make([]bool, len(vectors))
	for n := range vectors {
		stray[n] = complain(n) != ""
	}
	if !slices.Contains(stray, true) {
		return nil
	}
	strides, listed := make([]int, len(shape)), ir.OtherAxes(len(shape), spec.WindowAxes)
	for i, stride := range array.Strides(ir.Pick(shape, listed)) {
		strides[listed[i]] = stride
	}
	windows, read := view{shape: shape, strides: strides}.offsets(), w.newEvent(op, complain)
	return gatherSuspects(len(windows), func(i int) (s suspect) {
		if stray[windows[i]] {
			s = suspect{read, windows[i]}
		}
		return s
	})
}

// vectorsOf lists where each vector of indices starts in list.
func vectorsOf(ix ir.Indexing, list *array.Array) []int {
	return viewOf(list).pick(ix.ListAxes(list.Rank())).offsets()
}

func strayVector(ix ir.Indexing, x array.Type, sizes []int, list *array.Array, vector int) string {
	stride := array.Count(list.Shape[min(ix.VectorAxis+1, list.Rank()):])
	for component, axis := range ix.IndexedAxes {
		if complaint := strayIndex(x, axis, sizes[axis], indexAt(list, vector+component*stride)); complaint != "" {
			return complaint
		}
	}
	return ""
}

func strayCorner(x array.Type, sizes []int, corner []*array.Array) string {
	for axis, start := range corner {
		if complaint := strayIndex(x, axis, sizes[axis], indexAt(start, 0)); complaint != "" {
			return complaint
		}
	}
	return ""
}

func strayIndex(x array.Type, axis, size int, index int64) string {
	switch {
	case index >= 0 && index <= int64(x.Shape[axis]-size):
		return ""
	case size == 1:
		return fmt.Sprintf("index %d is out of range on axis %d of %v", index, axis, x)
	default:
		return fmt.Sprintf("a window of %d at index %d is out of range on axis %d of %v", size, index, axis, x)
	}
}

// position names element i of an array, unless that is a scalar.
func position(shape []int, i int) string {
	if len(shape) == 0 {
		return ""
	}
	index := make([]int, len(shape))
	for axis, stride := range array.Strides(shape) {
		index[axis] = i / stride % shape[axis]
	}
	return " at " + strings.ReplaceAll(fmt.Sprint(index), " ", ",")
}

func spellElements(arrays []*array.Array, i int) string {
	return strings.Join(ir.Each(arrays, func(x *array.Array) string {
		element := array.New(array.Of(x.DType))
		copyElement(element, 0, x, i)
		return pretty.Array(element, "%v")
	}), " and ")
}
