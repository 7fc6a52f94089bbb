package elementwise

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/vecmath"
)

// The float ops whose results need rounding to a 16-bit dtype.
var (
	unaryFloat = map[ir.Kind]func(value) value{
		ir.Sqrt: value.Sqrt, ir.Rsqrt: vecmath.Rsqrt, ir.Cbrt: vecmath.Cbrt,
		ir.Exp: vecmath.Exp, ir.Expm1: vecmath.Expm1, ir.Log: vecmath.Log, ir.Log1p: vecmath.Log1p, ir.Logistic: vecmath.Logistic,
		ir.Exp2: vecmath.Exp2, ir.Log2: vecmath.Log2,
		ir.Sin: vecmath.Sin, ir.Cos: vecmath.Cos, ir.Tan: vecmath.Tan,
		ir.Asin: vecmath.Asin, ir.Acos: vecmath.Acos, ir.Atan: vecmath.Atan,
		ir.Sinh: vecmath.Sinh, ir.Cosh: vecmath.Cosh, ir.Tanh: vecmath.Tanh,
		ir.Asinh: vecmath.Asinh, ir.Acosh: vecmath.Acosh, ir.Atanh: vecmath.Atanh,
		ir.Erf: vecmath.Erf, ir.Erfc: vecmath.Erfc, ir.ErfInv: vecmath.ErfInv,
		ir.Lgamma: vecmath.Lgamma, ir.Digamma: vecmath.Digamma, ir.BesselI1e: vecmath.BesselI1e,
	}
	binaryFloat = map[ir.Kind]func(x, y value) value{
		ir.Add: primitive(kir.Add), ir.Sub: primitive(kir.Sub), ir.Mul: primitive(kir.Mul), ir.Div: primitive(kir.Div),
		ir.Pow: vecmath.Pow, ir.Atan2: vecmath.Atan2, ir.Zeta: vecmath.Zeta, ir.Polygamma: vecmath.Polygamma,
	}
)

func primitive(op kir.Op) func(x, y value) value {
	return func(x, y value) value { return x.Binary(op, y) }
}

func applyFloat(kind ir.Kind, attr ir.Attr, d array.DType, x, y value) value {
	if f := binaryFloat[kind]; f != nil {
		return round(d, f(x, y))
	}
	if f := unaryFloat[kind]; f != nil {
		return round(d, f(x))
	}
	switch kind {
	case ir.Abs:
		return x.Abs()
	case ir.Neg:
		return x.Neg()
	case ir.Sign:
		return x.Abs().Gt(0).Select(x.Like(1).WithSignOf(x), x)
	case ir.Floor:
		return x.Unary(kir.Floor)
	case ir.Ceil:
		return x.Unary(kir.Ceil)
	case ir.RoundEven:
		return x.Unary(kir.RoundEven)
	case ir.RoundAway:
		justUnderHalf := x.Like(0.5).Bits().Sub(1).AsFloat()
		return x.Add(justUnderHalf.WithSignOf(x)).Unary(kir.Trunc)
	case ir.IsFinite:
		return x.Abs().Lt(math.Inf(1))
	case ir.Max:
		return maximum(x, y)
	case ir.Min:
		return minimum(x, y)
	case ir.Rem:
		return vecmath.Rem(x, y)
	case ir.NextAfter:
		return nextAfter(d, x, y)
	case ir.ReducePrecision:
		return reducePrecision(d, attr.(ir.Precision), x)
	}
	return value{}
}

// multiplyAdd rounds once. A 16-bit type goes through F64, which holds the sum exactly once an addend
// that is too small to do more than break a tie has been made larger.
func multiplyAdd(d array.DType, x, y, z value) value {
	if !d.IsHalf() {
		return x.FMA(y, z)
	}
	product, addend := x.Convert(kir.F64).Mul(y.Convert(kir.F64)), z.Convert(kir.F64)
	least := product.Abs().AtMost(0x1p300).Mul(0x1p-30)
	tiny := addend.Ne(0).And(addend.Abs().Lt(least))
	return floatToFloat(d, product.Add(tiny.Select(least.WithSignOf(addend), addend)))
}

// maximum propagates NaN, and puts -0 below +0.
func maximum(x, y value) value {
	if x.IsConst() {
		x, y = y, x
	}
	switch {
	case !y.IsConst():
		// The addend is y if that is NaN, and otherwise a zero of y's sign. It
		// does not depend on x, which in a reduction is the running result.
		return x.AtLeast(y).Add(y.AtLeast(y.SignBit()).AtMost(0))
	case math.IsNaN(y.Node.Float()):
		return y
	case y.Node.Bits == 0:
		return x.AtLeast(y).Add(y)
	}
	return x.AtLeast(y)
}

// minimum propagates NaN, and puts -0 below +0.
func minimum(x, y value) value {
	if x.IsConst() {
		x, y = y, x
	}
	if y.IsConst() && !math.IsNaN(y.Node.Float()) && y.Node.Bits != y.SignBit() {
		return x.AtMost(y)
	}
	return x.AtMost(y).Or(y.AtMost(x))
}

func nextAfter(d array.DType, x, y value) value {
	bits, sign := bitsOf(d, x), uint64(1)<<(width(d)-1)
	inward := x.Lt(y).Xor(x.Gt(0))
	next := x.Eq(0).Select(bitsOf(d, y).And(sign).Or(1), inward.Select(bits.Sub(1), bits.Add(1)))
	return x.IsNaN().Or(y.IsNaN()).Select(math.NaN(), x.Eq(y).Select(y, fromBits(d, next)))
}

// reducePrecision rounds the mantissa to nearest even. What is too large for the
// exponent then becomes infinite, and what is too small to be normal becomes zero.
func reducePrecision(d array.DType, p ir.Precision, x value) value {
	mantissa := mantissaBits(d)
	exponent, sign := width(d)-1-mantissa, uint64(1)<<(width(d)-1)
	bits := bitsOf(d, x)
	size := bits.And(sign - 1)
	if dropped := mantissa - p.MantissaBits; dropped > 0 {
		size = nudgeToEven(size, dropped).And(int64(-1) << dropped)
	}
	if p.ExponentBits < exponent {
		bias, reducedBias := 1<<(exponent-1)-1, 1<<(p.ExponentBits-1)-1
		field, infinity := size.ShrU(mantissa), int64(2*bias+1)<<mantissa
		size = field.Gt(bias+reducedBias).Select(infinity, field.Gt(bias-reducedBias).Select(size, 0))
	}
	reduced := fromBits(d, size.Or(bits.And(sign)))
	if p.MantissaBits == 0 { // Such a format has no NaN.
		return x.IsNaN().Select(math.Inf(1), reduced)
	}
	return x.IsNaN().Select(x, reduced)
}

func mantissaBits(d array.DType) int {
	switch d {
	case array.BFloat16:
		return 7
	case array.Float16:
		return 10
	case array.Float32:
		return 23
	}
	return 52
}
