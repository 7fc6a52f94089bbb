package decompose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The inverse functions follow W. Kahan, "Branch cuts for complex elementary
// functions". As in XLA, asin, acos and acosh take -0 on a branch cut for +0.

// far is a size beside which 1 vanishes, and whose square is still a float32.
const far float64 = 0x1p60

// growth returns a and b whose product is eˣ. A small factor times a, times b, is finite even where eˣ is not.
func growth(x tensor) (a, b tensor) {
	limit := 88
	if x.DType == array.Float64 {
		limit = 709
	}
	large := x.Gt(limit)
	a = x.Unless(large, x.Mul(0.5)).Exp()
	return a, a.Like(1).Unless(large, a)
}

// amplify is x·a·b, in which a zero x prevails over infinity and NaN.
func amplify(x tensor, a, b tensor) tensor { return x.Mul(a).Mul(b).Unless(x.Eq(0), x) }

func (z number) exp() number {
	a, b := growth(z.re)
	return number{amplify(z.im.Cos(), a, b), amplify(z.im.Sin(), a, b)}.masked(z.vanishesAtAnyAngle(), 0)
}

// vanishesAtAnyAngle marks where an exponential is 0 although its sine and cosine are NaN, as in C99's annex G.
func (z number) vanishesAtAnyAngle() tensor {
	return z.re.Eq(math.Inf(-1)).And(z.im.Apply(ir.IsFinite).Not())
}

// exp2 splits a size that overflows in two, as growth does. Its angle is a float64, since a rounded one would cost digits.
func (z number) exp2() number {
	size, root, angle := z.re.Apply(ir.Exp2), z.re.Mul(0.5).Apply(ir.Exp2), z.im.Convert(array.Float64).Mul(math.Ln2)
	a, b := size.Unless(size.IsInf(), root), size.Like(1).Unless(size.IsInf(), root)
	return number{amplify(angle.Cos().Convert(a.DType), a, b), amplify(angle.Sin().Convert(a.DType), a, b)}.masked(z.vanishesAtAnyAngle(), 0)
}

func (z number) expm1() number {
	w := z.exp()
	nearZero := z.re.Apply(ir.Expm1).Mul(z.im.Cos()).Sub(z.im.Mul(0.5).Sin().Square().Mul(2))
	return number{nearZero.Unless(z.re.Gt(1), w.re.Sub(1)), w.im}
}

// logAbs is log |z|, without forming |z|, which may overflow or round to 1.
func (z number) logAbs() tensor {
	size := z.each(tensor.Abs)
	large, small := size.join(ir.Max), size.join(ir.Min)
	nearOne := large.Gt(0.5).And(large.Lt(2))
	excess := small.Div(large).Square().Unless(large.Eq(0), 0).Unless(nearOne, large.Sub(1).Mul(large.Add(1)).Add(small.Square()))
	return excess.Log1p().Mul(0.5).Add(large.Log().Unless(nearOne, 0)).Unless(z.isInf(), math.Inf(1))
}

func (z number) log() number { return number{z.logAbs(), z.phase()} }

// log2 is as exact on the real axis as the real function is.
func (z number) log2() number {
	w := z.log().times(z.re.Like(math.Log2E))
	return number{w.re.Unless(z.im.Eq(0), z.re.Abs().Apply(ir.Log2)), w.im}
}

func (z number) log1p() number {
	w := number{z.re.Add(1), z.im}.log()
	nearZero := z.re.Mul(z.re.Add(2)).Add(z.im.Square()).Log1p().Mul(0.5)
	return number{w.re.Unless(z.squaredAbs().Lt(0.25), nearZero), w.im}
}

func (z number) logistic() number {
	negative := z.re.Lt(0)
	small := z.neg().unless(negative, z).exp()
	return z.scalar(1).unless(negative, small).quotient(number{small.re.Add(1), small.im})
}

// hyperbolic returns p·sinh x and q·cosh x, even where the second factor alone would overflow.
func hyperbolic(x, p, q tensor) number {
	a, b := growth(x.Abs())
	large, half := b.Gt(1), a.Mul(0.5)
	return number{
		amplify(onSideOf(p, x), x.Abs().Apply(ir.Sinh).Unless(large, half), b),
		amplify(q, x.Apply(ir.Cosh).Unless(large, half), b),
	}
}

func (z number) sinh() number { return hyperbolic(z.re, z.im.Cos(), z.im.Sin()) }

func (z number) cosh() number { return hyperbolic(z.re, z.im.Sin(), z.im.Cos()).swapParts() }

func (z number) tanh() number {
	x, y := z.re, z.im
	sinh, cos := x.Apply(ir.Sinh), y.Cos()
	turn, saturated := y.Sin().Mul(cos), copysign(x.Like(1), x)
	w := number{sinh.Mul(x.Apply(ir.Cosh)), turn}.over(sinh.Square().Add(cos.Square()))
	w = w.unless(x.Abs().Gt(20), number{saturated, turn.Mul(4).Mul(x.Abs().Mul(-2).Exp()).Unless(x.IsInf(), 0)})
	return w.unless(y.Eq(0), number{x.Apply(ir.Tanh), y})
}

// arcParts returns d and h such that asin z is atan2(z.re, d) ± ih.
func (z number) arcParts() (d, h tensor) {
	a, b := number{z.re.SubtractFrom(1), z.im}.upperRoot(), number{z.re.Add(1), z.im}.upperRoot()
	isFar := z.re.Abs().Gt(far).Or(z.im.Abs().Gt(far))
	d = a.re.Mul(b.re).Add(a.im.Mul(b.im))
	h = a.re.Mul(b.im).Add(a.im.Mul(b.re)).Apply(ir.Asinh)
	return d.Unless(isFar, z.im.Abs()), h.Unless(isFar, z.logAbs().Add(math.Ln2))
}

func (z number) asin() number {
	d, h := z.arcParts()
	return number{z.re.Atan2(d), onSideOf(h, z.im)}
}

func (z number) acos() number {
	d, h := z.arcParts()
	return number{d.Atan2(z.re), onSideOf(h, z.im).Neg()}
}

func (z number) acosh() number {
	d, h := z.arcParts()
	return number{h, onSideOf(d.Atan2(z.re), z.im)}
}

func (z number) atanh() number {
	x, y, size := z.re.Abs(), z.im, z.abs()
	gap := hypot(x.SubtractFrom(1), y)
	re := x.Mul(4).Div(gap).Div(gap).Log1p().Mul(0.25).Unless(gap.Lt(1/far), gap.Log().SubtractFrom(math.Ln2).Mul(0.5))
	im := y.Mul(2).Atan2(x.SubtractFrom(1).Mul(x.Add(1)).Sub(y.Square())).Mul(0.5)
	limit := number{x.Div(size).Div(size).Unless(z.isInf(), 0), copysign(x.Like(math.Pi/2), y)}
	w := number{re, im}.unless(size.Gt(far), limit)
	return number{copysign(w.re, z.re), w.im}
}
