package numeric

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// calc spells arithmetic briefly. An operand is a value or a Go number, which takes
// the element type of the other operand. Shapes broadcast.
type calc struct{ compose.Builder }

func (b calc) operands(list ...any) values {
	first := slices.IndexFunc(list, func(x any) bool { _, ok := x.(value); return ok })
	dtype := list[first].(value).DType
	return ir.Each(list, func(x any) value {
		switch x := x.(type) {
		case int:
			return b.Scalar(dtype, float64(x))
		case float64:
			return b.Scalar(dtype, x)
		default:
			return x.(value)
		}
	})
}

func (b calc) do(kind ir.Kind, list ...any) value { return b.Do(kind, b.operands(list...)...) }

func (b calc) add(x, y any) value { return b.do(ir.Add, x, y) }
func (b calc) sub(x, y any) value { return b.do(ir.Sub, x, y) }
func (b calc) mul(x, y any) value { return b.do(ir.Mul, x, y) }
func (b calc) div(x, y any) value { return b.do(ir.Div, x, y) }
func (b calc) max(x, y any) value { return b.do(ir.Max, x, y) }
func (b calc) min(x, y any) value { return b.do(ir.Min, x, y) }
func (b calc) and(x, y any) value { return b.do(ir.And, x, y) }
func (b calc) or(x, y any) value  { return b.do(ir.Or, x, y) }

func (b calc) not(x value) value    { return b.Apply(ir.Not, x) }
func (b calc) neg(x value) value    { return b.Apply(ir.Neg, x) }
func (b calc) exp(x value) value    { return b.Apply(ir.Exp, x) }
func (b calc) log(x value) value    { return b.Apply(ir.Log, x) }
func (b calc) sqrt(x value) value   { return b.Apply(ir.Sqrt, x) }
func (b calc) floor(x value) value  { return b.Apply(ir.Floor, x) }
func (b calc) square(x value) value { return b.Apply(ir.Mul, x, x) }

func (b calc) test(direction ir.Direction, x, y any) value {
	pair := b.operands(x, y)
	return b.Test(direction, pair[0], pair[1])
}

func (b calc) eq(x, y any) value { return b.test(ir.EQ, x, y) }
func (b calc) ne(x, y any) value { return b.test(ir.NE, x, y) }
func (b calc) lt(x, y any) value { return b.test(ir.LT, x, y) }
func (b calc) le(x, y any) value { return b.test(ir.LE, x, y) }
func (b calc) gt(x, y any) value { return b.test(ir.GT, x, y) }
func (b calc) ge(x, y any) value { return b.test(ir.GE, x, y) }

func (b calc) where(test value, x, y any) value {
	return b.Do(ir.Select, append(values{test}, b.operands(x, y)...)...)
}

func (b calc) clamp(x value, least, most any) value { return b.min(b.max(x, least), most) }

// within tests for 0 <= x < n.
func (b calc) within(x value, n any) value { return b.and(b.ge(x, 0), b.lt(x, n)) }

func (b calc) conj(x value) value {
	if !x.DType.Is(array.Complex) {
		return x
	}
	return b.Apply(ir.Complex, b.Apply(ir.Real, x), b.neg(b.Apply(ir.Imag, x)))
}

// index widens narrow integers, so that they can be compared with any length.
func (b calc) index(x value) value {
	if compose.Require(x.DType, array.Integer); x.DType == array.Int64 || x.DType == array.Int32 {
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

func (b calc) unstack(x value, axis int) values {
	axis = compose.Axis(axis, x.Rank())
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
