package interp

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func (f frame) sort(op *ir.Op, args []*array.Array) []*array.Array {
	axis, comparator := op.Axis(), f.scalarFunc(op.Regions[0])
	less := func(i, j int) bool {
		for n, x := range args {
			comparator.set(2*n, x, i)
			comparator.set(2*n+1, x, j)
		}
		return comparator.holds()
	}
	results := ir.Each(ir.Types(op.Results), array.New)
	starts, stride := lines(args[0], axis)
	for _, start := range starts {
		for i, from := range sortedLine(start, stride, args[0].Shape[axis], less) {
			for n, x := range args {
				copyElement(results[n], start+i*stride, x, from)
			}
		}
	}
	return results
}

func (f frame) topK(op *ir.Op, x *array.Array) []*array.Array {
	k, last, key := op.Attr.(ir.TopKSpec).K, x.Rank()-1, orderKey(x.DType)
	greater := func(i, j int) bool {
		f.spend(1)
		return key(x, i) > key(x, j)
	}
	results := ir.Each(ir.Types(op.Results), array.New)
	starts, _ := lines(x, last)
	for line, start := range starts {
		for i, from := range sortedLine(start, 1, x.Shape[last], greater)[:k] {
			copyElement(results[0], line*k+i, x, from)
			results[1].SetBits(line*k+i, uint64(from-start))
		}
	}
	return results
}

// sortedLine returns the offsets of a line's n elements in stable order. It is a
// merge sort, since the library's stable sort compares many times more often.
func sortedLine(start, stride, n int, less func(i, j int) bool) []int {
	order, merged := view{offset: start, shape: []int{n}, strides: []int{stride}}.offsets(), make([]int, n)
	for width := 1; width < n; width *= 2 {
		for low := 0; low < n; low += 2 * width {
			middle, high := min(low+width, n), min(low+2*width, n)
			left, right := order[low:middle], order[middle:high]
			// Compiled code also copies runs that are in order. That decides the result where less is no order, as < is none with NaNs.
			overlap := len(right) > 0 && less(right[0], left[len(left)-1])
			for i := low; i < high; i++ {
				if len(left) == 0 || overlap && len(right) > 0 && less(right[0], left[0]) {
					merged[i], right = right[0], right[1:]
				} else {
					merged[i], left = left[0], left[1:]
				}
			}
		}
		order, merged = merged, order
	}
	return order
}
