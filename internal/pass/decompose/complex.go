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
		return number{re: z.re.Convert(to)}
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
	ir.Exp2:     number.exp2,
	ir.Expm1:    number.expm1,
	ir.Log:      number.log,
	ir.Log2:     number.log2,
	ir.Log1p:    number.log1p,
	ir.Logistic: number.logistic,
	ir.Sin:      circular(number.sinh),
	ir.Cos:      func(z number) number { return number{z.im.Neg(), z.re}.cosh() },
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
	return z.re.Test(direction, w.re).Unless(z.re.Eq(w.re), z.im.Test(direction, w.im))
}

func (z number) max(w number) number { return z.extreme(ir.GE, w) }
func (z number) min(w number) number { return z.extreme(ir.LE, w) }

func (z number) extreme(direction ir.Direction, w number) number {
	return w.unless(z.hasNaN().Or(w.hasNaN().Not().And(z.compare(direction, w))), z)
}

// quotient is div, with the infinities and zeros of C99's annex G where that gives only NaN.
func (z number) quotient(w number) number {
	direction := func(x tensor) tensor { return copysign(x.IsInf().Convert(x.DType), x) }
	q := z.div(w)
	mended := q.unless(w.isInf().And(z.isFinite()), z.mul(w.each(direction).conj()).times(0))
	mended = mended.unless(z.isInf().And(w.isFinite()), z.each(direction).mul(w.conj()).times(math.Inf(1)))
	mended = mended.unless(w.isZero(), z.times(copysign(w.re.Like(math.Inf(1)), w.re)))
	return q.unless(q.re.IsNaN().And(q.im.IsNaN()), mended)
}

func (z number) sign() number { return z.over(z.abs()).masked(z.isZero(), 0) }

func (z number) phase() tensor { return z.im.Atan2(z.re) }

func polar(size, angle tensor) number { return number{angle.Cos(), angle.Sin()}.times(size) }

// upperRoot is the square root of z or its conjugate, whichever is above the real axis.
func (z number) upperRoot() number {
	// Scaling by a square keeps the sum below from overflowing, or being subnormal.
	const shrink, enlarge = 0x1p-2, 0x1p30
	size := z.each(tensor.Abs)
	scale := z.re.Like(enlarge).Unless(size.join(ir.Max).Gt(1), shrink)
	scaled := size.times(scale.Square())
	major := scaled.re.Add(scaled.abs()).Mul(0.5).Sqrt().Div(scale)
	minor := size.im.Div(major.Mul(2)).Unless(size.im.Eq(0).And(major.Eq(0)), 0)
	root := number{major, minor}
	return root.unless(z.re.Lt(0), root.swapParts()).masked(z.im.IsInf(), math.Inf(1))
}

// sqrt, as in XLA, takes -0 on the branch cut for +0.
func (z number) sqrt() number {
	root := z.upperRoot()
	return number{root.re, onSideOf(root.im, z.im)}
}

func (z number) rsqrt() number {
	root := z.upperRoot()
	size := root.abs()
	w := number{root.re, copysign(root.im, z.im).Neg()}.over(size).over(size)
	return number{w.re.Unless(z.isZero(), math.Inf(1)), w.im}.masked(z.isInf(), 0)
}

func (z number) cbrt() number { return polar(z.abs().Apply(ir.Cbrt), z.phase().Div(3)) }

func (z number) pow(w number) number {
	size, angle, realPower := z.abs(), z.phase(), w.im.Eq(0)
	power := size.Do(ir.Pow, w.re)
	result := polar(power.Mul(w.im.Mul(angle).Neg().Exp()), w.re.Mul(angle).Add(w.im.Mul(size.Log())))
	onAxis := z.isZero().And(w.re.Gt(0)).Or(z.re.Eq(math.Inf(1)).And(z.im.Eq(0)))
	result = result.unless(realPower.And(onAxis), number{re: power})
	return result.unless(w.isZero().Or(z.re.Eq(1).And(z.im.Eq(0))), z.scalar(1))
}

// atan2 is -i log((w+iz) / sqrt(w²+z²)).
func (z number) atan2(w number) number {
	angle := number{w.re.Sub(z.im), w.im.Add(z.re)}.quotient(w.mul(w).add(z.mul(z)).sqrt()).log()
	return number{angle.im, angle.re.Neg()}
}
