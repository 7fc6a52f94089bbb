package decompose

import (
	"math"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Jacobi's method, in Brent and Luk's parallel order: each round rotates column i
// with column n/2+i, for all i at once, and then reseats the columns as players
// in a round-robin tournament. After a sweep of n-1 rounds all have met and are
// back in place. An odd n gains a column of zeros, which is never rotated.
//
// The thousands of rotations would cost a float32 several bits, so they are all in float64.

const (
	// maxSweeps is far more than the method needs, which converges quadratically.
	maxSweeps = 60
	// vanishing is the size, beside a matrix's largest entry, below which products would underflow.
	vanishing = 1e-150
)

// negligible is the relative size of an entry that is not worth a rotation.
func negligible(dtype array.DType) float64 {
	if dtype == array.Float64 {
		return 0x1p-52
	}
	return 0x1p-36
}

// rotation holds, in rows, the unitary matrices [[c, s], [-s̄, c]].
type rotation struct {
	c      tensor
	s      number
	needed tensor // where it is not the identity
}

// diagonalising returns the rotation J for which Jᴴ[[p, off], [off̄, q]]J is diagonal.
func diagonalising(p, q tensor, off number, tolerance float64) rotation {
	size := off.abs()
	needed := size.Gt(p.Mul(q).Abs().Sqrt().Mul(tolerance).Max(vanishing))
	gap := q.Sub(p).Mul(0.5)
	reach := onSideOf(gap.Abs().Add(gap.Square().Add(size.Square()).Sqrt()), gap)
	tan := off.over(reach).masked(needed.Not(), 0)
	c := size.Like(1).Div(tan.squaredAbs().Add(1).Sqrt())
	return rotation{c, tan.times(c), needed}
}

func (z number) halves(axis int) (first, second number) {
	n := z.shape()[axis]
	return z.slice(axis, 0, n/2), z.slice(axis, n/2, n)
}

// rotate multiplies z by J from the right (on the column axis) or by Jᴴ from the left.
func (r rotation) rotate(z number, axis int) number {
	c, s := number{re: r.c}, r.s
	if axis == rowAxis {
		c, s = c.transposed(), s.transposed().conj()
	}
	x, y := z.halves(axis)
	return x.mul(c).sub(y.mul(s.conj())).concat(axis, x.mul(s).add(y.mul(c)))
}

// reseat keeps the first player in place and moves all others one seat round the table.
func (z number) reseat(axis int) number {
	half := z.shape()[axis] / 2
	if half < 2 {
		return z
	}
	runs := [][2]int{{0, 1}, {half, half + 1}, {1, half - 1}, {half + 1, 2 * half}, {half - 1, half}}
	return z.each(func(x tensor) tensor {
		return x.Wrap(x.Builder.Concat(axis, ir.Each(runs, func(run [2]int) *ir.Value { return x.Slice(axis, run[0], run[1]).Value })...))
	})
}

// sweeps repeats a round on matrices of n columns until a whole sweep has rotated nothing.
func (l *lowering) sweeps(n int, matrices []number, round func([]number) ([]number, rotation)) []number {
	twoParts := ir.Each(matrices, number.isComplex)
	start := append([]*ir.Value{l.Scalar(array.Int32, maxSweeps)}, parts(matrices)...)
	end := l.While(start, func(state []*ir.Value) *ir.Value { return l.Expr(state[0]).Gt(0).Value }, func(state []*ir.Value) []*ir.Value {
		rotated := number{re: l.Expr(l.Scalar(array.Bool, 0))}
		swept := l.loop(n-1, append([]number{rotated}, l.regroup(state[1:], twoParts)...), func(_ tensor, state []number) []number {
			next, r := round(state[1:])
			return append([]number{{re: state[0].re.Or(r.needed.ReduceKeeping(ir.Or, ir.Axes(3)...).Reshape())}}, next...)
		})
		swept[0].re = l.Expr(state[0]).Sub(1).Unless(swept[0].re.Not(), 0) // the sweeps left
		return parts(swept)
	})
	return l.regroup(end[1:], twoParts)
}

// jacobiEigh rotates a Hermitian matrix until it is diagonal. It gives rising values, and their vectors.
func (l *lowering) jacobiEigh(a number, dtype array.DType) (values tensor, vectors number) {
	n, half := a.rows(), arith.CeilDiv(a.rows(), 2)
	start := []number{a.grow(rowAxis, 2*half).grow(columnAxis, 2*half), a.identity(n, 2*half)}
	end := l.sweeps(2*half, start, func(state []number) ([]number, rotation) {
		a := state[0]
		r := diagonalising(a.diagonal(0, 0, half).re, a.diagonal(half, half, half).re, a.diagonal(0, half, half), negligible(dtype))
		annihilated := a.rowIndex().Sub(a.columnIndex()).Abs().Eq(half)
		a = r.rotate(r.rotate(a, columnAxis), rowAxis).masked(annihilated, 0)
		return []number{a.reseat(rowAxis).reseat(columnAxis), r.rotate(state[1], columnAxis).reseat(columnAxis)}, r
	})
	values, order := l.sorted(end[0].diagonal(0, 0, n).re, ir.LT)
	return values, end[1].pick(columnAxis, order)
}

// jacobiSVD rotates a's columns until they are orthogonal; their lengths are then the singular values.
func (l *lowering) jacobiSVD(a number, dtype array.DType, leftColumns int, vectors bool) singular {
	m, n := a.rows(), a.columns()
	tolerance := negligible(dtype) * math.Sqrt(float64(m))
	start := []number{a.grow(columnAxis, n+n%2)}
	if vectors {
		start = append(start, a.identity(n, n+n%2))
	}
	end := l.sweeps(n+n%2, start, func(state []number) ([]number, rotation) {
		x, y := state[0].halves(columnAxis)
		r := diagonalising(x.squaredAbs().ReduceKeeping(ir.Add, rowAxis), y.squaredAbs().ReduceKeeping(ir.Add, rowAxis), x.conj().mul(y).sum(rowAxis), tolerance)
		return ir.Each(state, func(z number) number { return r.rotate(z, columnAxis).reseat(columnAxis) }), r
	})
	values, order := l.sorted(end[0].slice(columnAxis, 0, n).columnNorms(), ir.GT)
	if !vectors {
		return singular{values: values}
	}
	v := end[1].pick(columnAxis, order)
	phases := v.phases()

	// Unlike dividing by the lengths, QR gives an orthonormal U even where they are zero.
	factors := l.qr(end[0].pick(columnAxis, order).mul(phases))
	signs := factors[0].diagonal(0, 0, n).grow(columnAxis, leftColumns).re
	u := l.householderProduct(factors[0], factors[1], leftColumns).each(func(x tensor) tensor { return onSideOf(x, signs) })
	return singular{values, u, v.mul(phases)}
}
