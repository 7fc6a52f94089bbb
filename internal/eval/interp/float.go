package interp

import (
	"math"
	"math/bits"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

var unaryFloat = map[ir.Kind]func(float64) float64{
	ir.Abs:       math.Abs,
	ir.Neg:       func(x float64) float64 { return -x },
	ir.Sign:      sign,
	ir.Floor:     math.Floor,
	ir.Ceil:      math.Ceil,
	ir.RoundEven: math.RoundToEven,
	ir.RoundAway: math.Round,
	ir.Sqrt:      math.Sqrt,
	ir.Rsqrt:     func(x float64) float64 { return 1 / math.Sqrt(x) },
	ir.Cbrt:      math.Cbrt,
	ir.Exp:       exp,
	ir.Exp2:      math.Exp2,
	ir.Expm1:     math.Expm1,
	ir.Log:       log,
	ir.Log2:      log2,
	ir.Log1p:     math.Log1p,
	ir.Logistic:  logistic,
	ir.Sin:       math.Sin,
	ir.Cos:       math.Cos,
	ir.Tan:       math.Tan,
	ir.Asin:      func(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) },
	ir.Acos:      func(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) },
	ir.Atan:      math.Atan,
	ir.Sinh:      sinh,
	ir.Cosh:      cosh,
	ir.Tanh:      math.Tanh,
	ir.Asinh:     math.Asinh,
	ir.Acosh:     math.Acosh,
	ir.Atanh:     math.Atanh,
	ir.Erf:       math.Erf,
	ir.Erfc:      math.Erfc,
	ir.ErfInv:    math.Erfinv,
	ir.Lgamma:    lgamma,
	ir.Digamma:   digamma,
	ir.BesselI1e: besselI1e,
}

var binaryFloat = map[ir.Kind]func(x, y float64) float64{
	ir.Add:       func(x, y float64) float64 { return x + y },
	ir.Sub:       func(x, y float64) float64 { return x - y },
	ir.Mul:       func(x, y float64) float64 { return x * y },
	ir.Div:       func(x, y float64) float64 { return x / y },
	ir.Rem:       math.Mod,
	ir.Pow:       pow,
	ir.Max:       func(x, y float64) float64 { return max(x, y) },
	ir.Min:       func(x, y float64) float64 { return min(x, y) },
	ir.Atan2:     atan2,
	ir.Zeta:      zeta,
	ir.Polygamma: polygamma,
}

func sign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

// atan2 mends the sign that math.Atan2 loses when y/x underflows.
func atan2(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }

func isSubnormal(x float64) bool { return x != 0 && math.Abs(x) < 0x1p-1022 }

