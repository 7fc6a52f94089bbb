package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// The methods here work on stacks of matrices, which are the last two axes.

func dims(x *ir.Value) (rows, columns int) { return x.Shape[x.Rank()-2], x.Shape[x.Rank()-1] }

func withDims(x *ir.Value, rows, columns int) []int {
	return slices.Concat(x.Shape[:x.Rank()-2], []int{rows, columns})
}

func (d deriver) matmul(x, y *ir.Value) *ir.Value {
	n := x.Rank() - 2
	return d.Op(ir.Dot, ir.DotSpec{LeftBatch: ir.Axes(n), RightBatch: ir.Axes(n), LeftContract: []int{n + 1}, RightContract: []int{n}}, x, y)
}

func (d deriver) transposed(x *ir.Value) *ir.Value { return d.MoveAxis(x, x.Rank()-2, x.Rank()-1) }

func (d deriver) adjoint(x *ir.Value) *ir.Value { return d.Conj(d.transposed(x)) }

// triangle keeps the elements whose row is in this relation to their column: GE is the lower triangle.
func (d deriver) triangle(direction ir.Direction, x *ir.Value) *ir.Value {
	return d.Where(d.CompareRowWithColumn(direction, x.Shape), x, 0)
}

func (d deriver) identity(like *ir.Value) *ir.Value { return d.triangle(ir.EQ, d.like(like, 1)) }

func (d deriver) diagonal(x *ir.Value) *ir.Value { return d.sum(d.triangle(ir.EQ, x), x.Rank()-1) }

// corner takes the first rows and columns.
func (d deriver) corner(x *ir.Value, rows, columns int) *ir.Value {
	return d.Slice(x, make([]int, x.Rank()), withDims(x, rows, columns))
}

// widened pads x with zeros, below and to the right.
func (d deriver) widened(x *ir.Value, rows, columns int) *ir.Value {
	m, n := dims(x)
	return d.padAxis(d.padAxis(x, x.Rank()-2, 0, rows-m), x.Rank()-1, 0, columns-n)
}

// byRow repeats vectors so that row i of a matrix like the given one is all v[i].
func (d deriver) byRow(v, like *ir.Value) *ir.Value {
	return d.Broadcast(d.Convert(v, like.DType), like.Shape, ir.Axes(v.Rank()))
}

// byColumn repeats vectors so that column j of a matrix like the given one is all v[j].
func (d deriver) byColumn(v, like *ir.Value) *ir.Value {
	return d.Broadcast(d.Convert(v, like.DType), like.Shape, ir.With(ir.Axes(v.Rank()), v.Rank()-1, v.Rank()))
}

// hermitian is the matrix that one triangle of x stands for.
func (d deriver) hermitian(x *ir.Value, lower bool) *ir.Value {
	half := d.triangle(strictly(lower), x)
	return d.add(d.add(half, d.adjoint(half)), d.triangle(ir.EQ, d.Convert(d.realPart(x), x.DType)))
}

func strictly(lower bool) ir.Direction {
	if lower {
		return ir.GT
	}
	return ir.LT
}

func (d deriver) solve(spec ir.SolveSpec, a, b *ir.Value) *ir.Value {
	return d.Op(ir.TriangularSolve, spec, a, b)
}

// reciprocalOffDiagonal is 1/x, with zeros on the diagonal, where x may have them too.
func (d deriver) reciprocalOffDiagonal(x *ir.Value) *ir.Value {
	ones := d.like(x, 1)
	return d.triangle(ir.NE, d.Div(ones, d.Where(d.CompareRowWithColumn(ir.EQ, x.Shape), ones, x)))
}
