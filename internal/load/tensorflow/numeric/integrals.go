package numeric

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The special functions that are defined as integrals: Dawson's, the exponential one, Spence's and Fresnel's.

const fresnelSeam = 1.5

func init() {
	defineSpecial("Dawsn", approximation.dawson, func(b approximation, x value) value { return b.Sub(1, b.Mul(b.Mul(x, b.dawson(x)), 2)) })
	defineSpecial("Expint", approximation.ei, approximation.expOverX)
	defineSpecial("Spence", approximation.spence, func(b approximation, x value) value {
		atOne := b.Eq(x, 1) // where the tangent to the slope stands in, for a second derivative
		away := b.Where(atOne, 2, x)
		return b.Where(atOne, b.Mul(b.Sub(x, 3), 0.5), b.Div(b.Log(away), b.Sub(1, away)))
	})
	defineSpecial("FresnelCos", approximation.fresnelC, func(b approximation, x value) value { return b.Apply(ir.Cos, b.chirp(x)) })
	defineSpecial("FresnelSin", approximation.fresnelS, func(b approximation, x value) value { return b.Apply(ir.Sin, b.chirp(x)) })
}

func (b approximation) dawson(x value) value {
	envelope := b.piecewise(x, 1,
		func(x value) value { return b.Div(x, b.Add(b.Mul(b.Square(x), 2), 1)) },
		func(x value) value { return b.Div(0.5, b.Add(x, b.Div(0.5, x))) })
	return b.Mul(envelope, b.of(scaledDawson, b.Div(16, b.Add(b.Square(x), 16))))
}

// expOverX stays finite a little past the x at which eˣ overflows.
func (b approximation) expOverX(x value) value {
	root := b.Exp(b.Mul(x, 0.5))
	return b.Mul(b.Div(root, x), root)
}

// ei factors out its root, so that it is accurate there too. It is NaN for a negative x, as in TensorFlow.
func (b approximation) ei(x value) value {
	return b.Where(b.Lt(x, 0), math.NaN(), b.piecewise(x, 1/middleEi.high, func(x value) value {
		offset := b.Sub(b.Sub(x, rootOfEi), restOfRoot)
		log := b.Where(b.Lt(x, rootOfEi/2), b.Sub(b.Log(x), math.Log(rootOfEi)), b.Apply(ir.Log1p, b.Div(offset, rootOfEi)))
		return b.Add(log, b.Mul(offset, b.of(nearEi, x)))
	}, func(x value) value {
		return b.Mul(b.expOverX(x), b.piecewise(x, 1/farEi.high,
			func(x value) value { return b.of(middleEi, b.Div(1, x)) },
			func(x value) value { return b.of(farEi, b.Div(1, x)) }))
	}))
}

// spence is Li₂(1 − x). The dilogarithm's inversion and reflection bring x to between 1/2 and 2.
func (b approximation) spence(x value) value {
	const atZero = math.Pi * math.Pi / 6
	inverted := b.Gt(x, 2)
	y := b.Where(inverted, b.Div(1, x), x)
	reflected, log := b.Lt(y, 0.5), b.Log(y)
	u := b.Sub(0, b.Where(reflected, b.Apply(ir.Log1p, b.Neg(y)), log))
	sum := b.Mul(u, b.of(dilogarithm, u))
	sum = b.Where(reflected, b.Sub(atZero, b.Sub(sum, b.Mul(log, u))), sum)
	sum = b.Where(inverted, b.Sub(b.Mul(b.Square(log), -0.5), sum), sum)
	return b.Where(b.Eq(x, 0), atZero, sum)
}

// chirp is πx²/2, less whole turns. The halves of x have exact products, and each is reduced by itself.
func (b approximation) chirp(x value) value {
	const lowBits, allEven = 27, 0x1p54
	x = b.Clamp(x, -allEven, allEven)
	bits := b.Op(ir.Bitcast, ir.ElementType(array.Int64), b.StopGradient(x))
	high := b.Op(ir.Bitcast, ir.ElementType(array.Float64), b.And(bits, -1<<lowBits))
	low := b.Sub(x, high)
	reduced := func(quarters value) value {
		return b.Sub(quarters, b.Mul(b.Floor(b.Add(b.Mul(quarters, 0.25), 0.5)), 4))
	}
	return b.Mul(reduced(b.Add(b.Add(reduced(b.Square(high)), reduced(b.Mul(b.Add(high, high), low))), reduced(b.Square(low)))), math.Pi/2)
}

// spiral gives Fresnel's C and S away from 0, where they circle in on ±1/2.
func (b approximation) spiral(x value) (c, s value) {
	inverse := b.Div(1, x)
	square, half, angle := b.Square(inverse), b.Mul(b.Sign(x), 0.5), b.chirp(x)
	f, g := b.Mul(b.of(farF, square), inverse), b.Mul(b.of(farG, square), b.Mul(square, inverse))
	sin, cos := b.Apply(ir.Sin, angle), b.Apply(ir.Cos, angle)
	return b.Add(half, b.Sub(b.Mul(f, sin), b.Mul(g, cos))), b.Sub(half, b.Add(b.Mul(f, cos), b.Mul(g, sin)))
}

func (b approximation) fresnelC(x value) value {
	return b.piecewise(x, fresnelSeam,
		func(x value) value { return b.Mul(x, b.of(nearC, b.Square(b.Square(x)))) },
		func(x value) value { c, _ := b.spiral(x); return c })
}

func (b approximation) fresnelS(x value) value {
	return b.piecewise(x, fresnelSeam,
		func(x value) value { return b.Mul(b.Mul(x, b.Square(x)), b.of(nearS, b.Square(b.Square(x)))) },
		func(x value) value { _, s := b.spiral(x); return s })
}
