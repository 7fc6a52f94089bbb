package numeric

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/pass/decompose"
)

func init() {
	plain("Cholesky", func(s site, in values) value {
		squareSize(in[0])
		if in[0].Len() == 0 {
			return in[0]
		}
		symmetric := s.Mul(s.Add(in[0], s.adjointIf(true, in[0])), 0.5) // Both triangles share the gradient, although only one is read.
		factor := s.Op(ir.Cholesky, ir.CholeskySpec{Lower: true}, s.c.Like(in[0], symmetric))
		// TensorFlow marks a matrix that is not positive definite with NaN throughout the triangle.
		definite := s.Reduce(ir.And, s.Gt(s.Apply(ir.Real, s.diagonal(factor)), 0), factor.Rank()-2)
		return s.Band(s.Where(s.leading(definite, factor.Shape), factor, math.NaN()), ir.LE, 0)
	})
	define("MatrixInverse", func(n *node.Node) single {
		adjoint := n.Bool("adjoint")
		return widened(func(s site, in values) value { return s.solve(s.adjointIf(adjoint, in[0]), s.eye(in[0])) })
	})
	define("MatrixSolve", func(n *node.Node) single {
		adjoint := n.Bool("adjoint")
		return widened(func(s site, in values) value { return s.solve(s.adjointIf(adjoint, in[0]), in[1]) })
	})
	triangular("MatrixTriangularSolve", func(_ site, a value, _ bool) value { return a })
	triangular("BandedTriangularSolve", func(s site, packed value, lower bool) value {
		bands, n := matrixSize(packed)
		b := band{high: bands - 1}
		if lower {
			b = band{low: 1 - bands, rightBelow: true}
		}
		return b.unpack(s.calc, packed, s.full(packed.DType, 0, ir.With(packed.Shape, packed.Rank()-2, n)...))
	})
	define("MatrixSolveLs", leastSquares)
	plain("MatrixDeterminant", widened(func(s site, in values) value {
		determinant := s.Determinant(in[0])
		if determinant.DType.Is(array.Complex) {
			return s.refuseGradient(determinant, "TensorFlow's rule for complex matrices is not the derivative")
		}
		return determinant
	}))
	plainSeveral("LogMatrixDeterminant", func(s site, in values) values {
		sign, log := s.LogDeterminant(in[0])
		return s.convertAll(in[0].DType, sign, log)
	})
	defineSeveral("Lu", func(n *node.Node) several {
		dtype := n.DType("output_idx_type")
		return func(s site, in values) values {
			lu := s.factor(in[0])
			s.checkInvertible(lu[0])
			return values{lu[0], s.Convert(s.PivotOrder(lu[1]), dtype)}
		}
	})
	defineSeveral("Qr", qr)
	defineSeveral("Svd", svd)
	defineSeveral("SelfAdjointEigV2", func(n *node.Node) several {
		withVectors := n.Bool("compute_v")
		return func(s site, in values) values {
			e, v := s.eigh(in[0], true)
			return values{e, s.orUnused(withVectors, v)}
		}
	})
	defineSeveral("Eig", eig)
	plain("MatrixSquareRoot", squareRoot)
	define("TridiagonalSolve", tridiagonalSolve)
	plain("TridiagonalMatMul", func(s site, in values) value {
		x := in[3]
		requireMatrices(x)
		if x.Len() == 0 {
			return x
		}
		axis := x.Rank() - 2
		column := func(i int) value {
			requireShape(in[i], batchOf(x, 1, x.Shape[axis]), "a diagonal")
			return s.MoveAxis(in[i], axis, axis+1)
		}
		rows := s.positions(x.Shape, axis) // The unused corner of each outer diagonal may hold anything.
		above := s.Where(s.Lt(rows, x.Shape[axis]-1), s.Mul(column(0), s.delayed(x, axis, 1, true, 0)), 0)
		below := s.Where(s.Gt(rows, 0), s.Mul(column(2), s.delayed(x, axis, 1, false, 0)), 0)
		return s.Add(s.Add(s.Mul(column(1), x), above), below)
	})
}

func squareSize(x value) int {
	rows, columns := matrixSize(x)
	require(rows == columns, "needs square matrices, not shape %v", x.Shape)
	return rows
}

func batchOf(matrices value, dims ...int) []int {
	return slices.Concat(matrices.Shape[:matrices.Rank()-2], dims)
}

// orUnused gives x, or the scalar that stands for an output that was not asked for.
func (b calc) orUnused(wanted bool, x value) value {
	if wanted {
		return x
	}
	return b.Scalar(x.DType, 0)
}

// factor gives the packed LU factors and the row swaps.
func (b calc) factor(a value) values {
	if n := squareSize(a); a.Len() == 0 {
		return values{a, b.full(array.Int32, 0, batchOf(a, n)...)}
	}
	return b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.LU}, values{a})
}

func (s site) checkInvertible(triangle value) {
	s.c.Check(s.Gt(s.Abs(s.diagonal(triangle)), 0), "the matrix is not invertible")
}

// solve factors twice, and the optimiser merges the two.
func (s site) solve(a, rhs value) value {
	requireMatrices(rhs)
	s.checkInvertible(s.factor(a)[0])
	return s.Solve(a, rhs)
}

func triangular(name string, matrix func(s site, a value, lower bool) value) {
	define(name, func(n *node.Node) single {
		lower, adjoint := n.Bool("lower"), n.Bool("adjoint")
		return widened(func(s site, in values) value {
			requireMatrices(in[1])
			return s.SolveTriangular(s.adjointIf(adjoint, matrix(s, in[0], lower)), in[1], lower != adjoint)
		})
	})
}

