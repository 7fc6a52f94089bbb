package weft

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// The ops here take a matrix, or a stack of them in the last two axes.

// MatrixTranspose swaps the last two axes. It does not conjugate.
func (t Tensor) MatrixTranspose() Tensor { return t.openOp("MatrixTranspose", builder.MatrixTranspose) }

// Diagonal returns a diagonal of each matrix, on the last axis: 0 is the main one, 1 is above it, and -1 below.
func (t Tensor) Diagonal(diagonal int) Tensor {
	return t.op("Diagonal", func(b builder, x node) node { return b.Diagonal(x, diagonal) })
}

// DiagonalMatrix returns square matrices that have t's last axis as that [Tensor.Diagonal], and zeros elsewhere.
func (t Tensor) DiagonalMatrix(diagonal int) Tensor {
	return t.op("DiagonalMatrix", func(b builder, x node) node { return b.DiagonalMatrix(x, diagonal) })
}

// Trace returns the sum of each matrix's main diagonal.
func (t Tensor) Trace() Tensor {
	return t.op("Trace", func(b builder, x node) node {
		compose.Require(x.DType, array.Number)
		return b.Fold(ir.Add, b.Diagonal(x, 0), []int{-1})
	})
}

// Cholesky returns the lower triangular L for which L·Lᴴ is t, a positive definite
// matrix or a stack of them. It reads only the lower triangle, and takes the upper one
// to mirror it. If that matrix is not positive definite, L holds NaN.
func (t Tensor) Cholesky() Tensor {
	return t.op("Cholesky", func(b builder, x node) node {
		return b.Band(b.Op(ir.Cholesky, ir.CholeskySpec{Lower: true}, x), ir.LE, 0)
	})
}

// Solve returns the x for which t·x is rhs: a vector, a matrix or a stack of matrices.
func (t Tensor) Solve(rhs Tensor) Tensor {
	return apply("Solve", agreeing("Solve", t, rhs), func(b builder, x []node) node { return b.Solve(x[0], x[1]) })
}

// SolveLower is Solve for a lower triangular t, whose other elements it ignores.
func (t Tensor) SolveLower(rhs Tensor) Tensor {
	return apply("SolveLower", agreeing("SolveLower", t, rhs), func(b builder, x []node) node { return b.SolveTriangular(x[0], x[1], true) })
}

// SolveUpper is Solve for an upper triangular t, whose other elements it ignores.
func (t Tensor) SolveUpper(rhs Tensor) Tensor {
	return apply("SolveUpper", agreeing("SolveUpper", t, rhs), func(b builder, x []node) node { return b.SolveTriangular(x[0], x[1], false) })
}

// LeastSquares returns the x that minimises the length of t·x - rhs, where rhs is a vector, a matrix or a stack of
// matrices. If several do, as when t is wide or its columns are dependent, x is the shortest. As in NumPy, a singular
// value counts as 0 unless it is above ε·max(rows, columns) times the largest. The derivative holds the rank fixed.
func (t Tensor) LeastSquares(rhs Tensor) Tensor {
	return apply("LeastSquares", agreeing("LeastSquares", t, rhs), func(b builder, x []node) node { return b.LeastSquares(x[0], x[1]) })
}

// Inverse returns the inverse of each square matrix. That of a singular one is not finite, or is huge.
// [Tensor.Solve] is faster and more accurate than a product with the inverse.
func (t Tensor) Inverse() Tensor { return t.op("Inverse", builder.Inverse) }

// PseudoInverse returns the Moore-Penrose inverse of each matrix, whose rank it decides as [Tensor.LeastSquares] does.
func (t Tensor) PseudoInverse() Tensor { return t.op("PseudoInverse", builder.PseudoInverse) }

// Det returns the determinant of each square matrix. Its first derivative holds at singular matrices too.
func (t Tensor) Det() Tensor { return t.op("Det", builder.Determinant) }

// LogDet returns the determinant as sign·exp(log), which does not overflow. The logarithm is real, and the sign
// of a complex matrix is a complex number of magnitude 1. A determinant of 0 gives 0 and -Inf.
func (t Tensor) LogDet() (sign, log Tensor) {
	parts := applyAll("LogDet", valuesOf(t), func(b builder, x []node) []node {
		sign, log := b.LogDeterminant(x[0])
		return []node{sign, log}
	})
	return parts[0], parts[1]
}

// MatrixExp returns the exponential of each square matrix: I + t + t·t/2 + …
func (t Tensor) MatrixExp() Tensor { return t.op("MatrixExp", builder.MatrixExp) }

// QR returns q, with orthonormal columns, and the upper triangular r, whose product is t. For t of [m, n] they are
// [m, k] and [k, n], where k is the lesser of m and n. The signs are LAPACK's, so r's diagonal may be negative.
// The derivative needs the first k columns of t to be independent.
func (t Tensor) QR() (q, r Tensor) {
	parts := applyAll("QR", valuesOf(t), func(b builder, x []node) []node {
		q, r := b.QR(x[0], false)
		return []node{q, r}
	})
	return parts[0], parts[1]
}

// SVD returns the singular value decomposition t = u·diag(s)·vh. For t of [m, n], u is [m, k] with orthonormal
// columns and vh is [k, n] with orthonormal rows, where k is the lesser of m and n. The values s are real, and descend.
// The vectors have a derivative only where the values are distinct and, unless t is real and square, not 0.
func (t Tensor) SVD() (u, s, vh Tensor) {
	parts := t.factors("SVD", ir.LinalgSpec{Routine: ir.SVD, Vectors: true})
	return parts[1], parts[0], parts[2]
}

// SingularValues returns the s of [Tensor.SVD] alone.
func (t Tensor) SingularValues() Tensor {
	return t.factors("SingularValues", ir.LinalgSpec{Routine: ir.SVD})[0]
}

// Eigh returns the real, ascending eigenvalues of a symmetric or Hermitian matrix, and its orthonormal eigenvectors
// as columns. It reads only the lower triangle. The vectors have a derivative only where the values are distinct.
func (t Tensor) Eigh() (values, vectors Tensor) {
	parts := t.factors("Eigh", ir.LinalgSpec{Routine: ir.Eigh, Lower: true})
	return parts[1], parts[0]
}

// Eigvalsh returns the values of [Tensor.Eigh] alone.
func (t Tensor) Eigvalsh() Tensor {
	return t.factors("Eigvalsh", ir.LinalgSpec{Routine: ir.Eigh, Lower: true})[1]
}

// Eig returns the eigenvalues of any square matrix, and its right eigenvectors as columns. Both are complex.
// The values ascend by their real parts, and then by their imaginary parts. Each vector has length 1,
// and its largest element is real and positive. There is a derivative where the values are distinct.
func (t Tensor) Eig() (values, vectors Tensor) {
	parts := applyAll("Eig", valuesOf(t), func(b builder, x []node) []node { return b.Eig(x[0], true) })
	return parts[0], parts[1]
}

// Eigvals returns the values of [Tensor.Eig] alone.
func (t Tensor) Eigvals() Tensor {
	return t.op("Eigvals", func(b builder, x node) node { return b.Eig(x, false)[0] })
}

func (t Tensor) factors(name string, spec ir.LinalgSpec) []Tensor {
	return applyAll(name, valuesOf(t), func(b builder, x []node) []node {
		compose.Require(x[0].DType, array.Inexact)
		return b.Emit(ir.Linalg, spec, x)
	})
}
