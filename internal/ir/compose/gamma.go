package compose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Gamma draws from the gamma distribution of shape a and scale 1. The result has a's type.
func (b Builder) Gamma(key, a *ir.Value) *ir.Value {
	factor, logBoost := b.gammaParts(key, a)
	return b.Convert(withShapeSlope("gamma", b.inFloat64(a), factor.Mul(logBoost.Exp()), GammaSlope), a.DType)
}

// LogGamma is the logarithm of what Gamma draws, even where that underflows.
func (b Builder) LogGamma(key, a *ir.Value) *ir.Value {
	return b.Convert(b.logGamma(key, a).Value, a.DType)
}

func (b Builder) logGamma(key, a *ir.Value) Expr {
	factor, logBoost := b.gammaParts(key, a)
	return b.Expr(withShapeSlope("log_gamma", b.inFloat64(a), factor.Log().Add(logBoost), LogGammaSlope))
}

// Beta draws x/(x+y), for gamma draws of shapes p and q. It works on their logarithms, since both may underflow.
func (b Builder) Beta(key, p, q *ir.Value) *ir.Value {
	first, second := b.SplitKeyInTwo(key)
	return b.logGamma(first, p).Sub(b.logGamma(second, q)).Apply(ir.Logistic).Convert(p.DType).Value
}

// withShapeSlope gives a draw its derivative in a.
func withShapeSlope(name string, a, draw Expr, slope func(a, draw Expr) Expr) *ir.Value {
	return a.Builder.WithSlopes(name, func(_ Builder, x []*ir.Value) *ir.Value { return x[1] },
		func(b Builder, x []*ir.Value, y *ir.Value) []*ir.Value {
			return []*ir.Value{slope(b.Expr(x[0]), b.Expr(y)).Value, nil}
		}, a.Value, draw.Value)
}

// gammaParts draws factor·exp(logBoost), in Float64 and without a derivative. Each element is a lane with a key of its own.
// A shape below 1 is raised by 1, and the draw is then multiplied by a uniform number to the power 1/a.
func (b Builder) gammaParts(key, shape *ir.Value) (factor, logBoost Expr) {
	Require(shape.DType, array.Float)
	noise, n := noiseType(shape.DType), shape.Len()
	a, keys := b.inFloat64(b.StopGradient(shape)), b.SplitKey(key, n)
	isSmall, isUsual := a.Lt(1), a.Ge(0).And(a.IsFinite())
	raised := a.Unless(isSmall, a.Add(1)).Unless(isUsual.Not(), 1)
	drawn := b.eachElement(a.Shape, []*ir.Value{keys, raised.Reshape(n).Value}, func(p []*ir.Value) []*ir.Value {
		mainKey, boostKey := b.SplitKeyInTwo(p[0])
		return []*ir.Value{b.marsagliaTsang(mainKey, noise, b.Expr(p[1])).Value, b.openUniform(boostKey, noise, nil).Value}
	})
	factor, u := drawn[0], drawn[1]
	factor = factor.Unless(isUsual.Not(), a.Unless(a.Lt(0), math.NaN()))
	return factor, u.Neg().Log1p().Div(a.Abs()).Unless(isSmall.Not(), 0)
}

// eachElement maps a function over rows, one for each element of a shape, and gives its scalar results that shape.
// So the function's loops take only as many trips as each element needs, and keep their state in registers.
func (b Builder) eachElement(shape []int, rows []*ir.Value, fn func(row []*ir.Value) []*ir.Value) []Expr {
	n := array.Count(shape)
	RequireCount(array.Int32, n)
	types := ir.Each(rows, func(x *ir.Value) array.Type { return array.Of(x.DType, x.Shape[1:]...) })
	lane := b.Region(append([]array.Type{array.Of(array.Int32)}, types...), func(p []*ir.Value) []*ir.Value { return fn(p[1:]) })
	return ir.Each(b.Emit(ir.ParallelFor, ir.Lanes(n), rows, lane), func(x *ir.Value) Expr { return b.Expr(x).Reshape(shape...) })
}

// marsagliaTsang draws one number for a finite shape of at least 1, by the rejection method of Marsaglia and Tsang (2000).
// A candidate is d·(1+t)³, where t is normal.
func (b Builder) marsagliaTsang(key *ir.Value, noise array.DType, a Expr) Expr {
	d := a.Sub(1.0 / 3)
	spread := a.Like(1.0 / 3).Div(d.Sqrt())
	normalAboveMinusOne := func(key *ir.Value) Expr {
		return b.Expr(b.While([]*ir.Value{key, a.Like(-1).Value}, func(p []*ir.Value) *ir.Value { return b.Le(p[1], -1) },
			func(p []*ir.Value) []*ir.Value {
				next, used := b.SplitKeyInTwo(p[0])
				return []*ir.Value{next, spread.Mul(b.inFloat64(b.Normal(used, noise, nil))).Value}
			})[1])
	}
	t := b.Expr(b.While([]*ir.Value{key, a.Like(0).Value, b.Scalar(array.Bool, 1)}, func(p []*ir.Value) *ir.Value { return p[2] },
		func(p []*ir.Value) []*ir.Value {
			keys := b.SplitKey(p[0], 3)
			t, u := normalAboveMinusOne(b.Row(keys, 1)), b.inFloat64(b.Uniform(b.Row(keys, 2), noise, nil))
			return []*ir.Value{b.Row(keys, 0), t.Value, u.Log().Ge(log1pBeyondCubic(t).Mul(d).Mul(3)).Value}
		})[1])
	base := t.Add(1)
	return base.Square().Mul(base).Mul(d)
}

