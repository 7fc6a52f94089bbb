package decompose

import (
	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
)

// SIMD lanes run across the columns of a transform, so that a butterfly needs no shuffles.
// A sweep takes a block of columns through all stages. Every stage has the blocks as its first axis,
// so the plan makes one kernel of them, and a block stays in the cache from the first to the last.
const (
	// leastWidth is the fewest columns that are worth a vector.
	leastWidth = 8
	// longestSweep is the longest transform whose block stays in the second-level cache.
	longestSweep = 1024
	// fewestBlocks is enough blocks for threads to share.
	fewestBlocks = 16
	// shortestSplit is the length from which a lone row is worth treating as a matrix.
	shortestSplit = 32
	// firstLevel and secondLevel are the bytes in one part of a block that stays in those caches.
	firstLevel, secondLevel = 16 << 10, 128 << 10
)

// width returns how many of count units, each of that many columns, make a block for a transform of length n.
// It weighs idle lanes against the cache that the block fits in. A block that is cut from longer rows gains from long runs of memory.
func (f fourier) width(n, count, unit int, isCut bool) int {
	cost := func(w int) float64 {
		row := w * unit * f.dtype.Size()
		cost := 1 + float64(arith.RoundUp(row, array.Alignment))/float64(row)
		if row%16 != 0 { // Transpositions move 16 bytes at a time.
			cost += 0.5
		}
		if isCut {
			cost += 0.5 * array.Alignment / float64(row)
		}
		if w < count && count/w < fewestBlocks {
			cost += 0.2
		}
		switch {
		case n*row > secondLevel:
			cost *= 2
		case n*row > firstLevel:
			cost *= 1.1
		}
		return cost
	}
	best := count
	for w := min(count, 16*array.Alignment); w*unit >= leastWidth; w-- {
		if count%w == 0 && cost(w) <= cost(best) {
			best = w
		}
	}
	return best
}

// runsAcrossRows reports whether transforms of this shape should be transposed, to get their lanes from the first axis.
func (f fourier) runsAcrossRows(shape []int) bool {
	outer, n, inner := shape[0], shape[1], shape[2]
	prime := largestPrime(n)
	isProduct := n == prime && n > maxUnrolledPrime
	return inner < leastWidth && outer*inner >= leastWidth && n > 1 && prime <= maxDirectPrime && !isProduct && (n <= longestSweep || firstSweep(n) == 1)
}

// acrossRows transposes blocks of rows into columns, applies a transform, and transposes back.
func (f fourier) acrossRows(z number, transform func(number) number) number {
	outer, n, inner := z.shape()[0], z.shape()[1], z.shape()[2]
	rows := f.width(n, outer, inner, false)
	blocks := outer / rows
	// If no number of rows makes a good block, as when theirs is prime, a few rows of zeros are added.
	const vector = 16
	if blocks == 1 && outer > 8*vector && outer%vector != 0 {
		return f.acrossRows(z.grow(0, arith.RoundUp(outer, vector)), transform).slice(0, 0, outer)
	}
	if whole := z.interleaved(); whole != nil && inner == 1 {
		rows = f.width(2*n, outer, 1, false)
		blocks = outer / rows
		both := inMemory(number{re: f.Expr(whole)}.reshape(blocks, rows, 2*n).transpose(0, 2, 1).re).Reshape(blocks, n, 2, rows)
		z = number{both.Slice(2, 0, 1), both.Slice(2, 1, 2)}
	} else {
		z = z.reshape(blocks, rows, n, inner).transpose(0, 2, 1, 3).inMemory()
	}
	z = transform(z.reshape(blocks, n, rows*inner))
	n = z.shape()[1]
	return z.reshape(blocks, n, rows, inner).transpose(0, 2, 1, 3).reshape(outer, n, inner)
}

// sweep transforms a block of columns at a time. Its result is a view of those blocks.
func (f fourier) sweep(z number) number {
	outer, n, inner := z.shape()[0], z.shape()[1], z.shape()[2]
	width := inner
	if len(chooseRadices(n)) > 1 && n*inner*f.dtype.Size() > secondLevel {
		width = f.width(n, inner, 1, true)
	}
	z = z.reshape(outer, n, inner/width, width).transpose(0, 2, 1, 3).reshape(outer*inner/width, n, width)
	return f.stages(z).reshape(outer, inner/width, n, width).transpose(0, 2, 1, 3).reshape(outer, n, inner)
}

// firstSweep returns the factor of n that is nearest to its square root, or 1 if n is short or has no factor that fills a vector.
func firstSweep(n int) int {
	best := 1
	for d := leastWidth / 2; d*d <= n && n >= shortestSplit; d++ {
		if n%d == 0 && (best == 1 || arith.GCD(d, 16)*arith.GCD(n/d, 16)*d >= arith.GCD(best, 16)*arith.GCD(n/best, 16)*best) {
			best = d
		}
	}
	return best
}

// inTwoSweeps is the four-step algorithm. It takes the signal as a matrix with that many rows, and transforms
// its columns, multiplies by twiddle factors, transposes, and transforms the columns again.
func (f fourier) inTwoSweeps(z number, rows int) number {
	outer, n, inner := z.shape()[0], z.shape()[1], z.shape()[2]
	columns := n / rows
	z = f.transform(z.reshape(outer, rows, columns*inner)).reshape(outer, rows, columns, inner).transpose(0, 2, 1, 3)
	z = f.twiddled(z, n).inMemory()
	return f.transform(z.reshape(outer, columns, rows*inner)).reshape(outer, n, inner)
}

// twiddled multiplies by exp(-2πi·jk/n), where j and k are the second and third of four indices.
// A large table of factors is the product of two small ones, which stay in the cache.
func (f fourier) twiddled(z number, n int) number {
	shape := z.shape()
	rows, columns := shape[1], shape[2]
	fine := f.width(columns, rows, 1, true)
	if rows*columns <= maxWholeTable || fine == rows {
		return z.mul(f.roots(n, rows, columns, func(j, k int) int { return j * k }).reshape(1, rows, columns, 1))
	}
	low := f.roots(n, fine, columns, func(j, k int) int { return j * k }).reshape(1, 1, fine, columns, 1)
	high := f.roots(n, rows/fine, columns, func(j, k int) int { return j * fine * k }).reshape(1, rows/fine, 1, columns, 1)
	return z.reshape(shape[0], rows/fine, fine, columns, shape[3]).mul(low).mul(high).reshape(shape...)
}
