package elementwise

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/kir/expr"
)

func applyInt(kind ir.Kind, d array.DType, x, y value) value {
	switch kind {
	case ir.Abs:
		return wrap(d, magnitude(x))
	case ir.Neg:
		return wrap(d, x.Neg())
	case ir.Not:
		return x.Xor(wrap(d, x.Like(-1)))
	case ir.Sign:
		return x.AtLeast(-1).AtMost(1)
	case ir.Popcount:
		return popcount(zeroExtend(d, x))
	case ir.LeadingZeros:
		return popcount(smear(zeroExtend(d, x))).From(width(d))
	case ir.Add:
		return wrap(d, x.Add(y))
	case ir.Sub:
		return wrap(d, x.Sub(y))
	case ir.Mul:
		return wrap(d, x.Mul(y))
	case ir.Div:
		return wrap(d, quotient(d, x, y))
	case ir.Rem:
		return remainder(d, x, y)
	case ir.Pow:
		return wrap(d, power(d, x, y))
	case ir.Max:
		return x.Binary(bySign(d, kir.Max, kir.MaxU), y)
	case ir.Min:
		return x.Binary(bySign(d, kir.Min, kir.MinU), y)
	case ir.And:
		return x.And(y)
	case ir.Or:
		return x.Or(y)
	case ir.Xor:
		return x.Xor(y)
	case ir.ShiftLeft:
		return wrap(d, x.Shl(y))
	case ir.ShiftRightLogical:
		return wrap(d, zeroExtend(d, x).ShrU(y))
	case ir.ShiftRightArithmetic:
		return wrap(d, signExtend(d, x).ShrS(y))
	}
	return value{}
}

func bySign(d array.DType, signed, unsigned kir.Op) kir.Op {
	if d.Is(array.Signed) {
		return signed
	}
	return unsigned
}

// wrap gives the register form of the integer of dtype d in x's low bits.
func wrap(d array.DType, x value) value {
	if d.Is(array.Signed) {
		return signExtend(d, x)
	}
	return zeroExtend(d, x)
}

func zeroExtend(d array.DType, x value) value {
	return x.And(uint64(math.MaxUint64) >> (64 - width(d)))
}

func signExtend(d array.DType, x value) value {
	unused := x.Type().Bits() - width(d)
	if unused == 0 || fits(x, -1<<(width(d)-1), 1<<(width(d)-1)-1) {
		return x
	}
	return x.Shl(unused).ShrS(unused)
}

// fits reports whether the signed value of x is known to be from least to most.
func fits(x value, least, most int64) bool {
	low, high := x.B.Bounds(x.Node)
	return low >= least && high <= most
}

func nonNegative(x value) bool { return fits(x, 0, math.MaxInt64) }

// magnitude is the absolute value of a signed integer, as an unsigned one.
func magnitude(x value) value {
	if nonNegative(x) {
		return x
	}
	return x.AtLeast(x.Neg())
}

// smear sets every bit below the highest that is set.
func smear(x value) value {
	for shift := 1; shift < x.Type().Bits(); shift *= 2 {
		x = x.Or(x.ShrU(shift))
	}
	return x
}

func popcount(x value) value {
	const ones, pairs, nibbles uint64 = 0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f
	x = x.Sub(x.ShrU(1).And(ones))
	x = x.And(pairs).Add(x.ShrU(2).And(pairs))
	x = x.Add(x.ShrU(4)).And(nibbles)
	for shift := 8; shift < x.Type().Bits(); shift *= 2 {
		x = x.Add(x.ShrU(shift))
	}
	return x.And(0x7f)
}

// power wraps. A negative exponent gives 0, unless the base is 1 or -1.
func power(d array.DType, x, y value) value {
	if d.Is(array.Unsigned) {
		return unsignedPower(x, y)
	}
	negative := y.Lt(0)
	result := unsignedPower(x, negative.Select(y.And(1), y))
	return negative.And(magnitude(x).Ne(1)).Select(0, result)
}

func unsignedPower(x, y value) value {
	step := func(s []value) []value {
		product, square, exponent := s[0], s[1], s[2]
		return []value{exponent.And(1).Eq(0).Select(product, product.Mul(square)), square.Mul(square), exponent.ShrU(1)}
	}
	state := []value{x.Like(1), x, y}
	if !y.IsConst() {
		return expr.While(state, func(s []value) value { return s[2].Ne(0) }, step)[0]
	}
	for state[2].Node.Bits != 0 {
		state = step(state)
	}
	return state[0]
}