// log1pBeyondCubic is log(1+t) less the first three terms of its series. For a small t, those would cancel all its digits.
func log1pBeyondCubic(t Expr) Expr {
	series := alternating(t, 4, func(k float64) float64 { return -1 / (k + 4) }).Mul(t.Square().Square())
	return t.Log1p().Sub(alternating(t, 3, func(k float64) float64 { return 1 / (k + 1) }).Mul(t)).Unless(t.Abs().Lt(1e-3), series)
}

// alternating sums coefficient(k)·(-x)ᵏ for k below n.
func alternating(x Expr, n int, coefficient func(k float64) float64) Expr {
	sum := x.Like(coefficient(float64(n - 1)))
	for k := n - 2; k >= 0; k-- {
		sum = sum.Mul(x).SubtractFrom(coefficient(float64(k)))
	}
	return sum
}

// GammaSlope is the change in x, a draw from the gamma distribution of shape a, that keeps its quantile as a changes.
// This is implicit reparameterisation (Figurnov et al., 2018). Both are Float64, of one shape.
func GammaSlope(a, x Expr) Expr {
	isZero := x.Eq(0)
	x = x.Unless(isZero, 1)
	return relativeGammaSlope(a, x, x.Log()).Mul(x).Unless(isZero, 0)
}

// LogGammaSlope is GammaSlope for the logarithm of a draw.
func LogGammaSlope(a, logX Expr) Expr { return relativeGammaSlope(a, logX.Exp(), logX) }

// relativeGammaSlope is GammaSlope over x, which is -∂P(a,x)/∂a over x times the density.
// Their common factor xᵃe⁻ˣ/Γ(a) is never formed, so nothing underflows.
func relativeGammaSlope(a, x, logX Expr) Expr {
	// Near the mean of a large shape the sums would be long, so an expansion in 1/a takes over.
	// It comes from the slope's differential equation in x, x·s' + (a-x)·s = ψ(a) - log x.
	const largeShape, near, expansionTerms = 1e4, 0.1, 14
	u := x.Sub(a).Div(a)
	expands := a.Ge(largeShape).And(u.Abs().Lt(near))
	u = u.Unless(expands.Not(), 0)
	leading := alternating(u, expansionTerms, func(k float64) float64 { return 1 / (k + 1) })
	next := alternating(u, expansionTerms, func(k float64) float64 { return 1 / ((k + 2) * (k + 3)) })
	expansion := a.Like(1.0 / 60).Div(a).Add(next).Div(a).Add(leading).Div(a)

	isValid, isUpper := a.Gt(0), x.Gt(a.Add(1.5))
	low, high := x.Unless(isUpper, 0), x.Unless(isUpper.Not(), a.Add(2))
	terms := a.Min(largeShape).Sqrt().Mul(10).Add(a.Like(100).Div(high).Unless(isUpper.Not(), 0)).Add(20)
	terms = terms.Unless(expands.Or(isValid.Not()), 0).Convert(array.Int32)
	b := a.Builder
	sums := b.eachElement(a.Shape, ir.Each([]Expr{a, low, high, terms}, func(x Expr) *ir.Value { return x.Reshape(x.Len()).Value }), b.incompleteGammaSums)
	series, seriesSlope, fraction, fractionSlope := sums[0], sums[1], sums[2], sums[3]
	lower := a.Add(1).Apply(ir.Digamma).Sub(logX).Mul(series).Sub(seriesSlope).Div(a)
	upper := logX.Sub(a.Apply(ir.Digamma)).Sub(fractionSlope.Div(fraction)).Div(fraction)
	return lower.Unless(isUpper, upper).Unless(expands, expansion).Unless(isValid.Not(), math.NaN())
}

// incompleteGammaSums takes the scalars a, low, high and a number of terms. It gives the power series of P(a, low) and the
// denominator of Legendre's continued fraction for Q(a, high), each with its derivative in a. Both are summed from their last terms.
func (b Builder) incompleteGammaSums(x []*ir.Value) []*ir.Value {
	a, low, high, terms := b.Expr(x[0]), b.Expr(x[1]), b.Expr(x[2]), b.Expr(x[3])
	start := []*ir.Value{a.Like(1).Value, a.Like(0).Value, high.Value, a.Like(0).Value}
	return b.ForValue(func() *ir.Value { return terms.Value }, start, func(i *ir.Value, p []*ir.Value) []*ir.Value {
		k := terms.Sub(i).Convert(array.Float64)
		s, ds, f, df := b.Expr(p[0]), b.Expr(p[1]), b.Expr(p[2]), b.Expr(p[3])
		overSum, overF := k.Like(1).Div(a.Add(k)), k.Like(1).Div(f)
		ratio, rest := low.Mul(overSum), a.Sub(k).Mul(k).Mul(overF)
		return []*ir.Value{
			s.Mul(ratio).Add(1).Value, ds.Sub(s.Mul(overSum)).Mul(ratio).Value,
			rest.Add(high.Sub(a).Add(k.Mul(2).Sub(1))).Value, k.Sub(rest.Mul(df)).Mul(overF).Sub(1).Value,
		}
	})
}
