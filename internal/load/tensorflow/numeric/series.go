package numeric

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir/compose"
)

// series is a sum of Chebyshev polynomials in a variable from low to high. series.py derives them.
type series struct {
	low, high float64
	terms     []float64
}

// approximation computes in float64, with as many terms as the type of the result needs.
type approximation struct {
	calc
	tolerance float64 // a term that is so much smaller than the first is left out
}

func (b calc) approximationFor(dtype array.DType) approximation {
	compose.Require(dtype, array.Float)
	if dtype == array.Float64 {
		return approximation{b, 0}
	}
	return approximation{b, 1e-10}
}

// of sums a series by Clenshaw's recurrence.
func (b approximation) of(s series, v value) value {
	terms := s.terms
	for math.Abs(last(terms)) < b.tolerance*math.Abs(terms[0]) {
		terms = terms[:len(terms)-1]
	}
	t := b.Mul(b.Sub(v, (s.low+s.high)/2), 2/(s.high-s.low))
	twice, sum, previous := b.Add(t, t), b.FullLike(t, last(terms)), b.FullLike(t, 0)
	for _, term := range slices.Backward(terms[1 : len(terms)-1]) {
		sum, previous = b.Add(b.Mul(twice, sum), b.Sub(term, previous)), sum
	}
	return b.Add(b.Mul(t, sum), b.Sub(terms[0], previous))
}

// A formula is a function of one float64 tensor.
type formula = func(b approximation, x value) value

// piecewise is near where |x| is at most the seam, and far elsewhere.
// Each sees only arguments from its own side, so that neither makes a derivative NaN.
func (b approximation) piecewise(x value, seam float64, near, far func(x value) value) value {
	isNear := b.Le(b.Abs(x), seam)
	return b.Where(isNear, near(b.Where(isNear, x, seam)), far(b.Where(isNear, seam, x)))
}

// defineSpecial defines an op of one real number, and its derivative.
func defineSpecial(name string, f, slope formula) {
	rounded := func(b calc, f formula, x value) value {
		return b.Convert(f(b.approximationFor(x.DType), b.Convert(x, array.Float64)), x.DType)
	}
	plain(name, func(s site, in values) value { return rounded(s.calc, f, in[0]) })
	defineTangent(name, func(b calc, x values, _ value, dx values) value { return b.Mul(dx[0], rounded(b, slope, x[0])) })
}
