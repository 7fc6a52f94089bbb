package array

import "math"

// halfFormat describes a 16-bit float by the widths of its fields.
type halfFormat struct{ exponentBits, mantissaBits int }

var (
	float16Format  = halfFormat{5, 10}
	bfloat16Format = halfFormat{8, 7}
)

func (f halfFormat) bias() int        { return 1<<(f.exponentBits-1) - 1 }
func (f halfFormat) infinity() uint16 { return (1<<f.exponentBits - 1) << f.mantissaBits }

func (f halfFormat) decode(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	magnitude := bits &^ (1 << 15)
	exponent, mantissa := int(magnitude>>f.mantissaBits), int(magnitude)&(1<<f.mantissaBits-1)
	switch {
	case magnitude > f.infinity():
		return math.Copysign(math.NaN(), sign)
	case magnitude == f.infinity():
		return sign * math.Inf(1)
	case exponent == 0:
		exponent = 1
	default:
		mantissa |= 1 << f.mantissaBits
	}
	return sign * math.Ldexp(float64(mantissa), exponent-f.bias()-f.mantissaBits)
}

// encode rounds to nearest, ties to even.
func (f halfFormat) encode(x float64) uint16 {
	sign := uint16(math.Float64bits(x)>>63) << 15
	switch {
	case math.IsNaN(x):
		return sign | f.infinity() | 1<<(f.mantissaBits-1)
	case math.IsInf(x, 0):
		return sign | f.infinity()
	case x == 0:
		return sign
	}
	exponent := max(math.Ilogb(x), 1-f.bias())
	// The mantissa's leading one, and any carry from rounding, add to the exponent field.
	mantissa := int(math.RoundToEven(math.Ldexp(math.Abs(x), f.mantissaBits-exponent)))
	return sign | uint16(min((exponent+f.bias()-1)<<f.mantissaBits+mantissa, int(f.infinity())))
}
