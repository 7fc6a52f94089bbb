package interp

import (
	"math"
	"math/bits"
	"math/cmplx"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func (f frame) fft(t array.Type, spec ir.FFTSpec, x *array.Array) *array.Array {
	if t.Len() == 0 {
		return array.New(t)
	}
	x = convert(x, array.Complex128)
	// The last axis comes last, when each of its lines is the spectrum of a real signal.
	for i, n := range spec.Lengths {
		axis := x.Rank() - len(spec.Lengths) + i
		x = f.transformAxis(x, axis, n, t.Shape[axis], spec.Inverse)
	}
	return convert(x, t.DType)
}

// transformAxis takes transforms of length n and keeps their first elements. A
// line shorter than n is half of a real signal's spectrum, which is symmetric.
func (f frame) transformAxis(x *array.Array, axis, n, keep int, inverse bool) *array.Array {
	out := array.New(array.Type{DType: x.DType, Shape: ir.With(x.Shape, axis, keep)})
	inputs, outputs := array.View[complex128](x), array.View[complex128](out)
	from, stride := lines(x, axis)
	to, _ := lines(out, axis)
	transform, line := newTransform(n), make([]complex128, n)
	for l := range from {
		for i := range line {
			if i < x.Shape[axis] {
				line[i] = inputs[from[l]+i*stride]
			} else {
				line[i] = cmplx.Conj(line[n-i])
			}
		}
		transform(line)
		for i := range keep {
			if inverse {
				outputs[to[l]+i*stride] = divideParts(line[(n-i)%n], float64(n))
			} else {
				outputs[to[l]+i*stride] = line[i]
			}
		}
		f.spend(n)
	}
	return out
}

// newTransform returns the forward transform of length n, which works in place.
func newTransform(n int) func([]complex128) {
	if n&(n-1) == 0 {
		return radix2(n)
	}
	// Bluestein: since 2jk = j² + k² - (k-j)², the transform is a convolution with a chirp.
	size := 1 << bits.Len(uint(2*n-1))
	transform := radix2(size)
	chirp, filter, work := make([]complex128, n), make([]complex128, size), make([]complex128, size)
	for i := range chirp {
		chirp[i] = unitRoot(int(int64(i)*int64(i)%int64(2*n)), 2*n)
		filter[i], filter[(size-i)%size] = cmplx.Conj(chirp[i]), cmplx.Conj(chirp[i])
	}
	transform(filter)
	return func(x []complex128) {
		clear(work)
		for i := range x {
			work[i] = x[i] * chirp[i]
		}
		transform(work)
		for i := range work {
			work[i] *= filter[i]
		}
		transform(work)
		for i := range x {
			x[i] = divideParts(work[(size-i)%size], float64(size)) * chirp[i]
		}
	}
}

// radix2 is newTransform for a power of two.
func radix2(n int) func([]complex128) {
	roots := make([]complex128, n/2)
	for i := range roots {
		roots[i] = unitRoot(i, n)
	}
	unused := bits.LeadingZeros(uint(n - 1))
	return func(x []complex128) {
		for i := range x {
			if j := int(bits.Reverse(uint(i)) >> unused); i < j {
				x[i], x[j] = x[j], x[i]
			}
		}
		for half := 1; half < n; half *= 2 {
			step := n / (2 * half)
			for start := 0; start < n; start += 2 * half {
				for i := range half {
					even, odd := x[start+i], x[start+half+i]*roots[i*step]
					x[start+i], x[start+half+i] = even+odd, even-odd
				}
			}
		}
	}
}

// unitRoot is exp(-2πi·k/n).
func unitRoot(k, n int) complex128 {
	if 4*k == n {
		return -1i
	}
	return cmplx.Rect(1, -2*math.Pi*float64(k)/float64(n))
}
