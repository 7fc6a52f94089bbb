package numeric

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// The functions here have no op in the IR, and are computed in float64.

func init() {
	for name, f := range map[string]func(b calc, in values) value{
		"Ndtri":           func(b calc, in values) value { return b.ndtri(in[0]) },
		"BesselI0e":       func(b calc, in values) value { return b.besselI0e(in[0]) },
		"BesselI0":        func(b calc, in values) value { return b.Mul(b.besselI0e(in[0]), b.Exp(b.Abs(in[0]))) },
		"BesselI1":        func(b calc, in values) value { return b.Mul(b.Apply(ir.BesselI1e, in[0]), b.Exp(b.Abs(in[0]))) },
		"Igamma":          igamma,
		"Igammac":         func(b calc, in values) value { _, upper := b.incompleteGamma(in[0], in[1]); return upper },
		"IgammaGradA":     igammaGradA,
		"RandomGammaGrad": gammaSlope,
		"Betainc":         func(b calc, in values) value { return b.incompleteBeta(in[0], in[1], in[2]) },
	} {
		plain(name, func(s site, in values) value {
			compose.Require(in[0].DType, array.Float)
			return s.Convert(f(s.calc, s.Together(s.convertAll(array.Float64, in...)...)), in[0].DType)
		})
	}
}

// ndtri is the normal distribution's quantile.
func (b calc) ndtri(p value) value {
	central := b.Mul(b.Apply(ir.ErfInv, b.Sub(b.Mul(p, 2), 1)), math.Sqrt2)
	inTail := b.And(b.Gt(p, 0), b.Lt(p, compose.NormalTail))
	return b.Where(inTail, compose.NormalTailQuantile(b.Expr(b.Where(inTail, p, compose.NormalTail)).Log()), central)
}

// besselI0e sums the power series for small arguments, and the asymptotic one for the rest.
func (b calc) besselI0e(x value) value {
	const seam, powerTerms, asymptoticTerms = 20, 40, 24
	x = b.Abs(x)
	isSmall := b.Lt(x, seam)
	small, large := b.Where(isSmall, x, 0), b.Where(isSmall, seam, x)
	quarter, inverse := b.Mul(b.Square(small), 0.25), b.Div(0.125, large)
	power, asymptotic := b.Full(x.Type, 1), b.Full(x.Type, 1)
	for k := float64(powerTerms); k > 0; k-- {
		power = b.Add(b.Mul(power, b.Mul(quarter, 1/(k*k))), 1)
	}
	for k := float64(asymptoticTerms); k > 0; k-- {
		asymptotic = b.Add(b.Mul(asymptotic, b.Mul(inverse, (2*k-1)*(2*k-1)/k)), 1)
	}
	return b.Where(isSmall, b.Mul(power, b.Exp(b.Neg(small))), b.Div(asymptotic, b.Sqrt(b.Mul(large, 2*math.Pi))))
}

// continuedFraction evaluates 1/(first + a₁/(b₁ + a₂/(b₂ + …))) by Lentz's method. An element that does not settle is NaN.
func (b calc) continuedFraction(first value, term func(k value) (a, b value)) value {
	const tiny, tolerance, minTerms, maxTerms = 1e-150, 1e-15, 48, 200_000
	nonzero := func(x value) value { return b.Where(b.Lt(b.Abs(x), tiny), tiny, x) }
	first = nonzero(first)
	// A zero numerator ends a fraction but not its derivative, which minTerms lets settle too.
	start := values{b.Scalar(array.Float64, 1), first, first, b.Full(first.Type, 0), b.full(array.Int32, 0, first.Shape...)}
	end := b.While(start, func(p values) value {
		return b.And(b.Lt(p[0], maxTerms), b.all(ir.Or, b.Lt(p[4], 2)))
	}, func(p values) values {
		k, f, c, d, quiet := p[0], p[1], p[2], p[3], p[4]
		numerator, denominator := term(k)
		c = nonzero(b.Add(denominator, b.Div(numerator, c)))
		d = b.Div(1, nonzero(b.Add(denominator, b.Mul(numerator, d))))
		step, open := b.Mul(c, d), b.Lt(quiet, 2)
		moving := b.And(open, b.Or(b.Lt(k, minTerms), b.Gt(b.Abs(b.Sub(step, 1)), tolerance)))
		return values{b.Add(k, 1), b.Where(open, b.Mul(f, step), f), c, d, b.Where(moving, 0, b.Add(quiet, 1))}
	})
	return b.Where(b.Lt(end[4], 2), math.NaN(), b.Div(1, end[1]))
}

