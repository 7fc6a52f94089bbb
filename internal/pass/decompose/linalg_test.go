package decompose_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/decompose"
)

func checkRoutine(t *testing.T, kind ir.Kind, attr ir.Attr, inputs ...*array.Array) {
	t.Helper()
	f := program(inputs, func(b *ir.Builder, p values) values { return b.Emit(kind, attr, p) })
	want := run(t, f, inputs)
	for i, got := range runDecomposed(t, f, inputs) {
		if worst := worstError(got, want[i]); !(worst <= 200*epsilon(got.DType)) {
			t.Errorf("%v %+v of %v: result %d has error %g", kind, attr, inputs[0].Type, i, worst)
		}
	}
}

// dominant returns square matrices with a large diagonal. Their other triangle is NaN, and must not be read.
func dominant(r *rand.Rand, t array.Type, lower bool) *array.Array {
	a, n := filled(t, r.NormFloat64), t.Shape[t.Rank()-1]
	for at := range a.Len() {
		if i, j := at/n%n, at%n; i == j {
			a.SetComplex(at, a.Complex(at)+complex(float64(4*n+2), 0))
		} else if i < j == lower {
			a.SetFloat(at, math.NaN())
		}
	}
	return a
}

func TestFactorisationsAgreeWithInterpreter(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for _, dtype := range []array.DType{array.Float32, array.Float64, array.Complex64, array.Complex128} {
		for _, shape := range [][]int{{0, 0}, {3, 0}, {0, 2, 2}, {1, 1}, {2, 2}, {1, 4}, {2, 5, 3}, {2, 1, 3, 6}, {7, 7}} {
			batch, m, n := shape[:len(shape)-2], shape[len(shape)-2], shape[len(shape)-1]
			stack := func(dims ...int) array.Type { return array.Of(dtype, slices.Concat(batch, dims)...) }
			a := filled(stack(m, n), r.NormFloat64)
			for _, spec := range []ir.LinalgSpec{
				{Routine: ir.LU}, {Routine: ir.QR}, {Routine: ir.SVD}, {Routine: ir.SVD, Vectors: true}, {Routine: ir.SVD, Vectors: true, Full: true},
			} {
				checkRoutine(t, ir.Linalg, spec, a)
			}
			if m >= n {
				checkRoutine(t, ir.Linalg, ir.LinalgSpec{Routine: ir.HouseholderProduct}, a, filled(stack(max(n-1, 0)), r.Float64))
			}
			for _, lower := range []bool{false, true} {
				checkRoutine(t, ir.Cholesky, ir.CholeskySpec{Lower: lower}, dominant(r, stack(m, m), lower))
				checkRoutine(t, ir.Linalg, ir.LinalgSpec{Routine: ir.Eigh, Lower: lower}, dominant(r, stack(m, m), lower))
			}
			for flags := range 32 {
				spec := ir.SolveSpec{Left: flags&1 != 0, Lower: flags&2 != 0, UnitDiagonal: flags&4 != 0, Transpose: flags&8 != 0, Conjugate: flags&16 != 0}
				size := map[bool]int{true: m, false: n}[spec.Left]
				checkRoutine(t, ir.TriangularSolve, spec, dominant(r, stack(size, size), spec.Lower), a)
			}
		}
	}
}

