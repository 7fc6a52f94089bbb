package recognise

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The formulas here are sums in float64, for the slopes that have no closed form: those are their derivatives.
// The number of terms follows from the operands and not from convergence, because a series may end where its derivative does not.

// maxTerms bounds a sum. An element that needs more is NaN.
const maxTerms = 1 << 20

func inFloat64(x []expr) []expr {
	return ir.Each(x, func(x expr) expr { return x.Convert(array.Float64) })
}

// countDown applies step for k = n … 1, where n is the most terms that any element needs.
func countDown(terms, start expr, step func(state, k, n expr) expr) expr {
	b := terms.Builder
	isTooLong := terms.Lt(maxTerms).Not()
	n := b.Expr(b.Reduce(ir.Max, terms.Unless(isTooLong, 1).Apply(ir.Ceil).Value, ir.Axes(terms.Rank())...))
	sum := b.While([]*ir.Value{n.Value, start.Value},
		func(state []*ir.Value) *ir.Value { return b.Gt(state[0], 0) },
		func(state []*ir.Value) []*ir.Value {
			return []*ir.Value{b.Sub(state[0], 1), step(b.Expr(state[1]), b.Expr(state[0]), n).Value}
		})[1]
	return b.Expr(sum).Mul(start.Full(1).Unless(isTooLong, math.NaN())) // A product spoils the derivative too.
}

// hypergeometric sums the series with these upper parameters and one lower, by Horner's rule.
func hypergeometric(terms, x, lower expr, upper ...expr) expr {
	return countDown(terms, x.Full(1), func(sum, k, _ expr) expr {
		for _, a := range upper {
			sum = sum.Mul(a.Add(k.Sub(1)))
		}
		return sum.Mul(x).Div(lower.Add(k.Sub(1)).Mul(k)).Add(1)
	})
}

// kummer is ₁F₁(a; b; x). Kummer's transformation keeps the terms from alternating.
func kummer(operands []expr) expr {
	a, b, x := operands[0], operands[1], operands[2]
	a = a.Unless(x.Lt(0), b.Sub(a))
	terms := x.Abs().Mul(4).Add(a.Abs()).Add(b.Abs()).Add(48)
	return hypergeometric(terms, x.Abs(), b, a).Mul(x.Min(0).Exp())
}

// gauss is ₂F₁(a, b; c; x), below x = 1. Pfaff's transformation brings a negative x into the unit interval.
func gauss(operands []expr) expr {
	a, b, c, x := operands[0], operands[1], operands[2], operands[3]
	b = b.Unless(x.Lt(0), c.Sub(b))
	z := x.Unless(x.Lt(0), x.Div(x.Sub(1)))
	terms := a.Abs().Add(b.Abs()).Add(c.Abs()).Mul(4).Add(48).Div(z.SubtractFrom(1).Max(0))
	return hypergeometric(terms, z, c, a, b).Mul(x.Min(0).Neg().Log1p().Mul(a).Neg().Exp())
}

// gammaTail is P(a, x) by its series, or P(a, x) − 1 by Legendre's continued fraction where x is large.
func gammaTail(operands []expr) expr {
	a, x := operands[0], operands[1]
	terms := a.Abs().Sqrt().Mul(10).Add(100)
	series := countDown(terms, x.Full(1), func(sum, k, _ expr) expr { return sum.Mul(x).Div(a.Add(k)).Add(1) })
	fraction := countDown(terms, x, func(rest, k, _ expr) expr { return a.Sub(k).Mul(k).Div(rest).Add(x.Sub(a).Add(k.Mul(2).Sub(1))) })
	scale := a.Mul(x.Log()).Sub(x).Sub(a.Apply(ir.Lgamma)).Exp()
	return scale.Mul(series.Div(a).Unless(x.Gt(a.Add(1.5)), reciprocal(fraction).Neg()))
}

// betaTail is I(a, b, x), or I(a, b, x) − 1 from the other end where x is large.
func betaTail(operands []expr) expr {
	a, b, x := operands[0], operands[1], operands[2]
	isLarge := x.Gt(a.Add(1).Div(a.Add(b).Add(2)))
	scale := a.Mul(x.Log()).Add(b.Mul(x.Neg().Log1p())).Sub(logBeta(a, b)).Exp()
	own, z := a.Unless(isLarge, b), x.Unless(isLarge, x.SubtractFrom(1))
	terms := a.Add(b).Sqrt().Mul(10).Add(48).Div(z.SubtractFrom(1))
	tail := hypergeometric(terms, z, own.Add(1), a.Add(b), x.Full(1)).Mul(scale).Div(own)
	return tail.Unless(isLarge, tail.Neg())
}

// hurwitzZeta sums some terms, and the rest by the Euler–Maclaurin formula.
func hurwitzZeta(operands []expr) expr {
	const terms = 24
	s, q := operands[0], operands[1]
	power := func(base expr) expr { return base.Log().Mul(s).Neg().Exp() }
	head := countDown(s.Full(terms), s.Full(0), func(sum, k, _ expr) expr { return sum.Add(power(q.Add(k.Sub(1)))) })
	end := q.Add(terms)
	rest, factor := end.Div(s.Sub(1)).Add(0.5), s.Div(end)
	for i, bernoulli := range []float64{1.0 / 12, -1.0 / 720, 1.0 / 30240, -1.0 / 1209600, 1.0 / 47900160} { // B₂ₖ/(2k)!
		rest = rest.Add(factor.Mul(bernoulli))
		factor = factor.Mul(s.Add(2*i + 1)).Mul(s.Add(2*i + 2)).Div(end.Square())
	}
	return head.Add(rest.Mul(power(end)))
}

// mean integrates f over [0, 1] by the midpoint rule, which converges fast for the integrals of Bessel functions.
func mean(nodes expr, f func(t expr) expr) expr {
	return countDown(nodes, nodes.Full(0), func(sum, k, n expr) expr { return sum.Add(f(k.Sub(0.5).Div(n)).Div(n)) })
}

func besselJ(order float64) formula {
	return func(operands []expr) expr {
		x := inFloat64(operands)[0]
		return mean(x.Abs().Mul(0.6).Add(order+32), func(t expr) expr {
			return x.Mul(t.Mul(math.Pi).Sin()).SubtractFrom(t.Mul(order * math.Pi)).Cos()
		})
	}
}

// besselI is a series of positive terms.
func besselI(order float64) formula {
	return func(operands []expr) expr {
		half := inFloat64(operands)[0].Mul(0.5)
		sum := hypergeometric(half.Abs().Mul(2).Add(32), half.Square(), half.Full(order+1))
		for k := range int(order) {
			sum = sum.Mul(half).Div(k + 1)
		}
		return sum
	}
}

func besselK(order float64) formula {
	return func(operands []expr) expr {
		x := inFloat64(operands)[0]
		// The integrand has vanished at this end.
		end := x.Wrap(x.Builder.StopGradient(reciprocal(x).Mul(60 + 8*order).Add(1).Apply(ir.Acosh).Value))
		return mean(end.Mul(8+order).Add(64), func(t expr) expr {
			t = t.Mul(end)
			return x.Mul(t.Apply(ir.Cosh)).Neg().Exp().Mul(t.Mul(order).Apply(ir.Cosh))
		}).Mul(end)
	}
}
