package decompose

import (
	"github.com/weft/weft/internal/ir"
)

// Schur is the complex gees, unsorted. It gives the triangle, the vectors, the eigenvalues and whether it failed.
func Schur(l *lowering, args []number) []number {
	a, scale := args[0].normalised()
	a, order, _ := l.isolate(a)
	form := l.schur(a, true)
	i, j := a.rowIndex(), a.columnIndex()
	t := form.t.masked(i.Gt(j), 0).unless(i.Eq(j), form.on).times(scale)
	return []number{t, l.restoreRows(form.q, order), form.on.times(scale), {re: form.failed}}
}

// restoreRows undoes a reordering of z's rows.
func (l *lowering) restoreRows(z number, order tensor) number {
	return z.pick(rowAxis, l.Expr(l.ArgSort(order.Value, rowAxis)))
}

// schurForm says that a = q·t·qᴴ, where q is unitary. Only the part of t above its diagonal blocks counts.
type schurForm struct {
	blockDiagonal
	t, q   number
	failed tensor
}

// schur takes float64 matrices whose largest entries are near 1. It finds t and q only on request.
func (l *lowering) schur(a number, vectors bool) schurForm {
	n := a.rows()
	broken := a.isFinite().Not().ReduceKeeping(ir.Or, rowAxis, columnAxis)
	reduced := Hessenberg(l, []number{a.masked(broken, 0)})
	basis := a.blank(n, 0)
	if vectors {
		q := l.householderProduct(reduced[0].block(1, n, 0, n-1), reduced[1], n-1)
		q = q.each(func(x tensor) tensor { return x.Pad(rowAxis, 1, 0, 0).Pad(columnAxis, 1, 0, 0) })
		basis = q.unless(q.rowIndex().Add(q.columnIndex()).Eq(0), q.scalar(1)).adjoint()
	}
	blocks, basis, failed := l.francis(reduced[0].masked(a.rowIndex().Gt(a.columnIndex().Add(1)), 0), basis)
	form := schurForm{blockDiagonal: blocks, failed: failed.Or(broken)}
	if vectors { // Two products cost less than keeping up all of t in each sweep.
		form.q = basis.adjoint()
		form.t = basis.matmul(a).matmul(form.q)
	}
	return form
}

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

// shifted moves z's entries along an axis, and fills the gap with zeros.
func (z number) shifted(axis, by int) number {
	return z.each(func(x tensor) tensor { return x.Pad(axis, by, -by, 0) })
}

// blockRotation is the unitary matrix that makes the blocks of a real Schur form triangular.
// It has a row of diagonal entries, and a row of real ones below them. Those above are their negatives.
type blockRotation struct{ on, below number }

// triangularised gives the eigenvalues as a row, and the rotation that puts them on the diagonal.
func (blocks blockDiagonal) triangularised() (values number, turn blockRotation) {
	starts := blocks.below.isZero().Not()
	ends, corner := starts.Pad(columnAxis, 1, -1, 0), blocks.on.shifted(columnAxis, -1)
	first, second := blockValues(blocks.on, blocks.above, blocks.below, corner)
	values = blocks.on.unless(starts, first).unless(ends, second.shifted(columnAxis, 1))
	x := first.sub(corner) // (x, below) is the first value's eigenvector.
	length := hypot(x.abs(), blocks.below.re)
	x = x.over(length)
	turn.on = x.scalar(1).unless(starts, x).unless(ends, x.conj().shifted(columnAxis, 1))
	turn.below = blocks.below.over(length).masked(starts.Not(), 0)
	return values, turn
}

func (r blockRotation) inverse() blockRotation { return blockRotation{r.on.conj(), r.below.neg()} }

// apply multiplies z by r from the right (on the column axis) or by rᴴ from the left.
func (r blockRotation) apply(z number, axis int) number {
	if axis == rowAxis {
		r = blockRotation{r.on.adjoint(), r.below.transposed()}
	}
	return z.mul(r.on).add(z.shifted(axis, -1).mul(r.below)).sub(z.mul(r.below).shifted(axis, 1))
}
