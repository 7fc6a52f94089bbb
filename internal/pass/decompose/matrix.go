package decompose

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The routines take stacks of matrices with these axes, and keep a vector as a row or a column.
const (
	batchAxis = iota
	rowAxis
	columnAxis
)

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

// block takes a range of rows and a range of columns.
func (z number) block(top, bottom, left, right int) number {
	return z.slice(rowAxis, top, bottom).slice(columnAxis, left, right)
}

// from drops the first rows or columns.
func (z number) from(axis, start int) number { return z.slice(axis, start, z.shape()[axis]) }

// withBlock replaces the block whose corner is at a row and a column.
func (z number) withBlock(row, column int, block number) number {
	if block.re.Len() == 0 {
		return z
	}
	return z.zip(block, func(x, y tensor) tensor {
		index := func(i int) *ir.Value { return x.Builder.Scalar(array.Int32, float64(i)) }
		return x.Wrap(x.Builder.Op(ir.DynamicUpdateSlice, nil, x.Value, y.Value, index(0), index(row), index(column)))
	})
}

// bordered puts z in the last corner of an identity that has more rows and columns.
func (z number) bordered(more int) number {
	z = z.each(func(x tensor) tensor { return x.Pad(rowAxis, more, 0, 0).Pad(columnAxis, more, 0, 0) })
	return z.unless(z.rowIndex().Eq(z.columnIndex()).And(z.rowIndex().Lt(more)), z.scalar(1))
}
