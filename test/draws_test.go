package test

import (
	"math"
	"slices"
	"testing"

	"github.com/weft/weft"
)

const draws = 20000

func normalTail(x float64) float64 { return math.Erfc(x/math.Sqrt2) / 2 }

// follows applies the Kolmogorov-Smirnov test at a level of 1e-4. It allows ties, if step is the spacing of the values.
func follows(t *testing.T, sample tensor, step float64, cdf func(float64) float64) {
	t.Helper()
	xs := slices.Sorted(slices.Values(weft.Data[float64](sample.Cast(weft.Float64))))
	n, distance := float64(len(xs)), 0.0
	for i, x := range xs {
		distance = max(distance, float64(i+1)/n-cdf(x), cdf(x-step)-float64(i)/n)
	}
	if !(distance*math.Sqrt(n) < 2.23) {
		t.Errorf("the distribution functions differ by %v", distance)
	}
}

func TestDrawsFollowTheirDistributions(t *testing.T) {
	type distribution struct {
		p, q float64
		cdf  func(x float64) float64
	}
	normal := func(mean, variance float64) func(float64) float64 {
		return func(x float64) float64 { return normalTail((mean - x) / math.Sqrt(variance)) }
	}
	poisson := func(rate float64) distribution {
		sums := []float64{0}
		for k := 0.0; k < 2*rate+50; k++ {
			logFactorial, _ := math.Lgamma(k + 1)
			sums = append(sums, sums[len(sums)-1]+math.Exp(k*math.Log(rate)-rate-logFactorial))
		}
		return distribution{rate, 0, func(k float64) float64 { return sums[int(k)+1] }}
	}
	truncated := func(low, high float64) distribution {
		return distribution{low, high, func(x float64) float64 {
			return (normalTail(low) - normalTail(x)) / (normalTail(low) - normalTail(high))
		}}
	}
	for name, family := range map[string]struct {
		draw  func(key weft.Key, p, q tensor) tensor
		step  float64
		cases []distribution
	}{
		"Gamma": {func(key weft.Key, a, _ tensor) tensor { return key.Gamma(weft.Float64, a, draws) }, 0, []distribution{
			{0.5, 0, func(x float64) float64 { return math.Erf(math.Sqrt(x)) }},
			{1, 0, func(x float64) float64 { return -math.Expm1(-x) }},
			{1e24, 0, normal(1e24, 1e24)},
		}},
		"LogGamma": {func(key weft.Key, a, _ tensor) tensor { return key.LogGamma(weft.Float32, a.Cast(weft.Float32), draws) }, 0, []distribution{
			{1e-20, 0, func(x float64) float64 { return math.Exp(1e-20 * x) }},
			{2, 0, func(x float64) float64 { return 1 - math.Exp(-math.Exp(x))*(1+math.Exp(x)) }},
		}},
		"Beta": {func(key weft.Key, p, q tensor) tensor { return key.Beta(weft.Float64, p, q, draws) }, 0, []distribution{
			{0.5, 0.5, func(x float64) float64 { return math.Asin(math.Sqrt(x)) * 2 / math.Pi }},
			{0.02, 1, func(x float64) float64 { return math.Pow(x, 0.02) }},
			{1, 1e30, func(x float64) float64 { return -math.Expm1(-1e30 * x) }},
		}},
		"Poisson": {func(key weft.Key, rate, _ tensor) tensor { return key.Poisson(weft.Int64, rate, draws) }, 1, []distribution{
			poisson(0.01), poisson(9.9), poisson(10), poisson(1e4), {1e15, 0, normal(1e15, 1e15)},
		}},
		"TruncatedNormal": {func(key weft.Key, low, high tensor) tensor {
			return key.TruncatedNormal(weft.Float64, low, high, draws)
		}, 0, []distribution{
			truncated(math.Inf(-1), math.Inf(1)), truncated(3.5, 4), truncated(10, math.Inf(1)), truncated(36.99, 37.1),
			{1e-30, 2e-30, func(x float64) float64 { return x*1e30 - 1 }},
			{math.Inf(-1), -1e3, func(x float64) float64 { return math.Exp((1e6 - x*x) / 2) }},
			{1e5, 2e5, func(x float64) float64 { return -math.Expm1((1e5 - x) * 1e5) }},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			draw := weft.Jit(func(_ *graph, p [3]tensor) tensor { return family.draw(weft.Key{Words: p[0]}, p[1], p[2]) })
			for i, c := range family.cases {
				t.Log(c.p, c.q)
				follows(t, must(draw.Call(ctx, [3]tensor{weft.NewKey(uint64(i)).Words, weft.Scalar(c.p), weft.Scalar(c.q)})), family.step, c.cdf)
			}
		})
	}
}

