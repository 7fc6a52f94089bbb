package decompose_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/matrixtest"
)

// factorCases cover each level of blocking, with sizes that leave parts of panels over.
var factorCases = []struct {
	dtype         array.DType
	rows, columns int
}{
	{array.Float32, 9, 9}, {array.Float32, 150, 150}, {array.Float32, 300, 5}, {array.Float64, 133, 70},
	{array.Float64, 40, 90}, {array.Complex64, 83, 83}, {array.Complex128, 50, 35},
}

func eachFactorCase(t *testing.T, check func(t *testing.T, r *rand.Rand, dtype array.DType, rows, columns int)) {
	for _, c := range factorCases {
		t.Run(fmt.Sprintf("%v %dx%d", c.dtype, c.rows, c.columns), func(t *testing.T) {
			t.Parallel()
			check(t, rand.New(rand.NewPCG(7, 7)), c.dtype, c.rows, c.columns)
		})
	}
}

// compiled runs one op on the default back end.
func compiled(t *testing.T, kind ir.Kind, attr ir.Attr, inputs ...*array.Array) []*array.Array {
	t.Helper()
	f := program(inputs, func(b *ir.Builder, p values) values { return b.Emit(kind, attr, p) })
	backend, _ := compiler.DefaultBackend()
	e, err := compiler.Compile(f, compiler.Options{Backend: backend})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	var results []*array.Array
	var in, out [][]byte
	for _, input := range inputs {
		in = append(in, input.Data)
	}
	for i, v := range f.Body.Results {
		results = append(results, array.New(v.Type))
		out = append(out, results[i].Data)
	}
	if err := e.Run(t.Context(), in, out); err != nil {
		t.Fatal(err)
	}
	return results
}

// checkResidual is LAPACK's test, in which the error is a small multiple of the size, the norm and the precision.
func checkResidual(t *testing.T, what string, index int, dtype array.DType, got, want matrixtest.Matrix, norm float64) {
	t.Helper()
	unit := float64(max(want.Rows, want.Columns)) * norm * epsilon(dtype)
	if distance := got.Distance(want); !(distance <= 3*unit) {
		t.Errorf("matrix %d: %s is out by %.3g units", index, what, distance/unit)
	}
}

// triangle keeps the first rows and columns of m's lower or upper triangle.
func triangle(m matrixtest.Matrix, rows, columns int, lower, unitDiagonal bool) matrixtest.Matrix {
	return matrixtest.New(rows, columns, func(i, j int) complex128 {
		switch {
		case i == j && unitDiagonal:
			return 1
		case i == j || i > j == lower:
			return m.At(i, j)
		default:
			return 0
		}
	})
}

// withNonFinite appends two matrices, which must not disturb the others in their stack.
func withNonFinite(matrices []matrixtest.Matrix) []matrixtest.Matrix {
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		m := matrices[0].Transpose().Transpose()
		m.Row(2)[2] = complex(bad, 0)
		matrices = append(matrices, m)
	}
	return matrices
}

func checkNonFinite(t *testing.T, stack *array.Array) {
	t.Helper()
	for i := stack.Shape[0] - 2; i < stack.Shape[0]; i++ {
		if matrixtest.Of(stack, i).Norm() < math.Inf(1) {
			t.Errorf("matrix %d is not finite, but its factors are", i)
		}
	}
}

func TestLUResiduals(t *testing.T) {
	eachFactorCase(t, func(t *testing.T, r *rand.Rand, dtype array.DType, m, n int) {
		matrices, k := matrixtest.Awkward(r, dtype, m, n), min(m, n)
		stack := matrixtest.Stack(dtype, withNonFinite(matrices)...)
		results := compiled(t, ir.Linalg, ir.LinalgSpec{Routine: ir.LU}, stack)
		checkNonFinite(t, results[0])
		for index := range matrices {
			a, packed := matrixtest.Of(stack, index), matrixtest.Of(results[0], index)
			for i := range k {
				p := int(results[1].Float(index*k + i))
				row := slices.Clone(a.Row(i))
				copy(a.Row(i), a.Row(p))
				copy(a.Row(p), row)
			}
			lower := triangle(packed, m, k, true, true)
			checkResidual(t, "LU", index, dtype, lower.Mul(triangle(packed, k, n, false, false)), a, a.Norm())
			if slices.ContainsFunc(lower.Elements, func(z complex128) bool { return !(cmplx.Abs(z) <= 1.42) }) {
				t.Errorf("matrix %d: a pivot was not the largest in its column", index)
			}
		}
	})
}

