package vecmath

import (
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/kir/expr"
)

// Rsqrt is 1/√x.
func Rsqrt(x value) value { return x.Sqrt().Into(1) }

// Cbrt is the cube root.
func Cbrt(x value) value {
	a := x.Abs()
	m, e := split(a)
	third := e.Mul(1.0 / 3).Unary(kir.RoundEven)
	w := m.Mul(powerOfTwo(third.FMA(-3, e)))
	y := cbrtGuess.at(w)
	for range byType(x, 2, 3) { // Newton's method, with an exact residual
		square, lost := exactProduct(y, y)
		y = lost.FMA(y, square.FMA(y, w.Neg())).Div(square).FMA(-1.0/3, y)
	}
	return e.Abs().Lt(inf).Select(y.Mul(powerOfTwo(third)).WithSignOf(x), x)
}

// Pow is xʸ, with the special cases of C's pow.
func Pow(x, y value) value {
	if y.IsConst() {
		if result, ok := powByConstant(x, y.Node.Float()); ok {
			return result
		}
	}
	a := x.Abs()
	size := powPositive(a, y)
	return x.Gt(0).And(size.Eq(size)).Else(size, func() value {
		one := y.Eq(0).Or(x.Eq(1)).Or(a.Eq(1).And(y.Abs().Eq(inf)))
		whole := isWhole(y)
		signed := whole.And(isOdd(y)).Select(size.WithSignOf(x), size)
		undefined := x.Lt(0).And(a.Lt(inf)).And(whole.Not())
		return one.Select(1, undefined.Select(nan, signed))
	})
}

// powPositive is e to the power y·log a. It errs by well under half a unit
// before its last rounding, so a power that is a float comes out exactly.
func powPositive(a, y value) value {
	logHigh, logLow := logPrecise(a)
	high, low := exactProduct(y, logHigh)
	_, n, shifted := reduceByLn2(high)
	r, rLow := fastSum(n.FMA(-ln2.part(a, 0), high), n.FMA(-ln2.part(a, 1), y.FMA(logLow, low)))
	head, lost := fastSum(a.Like(1), r)
	p := head.Add(r.Mul(r).FMA(expCurve.at(r), rLow.FMA(head, lost)))
	return expFrom(high, p, n, shifted)
}

func powByConstant(x value, y float64) (result value, ok bool) {
	switch y {
	case 0:
		return x.Like(1), true
	case 1:
		return x, true
	case 2:
		return x.Mul(x), true
	case 3:
		return x.Mul(x).Mul(x), true
	case 4:
		return x.Mul(x).Mul(x.Mul(x)), true
	case -1:
		return x.Into(1), true
	case -2:
		return x.Into(1).Div(x), true
	case 0.5:
		return x.Eq(-inf).Select(inf, x.Sqrt().Abs()), true
	case -0.5:
		return x.Eq(-inf).Select(0, Rsqrt(x).Abs()), true
	}
	return value{}, false
}

// Rem is the exact remainder of x/y, with the sign of x. It is long division,
// with digits nearly as wide as a mantissa, so one step is usually enough.
func Rem(x, y value) value {
	divisor := y.Abs()
	normal := divisor.Lt(leastNormal(x)).Select(divisor.Mul(0x1p60), divisor)
	digit := normal.And(mantissaMask(x)).Or(byType(x, 0x1p-21, 0x1p-50))
	rest := expr.While([]value{x.Abs()},
		func(s []value) value { return s[0].Ge(divisor) },
		func(s []value) []value {
			step := divisor.AtLeast(s[0].And(inf).Mul(digit)) // the divisor times a power of two
			rest := s[0].Div(step).Unary(kir.Trunc).Neg().FMA(step, s[0])
			return []value{rest.Lt(0).Select(rest.Add(step), rest)}
		})[0]
	return y.IsNaN().Select(y, rest.WithSignOf(x))
}
