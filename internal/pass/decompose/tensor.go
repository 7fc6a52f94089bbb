package decompose

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// tensor is a real value of the new function.
type tensor = compose.Expr

// expand repeats x, whose axes are the first of shape.
func expand(x tensor, shape []int) tensor {
	return x.Wrap(x.Builder.Broadcast(x.Value, shape, ir.Axes(x.Rank())))
}

// onSideOf negates x where side is negative; -0 is not.
func onSideOf(x, side tensor) tensor { return x.Unless(side.Lt(0), x.Neg()) }

func copysign(x, sign tensor) tensor {
	bits := compose.UnsignedOfSize(x.DType.Size())
	top := x.Builder.Constant(array.ScalarBits(bits, 1<<(8*bits.Size()-1)))
	return bitcast(bitcast(x.Abs(), bits).Or(bitcast(sign, bits).And(top)), x.DType)
}

// hypot is infinite if either operand is, even beside NaN.
func hypot(x, y tensor) tensor {
	large, small := x.Abs().Max(y.Abs()), x.Abs().Min(y.Abs())
	length := small.Div(large).Square().Add(1).Sqrt().Mul(large)
	return length.Unless(large.Eq(0), 0).Unless(x.IsInf().Or(y.IsInf()), math.Inf(1))
}

// stack joins xs on a new axis.
func stack(axis int, xs ...tensor) tensor {
	shape := slices.Insert(slices.Clone(xs[0].Shape), axis, 1)
	return xs[0].Wrap(xs[0].Builder.Concat(axis, ir.Each(xs, func(x tensor) *ir.Value { return x.Reshape(shape...).Value })...))
}

// component is entry i of x's last axis.
func component(x tensor, i int) tensor {
	last := x.Rank() - 1
	return x.Slice(last, i, i+1).Reshape(x.Shape[:last]...)
}

// bitcast spells a change of width with shifts. The least significant piece comes first.
func bitcast(x tensor, to array.DType) tensor {
	from, size := x.DType.Size(), to.Size()
	switch {
	case x.DType == to:
		return x
	case from == size:
		return x.Wrap(x.Builder.Op(ir.Bitcast, ir.ElementType(to), x.Value))
	case from > size:
		whole := expand(bitcast(x, compose.UnsignedOfSize(from)), slices.Concat(x.Shape, []int{from / size}))
		shifts := whole.Iota(x.Rank()).Mul(8 * size).Convert(whole.DType)
		return bitcast(whole.ShiftRight(shifts).Convert(compose.UnsignedOfSize(size)), to)
	default:
		pieces := bitcast(x, compose.UnsignedOfSize(from)).Convert(compose.UnsignedOfSize(size))
		whole := component(pieces, 0)
		for i := 1; i < size/from; i++ {
			whole = whole.Or(component(pieces, i).ShiftLeft(8 * from * i))
		}
		return bitcast(whole, to)
	}
}

// anywhere is a scalar that tells whether any element of x holds.
func anywhere(x tensor) tensor { return x.ReduceKeeping(ir.Or, ir.Axes(x.Rank())...).Reshape() }

// powerOfTwoIn rounds a positive float64 down to a power of two.
func powerOfTwoIn(x tensor) tensor {
	const exponentBits float64 = 0x7ff << 52
	return bitcast(bitcast(x, array.Int64).And(exponentBits), array.Float64)
}