func TestAwkwardMatrices(t *testing.T) {
	nan := math.NaN()
	checkRoutine(t, ir.Cholesky, ir.CholeskySpec{Lower: true}, array.From([]float64{1, 2, 2, 1, 4, 2, 2, 5, 1, 1, 1, 1}, 3, 2, 2))
	checkRoutine(t, ir.Cholesky, ir.CholeskySpec{Lower: true}, filled(array.Of(array.Float16, 1, 1), func() float64 { return 2 }))
	for _, routine := range []ir.Routine{ir.LU, ir.QR, ir.Eigh, ir.SVD} {
		for _, elements := range [][]float64{
			{0, 1, 2, 0, 3, 4, 0, 5, 7},
			{2, 0, 0, 0, -3, 0, 0, 0, 1},
			{0, 0, 0, 0, 0, 0, 0, 0, 0},
			{3e200, 1e200, 0, -2e200, 1e200, 5e200, 1e200, 0, 4e200},
			{3e-200, 1e-200, 0, -2e-200, 1e-200, 5e-200, 1e-200, 0, 4e-200},
		} {
			checkRoutine(t, ir.Linalg, ir.LinalgSpec{Routine: routine}, array.From(elements, 3, 3))
		}
	}
	for _, routine := range []ir.Routine{ir.Eigh, ir.SVD} {
		checkRoutine(t, ir.Linalg, ir.LinalgSpec{Routine: routine, Vectors: true}, array.From([]float64{1, nan, nan, 1, 2, 1, 1, 2}, 2, 2, 2))
	}
}

// Where vectors are not unique, only their defining properties can be checked.
func TestRankDeficientMatricesAreRebuilt(t *testing.T) {
	const n = 11
	r := rand.New(rand.NewPCG(6, 6))
	for _, dtype := range []array.DType{array.Float32, array.Complex128} {
		factor, a := smallIntegers(r, dtype, n, 2), array.New(array.Of(dtype, n, n))
		for i := range a.Len() {
			for k := range 2 {
				a.SetComplex(i, a.Complex(i)+factor.Complex(i/n*2+k)*cmplx.Conj(factor.Complex(i%n*2+k)))
			}
		}
		inputs := []*array.Array{a}
		f := program(inputs, func(b *ir.Builder, p values) values {
			adjoint := func(x *ir.Value) *ir.Value {
				if x = b.Transpose(x, 1, 0); dtype.Is(array.Complex) {
					return b.Apply(ir.Complex, b.Apply(ir.Real, x), b.Apply(ir.Neg, b.Apply(ir.Imag, x)))
				}
				return x
			}
			product := func(x, scales, y *ir.Value) *ir.Value {
				x = b.Apply(ir.Mul, x, b.Broadcast(b.Convert(scales, dtype), x.Shape, []int{1}))
				return b.Op(ir.Dot, ir.DotSpec{LeftContract: []int{1}, RightContract: []int{0}}, x, y)
			}
			eigh := b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.Eigh}, p)
			svd := b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.SVD, Vectors: true}, p)
			results := values{product(eigh[0], eigh[1], adjoint(eigh[0])), product(svd[1], svd[0], svd[2])}
			for _, q := range (values{eigh[0], svd[1], svd[2]}) {
				results = append(results, product(product(p[0], b.Full(svd[0].Type, 1), q), b.Full(svd[0].Type, 1), adjoint(q)))
			}
			return results
		})
		for i, rebuilt := range slices.Concat(runDecomposed(t, f, inputs), run(t, f, inputs)) {
			if worst := worstError(rebuilt, a); !(worst <= 50*epsilon(dtype)) {
				t.Errorf("%v: product %d has error %g", dtype, i, worst)
			}
		}
	}
}

func TestProgramSizeIsBounded(t *testing.T) {
	size := func(n int) int {
		b := ir.NewBuilder()
		a := b.Param(array.Of(array.Float32, n, n))
		b.Op(ir.TriangularSolve, ir.SolveSpec{}, b.Op(ir.Cholesky, ir.CholeskySpec{Lower: true}, a), a)
		for _, routine := range []ir.Routine{ir.LU, ir.QR, ir.Eigh, ir.SVD} {
			b.Op(ir.Linalg, ir.LinalgSpec{Routine: routine, Vectors: true}, a)
		}
		return decompose.Run(b.Finish("main")).NumValues
	}
	if large, huge := size(2000), size(32000); huge > 2*large {
		t.Errorf("a large matrix takes %d values, and one of sixteen times the rows takes %d", large, huge)
	}
}
