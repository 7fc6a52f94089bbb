package decompose

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// A Householder reflector is I - scale·vvᴴ. As in LAPACK, v is 0 before its head and 1 there, so only its tail is stored.
// Many reflectors are applied at once in the compact WY form, I - VTVᴴ.

// columnNorms gives the length of each column. It does not overflow or underflow on the way.
func (z number) columnNorms() tensor {
	largest, ratio := z.normFactors(rowAxis)
	return ratio.Mul(largest)
}

// normFactors gives the largest part in each vector, and the ratio of its length to that.
func (z number) normFactors(axis int) (largest, ratio tensor) {
	largest = z.largestPart().ReduceKeeping(ir.Max, axis)
	return largest, z.over(largest.Unless(largest.Eq(0), 1)).squaredAbs().ReduceKeeping(ir.Add, axis).Sqrt()
}

// eliminate reflects the columns from k on so that column k is 0 below a row, and stores the reflector there.
func (z number) eliminate(row, k tensor) (reflected, scale number) {
	return z.eliminateAlong(rowAxis, row, k)
}

// eliminateAlong is eliminate for vectors that run along either axis. It chooses reflectors as LAPACK does:
// the head becomes real, and of the sign opposite to the entry that it replaces.
func (z number) eliminateAlong(axis int, head, k tensor) (reflected, scale number) {
	across := rowAxis + columnAxis - axis
	i, j, x := z.re.Iota(axis), z.re.Iota(across), z.at(across, k)
	old := x.at(axis, head)
	largest, ratio := x.masked(i.Gt(head).Not(), 0).normFactors(axis)
	// A tiny vector is scaled up, since a subnormal length has too few digits for the reflector to be orthogonal.
	const tiny, enlargement = 0x1p-100, 0x1p60
	boost := largest.Like(1).Unless(largest.Max(old.largestPart()).Lt(tiny), enlargement)
	old, tail := old.times(boost), largest.Mul(boost).Mul(ratio)
	settled := tail.Eq(0)
	if old.isComplex() {
		settled = settled.And(old.im.Eq(0))
	}
	diagonal := number{re: copysign(hypot(old.abs(), tail), old.re).Neg().Unless(settled, old.re)}
	scale = diagonal.sub(old).div(diagonal).masked(settled, 0)
	x = x.unless(i.Gt(head).And(settled.Not()), x.times(boost).div(old.sub(diagonal))).unless(i.Eq(head), diagonal.over(boost))
	return z.unless(j.Gt(k), z.reflectAlong(axis, x, head, scale.conj())).unless(j.Eq(k), x), scale
}

// reflectAlong applies a stored reflector, whose head is at a given place, to the vectors of z that run along an axis.
func (z number) reflectAlong(axis int, stored number, head tensor, scale number) number {
	v := stored.withHeads(axis, head)
	return z.sub(v.mul(v.conj().mul(z).sum(axis).mul(scale)))
}

// withHeads completes stored reflectors that run along an axis.
func (z number) withHeads(axis int, heads tensor) number {
	i := z.re.Iota(axis)
	return z.masked(i.Lt(heads), 0).unless(i.Eq(heads), z.scalar(1))
}

// reflectBlock multiplies c by the product of the reflectors in v's columns, or by its adjoint.
func (l *lowering) reflectBlock(v, scales, c number, adjoint bool) number {
	if c.columns() == 0 {
		return c
	}
	// T = (I + diag(scales)·upper(VᴴV))⁻¹·diag(scales), which also holds where a scale is 0.
	k := v.columns()
	t := substitution{l, false, true}.rows(v.combine(v.conj()).mul(scales), v.identity(k, k).mul(scales))
	if adjoint {
		t = t.adjoint()
	}
	return c.sub(v.matmul(t.matmul(c.combine(v.conj()))))
}

// reflectorBlock is a run of stored reflectors, without the rows that they leave alone.
type reflectorBlock struct {
	first     int
	v, scales number
}

func reflectorBlocks(vectors, scales number) (blocks []reflectorBlock) {
	first := 0
	for _, width := range stages(scales.rows()) {
		v := vectors.block(first, vectors.rows(), first, first+width)
		blocks = append(blocks, reflectorBlock{first, v.withHeads(rowAxis, v.columnIndex()), scales.slice(rowAxis, first, first+width)})
		first += width
	}
	return blocks
}

// applyReflectors multiplies c by Q or by its adjoint, without forming it. Q is the product of the reflectors
// that are stored below the diagonal of vectors, one for each row of scales.
func (l *lowering) applyReflectors(vectors, scales, c number, adjoint bool) number {
	if c.columns() < 4 && !isSmall(vectors) { // T would cost more than it saves.
		return l.reflectInTurn(columnAxis, vectors.transposed(), scales, c.transposed(), adjoint).transposed()
	}
	if isSmall(vectors) {
		return l.reflectInTurn(rowAxis, vectors, scales, c, adjoint)
	}
	blocks := reflectorBlocks(vectors, scales)
	if !adjoint {
		slices.Reverse(blocks)
	}
	for _, b := range blocks {
		c = c.withBlock(b.first, 0, l.reflectBlock(b.v, b.scales, c.from(rowAxis, b.first), adjoint))
	}
	return c
}

// reflectInTurn applies one reflector in each trip, to vectors that run along an axis.
func (l *lowering) reflectInTurn(axis int, vectors, scales, c number, adjoint bool) number {
	steps := scales.rows()
	if adjoint {
		scales = scales.conj()
	}
	return l.loop(steps, []number{c}, func(k tensor, c []number) []number {
		if !adjoint {
			k = k.SubtractFrom(steps - 1)
		}
		return []number{c[0].reflectAlong(axis, vectors.at(rowAxis+columnAxis-axis, k), k, scales.at(rowAxis, k))}
	})[0]
}

// householderProduct returns the first columns of Q.
func (l *lowering) householderProduct(vectors, scales number, columns int) number {
	m := vectors.rows()
	if isSmall(vectors) || columns < 4 || scales.rows() == 0 {
		return l.applyReflectors(vectors, scales, vectors.identity(m, columns), false)
	}
	// Q grows from its last corner, since a block leaves the rows and columns before it as the identity has them.
	q := vectors.identity(m-scales.rows(), columns-scales.rows())
	for _, b := range slices.Backward(reflectorBlocks(vectors, scales)) {
		q = l.reflectBlock(b.v, b.scales, q.bordered(b.scales.rows()), false)
	}
	return q
}

// MultiplyQ is ormqr. It takes stored reflectors, their scales, and a matrix to multiply by Q or its adjoint, from either side.
func MultiplyQ(left, adjoint bool) Expansion {
	return func(l *lowering, args []number) []number {
		if left {
			return []number{l.applyReflectors(args[0], args[1], args[2], adjoint)}
		}
		return []number{l.applyReflectors(args[0], args[1], args[2].adjoint(), !adjoint).adjoint()}
	}
}
