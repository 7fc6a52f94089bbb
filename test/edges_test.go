package test

import (
	"errors"
	"io"
	"math"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/nn"
)

func TestPositionsDoNotWrapAround(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("no axis is that long")
	}
	n := math.MaxInt32
	n += 1 << 17
	for name, op := range map[string]func(x tensor) tensor{
		"ArgMax":      func(x tensor) tensor { return x.ArgMax(0) },
		"ArgMin":      func(x tensor) tensor { return x.ArgMin(0) },
		"ArgSort":     func(x tensor) tensor { return x.ArgSort(0) },
		"TopK":        func(x tensor) tensor { _, at := x.TopK(1); return at },
		"Iota":        func(x tensor) tensor { return weft.Iota(weft.Int32, x.Dim(0)).Max() },
		"Categorical": func(x tensor) tensor { return weft.NewKey(1).Categorical(x) },
		"Permutation": func(x tensor) tensor { return weft.NewKey(1).Permutation(x.Dim(0)).Max() },
		"Length":      func(x tensor) tensor { return (*weft.Replica)(nil).Length(x, 0) },
	} {
		_, err := weft.Jit(func(_ *graph, x tensor) tensor { return op(x.BroadcastTo(n)) }).Compile(ctx, f32(1))
		if !errors.Is(err, weft.ErrLimit) {
			t.Errorf("%s: the error is %v, want ErrLimit", name, err)
		}
	}
}

func TestProgramsKeepNoMemoryOfConstantArguments(t *testing.T) {
	type settings struct {
		slice   []float32
		array   *[1]float32
		mapped  map[string][]float32
		wrapped any
		err     error
		zone    *time.Location
	}
	type request struct {
		X tensor
		settings
	}
	fresh := func() request {
		return request{floats(1), settings{[]float32{2}, &[1]float32{3}, map[string][]float32{"a": {5}}, []float32{7}, io.EOF, time.UTC}}
	}
	spoil := func(r request) { r.slice[0], r.array[0], r.mapped["a"][0], r.wrapped.([]float32)[0] = 0, 0, 0, 0 }
	compiled(t, func(_ *graph, r request) request {
		for _, factor := range [][]float32{r.slice, r.array[:], r.mapped["a"], r.wrapped.([]float32)} {
			r.X = r.X.Mul(weft.From(factor))
		}
		return r
	}, func(t *testing.T, f *weft.Func[request, request]) {
		for range 3 {
			in := fresh()
			out := must(f.Call(ctx, in))
			prints(t, []any{out.X, out.slice, *out.array, out.mapped, out.wrapped}, "[[210] [2] [3] map[a:[5]] [7]]")
			if !errors.Is(out.err, io.EOF) || out.zone != time.UTC {
				t.Error("a value that is compared by its address was copied")
			}
			spoil(in)
			spoil(out)
		}
	})
}

func TestEqualProductsCancel(t *testing.T) {
	x := floats(0.1, 0.3, 0.7, 0.9)
	for name, difference := range map[string]func(a, b tensor) tensor{
		"squares":        func(a, b tensor) tensor { return a.Square().Sub(b.Square()) },
		"negated factor": func(a, b tensor) tensor { return a.Square().Add(b.Neg().Mul(b)) },
		"negated term":   func(a, b tensor) tensor { return a.Square().Add(b.Square().Neg()) },
		"constants":      func(a, b tensor) tensor { return a.Mul(0.3).Add(b.Mul(-0.3)) },
		"shared term":    func(a, b tensor) tensor { return a.Square().Sub(b.Square()).Mul(b.Square()) },
		"reshaped term":  func(a, b tensor) tensor { return a.Square().Sub(b.Reshape(2, 2).Square().Reshape(4)) },
		"conjugates": func(a, b tensor) tensor {
			return weft.Complex(a, a.Sqrt()).Mul(weft.Complex(b, b.Sqrt().Neg())).Imag().Abs()
		},
	} {
		t.Run(name, func(t *testing.T) {
			gives(t, [2]tensor{x, x.Clone()}, "[0 0 0 0]", func(_ *graph, in [2]tensor) tensor { return difference(in[0], in[1]) })
		})
	}
}

func TestLongSumsOfHalfFloats(t *testing.T) {
	const n = 70_000
	first := func(x tensor, value float64) tensor { return x.SetAt(value, 0) }
	for name, c := range map[string]struct {
		of   func(g *graph, zeros tensor) tensor
		want float64
	}{
		"LogSumExp":    {func(_ *graph, x tensor) tensor { return x.LogSumExp() }, math.Log(n)},
		"Softmax":      {func(_ *graph, x tensor) tensor { return x.Softmax(0).At(0) }, 1.0 / n},
		"LogSoftmax":   {func(_ *graph, x tensor) tensor { return x.LogSoftmax(0).At(0) }, -math.Log(n)},
		"Mean":         {func(_ *graph, x tensor) tensor { return x.Add(3).Mean() }, 3},
		"Variance":     {func(_ *graph, x tensor) tensor { return first(x, 512).Variance() }, 512.0 * 512 * (n - 1) / n / n},
		"SegmentSum":   {func(_ *graph, x tensor) tensor { return x.Add(0.5).SegmentSum(x.Cast(weft.Int32), 1) }, n / 2},
		"CrossEntropy": {func(g *graph, x tensor) tensor { return nn.CrossEntropy(g, x, i32(0)) }, math.Log(n)},
		"its gradient": {func(g *graph, x tensor) tensor {
			return weft.Grad(g, x, func(x tensor) tensor { return nn.CrossEntropy(g, x, i32(0)) }).At(1)
		}, 1.0 / n},
		"MeanSquaredError": {func(_ *graph, x tensor) tensor { return nn.MeanSquaredError(first(x, 512), x) }, 512.0 * 512 / n},
		"Huber":            {func(_ *graph, x tensor) tensor { return nn.Huber(first(x, 512), x, 600) }, 512.0 * 256 / n},
		"LayerNorm": {func(_ *graph, x tensor) tensor {
			return nn.LayerNorm{Scale: x.Add(1).Reshape(-1, 2).At(0)}.Apply(first(x, 1024).Reshape(-1, 2)).At(0, 0)
		}, 1},
	} {
		for _, dtype := range []weft.DType{weft.Float16, weft.BFloat16} {
			got := must(weft.Jit(c.of).Call(ctx, weft.Zeros(dtype, n)))
			// The tolerance is one step of bfloat16, and also of float16 for its subnormal 1/n.
			if x := weft.Item[float64](got.Cast(weft.Float64)); got.DType() != dtype || !expect.Near(x, c.want, math.Abs(c.want)/128) {
				t.Errorf("%s in %v is %v of %v, want %v", name, dtype, x, got.DType(), c.want)
			}
		}
	}
}

func TestCholeskyReadsTheLowerTriangle(t *testing.T) {
	gives(t, floats(4, 99, 2, 10).Reshape(2, 2), "[2 0 1 3]", func(_ *graph, x tensor) tensor { return x.Cholesky().Reshape(4) })
}
