package rules

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

// A resize between fixed lengths has its places in a table. Between open ones, the program computes them.

// applyOpen resizes the first input. It is nil if no length is open, and pins those that it cannot follow.
func (r resizer) applyOpen(c *dataflow.Context, axes []int, scales []float64, policy string) *ir.Value {
	x := c.In(0)
	var sizes []open.Size
	if c.Optional(3) != nil {
		sizes = c.Shape(c.In(3))
	}
	if !c.AnyOpen(x) && open.AllConst(sizes) {
		return nil
	}
	from := ir.Pick(c.Dims(x), axes)
	if policy != "stretch" || r.coordinates == cropping || len(scales)+len(sizes) != len(axes) || min(len(scales), len(sizes)) > 0 {
		c.Lengths().Pin("it crops, or keeps the aspect ratio", slices.Concat(from, sizes)...)
		return nil
	}
	dtype := x.DType
	if r.mode != "nearest" {
		x = wide(c, inexact(c, x))
	}
	for i, axis := range slices.Backward(axes) {
		switch {
		case len(sizes) == 0 && from[i].IsConst():
			x = r.apply(c, x, axes[i:i+1], scalingsOf([]int{x.Shape[axis]}, scales[i:i+1], nil, policy))
		case len(sizes) == 0:
			x = r.along(c, x, axis, scaledLength(c, from[i], scales[i]), scales[i])
		case from[i].IsConst() && sizes[i].IsConst():
			x = r.apply(c, x, axes[i:i+1], scalingsOf([]int{x.Shape[axis]}, nil, []int{sizes[i].Bound()}, policy))
		default:
			x = r.along(c, x, axis, sizes[i], 0)
		}
	}
	if dtype.Is(array.Integer) && x.DType != dtype {
		x = c.Apply(ir.RoundEven, x)
	}
	return c.Convert(x, dtype)
}

// scaledLength is an open length times a scale, rounded down. It pins the length unless that product is exact in float32.
func scaledLength(c *dataflow.Context, length open.Size, scale float64) open.Size {
	const denominator, exact = 16, 1 << 24
	numerator := scale * denominator
	if scale != 1 && (numerator < 1 || numerator != math.Trunc(numerator) || numerator*float64(length.Bound()) > exact) {
		c.Lengths().Pin("it scales that axis by a fraction", length)
	}
	return c.Lengths().Div(length.Times(open.Const(int(numerator))), open.Const(denominator))
}

// along resizes one axis. A scale of 0 stands for the ratio of the lengths.
func (r resizer) along(c *dataflow.Context, x *ir.Value, axis int, to open.Size, scale float64) *ir.Value {
	lengths, from := c.Lengths(), c.Dim(x, axis)
	if to.Same(from) && (scale == 0 || scale == 1) {
		return x
	}
	if r.mode == "cubic" || r.antialias || r.excludeOutside || r.coordinates == "half_pixel_symmetric" {
		lengths.Pin("it resizes that axis in this way", from, to)
	}
	if times := lengths.Div(to, from); times.IsConst() && times.Times(from).Same(to) && r.repeats(x.Shape[axis], times.Bound(), scale) {
		return c.Stretch(x, axis, times.Bound())
	}
	lengths.AtMost(lengths.Min(to, open.Const(1)), from, "it needs a length of %v to resize, not %v")
	take := func(at *ir.Value) *ir.Value { return c.TakeInRange(x, axis, c.Convert(at, array.Int32)) } // which clamps
	ratio := c.Scalar(array.Float64, scale)
	if scale == 0 {
		ratio = c.Div(lengths.Scalar(array.Float64, to), c.Max(lengths.Scalar(array.Float64, from), 1))
	}
	if r.mode == "nearest" {
		return take(r.rounded(c, r.places(c, array.Float32, from, to, ratio, scale == 0), ratio))
	}
	taps := linearTaps(c, r.places(c, array.Float64, from, to, ratio, scale == 0))
	terms := ir.Each(taps, func(t tap) *ir.Value {
		picked := take(t.at)
		return c.Mul(picked, lengths.Broadcast(c.Convert(t.weight, x.DType), c.Dims(picked), []int{axis}))
	})
	return c.Add(terms[0], terms[1])
}

// repeats reports whether the result has each element so many times, for any length up to a bound.
func (r resizer) repeats(bound, times int, scale float64) bool {
	s := scaling{from: bound, to: tabled(float64(bound * times)), scale: float64(times)}
	if r.mode != "nearest" || r.coordinates == "align_corners" || scale != 0 && scale != s.scale {
		return false
	}
	for i := range s.to {
		if r.nearest(s, i) != i/times {
			return false
		}
	}
	return true
}

// places is source for all elements of the result. With whole, the new length is exact before it is rounded.
func (r resizer) places(c *dataflow.Context, dtype array.DType, from, to open.Size, ratio *ir.Value, whole bool) *ir.Value {
	lengths := c.Lengths()
	x, scale := countingTo(c, dtype, to), c.Convert(ratio, dtype)
	unlessSingle := func(place *ir.Value) *ir.Value { return c.Where(c.Eq(lengths.Scalar(dtype, to), 1), 0, place) }
	switch r.coordinates {
	case "asymmetric":
		return c.Div(x, scale)
	case "tf_half_pixel_for_nn":
		return c.Div(c.Add(x, 0.5), scale)
	case "align_corners":
		exact := lengths.Scalar(array.Float64, to)
		if !whole {
			exact = c.Mul(ratio, lengths.Scalar(array.Float64, from))
		}
		return unlessSingle(c.Div(c.Mul(x, lengths.Scalar(dtype, from.Add(-1))), c.Convert(c.Sub(exact, 1), dtype)))
	}
	place := c.Sub(c.Div(c.Add(x, 0.5), scale), 0.5)
	if r.coordinates == "pytorch_half_pixel" {
		return unlessSingle(place)
	}
	return place
}

// rounded is nearest for all elements of the result.
func (r resizer) rounded(c *dataflow.Context, places, ratio *ir.Value) *ir.Value {
	x := c.Convert(places, array.Float64)
	switch r.rounding {
	case "round_prefer_floor":
		return c.Apply(ir.Ceil, c.Sub(x, 0.5))
	case "round_prefer_ceil":
		return c.Apply(ir.Floor, c.Add(x, 0.5))
	case "ceil":
		return c.Apply(ir.Ceil, x)
	case "floor":
		return c.Apply(ir.Floor, x)
	default:
		return c.Where(c.Lt(ratio, 1), c.Apply(ir.Ceil, x), c.Apply(ir.Floor, x))
	}
}
