package decompose

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The eigenproblem of a general matrix, by the QR algorithm with one shift at a time, in complex128.
const (
	epsilon         = 0x1p-52
	stepsPerRow     = 60 // About three are usual.
	balancingRounds = 40
)

// Schur is the complex gees, unsorted. It gives the triangle, the vectors, the eigenvalues and whether it failed.
func Schur(l *lowering, args []number) []number {
	a, scale := args[0].normalised()
	t, q, failed := l.schur(a)
	t = t.times(scale)
	return []number{t, q, t.mainDiagonal(), {re: failed}}
}

// Eig is geev. It gives the eigenvalues, the left and the right eigenvectors, and whether it failed.
func Eig(l *lowering, args []number) []number {
	a, scale := args[0].normalised()
	a, weights := l.balance(a)
	a, rescale := a.normalised()
	t, q, failed := l.schur(a)
	values := t.mainDiagonal()
	if !a.isComplex() {
		values = values.inConjugatePairs()
	}
	left := q.matmul(l.triangleVectors(t.adjoint().flipped()).flipped()).over(weights)
	right := q.matmul(l.triangleVectors(t)).times(weights)
	return []number{values.times(rescale).times(scale), left.unitColumns(), right.unitColumns(), {re: failed}}
}

// balance returns D⁻¹aD, each of whose rows is about as long as its column, and D's diagonal as a column.
func (l *lowering) balance(a number) (number, tensor) {
	ones := number{re: a.re.Slice(columnAxis, 0, 1).Full(1)}
	end := l.loop(balancingRounds, []number{a, ones}, func(_ tensor, state []number) []number {
		rows, columns := state[0].transposed().columnNorms(), state[0].columnNorms()
		// All indices move at once, so each goes only half of the way.
		d := number{re: rows.Sqrt().Div(columns.Sqrt()).Sqrt().Unless(rows.Min(columns).Eq(0), 1)}
		return []number{state[0].mul(d.div(d.transposed())), state[1].mul(d.transposed())}
	})
	return end[0], end[1].re
}

// schur returns a triangle t and a unitary q with a = q t qᴴ. The largest entry of a is near 1.
func (l *lowering) schur(a number) (t, q number, failed tensor) {
	n, i, j := a.rows(), a.rowIndex(), a.columnIndex()
	reduced := Hessenberg(l, []number{a})
	q = l.loop(n-1, []number{a.identity(n, n)}, func(step tensor, q []number) []number {
		k := step.SubtractFrom(n - 2)
		return []number{q[0].reflect(reduced[0].at(columnAxis, k), k.Add(1), reduced[1].at(rowAxis, k))}
	})[0].complex()
	t = reduced[0].masked(i.Gt(j.Add(1)), 0).complex().deflated()
	if n > 1 {
		end := l.While(append([]*ir.Value{l.Scalar(array.Int32, 0)}, parts([]number{t, q})...), func(state []*ir.Value) *ir.Value {
			unfinished := l.regroup(state[1:], []bool{true})[0].lastCoupled().ReduceKeeping(ir.Max, batchAxis).Reshape().Gt(0)
			return unfinished.And(l.Expr(state[0]).Lt(stepsPerRow * n)).Value
		}, func(state []*ir.Value) []*ir.Value {
			step, matrices := l.Expr(state[0]), l.regroup(state[1:], []bool{true, true})
			t, q := l.shiftedStep(matrices[0], matrices[1], step.Do(ir.Rem, 10).Eq(9))
			return append([]*ir.Value{step.Add(1).Value}, parts([]number{t.deflated(), q})...)
		})
		matrices := l.regroup(end[1:], []bool{true, true})
		t, q = matrices[0], matrices[1]
	}
	return t, q, t.lastCoupled().Gt(0).Or(a.isFinite().Not().ReduceKeeping(ir.Or, rowAxis, columnAxis))
}

// deflated clears the negligible entries below the diagonal.
func (z number) deflated() number {
	sizes := number{re: z.mainDiagonal().abs()}
	limit := sizes.add(sizes.transposed()).re.Max(1.0 / 64).Mul(epsilon)
	return z.masked(z.rowIndex().Gt(z.columnIndex()).And(z.squaredAbs().Gt(limit.Square()).Not()), 0)
}

// lastCoupled is the last row with an entry left of the diagonal, or 0.
func (z number) lastCoupled() tensor {
	i := z.rowIndex()
	return i.Unless(i.Gt(z.columnIndex()).Not().Or(z.isZero()), 0).ReduceKeeping(ir.Max, rowAxis, columnAxis)
}

