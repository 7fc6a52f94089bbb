package vecmath

import (
	"math"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/kir/expr"
)

// asymptotic is where the expansions in 1/x take over.
const asymptotic = 8

// offWhole is x less the nearest whole number.
func offWhole(x value) value { return x.Sub(x.Unary(kir.RoundEven)) }

// sinPiOverPi is sin(πr)/π, for |r| ≤ ½.
func sinPiOverPi(r value) value { return sinPiOdd.odd(r) }

// Lgamma is log |Γ(x)|.
func Lgamma(x value) value { return inDouble(x, lgamma) }

func lgamma(x value) value {
	a := x.Abs()
	log := Log(a)
	// Below ½, near is for a+1. Its factors give it the zeros at 1 and 2 exactly.
	raised := a.Lt(0.5)
	t := raised.Select(a, a.Sub(1))
	near := t.Mul(raised.Select(a.Sub(1), a.Sub(2))).FMA(lgammaRatio.at(raised.Select(a.Add(0.5), a.Sub(0.5))), 0)
	inverse := a.Into(1)
	const halfLog2Pi = 0.918938533204672741780329736406
	far := a.Sub(0.5).FMA(log.Sub(1), inverse.FMA(stirling.at(inverse.Mul(inverse)), halfLog2Pi-0.5))
	y := a.Lt(asymptotic).Select(near, far)
	return x.Ge(0).Else(raised.Select(y.Sub(log), y), func() value {
		reflected := Log(sinPiOverPi(offWhole(a).Abs())).Add(raised.Select(y, y.Add(log))).Neg()
		return isWhole(a).Select(inf, reflected)
	})
}

// Digamma is the derivative of Lgamma. It is NaN at the poles.
func Digamma(x value) value { return inDouble(x, digamma) }

func digamma(x value) value {
	// Below 1, y is for a+1, which for a negative x is what the reflection needs.
	a := x.Abs()
	raised, inverse := a.Lt(1), a.Into(1)
	t := raised.Select(a, a.Sub(1))
	near := t.Sub(digammaZero.part(x, 0)).Sub(digammaZero.part(x, 1)).Mul(digammaRatio.at(t))
	far := inverse.FMA(inverse.FMA(digammaSeries.at(inverse.Mul(inverse)), -0.5), Log(a))
	y := a.Lt(asymptotic).Select(near, far)
	return x.Gt(0).Else(raised.Select(y.Sub(inverse), y), func() value {
		r := offWhole(x)
		cotangent := sinPiOverPi(r.Abs().From(0.5)).Mul(math.Pi).Div(sinPiOverPi(r)) // times π
		return isWhole(x).Select(nan, raised.Select(y, y.Add(inverse)).Sub(cotangent))
	})
}

// BesselI1e is the modified Bessel function I₁(x), times exp(-|x|).
func BesselI1e(x value) value {
	return inDouble(x, func(x value) value {
		a := x.Abs()
		near := a.Div(besselNear.at(a).FMA(a, 2))
		far := besselFar.at(a.Into(1)).Div(a.Sqrt())
		return a.Lt(asymptotic).Select(near, far).WithSignOf(x)
	})
}

// Zeta is Hurwitz's function, the sum of (q+k)⁻ˢ over k ≥ 0.
func Zeta(s, q value) value {
	return inDouble(s, func(s value) value { return zeta(s, q.Convert(kir.F64)) })
}

func zeta(s, q value) value {
	// For a negative q, with fraction f, it is ζ(s,f) ± (ζ(s,1-f) - ζ(s,1-q)).
	// A loop over those terms keeps the code short.
	positive, floor := q.Gt(0), q.Unary(kir.Floor)
	sign := isOdd(s).Select(-1, s.Like(1))
	sum := expr.While([]value{s.Like(0), positive.Select(1, s.Like(3))},
		func(state []value) value { return state[1].Gt(0) },
		func(state []value) []value {
			sum, left := state[0], state[1]
			last, middle := left.Eq(1), left.Eq(2)
			start := last.Select(positive.Select(q, q.Sub(floor)), middle.Select(floor.Add(1), 1).Sub(q))
			weight := last.Select(1, middle.Select(sign, sign.Neg()))
			return []value{zetaPositive(s, start).FMA(weight, sum), left.Sub(1)}
		})[0]
	pole := isOdd(s).Select(nan, s.Like(inf))
	sum = q.Le(0).Select(isWhole(s).Select(isWhole(q).Select(pole, sum), nan), sum)
	return s.Eq(1).Select(inf, s.Lt(1).Select(nan, sum))
}

// bernoulli holds B₂ₖ/(2k)!, from k = 1.
var bernoulli = [...]float64{
	1.0 / 6 / 2, -1.0 / 30 / 24, 1.0 / 42 / 720, -1.0 / 30 / 40320, 5.0 / 66 / 3628800, -691.0 / 2730 / 479001600,
	7.0 / 6 / 87178291200, -3617.0 / 510 / 20922789888000, 43867.0 / 798 / 6402373705728000,
	-174611.0 / 330 / 2432902008176640000,
}

// zetaPositive adds ten terms, and the rest by the Euler-Maclaurin formula.
func zetaPositive(s, q value) value {
	const terms = 10
	state := expr.While([]value{s.Like(0), s.Like(0), s.Like(0)},
		func(state []value) value { return state[0].Le(terms) },
		func(state []value) []value {
			k, sum, term := state[0], state[1], state[2]
			base := q.Add(k)
			return []value{k.Add(1), sum.Add(term), base.Eq(1).Select(base, powPositive(base, s.Neg()))}
		})
	sum, term, w := state[1], state[2], q.Add(terms)
	inverse := w.Into(1)
	series := s.Like(bernoulli[len(bernoulli)-1])
	for k := len(bernoulli) - 1; k > 0; k-- {
		series = s.Add(2*k).Mul(inverse).Mul(s.Add(2*k-1).Mul(inverse)).FMA(series, bernoulli[k-1])
	}
	// The integral has a power of its own, as it can be normal where the term underflows.
	integral := powPositive(w, s.From(1)).Div(s.Sub(1))
	return term.Eq(0).Select(sum, term.FMA(s.Mul(inverse).FMA(series, 0.5), sum)).Add(integral)
}

// Polygamma is derivative n of Digamma.
func Polygamma(n, x value) value {
	return inDouble(x, func(x value) value {
		n := n.Convert(kir.F64)
		y := n.Eq(0).If(func() value { return digamma(x) }, func() value {
			// From 171 on the factorial is infinite.
			factorial := expr.While([]value{n.Like(1), n.AtMost(171)},
				func(state []value) value { return state[1].Gt(0) },
				func(state []value) []value { return []value{state[0].Mul(state[1]), state[1].Sub(1)} })[0]
			return isOdd(n).Select(factorial, factorial.Neg()).Mul(zeta(n.Add(1), x))
		})
		return n.Ge(0).And(isWhole(n)).Select(y, nan)
	})
}
