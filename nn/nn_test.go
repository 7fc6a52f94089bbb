package nn_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensorfile"
)

// Expected values with nine digits are JAX's, in float64.

type (
	tensor = weft.Tensor
	graph  = weft.Graph
)

var eager = weft.Eager(context.Background())

func floats(xs ...float64) tensor { return weft.From(xs) }

// wave is sin 1, sin 2, … in a shape.
func wave(dims ...int) tensor {
	return weft.Iota(weft.Float64, weft.Zeros(weft.Bool, dims...).Size()).Add(1).Sin().Reshape(dims...)
}

func inFloat64[T any](tree T) T {
	return weft.Map(tree, func(x tensor) tensor { return x.Cast(weft.Float64) })
}

// elements lists those of a tree's tensors and variables.
func elements(tree any) (all []float64) {
	for _, leaf := range weft.Leaves(tree) {
		if leaf.Var != nil {
			leaf.Tensor = leaf.Var.Value()
		}
		all = append(all, weft.Data[float64](leaf.Tensor.Cast(weft.Float64))...)
	}
	return all
}

func near(t *testing.T, what string, tree any, want ...float64) {
	t.Helper()
	if got := elements(tree); !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-7 }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// everyWay is near for what fn gives eagerly, on the interpreter and on the default back end.
func everyWay[In, Out any](t *testing.T, what string, in In, fn func(*graph, In) Out, want ...float64) {
	t.Helper()
	near(t, what+", eager", fn(eager, in), want...)
	for name, options := range map[string][]weft.Option{"interpreted": {weft.WithBackend(weft.Interpreter)}, "compiled": nil} {
		out, err := weft.Jit(fn, options...).Call(t.Context(), in)
		if err != nil {
			t.Fatalf("%s, %s: %v", what, name, err)
		}
		near(t, what+", "+name, out, want...)
	}
}

func TestActivationsAndTheirSlopes(t *testing.T) {
	for name, c := range map[string]struct {
		fn   func(tensor) tensor
		want []float64
	}{
		"ReLU":      {nn.ReLU, []float64{0, 0, 0, 2, 800, 0, 0, 0, 1, 1}},
		"LeakyReLU": {func(x tensor) tensor { return nn.LeakyReLU(x, 0.1) }, []float64{-80, -0.1, 0, 2, 800, 0.1, 0.1, 1, 1, 1}},
		"GELU":      {nn.GELU, []float64{0, -0.158655254, 0, 1.95449974, 800, 0, -0.0833154706, 0.5, 1.0852318, 1}},
		"GELUTanh":  {nn.GELUTanh, []float64{0, -0.158808009, 0, 1.95459769, 800, 0, -0.0829640838, 0.5, 1.08609926, 1}},
		"SiLU":      {nn.SiLU, []float64{0, -0.268941421, 0, 1.76159416, 800, 0, 0.0723294881, 0.5, 1.09078425, 1}},
		"Softplus":  {nn.Softplus, []float64{0, 0.313261688, 0.693147181, 2.12692801, 800, 0, 0.268941421, 0.5, 0.880797078, 1}},
	} {
		x := floats(-800, -1, 0, 2, 800)
		near(t, name, []tensor{c.fn(x), weft.Grad(eager, x, func(x tensor) tensor { return c.fn(x).Sum() })}, c.want...)
	}
}

func TestActivationsRefuseWhatTheyCannotCompute(t *testing.T) {
	for words, misuse := range map[string]func() tensor{
		"ReLU: does not apply to bool":   func() tensor { return nn.ReLU(weft.Scalar(true)) },
		"GELU: does not apply to int32":  func() tensor { return nn.GELU(weft.Scalar(int32(1))) },
		"0.5 does not fit int32":         func() tensor { return nn.LeakyReLU(weft.Scalar(int32(1)), 0.5) },
		"Softplus: the tensor is absent": func() tensor { return nn.Softplus(tensor{}) },
	} {
		_, err := weft.Jit(func(*graph, struct{}) tensor { return misuse() }).Call(t.Context(), struct{}{})
		expect.IsFault(t, err, weft.ErrInvalid, words, "nn_test.go")
	}
}

