package numeric

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// calc adds to the formulas the idioms that TensorFlow's rules share.
type calc struct{ compose.Builder }

// within tests for 0 <= x < n.
func (b calc) within(x value, n any) value { return b.And(b.Ge(x, 0), b.Lt(x, n)) }

// index widens narrow integers, so that they can be compared with any length.
func (b calc) index(x value) value {
	compose.Require(x.DType, array.Integer)
	if x.DType == array.Int64 || x.DType == array.Int32 {
		return x
	}
	return b.Index32(x)
}

// widened lowers an op of many steps so that it rounds once, to the type of its first input.
func widened(lower single) single {
	return func(s site, in values) value { return s.Convert(lower(s, ir.Each(in, s.Widen)), in[0].DType) }
}

func (b calc) convertAll(dtype array.DType, xs ...value) values {
	return ir.Each(xs, func(x value) value { return b.Convert(x, dtype) })
}

func (b calc) full(dtype array.DType, x float64, shape ...int) value {
	return b.Full(array.Of(dtype, shape...), x)
}

// iota counts from 0 to n-1, and positions along an axis of a shape.
func (b calc) iota(n int) value { return b.positions([]int{n}, 0) }

func (b calc) positions(shape []int, axis int) value {
	return b.Iota(array.Of(array.Int32, shape...), axis)
}

// all reduces every axis.
func (b calc) all(monoid ir.Kind, x value) value { return b.Reduce(monoid, x, ir.Axes(x.Rank())...) }

func (b calc) sum(x value, axes ...int) value {
	return b.Convert(b.Reduce(ir.Add, b.Widen(x), axes...), x.DType)
}

func (b calc) flat(x value) value { return b.Reshape(x, x.Len()) }

// along repeats a vector so that it runs along one axis of a shape.
func (b calc) along(vector value, shape []int, axis int) value {
	requireShape(vector, shape[axis:axis+1], "a vector of one value for each channel")
	return b.Broadcast(vector, shape, []int{axis})
}

// leading repeats x, whose axes are the first of shape.
func (b calc) leading(x value, shape []int) value { return b.Broadcast(x, shape, ir.Axes(x.Rank())) }

// leadingLike is leading for the true shape of another value.
func (b calc) leadingLike(x, like value) value {
	return b.Lengths().Broadcast(x, b.dims(like), ir.Axes(x.Rank()))
}

func (b calc) unstack(x value, axis int) values {
	axis = compose.Axis(axis, x.Rank())
	b.Fix(x, axis)
	return ir.Each(ir.Axes(x.Shape[axis]), func(i int) value { return b.Item(x, axis, i) })
}

func (b calc) stack(axis int, xs ...value) value { return b.Join(axis, xs, true) }

// table makes a constant of numbers that were computed at import.
func table[T int | float32 | float64](b calc, dtype array.DType, numbers []T, shape ...int) value {
	a := array.New(array.Of(dtype, shape...))
	for i, x := range numbers {
		a.SetFloat(i, float64(x))
	}
	return b.Constant(a)
}

func last[T any](list []T) T { return list[len(list)-1] }
