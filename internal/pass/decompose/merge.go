package decompose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// pairing says, for each column of a frame, where its pair of blocks starts and ends, and where the second of them starts.
// The last block of a frame may be alone, and is then left as it is.
type pairing struct{ column, start, middle, end tensor }

// pairs pairs the blocks at a level of a tier, whose first blocks have part columns.
func (d division) pairs(part int, level tensor) pairing {
	column, half := d.off.Iota(columnAxis), level.Like(part).ShiftLeft(level)
	start := column.Div(part).ShiftRight(level.Add(1)).Mul(half.Mul(2))
	return pairing{column, start, start.Add(half), start.Add(half.Mul(2)).Min(d.off.Shape[columnAxis])}
}

func (p pairing) isAlone() tensor  { return p.middle.Ge(p.end) }
func (p pairing) inSecond() tensor { return p.column.Ge(p.middle) }

// before gives each column the entry of x that precedes a place in its frame.
func before(x, place tensor) tensor {
	return x.Wrap(x.Builder.TakeInRange(x.Value, columnAxis, place.Sub(1).Reshape(place.Len()).Value))
}

// equations poses a secular equation for each pair. Its poles are the values, ranked by their keys.
// It also gives the marks on the columns that get no root.
func (d division) equations(p pairing, values, keys, weights, counts tensor) (eq secular, rootless tensor) {
	// The indices are floats, so that the masks have the width of what they select.
	wide := func(x tensor) tensor { return x.Convert(array.Float64) }
	start, column := wide(p.start), wide(p.column)
	eq = secular{
		lowering: d.lowering, weights: weights, squared: d.bidiagonal, apart: upright(start).Eq(start).Not(),
		rootRanks: column.Sub(start), counts: wide(counts.Unless(p.isAlone(), 0)), precision: max(compose.Spacing(d.dtype)*0x1p-12, 0x1p-53),
	}
	precedes := upright(keys).Lt(keys).Or(upright(keys).Eq(keys).And(upright(column).Lt(column))).And(eq.apart.Not())
	eq.poles = pole{values, keys.Like(0).Unless(precedes, 1).ReduceKeeping(ir.Add, rowAxis)}
	return eq, eq.rootRanks.Ge(eq.counts)
}

// merge does one level. It gives the matrices by which the right vectors, and any left ones, are to be multiplied.
func (d division) merge(s spectrum, p pairing) (spectrum, []number) {
	if d.bidiagonal {
		return d.mergeBidiagonal(s, p)
	}
	coupling := before(d.off, p.middle)
	z := s.last.Unless(p.inSecond(), onSideOf(s.first, coupling))
	eq, rootless := d.equations(p, s.values, s.values, z.Square().Mul(coupling.Abs()).Max(leastWeight), p.end.Sub(p.start))
	roots, below := eq.roots()
	z = onSideOf(eq.exactWeights(roots, below).Sqrt(), z)
	vectors := upright(z).Div(eq.distances(roots)).Unless(eq.apart, 0).Unless(rootless, p.identity(z))
	return d.merged(s, p, eq.values(roots).Unless(rootless, s.values), vectors)
}

// mergeBidiagonal adds the row between two blocks, which is zᵀ in the basis of their right vectors.
// Their two null vectors are rotated so that only one meets that row, and the other is the new null vector.
func (d division) mergeBidiagonal(s spectrum, p pairing) (spectrum, []number) {
	z := s.last.Mul(before(d.diagonal, p.middle)).Unless(p.inSecond(), s.first.Mul(before(d.off, p.middle)))
	isRow, isNull := p.column.Eq(p.middle.Sub(1)), p.column.Eq(p.end.Sub(1))
	x, y := before(z, p.middle), before(z, p.end)
	joint := x.Square().Add(y.Square())
	vanishes := joint.Lt(leastWeight)
	cos, sin := x.Div(joint.Sqrt()).Unless(vanishes, 1), y.Div(joint.Sqrt()).Unless(vanishes, 0)

	// Both null vectors belong to the pole at 0, whose weight the first carries.
	keys := s.values.Unless(isRow, -1).Unless(isNull, math.Inf(1))
	weights := z.Square().Unless(isRow, joint).Max(leastWeight).Unless(isNull, 0)
	eq, rootless := d.equations(p, s.values, keys, weights, p.end.Sub(p.start).Sub(1))
	eq.poles.rank = eq.poles.rank.Unless(isNull, 0)
	roots, below := eq.roots()
	z = onSideOf(z.Full(1), z).Unless(isRow, cos).Unless(isNull, sin).Mul(eq.exactWeights(roots, below).Sqrt())

	quotients := upright(z).Div(eq.distances(roots))
	null := z.Full(0).Unless(isRow, sin.Neg()).Unless(isNull, cos)
	right := quotients.Unless(rootless, upright(null)).Unless(eq.apart, 0).Unless(p.isAlone(), p.identity(z))
	left := right.Mul(upright(eq.poles.place())).Unless(upright(isRow), -1).Unless(eq.apart, 0).Unless(rootless, p.identity(z))
	s, updates := d.merged(s, p, eq.values(roots).Unless(rootless, s.values), right)
	return s, append(updates, d.withoutDust(left.Mul(left.Square().ReduceKeeping(ir.Add, rowAxis).Apply(ir.Rsqrt))))
}

// identity is a matrix of a frame's size, with x's element type.
func (p pairing) identity(x tensor) tensor {
	column := p.column.Convert(x.DType)
	return x.Like(0).Unless(upright(column).Eq(column), 1)
}

// merged normalises the vectors of the secular equations, and follows the first and last rows of the blocks through them.
func (d division) merged(s spectrum, p pairing, values, vectors tensor) (spectrum, []number) {
	first, last := s.first.Unless(p.inSecond(), 0), s.last.Unless(p.inSecond().Or(p.isAlone()).Not(), 0)
	sums := d.foldRows(ir.Add, vectors.Square(), vectors.Mul(upright(first)), vectors.Mul(upright(last)))
	scale := sums[0].Apply(ir.Rsqrt)
	s = spectrum{values, flushed(sums[1].Mul(scale), poleSpacing), flushed(sums[2].Mul(scale), poleSpacing)}
	return s, []number{d.withoutDust(vectors.Mul(scale))}
}

// withoutDust drops the entries of unit vectors that do not matter, since their products would be subnormal and slow.
func (d division) withoutDust(x tensor) number {
	return number{re: flushed(x, compose.Spacing(d.dtype)*0x1p-12).Convert(d.dtype)}
}
