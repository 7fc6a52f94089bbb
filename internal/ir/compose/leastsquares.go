package compose

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// invertedSVD gives V·Σ⁺ and Uᴴ, whose product is the pseudo-inverse.
// As in NumPy, a singular value counts as 0 unless it is above ε·max(rows, columns) times the largest.
func (b Builder) invertedSVD(a *ir.Value) (left, right *ir.Value) {
	parts := b.factorise(ir.LinalgSpec{Routine: ir.SVD, Vectors: true}, a)
	rows, columns := matrixSize(a)
	sigma := b.ExpandDims(parts[0], -2)
	dropped := b.Le(sigma, b.Mul(b.SliceAxis(sigma, a.Rank()-1, 0, 1), Spacing(sigma.DType)*float64(max(rows, columns))))
	inverse := b.Where(dropped, 0, b.Div(1, b.Where(dropped, 1, sigma)))
	return b.Mul(b.Adjoint(parts[2]), b.Convert(inverse, a.DType)), b.Adjoint(parts[1])
}

// PseudoInverse is that of Moore and Penrose.
func (b Builder) PseudoInverse(a *ir.Value) *ir.Value {
	Require(a.DType, array.Inexact)
	if rows, columns := matrixSize(a); rows == 0 || columns == 0 {
		return b.MatrixTranspose(a)
	}
	return b.Convert(b.WithTangent("pseudo_inverse", func(b Builder, x []*ir.Value) *ir.Value {
		return b.MatMul(b.invertedSVD(x[0]))
	}, func(b Builder, x []*ir.Value, p *ir.Value, dx []*ir.Value) *ir.Value {
		return b.PseudoInverseTangent(x[0], p, dx[0])
	}, b.Widen(a)), a.DType)
}

// PseudoInverseTangent is the change in a's pseudo-inverse p. The formula, of Golub and Pereyra, holds while
// the rank does not change, even at repeated singular values. No product in it is larger than a.
func (b Builder) PseudoInverseTangent(a, p, da *ir.Value) *ir.Value {
	if rows, columns := matrixSize(a); rows < columns {
		return b.MatrixTranspose(b.PseudoInverseTangent(b.MatrixTranspose(a), b.MatrixTranspose(p), b.MatrixTranspose(da)))
	}
	// These two terms are zero unless A has a left or a right null space.
	left := b.MatMul(b.MatMul(p, b.Adjoint(p)), b.Adjoint(da))
	left = b.Sub(left, b.MatMul(b.MatMul(left, a), p))
	inner := b.MatMul(p, da)
	right := b.Sub(b.Adjoint(inner), b.MatMul(b.MatMul(p, a), b.Adjoint(inner)))
	return b.Add(left, b.MatMul(b.Sub(right, inner), p))
}

// LeastSquares gives the shortest x among those that minimise |a·x - rhs|, where rhs is a vector or matrices.
func (b Builder) LeastSquares(a, rhs *ir.Value) *ir.Value {
	Require(a.DType, array.Inexact)
	if rhs.Rank() == 1 {
		return b.Squeeze(b.LeastSquares(a, b.ExpandDims(rhs, -1)), -1)
	}
	rows, columns := matrixSize(a)
	if rhs.Rank() == 0 || rhs.Shape[rhs.Rank()-2] != rows {
		fail("needs a right-hand side with as many rows as the matrix")
	}
	if rows == 0 || columns == 0 {
		return b.MatMul(b.MatrixTranspose(a), rhs)
	}
	// Applying the factors in turn leaves a small residual even if a is ill-conditioned, which their product would not.
	return b.Convert(b.WithTangent("least_squares", func(b Builder, x []*ir.Value) *ir.Value {
		left, right := b.invertedSVD(x[0])
		return b.MatMul(left, b.MatMul(right, x[1]))
	}, leastSquaresTangent, b.Widen(a), b.Widen(rhs)), a.DType)
}

// leastSquaresTangent is PseudoInverseTangent times the right-hand side, arranged so that each product is with a few columns.
func leastSquaresTangent(b Builder, args []*ir.Value, x *ir.Value, changes []*ir.Value) *ir.Value {
	a, rhs, da, drhs := args[0], args[1], changes[0], changes[1]
	p := b.PseudoInverse(a)
	residual := b.Sub(rhs, b.MatMul(a, x))
	turn := b.MatMul(b.Adjoint(p), b.MatMul(b.Adjoint(da), residual))
	free := b.MatMul(b.Adjoint(da), b.MatMul(b.Adjoint(p), x))
	free = b.Sub(free, b.MatMul(p, b.MatMul(a, free))) // Only its part in the null space remains.
	return b.Add(b.MatMul(p, b.Add(b.Sub(drhs, b.MatMul(da, x)), turn)), free)
}
