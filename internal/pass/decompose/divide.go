package decompose

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Divide and conquer diagonalises a real tridiagonal or bidiagonal matrix, from the bottom up. It starts from blocks of one
// column, and each level merges all pairs of neighbours at once, by solving a secular equation for each pair.
//
// Levels differ in their shapes, so to bound the size of the program they are grouped in tiers. A tier divides the columns
// into equal frames, and loops over its levels until each frame is one block. Masks keep the blocks of a frame apart.
//
// A block of a bidiagonal matrix lacks its last row, which a later merge adds. Until then its last singular value is 0,
// its last right vector spans its null space, and its last left vector is that of the identity.

// Each level of a tier costs as much as its last, so the tiers at the top, which do most of the work, have the fewest.
const (
	singleLevels     = 2  // the tiers that have only one
	mostMiddleLevels = 3  // in the tier below those
	narrowFrame      = 12 // a frame that is no wider is not worth another tier
)

// tiers lists, from the top, how many levels each tier but the lowest has.
func tiers(n int) []int {
	halvings := bits.Len(uint((n - 1) / narrowFrame))
	if halvings <= singleLevels {
		return ir.Repeat(1, halvings)
	}
	return append(ir.Repeat(1, singleLevels), min(halvings-singleLevels, mostMiddleLevels))
}

// spectrum describes each column's block.
type spectrum struct {
	values tensor
	// first and last are those rows of the block's right vectors. Merges need no others, so the rest are dead code if only values are wanted.
	first, last tensor
}

func (s spectrum) state() []number { return []number{{re: s.values}, {re: s.first}, {re: s.last}} }

func spectrumOf(state []number) (s spectrum, rest []number) {
	return spectrum{state[0].re, state[1].re, state[2].re}, state[3:]
}

// division is one run of the method.
type division struct {
	*lowering
	// diagonal and off are rows, in float64.
	diagonal, off tensor
	bidiagonal    bool
	// dtype is that of the vectors.
	dtype array.DType
}

// divideAndConquer gives the eigenvalues of a symmetric tridiagonal matrix and its vectors, or the singular values of
// an upper bidiagonal one and its right and left vectors. Values rise, and are in float64. The last of off must be 0.
func (l *lowering) divideAndConquer(diagonal, off tensor, bidiagonal bool) (values tensor, vectors []number) {
	batch, n := diagonal.Shape[batchAxis], diagonal.Shape[columnAxis]
	d := division{l, diagonal.Convert(array.Float64), off.Convert(array.Float64), bidiagonal, diagonal.DType}
	size, sides := n, 1
	if bidiagonal {
		size, sides = n+1, 2
	}
	levels, frames := tiers(size), 1
	for _, count := range levels {
		frames <<= count
	}
	size = arith.RoundUp(size, frames)

	// Padding is not coupled to the matrix, and is beyond all of its values, so that it ends up last.
	beyond := d.diagonal.Abs().Max(d.off.Abs()).ReduceKeeping(ir.Max, columnAxis).Mul(4)
	d.diagonal, d.off = d.diagonal.Pad(columnAxis, 0, size-n, 0), d.off.Pad(columnAxis, 0, size-n, 0)
	d.diagonal = d.diagonal.Unless(d.diagonal.Iota(columnAxis).Ge(n), beyond.Max(1))
	s := spectrum{d.diagonal.Full(0), d.diagonal.Full(1), d.diagonal.Full(1)}
	if !bidiagonal { // Each merge adds back a matrix of rank one.
		s.values = d.diagonal.Sub(d.off.Abs()).Sub(d.off.Abs().Pad(columnAxis, 1, -1, 0))
	}
	vectors = ir.Repeat(number{re: l.Expr(l.Full(array.Of(d.dtype, batch*size, 1, 1), 1))}, sides)
	s, vectors = d.tier(s, vectors, size/frames)
	for _, count := range slices.Backward(levels) {
		s, vectors = d.tier(s, vectors, vectors[0].rows()<<count)
	}
	return s.values.Reshape(batch, 1, size).Slice(columnAxis, 0, n), ir.Each(vectors, func(z number) number { return z.block(0, n, 0, n) })
}

// tier merges blocks into frames of a width.
func (d division) tier(s spectrum, vectors []number, width int) (spectrum, []number) {
	part := vectors[0].rows()
	frames := d.diagonal.Len() / width
	framed := func(x tensor) tensor { return x.Reshape(frames, 1, width) }
	d.diagonal, d.off, s = framed(d.diagonal), framed(d.off), spectrum{framed(s.values), framed(s.first), framed(s.last)}
	if width == 2*part { // With one level the product can skip the zeros beside the blocks.
		s, updates := d.merge(s, d.pairs(part, d.index(0)))
		for i, z := range vectors {
			updates[i] = d.withoutDust(z.matmul(updates[i].reshape(2*frames, part, width)).re).reshape(frames, width, width)
		}
		return s, updates
	}
	vectors = ir.Each(vectors, func(z number) number { return z.blockDiagonal(width / part) })
	levels := bits.Len(uint(width/part - 1))
	return spectrumOf(d.loop(levels, append(s.state(), vectors...), func(level tensor, state []number) []number {
		s, vectors := spectrumOf(state)
		s, updates := d.merge(s, d.pairs(part, level))
		for i, z := range vectors {
			updates[i] = d.withoutDust(z.matmul(updates[i]).re)
		}
		return append(s.state(), updates...)
	}))
}

// blockDiagonal joins each run of so many square matrices into one.
func (z number) blockDiagonal(count int) number {
	n := z.rows()
	frames := z.shape()[batchAxis] / count
	z = z.reshape(frames, count, n, 1, n).each(func(x tensor) tensor { return x.Wrap(x.Builder.BroadcastTo(x.Value, ir.With(x.Shape, 3, count))) })
	return z.masked(z.re.Iota(1).Eq(z.re.Iota(3)).Not(), 0).reshape(frames, count*n, count*n)
}
