package interp

import (
	"math"
	"math/cmplx"

	"github.com/weft/weft/internal/base/array"
)

// field lists the types in which matrices are factorised.
type field interface{ float64 | complex128 }

func asComplex[T field](x T) complex128 {
	if z, ok := any(x).(complex128); ok {
		return z
	}
	return complex(any(x).(float64), 0)
}

// fromComplex keeps only the real part if T is real.
func fromComplex[T field](z complex128) T {
	if x, ok := any(z).(T); ok {
		return x
	}
	return any(real(z)).(T)
}

func fromReal[T field](x float64) T { return fromComplex[T](complex(x, 0)) }

func conj[T field](x T) T { return fromComplex[T](cmplx.Conj(asComplex(x))) }

func abs[T field](x T) float64 { return cmplx.Abs(asComplex(x)) }

func realPart[T field](x T) float64 { return real(asComplex(x)) }

// matrix is a view of elements.
type matrix[T field] struct {
	data                []T
	rows, columns       int
	rowStep, columnStep int
}

func newMatrix[T field](rows, columns int) matrix[T] {
	return matrix[T]{make([]T, rows*columns), rows, columns, columns, 1}
}

func identity[T field](rows, columns int) matrix[T] {
	a := newMatrix[T](rows, columns)
	for i := range min(rows, columns) {
		a.set(i, i, 1)
	}
	return a
}

// matrixOf is a view of one of the matrices in a stack.
func matrixOf[T field](stack *array.Array, i int) matrix[T] {
	rows, columns := stack.Shape[stack.Rank()-2], stack.Shape[stack.Rank()-1]
	return matrix[T]{array.View[T](stack)[i*rows*columns:][:rows*columns], rows, columns, columns, 1}
}

// vectorOf is a view of one of the vectors in a stack.
func vectorOf[T array.Element](stack *array.Array, i int) []T {
	n := stack.Shape[stack.Rank()-1]
	return array.View[T](stack)[i*n:][:n]
}

func (a matrix[T]) at(i, j int) T { return a.data[i*a.rowStep+j*a.columnStep] }

func (a matrix[T]) set(i, j int, x T) { a.data[i*a.rowStep+j*a.columnStep] = x }

func (a matrix[T]) add(i, j int, x T) { a.data[i*a.rowStep+j*a.columnStep] += x }

func (a matrix[T]) transposed() matrix[T] {
	return matrix[T]{a.data, a.columns, a.rows, a.columnStep, a.rowStep}
}

func (a matrix[T]) conjugate() {
	for i, x := range a.data {
		a.data[i] = conj(x)
	}
}

func (a matrix[T]) fillWithNaN() {
	for i := range a.data {
		a.data[i] = fromComplex[T](cmplx.NaN())
	}
}

// columnNorm is the length of column j from row first on.
func (a matrix[T]) columnNorm(j, first int) float64 {
	norm := 0.0
	for i := first; i < a.rows; i++ {
		norm = math.Hypot(norm, abs(a.at(i, j)))
	}
	return norm
}

func (a matrix[T]) scaleColumn(j, first int, factor T) {
	for i := first; i < a.rows; i++ {
		a.set(i, j, a.at(i, j)*factor)
	}
}

func (a matrix[T]) pickColumns(order []int) matrix[T] {
	picked := newMatrix[T](a.rows, len(order))
	for i := range a.rows {
		for j, from := range order {
			picked.set(i, j, a.at(i, from))
		}
	}
	return picked
}

func (a matrix[T]) assign(from matrix[T]) {
	for i := range a.rows {
		for j := range a.columns {
			a.set(i, j, from.at(i, j))
		}
	}
}
