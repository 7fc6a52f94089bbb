package decompose_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/decompose"
	"github.com/weft/weft/internal/testing/matrixtest"
)

func patterned(n int, element func(i, j int) float64) matrixtest.Matrix {
	return matrixtest.New(n, n, func(i, j int) complex128 { return complex(element(i, j), 0) })
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// unsymmetric adds to the awkward matrices those that trouble the QR algorithm.
func unsymmetric(r *rand.Rand, dtype array.DType, n int) []matrixtest.Matrix {
	q := matrixtest.WithSingularValues(r, dtype, n, n, func(int) float64 { return 1 })
	hidden := func(element func(i, j int) float64) matrixtest.Matrix {
		return q.Mul(patterned(n, element)).Mul(q.Adjoint())
	}
	jordan := func(i, j int) float64 { return 2*indicator(i == j) + indicator(i == j+1) }
	return append(matrixtest.Awkward(r, dtype, n, n),
		q, patterned(n, jordan), hidden(jordan),
		hidden(func(i, j int) float64 { return indicator(i == j) * (float64(i%3) + float64(i)*epsilon(dtype)) }), // clusters
		hidden(func(i, j int) float64 { return indicator(i/2 == j/2) * float64(i-j) }),                           // one pair, repeated
		patterned(n, func(i, j int) float64 { return indicator(i == (j+1)%n) }),                                  // The usual shifts leave a cycle as it is.
		patterned(n, func(i, j int) float64 { return indicator(i == j+1) - indicator(j == i+1) }),
		patterned(n, func(i, j int) float64 { return indicator(i^1 == j) + 1e-9*indicator(i%2 == 0 && (j+1)%n == i) }),
		patterned(n, func(i, j int) float64 { return indicator(r.IntN(n) == 0) }),
		patterned(n, func(i, j int) float64 { return 1 }))
}

func diagonalOf(values matrixtest.Matrix) matrixtest.Matrix {
	return matrixtest.New(values.Columns, values.Columns, func(i, j int) complex128 { return values.At(0, j) * complex(indicator(i == j), 0) })
}

// rowOf reads one vector from a stack with two axes.
func rowOf(stack *array.Array, index int) matrixtest.Matrix {
	return matrixtest.New(1, stack.Shape[1], func(_, j int) complex128 { return stack.Complex(index*stack.Shape[1] + j) })
}

func checkEig(t *testing.T, stack *array.Array, finite int, results []*array.Array) {
	t.Helper()
	dtype, n := stack.DType, stack.Shape[1]
	for index := range stack.Shape[0] {
		a, row := matrixtest.Of(stack, index), rowOf(results[0], index)
		if index >= finite {
			if slices.ContainsFunc(row.Elements, func(z complex128) bool { return !cmplx.IsNaN(z) }) {
				t.Errorf("matrix %d is not finite, but has the eigenvalues %v", index, row.Elements)
			}
			continue
		}
		values, right, left := diagonalOf(row), matrixtest.Of(results[1], index), matrixtest.Of(results[2], index).Adjoint()
		checkResidual(t, "AV", index, dtype, a.Mul(right), right.Mul(values), 2*a.Norm()*right.Norm())
		checkResidual(t, "UᴴA", index, dtype, left.Mul(a), values.Mul(left), 2*a.Norm()*left.Norm())
		lengths, trace := right.Adjoint().Mul(right), complex(0, 0)
		for j, value := range row.Elements {
			trace += a.At(j, j) - value
			if !(cmplx.Abs(lengths.At(j, j)-1) < 4*float64(n)*epsilon(dtype)) {
				t.Errorf("matrix %d: vector %d has the squared length %v", index, j, lengths.At(j, j))
			}
			if !dtype.Is(array.Complex) && imag(value) < 0 && row.At(0, j-1) != cmplx.Conj(value) {
				t.Errorf("matrix %d: %v does not follow its conjugate", index, value)
			}
		}
		if !(cmplx.Abs(trace) <= 4*float64(n*n)*epsilon(dtype)*a.Norm()) {
			t.Errorf("matrix %d: the eigenvalues miss the trace by %v", index, trace)
		}
	}
}

func TestEigResiduals(t *testing.T) {
	spec := ir.LinalgSpec{Routine: ir.Eig, Vectors: true, Full: true}
	for _, c := range []struct {
		dtype array.DType
		n     int
	}{{array.Float64, 3}, {array.Float32, 8}, {array.Float64, 70}, {array.Complex64, 4}, {array.Complex128, 35}} {
		t.Run(fmt.Sprint(c.dtype, " ", c.n), func(t *testing.T) {
			t.Parallel()
			matrices := unsymmetric(rand.New(rand.NewPCG(8, 8)), c.dtype, c.n)
			stack := matrixtest.Stack(c.dtype, withNonFinite(matrices)...)
			checkEig(t, stack, len(matrices), compiled(t, ir.Linalg, spec, stack))
			if inputs := []*array.Array{stack}; c.n < 10 {
				checkEig(t, stack, len(matrices), run(t, program(inputs, func(b *ir.Builder, p values) values { return b.Emit(ir.Linalg, spec, p) }), inputs))
			}
		})
	}
}

// Without balancing, these eigenvalues would lose most of their digits.
func TestEigBalances(t *testing.T) {
	const n = 6
	q := matrixtest.WithSingularValues(rand.New(rand.NewPCG(9, 9)), array.Float64, n, n, func(int) float64 { return 1 })
	dense := q.Mul(patterned(n, func(i, j int) float64 { return indicator(i == j) * float64(i+1) })).Mul(q.Adjoint())
	inputs := []*array.Array{matrixtest.Stack(array.Float64,
		patterned(n, func(i, j int) float64 { return real(dense.At(i, j)) * math.Pow(1e20, float64(i*5%n-j*5%n)) }),
		patterned(n, func(i, j int) float64 { return indicator(i == j)*float64(i+1) + 1e6*indicator((i+2)%n > (j+2)%n) }))}
	f := program(inputs, func(b *ir.Builder, p values) values { return b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.Eig}, p) })
	for _, found := range slices.Concat(run(t, f, inputs), runDecomposed(t, f, inputs)) {
		for index := range 2 {
			got := rowOf(found, index).Elements
			for want := range n {
				if !slices.ContainsFunc(got, func(z complex128) bool { return cmplx.Abs(z-complex(float64(want+1), 0)) < 1e-13 }) {
					t.Errorf("matrix %d: %d is not among %v", index, want+1, got)
				}
			}
		}
	}
}

