package compose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// NormalTail is the probability below which the normal quantile needs NormalTailQuantile, since 2p-1 loses the digits of p.
const NormalTail = 1e-4

// TruncatedNormal draws from the standard normal distribution between two bounds, by inverting its distribution function.
// The bounds are excluded unless no float lies between them. If they are out of order the result is NaN.
func (b Builder) TruncatedNormal(key, low, high *ir.Value, shape []int) *ir.Value {
	Require(low.DType, array.Float)
	u := b.openUniform(key, noiseType(low.DType), shape)
	// The bounds are not broadcast yet, so that what depends on them alone is computed once.
	x := truncatedQuantile(b.inFloat64(b.StopGradient(low)), b.inFloat64(b.StopGradient(high)), u)
	x = b.Expr(b.WithSlopes("truncated_normal", func(_ Builder, x []*ir.Value) *ir.Value { return x[3] }, truncatedSlopes,
		b.Together(b.inFloat64(low).Value, b.inFloat64(high).Value, u.Value, x.Value)...))

	inside := func(b Builder, x []*ir.Value) *ir.Value {
		low, high := b.Expr(x[1]), b.Expr(x[2])
		return b.Expr(x[0]).Max(low.Do(ir.NextAfter, high)).Min(high.Do(ir.NextAfter, low)).Unless(low.Gt(high), math.NaN()).Value
	}
	unchanged := func(_ Builder, _ []*ir.Value, _ *ir.Value, dx []*ir.Value) *ir.Value { return dx[0] }
	return b.WithTangent("within_bounds", inside, unchanged, b.Together(x.Convert(low.DType).Value, low, high)...)
}

// truncatedQuantile is the x for which Φ(x) = (1-u)·Φ(low) + u·Φ(high).
// In a tail it takes the logarithm of the lesser of Φ(x) and Φ(-x), which keeps its digits however far out the bounds are.
func truncatedQuantile(low, high, u Expr) Expr {
	const farthest = 1e150 // Squares stay finite, and a draw beyond it rounds to the nearer bound.
	b, rest := u.Builder, u.SubtractFrom(1)
	low, high = low.Max(-farthest).Min(farthest), high.Max(-farthest).Min(farthest)
	erf := func(x Expr) Expr { return x.Div(math.Sqrt2).Apply(ir.Erf) }
	centred := rest.Mul(erf(low)).Add(u.Mul(erf(high)))
	inTail := centred.Abs().Gt(1 - 2*NormalTail)
	central := centred.Unless(inTail, 0).Apply(ir.ErfInv).Mul(math.Sqrt2)
	return b.Expr(b.If(b.anyOf(inTail), func() []*ir.Value {
		isUpper := centred.Gt(0)
		share := func(weight, bound Expr) *ir.Value {
			return weight.Log().Add(logNormalCDF(bound).Unless(isUpper, logNormalCDF(bound.Neg()))).Value
		}
		x := NormalTailQuantile(b.Expr(b.LogAddExp(share(rest, low), share(u, high))).Min(math.Log(2 * NormalTail)))
		return []*ir.Value{central.Unless(inTail, x.Unless(isUpper, x.Neg())).Value}
	}, func() []*ir.Value { return []*ir.Value{central.Value} })[0])
}

// truncatedSlopes differentiates the equation of truncatedQuantile: a bound's slope is its weight times φ(bound)/φ(x).
func truncatedSlopes(b Builder, operands []*ir.Value, y *ir.Value) []*ir.Value {
	const far = 1e4
	low, high, u, x := b.Expr(operands[0]), b.Expr(operands[1]), b.Expr(operands[2]), b.Expr(y)
	logDensityRatio := func(at, over Expr) Expr {
		isEndless := at.IsInf().Or(over.IsInf())
		finite := func(x Expr) Expr { return x.Unless(isEndless, 0) } // so that a second derivative meets no infinity
		ratio := finite(over).Sub(finite(at)).Mul(finite(over).Add(finite(at))).Mul(0.5)
		return ratio.Unless(at.IsInf(), math.Inf(-1)).Unless(over.IsInf(), math.Inf(1))
	}
	// Far out, x has too few digits of its distance from the bounds. The slopes are then the two terms' shares of Φ(x).
	isFar, odds := x.Abs().Gt(far), u.SubtractFrom(1).Div(u).Log().Add(logDensityRatio(low, high))
	slope := func(weight, bound, odds Expr) *ir.Value {
		return weight.Mul(logDensityRatio(bound, x).Unless(isFar, 0).Exp()).Unless(isFar, odds.Apply(ir.Logistic)).Value
	}
	return []*ir.Value{slope(u.SubtractFrom(1), low, odds), slope(u, high, odds.Neg()), nil, nil}
}

// logNormalCDF is log Φ(x), in Float64.
func logNormalCDF(x Expr) Expr {
	const underflows = -37
	far := x.Min(underflows)
	inverse, series := x.Like(1).Div(far.Square()), x.Like(1)
	for odd := 13; odd > 0; odd -= 2 {
		series = series.Mul(inverse).Mul(odd).SubtractFrom(1)
	}
	asymptotic := series.Div(far.Mul(-math.Sqrt2 * math.SqrtPi)).Log().Sub(far.Square().Mul(0.5))
	return x.Max(underflows).Div(-math.Sqrt2).Apply(ir.Erfc).Mul(0.5).Log().Unless(x.Lt(underflows), asymptotic)
}

// NormalTailQuantile is the x for which log Φ(x) is a Float64 target of at most about log NormalTail. It uses Newton's method.
func NormalTailQuantile(target Expr) Expr {
	const steps, exact = 3, -1e4 // Beyond exact, the first guess has every digit.
	square := target.Mul(-2)
	guess := square.Sub(square.Mul(2 * math.Pi).Log()).Sqrt().Neg()
	x := guess
	for range steps {
		logCDF := logNormalCDF(x)
		inverseSlope := logCDF.Add(x.Square().Mul(0.5)).Min(0).Exp().Mul(math.Sqrt2 * math.SqrtPi)
		x = x.Sub(logCDF.Sub(target).Mul(inverseSlope)).Unless(guess.Lt(exact), guess)
	}
	return x
}
