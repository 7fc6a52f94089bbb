package decompose_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/decompose"
	"github.com/weft/weft/internal/testing/irtest"
)

type values = []*ir.Value

// program builds a function of inputs.
func program(inputs []*array.Array, body func(b *ir.Builder, params values) values) *ir.Func {
	b := ir.NewBuilder()
	var params values
	for _, input := range inputs {
		params = append(params, b.Param(input.Type))
	}
	return b.Finish("main", body(b, params)...)
}

func run(t *testing.T, f *ir.Func, inputs []*array.Array) []*array.Array {
	t.Helper()
	results, err := interp.Run(t.Context(), f, inputs)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// runDecomposed decomposes f, checks what is left, and runs that on the same bytes.
func runDecomposed(t *testing.T, f *ir.Func, inputs []*array.Array) []*array.Array {
	t.Helper()
	g := decompose.Fourier.Run(decompose.Run(f))
	if err := ir.Verify(g); err != nil {
		t.Fatal(err)
	}
	gone := []ir.Kind{ir.Real, ir.Imag, ir.Complex, ir.FFT, ir.Cholesky, ir.TriangularSolve, ir.Linalg, ir.RandomBits, ir.SelectAndScatter}
	for op := range g.Body.All() {
		if slices.Contains(gone, op.Kind) || op.Kind == ir.Bitcast && op.Args[0].DType.Size() != op.Results[0].DType.Size() ||
			slices.ContainsFunc(slices.Concat(op.Args, op.Results), func(v *ir.Value) bool { return v.DType.Is(array.Complex) }) {
			t.Fatalf("%v of %v is left", op.Kind, ir.Types(op.Args))
		}
	}
	packed := make([]*array.Array, len(inputs))
	for i, input := range inputs {
		packed[i] = &array.Array{Type: packedType(input.Type), Data: input.Data}
	}
	results := run(t, g, packed)
	for i, v := range f.Body.Results {
		if want := packedType(v.Type); !results[i].Equal(want) {
			t.Fatalf("result %d is %v, want %v", i, results[i].Type, want)
		}
		results[i].Type = v.Type
	}
	return results
}

func packedType(t array.Type) array.Type {
	if t.DType.Is(array.Complex) {
		return array.Of(t.DType.Real(), slices.Concat(t.Shape, []int{2})...)
	}
	return t
}

func agree(t *testing.T, name string, f *ir.Func, inputs []*array.Array) {
	t.Helper()
	if err := irtest.Compare(runDecomposed(t, f, inputs), run(t, f, inputs)); err != nil {
		t.Errorf("%s: %v", name, err)
	}
}

func filled(t array.Type, element func() float64) *array.Array {
	a := array.New(t)
	for i := range a.Len() {
		a.SetComplex(i, complex(element(), element()))
	}
	return a
}

func smallIntegers(r *rand.Rand, dtype array.DType, shape ...int) *array.Array {
	return filled(array.Of(dtype, shape...), func() float64 { return float64(r.IntN(7) - 3) })
}

func TestRandomPrograms(t *testing.T) {
	configs := []irtest.Config{
		{Families: irtest.All &^ irtest.Calls, Complex: true},
		{Families: irtest.All &^ irtest.Calls, Complex: true, DTypes: []array.DType{array.Complex64}, Mapped: true},
		{Families: irtest.Windows | irtest.RandomBits | irtest.Loops},
	}
	for seed := range uint64(450) {
		f, inputs := irtest.Random(seed, configs[seed%3])
		agree(t, fmt.Sprint("seed ", seed), f, inputs)
	}
}

func TestPrimitiveFunctionIsKept(t *testing.T) {
	f, _ := irtest.Random(1, irtest.Config{Families: irtest.Views | irtest.Dots | irtest.Loops})
	if decompose.Run(f) != f {
		t.Error("the function was copied")
	}
}

func TestBitcasts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, class := range []array.Class{array.Integer | array.Float, array.Complex} {
		for _, from := range array.DTypes(class) {
			for _, to := range array.DTypes(class) {
				inputs := []*array.Array{filled(array.Of(from, 3, max(to.Size()/from.Size(), 1)), func() float64 { return r.NormFloat64() * 1e4 })}
				f := program(inputs, func(b *ir.Builder, p values) values { return values{b.Op(ir.Bitcast, ir.ElementType(to), p[0])} })
				if got := runDecomposed(t, f, inputs)[0]; !slices.Equal(got.Data, inputs[0].Data) {
					t.Errorf("%v to %v changes the bytes", from, to)
				}
			}
		}
	}
}