func TestQRResiduals(t *testing.T) {
	eachFactorCase(t, func(t *testing.T, r *rand.Rand, dtype array.DType, m, n int) {
		matrices, k := matrixtest.Awkward(r, dtype, m, n), min(m, n)
		stack := matrixtest.Stack(dtype, withNonFinite(matrices)...)
		results := compiled(t, ir.Linalg, ir.LinalgSpec{Routine: ir.QR}, stack)
		checkNonFinite(t, results[0])
		var reflectors []matrixtest.Matrix
		for index := range stack.Shape[0] {
			reflectors = append(reflectors, triangle(matrixtest.Of(results[0], index), m, k, true, false))
		}
		qs := compiled(t, ir.Linalg, ir.LinalgSpec{Routine: ir.HouseholderProduct}, matrixtest.Stack(dtype, reflectors...), results[1])[0]
		for index := range matrices {
			a, q := matrixtest.Of(stack, index), matrixtest.Of(qs, index)
			checkResidual(t, "QR", index, dtype, q.Mul(triangle(matrixtest.Of(results[0], index), k, n, false, false)), a, a.Norm())
			checkResidual(t, "QᴴQ", index, dtype, q.Adjoint().Mul(q), matrixtest.Identity(k, k), 2*float64(m)/float64(k))
		}
	})
}

func TestCholeskyResiduals(t *testing.T) {
	eachFactorCase(t, func(t *testing.T, r *rand.Rand, dtype array.DType, m, n int) {
		// The shift keeps each matrix definite after rounding.
		var matrices []matrixtest.Matrix
		for _, root := range matrixtest.Awkward(r, dtype, n, min(m, 2*n))[:6] {
			a := root.Mul(root.Adjoint())
			shift := 10 * epsilon(dtype) * a.Norm()
			for i := range n {
				a.Row(i)[i] += complex(shift, 0)
			}
			matrices = append(matrices, a)
		}
		indefinite := matrixtest.Identity(n, n)
		indefinite.Row(n - 1)[n-1] = -1
		stack := matrixtest.Stack(dtype, withNonFinite(append(matrices, indefinite))...)
		for _, lower := range []bool{false, true} {
			factors := compiled(t, ir.Cholesky, ir.CholeskySpec{Lower: lower}, stack)[0]
			for index := range stack.Shape[0] {
				a, factor := matrixtest.Of(stack, index), matrixtest.Of(factors, index)
				if !lower {
					factor = factor.Adjoint()
				}
				if index < len(matrices) {
					checkResidual(t, "LLᴴ", index, dtype, factor.Mul(factor.Adjoint()), a, a.Norm())
				} else if !cmplx.IsNaN(factor.At(0, 0)) {
					t.Errorf("matrix %d is not positive definite, but its factor starts with %v", index, factor.At(0, 0))
				}
			}
		}
	})
}

func TestTriangularSolveResiduals(t *testing.T) {
	eachFactorCase(t, func(t *testing.T, r *rand.Rand, dtype array.DType, m, n int) {
		// The triangles of QR are as badly conditioned as their matrices, and the reflectors beside them must not be read.
		square := matrixtest.Stack(dtype, matrixtest.Awkward(r, dtype, m, m)[:3]...)
		packed := compiled(t, ir.Linalg, ir.LinalgSpec{Routine: ir.QR}, square)[0]
		for _, flags := range r.Perm(32)[:4] {
			spec := ir.SolveSpec{Left: flags&1 != 0, Lower: flags&2 != 0, UnitDiagonal: flags&4 != 0, Transpose: flags&8 != 0, Conjugate: flags&16 != 0}
			var as, bs []matrixtest.Matrix
			for index := range 3 {
				a, b := matrixtest.Of(packed, index), matrixtest.Random(r, dtype, m, []int{n, 1}[flags%3/2])
				if spec.Lower {
					a = a.Transpose()
				}
				if !spec.Left {
					b = b.Transpose()
				}
				as, bs = append(as, a), append(bs, b)
			}
			xs := compiled(t, ir.TriangularSolve, spec, matrixtest.Stack(dtype, as...), matrixtest.Stack(dtype, bs...))[0]
			for index := range as {
				a, x := triangle(as[index], m, m, spec.Lower, spec.UnitDiagonal), matrixtest.Of(xs, index)
				if spec.Transpose && spec.Conjugate {
					a = a.Adjoint()
				} else if spec.Transpose {
					a = a.Transpose()
				}
				left, right := a, x
				if !spec.Left {
					left, right = x, a
				}
				checkResidual(t, fmt.Sprintf("%+v", spec), index, dtype, left.Mul(right), bs[index], a.Norm()*x.Norm())
			}
		}
	})
}
