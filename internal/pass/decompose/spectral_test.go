package decompose_test

import (
	"flag"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/matrixtest"
)

var spectralCases = flag.Int("spectral", 0, "also test eigh and SVD on so many random sizes")

type matrixCase struct {
	dtype         array.DType
	rows, columns int
}

func eachSpectralCase(t *testing.T, cases []matrixCase, check func(t *testing.T, r *rand.Rand, c matrixCase)) {
	r := rand.New(rand.NewPCG(8, 8))
	for i := range *spectralCases {
		size := func() int { return int(3 * math.Pow(130, r.Float64())) }
		cases = append(cases, matrixCase{[]array.DType{array.Float32, array.Float64, array.Complex64, array.Complex128}[i%4], size(), size()})
	}
	for i, c := range cases {
		t.Run(fmt.Sprintf("%v %dx%d", c.dtype, c.rows, c.columns), func(t *testing.T) {
			t.Parallel()
			check(t, rand.New(rand.NewPCG(9, uint64(i))), c)
		})
	}
}

// bands are upper bidiagonal matrices that are hard for divide and conquer, with equal poles or tiny weights at every level.
func bands(r *rand.Rand, rows, columns int) (matrices []matrixtest.Matrix) {
	wild := func() float64 { return math.Pow(10, -30*r.Float64()) }
	for _, entries := range []func(k int) (diagonal, off float64){
		func(int) (float64, float64) { return 1, 0 },
		func(int) (float64, float64) { return 2, -1 },
		func(int) (float64, float64) { return 0, 1 },
		func(k int) (float64, float64) { return math.Abs(float64(k - rows/2)), 1 },                           // Wilkinson's
		func(k int) (float64, float64) { return math.Abs(float64(k%11 - 5)), min(float64(10-k%11)+1e-7, 1) }, // and glued copies of it
		func(int) (float64, float64) { return float64(r.IntN(3) - 1), float64(r.IntN(3) - 1) },
		func(int) (float64, float64) { return wild(), wild() },
	} {
		m := matrixtest.New(rows, columns+1, func(int, int) complex128 { return 0 })
		for k := range min(rows, columns) {
			diagonal, off := entries(k)
			m.Row(k)[k], m.Row(k)[k+1] = complex(diagonal, 0), complex(off, 0)
		}
		matrices = append(matrices, matrixtest.New(rows, columns, m.At))
	}
	return append(matrices, matrixtest.New(rows, columns, func(int, int) complex128 { return 1 }))
}

// valuesOnDiagonal returns a matrix with the values of one member of a stack on its diagonal, and those values.
func valuesOnDiagonal(stack *array.Array, index, rows, columns int) (matrixtest.Matrix, []float64) {
	m, values := matrixtest.Identity(rows, columns), make([]float64, min(rows, columns))
	for i := range values {
		values[i] = stack.Float(index*len(values) + i)
		m.Row(i)[i] = complex(values[i], 0)
	}
	return m, values
}

// checkOrthonormal allows half of what LAPACK's tests do. Only a constant matrix needs that much, as its rounding errors are all alike.
func checkOrthonormal(t *testing.T, what string, index int, dtype array.DType, q matrixtest.Matrix) {
	t.Helper()
	checkResidual(t, what, index, dtype, q.Adjoint().Mul(q), matrixtest.Identity(q.Columns, q.Columns), 5*float64(q.Rows)/float64(q.Columns))
}

// checkAllNaN looks at the results for the matrices that withNonFinite added.
func checkAllNaN(t *testing.T, results []*array.Array) {
	t.Helper()
	for i, stack := range results {
		for at := stack.Len() - 2*stack.Len()/stack.Shape[0]; at < stack.Len(); at++ {
			if !cmplx.IsNaN(stack.Complex(at)) {
				t.Fatalf("result %d has %v for a matrix that is not finite", i, stack.Complex(at))
			}
		}
	}
}

