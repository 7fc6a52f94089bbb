package vecmath

import "math"

// halfExp is eᵃ/2, for a ≥ 0.
func halfExp(a value) value {
	r, n, _ := reduceByLn2(a.AtMost(byType(a, 90, 711)))
	return scaleWide(expm1Reduced(r).FMA(0.5, 0.5), n)
}

// Sinh is the hyperbolic sine.
func Sinh(x value) value {
	a := x.Abs()
	half := halfExp(a)
	return a.Lt(1).Select(sinhOdd.odd(a), half.Sub(half.Into(0.25))).WithSignOf(x)
}

// Cosh is the hyperbolic cosine.
func Cosh(x value) value {
	half := halfExp(x.Abs())
	return half.Add(half.Into(0.25)).AtLeast(1)
}

// Tanh is the hyperbolic tangent. With |x| = n·ln 2/2 + r, it joins tanh r and
// (2ⁿ-1)/(2ⁿ+1) by the addition formula, which never gives more than 1.
func Tanh(x value) value {
	a := x.Abs().AtMost(byType(x, 10, 20))
	biased := shifter(x) + float64(bias(x))
	shifted := a.FMA(2*math.Log2E, biased)
	t := tanhOdd.odd(shifted.Sub(biased).FMA(-math.Ln2/2, a))
	power := exponentOf(shifted).AsFloat()
	below, above := power.Sub(1), power.Add(1)
	return above.FMA(t, below).Div(below.FMA(t, above)).WithSignOf(x)
}

// logOfDoubleOr is log(2a) if a is so large that 1 is nothing beside it, and otherwise log(1+usual).
func logOfDoubleOr(a, usual value) value {
	huge := a.Gt(0x1p60)
	return Log1p(huge.Select(a, usual)).Add(huge.Select(math.Ln2, a.Like(0)))
}

// Asinh is the inverse hyperbolic sine.
func Asinh(x value) value {
	a := x.Abs()
	return logOfDoubleOr(a, a.FMA(a.Div(a.FMA(a, 1).Sqrt().Add(1)), a)).WithSignOf(x)
}

// Acosh is the inverse hyperbolic cosine.
func Acosh(x value) value {
	t := x.Sub(1)
	return x.Lt(1).Select(nan, logOfDoubleOr(x, t.Add(t.FMA(t, t.Add(t)).Sqrt())))
}

// Atanh is the inverse hyperbolic tangent.
func Atanh(x value) value {
	a := x.Abs()
	twice := a.Add(a)
	ratio := a.Lt(0.5).Select(twice.FMA(a.Div(a.From(1)), twice), twice.Div(a.From(1)))
	return Log1p(ratio).Mul(0.5).WithSignOf(x)
}