func TestDrawsAtTheEdgesOfTheirParameters(t *testing.T) {
	key, inf, nan := weft.NewKey(1), float32(math.Inf(1)), float32(math.NaN())
	gives(t, floats(0, inf, -1, nan), "[[0 +Inf NaN NaN] [-Inf +Inf NaN NaN] [0 1 NaN NaN]]", func(_ *graph, a tensor) tensor {
		return weft.Stack(0, key.Gamma(weft.Float32, a), key.LogGamma(weft.Float32, a), key.Beta(weft.Float32, a, 1))
	})
	gives(t, floats(0, inf, -1, nan, 1e4), "[0 -1 -1 -1 -1]", func(_ *graph, rate tensor) tensor { return key.Poisson(weft.Int8, rate) })
	gives(t, pair{floats(1, 2, nan, 1e30, -inf), floats(1, 1, 1, inf, -1e30)}, "[1 NaN NaN 1.0000001e+30 -1.0000001e+30]", func(_ *graph, p pair) tensor {
		return key.TruncatedNormal(weft.Float32, p.A, p.B)
	})
	gives(t, floats(), "[]", func(_ *graph, a tensor) tensor {
		return weft.Stack(0, key.Beta(weft.Float32, a, 1), key.Poisson(weft.Int32, a).Cast(weft.Float32), key.TruncatedNormal(weft.Float32, a, 1))
	})
	gives(t, f32(2), "true", func(_ *graph, a tensor) tensor {
		half := a.Cast(weft.BFloat16)
		return key.Gamma(weft.BFloat16, half, 9).Eq(key.Gamma(weft.Float32, a, 9).Cast(weft.BFloat16)).And(key.TruncatedNormal(weft.BFloat16, half, 2.1, 9).Gt(2)).All()
	})
	for want, fn := range map[string]func(){
		"0 or more":        func() { key.Beta(weft.Float32, 1, -1) },
		"in order":         func() { key.TruncatedNormal(weft.Float32, 1, 0) },
		"signed integers":  func() { key.Poisson(weft.Float32, 1) },
		"apply to int32":   func() { key.Gamma(weft.Int32, 1) },
		"do not broadcast": func() { key.TruncatedNormal(weft.Float32, floats(1, 2), 3, 1) },
		"one key":          func() { key.Keys(2).Gamma(weft.Float32, 1) },
	} {
		blames(t, panicOf(fn), weft.ErrInvalid, want)
	}
}

// A truncated normal draw is a smooth function of its bounds, so finite differences apply.
func TestSlopesOfTruncatedNormalDraws(t *testing.T) {
	inf := math.Inf(1)
	bounds := pair{weft.From([]float64{-1, -inf, 0.5, 6, -40.1, 2e4}), weft.From([]float64{2, 1, inf, 6.2, -40, 2e4 + 1e-4})}
	draw := func(p pair) tensor { return weft.NewKey(3).TruncatedNormal(weft.Float64, p.A, p.B) }
	const h = 0x1p-22
	difference := func(a, b float64) tensor {
		return draw(pair{bounds.A.Add(a), bounds.B.Add(b)}).Sub(draw(pair{bounds.A.Sub(a), bounds.B.Sub(b)})).Div(2 * h)
	}
	gives(t, bounds, "true", func(g *graph, p pair) tensor {
		slopes := weft.Grad(g, p, func(p pair) tensor { return draw(p).Sum() })
		return weft.Stack(0, slopes.A.Sub(difference(h, 0)), slopes.B.Sub(difference(0, h))).Abs().Lt(1e-4).All()
	})
}

// The mean of the slopes estimates the slope of the mean.
func TestSlopesOfGammaAndBetaDrawsAreUnbiased(t *testing.T) {
	key := weft.NewKey(5)
	score := weft.Jit(func(g *graph, a tensor) tensor {
		a = a.BroadcastTo(draws)
		misses := weft.Stack(0,
			reverseSlope(g, func(a tensor) tensor { return key.Gamma(weft.Float64, a) })(a).Sub(1),
			forwardSlope(g, func(a tensor) tensor { return key.LogGamma(weft.Float64, a) })(a).Sub(forwardSlope(g, tensor.Digamma)(a)),
			reverseSlope(g, func(a tensor) tensor { return key.Beta(weft.Float64, a, 2) })(a).Sub(weft.Div(2, a.Add(2).Square())))
		return misses.Mean(1).Abs().Div(misses.Variance(1).Div(draws).Sqrt()).Max()
	})
	for _, a := range []float64{0.002, 0.7, 30, 1e9} {
		if z := weft.Item[float64](must(score.Call(ctx, weft.Scalar(a)))); !(z < 4) {
			t.Errorf("at %v a mean is off by %v standard errors", a, z)
		}
	}
}