func TestEighResiduals(t *testing.T) {
	cases := []matrixCase{{array.Float32, 6, 6}, {array.Float32, 150, 150}, {array.Float64, 99, 99}, {array.Complex64, 53, 53}, {array.Complex128, 37, 37}}
	eachSpectralCase(t, cases, func(t *testing.T, r *rand.Rand, c matrixCase) {
		n, awkward := c.rows, matrixtest.Awkward(r, c.dtype, c.rows, c.rows)
		matrices := slices.Concat(awkward, bands(r, n, n))
		for _, root := range awkward[1:5] { // These keep their clusters and their zeros.
			matrices = append(matrices, root.Mul(root.Adjoint()))
		}
		stack := matrixtest.Stack(c.dtype, withNonFinite(matrices)...)
		results := compiled(t, ir.Linalg, ir.LinalgSpec{Routine: ir.Eigh}, stack)
		checkAllNaN(t, results)
		for index := range matrices {
			upper, v := matrixtest.Of(stack, index), matrixtest.Of(results[0], index)
			a := matrixtest.New(n, n, func(i, j int) complex128 {
				z := upper.At(min(i, j), max(i, j))
				return complex(real(z), imag(z)*float64(min(max(j-i, -1), 1)))
			})
			diagonal, values := valuesOnDiagonal(results[1], index, n, n)
			checkResidual(t, "VΛVᴴ", index, c.dtype, v.Mul(diagonal).Mul(v.Adjoint()), a, a.Norm())
			checkOrthonormal(t, "VᴴV", index, c.dtype, v)
			if !slices.IsSorted(values) {
				t.Errorf("matrix %d: the values %v do not rise", index, values)
			}
		}
	})
}

func TestSVDResiduals(t *testing.T) {
	cases := []matrixCase{
		{array.Float32, 9, 7}, {array.Float32, 150, 150}, {array.Float32, 8, 38}, {array.Float64, 64, 70},
		{array.Float64, 33, 80}, {array.Complex64, 55, 48}, {array.Complex128, 70, 34},
	}
	eachSpectralCase(t, cases, func(t *testing.T, r *rand.Rand, c matrixCase) {
		matrices := slices.Concat(matrixtest.Awkward(r, c.dtype, c.rows, c.columns), bands(r, c.rows, c.columns))
		stack := matrixtest.Stack(c.dtype, withNonFinite(matrices)...)
		results := compiled(t, ir.Linalg, ir.LinalgSpec{Routine: ir.SVD, Vectors: true, Full: c.rows%2 == 1}, stack)
		alone := compiled(t, ir.Linalg, ir.LinalgSpec{Routine: ir.SVD}, stack)[0]
		checkAllNaN(t, append(results, alone))
		for index := range matrices {
			a, u, vh := matrixtest.Of(stack, index), matrixtest.Of(results[1], index), matrixtest.Of(results[2], index)
			diagonal, values := valuesOnDiagonal(results[0], index, u.Columns, vh.Rows)
			checkResidual(t, "UΣVᴴ", index, c.dtype, u.Mul(diagonal).Mul(vh), a, a.Norm())
			checkOrthonormal(t, "UᴴU", index, c.dtype, u)
			checkOrthonormal(t, "VᴴV", index, c.dtype, vh.Adjoint())
			withoutVectors, _ := valuesOnDiagonal(alone, index, u.Columns, vh.Rows)
			checkResidual(t, "Σ without vectors", index, c.dtype, withoutVectors, diagonal, a.Norm())
			if slices.Reverse(values); !slices.IsSorted(values) || values[0] < 0 {
				t.Errorf("matrix %d: the values %v are out of order or negative", index, values)
			}
		}
	})
}

// The values of a diagonal matrix need no arithmetic, so none may be lost beside the largest.
func TestDiagonalMatricesKeepTheirValues(t *testing.T) {
	const n = 30
	want := make([]float64, n)
	for i := range want {
		want[i] = math.Pow(0.1, float64(i/2)) * float64(min(i%7, 1))
	}
	a := matrixtest.Identity(n, n)
	for i, x := range want {
		a.Row(i)[i] = complex(x, 0)
	}
	stack := matrixtest.Stack(array.Float64, a)
	_, eigenvalues := valuesOnDiagonal(compiled(t, ir.Linalg, ir.LinalgSpec{Routine: ir.Eigh}, stack)[1], 0, n, n)
	_, singular := valuesOnDiagonal(compiled(t, ir.Linalg, ir.LinalgSpec{Routine: ir.SVD}, stack)[0], 0, n, n)
	slices.Sort(want)
	slices.Reverse(singular)
	isClose := func(x, y float64) bool { return math.Abs(x-y) <= 1e-12*y }
	if !slices.Equal(eigenvalues, want) || !slices.EqualFunc(singular, want, isClose) {
		t.Errorf("got the eigenvalues %v and the singular values %v, want %v", eigenvalues, singular, want)
	}
}

func TestEmptyStacksOfLargeMatrices(t *testing.T) {
	for _, routine := range []ir.Routine{ir.Eigh, ir.SVD} {
		checkRoutine(t, ir.Linalg, ir.LinalgSpec{Routine: routine, Vectors: true}, array.New(array.Of(array.Float32, 0, 14, 14)))
	}
}
