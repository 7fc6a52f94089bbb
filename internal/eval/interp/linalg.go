package interp

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// linalg runs a factorisation or a solve on each matrix of a stack, in the widest type.
func (f frame) linalg(op *ir.Op, args []*array.Array) []*array.Array {
	args = ir.Each(args, func(x *array.Array) *array.Array { return convert(x, widest(x.DType)).Clone() })
	results := ir.Each(op.Results, func(v *ir.Value) *array.Array {
		return array.New(array.Type{DType: widest(v.DType), Shape: v.Shape})
	})
	for i := range array.Count(args[0].Shape[:args[0].Rank()-2]) {
		if args[0].DType == array.Float64 {
			algebra[float64]{f.machine}.run(op, args, results, i)
		} else {
			algebra[complex128]{f.machine}.run(op, args, results, i)
		}
		f.spend(1)
	}
	for i, result := range results {
		results[i] = convert(result, op.Results[i].DType)
	}
	return results
}

// algebra holds the matrix routines. They overwrite their operands.
type algebra[T field] struct{ *machine }

// run computes entry i of the results.
func (l algebra[T]) run(op *ir.Op, args, results []*array.Array, i int) {
	a := matrixOf[T](args[0], i)
	result := func(n int) matrix[T] { return matrixOf[T](results[n], i) }
	switch spec := op.Attr.(type) {
	case ir.CholeskySpec:
		if spec.Lower {
			l.cholesky(result(0), a)
		} else {
			l.cholesky(result(0).transposed(), a.transposed())
		}
	case ir.SolveSpec:
		result(0).assign(matrixOf[T](args[1], i))
		l.solve(spec, a, result(0))
	case ir.LinalgSpec:
		switch spec.Routine {
		case ir.LU:
			result(0).assign(a)
			l.lu(result(0), vectorOf[int64](results[1], i))
		case ir.QR:
			result(0).assign(a)
			l.qr(result(0), vectorOf[T](results[1], i))
		case ir.HouseholderProduct:
			result(0).assign(l.householderProduct(a, vectorOf[T](args[1], i), a.columns))
		case ir.Eigh:
			l.eigh(a, spec.Lower, result(0), vectorOf[float64](results[1], i))
		case ir.Eig:
			l.eig(a, results, i)
		case ir.SVD:
			u, vh := newMatrix[T](a.rows, min(a.rows, a.columns)), newMatrix[T](min(a.rows, a.columns), a.columns)
			if spec.Vectors {
				u, vh = result(1), result(2)
			}
			l.svd(a, vectorOf[float64](results[0], i), u, vh)
		}
	}
}

// cholesky fills the lower triangle of factor from that of a, or all of it with NaN if a is not positive definite.
func (l algebra[T]) cholesky(factor, a matrix[T]) {
	for i := range a.rows {
		for j := range i + 1 {
			rest := a.at(i, j)
			for k := range j {
				rest -= factor.at(i, k) * conj(factor.at(j, k))
			}
			switch {
			case j < i:
				factor.set(i, j, rest/factor.at(j, j))
			case realPart(rest) > 0:
				factor.set(i, j, fromReal[T](math.Sqrt(realPart(rest))))
			default:
				factor.fillWithNaN()
				return
			}
		}
		l.spend(i * i)
	}
}

// solve replaces b with the solution.
func (l algebra[T]) solve(spec ir.SolveSpec, a, b matrix[T]) {
	lower := spec.Lower
	if spec.Transpose && spec.Conjugate {
		a.conjugate()
	}
	if !spec.Left { // xa = b means aᵀxᵀ = bᵀ
		b = b.transposed()
	}
	if spec.Transpose == spec.Left {
		a, lower = a.transposed(), !lower
	}
	n := a.rows
	for step := range n {
		i, first := step, 0 // the step rows from first on are known
		if !lower {
			i, first = n-1-step, n-step
		}
		for j := range b.columns {
			rest := b.at(i, j)
			for k := first; k < first+step; k++ {
				rest -= a.at(i, k) * b.at(k, j)
			}
			if !spec.UnitDiagonal {
				rest /= a.at(i, i)
			}
			b.set(i, j, rest)
		}
		l.spend(step * b.columns)
	}
}

// lu pivots as LAPACK does: on the first entry with the largest |re|+|im|. It skips a column of zeros.
func (l algebra[T]) lu(a matrix[T], pivots []int64) {
	size := func(x T) float64 { return math.Abs(realPart(x)) + math.Abs(imag(asComplex(x))) }
	for k := range pivots {
		pivot := k
		for i := k + 1; i < a.rows; i++ {
			if size(a.at(i, k)) > size(a.at(pivot, k)) {
				pivot = i
			}
		}
		pivots[k] = int64(pivot)
		for j := range a.columns {
			x, y := a.at(k, j), a.at(pivot, j)
			a.set(k, j, y)
			a.set(pivot, j, x)
		}
		for i := k + 1; i < a.rows; i++ {
			if a.at(k, k) != 0 {
				a.set(i, k, a.at(i, k)/a.at(k, k))
			}
			for j := k + 1; j < a.columns; j++ {
				a.add(i, j, -a.at(i, k)*a.at(k, j))
			}
		}
		l.spend(len(a.data))
	}
}

// qr chooses reflectors as LAPACK does: R's diagonal is real, and of the sign opposite to the entry that it replaces.
func (l algebra[T]) qr(a matrix[T], scales []T) {
	for k := range scales {
		head, tail := a.at(k, k), a.columnNorm(k, k+1)
		if tail == 0 && imag(asComplex(head)) == 0 {
			scales[k] = 0
			continue
		}
		diagonal := fromReal[T](-math.Copysign(math.Hypot(abs(head), tail), realPart(head)))
		scales[k] = (diagonal - head) / diagonal
		for i := k + 1; i < a.rows; i++ {
			a.set(i, k, a.at(i, k)/(head-diagonal))
		}
		a.set(k, k, diagonal)
		l.reflect(a, k+1, a, k, conj(scales[k]))
	}
}

// reflect applies I - scale·vvᴴ to a's columns from first on. The vector v is 1
// in row k, and below that it is column k of vectors.
func (l algebra[T]) reflect(a matrix[T], first int, vectors matrix[T], k int, scale T) {
	for j := first; j < a.columns; j++ {
		projection := a.at(k, j)
		for i := k + 1; i < a.rows; i++ {
			projection += conj(vectors.at(i, k)) * a.at(i, j)
		}
		projection *= scale
		a.add(k, j, -projection)
		for i := k + 1; i < a.rows; i++ {
			a.add(i, j, -projection*vectors.at(i, k))
		}
	}
	l.spend(len(a.data))
}

func (l algebra[T]) householderProduct(vectors matrix[T], scales []T, columns int) matrix[T] {
	q := identity[T](vectors.rows, columns)
	for k := len(scales) - 1; k >= 0; k-- {
		l.reflect(q, k, vectors, k, scales[k])
	}
	return q
}
