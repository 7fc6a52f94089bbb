package interp

import (
	"iter"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// view is a box of an array's elements. Offset and strides count elements.
type view struct {
	array          *array.Array
	offset         int
	shape, strides []int
}

func viewOf(x *array.Array) view { return view{x, 0, slices.Clone(x.Shape), array.Strides(x.Shape)} }

func broadcastView(x *array.Array, shape, axes []int) view {
	strides := make([]int, len(shape))
	for i, stride := range array.Strides(x.Shape) {
		if x.Shape[i] != 1 {
			strides[axes[i]] = stride
		}
	}
	return view{x, 0, shape, strides}
}

// narrow keeps count elements along an axis, step apart from start.
func (v *view) narrow(axis, start, count, step int) {
	v.offset += start * v.strides[axis]
	v.shape[axis] = count
	v.strides[axis] *= step
}

// pick keeps the given axes, in that order, and stays at the start of the others.
func (v view) pick(axes []int) view {
	return view{v.array, v.offset, ir.Pick(v.shape, axes), ir.Pick(v.strides, axes)}
}

// offsets lists the places of the elements in the array, in row-major order.
func (v view) offsets() []int {
	all := make([]int, 0, array.Count(v.shape))
	for _, index := range indices(v.shape) {
		all = append(all, v.offset+inner(index, v.strides))
	}
	return all
}

// Collect copies into a new array the elements of x that strides reach from its first. All must lie within x.
func Collect(x *array.Array, shape, strides []int) *array.Array {
	out, order := array.New(array.Of(x.DType, shape...)), ir.Axes(len(shape))
	// The innermost loop would be too short along an axis such as the colours of an image.
	if last := len(shape) - 1; last > 0 && shape[last] <= 4 && shape[last] < shape[last-1] {
		order[last-1], order[last] = last, last-1
	}
	viewOf(out).pick(order).assign(view{x, 0, shape, strides}.pick(order))
	return out
}

// collect copies the elements into a new array.
func (v view) collect() *array.Array {
	out := array.New(array.Type{DType: v.array.DType, Shape: v.shape})
	view{out, 0, v.shape, array.Strides(v.shape)}.assign(v)
	return out
}

// assign copies the elements of a view of the same shape.
func (v view) assign(from view) {
	if slices.Contains(v.shape, 0) {
		return
	}
	switch v.array.DType.Size() {
	case 1:
		assignAs[uint8](&v, &from)
	case 2:
		assignAs[uint16](&v, &from)
	case 4:
		assignAs[uint32](&v, &from)
	case 8:
		assignAs[uint64](&v, &from)
	default:
		assignAs[complex128](&v, &from)
	}
}

func assignAs[T array.Element](to, from *view) {
	copyBox(array.View[T](to.array), array.View[T](from.array), to.offset, from.offset, to.shape, to.strides, from.strides)
}

func copyBox[T any](dst, src []T, to, from int, shape, dstStrides, srcStrides []int) {
	switch len(shape) {
	case 0:
		dst[to] = src[from]
	case 1:
		if dstStrides[0] == 1 && srcStrides[0] == 1 {
			copy(dst[to:][:shape[0]], src[from:])
			return
		}
		for i := range shape[0] {
			dst[to+i*dstStrides[0]] = src[from+i*srcStrides[0]]
		}
	default:
		for i := range shape[0] {
			copyBox(dst, src, to+i*dstStrides[0], from+i*srcStrides[0], shape[1:], dstStrides[1:], srcStrides[1:])
		}
	}
}

func copyElement(dst *array.Array, to int, src *array.Array, from int) {
	size := dst.DType.Size()
	copy(dst.Data[to*size:][:size], src.Data[from*size:])
}

// indices yields every index of a shape with its row-major position. It reuses the slice.
func indices(shape []int) iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		index := make([]int, len(shape))
		for position := range array.Count(shape) {
			if !yield(position, index) {
				return
			}
			for axis := len(shape) - 1; axis >= 0; axis-- {
				index[axis]++
				if index[axis] < shape[axis] {
					break
				}
				index[axis] = 0
			}
		}
	}
}

func inner(index, strides []int) int {
	sum := 0
	for axis, i := range index {
		sum += i * strides[axis]
	}
	return sum
}

// lines returns where each line of x along an axis starts, and the distance between a line's elements.
func lines(x *array.Array, axis int) (starts []int, stride int) {
	if x.Len() == 0 {
		return nil, 0
	}
	v := viewOf(x)
	return v.pick(ir.OtherAxes(x.Rank(), []int{axis})).offsets(), v.strides[axis]
}
