package decompose

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// tensor is a real value of the new function, with methods that let formulas read as such.
// An operand of type any is a tensor, an int or a float64. Scalars and axes of length 1 broadcast.
type tensor struct {
	*ir.Value
	b *ir.Builder
}

func (l *lowering) wrap(v *ir.Value) tensor { return tensor{v, l.Builder} }

func (x tensor) with(v *ir.Value) tensor { return tensor{v, x.b} }

// like returns an operand as a tensor; a Go number becomes a scalar of x's element type.
func (x tensor) like(operand any) tensor {
	switch y := operand.(type) {
	case int:
		return x.with(x.b.Scalar(x.DType, float64(y)))
	case float64:
		return x.with(x.b.Scalar(x.DType, y))
	default:
		return y.(tensor)
	}
}

func (x tensor) full(value any) tensor { return x.like(value).expand(x.Shape) }

func (x tensor) expand(shape []int) tensor {
	return x.with(x.b.Broadcast(x.Value, shape, ir.Axes(x.Rank())))
}

// iota counts along one axis of x, in Int32. Its other axes have length 1.
func (x tensor) iota(axis int) tensor {
	return x.with(x.b.Iota(array.Of(array.Int32, ir.With(ir.Repeat(1, x.Rank()), axis, x.Shape[axis])...), axis))
}

// elementwise emits an op on operands that it first broadcasts to one shape.
func elementwise(kind ir.Kind, attr ir.Attr, args ...tensor) tensor {
	var shape []int
	for _, x := range args {
		if len(shape) == 0 {
			shape = slices.Clone(x.Shape)
		}
		for axis, dim := range x.Shape {
			if dim != 1 {
				shape[axis] = dim
			}
		}
	}
	return args[0].with(args[0].b.Op(kind, attr, ir.Each(args, func(x tensor) *ir.Value { return x.expand(shape).Value })...))
}

func (x tensor) unary(kind ir.Kind) tensor { return x.with(x.b.Apply(kind, x.Value)) }

func (x tensor) binary(kind ir.Kind, y any) tensor { return elementwise(kind, nil, x, x.like(y)) }

func (x tensor) compare(direction ir.Direction, y any) tensor {
	return elementwise(ir.Compare, ir.Comparison{Direction: direction}, x, x.like(y))
}

func (x tensor) neg() tensor      { return x.unary(ir.Neg) }
func (x tensor) abs() tensor      { return x.unary(ir.Abs) }
func (x tensor) not() tensor      { return x.unary(ir.Not) }
func (x tensor) sqrt() tensor     { return x.unary(ir.Sqrt) }
func (x tensor) exp() tensor      { return x.unary(ir.Exp) }
func (x tensor) log() tensor      { return x.unary(ir.Log) }
func (x tensor) log1p() tensor    { return x.unary(ir.Log1p) }
func (x tensor) sin() tensor      { return x.unary(ir.Sin) }
func (x tensor) cos() tensor      { return x.unary(ir.Cos) }
func (x tensor) isFinite() tensor { return x.unary(ir.IsFinite) }
func (x tensor) isInf() tensor    { return x.abs().eq(math.Inf(1)) }
func (x tensor) isNaN() tensor    { return x.compare(ir.NE, x) }
func (x tensor) square() tensor   { return x.mul(x) }

func (x tensor) add(y any) tensor        { return x.binary(ir.Add, y) }
func (x tensor) sub(y any) tensor        { return x.binary(ir.Sub, y) }
func (x tensor) mul(y any) tensor        { return x.binary(ir.Mul, y) }
func (x tensor) div(y any) tensor        { return x.binary(ir.Div, y) }
func (x tensor) max(y any) tensor        { return x.binary(ir.Max, y) }
func (x tensor) min(y any) tensor        { return x.binary(ir.Min, y) }
func (x tensor) and(y any) tensor        { return x.binary(ir.And, y) }
func (x tensor) or(y any) tensor         { return x.binary(ir.Or, y) }
func (x tensor) xor(y any) tensor        { return x.binary(ir.Xor, y) }
func (x tensor) shiftLeft(y any) tensor  { return x.binary(ir.ShiftLeft, y) }
func (x tensor) shiftRight(y any) tensor { return x.binary(ir.ShiftRightLogical, y) }
func (x tensor) atan2(y any) tensor      { return x.binary(ir.Atan2, y) }
func (x tensor) eq(y any) tensor         { return x.compare(ir.EQ, y) }
func (x tensor) lt(y any) tensor         { return x.compare(ir.LT, y) }
func (x tensor) gt(y any) tensor         { return x.compare(ir.GT, y) }
func (x tensor) ge(y any) tensor         { return x.compare(ir.GE, y) }

