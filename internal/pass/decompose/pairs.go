package decompose

// The blocks of two rows on the diagonal of a real Schur form are all treated at once, as LAPACK's lanv2 treats one.

// blockValues gives the eigenvalues of [[a, b], [c, d]]. The second is nearer d, or is the first's conjugate and below the real axis.
func blockValues(a, b, c, d number) (first, second number) {
	gap, coupling := a.sub(d).times(0.5), b.mul(c)
	square := gap.mul(gap).add(coupling)
	if a.isComplex() {
		root := square.sqrt()
		reach := gap.add(root.unless(gap.mul(root.conj()).re.Lt(0), root.neg()))
		return d.add(reach), d.sub(coupling.div(reach).masked(reach.isZero(), 0))
	}
	root, paired := square.re.Abs().Sqrt(), square.re.Lt(0)
	reach, imaginary := gap.re.Add(onSideOf(root, gap.re).Unless(paired, 0)), root.Unless(paired.Not(), 0)
	first = number{d.re.Add(reach), imaginary}
	apart := d.re.Sub(coupling.re.Div(reach).Unless(reach.Eq(0), 0))
	return first, number{apart.Unless(paired, first.re), imaginary.SubtractFrom(0)}
}

// blockRotation is the unitary matrix that makes the blocks of a real Schur form triangular.
// It has a row of diagonal entries, and a row of real ones below them. Those above are their negatives.
type blockRotation struct{ on, below number }

// triangularised gives the eigenvalues as a row, and the rotation that puts them on the diagonal.
func (blocks blockDiagonal) triangularised() (values number, turn blockRotation) {
	starts, corner := blocks.below.isZero().Not(), blocks.on.shifted(columnAxis, -1)
	first, second := blockValues(blocks.on, blocks.above, blocks.below, corner)
	return blocks.on.inBlocks(starts, first, second), rotationTo(first.sub(corner), blocks.below.re, starts)
}

func (r blockRotation) inverse() blockRotation { return blockRotation{r.on.conj(), r.below.neg()} }

// apply multiplies z by r from the right (on the column axis) or by rᴴ from the left.
func (r blockRotation) apply(z number, axis int) number {
	if axis == rowAxis {
		r = blockRotation{r.on.adjoint(), r.below.transposed()}
	}
	return z.mul(r.on).add(z.shifted(axis, -1).mul(r.below)).sub(z.mul(r.below).shifted(axis, 1))
}

// bothSides is rᴴ·z·r.
func (r blockRotation) bothSides(z number) number { return r.apply(r.apply(z, columnAxis), rowAxis) }

// rotationTo turns the blocks that start at marked places, so that their first basis vectors are along (x, y).
func rotationTo(x number, y, starts tensor) blockRotation {
	length := hypot(x.abs(), y)
	x = x.over(length)
	return blockRotation{x.scalar(1).inBlocks(starts, x, x.conj()), number{re: y.Div(length).Unless(starts.Not(), 0)}}
}

// inBlocks replaces two entries of a row for each marked place, with the two that are given for that place.
func (z number) inBlocks(starts tensor, first, second number) number {
	return z.unless(starts, first).unless(starts.Pad(columnAxis, 1, -1, 0), second.shifted(columnAxis, 1))
}

// levelled makes the two diagonal entries equal in each block whose eigenvalues are complex.
func (blocks blockDiagonal) levelled() (blockDiagonal, blockRotation) {
	values, _ := blocks.triangularised()
	gap := blocks.on.sub(blocks.on.shifted(columnAxis, -1)).re
	starts := values.im.Gt(0).And(gap.Eq(0).Not())
	// A rotation keeps the skew part of a block, and turns its symmetric part by twice the angle.
	sum, skew := blocks.above.add(blocks.below).re, blocks.above.sub(blocks.below).re
	turned, mean := onSideOf(hypot(sum, gap), sum), number{re: values.re}
	return blockDiagonal{
		on:    blocks.on.inBlocks(starts, mean, mean),
		above: blocks.above.unless(starts, number{re: turned.Add(skew).Mul(0.5)}),
		below: blocks.below.unless(starts, number{re: turned.Sub(skew).Mul(0.5)}),
	}, rotationTo(number{re: onSideOf(turned.Add(sum), sum)}, onSideOf(gap, sum).Neg(), starts)
}

// split makes each block whose eigenvalues are real triangular.
func (blocks blockDiagonal) split() (blockDiagonal, blockRotation) {
	values, turn := blocks.triangularised()
	isReal := values.im.Eq(0)
	blocks.on, blocks.below = number{re: values.re}, blocks.below.masked(isReal, 0)
	return blocks, blockRotation{number{re: turn.on.re.Unless(isReal.Not(), 1)}, turn.below.masked(isReal.Not(), 0)}
}
