package elementwise

import (
	"math"
	"math/bits"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/kir/expr"
)

// quotient truncates. x/0 has every bit set, and the least integer over -1 is
// itself. A narrow result is still to be wrapped.
func quotient(d array.DType, x, y value) value {
	if y.IsConst() {
		return quotientByConstant(d, x, y)
	}
	zero := y.Eq(0)
	switch {
	case d.Size() < 8:
		return zero.Select(-1, truncate(d, exactFloat(d, x).Div(exactFloat(d, y))))
	case d.Is(array.Unsigned):
		return zero.Select(-1, x.Binary(kir.DivU, zero.Select(1, y)))
	}
	negates := y.Eq(-1)
	return zero.Select(-1, negates.Select(x.Neg(), x.Div(zero.Or(negates).Select(1, y))))
}

// remainder has the sign of x. x%0 is x.
func remainder(d array.DType, x, y value) value {
	if y.IsConst() && bits.OnesCount64(y.Node.Bits) == 1 && (d.Is(array.Unsigned) || nonNegative(x)) {
		return x.And(y.Node.Bits - 1)
	}
	return x.Sub(quotient(d, x, y).Mul(y))
}

// exactFloat is an integer of up to 32 bits as a float with so many bits to
// spare that no quotient rounds to the next integer.
func exactFloat(d array.DType, x value) value {
	if d.Size() < 4 {
		return x.Convert(kir.F32)
	}
	return intToFloat64(d, x)
}

// truncate is the low 32 bits of the whole part of a quotient of exactFloats.
func truncate(d array.DType, q value) value {
	if d.Size() < 4 {
		return q.Convert(kir.I32)
	}
	return q.Unary(kir.Trunc).Add(0x1.8p52).Bits().Convert(kir.I32)
}

func quotientByConstant(d array.DType, x, y value) value {
	signed, divisor := d.Is(array.Signed), y.Node.Bits
	switch {
	case divisor == 0:
		return x.Like(-1)
	case signed && y.Node.Int() < 0:
		return quotientByPositive(d, x, uint64(-y.Node.Int())).Neg()
	}
	return quotientByPositive(d, x, divisor)
}

func quotientByPositive(d array.DType, x value, divisor uint64) value {
	unsigned := d.Is(array.Unsigned) || nonNegative(x)
	shift, top := bits.TrailingZeros64(divisor), x.Type().Bits()-1
	switch {
	case divisor == 1:
		return x
	case divisor == 1<<shift && unsigned:
		return x.ShrU(shift)
	case divisor == 1<<shift:
		return x.Add(x.ShrS(top).ShrU(top + 1 - shift)).ShrS(shift)
	case x.Node.Op == kir.IndexValue && fits(x, 0, math.MaxInt32) && divisor <= math.MaxInt32:
		return expr.Of(x.B, x.B.Value(x.Type(), x.B.Quotient(x.Node.Index, int(divisor))))
	case d.Size() < 8:
		// The reciprocal is a little too large, so that a whole quotient never falls short.
		f, excess := exactFloat(d, x), 0x1p-40
		if f.Type() == kir.F32 {
			excess = 0x1p-20
		}
		return f.Mul((1 + excess) / float64(divisor)).Convert(kir.I32)
	case unsigned:
		return quotient64(x, divisor)
	}
	sign := x.ShrS(top)
	return quotient64(x.Xor(sign).Sub(sign), divisor).Xor(sign).Sub(sign)
}

// quotient64 multiplies by a 65-bit reciprocal, after Granlund and Montgomery.
// The divisor is no power of two.
func quotient64(x value, divisor uint64) value {
	length := bits.Len64(divisor)
	reciprocal, _ := bits.Div64(1<<length-divisor, 0, divisor)
	high := mulHigh(x, x.Like(reciprocal+1))
	return x.Sub(high).ShrU(1).Add(high).ShrU(length - 1)
}

// mulHigh is the upper half of an unsigned 128-bit product.
func mulHigh(x, y value) value {
	xHigh, yHigh := x.ShrU(32), y.ShrU(32)
	first := xHigh.Binary(kir.MulWide, y).Add(x.Binary(kir.MulWide, y).ShrU(32))
	second := x.Binary(kir.MulWide, yHigh).Add(first.And(uint64(math.MaxUint32)))
	return xHigh.Binary(kir.MulWide, yHigh).Add(first.ShrU(32)).Add(second.ShrU(32))
}