func TestAttend(t *testing.T) {
	// With d = 4 the scores are halved, to 0, log 3 and 50. Two heads share the keys and values.
	queries, keys := weft.Ones(weft.Float64, 2, 1, 4), floats(0, math.Log(3)/2, 25).ExpandDims(1).BroadcastTo(3, 4)
	values := floats(4, 8, 100).ExpandDims(1)
	near(t, "no mask", nn.Attend(queries, keys, values, tensor{}), 100, 100)
	mask := weft.From([]bool{true, true, false, false, false, false}, 2, 1, 3)
	near(t, "a mask for each head", nn.Attend(queries, keys, values, mask), 7, 0)
	_, err := weft.Jit(func(_ *graph, q tensor) tensor { return nn.Attend(q, keys, floats(4, 8, 100), mask) }).Call(t.Context(), queries)
	if !errors.Is(err, weft.ErrInvalid) || !strings.Contains(err.Error(), "Attend") {
		t.Errorf("values of rank 1 gave %v", err)
	}
}

func TestLosses(t *testing.T) {
	near(t, "CrossEntropy", nn.CrossEntropy(eager, wave(2, 3), weft.From([]int32{2, 0})), 1.43757752)
	near(t, "BinaryCrossEntropy", nn.BinaryCrossEntropy(wave(3).Mul(3), floats(0, 0.25, 1)), 1.73813554)
	near(t, "MeanSquaredError", nn.MeanSquaredError(floats(1, 5), floats(2, 2)), 5)
	near(t, "Huber", nn.Huber(floats(1, 5), floats(2, 2), 2), (0.5+4)/2)
}

func TestLayers(t *testing.T) {
	near(t, "Dense", nn.Dense{Weight: floats(1, 2, 3, 4).Reshape(2, 2), Bias: floats(0.5, 0)}.Apply(floats(1, 10)), 31.5, 42)
	conv := nn.Conv{Kernel: floats(1, 10).Reshape(2, 1, 1), Sliding: weft.Sliding{Stride: []int{2}}}
	near(t, "Conv", conv.Apply(floats(1, 2, 3, 4).Reshape(1, 4, 1)), 21, 43)
	near(t, "Embedding", nn.Embedding{Table: floats(1, 2, 3, 4).Reshape(2, 2)}.Apply(eager, weft.From([]int32{1, 1, 0})), 3, 4, 3, 4, 1, 2)
	near(t, "LayerNorm", nn.LayerNorm{Scale: wave(3), Bias: floats(1, 1, 1), Epsilon: 1e-5}.Apply(wave(2, 3)),
		1.51091179, 1.72969883, 0.80106997, 0.729006761, 0.0620912919, 1.19100767)

	norm := inFloat64(nn.NewBatchNorm(2))
	near(t, "BatchNorm", norm.Apply(eager, wave(3, 2), true), 1.12489962, 1.35837002, 0.179792273, -1.01990867, -1.3046919, -0.338461351)
	near(t, "its averages", []*weft.Var{norm.Mean, norm.Variance}, 0.000788890607, -0.00423068556, 0.954911244, 0.949075841)
	near(t, "its use of them", norm.Apply(eager, floats(1, 0), false), (1-0.000788890607)/math.Sqrt(0.954921244), 0.00423068556/math.Sqrt(0.949085841))

	lstm := nn.LSTM{Input: nn.Dense{Weight: wave(2, 8), Bias: wave(8)}, Recurrent: wave(2, 8).Mul(0.5)}
	last, _ := weft.Scan(eager, lstm.Start(), wave(3, 2), lstm.Step)
	near(t, "LSTM", last, -0.222327672, -0.198374982, -0.616842231, -0.429748809)
}

func TestAttention(t *testing.T) {
	dense := func(i int) nn.Dense { return nn.Dense{Weight: weft.Iota(weft.Float64, 16).Mul(i).Sin().Reshape(4, 4)} }
	a, x := nn.Attention{Query: dense(1), Key: dense(2), Value: dense(3), Output: dense(4), Heads: 2}, wave(3, 4)
	causal := []float64{
		-0.69845333, 0.960886529, -0.55770137, -0.231810643, -1.13927536, 2.24438343, -1.79477847, 0.101907562,
		-0.300316586, 0.325811887, -0.125613137, -0.161599435,
	}
	near(t, "causal", a.Apply(x, x, nn.CausalMask(3)), causal...)
	near(t, "unmasked", a.Apply(x.Slice(0, 2, 3), x, tensor{}), causal[8:]...)

	both, masks := weft.Stack(0, x, x), weft.Stack(0, nn.CausalMask(3), weft.Zeros(weft.Bool, 3, 3))
	near(t, "a mask for each example", a.Apply(both, both, masks), append(causal, make([]float64, 12)...)...)
	grad := weft.Grad(eager, both, func(x tensor) tensor { return a.Apply(x, x, masks).Sum() })
	near(t, "the gradient where all is hidden", grad.At(1), make([]float64, 12)...)
}

