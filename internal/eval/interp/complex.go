package interp

import (
	"math"
	"math/cmplx"

	"github.com/weft/weft/internal/ir"
)

// Package cmplx loses accuracy near 0 and overflows early, so most functions
// are written here, after W. Kahan, "Branch cuts for complex elementary functions".
// As in XLA, Sqrt, Asin, Acos, Asinh and Acosh take -0 on a branch cut for +0.

var unaryComplex = map[ir.Kind]func(complex128) complex128{
	ir.Neg:      func(z complex128) complex128 { return -z },
	ir.Sign:     complexSign,
	ir.Sqrt:     complexSqrt,
	ir.Rsqrt:    complexRsqrt,
	ir.Cbrt:     func(z complex128) complex128 { return cmplx.Rect(math.Cbrt(cmplx.Abs(z)), phase(z)/3) },
	ir.Exp:      complexExp,
	ir.Exp2:     complexExp2,
	ir.Expm1:    complexExpm1,
	ir.Log:      complexLog,
	ir.Log2:     complexLog2,
	ir.Log1p:    complexLog1p,
	ir.Logistic: complexLogistic,
	ir.Sin:      swapped(complexSinh),
	ir.Cos:      func(z complex128) complex128 { return complexCosh(complex(-imag(z), real(z))) },
	ir.Tan:      swapped(complexTanh),
	ir.Asin:     complexAsin,
	ir.Acos:     complexAcos,
	ir.Atan:     swapped(complexAtanh),
	ir.Sinh:     complexSinh,
	ir.Cosh:     complexCosh,
	ir.Tanh:     complexTanh,
	ir.Asinh:    swapped(complexAsin),
	ir.Acosh:    complexAcosh,
	ir.Atanh:    complexAtanh,
}

var binaryComplex = map[ir.Kind]func(x, y complex128) complex128{
	ir.Add:   func(x, y complex128) complex128 { return x + y },
	ir.Sub:   func(x, y complex128) complex128 { return x - y },
	ir.Mul:   complexMul,
	ir.Div:   complexDiv,
	ir.Pow:   complexPow,
	ir.Max:   extreme(ir.GE),
	ir.Min:   extreme(ir.LE),
	ir.Atan2: complexAtan2,
}

// complexMul rounds each product. Go's operator fuses them on arm64, where z·z̄ then is not real.
func complexMul(x, y complex128) complex128 {
	a, b, c, d := real(x), imag(x), real(y), imag(y)
	return complex(float64(a*c)-float64(b*d), float64(a*d)+float64(b*c))
}

// complexDiv is Smith's division, likewise unfused. It leaves infinities and zeros to Go's operator.
func complexDiv(x, y complex128) (z complex128) {
	if a, b, c, d := real(x), imag(x), real(y), imag(y); math.Abs(c) >= math.Abs(d) {
		ratio := d / c
		z = divideParts(complex(a+float64(b*ratio), b-float64(a*ratio)), c+float64(d*ratio))
	} else {
		ratio := c / d
		z = divideParts(complex(float64(a*ratio)+b, float64(b*ratio)-a), d+float64(c*ratio))
	}
	if hasNaN(z) {
		return x / y
	}
	return z
}

func extreme(direction ir.Direction) func(x, y complex128) complex128 {
	return func(x, y complex128) complex128 {
		if hasNaN(x) || !hasNaN(y) && relateComplex(direction, x, y) {
			return x
		}
		return y
	}
}

func hasNaN(z complex128) bool { return math.IsNaN(real(z)) || math.IsNaN(imag(z)) }

// swapped turns an odd function f into f(iz)/i, as sinh into sin.
func swapped(f func(complex128) complex128) func(complex128) complex128 {
	return func(z complex128) complex128 {
		w := f(complex(imag(z), real(z)))
		return complex(imag(w), real(w))
	}
}

func phase(z complex128) float64 { return atan2(imag(z), real(z)) }

