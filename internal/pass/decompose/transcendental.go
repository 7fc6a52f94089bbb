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
	large := x.gt(limit)
	a = x.unless(large, x.mul(0.5)).exp()
	return a, a.like(1).unless(large, a)
}

// amplify is x·a·b, in which a zero x prevails over infinity and NaN.
func (x tensor) amplify(a, b tensor) tensor { return x.mul(a).mul(b).unless(x.eq(0), x) }

func (z number) exp() number {
	a, b := growth(z.re)
	return number{z.im.cos().amplify(a, b), z.im.sin().amplify(a, b)}
}

func (z number) expm1() number {
	w := z.exp()
	nearZero := z.re.unary(ir.Expm1).mul(z.im.cos()).sub(z.im.mul(0.5).sin().square().mul(2))
	return number{nearZero.unless(z.re.gt(1), w.re.sub(1)), w.im}
}

// logAbs is log |z|, without forming |z|, which may overflow or round to 1.
func (z number) logAbs() tensor {
	size := z.each(tensor.abs)
	large, small := size.join(ir.Max), size.join(ir.Min)
	nearOne := large.gt(0.5).and(large.lt(2))
	excess := small.div(large).square().unless(large.eq(0), 0).unless(nearOne, large.sub(1).mul(large.add(1)).add(small.square()))
	return excess.log1p().mul(0.5).add(large.log().unless(nearOne, 0)).unless(z.isInf(), math.Inf(1))
}

func (z number) log() number { return number{z.logAbs(), z.phase()} }

func (z number) log1p() number {
	w := number{z.re.add(1), z.im}.log()
	nearZero := z.re.mul(z.re.add(2)).add(z.im.square()).log1p().mul(0.5)
	return number{w.re.unless(z.squaredAbs().lt(0.25), nearZero), w.im}
}

func (z number) logistic() number {
	negative := z.re.lt(0)
	small := z.neg().unless(negative, z).exp()
	return z.scalar(1).unless(negative, small).quotient(number{small.re.add(1), small.im})
}

// hyperbolic returns p·sinh x and q·cosh x, even where the second factor alone would overflow.
func hyperbolic(x, p, q tensor) number {
	a, b := growth(x.abs())
	large, half := b.gt(1), a.mul(0.5)
	return number{
		p.onSideOf(x).amplify(x.abs().unary(ir.Sinh).unless(large, half), b),
		q.amplify(x.unary(ir.Cosh).unless(large, half), b),
	}
}

func (z number) sinh() number { return hyperbolic(z.re, z.im.cos(), z.im.sin()) }

func (z number) cosh() number { return hyperbolic(z.re, z.im.sin(), z.im.cos()).swapParts() }

func (z number) tanh() number {
	x, y := z.re, z.im
	sinh, cos := x.unary(ir.Sinh), y.cos()
	turn, saturated := y.sin().mul(cos), x.like(1).copysign(x)
	w := number{sinh.mul(x.unary(ir.Cosh)), turn}.over(sinh.square().add(cos.square()))
	w = w.unless(x.abs().gt(20), number{saturated, turn.mul(4).mul(x.abs().mul(-2).exp()).unless(x.isInf(), 0)})
	return w.unless(y.eq(0), number{x.unary(ir.Tanh), y})
}

// arcParts returns d and h such that asin z is atan2(z.re, d) ± ih.
func (z number) arcParts() (d, h tensor) {
	a, b := number{z.re.from(1), z.im}.upperRoot(), number{z.re.add(1), z.im}.upperRoot()
	isFar := z.re.abs().gt(far).or(z.im.abs().gt(far))
	d = a.re.mul(b.re).add(a.im.mul(b.im))
	h = a.re.mul(b.im).add(a.im.mul(b.re)).unary(ir.Asinh)
	return d.unless(isFar, z.im.abs()), h.unless(isFar, z.logAbs().add(math.Ln2))
}

func (z number) asin() number {
	d, h := z.arcParts()
	return number{z.re.atan2(d), h.onSideOf(z.im)}
}

func (z number) acos() number {
	d, h := z.arcParts()
	return number{d.atan2(z.re), h.onSideOf(z.im).neg()}
}

func (z number) acosh() number {
	d, h := z.arcParts()
	return number{h, d.atan2(z.re).onSideOf(z.im)}
}

func (z number) atanh() number {
	x, y, size := z.re.abs(), z.im, z.abs()
	gap := x.from(1).hypot(y)
	re := x.mul(4).div(gap).div(gap).log1p().mul(0.25).unless(gap.lt(1/far), gap.log().from(math.Ln2).mul(0.5))
	im := y.mul(2).atan2(x.from(1).mul(x.add(1)).sub(y.square())).mul(0.5)
	limit := number{x.div(size).div(size).unless(z.isInf(), 0), x.like(math.Pi / 2).copysign(y)}
	w := number{re, im}.unless(size.gt(far), limit)
	return number{w.re.copysign(z.re), w.im}
}