// shiftedStep factors a Hessenberg matrix, less a shift, as QR and multiplies the factors the other way round.
// The shift is the eigenvalue of the last coupled 2×2 block that is nearer its corner, or is off it to break a cycle.
func (l *lowering) shiftedStep(h, q number, exceptional tensor) (number, number) {
	n, i, j, last := h.rows(), h.rowIndex(), h.columnIndex(), h.lastCoupled()
	entry := func(up, left int) number {
		return h.masked(i.Eq(last.Sub(up)).And(j.Eq(last.Sub(left))).Not(), 0).sum(rowAxis).sum(columnAxis)
	}
	corner, coupling := entry(0, 0), entry(0, 1).mul(entry(1, 0))
	gap := entry(1, 1).sub(corner).times(0.5)
	root := gap.mul(gap).add(coupling).sqrt()
	reach := gap.add(root.unless(gap.mul(root.conj()).re.Lt(0), root.neg()))
	shift := corner.sub(coupling.div(reach).masked(reach.isZero(), 0))
	kick := entry(0, 1).abs()
	shift = shift.unless(exceptional, corner.add(number{kick.Mul(0.75), kick.Mul(0.4)}))
	shifts := shift.masked(i.Eq(j).And(last.Ge(i)).And(last.Gt(0)).Not(), 0)

	// turn multiplies slices k and k+1 by [[c̄, s̄], [-s, c]].
	turn := func(z number, axis int, k tensor, c, s number) number {
		x, y := z.at(axis, k), z.at(axis, k.Add(1))
		return z.put(axis, k, x.mul(c.conj()).add(y.mul(s.conj()))).put(axis, k.Add(1), y.mul(c).sub(x.mul(s)))
	}
	factored := l.loop(n-1, []number{h.sub(shifts), h.blank(n, 1), h.blank(n, 1)}, func(k tensor, state []number) []number {
		x, y := state[0].at(rowAxis, k).at(columnAxis, k), state[0].at(rowAxis, k.Add(1)).at(columnAxis, k)
		length := hypot(x.abs(), y.abs())
		c, s := x.over(length).unless(y.isZero(), x.scalar(1)), y.over(length).masked(y.isZero(), 0)
		return []number{turn(state[0], rowAxis, k, c, s), state[1].put(rowAxis, k, c), state[2].put(rowAxis, k, s)}
	})
	end := l.loop(n-1, []number{factored[0].masked(i.Gt(j), 0), q}, func(k tensor, state []number) []number {
		c, s := factored[1].at(rowAxis, k).conj(), factored[2].at(rowAxis, k).conj()
		return ir.Each(state, func(z number) number { return turn(z, columnAxis, k, c, s) })
	})
	return end[0].add(shifts), end[1]
}

// inConjugatePairs makes each of a row of a real matrix's eigenvalues exactly real, or the conjugate of another.
func (z number) inConjugatePairs() number {
	others := z.transposed()
	distance := others.sub(z.conj()).abs()
	nearest := distance.ReduceKeeping(ir.Min, rowAxis)
	partner := others.masked(others.rowIndex().Eq(firstRow(distance.Eq(nearest))).Not(), 0).sum(rowAxis)
	isReal := nearest.Ge(z.im.Abs()).Or(z.im.Abs().Lt(epsilon * float64(z.columns())))
	return z.unless(z.im.Lt(0), partner.conj()).unless(isReal, number{re: z.re})
}

// triangleVectors finds the eigenvectors of an upper triangle, a row at a time from the last.
func (l *lowering) triangleVectors(t number) number {
	n, values := t.rows(), t.mainDiagonal()
	return l.loop(n-1, []number{t.identity(n, n)}, func(step tensor, state []number) []number {
		x, k := state[0], step.SubtractFrom(n-2)
		gap := values.sub(values.at(columnAxis, k))
		row := t.at(rowAxis, k).transposed().mul(x).sum(rowAxis).div(gap.unless(gap.abs().Lt(epsilon), t.scalar(epsilon)))
		row = x.at(rowAxis, k).unless(t.columnIndex().Gt(k), row)
		return []number{x.put(rowAxis, k, row).over(row.abs().Max(1))} // Repeated eigenvalues would overflow.
	})[0]
}

// unitColumns scales each column to length 1, with its largest entry real and positive.
func (z number) unitColumns() number {
	size := z.abs()
	largest := z.masked(z.rowIndex().Eq(firstRow(size.Eq(size.ReduceKeeping(ir.Max, rowAxis)))).Not(), 0).sum(rowAxis)
	z = z.div(largest)
	return z.over(z.columnNorms())
}
