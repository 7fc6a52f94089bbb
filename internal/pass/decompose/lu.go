package decompose

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// lu gives the packed factors and the row that each step exchanged with its own.
// It pivots as LAPACK does: on the first entry with the largest |re|+|im|. It skips a column of zeros.
func (l *lowering) lu(a number) []number {
	m, n := a.rows(), a.columns()
	if isSmall(a) {
		return l.smallLU(a)
	}
	packed, pivots, first := a.blank(m, n), l.integers(a, min(m, n), 1), 0
	var strips []luStrip
	for _, width := range stages(min(m, n)) {
		s := l.luStage(a, width)
		packed = packed.withBlock(first, first, s.top)
		pivots = pivots.withBlock(first, 0, number{re: s.pivots.re.Add(first)})
		rest := s.order.from(rowAxis, width).re
		a = a.pick(rowAxis, rest).from(columnAxis, width).sub(s.left.pick(rowAxis, rest).matmul(s.top.from(columnAxis, width)))
		strips, first = append(strips, s), first+width
	}

	// Later stages reorder the rows of earlier ones, so the multipliers are put in place from the last stage back.
	var later number
	for i, s := range slices.Backward(strips) {
		width := s.top.rows()
		first -= width
		rest := s.order.from(rowAxis, width)
		if i < len(strips)-1 {
			rest = rest.pick(rowAxis, later.re)
		}
		packed = packed.withBlock(first+width, first, s.left.pick(rowAxis, rest.re))
		later = s.order.slice(rowAxis, 0, width).concat(rowAxis, rest)
	}
	return []number{packed, pivots}
}

// luStrip is what one stage makes of the matrix that is left.
type luStrip struct {
	top    number // the first rows of the packed factors
	left   number // the multipliers, with their rows in the matrix's own order
	order  number // a column that lists the rows as the exchanges leave them
	pivots number
}

// luStage is Crout's method for the first columns of a, and as many rows. It moves no rows, and keeps track of their order.
func (l *lowering) luStage(a number, steps int) luStrip {
	m, n, width := a.rows(), a.columns(), min(steps, panelWidth)
	columns := a.slice(columnAxis, 0, steps).transposed()
	inOrder := number{re: l.integers(a, 1, m).re.Add(columns.columnIndex())}
	start := []number{a.blank(steps, m), a.blank(steps, n), inOrder, inOrder, l.integers(a, steps, 1)}
	end := l.byPanels(steps, width, start, func(first tensor, state []number) []number {
		multipliers, upper, places := state[0], state[1], state[2]
		panel := columns.window(rowAxis, first, width).sub(multipliers.combine(upper.window(columnAxis, first, width)))
		done := l.luPanel(panel.masked(places.re.Lt(first), 0), first, state[2:])
		panel, chosen := done[0], done[2].window(columnAxis, first, width).re
		rows := a.pick(rowAxis, number{re: chosen}.transposed().re).sub(upper.combine(multipliers.pick(columnAxis, chosen)))
		rows = substitution{l, true, true}.rows(panel.pick(columnAxis, chosen).transposed(), rows)
		return append([]number{multipliers.put(rowAxis, first, panel), upper.put(rowAxis, first, rows)}, done[1:]...)
	})
	left, upper, order := end[0].transposed(), end[1], end[3].transposed()
	// The panels hold their own blocks of U, with the very pivots that were divided by.
	corner := left.pick(rowAxis, order.slice(rowAxis, 0, steps).re)
	panelEnd := corner.rowIndex().Div(width).Add(1).Mul(width)
	corner = corner.unless(corner.columnIndex().Ge(panelEnd), upper.slice(columnAxis, 0, steps))
	return luStrip{top: upper.withBlock(0, 0, corner), left: left, order: order, pivots: end[4]}
}

// luPanel eliminates within a panel, which is transposed so that its long side is contiguous.
// It carries on three lists: the place of each row, the row in each place, and the pivots.
func (l *lowering) luPanel(panel number, first tensor, lists []number) []number {
	return l.loop(panel.rows(), append([]number{panel}, lists...), func(step tensor, state []number) []number {
		panel, places, order, k := state[0], state[1].re, state[2], first.Add(step)
		column := panel.at(rowAxis, step)
		size := column.pivotSize().Unless(places.Lt(k), -2)
		p := places.Unless(size.Eq(size.ReduceKeeping(ir.Max, columnAxis)).Not(), math.MaxInt32).ReduceKeeping(ir.Min, columnAxis)
		chosen, j := order.pick(columnAxis, p), order.columnIndex()
		order = order.unless(j.Eq(p), order.at(columnAxis, k)).unless(j.Eq(k), chosen)
		places = places.Unless(places.Eq(k), p).Unless(places.Eq(p), k)

		pivotRow, i := panel.pick(columnAxis, chosen.re), panel.rowIndex()
		multipliers := column.overPivot(pivotRow.at(rowAxis, step))
		eliminated := panel.sub(multipliers.mul(pivotRow)).unless(i.Eq(step), multipliers)
		panel = panel.unless(places.Gt(k).And(i.Ge(step)), eliminated)
		return []number{panel, {re: places}, order, state[3].put(rowAxis, k, number{re: p})}
	})
}

// pivotSize ranks the candidates for a pivot. NaN is the least.
func (z number) pivotSize() tensor {
	size := z.size1()
	return size.Unless(size.IsNaN(), -1)
}

func (z number) overPivot(pivot number) number { return z.div(pivot).unless(pivot.isZero(), z) }

// integers returns Int32 zeros, with a matrix for each of z's.
func (l *lowering) integers(z number, rows, columns int) number {
	return number{re: l.Expr(l.Full(array.Of(array.Int32, z.shape()[batchAxis], rows, columns), 0))}
}

// smallLU exchanges two rows and updates the whole matrix in each trip.
func (l *lowering) smallLU(a number) []number {
	steps := min(a.rows(), a.columns())
	return l.loop(steps, []number{a, l.integers(a, steps, 1)}, func(k tensor, state []number) []number {
		a := state[0]
		i, j, column := a.rowIndex(), a.columnIndex(), a.at(columnAxis, k)
		size := column.pivotSize().Unless(i.Lt(k), -2)
		p := firstRow(size.Eq(size.ReduceKeeping(ir.Max, rowAxis)))

		pivotRow, displaced := a.pick(rowAxis, p), a.at(rowAxis, k)
		multipliers := column.unless(i.Eq(p), displaced.at(columnAxis, k)).overPivot(pivotRow.at(columnAxis, k))
		below := a.unless(i.Eq(p), displaced)
		below = below.unless(j.Gt(k), below.sub(multipliers.mul(pivotRow))).unless(j.Eq(k), multipliers)
		return []number{a.unless(i.Eq(k), pivotRow).unless(i.Gt(k), below), state[1].put(rowAxis, k, number{re: p})}
	})
}
