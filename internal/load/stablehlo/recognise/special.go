package recognise

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// The slopes of the functions of jax.scipy.special, from their differential equations.

const rootTwoPi = math.Sqrt2 * math.SqrtPi

func normalCDF(x []expr) expr { return x[0].Div(-math.Sqrt2).Apply(ir.Erfc).Mul(0.5) }

// besselI1 takes the exponential in halves, which do not overflow before the result does.
func besselI1(x []expr) expr {
	half := x[0].Abs().Mul(0.5).Exp()
	return half.Mul(x[0].Apply(ir.BesselI1e)).Mul(half)
}

// tailFrom is where the asymptotic series of tail is exact to rounding. Beyond it, the closed forms of the slopes cancel.
const tailFrom = 9

// tail sums 1·u + 1·3·u² + 1·3·5·u³ …, for u = factor/x². It means nothing where isFar is false.
func tail(x, isFar expr, factor float64) expr {
	u := reciprocal(x.Unless(isFar.Not(), tailFrom).Square()).Mul(factor)
	sum := x.Full(0)
	for odd := 39; odd > 0; odd -= 2 {
		sum = sum.Add(1).Mul(u).Mul(odd)
	}
	return sum
}

// inverseMillsRatio is the slope of y = log Φ(x).
func inverseMillsRatio(x, y expr) expr {
	isFar := x.Lt(-tailFrom)
	near := x.Square().Mul(-0.5).Sub(y).Unless(isFar, 0).Exp().Div(rootTwoPi)
	return near.Unless(isFar, x.Neg().Div(tail(x, isFar, -1).Add(1)))
}

var (
	i0Slope  = unary(func(x, _ expr) expr { return besselI1([]expr{x}) })
	i0eSlope = unary(func(x, y expr) expr { return x.Apply(ir.BesselI1e).Sub(x.Apply(ir.Sign).Mul(y)) })

	erfcxSlope = unary(func(x, y expr) expr {
		isFar := x.Gt(tailFrom)
		return x.Mul(y).Mul(2).Sub(2/math.SqrtPi).Unless(isFar, tail(x, isFar, -0.5).Mul(2/math.SqrtPi))
	})
	dawsonSlope = unary(func(x, y expr) expr {
		isFar := x.Abs().Gt(tailFrom)
		return x.Mul(y).Mul(2).SubtractFrom(1).Unless(isFar, tail(x, isFar, 0.5).Neg())
	})
	faddeevaSlope = unary(func(z, y expr) expr {
		b, part := z.Builder, z.DType.Real()
		return z.Mul(y).Mul(-2).Add(b.Apply(ir.Complex, b.Scalar(part, 0), b.Scalar(part, 2/math.SqrtPi)))
	})
	erfcInvSlope = unary(func(_, y expr) expr { return y.Square().Exp().Mul(-math.SqrtPi / 2) })

	logNormalCDFSlope      = unary(inverseMillsRatio)
	normalQuantileSlope    = unary(func(_, y expr) expr { return y.Square().Mul(0.5).Exp().Mul(rootTwoPi) })
	logNormalQuantileSlope = unary(func(x, y expr) expr { return reciprocal(inverseMillsRatio(y, x)) })

	gammaSlope = unary(func(x, y expr) expr { return y.Mul(x.Apply(ir.Digamma)) })

	expiSlope           = unary(func(x, _ expr) expr { return x.Exp().Div(x) })
	sineIntegralSlope   = unary(func(x, _ expr) expr { return sinc([]expr{x.Div(math.Pi)}) })
	cosineIntegralSlope = unary(func(x, _ expr) expr { return x.Cos().Div(x) })
)

// fresnelSlope is the sine or cosine of πx²/2. The square of a float32 is exact in float64.
func fresnelSlope(kind ir.Kind) slopes {
	return unary(func(x, _ expr) expr {
		return ofPi(kind)([]expr{x.Convert(array.Float64).Square().Mul(0.5)})
	})
}

func logBetaSlopes(at point) []expr {
	a, b := at.x[0].Convert(array.Float64), at.x[1].Convert(array.Float64)
	both := a.Add(b).Apply(ir.Digamma)
	isPole := at.y.IsFinite().Not()
	return []expr{a.Apply(ir.Digamma).Sub(both).Unless(isPole, 0), b.Apply(ir.Digamma).Sub(both).Unless(isPole, 0)}
}

func zetaSlopes(at point) []expr {
	s, q := at.x[0], at.x[1]
	return []expr{partial(hurwitzZeta, inFloat64(at.x), 0), s.Add(1).Do(ir.Zeta, q).Mul(s).Neg()}
}

