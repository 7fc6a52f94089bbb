package decompose

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// Balancing is LAPACK's gebal, but each round treats all rows at once.

// isolate reorders the rows and columns of a so that as many as can be form triangles at its two ends.
// Their eigenvalues then come out exactly. It also returns a column with the old indices, and one that marks the middle.
func (l *lowering) isolate(a number) (permuted number, order, middle tensor) {
	n, i, j := a.rows(), a.rowIndex(), a.columnIndex()
	linked := a.isZero().Or(i.Eq(j)).Not()
	// A key is 0 in the middle. The earlier that an index leaves it, the further out it goes.
	keys := number{re: expand(l.index(0), []int{a.shape()[batchAxis], n, 1})}
	keys = l.whileAny([]number{{re: l.index(n)}, keys}, func(state []number) tensor { return state[0].re.Gt(0) }, func(state []number) []number {
		distance, keys, rest := state[0].re, state[1].re, state[1].re.Eq(0)
		links := linked.And(rest).And(number{re: rest}.transposed().re)
		toEnd := links.ReduceKeeping(ir.Or, columnAxis).Not().And(rest)
		toStart := links.ReduceKeeping(ir.Or, rowAxis).Reshape(keys.Shape...).Not().And(rest)
		return []number{{re: distance.Sub(1).Unless(anywhere(toEnd.Or(toStart)).Not(), 0)}, {re: keys.Unless(toStart, distance.Neg()).Unless(toEnd, distance)}}
	})[1]
	isTriangle := linked.And(i.Gt(j)).ReduceKeeping(ir.Or, rowAxis, columnAxis).Not()
	sorted := l.Sort(rowAxis, keys.re.Unless(isTriangle, 1).Value, keys.re.Full(0).Add(i).Value)
	order = l.Expr(sorted[1])
	return a.pick(rowAxis, order).pick(columnAxis, number{re: order}.transposed().re), order, l.Expr(sorted[0]).Eq(0)
}

// balance returns D⁻¹aD, each of whose middle rows is about as large as its column, and D's diagonal as a column.
// That holds powers of two, so nothing is rounded.
func (l *lowering) balance(a number, middle tensor) (number, tensor) {
	const (
		mostRounds = 100
		tolerated  = 7.0 / 3 // Up to this ratio, a factor of 2 would not shrink a row and its column by LAPACK's 5%.
		mostWeight = 0x1p500
	)
	inside := number{re: middle}
	sizes := number{re: a.size1().Unless(middle.And(inside.transposed().re).Not(), 0)}
	start := []number{{re: l.index(mostRounds)}, {re: a.re.Slice(columnAxis, 0, 1).Full(1)}}
	weights := l.whileAny(start, func(state []number) tensor { return state[0].re.Gt(0) }, func(state []number) []number {
		w := state[1]
		rows := sizes.mul(w.transposed()).sum(columnAxis).div(w).re
		columns := sizes.mul(w.scalar(1).div(w)).sum(rowAxis).transposed().mul(w).re
		uneven := rows.Max(columns).Gt(rows.Min(columns).Mul(tolerated)).And(rows.Min(columns).Gt(0))
		// All indices move at once, so each goes only half of the way.
		moved := w.re.Mul(rows.Sqrt().Div(columns.Sqrt()).Sqrt()).Min(mostWeight).Max(1 / mostWeight)
		return []number{{re: state[0].re.Sub(1).Unless(anywhere(uneven).Not(), 0)}, {re: w.re.Unless(uneven, moved)}}
	})[1]
	weights.re = powerOfTwoIn(weights.re.Mul(math.Sqrt2))
	return a.mul(weights.transposed().mul(weights.scalar(1).div(weights))), weights.re
}