func TestRandomPartsHaveTheirMoments(t *testing.T) {
	key := weft.NewKey(1)
	for name, c := range map[string]struct {
		x              tensor
		mean, variance float64
	}{
		"Glorot":    {nn.Glorot(key, 4, 30, 70), 0, 2.0 / 400},
		"He":        {nn.He(key, 4, 30, 70), 0, 2.0 / 120},
		"Embedding": {nn.NewEmbedding(key, 200, 50).Table, 0, 1.0 / 50},
		"Dropout":   {nn.Dropout(key, weft.Ones(weft.Float32, 9000), 0.2), 1, 0.25},
	} {
		got := elements([]tensor{c.x.Mean(), c.x.Variance()})
		if !expect.Near(got[0], c.mean, 0.05*math.Sqrt(c.variance)) || !expect.Near(got[1]/c.variance, 1, 0.06) {
			t.Errorf("%s: the mean and variance are %v, want %v and %v", name, got, c.mean, c.variance)
		}
	}
}

func TestOptimizers(t *testing.T) {
	type params struct {
		X     tensor
		Fixed tensor `weft:",frozen"`
		Count tensor
	}
	// These are the published rules, for the loss x²/2.
	sgd, velocity, adam, m, v := 2.0, 0.0, 2.0, 0.0, 0.0
	for step := 1.0; step <= 3; step++ {
		velocity = 0.9*velocity + sgd
		sgd -= 0.1 * velocity
		m, v = 0.9*m+0.1*adam, 0.999*v+0.001*adam*adam
		adam -= 0.1 * (m/(1-math.Pow(0.9, step))/(math.Sqrt(v/(1-math.Pow(0.999, step)))+1e-8) + 0.5*adam)
	}
	for want, o := range map[float64]nn.Optimizer{
		2 * 0.9 * 0.9 * 0.9: nn.SGD{Rate: 0.1}, sgd: nn.SGD{Rate: weft.Scalar(0.1), Momentum: 0.9}, adam: nn.AdamW{Rate: 0.1, WeightDecay: 0.5},
	} {
		p := params{floats(2), floats(5), weft.Scalar[int32](7)}
		s := nn.Start(o, p)
		for range 3 {
			p, s = nn.Update(o, s, p, p)
		}
		near(t, "three steps", []any{p, s.Steps}, want, 5, 7, 3)
	}
	grads := []tensor{weft.Scalar[float32](3), floats(4)}
	near(t, "clipping", []any{nn.Norm(grads), nn.ClipNorm(grads, 2.5), nn.ClipNorm(grads, 6), nn.ClipNorm(floats(0), 1)}, 5, 1.5, 2, 3, 4, 0)
}