func expnSlopes(at point) []expr {
	n, x := at.x[0], at.x[1]
	ofFirst := x.Unless(n.Eq(0).Not(), 1)
	return []expr{{}, at.again(-1, 0).Unless(n.Eq(0), at.y.Mul(reciprocal(ofFirst).Add(1))).Neg()}
}

func pochhammerSlopes(at point) []expr {
	z, m := at.x[0], at.x[1]
	upper := z.Add(m).Apply(ir.Digamma)
	return []expr{upper.Sub(z.Apply(ir.Digamma)).Mul(at.y), upper.Mul(at.y)}
}

func owensTSlopes(at point) []expr {
	h, a := at.x[0], at.x[1]
	spread := a.Square().Add(1)
	return []expr{
		h.Square().Mul(-0.5).Exp().Mul(a.Mul(h).Div(math.Sqrt2).Apply(ir.Erf)).Div(-2 * rootTwoPi),
		h.Square().Mul(spread).Mul(-0.5).Exp().Div(spread).Div(2 * math.Pi),
	}
}

// timesLog is factor·log, and 0 where the factor is 0.
func timesLog(factor, log expr) expr { return factor.Mul(log.Unless(factor.Eq(0).And(log.IsInf()), 0)) }

// gammaSlopes gives the derivatives of the lower incomplete gamma function, in float64.
func gammaSlopes(a, x expr) (inShape, density expr) {
	a, x = a.Convert(array.Float64), x.Convert(array.Float64)
	density = timesLog(a.Sub(1), x.Log()).Sub(x).Sub(a.Apply(ir.Lgamma)).Exp()
	inShape = partial(gammaTail, []expr{a, x}, 0).Unless(x.Eq(0).Or(x.IsInf()), 0)
	return inShape.Unless(a.Gt(0).Not(), math.NaN()), density
}

// incompleteGammaSlopes is for the lower function with the sign 1, and for the upper with −1.
func incompleteGammaSlopes(sign float64) slopes {
	return func(at point) []expr {
		inShape, density := gammaSlopes(at.x[0], at.x[1])
		return []expr{inShape.Mul(sign), density.Mul(sign)}
	}
}

// gammaQuantileSlopes is for the inverses of those.
func gammaQuantileSlopes(sign float64) slopes {
	return func(at point) []expr {
		inShape, density := gammaSlopes(at.x[0], at.y)
		return []expr{inShape.Div(density).Neg().Unless(inShape.Eq(0), 0), reciprocal(density).Mul(sign)}
	}
}

func meanOfGamma(shape float64, inLogs bool) complex128 {
	if inLogs {
		shape = math.Log(shape)
	}
	return complex(shape, 0)
}

func gammaSampleSlopes(inLogs bool) slopes {
	return func(at point) []expr {
		a, sample := at.x[0].Convert(array.Float64), at.y.Convert(array.Float64)
		if inLogs {
			return []expr{compose.LogGammaSlope(a, sample.Max(math.Log(1e-300)))} // JAX's rule has a least sample too.
		}
		return []expr{compose.GammaSlope(a, sample)}
	}
}

func logBeta(a, b expr) expr {
	return a.Apply(ir.Lgamma).Add(b.Apply(ir.Lgamma)).Sub(a.Add(b).Apply(ir.Lgamma))
}

func incompleteBetaSlopes(at point) []expr {
	wide := inFloat64(at.x)
	a, b, x := wide[0], wide[1], wide[2]
	isEnd := x.Eq(0).Or(x.Eq(1))
	return []expr{
		partial(betaTail, wide, 0).Unless(isEnd, 0),
		partial(betaTail, wide, 1).Unless(isEnd, 0),
		timesLog(a.Sub(1), x.Log()).Add(timesLog(b.Sub(1), x.Neg().Log1p())).Sub(logBeta(a, b)).Exp(),
	}
}

// hypergeometricSlopes is for a function of upper parameters, one lower parameter and x. The series serves for the parameters.
func hypergeometricSlopes(series formula) slopes {
	return func(at point) (all []expr) {
		last := len(at.x) - 1
		factor := reciprocal(at.x[last-1])
		for _, upper := range at.x[:last-1] {
			factor = factor.Mul(upper)
		}
		for i := range last {
			all = append(all, partial(series, inFloat64(at.x), i))
		}
		return append(all, factor.Mul(at.again(append(ir.Repeat(1.0, last), 0)...)))
	}
}
