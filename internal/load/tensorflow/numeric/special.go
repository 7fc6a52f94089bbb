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
		"Ndtri":       func(b calc, in values) value { return b.ndtri(in[0]) },
		"BesselI0e":   func(b calc, in values) value { return b.besselI0e(in[0]) },
		"BesselI0":    func(b calc, in values) value { return b.mul(b.besselI0e(in[0]), b.exp(b.Abs(in[0]))) },
		"BesselI1":    func(b calc, in values) value { return b.mul(b.Apply(ir.BesselI1e, in[0]), b.exp(b.Abs(in[0]))) },
		"Igamma":      igamma,
		"Igammac":     func(b calc, in values) value { _, upper := b.incompleteGamma(in[0], in[1]); return upper },
		"IgammaGradA": igammaGradA,
		"RandomGammaGrad": func(b calc, in values) value {
			a, x := in[0], in[1]
			return b.where(b.eq(x, 0), 0, b.neg(b.div(igammaGradA(b, in), b.div(b.gammaFactor(a, x), x))))
		},
		"Betainc": func(b calc, in values) value { return b.incompleteBeta(in[0], in[1], in[2]) },
	} {
		plain(name, func(s site, in values) value {
			compose.Require(in[0].DType, array.Float)
			return s.Convert(f(s.calc, s.Together(s.convertAll(array.Float64, in...)...)), in[0].DType)
		})
	}
}

// ndtri is the normal distribution's quantile. In the lower tail 2p-1 loses p, which Newton's method restores.
func (b calc) ndtri(p value) value {
	const tail = 1e-4
	central := b.mul(b.Apply(ir.ErfInv, b.sub(b.mul(p, 2), 1)), math.Sqrt2)
	inTail := b.and(b.gt(p, 0), b.lt(p, tail))
	target := b.log(b.where(inTail, p, tail))
	square := b.mul(target, -2)
	x := b.neg(b.sqrt(b.sub(square, b.log(b.mul(square, 2*math.Pi)))))
	for range 3 {
		logCDF := b.log(b.mul(b.Apply(ir.Erfc, b.mul(x, -1/math.Sqrt2)), 0.5))
		inverseSlope := b.mul(b.exp(b.add(logCDF, b.mul(b.square(x), 0.5))), math.Sqrt(2*math.Pi))
		x = b.sub(x, b.mul(b.sub(logCDF, target), inverseSlope))
	}
	return b.where(inTail, x, central)
}

// besselI0e sums the power series for small arguments, and the asymptotic one for the rest.
func (b calc) besselI0e(x value) value {
	const seam, powerTerms, asymptoticTerms = 20, 40, 24
	x = b.Abs(x)
	isSmall := b.lt(x, seam)
	small, large := b.where(isSmall, x, 0), b.where(isSmall, seam, x)
	quarter, inverse := b.mul(b.square(small), 0.25), b.div(0.125, large)
	power, asymptotic := b.Full(x.Type, 1), b.Full(x.Type, 1)
	for k := float64(powerTerms); k > 0; k-- {
		power = b.add(b.mul(power, b.mul(quarter, 1/(k*k))), 1)
	}
	for k := float64(asymptoticTerms); k > 0; k-- {
		asymptotic = b.add(b.mul(asymptotic, b.mul(inverse, (2*k-1)*(2*k-1)/k)), 1)
	}
	return b.where(isSmall, b.mul(power, b.exp(b.neg(small))), b.div(asymptotic, b.sqrt(b.mul(large, 2*math.Pi))))
}

// continuedFraction evaluates 1/(first + a₁/(b₁ + a₂/(b₂ + …))) by Lentz's method. An element that does not settle is NaN.
func (b calc) continuedFraction(first value, term func(k value) (a, b value)) value {
	const tiny, tolerance, minTerms, maxTerms = 1e-150, 1e-15, 48, 200_000
	nonzero := func(x value) value { return b.where(b.lt(b.Abs(x), tiny), tiny, x) }
	first = nonzero(first)
	// A zero numerator ends a fraction but not its derivative, which minTerms lets settle too.
	start := values{b.Scalar(array.Float64, 1), first, first, b.Full(first.Type, 0), b.full(array.Int32, 0, first.Shape...)}
	end := b.While(start, func(p values) value {
		return b.and(b.lt(p[0], maxTerms), b.all(ir.Or, b.lt(p[4], 2)))
	}, func(p values) values {
		k, f, c, d, quiet := p[0], p[1], p[2], p[3], p[4]
		numerator, denominator := term(k)
		c = nonzero(b.add(denominator, b.div(numerator, c)))
		d = b.div(1, nonzero(b.add(denominator, b.mul(numerator, d))))
		step, open := b.mul(c, d), b.lt(quiet, 2)
		moving := b.and(open, b.or(b.lt(k, minTerms), b.gt(b.Abs(b.sub(step, 1)), tolerance)))
		return values{b.add(k, 1), b.where(open, b.mul(f, step), f), c, d, b.where(moving, 0, b.add(quiet, 1))}
	})
	return b.where(b.lt(end[4], 2), math.NaN(), b.div(1, end[1]))
}