func TestResumedTrainingIsBitIdentical(t *testing.T) {
	type model struct {
		Embed  nn.Embedding
		Cell   nn.LSTM
		Attend nn.Attention
		Norm   nn.BatchNorm
		Out    nn.Dense
	}
	type run struct {
		Model  model
		State  nn.State
		Random weft.Generator
		Loss   tensor
	}
	optimizer := nn.AdamW{Rate: 0.05, WeightDecay: 0.01}
	start := func(seed uint64) run {
		key := weft.NewKey(seed)
		m := model{
			nn.NewEmbedding(key.FoldIn(0), 3, 4), nn.NewLSTM(key.FoldIn(1), 4, 4), nn.NewAttention(key.FoldIn(2), 4, 2),
			nn.NewBatchNorm(4), nn.NewDense(key.FoldIn(3), 4, 3),
		}
		return run{m, nn.Start(optimizer, m), weft.NewGenerator(seed), weft.Scalar[float32](0)}
	}
	step := func(g *graph, r run) run {
		tokens := r.Random.Next(g).Integers(weft.Int32, 0, 3, 6, 3)
		loss, grads := weft.ValueAndGrad(g, r.Model, func(m model) tensor {
			x := weft.Vmap(g, tokens, func(sequence tensor) tensor {
				_, x := weft.Scan(g, m.Cell.Start(), m.Embed.Apply(g, sequence), m.Cell.Step)
				return x.Add(m.Attend.Apply(x, x, nn.CausalMask(3)))
			})
			return nn.CrossEntropy(g, m.Out.Apply(nn.Dropout(r.Random.Next(g), m.Norm.Apply(g, x, true), 0.1)), tokens)
		})
		r.Model, r.State = nn.Update(optimizer, r.State, r.Model, nn.ClipNorm(grads, 1))
		r.Loss = loss
		return r
	}
	train := func(r run, steps int) run {
		f := weft.Jit(step)
		for range steps {
			if err := f.CallInto(t.Context(), r, &r); err != nil {
				t.Fatal(err)
			}
		}
		return r
	}
	unbroken, path := train(start(1), 40), filepath.Join(t.TempDir(), "run.safetensors")
	if loss := weft.Item[float32](unbroken.Loss); !(loss < 0.4) { // guessing gives log 3
		t.Errorf("the loss is still %v", loss)
	}
	if err := tensorfile.Save(path, train(start(1), 15)); err != nil {
		t.Fatal(err)
	}
	loaded, err := tensorfile.Load(path, start(2))
	if err != nil {
		t.Fatal(err)
	}
	sameBits := func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
	if got, want := elements(train(loaded, 25)), elements(unbroken); !slices.EqualFunc(got, want, sameBits) {
		t.Errorf("resumed, it ends with %v, and unbroken with %v", got, want)
	}
}

func TestMistakesNameTheCallersLine(t *testing.T) {
	key, x := weft.NewKey(0), floats(1, 2)
	for want, mistake := range map[string]func(g *graph){
		"MatMul":             func(*graph) { inFloat64(nn.NewDense(key, 3, 1)).Apply(x) },
		"out of range":       func(g *graph) { nn.NewEmbedding(key, 3, 1).Apply(g, weft.Scalar[int32](3)) },
		"length 2":           func(g *graph) { nn.CrossEntropy(g, x, weft.Scalar[int32](-1)) },
		"need labels":        func(g *graph) { nn.CrossEntropy(g, x, weft.From([]int32{0, 1})) },
		"[2] and [2 1]":      func(*graph) { nn.MeanSquaredError(x, x.Reshape(2, 1)) },
		"the rate is 1":      func(*graph) { nn.Dropout(key, x, 1) },
		"into 3 heads":       func(*graph) { nn.NewAttention(key, 4, 3) },
		"into 2 groups":      func(*graph) { nn.NewConv(key, []int{3}, 3, 4, weft.Sliding{Groups: 2}) },
		"was not started":    func(*graph) { nn.Update(nn.AdamW{Rate: 1}, nn.Start(nn.SGD{}, x), x, x) },
		"has no gradient of": func(*graph) { nn.Update(nn.SGD{Rate: 1}, nn.Start(nn.SGD{}, x), x, floats(1)) },
		"length 2: 7":        func(g *graph) { nn.CrossEntropyIgnoring(g, x, weft.Scalar[int32](7), -1) },
		"must be integers":   func(g *graph) { nn.CrossEntropyIgnoring(g, x, weft.Scalar(1.0), -1) },
		"must be even":       func(*graph) { nn.NewRotary(3, 10) },
		"of the 2 features":  func(*graph) { nn.NewRotary(4, 10).Apply(x, weft.Scalar(0.0)) },
		"more axes than":     func(*graph) { nn.NewRotary(2, 10).Apply(x, x) },
		"Rotary":             func(*graph) { nn.NewRotary(2, 10).Apply(x.Reshape(1, 2), x) },
		"steps is 0":         func(*graph) { nn.CosineSchedule(1, 0, 0) },
		"needs a batch":      func(g *graph) { nn.NewBatchNorm(2).Apply(g, x, true) },
	} {
		_, err := weft.Jit(func(g *graph, x tensor) tensor { mistake(g); return x }).Call(t.Context(), x)
		if located, ok := errors.AsType[*weft.Error](err); !ok || !strings.Contains(err.Error(), want) || filepath.Base(located.Pos.File) != "nn_test.go" {
			t.Errorf("got %v, want %q at a line of this file", err, want)
		}
	}
}
