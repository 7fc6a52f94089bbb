package vecmath

import "math"

// reduceByLn2 writes x as n·ln 2 + r, and gives n plus the shifter too.
func reduceByLn2(x value) (r, n, shifted value) {
	shifted = x.FMA(math.Log2E, shifter(x))
	n = shifted.Sub(shifter(x))
	return n.FMA(-ln2.part(x, 1), n.FMA(-ln2.part(x, 0), x)), n, shifted
}

// expIsNormal is whether both eˣ and its reciprocal are normal.
func expIsNormal(x value) value { return x.Abs().Lt(byType(x, 87, 708)) }

// scale is p·2ⁿ, where that is normal.
func scale(p, shifted value) value { return p.Bits().Add(exponentOf(shifted)).AsFloat() }

// scaleWide is p·2ⁿ, for p near 1 and n up to twice the range of exponents.
func scaleWide(p, n value) value {
	shifted := n.FMA(0.5, shifter(n)+float64(bias(n)))
	half := shifted.Sub(shifter(n) + float64(bias(n)))
	return p.Mul(exponentOf(shifted).AsFloat()).Mul(powerOfTwo(n.Sub(half)))
}

// expExtreme is eˣ, given as p·2ⁿ unless x is far out of range.
func expExtreme(x, p, n value) value {
	limit := byType(x, 120, 800)
	return x.Lt(-limit).Select(0, x.Gt(limit).Select(inf, scaleWide(p, n)))
}

// expFrom is eˣ, given x's reduction and p = eʳ.
func expFrom(x, p, n, shifted value) value {
	return expIsNormal(x).Else(scale(p, shifted), func() value { return expExtreme(x, p, n) })
}

// Exp is eˣ.
func Exp(x value) value {
	r, n, shifted := reduceByLn2(x)
	return expFrom(x, expSlope.at(r).FMA(r, 1), n, shifted)
}

// Exp2 is 2ˣ, and exact for a whole x.
func Exp2(x value) value {
	shifted := x.Add(shifter(x))
	n := shifted.Sub(shifter(x))
	r := x.Sub(n).Mul(math.Ln2)
	return expFrom(x.Mul(math.Ln2), expm1Reduced(r).Add(1), n, shifted)
}

// expm1Reduced is eʳ - 1 for a reduced r.
func expm1Reduced(r value) value { return r.Mul(r).FMA(expCurve.at(r), r) }

// Expm1 is eˣ - 1.
func Expm1(x value) value {
	r, n, _ := reduceByLn2(x.AtLeast(-50).AtMost(byType(x, 89, 710)))
	half := powerOfTwo(n.Sub(1)) // 2ⁿ itself may overflow
	y := half.FMA(expm1Reduced(r), half.Sub(0.5))
	return x.Abs().Lt(0x1p-60).Select(x, y.Add(y))
}

// Logistic is 1/(1 + e⁻ˣ).
func Logistic(x value) value {
	// The reduction of -x, without the instruction that negates it.
	shifted := x.FMA(-math.Log2E, shifter(x))
	n := shifted.Sub(shifter(x))
	r := n.FMA(-ln2.part(x, 1), n.FMA(-ln2.part(x, 0), x.Neg()))
	p := expSlope.at(r).FMA(r, 1)
	return expIsNormal(x).Else(scale(p, shifted).Add(1).Into(1), func() value {
		return expExtreme(x, p.Into(1), n.Neg()).AtMost(1)
	})
}
