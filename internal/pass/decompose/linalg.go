package decompose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The routines take stacks of matrices with these axes, and keep a vector as a
// row or a column. Each trip of their loops works on whole matrices, under
// masks, so that shapes are static and the program's size does not depend on them.
const (
	batchAxis = iota
	rowAxis
	columnAxis
)

func (l *lowering) linalg(op *ir.Op, args []number) []number {
	for i, z := range args {
		args[i] = z.asMatrices(op.Args[0].Rank() - 2)
		if z.re.DType.Size() < 4 {
			args[i] = args[i].convert(array.Float32)
		}
	}
	results := l.routine(op, args)
	for i, v := range op.Results {
		results[i] = results[i].convert(v.DType.Real()).reshape(v.Shape...)
		if isComplex(v) {
			results[i] = results[i].complex()
		}
	}
	return results[:len(op.Results)]
}

// asMatrices merges the leading axes into one, and makes vectors into columns.
func (z number) asMatrices(batchRank int) number {
	shape := append([]int{array.Count(z.shape()[:batchRank])}, z.shape()[batchRank:]...)
	if len(shape) == 2 {
		shape = append(shape, 1)
	}
	return z.reshape(shape...)
}

func (l *lowering) routine(op *ir.Op, args []number) []number {
	a := args[0]
	switch spec := op.Attr.(type) {
	case ir.CholeskySpec:
		if spec.Lower {
			return []number{l.cholesky(a)}
		}
		return []number{l.cholesky(a.transposed()).transposed()}
	case ir.SolveSpec:
		return []number{l.solve(spec, a, args[1])}
	}
	switch spec := op.Attr.(ir.LinalgSpec); spec.Routine {
	case ir.LU:
		return l.lu(a)
	case ir.QR:
		return l.qr(a)
	case ir.HouseholderProduct:
		return []number{l.householderProduct(a, args[1], a.columns())}
	case ir.Eigh:
		return l.eigh(a, spec.Lower)
	default:
		return l.svd(a, spec)
	}
}

func (z number) rows() int           { return z.shape()[rowAxis] }
func (z number) columns() int        { return z.shape()[columnAxis] }
func (z number) rowIndex() tensor    { return z.re.Iota(rowAxis) }
func (z number) columnIndex() tensor { return z.re.Iota(columnAxis) }
func (z number) transposed() number  { return z.transpose(batchAxis, columnAxis, rowAxis) }

// blank returns a stack of zeros like z, with matrices of another size.
func (z number) blank(rows, columns int) number {
	return z.each(func(x tensor) tensor { return expand(x.Like(0), []int{x.Shape[batchAxis], rows, columns}) })
}

// identity is like blank, with ones on the diagonal.
func (z number) identity(rows, columns int) number {
	z = z.blank(rows, columns)
	z.re = z.re.Unless(z.rowIndex().Eq(z.columnIndex()), 1)
	return z
}

// pick takes from each matrix the rows or columns that its row or column of indices lists.
func (z number) pick(axis int, indices tensor) number {
	batch, other := z.shape()[batchAxis], rowAxis+columnAxis-axis
	spec := ir.GatherSpec{
		Indexing: ir.Indexing{
			WindowAxes: []int{other}, CollapsedAxes: []int{axis}, IndexedAxes: []int{axis}, VectorAxis: 2,
			OperandBatchAxes: []int{batchAxis}, IndexBatchAxes: []int{batchAxis},
		},
		Sizes: ir.With([]int{min(batch, 1), 1, 1}, other, z.shape()[other]),
	}
	list := indices.Reshape(batch, indices.Shape[axis])
	return z.each(func(x tensor) tensor { return x.Wrap(x.Builder.Op(ir.Gather, spec, x.Value, list.Value)) })
}

// firstRow returns, for each column, the first row in which x holds, or 0.
func firstRow(x tensor) tensor {
	rows := x.Shape[rowAxis]
	first := x.Iota(rowAxis).Unless(x.Not(), rows).ReduceKeeping(ir.Min, rowAxis)
	return first.Unless(first.Eq(rows), 0)
}

// cholesky reads the lower triangle. A matrix that is not positive definite gives only NaN.
func (l *lowering) cholesky(a number) number {
	n := a.rows()
	failed := number{re: l.Expr(l.Full(array.Of(array.Bool, a.shape()[batchAxis], 1, 1), 0))}
	// The factor is built transposed, so that each trip writes a row.
	at := a.transposed()
	state := l.loop(n, []number{a.blank(n, n), failed}, func(k tensor, state []number) []number {
		factor, place := state[0], a.columnIndex()
		rest := at.at(rowAxis, k).sub(factor.mul(factor.at(columnAxis, k).conj()).sum(rowAxis))
		pivot := number{re: rest.re}.at(columnAxis, k).re
		root := pivot.Sqrt()
		row := rest.over(root).unless(place.Eq(k), number{re: root}).masked(place.Lt(k), 0)
		return []number{factor.put(rowAxis, k, row), {re: state[1].re.Or(pivot.Gt(0).Not())}}
	})
	return state[0].transposed().masked(state[1].re, math.NaN())
}

