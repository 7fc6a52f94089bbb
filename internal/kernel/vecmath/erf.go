package vecmath

import (
	"math"

	"github.com/weft/weft/internal/kernel/kir"
)

// Erf is the error function.
func Erf(x value) value {
	if x.Type() == kir.F32 {
		// As the sine of an angle whose tangent is a polynomial, it levels off at 1 by itself.
		x = x.AtLeast(-4).AtMost(4)
		tangent := x.FMA(erfTangent.at(x.Mul(x)), x)
		return tangent.Div(tangent.FMA(tangent, 1).Sqrt())
	}
	a := x.Abs()
	return a.Lt(1).Else(a.FMA(erfSmall.at(a.Mul(a)), a), func() value { return erfcPositive(a).From(1) }).WithSignOf(x)
}

// Erfc is 1 - erf x.
func Erfc(x value) value {
	y := erfcPositive(x.Abs())
	return x.Lt(0).Select(y.From(2), y)
}

// erfcPositive is exp(-a²)/(1 + a·g), where g rises from 2/√π to √π.
func erfcPositive(a value) value {
	const headroom = 96 // keeps the power of two normal where the result is not
	a = a.AtMost(byType(a, 10.125, 27.5))
	biased := shifter(a) + float64(bias(a)+headroom)
	shifted := a.Mul(a).FMA(-math.Log2E, biased)
	n := shifted.Sub(biased)
	r := n.FMA(-ln2.part(a, 1), a.Neg().FMA(a, n.Mul(-ln2.part(a, 0))))
	p := expCurve.at(r).FMA(r, 1).FMA(r, 1)
	const unit = float64(1 << headroom)
	g := erfcRatio.at(a).FMA(unit, math.SqrtPi*unit)
	return p.Div(a.FMA(g, unit)).Mul(exponentOf(shifted).AsFloat())
}

// ErfInv is the inverse of the error function. Divided by x, it is smooth in
// w = log(1-x²), and in the tails in √-w.
func ErfInv(x value) value {
	u := x.Neg().FMA(x, 1)
	w := logOfSplit(splitNormal(u))
	return u.Gt(0x1p-9).Else(erfInvCentre.at(w).FMA(w, math.SqrtPi/2), func() value {
		tail := erfInvTail.at(w.Neg().Sqrt().Sub(byType(x, 3.25, 4.25)))
		return u.Gt(0).Select(tail, u.Eq(0).Select(inf, u.Like(nan)))
	}).Mul(x)
}
