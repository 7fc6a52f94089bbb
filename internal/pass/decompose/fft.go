package decompose

import (
	"math"
	"math/bits"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

const (
	// maxRadix is the longest transform that is a matrix product even if it could be split.
	maxRadix = 32
	// maxDirectPrime is the length above which Bluestein's three transforms beat one product.
	maxDirectPrime = 256
	// maxRootTable is the most roots of unity that are made a constant; more are computed when the program runs.
	maxRootTable = 1 << 16
)

func (l *lowering) fft(op *ir.Op, z number) number {
	spec, t := op.Attr.(ir.FFTSpec), op.Results[0].Type
	if t.Len() == 0 {
		return l.zeros(t)
	}
	last := t.Rank() - 1
	first := t.Rank() - len(spec.Lengths)
	if !spec.Inverse {
		for axis := last; axis >= first; axis-- {
			z = l.transformAxis(z, axis).slice(axis, 0, t.Shape[axis])
		}
		return z.complex()
	}
	// The inverse is the forward transform with the parts swapped before and after.
	for axis := first; axis <= last; axis++ {
		if missing := t.Shape[axis] - z.shape()[axis]; missing > 0 { // a real signal's spectrum is symmetric
			z = z.concat(axis, z.slice(axis, 1, 1+missing).reverse(axis).conj())
		}
		z = l.transformAxis(z.swapParts(), axis).swapParts()
	}
	if spec.Real {
		z = number{re: z.re}
	}
	return z.over(array.Count(spec.Lengths))
}

func (l *lowering) transformAxis(z number, axis int) number {
	shape := z.shape()
	return l.transform(z.reshape(array.Count(shape[:axis]), shape[axis], array.Count(shape[axis+1:]))).reshape(shape...)
}

// transform takes the forward transform along the middle one of three axes.
func (l *lowering) transform(z number) number {
	outer, n, inner := z.shape()[0], z.shape()[1], z.shape()[2]
	switch radix := chooseRadix(n); {
	case n == 1:
		return z
	case radix < n:
		// Cooley and Tukey's step, in Stockham's form, which needs no final reordering.
		rest := n / radix
		z = l.transform(z.reshape(outer, radix, rest*inner)).reshape(outer, radix, rest, inner).transpose(0, 2, 1, 3)
		z = z.mul(l.roots(z.re.DType, n, rest, radix).reshape(1, rest, radix, 1))
		return l.transform(z.reshape(outer, rest, radix*inner)).reshape(outer, n, inner)
	case n <= maxDirectPrime:
		spec := ir.DotSpec{LeftContract: []int{1}, RightContract: []int{0}}
		dot := func(x, y tensor) tensor { return l.Expr(l.Op(ir.Dot, spec, x.Value, y.Value)) }
		return z.product(l.roots(z.re.DType, n, n, n), dot).transpose(0, 2, 1)
	default:
		return l.bluestein(z)
	}
}

// chooseRadix returns the factor of n that best splits it into few equal steps, or n if it is short or prime.
func chooseRadix(n int) int {
	if n <= maxRadix {
		return n
	}
	size := math.Log2(float64(n))
	ideal := size / math.Ceil(size/math.Log2(maxRadix))
	best, bestMiss := n, math.Inf(1)
	for radix := 2; radix <= n/radix; radix++ {
		if n%radix != 0 {
			continue
		}
		if miss := math.Abs(math.Log2(float64(radix)) - ideal); miss < bestMiss {
			best, bestMiss = radix, miss
		}
	}
	return best
}

// bluestein uses 2jk = j² + k² - (k-j)² to make the transform a convolution with
// a chirp, which transforms of a longer, easier length compute.
func (l *lowering) bluestein(z number) number {
	n := z.shape()[1]
	size := 1 << bits.Len(uint(2*n-2))
	count := l.Expr(l.Iota(array.Of(array.Int64, 1, n, 1), 1))
	chirp := computedRoots(count.Square().Do(ir.Rem, 2*n), 2*n).convert(z.re.DType)
	filter := chirp.grow(1, size-n+1).concat(1, chirp.slice(1, 1, n).reverse(1)).conj()
	spectrum := l.transform(z.mul(chirp).grow(1, size)).mul(l.transform(filter).over(size))
	return l.transform(spectrum.swapParts()).swapParts().slice(1, 0, n).mul(chirp)
}

// roots returns the matrix whose entry j, k is exp(-2πi·jk/n). A large one must have jk < n.
func (l *lowering) roots(dtype array.DType, n, rows, columns int) number {
	if rows*columns > maxRootTable {
		t := array.Of(array.Float64, rows, columns)
		return computedRoots(l.Expr(l.Iota(t, 0)).Mul(l.Expr(l.Iota(t, 1))), n).convert(dtype)
	}
	re, im := array.New(array.Of(dtype, rows, columns)), array.New(array.Of(dtype, rows, columns))
	for j := range rows {
		for k := range columns {
			root := unitRoot(j*k%n, n)
			re.SetFloat(j*columns+k, real(root))
			im.SetFloat(j*columns+k, imag(root))
		}
	}
	return number{l.Expr(l.Constant(re)), l.Expr(l.Constant(im))}
}

// computedRoots is exp(-2πi·k/n), in float64.
func computedRoots(k tensor, n int) number {
	angle := k.Convert(array.Float64).Mul(-2 * math.Pi / float64(n))
	return number{angle.Cos(), angle.Sin()}
}

// unitRoot is exp(-2πi·k/n), exactly so on the axes.
func unitRoot(k, n int) complex128 {
	quarter := (4*k + n/2) / n
	sin, cos := math.Sincos(-math.Pi / 2 * float64(4*k-quarter*n) / float64(n))
	return complex(cos, sin) * [...]complex128{1, -1i, -1, 1i}[quarter%4]
}