func TestRandomBits(t *testing.T) {
	for _, state := range [][]uint64{{0x123456789abcdef, 1<<64 - 2}, {7, 1<<64 - 1, 1<<64 - 1}} {
		inputs := []*array.Array{array.From(state, len(state))}
		for _, dtype := range []array.DType{array.Uint8, array.Int16, array.Uint32, array.Int64} {
			for _, shape := range [][]int{{}, {0, 3}, {1}, {3, 5}, {3, 4, 2}} {
				for _, philox := range []bool{true, len(state) == 3} {
					spec := ir.RandomSpec{Philox: philox, Type: array.Of(dtype, shape...)}
					agree(t, fmt.Sprint(spec), program(inputs, func(b *ir.Builder, p values) values { return b.Emit(ir.RandomBits, spec, p) }), inputs)
				}
			}
		}
	}
}

func TestSelectAndScatter(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 2))
		dtype := []array.DType{array.Float32, array.Int32, array.Complex64}[seed%3]
		var w ir.Window
		var shape, positions []int
		for range r.IntN(4) {
			dim, size, stride, low, high := r.IntN(8), 1+r.IntN(5), 1+r.IntN(3), r.IntN(5)-1, r.IntN(5)-1
			w.Size, w.Stride, w.Low, w.High = append(w.Size, size), append(w.Stride, stride), append(w.Low, low), append(w.High, high)
			shape, positions = append(shape, dim), append(positions, max(low+dim+high-size+stride, 0)/stride)
		}
		w.Dilation, w.BaseDilation = ir.Repeat(1, len(shape)), ir.Repeat(1, len(shape))
		inputs := []*array.Array{smallIntegers(r, dtype, shape...), smallIntegers(r, dtype, positions...), smallIntegers(r, dtype)}
		agree(t, fmt.Sprint("seed ", seed), program(inputs, func(b *ir.Builder, p values) values {
			selector := b.Region(ir.Repeat(array.Of(dtype), 2), func(x values) values {
				return values{b.Compare(ir.Direction(r.IntN(6)), x[0], x[1])}
			})
			return b.Emit(ir.SelectAndScatter, w, p, selector, b.Combiner([]ir.Kind{ir.Add, ir.Max, ir.Sub}[r.IntN(3)], dtype))
		}), inputs)
	}
}

func TestPoolingGradientNeedsNoScatter(t *testing.T) {
	b := ir.NewBuilder()
	p := b.Params([]array.Type{array.Of(array.Float32, 8, 8), array.Of(array.Float32, 4, 4), array.Of(array.Float32)})
	ones := []int{1, 1}
	w := ir.Window{Size: []int{3, 3}, Stride: []int{2, 2}, Low: ones, High: ones, BaseDilation: ones, Dilation: ones}
	selector := b.Region(ir.Types(values{p[2], p[2]}), func(x values) values { return values{b.Compare(ir.GE, x[0], x[1])} })
	f := b.Finish("main", b.Emit(ir.SelectAndScatter, w, p, selector, b.Combiner(ir.Add, array.Float32))...)
	for op := range decompose.Run(f).Body.All() {
		if op.Kind == ir.Scatter {
			t.Error("the gradient has a Scatter")
		}
	}
}

func TestComplexSortsScansAndExtents(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	inputs := []*array.Array{smallIntegers(r, array.Int32, 3, 6), smallIntegers(r, array.Complex64, 3, 6)}
	agree(t, "program", program(inputs, func(b *ir.Builder, p values) values {
		index, z := array.Of(array.Int32), array.Of(array.Complex64)
		results := b.Emit(ir.Sort, ir.Axis(1), p, b.Region([]array.Type{index, index, z, z}, func(x values) values { return values{b.Compare(ir.LT, x[2], x[3])} }))
		for i, monoid := range []ir.Kind{ir.Add, ir.Mul, ir.Mul, ir.Max, ir.Min} {
			results = append(results, b.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: monoid, Axis: i % 2, Reverse: i > 1}, p[1]), b.Reduce(monoid, p[1], 1))
		}
		return append(results, b.Op(ir.Extent, ir.Axis(1), p[1], b.Scalar(array.Int32, 4), b.Constant(array.From([]complex64{1 + 2i}))))
	}), inputs)
}

func TestHostSeesComplexArrays(t *testing.T) {
	inputs := []*array.Array{array.From([]complex64{1 + 2i, 3 - 1i}, 2), array.Scalar(array.Float32, 2)}
	host := &ir.Host{Name: "product", Results: []array.Type{array.Of(array.Complex128)}}
	host.Run = func(_ context.Context, args, results []*array.Array) error {
		results[0].SetComplex(0, args[0].Complex(0)*args[0].Complex(1)*args[1].Complex(0))
		return nil
	}
	f := program(inputs, func(b *ir.Builder, p values) values { return b.Emit(ir.HostCall, host, p) })
	if got := runDecomposed(t, f, inputs)[0].Complex(0); got != 10+10i {
		t.Errorf("got %v, want 10+10i", got)
	}
}