// solve substitutes one row of unknowns in each trip.
func (l *lowering) solve(spec ir.SolveSpec, a, b number) number {
	lower, n := spec.Lower, a.rows()
	if spec.Transpose && spec.Conjugate {
		a = a.conj()
	}
	if spec.Transpose == spec.Left {
		a, lower = a.transposed(), !lower
	}
	if !spec.Left { // xa = b means aᵀxᵀ = bᵀ
		b = b.transposed()
	}
	x := l.loop(n, []number{b.blank(n, b.columns())}, func(i tensor, state []number) []number {
		unknown := ir.GE
		if !lower {
			i, unknown = i.SubtractFrom(n-1), ir.LE
		}
		row := a.at(rowAxis, i).transposed()
		known := row.masked(row.rowIndex().Test(unknown, i), 0)
		rest := b.at(rowAxis, i).sub(known.mul(state[0]).sum(rowAxis))
		if !spec.UnitDiagonal {
			rest = rest.div(row.at(rowAxis, i))
		}
		return []number{state[0].put(rowAxis, i, rest)}
	})[0]
	if !spec.Left {
		return x.transposed()
	}
	return x
}

// lu pivots as LAPACK does: on the first entry with the largest |re|+|im|. It skips a column of zeros.
func (l *lowering) lu(a number) []number {
	steps := min(a.rows(), a.columns())
	pivots := number{re: l.Expr(l.Full(array.Of(array.Int32, a.shape()[batchAxis], steps, 1), 0))}
	return l.loop(steps, []number{a, pivots}, func(k tensor, state []number) []number {
		a := state[0]
		i, j, column := a.rowIndex(), a.columnIndex(), a.at(columnAxis, k)
		size := column.each(tensor.Abs).join(ir.Add)
		size = size.Unless(i.Lt(k).Or(size.IsNaN()), -1)
		p := firstRow(size.Eq(size.ReduceKeeping(ir.Max, rowAxis))).Max(k)

		pivotRow, displaced := a.pick(rowAxis, p), a.at(rowAxis, k)
		pivot := pivotRow.at(columnAxis, k)
		column = column.unless(i.Eq(p), displaced.at(columnAxis, k))
		multipliers := column.div(pivot).unless(pivot.isZero(), column)
		below := a.unless(i.Eq(p), displaced)
		below = below.unless(j.Gt(k), below.sub(multipliers.mul(pivotRow))).unless(j.Eq(k), multipliers)
		return []number{a.unless(i.Eq(k), pivotRow).unless(i.Gt(k), below), state[1].put(rowAxis, k, number{re: p})}
	})
}

// columnNorms does not overflow or underflow on the way.
func (z number) columnNorms() tensor {
	largest := z.each(tensor.Abs).join(ir.Max).ReduceKeeping(ir.Max, rowAxis)
	return z.over(largest.Unless(largest.Eq(0), 1)).squaredAbs().ReduceKeeping(ir.Add, rowAxis).Sqrt().Mul(largest)
}

// qr chooses reflectors as LAPACK does: R's diagonal is real, and of the sign opposite to the entry that it replaces.
func (l *lowering) qr(a number) []number {
	steps := min(a.rows(), a.columns())
	return l.loop(steps, []number{a, a.blank(steps, 1)}, func(k tensor, state []number) []number {
		a, scale := state[0].eliminate(k, k)
		return []number{a, state[1].put(rowAxis, k, scale)}
	})
}

// eliminate reflects the columns from k on so that column k is 0 below a row, and stores the reflector there.
func (z number) eliminate(row, k tensor) (reflected, scale number) {
	i, j, column := z.rowIndex(), z.columnIndex(), z.at(columnAxis, k)
	head, tail := column.at(rowAxis, row), column.masked(i.Gt(row).Not(), 0).columnNorms()
	settled := tail.Eq(0)
	if head.isComplex() {
		settled = settled.And(head.im.Eq(0))
	}
	diagonal := number{re: copysign(hypot(head.abs(), tail), head.re).Neg().Unless(settled, head.re)}
	scale = diagonal.sub(head).div(diagonal).masked(settled, 0)
	column = column.unless(i.Gt(row).And(settled.Not()), column.div(head.sub(diagonal))).unless(i.Eq(row), diagonal)
	return z.unless(j.Gt(k), z.reflect(column, row, scale.conj())).unless(j.Eq(k), column), scale
}

// reflect applies I - scale·vvᴴ, where v is 0 above row k, 1 in it, and column below.
func (z number) reflect(column number, k tensor, scale number) number {
	i := column.rowIndex()
	v := column.masked(i.Lt(k), 0).unless(i.Eq(k), z.scalar(1))
	return z.sub(v.mul(v.conj().mul(z).sum(rowAxis).mul(scale)))
}

// householderProduct returns the first columns of Q.
func (l *lowering) householderProduct(vectors, scales number, columns int) number {
	steps := scales.rows()
	return l.loop(steps, []number{vectors.identity(vectors.rows(), columns)}, func(i tensor, q []number) []number {
		k := i.SubtractFrom(steps - 1)
		return []number{q[0].reflect(vectors.at(columnAxis, k), k, scales.at(rowAxis, k))}
	})[0]
}