func divideParts(z complex128, x float64) complex128 { return complex(real(z)/x, imag(z)/x) }

// onSideOf negates x if side is negative; -0 is not.
func onSideOf(side, x float64) float64 {
	if side < 0 {
		return -x
	}
	return x
}

func complexSign(z complex128) complex128 {
	if z == 0 {
		return 0
	}
	return divideParts(z, cmplx.Abs(z))
}

// upperRoot is the square root of x+i|y|.
func upperRoot(x, y float64) complex128 { return cmplx.Sqrt(complex(x, math.Abs(y))) }

func complexSqrt(z complex128) complex128 {
	root := upperRoot(real(z), imag(z))
	return complex(real(root), onSideOf(imag(z), imag(root)))
}

func complexRsqrt(z complex128) complex128 {
	switch {
	case cmplx.IsInf(z):
		return 0
	case z == 0:
		return complex(math.Inf(1), math.NaN())
	}
	root := upperRoot(real(z), imag(z))
	size := cmplx.Abs(root)
	return divideParts(divideParts(complex(real(root), -math.Copysign(imag(root), imag(z))), size), size)
}

func complexExp(z complex128) complex128 {
	sin, cos := math.Sincos(imag(z))
	if math.IsInf(real(z), -1) && math.IsNaN(sin) {
		return 0
	}
	if sin == 0 {
		return complex(exp(real(z)), sin)
	}
	return complex(scaledExp(cos, real(z)), scaledExp(sin, real(z)))
}

func complexExpm1(z complex128) complex128 {
	w := complexExp(z)
	if real(z) > 1 {
		return w - 1
	}
	half := math.Sin(imag(z) / 2)
	return complex(math.Expm1(real(z))*math.Cos(imag(z))-2*half*half, imag(w))
}

// logAbs is log |z|.
func logAbs(z complex128) float64 {
	x, y := math.Abs(real(z)), math.Abs(imag(z))
	switch large, small := max(x, y), min(x, y); {
	case large > 0.5 && large < 2:
		return math.Log1p((large-1)*(large+1)+small*small) / 2
	case large > 1:
		return log(math.Hypot(x/2, y/2)) + math.Ln2
	default:
		return log(math.Hypot(x, y))
	}
}

func complexLog(z complex128) complex128 { return complex(logAbs(z), phase(z)) }

// complexExp2 and complexLog2 are as exact on the real axis as the real functions are.
func complexExp2(z complex128) complex128 {
	whole := 0.0
	if math.Abs(real(z)) < 1<<12 {
		whole = math.Trunc(real(z))
	}
	w := complexExp(complex((real(z)-whole)*math.Ln2, imag(z)*math.Ln2))
	return complex(math.Ldexp(real(w), int(whole)), math.Ldexp(imag(w), int(whole)))
}

func complexLog2(z complex128) complex128 {
	if imag(z) == 0 {
		return complex(log2(math.Abs(real(z))), phase(z)*math.Log2E)
	}
	return divideParts(complexLog(z), math.Ln2)
}

func complexLog1p(z complex128) complex128 {
	x, y := real(z), imag(z)
	if cmplx.Abs(z) < 0.5 {
		return complex(math.Log1p(x*(2+x)+y*y)/2, atan2(y, 1+x))
	}
	return complexLog(complex(1+x, y))
}

func complexLogistic(z complex128) complex128 {
	if real(z) < 0 {
		w := complexExp(z)
		return w / (1 + w)
	}
	return 1 / (1 + complexExp(-z))
}

// hyperbolic returns a·sinh x and b·cosh x, even where the second factor alone would overflow.
func hyperbolic(x, a, b float64) (aSinh, bCosh float64) {
	if math.Abs(x) <= nearOverflow || math.IsNaN(x) {
		aSinh, bCosh = a*math.Sinh(x), b*math.Cosh(x)
	} else {
		aSinh, bCosh = scaledExp(onSideOf(x, a/2), math.Abs(x)), scaledExp(b/2, math.Abs(x))
	}
	if a == 0 {
		aSinh = onSideOf(x, a)
	}
	if b == 0 {
		bCosh = b
	}
	return aSinh, bCosh
}

