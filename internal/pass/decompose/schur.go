package decompose

import (
	"github.com/weft/weft/internal/ir"
)

// Schur is gees, unsorted. It gives the Schur form, the vectors, the eigenvalues and whether it failed.
// The form of a real matrix has a block of two rows for each conjugate pair, with equal entries on its diagonal.
func Schur(l *lowering, args []number) []number {
	a, scale := args[0].normalised()
	a, order, _ := l.isolate(a)
	form := l.schur(a, true)
	values := form.on
	if !a.isComplex() {
		form = form.rotated(form.levelled())
		values, _ = form.triangularised()
		form = form.rotated(form.split())
	}
	offset := a.columnIndex().Sub(a.rowIndex())
	t := form.t.masked(offset.Lt(0), 0).unless(offset.Eq(0), form.on).unless(offset.Eq(-1), form.below)
	t = t.unless(offset.Eq(1).And(form.below.transposed().isZero().Not()), form.above.transposed())
	return []number{t.times(scale), l.restoreRows(form.q, order), values.times(scale), {re: form.failed}}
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
		basis = l.householderProduct(reduced[0].block(1, n, 0, n-1), reduced[1], n-1).bordered(1).adjoint()
	}
	blocks, basis, failed := l.francis(reduced[0].masked(a.rowIndex().Gt(a.columnIndex().Add(1)), 0), basis)
	form := schurForm{blockDiagonal: blocks, failed: failed.Or(broken)}
	if vectors { // Two products cost less than keeping up all of t in each sweep.
		form.q = basis.adjoint()
		form.t = basis.matmul(a).matmul(form.q)
	}
	return form
}

// rotated changes the basis of a real Schur form, so that it has other blocks.
func (form schurForm) rotated(blocks blockDiagonal, turn blockRotation) schurForm {
	return schurForm{blocks, turn.bothSides(form.t), turn.apply(form.q, columnAxis), form.failed}
}
