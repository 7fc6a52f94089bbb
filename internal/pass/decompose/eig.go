package decompose

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// eig is LAPACK's geev, in float64: it balances a matrix, finds its Schur form, and then the vectors of that triangle.
func (l *lowering) eig(a number, spec ir.LinalgSpec) []number {
	if a.re.Len() == 0 {
		return []number{a.blank(1, a.rows()), a, a}
	}
	a, scale := a.normalised()
	a, order, middle := l.isolate(a)
	a, weights := l.balance(a, middle)
	a, rescale := a.normalised()
	form := l.schur(a, spec.Vectors)
	values, t := form.on, form.t
	var turn blockRotation
	if !a.isComplex() {
		values, turn = form.triangularised()
	}
	results := []number{values.times(rescale).times(scale)}
	// finish takes the vectors of the triangle back to those of the matrix.
	finish := func(x number, weights tensor) number {
		if a.isComplex() {
			return l.restoreRows(form.q.matmul(x).times(weights), order).withPositivePeaks().unitColumns()
		}
		x = l.restoreRows(form.q.matmul(turn.inverse().apply(x, rowAxis)).times(weights), order).withPositivePeaks()
		x = number{x.re, x.im.Unless(values.im.Eq(0), 0)}.unitColumns()
		return x.unless(values.im.Lt(0), x.conj().shifted(columnAxis, 1))
	}
	if spec.Vectors {
		if !a.isComplex() {
			t = turn.bothSides(t)
		}
		results = append(results, finish(l.triangleVectors(t, values), weights))
	}
	if spec.Vectors && spec.Full {
		results = append(results, finish(l.triangleVectors(t.adjoint().flipped(), values.conj().flipped()).flipped(), weights.Like(1).Div(weights)))
	}
	return ir.Each(results, func(z number) number { return z.masked(form.failed, math.NaN()) })
}

// triangleVectors finds the eigenvectors of an upper triangle whose diagonal is a row of values.
// They are a triangle too, which grows from its last corner by stages.
func (l *lowering) triangleVectors(t, values number) number {
	n, x := t.rows(), t.blank(0, 0)
	t = t.masked(t.rowIndex().Ge(t.columnIndex()), 0)
	for _, height := range stagesUnlessSmall(t, n) {
		first := n - x.rows() - height
		x = x.each(func(x tensor) tensor { return x.Pad(rowAxis, height, 0, 0).Pad(columnAxis, height, 0, 0) })
		x = l.substituteInVectors(t.block(first, first+height, first, n), values.from(columnAxis, first), x)
	}
	return x
}

// substituteInVectors finds the first rows of the vectors x from as many rows of t, a panel at a time from the last.
func (l *lowering) substituteInVectors(t, values, x number) number {
	height, width := t.rows(), t.rows()
	if height%panelWidth == 0 {
		width = panelWidth
	}
	j, least := values.columnIndex(), values.size1().Mul(epsilon).Max(vanishing)
	return l.byPanels(height, width, []number{x}, func(done tensor, x []number) []number {
		first := done.SubtractFrom(height - width)
		strip, sums := t.window(rowAxis, first, width), t.blank(width, t.columns())
		if width < t.columns() {
			sums = strip.matmul(x[0])
		}
		// The rows of the panel hold sums until they are solved.
		end := l.loop(width, []number{sums, {re: values.re.Full(1)}}, func(step tensor, state []number) []number {
			r := step.SubtractFrom(width - 1)
			k := first.Add(r)
			gap := values.sub(values.at(columnAxis, k))
			row := state[0].at(rowAxis, r).div(gap.unless(gap.size1().Lt(least), number{re: least}))
			row = row.masked(j.Lt(k), 0).unless(j.Eq(k), row.scalar(1))
			panel := state[0].add(strip.at(columnAxis, k).mul(row)).unless(strip.rowIndex().Eq(r), row)
			shrink := least.Like(1).Div(row.size1().Max(1)) // Repeated eigenvalues would overflow.
			return []number{panel.times(shrink), state[1].times(shrink)}
		})
		return []number{x[0].mul(end[1]).put(rowAxis, first, end[0])}
	})[0]
}

// withPositivePeaks scales each column so that its first largest entry is real, positive and near 1.
func (z number) withPositivePeaks() number {
	z = z.mul(z.scalar(1).over(z.size1().ReduceKeeping(ir.Max, rowAxis)))
	squares := z.squaredAbs()
	isPeak := z.rowIndex().Eq(firstRow(squares.Eq(squares.ReduceKeeping(ir.Max, rowAxis))))
	z = z.mul(z.masked(isPeak.Not(), 0).sum(rowAxis).conj())
	return number{z.re, z.im.Unless(isPeak, 0)}
}

// unitColumns scales columns whose squares do not overflow to length 1.
func (z number) unitColumns() number {
	return z.mul(z.scalar(1).over(z.squaredAbs().ReduceKeeping(ir.Add, rowAxis).Sqrt()))
}
