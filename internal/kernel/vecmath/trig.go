package vecmath

import (
	"math"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/kir/expr"
)

// reduceByHalfPi writes x as n·π/2 + r. The two low bits of the integer quadrant are those of n.
func reduceByHalfPi(x value) (r, quadrant value) {
	shifted := x.FMA(2/math.Pi, shifter(x))
	n := shifted.Sub(shifter(x))
	r = x
	for i := range 3 {
		r = n.FMA(-halfPi.part(x, i), r)
	}
	return x.Abs().Lt(byType(x, 0x1p17, 0x1p40)).ElsePair(r, shifted.Bits(), func() (value, value) {
		r, quadrant := reduceHuge(x.Convert(kir.F64), byType(x, 5, len(twoOverPi[0])))
		return r.Convert(x.Type()), quadrant.Convert(x.Type().Int())
	})
}

// reduceHuge is Payne and Hanek's reduction. For each run of 32 exponents from
// 2¹ up, twoOverPi holds the 212 bits of 2/π that follow those whose product
// with x is a multiple of 4. They are scaled by 2²⁵⁶ so as not to underflow.
func reduceHuge(x value, runs int) (r, quadrant value) {
	run := x.Bits().ShrU(57).Convert(kir.I32).And(31)
	var chunks [len(twoOverPi)]value
	for i, table := range twoOverPi {
		chunks[i] = expr.Of(x.B, x.B.Lookup(kir.F64, table[:runs], run.Node))
	}
	modulo4 := func(y value) value { return y.Mul(0.25).Unary(kir.RoundEven).FMA(-4, y) }
	x = x.Mul(0x1p-256)
	product, lost := exactProduct(x, chunks[0])
	head := modulo4(modulo4(product).Add(modulo4(lost)))
	shifted := x.FMA(chunks[1], head).Add(shifter(x))
	rough := x.FMA(chunks[1], head.Sub(shifted.Sub(shifter(x))))
	product, lost = exactProduct(x, chunks[2])
	high, low := fastSum(rough, product) // if rough is the smaller, it is a multiple of the product's last place
	low = low.Add(x.FMA(chunks[3], lost))
	return high.FMA(math.Pi/2, high.FMA(halfPi.part(x, 1), low.Mul(math.Pi/2))), shifted.Bits()
}

// sinWith is x + x³·p(x²). The cube of either zero is +0, so that with a negative p the sum is x.
func sinWith(p func(value) value, x value) value {
	square := x.Mul(x)
	return x.FMA(square, 0).FMA(p(square), x)
}

func cosWith(p func(value) value, x value) value {
	square := x.Mul(x)
	return square.FMA(p(square), 1)
}

// sinTurned is the sine of x plus some quarter turns.
func sinTurned(x value, quarters int) value {
	r, quadrant := reduceByHalfPi(x)
	quadrant = quadrant.Add(quarters)
	y := quadrant.And(1).Eq(0).Select(sinWith(sinReduced.at, r), cosWith(cosReduced.at, r))
	return y.Xor(quadrant.And(2).Shl(x.Type().Bits() - 2).AsFloat())
}

// Sin is the sine. A small argument needs no reduction, which more than halves the latency.
func Sin(x value) value {
	return x.Abs().Lt(1.25).If(
		func() value { return sinWith(sinSmall.soonAt, x) },
		func() value { return sinTurned(x, 0) })
}

// Cos is the cosine.
func Cos(x value) value {
	return x.Abs().Lt(1).If(
		func() value { return cosWith(cosSmall.soonAt, x) },
		func() value { return sinTurned(x, 1) })
}

// Tan is the tangent.
func Tan(x value) value {
	r, quadrant := reduceByHalfPi(x)
	sin, cos := sinWith(sinReduced.at, r), cosWith(cosReduced.at, r)
	even := quadrant.And(1).Eq(0)
	return x.Eq(0).Select(x, even.Select(sin, cos).Div(even.Select(cos, sin.Neg())))
}

// asinReduced gives asin |x| where that is direct, and elsewhere half of acos |x|.
func asinReduced(x value) (angle, direct value) {
	a := x.Abs()
	direct = a.Le(0.5)
	z := direct.Select(a.Mul(a), a.FMA(-0.5, 0.5))
	s := direct.Select(a, z.Sqrt())
	return s.Mul(z).FMA(asinOdd.at(z), s), direct
}

// Asin is the inverse sine.
func Asin(x value) value {
	angle, direct := asinReduced(x)
	return direct.Select(angle, halfPi.minus(angle.Add(angle))).WithSignOf(x)
}

// Acos is the inverse cosine.
func Acos(x value) value {
	angle, direct := asinReduced(x)
	half := x.Lt(0).Select(halfPi.minus(angle), angle)
	return direct.Select(halfPi.minus(angle.WithSignOf(x)), half.Add(half))
}

// Atan is the inverse tangent.
func Atan(x value) value {
	a := x.Abs()
	steep := a.Gt(1)
	angle := atanOdd.odd(steep.Select(a.Into(1), a))
	return steep.Select(halfPi.minus(angle), angle).WithSignOf(x)
}

// Atan2 is the angle of the point (x, y), with the special cases of C's atan2.
func Atan2(y, x value) value {
	across, up := x.Abs(), y.Abs()
	steep := up.Gt(across)
	slope := steep.Select(across, up).Div(steep.Select(up, across))
	slope = across.Eq(up).Select(up.Eq(0).Select(up, 1), slope) // for 0/0 and ∞/∞
	angle := atanOdd.odd(slope)
	left := x.Bits().Lt(0)
	flat := left.Select(halfPi.minus(angle.Mul(0.5)).Mul(2), angle)
	return steep.Select(halfPi.minus(angle.WithSignOf(x)), flat).WithSignOf(y)
}
