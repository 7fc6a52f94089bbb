package compose

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The methods here take stacks of matrices, which are the last two axes.

func matrixSize(x *ir.Value) (rows, columns int) {
	if x.Rank() < 2 {
		fail("needs matrices")
	}
	return x.Shape[x.Rank()-2], x.Shape[x.Rank()-1]
}

// order is the size of square matrices of real or complex floats.
func order(x *ir.Value) int {
	Require(x.DType, array.Inexact)
	rows, columns := matrixSize(x)
	if rows != columns {
		fail("needs square matrices")
	}
	return rows
}

// stacked is the shape that has these dims in place of each matrix of x.
func stacked(x *ir.Value, dims ...int) []int { return slices.Concat(x.Shape[:x.Rank()-2], dims) }

// MatrixTranspose swaps the last two axes.
func (b Builder) MatrixTranspose(x *ir.Value) *ir.Value {
	matrixSize(x)
	return b.MoveAxis(x, x.Rank()-2, x.Rank()-1)
}

// Adjoint is the conjugate transpose.
func (b Builder) Adjoint(x *ir.Value) *ir.Value { return b.Conj(b.MatrixTranspose(x)) }

// IdentityLike has the type of x, and ones on the diagonal of each matrix.
func (b Builder) IdentityLike(x *ir.Value) *ir.Value {
	return b.BroadcastTo(b.Convert(b.Eq(b.Diagonals(matrixSize(x)), 0), x.DType), x.Shape)
}

// Diagonal takes from each matrix the elements whose column is their row plus offset.
func (b Builder) Diagonal(x *ir.Value, offset int) *ir.Value {
	rows, columns := matrixSize(x)
	offset = min(max(offset, -rows), columns)
	row, column := max(-offset, 0), max(offset, 0)
	flat, n, start := b.Reshape(x, stacked(x, rows*columns)...), min(rows-row, columns-column), row*columns+column
	if n == 0 {
		return b.SliceAxis(flat, flat.Rank()-1, 0, 0)
	}
	return b.Strided(flat, -1, start, start+(n-1)*(columns+1)+1, columns+1)
}

// DiagonalMatrix makes of each vector the least square matrix that has it as that Diagonal, and zeros elsewhere.
func (b Builder) DiagonalMatrix(x *ir.Value, offset int) *ir.Value {
	if x.Rank() == 0 {
		fail("needs vectors")
	}
	if offset < math.MinInt32 || offset > math.MaxInt32 {
		fail("diagonal %d is out of range", offset)
	}
	byColumn := b.PadAxis(x, -1, max(offset, 0), max(-offset, 0), b.Scalar(x.DType, 0))
	square := slices.Concat(byColumn.Shape, byColumn.Shape[x.Rank()-1:])
	return b.Band(b.BroadcastTo(b.ExpandDims(byColumn, -2), square), ir.EQ, offset)
}

// factorise applies a routine, in float32 if x is narrower.
func (b Builder) factorise(spec ir.LinalgSpec, x *ir.Value) []*ir.Value {
	Require(x.DType, array.Inexact)
	matrixSize(x)
	return b.Emit(ir.Linalg, spec, []*ir.Value{b.Widen(x)})
}

// QR gives a Q with orthonormal columns and an upper triangular R. Q is square if full is set, and otherwise no wider than x.
func (b Builder) QR(x *ir.Value, full bool) (q, r *ir.Value) {
	packed := b.factorise(ir.LinalgSpec{Routine: ir.QR}, x)
	rows, columns := matrixSize(x)
	k := min(rows, columns)
	if full {
		k = rows
	}
	if x.Len() == 0 {
		return b.IdentityLike(b.Full(array.Of(x.DType, stacked(x, rows, k)...), 0)), b.Full(array.Of(x.DType, stacked(x, k, columns)...), 0)
	}
	vectors := b.SliceAxis(packed[0], x.Rank()-1, 0, min(k, columns))
	if k > columns {
		vectors = b.PadAxis(vectors, -1, 0, k-columns, b.Scalar(vectors.DType, 0))
	}
	q = b.Op(ir.Linalg, ir.LinalgSpec{Routine: ir.HouseholderProduct}, vectors, packed[1])
	return b.Convert(q, x.DType), b.Convert(b.Band(b.SliceAxis(packed[0], x.Rank()-2, 0, k), ir.GE, 0), x.DType)
}

// Inverse inverts square matrices.
func (b Builder) Inverse(x *ir.Value) *ir.Value {
	order(x)
	return b.Convert(b.WithTangent("inverse", func(b Builder, x []*ir.Value) *ir.Value {
		return b.Solve(x[0], b.IdentityLike(x[0]))
	}, func(b Builder, _ []*ir.Value, y *ir.Value, dx []*ir.Value) *ir.Value {
		return b.Neg(b.MatMul(b.MatMul(y, dx[0]), y))
	}, b.Widen(x)), x.DType)
}

// Eig gives the eigenvalues, ascending by their real and then by their imaginary parts, and on request the right eigenvectors.
func (b Builder) Eig(x *ir.Value, vectors bool) []*ir.Value {
	order(x)
	found := b.factorise(ir.LinalgSpec{Routine: ir.Eig, Vectors: vectors}, x)
	keys := b.StopGradient(found[0])
	byImaginary := b.Sort(-1, b.Apply(ir.Imag, keys), b.Apply(ir.Real, keys), b.positions(keys, keys.Rank()-1))
	places := b.Sort(-1, byImaginary[1], byImaginary[2])[1]
	sorted := []*ir.Value{b.TakeAlong(found[0], -1, places)}
	if vectors {
		sorted = append(sorted, b.TakeAlong(found[1], -1, b.ExpandDims(places, -2)))
	}
	return sorted
}

// Spacing is the distance between floats above 1, in Float32 or Float64, the types in which matrices are factorised.
func Spacing(dtype array.DType) float64 {
	if dtype == array.Float64 {
		return 0x1p-52
	}
	return 0x1p-23
}