// gammaFactor is xᵃe⁻ˣ/Γ(a).
func (b calc) gammaFactor(a, x value) value {
	return b.Exp(b.Sub(b.Sub(b.Mul(a, b.Log(x)), x), b.Apply(ir.Lgamma, a)))
}

func igamma(b calc, in values) value { lower, _ := b.incompleteGamma(in[0], in[1]); return lower }

func igammaGradA(b calc, in values) value {
	a, x := in[0], in[1]
	return b.Where(b.Or(b.Le(a, 0), b.Lt(x, 0)), math.NaN(), b.push(b.Full(a.Type, 1), igamma, a, x))
}

func gammaSlope(b calc, in values) value {
	return compose.GammaSlope(b.Expr(in[0]), b.Expr(in[1])).Value
}

// incompleteGamma computes the smaller of the two regularised functions directly, from its continued fraction.
func (b calc) incompleteGamma(a, x value) (lower, upper value) {
	invalid := b.Not(b.And(b.Gt(a, 0), b.Ge(x, 0)))
	atEnd := b.Or(b.Eq(x, 0), b.Eq(x, math.Inf(1)))
	direct, skipped := b.Lt(x, b.Add(a, 1)), b.Or(invalid, atEnd)
	a, x = b.Where(skipped, 1, a), b.Where(skipped, 1, x)
	isLower := b.Lt(x, b.Add(a, 1))
	fraction := b.continuedFraction(b.Where(isLower, a, b.Sub(b.Add(x, 1), a)), func(k value) (_, _ value) {
		half := b.Floor(b.Mul(k, 0.5))
		lowerNumerator := b.Mul(b.Where(b.Eq(b.Mul(half, 2), k), half, b.Neg(b.Add(a, half))), x)
		return b.Where(isLower, lowerNumerator, b.Mul(k, b.Sub(a, k))),
			b.Where(isLower, b.Add(a, k), b.Add(b.Sub(x, a), b.Add(b.Mul(k, 2), 1)))
	})
	part := b.Where(invalid, math.NaN(), b.Where(atEnd, 0, b.Mul(fraction, b.gammaFactor(a, x))))
	return b.Where(direct, part, b.Sub(1, part)), b.Where(direct, b.Sub(1, part), part)
}

// incompleteBeta uses the symmetry I(x; p, q) = 1 - I(1-x; q, p) to stay where the fraction converges fast.
func (b calc) incompleteBeta(p, q, x value) value {
	valid := b.And(b.And(b.Gt(p, 0), b.Gt(q, 0)), b.And(b.Ge(x, 0), b.Le(x, 1)))
	direct := b.Lt(x, b.Div(b.Add(p, 1), b.Add(b.Add(p, q), 2)))
	p, q, x = b.Where(direct, p, q), b.Where(direct, q, p), b.Where(valid, b.Where(direct, x, b.Sub(1, x)), 0)
	fraction := b.continuedFraction(b.Full(x.Type, 1), func(k value) (_, _ value) {
		m := b.Floor(b.Mul(k, 0.5))
		above := b.Where(b.Eq(b.Mul(m, 2), k), b.Mul(m, b.Sub(q, m)), b.Neg(b.Mul(b.Add(p, m), b.Add(b.Add(p, q), m))))
		return b.Div(b.Mul(above, x), b.Mul(b.Add(p, k), b.Add(p, b.Sub(k, 1)))), b.Scalar(array.Float64, 1)
	})
	logBeta := b.logBeta(p, q)
	factor := b.Exp(b.Sub(b.Add(b.Mul(p, b.Log(x)), b.Mul(q, b.Apply(ir.Log1p, b.Neg(x)))), logBeta))
	part := b.Div(b.Mul(factor, fraction), p)
	return b.Where(valid, b.Where(direct, part, b.Sub(1, part)), math.NaN())
}

func (b calc) logBeta(p, q value) value {
	return b.Sub(b.Add(b.Apply(ir.Lgamma, p), b.Apply(ir.Lgamma, q)), b.Apply(ir.Lgamma, b.Add(p, q)))
}
