package weft

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/front/trace"
)

// FromStrided returns the tensor whose element [i, j, …] is data[i·strides[0] + j·strides[1] + …], such as part of
// a larger matrix or image. Strides count elements, and must not be negative. data may be longer than needed.
//
// If those elements lie in row-major order without gaps, it borrows them as [From] does. Otherwise it copies them,
// once. Either way, data must not change while the tensor is in use.
func FromStrided[T Element](data []T, dims, strides []int) Tensor {
	defer trace.Blame("FromStrided")
	t := array.Of(array.DTypeOf[T](), slices.Clone(dims)...)
	if err := t.Check(); err != nil {
		panic(err)
	}
	if len(strides) != len(dims) || slices.ContainsFunc(strides, func(stride int) bool { return stride < 0 }) {
		invalid("the shape %v needs a stride of 0 or more for each axis, not %v", dims, strides)
	}
	if t.Len() > 0 && !reachesWithin(len(data), dims, strides) {
		invalid("the shape %v with the strides %v reaches past the %d elements of the slice", dims, strides, len(data))
	}
	if t.Len() == 0 || isRowMajor(dims, strides) {
		return Tensor{trace.Concrete(array.From(data[:t.Len()], t.Shape...))}
	}
	return Tensor{trace.Concrete(interp.Collect(array.From(data, len(data)), t.Shape, strides))}
}

// reachesWithin reports whether a view that is not empty lies within n elements. It divides, since products could overflow.
func reachesWithin(n int, dims, strides []int) bool {
	for axis, dim := range dims {
		if dim > 1 && strides[axis] > (n-1)/(dim-1) {
			return false
		}
		n -= (dim - 1) * strides[axis]
	}
	return n > 0
}

func isRowMajor(dims, strides []int) bool {
	for axis, stride := range array.Strides(dims) {
		if dims[axis] > 1 && strides[axis] != stride {
			return false
		}
	}
	return true
}
