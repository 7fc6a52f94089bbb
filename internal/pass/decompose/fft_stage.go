package decompose

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/ir"
)

const (
	// maxRadix is the largest butterfly that is written out, unless it is a prime up to maxUnrolledPrime.
	maxRadix, maxUnrolledPrime = 16, 31
	// maxDirectPrime is the prime factor above which Bluestein's two transforms beat a matrix product.
	maxDirectPrime = 128
)

// stages is the transform with no regard for the cache.
func (f fourier) stages(z number) number {
	shape := z.shape()
	for _, radix := range chooseRadices(shape[1]) {
		z = f.stage(z, radix, radix)
	}
	return z.reshape(shape...)
}

// stage is Cooley and Tukey's step in Stockham's form, which needs no final reordering. It makes each column
// into radix columns that are that much shorter, of which it keeps the first.
func (f fourier) stage(z number, radix, kept int) number {
	outer, n, inner := z.shape()[0], z.shape()[1], z.shape()[2]
	rest := n / radix
	if radix > maxUnrolledPrime {
		z = f.byMatrix(z.reshape(outer, radix, rest*inner), kept).reshape(outer, kept, rest, inner).transpose(0, 2, 1, 3)
		if rest > 1 {
			z = f.twiddled(z, n).inMemory()
		}
		return z.reshape(outer, rest, kept*inner)
	}
	z = z.reshape(outer, radix, rest, inner)
	outputs := butterfly(ir.Each(ir.Axes(radix), func(j int) number { return z.slice(1, j, j+1).reshape(outer, rest, 1, inner) }))[:kept]
	if rest > 1 {
		twiddles := f.roots(n, rest, kept, func(j, k int) int { return j * k })
		for k := 1; k < kept; k++ {
			outputs[k] = outputs[k].mul(twiddles.slice(1, k, k+1).reshape(1, rest, 1, 1))
		}
	}
	return joined(2, outputs).reshape(outer, rest, kept*inner)
}

// joined concatenates numbers, and is complex.
func joined(axis int, zs []number) number {
	join := func(part func(number) *ir.Value) tensor {
		return zs[0].re.Wrap(zs[0].re.Builder.Concat(axis, ir.Each(zs, part)...))
	}
	return number{join(func(z number) *ir.Value { return z.re.Value }), join(func(z number) *ir.Value { return z.complex().im.Value })}
}

// byMatrix gives the first terms of a transform as a matrix product.
func (f fourier) byMatrix(z number, terms int) number {
	n, inner := z.shape()[1], z.shape()[2]
	spec := ir.DotSpec{LeftContract: []int{1}, RightContract: []int{1}}
	dot := func(x, y tensor) tensor { return f.Expr(f.Op(ir.Dot, spec, x.Value, y.Value)) }
	matrix := f.rootConstants(n, terms, n, func(j, k int) int { return j * k })
	if inner < leastWidth {
		return z.product(matrix, dot).transpose(0, 2, 1)
	}
	return matrix.product(z, dot).transpose(1, 0, 2)
}

// butterfly writes out the transform of a few terms.
func butterfly(x []number) []number {
	n := len(x)
	switch {
	case n == 1:
		return x
	case n == 2:
		return []number{x[0].add(x[1]), x[0].sub(x[1])}
	case largestPrime(n) == n:
		return primeButterfly(x)
	}
	rows := largestPrime(n)
	if n%4 == 0 && n > 4 {
		rows = 4
	}
	columns := n / rows
	// Factors with no common divisor need no twiddles, by Good and Thomas's numbering.
	coprime, step := arith.GCD(rows, columns) == 1, 1
	if coprime {
		step = rows
	}
	partial := ir.Each(ir.Axes(columns), func(j int) []number {
		return butterfly(ir.Each(ir.Axes(rows), func(i int) number { return x[(i*columns+j*step)%n] }))
	})
	final := ir.Each(ir.Axes(rows), func(k int) []number {
		return butterfly(ir.Each(ir.Axes(columns), func(j int) number {
			if coprime {
				return partial[j][k]
			}
			return partial[j][k].rotated(j*k, n)
		}))
	})
	return ir.Each(ir.Axes(n), func(k int) number {
		if coprime {
			return final[k%rows][k%columns]
		}
		return final[k%rows][k/rows]
	})
}

// primeButterfly pairs the terms j and n-j, whose factors are conjugates, so that all its factors are real.
func primeButterfly(x []number) []number {
	n := len(x)
	sums, differences, y := make([]number, n), make([]number, n), slices.Clone(x)
	for j := 1; 2*j < n; j++ {
		sums[j], differences[j] = x[j].add(x[n-j]), x[j].sub(x[n-j])
		y[0] = y[0].add(sums[j])
	}
	for k := 1; 2*k < n; k++ {
		even, odd := x[0], differences[1].times(-imag(unitRoot(k, n)))
		for j := 1; 2*j < n; j++ {
			root := unitRoot(j*k%n, n)
			if even = even.add(sums[j].times(real(root))); j > 1 {
				odd = odd.add(differences[j].times(-imag(root)))
			}
		}
		if odd.isComplex() {
			even = even.complex()
			y[k], y[n-k] = number{even.re.Add(odd.im), even.im.Sub(odd.re)}, number{even.re.Sub(odd.im), even.im.Add(odd.re)}
		} else {
			y[k], y[n-k] = number{even.re, odd.re.Neg()}, number{even.re, odd.re}
		}
	}
	return y
}

// rotated is z·exp(-2πi·k/n).
func (z number) rotated(k, n int) number {
	switch root := unitRoot(k, n); root {
	case 1:
		return z
	case -1i:
		return number{z.complex().im, z.re.Neg()}
	default:
		return z.mul(number{z.re.Like(real(root)), z.re.Like(imag(root))})
	}
}

// chooseRadices splits n into the cheapest stages.
func chooseRadices(n int) []int {
	if prime := largestPrime(n); prime > maxRadix {
		return append(chooseRadices(n/prime), prime)
	}
	radices, _ := cheapestStages(n, maxRadix)
	return radices
}

// cheapestStages splits n into falling radices of at most limit. A stage costs a pass over the block, and a large one also spills registers.
func cheapestStages(n, limit int) (radices []int, cost float64) {
	if n == 1 {
		return nil, 0
	}
	cost = math.Inf(1)
	for radix := limit; radix > 1; radix-- {
		if n%radix != 0 {
			continue
		}
		rest, restCost := cheapestStages(n/radix, radix)
		if total := restCost + 1 + float64(radix*radix)/400; total < cost {
			radices, cost = append([]int{radix}, rest...), total
		}
	}
	return radices, cost
}

func largestPrime(n int) int {
	for d := 2; d*d <= n; d++ {
		for n%d == 0 && n > d {
			n /= d
		}
	}
	return n
}

// easyLength is the least length from n on that has only small factors, and enough twos to fill vectors in both of its sweeps.
func easyLength(n int) int {
	unit := 16
	if n > longestSweep {
		unit = 256
	}
	n = arith.RoundUp(n, unit)
	for largestPrime(n) > 7 {
		n += unit
	}
	return n
}
