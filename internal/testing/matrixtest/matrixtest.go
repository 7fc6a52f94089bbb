// Package matrixtest makes awkward matrices, and measures residuals as LAPACK's tests do.
// Its arithmetic is plain Go in complex128, so it shares nothing with the code that it checks.
package matrixtest

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/weft/weft/internal/base/array"
)

// Matrix is dense, and stored by rows.
type Matrix struct {
	Rows, Columns int
	Elements      []complex128
}

// New returns the matrix whose elements f gives.
func New(rows, columns int, f func(i, j int) complex128) Matrix {
	m := Matrix{rows, columns, make([]complex128, rows*columns)}
	for at := range m.Elements {
		m.Elements[at] = f(at/columns, at%columns)
	}
	return m
}

// Identity has ones on its diagonal.
func Identity(rows, columns int) Matrix {
	return New(rows, columns, func(i, j int) complex128 {
		if i == j {
			return 1
		}
		return 0
	})
}

// Of reads one matrix from a stack with three axes.
func Of(stack *array.Array, index int) Matrix {
	rows, columns := stack.Shape[1], stack.Shape[2]
	return New(rows, columns, func(i, j int) complex128 { return stack.Complex((index*rows+i)*columns + j) })
}

// Stack rounds matrices of one size to an element type.
func Stack(dtype array.DType, matrices ...Matrix) *array.Array {
	stack := array.New(array.Of(dtype, len(matrices), matrices[0].Rows, matrices[0].Columns))
	for i, m := range matrices {
		for at, z := range m.Elements {
			stack.SetComplex(i*len(m.Elements)+at, z)
		}
	}
	return stack
}

// At returns an element.
func (m Matrix) At(i, j int) complex128 { return m.Elements[i*m.Columns+j] }

// Row returns a row, which shares the matrix's memory.
func (m Matrix) Row(i int) []complex128 { return m.Elements[i*m.Columns:][:m.Columns] }

// Transpose does not conjugate.
func (m Matrix) Transpose() Matrix {
	return New(m.Columns, m.Rows, func(i, j int) complex128 { return m.At(j, i) })
}

// Adjoint is the conjugate transpose.
func (m Matrix) Adjoint() Matrix {
	return New(m.Columns, m.Rows, func(i, j int) complex128 { return cmplx.Conj(m.At(j, i)) })
}

// Mul is the matrix product.
func (m Matrix) Mul(n Matrix) Matrix {
	product := Matrix{m.Rows, n.Columns, make([]complex128, m.Rows*n.Columns)}
	for i := range m.Rows {
		row := product.Row(i)
		for k, x := range m.Row(i) {
			for j, y := range n.Row(k) {
				row[j] += x * y
			}
		}
	}
	return product
}

// Norm is the largest sum of sizes in a row. It is NaN if any element is.
func (m Matrix) Norm() (norm float64) {
	for i := range m.Rows {
		sum := 0.0
		for _, z := range m.Row(i) {
			sum += cmplx.Abs(z)
		}
		norm = max(norm, sum)
	}
	return norm
}

// Distance is the norm of the difference.
func (m Matrix) Distance(n Matrix) float64 {
	return New(m.Rows, m.Columns, func(i, j int) complex128 { return m.At(i, j) - n.At(i, j) }).Norm()
}

// Random has normal elements, which are complex if the type is.
func Random(r *rand.Rand, dtype array.DType, rows, columns int) Matrix {
	return New(rows, columns, func(int, int) complex128 {
		if dtype.Is(array.Complex) {
			return complex(r.NormFloat64(), r.NormFloat64())
		}
		return complex(r.NormFloat64(), 0)
	})
}

// WithSingularValues returns a dense matrix whose singular values are value(0), value(1) and so on.
func WithSingularValues(r *rand.Rand, dtype array.DType, rows, columns int, value func(i int) float64) Matrix {
	m := Identity(rows, columns)
	for i := range min(rows, columns) {
		m.Row(i)[i] = complex(value(i), 0)
	}
	for range 8 {
		m = m.reflect(Random(r, dtype, m.Rows, 1)).Adjoint()
	}
	return m
}

// reflect applies the Householder reflector of a column.
func (m Matrix) reflect(v Matrix) Matrix {
	w, length := v.Adjoint().Mul(m), v.Adjoint().Mul(v).At(0, 0)
	return New(m.Rows, m.Columns, func(i, j int) complex128 { return m.At(i, j) - 2*v.At(i, 0)*w.At(0, j)/length })
}

// Awkward returns matrices of one size: random, clustered, graded in two ways, singular, zero, huge and tiny.
func Awkward(r *rand.Rand, dtype array.DType, rows, columns int) []Matrix {
	epsilon, huge, k := 0x1p-52, 1e200, min(rows, columns)
	if dtype.Real() == array.Float32 {
		epsilon, huge = 0x1p-23, 1e25
	}
	random := Random(r, dtype, rows, columns)
	scaled := func(scale func(i, j int) float64) Matrix {
		return New(rows, columns, func(i, j int) complex128 { return random.At(i, j) * complex(scale(i, j), 0) })
	}
	return []Matrix{
		random,
		WithSingularValues(r, dtype, rows, columns, func(i int) float64 { return float64(1+i%3) + float64(i)*epsilon }),
		WithSingularValues(r, dtype, rows, columns, func(i int) float64 { return math.Pow(epsilon, float64(i)/float64(k)) }),
		scaled(func(i, j int) float64 { return math.Pow(epsilon, float64(rows-i+j)/float64(rows+columns)) }),
		WithSingularValues(r, dtype, rows, columns, func(i int) float64 { return float64(i % 2) }),
		scaled(func(_, j int) float64 { return float64(j % 5) }),
		scaled(func(int, int) float64 { return 0 }),
		scaled(func(int, int) float64 { return huge }),
		scaled(func(int, int) float64 { return 1 / huge }),
	}
}
