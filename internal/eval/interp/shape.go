package interp

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func iotaOf(spec ir.IotaSpec) *array.Array {
	if spec.Type.Len() == 0 {
		return array.New(spec.Type)
	}
	counts := make([]int64, spec.Type.Shape[spec.Axis])
	for i := range counts {
		counts[i] = int64(i)
	}
	return broadcast(convert(array.From(counts, len(counts)), spec.Type.DType), spec.Type.Shape, []int{spec.Axis})
}

func broadcast(x *array.Array, shape, axes []int) *array.Array {
	return broadcastView(x, shape, axes).collect()
}

func transpose(x *array.Array, perm []int) *array.Array { return viewOf(x).pick(perm).collect() }

func reverse(x *array.Array, axes []int) *array.Array {
	v := viewOf(x)
	for _, axis := range axes {
		v.narrow(axis, x.Shape[axis]-1, x.Shape[axis], -1)
	}
	return v.collect()
}

func slice(x *array.Array, shape []int, spec ir.SliceSpec) *array.Array {
	v := viewOf(x)
	for axis, count := range shape {
		v.narrow(axis, spec.Start[axis], count, spec.Stride[axis])
	}
	return v.collect()
}

func pad(x, fill *array.Array, shape []int, spec ir.PadSpec) *array.Array {
	out := broadcast(fill, shape, nil)
	to, from := viewOf(out), viewOf(x)
	for axis, dim := range x.Shape {
		// Element i lands at low+i*step, which negative padding may put outside.
		low, step := spec.Low[axis], spec.Interior[axis]+1
		first, end := ceilDiv(max(-low, 0), step), min(dim, ceilDiv(max(shape[axis]-low, 0), step))
		count := max(end-first, 0)
		from.narrow(axis, first, count, 1)
		to.narrow(axis, low+first*step, count, step)
	}
	to.assign(from)
	return out
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func concat(t array.Type, axis int, parts []*array.Array) *array.Array {
	out, start := array.New(t), 0
	for _, part := range parts {
		to := viewOf(out)
		to.narrow(axis, start, part.Shape[axis], 1)
		to.assign(viewOf(part))
		start += part.Shape[axis]
	}
	return out
}