// log is math.Log, which on amd64 misreads the exponent of a subnormal.
func log(x float64) float64 {
	if isSubnormal(x) {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// log2 is math.Log2, without its cancellation just above 1.
func log2(x float64) float64 {
	mantissa, exponent := math.Frexp(x)
	if mantissa < math.Sqrt2/2 {
		mantissa, exponent = 2*mantissa, exponent-1
	}
	return float64(exponent) + math.Log(mantissa)*math.Log2E
}

// multiplyAdd rounds once. For a narrow type the product is exact in float64, and of the two
// floats around an inexact sum it takes the odd one, which is no tie in the last rounding.
func multiplyAdd(out *array.Array, args elementwiseArgs, i int) {
	x, y, z := args[0].Float(i), args[1].Float(i), args[2].Float(i)
	sum := math.FMA(x, y, z)
	if out.DType != array.Float64 && math.Float64bits(sum)&1 == 0 {
		large, small := x*y, z
		if math.Abs(large) < math.Abs(small) {
			large, small = small, large
		}
		if lost := small - (sum - large); math.Abs(lost) > 0 {
			sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
		}
	}
	out.SetFloat(i, sum)
}

// pow is math.Pow, but for its repeated squaring, which loses a digit for each
// digit of y. Here the running power is (high+low)·2^scale, in twice the precision.
func pow(x, y float64) float64 {
	if isSubnormal(x) && math.Abs(y) < 2 && y != math.Trunc(y) { // math.Pow would take its logarithm
		mantissa, exponent := math.Frexp(x)
		scale := math.Round(float64(exponent) * y)
		return math.Ldexp(math.Pow(mantissa, y)*math.Exp2(math.FMA(float64(exponent), y, -scale)), int(scale))
	}
	rough := math.Pow(x, y)
	if math.Abs(y) <= 2 || math.Abs(x) == 1 || rough == 0 || !(math.Abs(rough) <= math.MaxFloat64) {
		return rough
	}
	whole, fraction := math.Modf(y)
	base, baseScale := math.Frexp(math.Abs(x))
	high, low, scale := 1.0, 0.0, 0
	multiply := func(byHigh, byLow float64, byScale int) {
		product := float64(high * byHigh)
		rest := math.FMA(high, byHigh, -product) + high*byLow + low*byHigh
		sum := product + rest
		mantissa, exponent := math.Frexp(sum)
		high, low, scale = mantissa, math.Ldexp(rest-(sum-product), -exponent), scale+byScale+exponent
	}
	n := uint64(math.Abs(whole))
	for i := bits.Len64(n) - 1; i >= 0; i-- {
		multiply(high, low, scale)
		if n>>i&1 != 0 {
			multiply(base, 0, baseScale)
		}
	}
	if y < 0 {
		high, scale = 1/high, -scale
	}
	return math.Copysign(math.Ldexp(high*math.Pow(math.Abs(x), fraction), scale), rough)
}

// nearOverflow is where package math's exponential and hyperbolic functions start to overflow too early.
const nearOverflow = 709

// scaledExp returns scale·eˣ, even where eˣ alone would overflow.
func scaledExp(scale, x float64) float64 {
	if x > nearOverflow {
		root := math.Exp(x / 2)
		return scale * root * root
	}
	return scale * math.Exp(x)
}

func exp(x float64) float64 { return scaledExp(1, x) }

func sinh(x float64) float64 {
	if math.Abs(x) > nearOverflow {
		return scaledExp(math.Copysign(0.5, x), math.Abs(x))
	}
	return math.Sinh(x)
}

func cosh(x float64) float64 {
	if math.Abs(x) > nearOverflow {
		return scaledExp(0.5, math.Abs(x))
	}
	return math.Cosh(x)
}

func logistic(x float64) float64 {
	small := math.Exp(-math.Abs(x))
	if x < 0 {
		return small / (1 + small)
	}
	return 1 / (1 + small)
}

func nextAfter(out *array.Array, args elementwiseArgs, i int) {
	switch x, y := args[0].Float(i), args[1].Float(i); {
	case math.IsNaN(x) || math.IsNaN(y):
		out.SetFloat(i, math.NaN())
	case x == y:
		out.SetFloat(i, y)
	case x == 0:
		out.SetBits(i, args[1].Bits(i)&signBit(out.DType)|1)
	case (x < y) == (x > 0):
		out.SetBits(i, args[0].Bits(i)+1)
	default:
		out.SetBits(i, args[0].Bits(i)-1)
	}
}

var floatFormats = map[array.DType]ir.Precision{
	array.Float16:  {ExponentBits: 5, MantissaBits: 10},
	array.BFloat16: {ExponentBits: 8, MantissaBits: 7},
	array.Float32:  {ExponentBits: 8, MantissaBits: 23},
	array.Float64:  {ExponentBits: 11, MantissaBits: 52},
}

// reducePrecision rounds the mantissa to nearest even. Then, if the exponent
// is narrower, what is too large becomes infinite and what is subnormal zero.
func reducePrecision(to ir.Precision, dtype array.DType) kernel {
	from := floatFormats[dtype]
	return eachElement(func(out *array.Array, args elementwiseArgs, i int) {
		word, isNaN := args[0].Bits(i), math.IsNaN(args[0].Float(i))
		if dropped := from.MantissaBits - to.MantissaBits; dropped > 0 && !isNaN {
			word = (word + 1<<(dropped-1) - 1 + word>>dropped&1) >> dropped << dropped
		}
		out.SetBits(i, word)
		if isNaN && to.MantissaBits == 0 { // Such a format has no NaN.
			out.SetFloat(i, math.Inf(1))
		}
		if to.ExponentBits < from.ExponentBits {
			switch x, bias := out.Float(i), 1<<(to.ExponentBits-1)-1; {
			case math.Abs(x) >= math.Ldexp(1, bias+1):
				out.SetFloat(i, math.Copysign(math.Inf(1), x))
			case math.Abs(x) < math.Ldexp(1, 1-bias):
				out.SetFloat(i, math.Copysign(0, x))
			}
		}
	})
}
