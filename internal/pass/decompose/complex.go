package decompose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// complexElementwise lowers an elementwise op that has a complex operand or result.
func complexElementwise(op *ir.Op, args []number) number {
	z := args[0]
	switch op.Kind {
	case ir.Complex:
		return number{z.re, args[1].re}
	case ir.Convert:
		to := op.Results[0].DType
		if to.Is(array.Complex) {
			return z.convert(to.Real()).complex()
		}
		return number{re: z.re.convert(to)}
	case ir.Abs:
		return number{re: z.abs()}
	case ir.Compare:
		return number{re: z.compare(op.Attr.(ir.Comparison).Direction, args[1])}
	case ir.Clamp:
		return args[1].max(z).min(args[2])
	}
	if len(args) == 1 {
		return unaryFunctions[op.Kind](z)
	}
	return binaryFunctions[op.Kind](z, args[1])
}

var unaryFunctions = map[ir.Kind]func(number) number{
	ir.Neg:      number.neg,
	ir.Sign:     number.sign,
	ir.Sqrt:     number.sqrt,
	ir.Rsqrt:    number.rsqrt,
	ir.Cbrt:     number.cbrt,
	ir.Exp:      number.exp,
	ir.Expm1:    number.expm1,
	ir.Log:      number.log,
	ir.Log1p:    number.log1p,
	ir.Logistic: number.logistic,
	ir.Sin:      circular(number.sinh),
	ir.Cos:      func(z number) number { return number{z.im.neg(), z.re}.cosh() },
	ir.Tan:      circular(number.tanh),
	ir.Asin:     number.asin,
	ir.Acos:     number.acos,
	ir.Atan:     circular(number.atanh),
	ir.Sinh:     number.sinh,
	ir.Cosh:     number.cosh,
	ir.Tanh:     number.tanh,
	ir.Asinh:    circular(number.asin),
	ir.Acosh:    number.acosh,
	ir.Atanh:    number.atanh,
}

var binaryFunctions = map[ir.Kind]func(z, w number) number{
	ir.Add:   number.add,
	ir.Sub:   number.sub,
	ir.Mul:   number.mul,
	ir.Div:   number.quotient,
	ir.Max:   number.max,
	ir.Min:   number.min,
	ir.Pow:   inDoublePrecision(number.pow),
	ir.Atan2: inDoublePrecision(number.atan2),
}

// circular turns an odd function f into f(iz)/i, as sinh into sin.
func circular(f func(number) number) func(number) number {
	return func(z number) number { return f(z.swapParts()).swapParts() }
}

// inDoublePrecision is for formulas that magnify the rounding of their own steps.
func inDoublePrecision(f func(z, w number) number) func(z, w number) number {
	return func(z, w number) number {
		return f(z.convert(array.Float64), w.convert(array.Float64)).convert(z.re.DType)
	}
}

// compare orders by the real part, and then by the imaginary part.
func (z number) compare(direction ir.Direction, w number) tensor {
	return z.re.compare(direction, w.re).unless(z.re.eq(w.re), z.im.compare(direction, w.im))
}

func (z number) max(w number) number { return z.extreme(ir.GE, w) }
func (z number) min(w number) number { return z.extreme(ir.LE, w) }

func (z number) extreme(direction ir.Direction, w number) number {
	return w.unless(z.hasNaN().or(w.hasNaN().not().and(z.compare(direction, w))), z)
}

// quotient is div, with the infinities and zeros of C99's annex G where that gives only NaN.
func (z number) quotient(w number) number {
	direction := func(x tensor) tensor { return x.isInf().convert(x.DType).copysign(x) }
	q := z.div(w)
	mended := q.unless(w.isInf().and(z.isFinite()), z.mul(w.each(direction).conj()).times(0))
	mended = mended.unless(z.isInf().and(w.isFinite()), z.each(direction).mul(w.conj()).times(math.Inf(1)))
	mended = mended.unless(w.isZero(), z.times(w.re.like(math.Inf(1)).copysign(w.re)))
	return q.unless(q.re.isNaN().and(q.im.isNaN()), mended)
}

func (z number) sign() number { return z.over(z.abs()).masked(z.isZero(), 0) }

func (z number) phase() tensor { return z.im.atan2(z.re) }

func polar(size, angle tensor) number { return number{angle.cos(), angle.sin()}.times(size) }

// upperRoot is the square root of z or its conjugate, whichever is above the real axis.
func (z number) upperRoot() number {
	// Scaling by a square keeps the sum below from overflowing, or being subnormal.
	const shrink, enlarge = 0x1p-2, 0x1p30
	size := z.each(tensor.abs)
	scale := z.re.like(enlarge).unless(size.join(ir.Max).gt(1), shrink)
	scaled := size.times(scale.square())
	major := scaled.re.add(scaled.abs()).mul(0.5).sqrt().div(scale)
	minor := size.im.div(major.mul(2)).unless(size.im.eq(0).and(major.eq(0)), 0)
	root := number{major, minor}
	return root.unless(z.re.lt(0), root.swapParts()).masked(z.im.isInf(), math.Inf(1))
}

// sqrt, as in XLA, takes -0 on the branch cut for +0.
func (z number) sqrt() number {
	root := z.upperRoot()
	return number{root.re, root.im.onSideOf(z.im)}
}

func (z number) rsqrt() number {
	root := z.upperRoot()
	size := root.abs()
	w := number{root.re, root.im.copysign(z.im).neg()}.over(size).over(size)
	return number{w.re.unless(z.isZero(), math.Inf(1)), w.im}.masked(z.isInf(), 0)
}

func (z number) cbrt() number { return polar(z.abs().unary(ir.Cbrt), z.phase().div(3)) }

func (z number) pow(w number) number {
	size, angle, realPower := z.abs(), z.phase(), w.im.eq(0)
	power := size.binary(ir.Pow, w.re)
	result := polar(power.mul(w.im.mul(angle).neg().exp()), w.re.mul(angle).add(w.im.mul(size.log())))
	onAxis := z.isZero().and(w.re.gt(0)).or(z.re.eq(math.Inf(1)).and(z.im.eq(0)))
	result = result.unless(realPower.and(onAxis), number{re: power})
	return result.unless(w.isZero().or(z.re.eq(1).and(z.im.eq(0))), z.scalar(1))
}

// atan2 is -i log((w+iz) / sqrt(w²+z²)).
func (z number) atan2(w number) number {
	angle := number{w.re.sub(z.im), w.im.add(z.re)}.quotient(w.mul(w).add(z.mul(z)).sqrt()).log()
	return number{angle.im, angle.re.neg()}
}
