package compose

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Widen gives 16-bit floats the precision that a long sum, or an op of several steps, needs.
func (b Builder) Widen(x *ir.Value) *ir.Value {
	if x.DType.IsHalf() {
		return b.Convert(x, array.Float32)
	}
	return x
}

func (b Builder) requireElements(x *ir.Value, axes ...int) {
	if slices.Contains(ir.Pick(x.Shape, axes), 0) {
		fail("an empty axis has no greatest or least element")
	}
	for _, length := range ir.Pick(b.Lengths().Dims(x), axes) {
		b.Lengths().AtMost(open.Const(1), length, "an axis needs %v element to have a greatest or least, but has %v")
	}
}

// Fold reduces x with a monoid along axes; none stands for all.
func (b Builder) Fold(monoid ir.Kind, x *ir.Value, axes []int) *ir.Value {
	axes = AxesOrAll(axes, x.Rank())
	if monoid == ir.Max || monoid == ir.Min {
		b.requireElements(x, axes...)
	}
	return b.Convert(b.Reduce(monoid, b.Widen(x), axes...), x.DType)
}

// spread gives the result of reducing x along sorted axes the shape of x again.
func (b Builder) spread(reduced, x *ir.Value, axes []int) *ir.Value {
	return b.Broadcast(reduced, x.Shape, ir.OtherAxes(x.Rank(), axes))
}

// Mean averages x along axes.
func (b Builder) Mean(x *ir.Value, axes []int) *ir.Value {
	Require(x.DType, array.Inexact)
	sum := b.Fold(ir.Add, b.Widen(x), axes)
	return b.Convert(b.Div(sum, b.Count(sum.DType, x, AxesOrAll(axes, x.Rank()))), x.DType)
}

// Variance is the mean square distance from the mean.
func (b Builder) Variance(x *ir.Value, axes []int) *ir.Value {
	Require(x.DType, array.Float)
	wide, axes := b.Widen(x), AxesOrAll(axes, x.Rank())
	distance := b.Sub(wide, b.spread(b.Mean(wide, axes), x, axes))
	return b.Convert(b.Mean(b.Mul(distance, distance), axes), x.DType)
}

// lowered subtracts from x its maximum, where that is finite, so that Exp cannot overflow.
func (b Builder) lowered(x *ir.Value, axes []int) (lowered, by *ir.Value) {
	Require(x.DType, array.Float)
	most := b.StopGradient(b.Reduce(ir.Max, x, axes...)) // it cancels
	by = b.Where(b.Do(ir.IsFinite, most), most, b.Scalar(x.DType, 0))
	return b.Sub(x, b.spread(by, x, axes)), by
}

// LogSumExp is log(sum(exp(x))), without overflow.
func (b Builder) LogSumExp(x *ir.Value, axes []int) *ir.Value {
	axes = AxesOrAll(axes, x.Rank())
	low, by := b.lowered(b.Widen(x), axes)
	return b.Convert(b.Add(b.Log(b.Fold(ir.Add, b.Exp(low), axes)), by), x.DType)
}

// Softmax normalises exp(x) along an axis or, with log, gives the logarithm of that.
func (b Builder) Softmax(x *ir.Value, axis int, log bool) *ir.Value {
	axes := []int{Axis(axis, x.Rank())}
	low, _ := b.lowered(b.Widen(x), axes)
	exp := b.Exp(low)
	total := b.Fold(ir.Add, exp, axes)
	if log {
		return b.Convert(b.Sub(low, b.spread(b.Log(total), x, axes)), x.DType)
	}
	return b.Convert(b.Div(exp, b.spread(total, x, axes)), x.DType)
}

// Arg finds the first position of the extreme that monoid, Max or Min, picks. NaN is most extreme.
func (b Builder) Arg(monoid ir.Kind, x *ir.Value, axis int) *ir.Value {
	axis = Axis(axis, x.Rank())
	b.requireElements(x, axis)
	return b.arg(monoid, x, axis)
}

// arg is Arg, but gives 0 where a length from data turns out to be 0.
func (b Builder) arg(monoid ir.Kind, x *ir.Value, axis int) *ir.Value {
	beats := ir.GT
	if monoid == ir.Min {
		beats = ir.LT
	}
	pair := []array.Type{array.Of(x.DType), array.Of(array.Int32)}
	combiner := b.Region(slices.Concat(pair, pair), func(p []*ir.Value) []*ir.Value {
		wins := b.Or(b.Test(beats, p[0], p[2]), b.Ne(p[0], p[0]))
		first := b.Or(wins, b.And(b.Eq(p[0], p[2]), b.Lt(p[1], p[3])))
		return []*ir.Value{b.Where(wins, p[0], p[2]), b.Where(first, p[1], p[3])}
	})
	args := []*ir.Value{x, b.positions(x, axis), b.Constant(ir.Identity(monoid, x.DType)), b.Scalar(array.Int32, 0)}
	return b.Emit(ir.Reduce, ir.AxisList{axis}, args, combiner)[1]
}

// TakeMax takes the first of the greatest elements along an axis, which so gets the whole derivative.
func (b Builder) TakeMax(x *ir.Value, axis int) *ir.Value {
	axis = Axis(axis, x.Rank())
	if !b.Lengths().Dim(x, axis).IsComputed() { // A pool of nothing has a value, and takes only its derivative from here.
		b.requireElements(x, axis)
	}
	return b.Squeeze(b.TakeAlong(x, axis, b.ExpandDims(b.arg(ir.Max, x, axis), axis)), axis)
}

func (b Builder) positions(x *ir.Value, axis int) *ir.Value {
	return b.Iota(array.Of(array.Int32, x.Shape...), axis)
}

// Running gives the inclusive running results of a monoid.
func (b Builder) Running(monoid ir.Kind, x *ir.Value, axis int) *ir.Value {
	return b.Convert(b.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: monoid, Axis: Axis(axis, x.Rank())}, b.Widen(x)), x.DType)
}