// leastSquares solves the normal equations if it is to be fast, and otherwise uses the pseudo-inverse.
func leastSquares(n *node.Node) single {
	fast := n.Bool("fast")
	return func(s site, in values) value {
		a, rhs := s.Widen(in[0]), s.Widen(in[1])
		rows, columns := matrixSize(a)
		requireMatrices(rhs)
		if a.Len() == 0 || rhs.Len() == 0 {
			return s.full(in[0].DType, 0, batchOf(a, columns, last(rhs.Shape))...)
		}
		if !fast {
			return s.LeastSquares(in[0], in[1])
		}
		solve := func(gram, rhs value) value {
			l := s.Op(ir.Cholesky, ir.CholeskySpec{Lower: true}, s.Add(gram, s.Mul(s.eye(gram), s.Convert(s.scalar(in[2]), a.DType))))
			s.c.Check(s.Gt(s.Apply(ir.Real, s.diagonal(l)), 0), "the matrix does not have full rank: regularise it, or turn fast off")
			return s.SolveTriangular(s.adjoint(l), s.SolveTriangular(l, rhs, true), false)
		}
		if rows >= columns {
			return s.Convert(solve(s.MatMul(s.adjoint(a), a), s.MatMul(s.adjoint(a), rhs)), in[0].DType)
		}
		return s.Convert(s.MatMul(s.adjoint(a), solve(s.MatMul(a, s.adjoint(a)), rhs)), in[0].DType)
	}
}

func qr(n *node.Node) several {
	full := n.Bool("full_matrices")
	return func(s site, in values) values {
		q, r := s.QR(in[0], full)
		return values{q, r}
	}
}

func svd(n *node.Node) several {
	spec := ir.LinalgSpec{Routine: ir.SVD, Vectors: n.Bool("compute_uv"), Full: n.Bool("full_matrices")}
	return func(s site, in values) values { return s.svd(in[0], spec) }
}

func (b calc) svd(a value, spec ir.LinalgSpec) values {
	parts := b.Emit(ir.Linalg, spec, values{b.Widen(a)})
	if !spec.Vectors {
		unused := b.orUnused(false, a)
		return values{b.Convert(parts[0], a.DType), unused, unused}
	}
	return b.convertAll(a.DType, parts[0], parts[1], b.adjoint(parts[2]))
}

func (b calc) eigh(a value, lower bool) (eigenvalues, vectors value) {
	parts := b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.Eigh, Lower: lower}, values{b.Widen(a)})
	return b.Convert(parts[1], a.DType), b.Convert(parts[0], a.DType)
}

// eig sorts the eigenvalues by magnitude, as TensorFlow does.
func eig(n *node.Node) several {
	withVectors, dtype := n.Bool("compute_v"), n.DType("Tout")
	return func(s site, in values) values {
		squareSize(in[0])
		pairs := s.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.Eig, Vectors: true}, in)
		s.c.Check(s.Eq(pairs[0], pairs[0]), "the eigenvalues were not found")
		order := s.ArgSort(s.Abs(pairs[0]), -1)
		pairs = s.convertAll(dtype, s.TakeAlong(pairs[0], -1, order), s.TakeAlong(pairs[1], -1, s.ExpandDims(order, -2)))
		return values{pairs[0], s.orUnused(withVectors, pairs[1])}
	}
}

// squareRoot runs the iteration of Denman and Beavers in double precision.
func squareRoot(s site, in values) value {
	const maxSteps, tolerance = 100, 1e-9
	squareSize(in[0])
	if in[0].Len() == 0 {
		return in[0]
	}
	a := s.Convert(in[0], array.Float64)
	if in[0].DType.Is(array.Complex) {
		a = s.Convert(in[0], array.Complex128)
	}
	size := func(x value) value { return s.Reduce(ir.Max, s.Abs(x), a.Rank()-2, a.Rank()-1) }
	eye := s.eye(a)
	end := s.While(values{a, eye, s.full(array.Bool, 1, batchOf(a)...), s.Scalar(array.Int32, 0)}, func(p values) value {
		return s.And(s.all(ir.Or, p[2]), s.Lt(p[3], maxSteps))
	}, func(p values) values {
		root, inverse := s.Mul(s.Add(p[0], s.Solve(p[1], eye)), 0.5), s.Mul(s.Add(p[1], s.Solve(p[0], eye)), 0.5)
		return values{root, inverse, s.Gt(size(s.Sub(root, p[0])), s.Mul(size(root), tolerance)), s.Add(p[3], 1)}
	})
	s.c.Check(s.And(s.Not(end[2]), s.Apply(ir.IsFinite, size(end[0]))), "the matrix is singular, or has no principal square root")
	return s.Convert(end[0], in[0].DType)
}

func tridiagonalSolve(n *node.Node) single {
	n.Ignore("partial_pivoting") // Rows are always exchanged, which changes only the rounding.
	if n.Bool("perturb_singular") {
		n.Refuse("perturb_singular")
	}
	return func(s site, in values) value {
		rhs := in[1]
		rows, _ := matrixSize(rhs)
		requireShape(in[0], batchOf(rhs, 3, rows), "the diagonals")
		compose.Require(rhs.DType, array.Inexact)
		if rhs.Len() == 0 {
			return rhs
		}
		d := s.unstack(in[0], -2)
		parts := decompose.Expansion(decompose.TridiagonalSolve).Emit(s.Builder.Builder, rhs.Rank()-2,
			values{d[2], d[1], d[0], rhs}, []array.Type{rhs.Type, array.Of(array.Int32, batchOf(rhs)...)})
		return s.Where(s.leading(s.Eq(parts[1], 0), rhs.Shape), parts[0], math.NaN())
	}
}
