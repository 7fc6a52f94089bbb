package decompose

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// cholesky returns the upper triangle U for which UᴴU is a, of which it reads the upper triangle.
// A matrix that is not positive definite gives only NaN.
func (l *lowering) cholesky(a number) number {
	n := a.rows()
	if n == 0 {
		return a
	}
	// The method is left-looking: each stage first subtracts what all earlier rows of the factor contribute.
	factor, first := a.blank(n, n), 0
	for _, width := range stages(n) {
		strip := a.block(first, first+width, first, n)
		if first > 0 {
			above := factor.block(0, first, first, n)
			strip = strip.sub(above.combine(above.slice(columnAxis, 0, width).conj()))
		}
		factor = factor.withBlock(first, first, l.choleskyRows(strip, l.index(0)))
		first += width
	}
	failed := factor.mainDiagonal().re.Gt(0).Not().ReduceKeeping(ir.Or, columnAxis)
	return factor.masked(failed, math.NaN())
}

// choleskyRows computes some rows of the factor, whose diagonal starts at a column.
func (l *lowering) choleskyRows(a number, diagonal tensor) number {
	width := panelOf(a.rows())
	return l.byPanels(a.rows(), width, []number{a.blank(a.rows(), a.columns())}, func(first tensor, state []number) []number {
		factor, k := state[0], diagonal.Add(first)
		rows := a.window(rowAxis, first, width).sub(factor.combine(factor.window(columnAxis, k, width).conj()))
		if width > 1 {
			return []number{factor.put(rowAxis, first, l.choleskyRows(rows, k))}
		}
		root, j := number{re: rows.re}.at(columnAxis, k).re.Sqrt(), a.columnIndex()
		return []number{factor.put(rowAxis, first, rows.over(root).unless(j.Eq(k), number{re: root}).masked(j.Lt(k), 0))}
	})[0]
}