// gammaFactor is xᵃe⁻ˣ/Γ(a).
func (b calc) gammaFactor(a, x value) value {
	return b.exp(b.sub(b.sub(b.mul(a, b.log(x)), x), b.Apply(ir.Lgamma, a)))
}

func igamma(b calc, in values) value { lower, _ := b.incompleteGamma(in[0], in[1]); return lower }

func igammaGradA(b calc, in values) value {
	a, x := in[0], in[1]
	return b.where(b.or(b.le(a, 0), b.lt(x, 0)), math.NaN(), b.push(b.Full(a.Type, 1), igamma, a, x))
}

// incompleteGamma computes the smaller of the two regularised functions directly, from its continued fraction.
func (b calc) incompleteGamma(a, x value) (lower, upper value) {
	invalid := b.not(b.and(b.gt(a, 0), b.ge(x, 0)))
	atEnd := b.or(b.eq(x, 0), b.eq(x, math.Inf(1)))
	direct, skipped := b.lt(x, b.add(a, 1)), b.or(invalid, atEnd)
	a, x = b.where(skipped, 1, a), b.where(skipped, 1, x)
	isLower := b.lt(x, b.add(a, 1))
	fraction := b.continuedFraction(b.where(isLower, a, b.sub(b.add(x, 1), a)), func(k value) (_, _ value) {
		half := b.floor(b.mul(k, 0.5))
		lowerNumerator := b.mul(b.where(b.eq(b.mul(half, 2), k), half, b.neg(b.add(a, half))), x)
		return b.where(isLower, lowerNumerator, b.mul(k, b.sub(a, k))),
			b.where(isLower, b.add(a, k), b.add(b.sub(x, a), b.add(b.mul(k, 2), 1)))
	})
	part := b.where(invalid, math.NaN(), b.where(atEnd, 0, b.mul(fraction, b.gammaFactor(a, x))))
	return b.where(direct, part, b.sub(1, part)), b.where(direct, b.sub(1, part), part)
}

// incompleteBeta uses the symmetry I(x; p, q) = 1 - I(1-x; q, p) to stay where the fraction converges fast.
func (b calc) incompleteBeta(p, q, x value) value {
	valid := b.and(b.and(b.gt(p, 0), b.gt(q, 0)), b.and(b.ge(x, 0), b.le(x, 1)))
	direct := b.lt(x, b.div(b.add(p, 1), b.add(b.add(p, q), 2)))
	p, q, x = b.where(direct, p, q), b.where(direct, q, p), b.where(valid, b.where(direct, x, b.sub(1, x)), 0)
	fraction := b.continuedFraction(b.Full(x.Type, 1), func(k value) (_, _ value) {
		m := b.floor(b.mul(k, 0.5))
		above := b.where(b.eq(b.mul(m, 2), k), b.mul(m, b.sub(q, m)), b.neg(b.mul(b.add(p, m), b.add(b.add(p, q), m))))
		return b.div(b.mul(above, x), b.mul(b.add(p, k), b.add(p, b.sub(k, 1)))), b.Scalar(array.Float64, 1)
	})
	logBeta := b.sub(b.add(b.Apply(ir.Lgamma, p), b.Apply(ir.Lgamma, q)), b.Apply(ir.Lgamma, b.add(p, q)))
	factor := b.exp(b.sub(b.add(b.mul(p, b.log(x)), b.mul(q, b.Apply(ir.Log1p, b.neg(x)))), logBeta))
	part := b.div(b.mul(factor, fraction), p)
	return b.where(valid, b.where(direct, part, b.sub(1, part)), math.NaN())
}