func complexSinh(z complex128) complex128 {
	sin, cos := math.Sincos(imag(z))
	return complex(hyperbolic(real(z), cos, sin))
}

func complexCosh(z complex128) complex128 {
	sin, cos := math.Sincos(imag(z))
	y, x := hyperbolic(real(z), sin, cos)
	return complex(x, y)
}

func complexTanh(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case y == 0:
		return complex(math.Tanh(x), y)
	case math.IsInf(x, 0):
		return complex(sign(x), 0)
	case math.Abs(x) > 40:
		sin, cos := math.Sincos(y)
		return complex(math.Copysign(1, x), 4*sin*cos*math.Exp(-2*math.Abs(x)))
	}
	sin, cos := math.Sincos(y)
	s := math.Sinh(x)
	return divideParts(complex(s*math.Cosh(x), sin*cos), s*s+cos*cos)
}

// far is a size beside which 1 vanishes.
const far = 1e20

// arcParts returns d and h such that asin z is atan2(real z, d) ± ih.
func arcParts(z complex128) (d, h float64) {
	x, y := real(z), imag(z)
	if cmplx.Abs(z) > far {
		return math.Abs(y), logAbs(z) + math.Ln2
	}
	a, b := upperRoot(1-x, y), upperRoot(1+x, y)
	return real(a)*real(b) + imag(a)*imag(b), math.Asinh(real(a)*imag(b) + imag(a)*real(b))
}

func complexAsin(z complex128) complex128 {
	d, h := arcParts(z)
	return complex(atan2(real(z), d), onSideOf(imag(z), h))
}

func complexAcos(z complex128) complex128 {
	d, h := arcParts(z)
	return complex(atan2(d, real(z)), -onSideOf(imag(z), h))
}

func complexAcosh(z complex128) complex128 {
	d, h := arcParts(z)
	return complex(h, onSideOf(imag(z), atan2(d, real(z))))
}

func complexAtanh(z complex128) complex128 {
	x, y := math.Abs(real(z)), imag(z)
	size, gap := cmplx.Abs(z), math.Hypot(1-x, y)
	re, im := math.Log1p(4*x/gap/gap)/4, atan2(2*y, (1-x)*(1+x)-y*y)/2
	switch {
	case cmplx.IsInf(z):
		re, im = 0, math.Copysign(math.Pi/2, y)
	case size > far:
		re, im = x/size/size, math.Copysign(math.Pi/2, y)
	case gap < 1/far:
		re = (math.Ln2 - log(gap)) / 2
	}
	return complex(math.Copysign(re, real(z)), im)
}

func complexPow(z, w complex128) complex128 {
	switch {
	case w == 0 || z == 1:
		return 1
	case z == 0 && imag(w) == 0 && real(w) > 0:
		return 0
	case math.IsInf(real(z), 1) && imag(z) == 0 && imag(w) == 0:
		return complex(pow(real(z), real(w)), 0)
	}
	size, angle := cmplx.Abs(z), phase(z)
	// The conversions forbid fusing, which only some platforms do, and a large angle would magnify.
	turn := float64(real(w)*angle) + float64(imag(w)*log(size))
	return cmplx.Rect(pow(size, real(w))*exp(-imag(w)*angle), turn)
}

// complexAtan2 is -i log((x+iy) / sqrt(x²+y²)).
func complexAtan2(y, x complex128) complex128 {
	w := complexLog(complexDiv(complex(real(x)-imag(y), imag(x)+real(y)), complexSqrt(complexMul(x, x)+complexMul(y, y))))
	return complex(imag(w), -real(w))
}
