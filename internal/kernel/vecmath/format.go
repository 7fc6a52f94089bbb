// Package vecmath writes the elementary and special functions in kernel IR, once
// for F32 and F64, and for every vector width.
//
// No result depends on another lane. Arguments that are rare, such as subnormal
// or huge ones, go through a branch, so the usual path stays short.
// docs/accuracy.md has the measured errors, and fit.py makes the coefficients.
package vecmath

import (
	"math"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/kir/expr"
)

type value = expr.Value

var inf, nan = math.Inf(1), math.NaN()

// byType is the choice that suits x's width.
func byType[T any](x value, single, double T) T {
	if x.Type().Bits() == 32 {
		return single
	}
	return double
}

func mantissaBits(x value) int    { return byType(x, 23, 52) }
func mantissaMask(x value) uint64 { return 1<<mantissaBits(x) - 1 }
func bias(x value) int            { return byType(x, 127, 1023) }
func leastNormal(x value) float64 { return byType(x, 0x1p-126, 0x1p-1022) }

// shifter is a number whose sum with a small float is rounded to an integer,
// which then lies in the low bits of the sum in two's complement.
func shifter(x value) float64 { return byType(x, 0x1.8p23, 0x1.8p52) }

// exponentOf moves the integer in the low bits of a shifted sum to the exponent field.
func exponentOf(shifted value) value { return shifted.Bits().Shl(mantissaBits(shifted)) }

// powerOfTwo is 2ⁿ, for a whole n that gives a normal result.
func powerOfTwo(n value) value { return exponentOf(n.Add(shifter(n) + float64(bias(n)))).AsFloat() }

func isWhole(x value) value { return x.Unary(kir.Trunc).Eq(x) }

// isOdd is whether the whole number x is odd.
func isOdd(x value) value { return isWhole(x.Mul(0.5)).Not() }

// inDouble computes f in F64, whatever the type of x.
func inDouble(x value, f func(value) value) value { return f(x.Convert(kir.F64)).Convert(x.Type()) }

// fastSum gives x+y and its rounding error. x is zero, or no smaller than y in size.
func fastSum(x, y value) (sum, lost value) {
	sum = x.Add(y)
	return sum, x.Sub(sum).Add(y)
}

// exactProduct gives x·y and its rounding error.
func exactProduct(x, y value) (product, lost value) {
	product = x.Mul(y)
	return product, x.FMA(y, product.Neg())
}

// constant is a real number as a sum of ever smaller floats of each type.
type constant struct{ single, double []float64 }

func (c constant) part(x value, i int) float64 { return byType(x, c.single, c.double)[i] }

// minus is c - x, with the second part of c added last but one.
func (c constant) minus(x value) value { return x.From(c.part(x, 1)).Add(c.part(x, 0)) }

// polynomial holds coefficients for each type, from the constant term up.
type polynomial struct{ single, double []float64 }

// at takes the fewest instructions, by Horner's rule.
func (p polynomial) at(x value) value {
	c := byType(x, p.single, p.double)
	sum := x.Like(c[len(c)-1])
	for i := len(c) - 2; i >= 0; i-- {
		sum = sum.FMA(x, c[i])
	}
	return sum
}

// soonAt takes the least time from x to the result, by Estrin's scheme.
func (p polynomial) soonAt(x value) value {
	var room [16]value
	terms := room[:0]
	for _, c := range byType(x, p.single, p.double) {
		terms = append(terms, x.Like(c))
	}
	for {
		for i := 0; i < len(terms); i += 2 {
			terms[i/2] = terms[i]
			if i+1 < len(terms) {
				terms[i/2] = terms[i+1].FMA(x, terms[i])
			}
		}
		terms = terms[:(len(terms)+1)/2]
		if len(terms) == 1 {
			return terms[0]
		}
		x = x.Mul(x)
	}
}

// odd is x + x³·p(x²).
func (p polynomial) odd(x value) value {
	square := x.Mul(x)
	return x.Mul(square).FMA(p.at(square), x)
}

type rational struct{ numerator, denominator polynomial }

func (r rational) at(x value) value { return r.numerator.at(x).Div(r.denominator.at(x)) }
