package compose

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// MatMul is NumPy's matmul.
func (b Builder) MatMul(x, y *ir.Value) *ir.Value {
	Require(x.DType, array.Number)
	if x.Rank() == 0 || y.Rank() == 0 {
		fail("needs vectors or matrices: multiply by a scalar with Mul")
	}
	inner := max(y.Rank()-2, 0)
	if pair := []*ir.Value{x, y}; b.AnyOpen(pair...) {
		b.Lengths().Match(pair, open.Axis{Of: 0, Axis: x.Rank() - 1}, open.Axis{Of: 1, Axis: inner})
		x, y = pair[0], pair[1]
	}
	if columns, rows := x.Shape[x.Rank()-1], y.Shape[inner]; columns != rows {
		fail("the left operand has %d columns but the right has %d rows", columns, rows)
	}
	if x.Rank() == 1 || y.Rank() <= 2 {
		return b.Op(ir.Dot, ir.DotSpec{LeftContract: []int{x.Rank() - 1}, RightContract: []int{inner}}, x, y)
	}
	if n := y.Rank(); x.Rank() == 2 { // one product, with no copy of x for each of y's matrices
		return b.MoveAxis(b.Op(ir.Dot, ir.DotSpec{LeftContract: []int{1}, RightContract: []int{inner}}, x, y), 0, n-2)
	}
	x, y = b.sameBatch(x, y)
	n := x.Rank() - 2
	return b.Op(ir.Dot, ir.DotSpec{LeftBatch: ir.Axes(n), RightBatch: ir.Axes(n), LeftContract: []int{n + 1}, RightContract: []int{n}}, x, y)
}

// sameBatch broadcasts two stacks of matrices against each other.
func (b Builder) sameBatch(x, y *ir.Value) (_, _ *ir.Value) {
	m, n := x.Rank()-2, y.Rank()-2
	left, right := b.Lengths().Dims(x), b.Lengths().Dims(y)
	batch := b.commonDims(left[:m], right[:n])
	return b.broadcastTo(x, slices.Concat(batch, left[m:])), b.broadcastTo(y, slices.Concat(batch, right[n:]))
}

// system checks a·x = rhs, where rhs is a vector or matrices, and solves it with solve.
func (b Builder) system(a, rhs *ir.Value, solve func(a, rhs *ir.Value) *ir.Value) *ir.Value {
	Require(a.DType, array.Inexact)
	if rhs.Rank() == 1 {
		return b.Squeeze(b.system(a, b.ExpandDims(rhs, -1), solve), -1)
	}
	if n := a.Rank(); n < 2 || rhs.Rank() < 2 || a.Shape[n-1] != a.Shape[n-2] || a.Shape[n-1] != rhs.Shape[rhs.Rank()-2] {
		fail("needs square matrices, and a right-hand side with as many rows")
	}
	return solve(b.sameBatch(a, rhs))
}

// SolveTriangular solves a·x = rhs from the lower or the upper triangle of a.
func (b Builder) SolveTriangular(a, rhs *ir.Value, lower bool) *ir.Value {
	return b.system(a, rhs, func(a, rhs *ir.Value) *ir.Value {
		return b.Op(ir.TriangularSolve, ir.SolveSpec{Left: true, Lower: lower}, a, rhs)
	})
}

// Solve solves a·x = rhs by LU factorisation with partial pivoting.
func (b Builder) Solve(a, rhs *ir.Value) *ir.Value {
	return b.system(a, rhs, func(a, rhs *ir.Value) *ir.Value {
		if rhs.Len() == 0 {
			return rhs
		}
		lu := b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.LU}, []*ir.Value{a})
		rhs = b.TakeAlong(rhs, -2, b.ExpandDims(b.PivotOrder(lu[1]), -1))
		rhs = b.Op(ir.TriangularSolve, ir.SolveSpec{Left: true, Lower: true, UnitDiagonal: true}, lu[0], rhs)
		return b.Op(ir.TriangularSolve, ir.SolveSpec{Left: true}, lu[0], rhs)
	})
}

// PivotOrder turns a sequence of row swaps into the order in which they leave the rows.
func (b Builder) PivotOrder(pivots *ir.Value) *ir.Value {
	last := pivots.Rank() - 1
	return b.For(pivots.Shape[last], []*ir.Value{b.positions(pivots, last), pivots}, func(i *ir.Value, s []*ir.Value) []*ir.Value {
		order, pivots := s[0], s[1]
		here := b.Splat(i, ir.With(pivots.Shape, last, 1))
		there, rows := b.TakeAlong(pivots, last, here), b.positions(order, last)
		swapped := b.Where(b.Eq(rows, there), b.TakeAlong(order, last, here), order)
		return []*ir.Value{b.Where(b.Eq(rows, here), b.TakeAlong(order, last, there), swapped), pivots}
	})[0]
}
