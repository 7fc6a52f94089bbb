package decompose_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func epsilon(dtype array.DType) float64 {
	return map[array.DType]float64{array.Float16: 0x1p-10, array.Float32: 0x1p-23, array.Float64: 0x1p-52}[dtype.Real()]
}

func hasNaN(z complex128) bool { return math.IsNaN(real(z)) || math.IsNaN(imag(z)) }

// closeTo allows an error of a few ε of the whole number's size. Where want has a NaN, got needs one too.
func closeTo(got, want complex128, dtype array.DType) bool {
	if hasNaN(want) {
		return hasNaN(got)
	}
	size := 0x1p-1022
	if dtype.Real() == array.Float32 {
		size = 0x1p-126
	}
	for _, part := range []float64{real(want), imag(want)} {
		if !math.IsInf(part, 0) {
			size = max(size, math.Abs(part))
		}
	}
	near := func(g, w float64) bool { return g == w || math.Abs(g-w) <= 8*epsilon(dtype)*size }
	return near(real(got), real(want)) && near(imag(got), imag(want))
}

func pairsOf(parts []float64) []complex128 {
	var all []complex128
	for _, x := range parts {
		for _, y := range parts {
			all = append(all, complex(x, y), complex(-x, y), complex(x, -y), complex(-x, -y))
		}
	}
	return all
}

func arrayOf(dtype array.DType, elements []complex128) *array.Array {
	a := array.New(array.Of(dtype, len(elements)))
	for i, z := range elements {
		a.SetComplex(i, z)
	}
	return a
}

func checkElementwise(t *testing.T, kind ir.Kind, attr ir.Attr, inputs ...*array.Array) {
	t.Helper()
	f := program(inputs, func(b *ir.Builder, p values) values { return values{b.Op(kind, attr, p...)} })
	got, want := runDecomposed(t, f, inputs)[0], run(t, f, inputs)[0]
	for i, wrong := 0, 0; i < want.Len() && wrong < 4; i++ {
		if !closeTo(got.Complex(i), want.Complex(i), want.DType) {
			wrong++
			t.Errorf("%v of %v %v, %v is %v, want %v", kind, inputs[0].DType, inputs[0].Complex(i), inputs[len(inputs)-1].Complex(i), got.Complex(i), want.Complex(i))
		}
	}
}

func TestUnaryComplexFunctions(t *testing.T) {
	for dtype, extremes := range map[array.DType][]float64{array.Complex64: {1e-37, 89, 1e20, 2e38}, array.Complex128: {1e-300, 710, 1e160, 1e308}} {
		parts := append([]float64{0, 1e-9, 0.3, 0.6, 0.8, 1 - 1e-6, 1, 1 + 1e-6, math.Pi / 2, 2, 15, 30, math.Inf(1), math.NaN()}, extremes...)
		z := arrayOf(dtype, pairsOf(parts))
		for _, kind := range ir.Kinds() {
			if kind.Elementwise() && kind.Arity() == 1 && dtype.Is(kind.Accepts()) && kind != ir.Convert {
				checkElementwise(t, kind, nil, z)
			}
		}
		for _, to := range array.DTypes(array.Any) {
			checkElementwise(t, ir.Convert, ir.ElementType(to), z)
		}
	}
}

func TestBinaryComplexFunctions(t *testing.T) {
	var left, right []complex128
	edges := pairsOf([]float64{0, 1, 2.5, math.Inf(1), math.NaN()})
	for _, z := range edges {
		left, right = append(left, ir.Repeat(z, len(edges))...), append(right, edges...)
	}
	for _, dtype := range array.DTypes(array.Complex) {
		x, y := arrayOf(dtype, left), arrayOf(dtype, right)
		for _, kind := range []ir.Kind{ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Pow, ir.Max, ir.Min, ir.Atan2} {
			checkElementwise(t, kind, nil, x, y)
		}
		for direction := ir.EQ; direction <= ir.GE; direction++ {
			checkElementwise(t, ir.Compare, ir.Comparison{Direction: direction}, x, y)
		}
		checkElementwise(t, ir.Clamp, nil, x, y, arrayOf(dtype, ir.Repeat(2+1i, len(left))))
	}
	checkElementwise(t, ir.Div, nil, arrayOf(array.Complex64, []complex128{1e30 + 2e30i, 1e-30i}), arrayOf(array.Complex64, []complex128{3e30 - 1e29i, 1e-30 + 2e-30i}))
}

// worstError is the largest difference, relative to the largest element of want. NaN must match NaN.
func worstError(got, want *array.Array) float64 {
	worst, size := 0.0, math.SmallestNonzeroFloat64
	for i := range want.Len() {
		if g, w := got.Complex(i), want.Complex(i); !hasNaN(g) || !hasNaN(w) {
			worst, size = max(worst, cmplx.Abs(g-w)), max(size, cmplx.Abs(w))
		}
	}
	return worst / size
}

func TestFFT(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	cases := [][]int{{0}, {1}, {2}, {17}, {33}, {64}, {97}, {257}, {400}, {2 * 263}, {37 * 41}, {4096}, {6, 35}, {3, 1, 4}, {0, 4}, {5, 4, 9}}
	for _, lengths := range cases {
		for variant := range 8 {
			checkFFT(t, r, array.DTypes(array.Complex)[variant/4], 2, ir.FFTSpec{Lengths: lengths, Inverse: variant&1 != 0, Real: variant&2 != 0})
		}
	}
	checkFFT(t, r, array.Complex64, 1, ir.FFTSpec{Lengths: []int{70000}})
}

func checkFFT(t *testing.T, r *rand.Rand, dtype array.DType, batch int, spec ir.FFTSpec) {
	t.Helper()
	input := array.Of(dtype, append([]int{batch}, spec.Lengths...)...)
	switch last := &input.Shape[input.Rank()-1]; {
	case spec.Real && spec.Inverse:
		*last = min(*last, *last/2+1)
	case spec.Real:
		input.DType = dtype.Real()
	}
	inputs := []*array.Array{filled(input, r.NormFloat64)}
	f := program(inputs, func(b *ir.Builder, p values) values { return b.Emit(ir.FFT, spec, p) })
	if worst := worstError(runDecomposed(t, f, inputs)[0], run(t, f, inputs)[0]); !(worst <= 16*epsilon(dtype)) {
		t.Errorf("%+v of %v: error %g", spec, input, worst)
	}
}