func TestEigAgreesWithInterpreter(t *testing.T) {
	r := rand.New(rand.NewPCG(10, 10))
	for _, dtype := range []array.DType{array.Float32, array.Complex128} {
		for _, shape := range [][]int{{0, 0}, {0, 2, 2}, {1, 1}, {2, 3, 2, 2}} {
			checkRoutine(t, ir.Linalg, ir.LinalgSpec{Routine: ir.Eig, Vectors: true, Full: true}, filled(array.Of(dtype, shape...), r.NormFloat64))
		}
	}
}

func TestSchurResiduals(t *testing.T) {
	const n = 6
	for _, dtype := range []array.DType{array.Float64, array.Complex128} {
		matrices := unsymmetric(rand.New(rand.NewPCG(11, 11)), dtype, n)
		stack := matrixtest.Stack(dtype, withNonFinite(matrices)...)
		inputs := []*array.Array{stack}
		types := []array.Type{stack.Type, stack.Type, array.Of(array.Complex128, stack.Shape[:2]...), array.Of(array.Int32, stack.Shape[0])}
		results := run(t, program(inputs, func(b *ir.Builder, p values) values { return decompose.Expansion(decompose.Schur).Emit(b, 1, p, types) }), inputs)
		for index := range stack.Shape[0] {
			if failed := results[3].Float(index) != 0; failed != (index >= len(matrices)) {
				t.Errorf("matrix %d: failure is %v", index, failed)
			}
		}
		for index := range matrices {
			a, form, q := matrixtest.Of(stack, index), matrixtest.Of(results[0], index), matrixtest.Of(results[1], index)
			checkResidual(t, "QTQᴴ", index, dtype, q.Mul(form).Mul(q.Adjoint()), a, 4*a.Norm())
			checkResidual(t, "QᴴQ", index, dtype, q.Adjoint().Mul(q), matrixtest.Identity(n, n), 4)
			// Each block is cleared once it is seen to have its eigenvalues, which must leave nothing below the diagonal.
			for k, value := range rowOf(results[2], index).Elements {
				want := form.At(k, k)
				if dtype == array.Float64 && imag(value) < 0 && form.At(k-1, k-1) == want {
					want -= 1i * cmplx.Sqrt(-form.At(k, k-1)/form.At(k-1, k)) * complex(cmplx.Abs(form.At(k-1, k)), 0)
					form.Row(k)[k-1] = 0
				} else if dtype == array.Float64 && imag(value) > 0 {
					want = cmplx.Conj(rowOf(results[2], index).At(0, k+1))
				}
				if !(cmplx.Abs(value-want) <= 4*epsilon(dtype)*cmplx.Abs(want)) {
					t.Errorf("%v matrix %d: eigenvalue %d is %v, but the form has %v", dtype, index, k, value, want)
				}
			}
			if form.Distance(triangle(form, n, n, false, false)) != 0 {
				t.Errorf("%v matrix %d: the form has entries below its blocks", dtype, index)
			}
		}
	}
}