// from is y - x.
func (x tensor) from(y any) tensor { return x.like(y).sub(x) }

// unless is x, but y where the condition holds.
func (x tensor) unless(condition tensor, y any) tensor {
	return elementwise(ir.Select, nil, condition, x.like(y), x)
}

// onSideOf negates x where side is negative; -0 is not.
func (x tensor) onSideOf(side tensor) tensor { return x.unless(side.lt(0), x.neg()) }

func (x tensor) copysign(sign tensor) tensor {
	bits := unsigned(x.DType.Size())
	top := x.with(x.b.Constant(array.ScalarBits(bits, 1<<(8*bits.Size()-1))))
	return x.abs().bitcast(bits).or(sign.bitcast(bits).and(top)).bitcast(x.DType)
}

// hypot is infinite if either operand is, even beside NaN.
func (x tensor) hypot(y tensor) tensor {
	large, small := x.abs().max(y.abs()), x.abs().min(y.abs())
	length := small.div(large).square().add(1).sqrt().mul(large)
	return length.unless(large.eq(0), 0).unless(x.isInf().or(y.isInf()), math.Inf(1))
}

func (x tensor) convert(dtype array.DType) tensor { return x.with(x.b.Convert(x.Value, dtype)) }

func (x tensor) reshape(shape ...int) tensor { return x.with(x.b.Reshape(x.Value, shape...)) }

func (x tensor) slice(axis, start, limit int) tensor {
	return x.with(x.b.SliceAxis(x.Value, axis, start, limit))
}

// pad adds low and high elements at the ends of an axis, or removes them.
func (x tensor) pad(axis, low, high int, fill any) tensor {
	if low == 0 && high == 0 {
		return x
	}
	zeros := make([]int, x.Rank())
	spec := ir.PadSpec{Low: ir.With(zeros, axis, low), High: ir.With(zeros, axis, high), Interior: zeros}
	return x.with(x.b.Op(ir.Pad, spec, x.Value, x.like(fill).Value))
}

// reduce keeps the axes, with length 1.
func (x tensor) reduce(monoid ir.Kind, axes ...int) tensor {
	shape := slices.Clone(x.Shape)
	for _, axis := range axes {
		shape[axis] = 1
	}
	return x.with(x.b.Reduce(monoid, x.Value, axes...)).reshape(shape...)
}

// stack joins xs on a new axis.
func stack(axis int, xs ...tensor) tensor {
	shape := slices.Insert(slices.Clone(xs[0].Shape), axis, 1)
	return xs[0].with(xs[0].b.Concat(axis, ir.Each(xs, func(x tensor) *ir.Value { return x.reshape(shape...).Value })...))
}

// component is entry i of x's last axis.
func (x tensor) component(i int) tensor {
	last := x.Rank() - 1
	return x.slice(last, i, i+1).reshape(x.Shape[:last]...)
}

func unsigned(size int) array.DType {
	return [...]array.DType{1: array.Uint8, 2: array.Uint16, 4: array.Uint32, 8: array.Uint64}[size]
}

// bitcast spells a change of width with shifts. The least significant piece comes first.
func (x tensor) bitcast(to array.DType) tensor {
	switch from, size := x.DType.Size(), to.Size(); {
	case x.DType == to:
		return x
	case from == size:
		return x.with(x.b.Op(ir.Bitcast, ir.ElementType(to), x.Value))
	case from > size:
		whole := x.bitcast(unsigned(from)).expand(slices.Concat(x.Shape, []int{from / size}))
		shifts := whole.iota(x.Rank()).mul(8 * size).convert(whole.DType)
		return whole.shiftRight(shifts).convert(unsigned(size)).bitcast(to)
	default:
		pieces := x.bitcast(unsigned(from)).convert(unsigned(size))
		whole := pieces.component(0)
		for i := 1; i < size/from; i++ {
			whole = whole.or(pieces.component(i).shiftLeft(8 * from * i))
		}
		return whole.bitcast(to)
	}
}
