package decompose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// A real signal of even length n is taken as n/2 complex numbers, whose transform Z holds those of its even and of its odd terms.
// With M[k] = conj(Z[n/2-k]) and w = exp(-2πi/n), its spectrum is ((Z + M) - i·wᵏ·(Z - M))/2.
//
// For an odd length, the outputs k and radix-k of the first butterflies are conjugates, so only half of them are transformed further.

// fromReal gives the first n/2+1 terms of the transform of a real signal.
func (f fourier) fromReal(x number) number {
	outer, n, inner := x.shape()[0], x.shape()[1], x.shape()[2]
	switch {
	case f.realRunsAcrossRows(outer, n, inner):
		return f.acrossRows(x, f.fromReal)
	case n%2 == 1:
		return f.fromOdd(x)
	}
	half := n / 2
	pairs := x.re.Reshape(outer, half, 2, inner)
	z := f.transform(number{pairs.Slice(2, 0, 1), pairs.Slice(2, 1, 2)}.reshape(outer, half, inner))
	if inner == 1 && half > maxWholeTable {
		return f.separateLong(z)
	}
	z = z.inMemory()
	first := z.slice(1, 0, 1)
	ends := []number{{re: first.re.Add(first.im)}, {re: first.re.Sub(first.im)}}
	if half == 1 {
		return joined(1, ends)
	}
	z = z.slice(1, 1, half)
	return joined(1, []number{ends[0], mixed(z, f.turns(n, 1, half)).times(0.5), ends[1]})
}

// separateLong is the last step of fromReal as one formula for all terms, so that it is fused with what uses them.
func (f fourier) separateLong(z number) number {
	half := z.shape()[1]
	z = z.grow(1, half+1)
	first, k := z.slice(1, 0, 1), z.re.Iota(1)
	return mixed(z, f.turns(2*half, 0, half+1)).times(0.5).
		unless(k.Eq(0), number{re: first.re.Add(first.im)}).unless(k.Eq(half), number{re: first.re.Sub(first.im)})
}

// mixed is (Z + M) + turns·(Z - M).
func mixed(z, turns number) number {
	mirror := z.reverse(1).conj()
	return z.add(mirror).add(z.sub(mirror).mul(turns))
}

// turns is -i·wᵏ for a range of k, along the middle axis. Many cost less to compute than to read.
func (f fourier) turns(n, from, to int) number {
	if to-from <= maxWholeTable {
		return f.roots(4*n, to-from, 1, func(k, _ int) int { return 4*(from+k) + n }).reshape(1, to-from, 1)
	}
	// The angle is counted from the middle of the range, so that it is small and rounds little.
	angle := f.Expr(f.Iota(array.Of(f.dtype, 1, to-from, 1), 1)).Add(float64(from) - float64(n)/4).Mul(2 * math.Pi / float64(n))
	return smallRoots(angle).neg()
}

// toReal undoes fromReal for a signal of length n, and multiplies by scale where it would divide by n.
// It ignores the imaginary parts of the terms that are their own mirror images.
func (f fourier) toReal(z number, n int, scale float64) number {
	outer, inner := z.shape()[0], z.shape()[2]
	switch {
	case f.realRunsAcrossRows(outer, n, inner):
		return f.acrossRows(z, func(z number) number { return f.toReal(z, n, scale) })
	case n%2 == 1:
		return f.toOdd(z, n).times(scale)
	}
	half := n / 2
	first, last := z.re.Slice(1, 0, 1), z.re.Slice(1, half, half+1)
	pieces := []number{number{first.Add(last), first.Sub(last)}.times(scale)}
	if half > 1 {
		pieces = append(pieces, mixed(z.slice(1, 1, half), f.turns(n, 1, half).conj()).times(scale))
	}
	z = f.inverse(joined(1, pieces))
	return number{re: stack(2, z.re, z.im).Reshape(outer, n, inner)}
}

// realRunsAcrossRows is runsAcrossRows for a real signal.
func (f fourier) realRunsAcrossRows(outer, n, inner int) bool {
	if n%2 == 0 {
		return f.runsAcrossRows([]int{outer, max(n/2, 2), inner})
	}
	// Only columns can drop half of a butterfly's outputs, which is worth a larger block.
	return f.runsAcrossRows([]int{outer, n, inner}) || f.runsAcrossRows([]int{outer, n / oddRadix(n), inner}) && oddRadix(n) > 1
}

// oddRadix is the largest butterfly that can begin a transform of length n.
func oddRadix(n int) int {
	radix := maxUnrolledPrime
	for n%radix != 0 || radix > maxRadix && largestPrime(radix) < radix {
		radix--
	}
	return radix
}

func (f fourier) fromOdd(x number) number {
	outer, n, inner := x.shape()[0], x.shape()[1], x.shape()[2]
	radix := oddRadix(n)
	switch {
	case n > 1 && n <= maxDirectPrime && radix == 1:
		return f.byMatrix(x, n/2+1)
	case radix == 1 || inner < leastWidth:
		return f.transform(x).complex().inMemory().slice(1, 0, n/2+1)
	}
	rest, kept := n/radix, radix/2+1
	z := f.stages(f.stage(x, radix, kept)).reshape(outer, rest, kept, inner)
	mirror := z.slice(2, 1, kept).reverse(1).reverse(2).conj()
	rows := rest/2 + 1
	return joined(2, []number{z.slice(1, 0, rows), mirror.slice(1, 0, rows)}).reshape(outer, rows*radix, inner).slice(1, 0, n/2+1)
}

func (f fourier) toOdd(z number, n int) number {
	outer, inner := z.shape()[0], z.shape()[2]
	if n == 1 {
		return number{re: z.re}
	}
	others := z.slice(1, 1, n/2+1)
	z = joined(1, []number{{re: z.re.Slice(1, 0, 1)}, others, others.reverse(1).conj()})
	radix := oddRadix(n)
	if radix == 1 || inner < leastWidth {
		return number{re: f.inverse(z).re}
	}
	// A real signal is also the forward transform of its spectrum's conjugate.
	rest, kept := n/radix, radix/2+1
	z = z.reshape(outer, rest, radix, inner).slice(2, 0, kept).conj()
	z = f.stages(z.reshape(outer, rest, kept*inner)).reshape(outer, rest, kept, inner)
	twiddles := f.roots(n, rest, kept, func(j, k int) int { return j * k })
	terms := make([]number, radix)
	terms[0] = number{re: z.re.Slice(2, 0, 1)}
	for k := 1; k < kept; k++ {
		terms[k] = z.slice(2, k, k+1).mul(twiddles.slice(1, k, k+1).reshape(1, rest, 1, 1))
		terms[radix-k] = terms[k].conj()
	}
	outputs := ir.Each(butterfly(terms), func(z number) *ir.Value { return z.re.Reshape(outer, rest, inner).Value })
	return number{re: f.Expr(f.Concat(1, outputs...))}
}
