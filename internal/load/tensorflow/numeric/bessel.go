package numeric

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// The Bessel functions J, Y and K of the orders 0 and 1. Near 0 each is a series in x², with a logarithm in Y and K.
// Further out J and Y are waves whose amplitude and phase are series in 1/x², and eˣ·K is one in 1/x.

// The arguments at which the series meet.
const waveSeam, decaySeam = 4, 2

func init() {
	defineSpecial("BesselJ0", approximation.j0, func(b approximation, x value) value { return b.Neg(b.j1(x)) })
	defineSpecial("BesselJ1", approximation.j1, func(b approximation, x value) value {
		ratio := b.piecewise(x, waveSeam, func(x value) value { return b.of(nearJ1, b.Square(x)) }, func(x value) value { return b.Div(b.j1(x), x) })
		return b.Sub(b.j0(x), ratio)
	})
	defineSpecial("BesselY0", approximation.y0, func(b approximation, x value) value { return b.Neg(b.y1(x)) })
	defineSpecial("BesselY1", approximation.y1, func(b approximation, x value) value { return b.Sub(b.y0(x), b.Div(b.y1(x), x)) })

	defineSpecial("BesselK0e", approximation.k0e, func(b approximation, x value) value { return b.Sub(b.k0e(x), b.k1e(x)) })
	defineSpecial("BesselK1e", approximation.k1e, func(b approximation, x value) value {
		return b.Sub(b.Mul(b.k1e(x), b.Sub(1, b.Div(1, x))), b.k0e(x))
	})
	defineSpecial("BesselK0", approximation.k0, func(b approximation, x value) value { return b.Neg(b.k1(x)) })
	defineSpecial("BesselK1", approximation.k1, func(b approximation, x value) value { return b.Neg(b.Add(b.k0(x), b.Div(b.k1(x), x))) })
}

// wave gives √(2/πx)·(P + iQ)·e^(i(x − π/4)) for a positive x. That is J₀ + iY₀, or −Y₁ + iJ₁.
// The phase is shifted by the angle sum, since x − π/4 would round.
func (b approximation) wave(p, q series, x value) (re, im value) {
	inverse := b.Div(1, x)
	sin, cos, scale := b.Apply(ir.Sin, x), b.Apply(ir.Cos, x), b.Div(1/math.SqrtPi, b.Sqrt(x))
	sin, cos = b.Mul(b.Sub(sin, cos), scale), b.Mul(b.Add(sin, cos), scale)
	inPhase, quadrature := b.of(p, b.Square(inverse)), b.Mul(b.of(q, b.Square(inverse)), inverse)
	return b.Sub(b.Mul(inPhase, cos), b.Mul(quadrature, sin)), b.Add(b.Mul(inPhase, sin), b.Mul(quadrature, cos))
}

func (b approximation) logOfHalf(x value) value { return b.Sub(b.Log(x), math.Ln2) }

// positive is y, but a pole where x is not above 0, as in TensorFlow.
func (b approximation) positive(x, y value, sign int) value {
	return b.Where(b.Le(x, 0), math.Inf(sign), y)
}

func (b approximation) j0(x value) value {
	return b.piecewise(x, waveSeam, func(x value) value { return b.of(nearJ0, b.Square(x)) }, func(x value) value {
		j, _ := b.wave(farP0, farQ0, b.Abs(x))
		return j
	})
}

func (b approximation) j1(x value) value {
	return b.piecewise(x, waveSeam, func(x value) value { return b.Mul(x, b.of(nearJ1, b.Square(x))) }, func(x value) value {
		_, j := b.wave(farP1, farQ1, b.Abs(x))
		return b.Mul(b.Sign(x), j)
	})
}

func (b approximation) y0(x value) value {
	return b.positive(x, b.piecewise(x, waveSeam, func(x value) value {
		singular := b.Mul(b.logOfHalf(x), b.of(nearJ0, b.Square(x)))
		return b.Add(b.Mul(singular, 2/math.Pi), b.of(nearY0, b.Square(x)))
	}, func(x value) value {
		_, y := b.wave(farP0, farQ0, x)
		return y
	}), -1)
}

func (b approximation) y1(x value) value {
	return b.positive(x, b.piecewise(x, waveSeam, func(x value) value {
		singular := b.Mul(b.logOfHalf(x), b.of(nearJ1, b.Square(x)))
		return b.Sub(b.Mul(x, b.Add(b.Mul(singular, 2/math.Pi), b.of(nearY1, b.Square(x)))), b.Div(2/math.Pi, x))
	}, func(x value) value {
		y, _ := b.wave(farP1, farQ1, x)
		return b.Neg(y)
	}), -1)
}

// scaledK is eˣ·K, from K itself near 0 and from a series further out.
func (b approximation) scaledK(x value, near func(x value) value, far series) value {
	return b.positive(x, b.piecewise(x, decaySeam,
		func(x value) value { return b.Mul(near(x), b.Exp(x)) },
		func(x value) value { return b.Div(b.of(far, b.Div(1, x)), b.Sqrt(x)) }), 1)
}

func (b approximation) k0e(x value) value {
	return b.scaledK(x, func(x value) value {
		return b.Sub(b.of(nearK0, b.Square(x)), b.Mul(b.logOfHalf(x), b.of(nearI0, b.Square(x))))
	}, farK0)
}

func (b approximation) k1e(x value) value {
	return b.scaledK(x, func(x value) value {
		return b.Add(b.Div(b.of(nearK1, b.Square(x)), x), b.Mul(b.logOfHalf(x), b.Mul(x, b.of(nearI1, b.Square(x)))))
	}, farK1)
}

func (b approximation) k0(x value) value { return b.Mul(b.k0e(x), b.Exp(b.Neg(x))) }

func (b approximation) k1(x value) value { return b.Mul(b.k1e(x), b.Exp(b.Neg(x))) }
