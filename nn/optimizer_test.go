package nn_test

import (
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/nn"
	"github.com/weft/weft/tensorfile"
)

// Expected values with nine digits are Optax's, in float64.

func TestSchedules(t *testing.T) {
	linear := nn.LinearSchedule(1, 0.2, 10)
	for name, c := range map[string]struct {
		schedule nn.Schedule
		want     []float64
	}{
		"linear":      {linear, []float64{1, 0.92, 0.76, 0.68, 0.6, 0.28, 0.2, 0.2, 0.2}},
		"cosine":      {nn.CosineSchedule(1, 0.2, 10), []float64{1, 0.980422607, 0.835114101, 0.723606798, 0.6, 0.219577393, 0.2, 0.2, 0.2}},
		"exponential": {nn.ExponentialSchedule(1, 0.5, 10), []float64{1, 0.933032992, 0.812252396, 0.757858283, 0.707106781, 0.535886731, 0.5, 0.378929142, 0.00104665377}},
		"warm-up":     {nn.LinearSchedule(0, 1, 4).Then(4, nn.CosineSchedule(1, 0.2, 10)), []float64{0, 0.25, 0.75, 1, 0.980422607, 0.6, 0.476393202, 0.2, 0.2}},
		"cut short":   {linear.Then(5, nn.CosineSchedule(0.1, 0, 10)), []float64{1, 0.92, 0.76, 0.68, 0.1, 0.0654508497, 0.05, 0.00244717419, 0}},
	} {
		steps := weft.From([]uint8{0, 1, 3, 4, 5, 9, 10, 14, 99})
		everyWay(t, name, steps, func(g *graph, steps tensor) tensor { return weft.Vmap(g, steps, c.schedule) }, c.want...)
	}
}

// adagrad starts its sums at 0.1, and updates its moments in place.
type adagrad struct{ rate float64 }

func (adagrad) Start(param tensor) []tensor { return []tensor{weft.ZerosLike(param).Add(0.1)} }

func (a adagrad) Step(_, param, grad tensor, moments []tensor) (tensor, []tensor) {
	moments[0] = moments[0].Add(grad.Square())
	return param.Sub(grad.Mul(moments[0].Add(1e-7).Rsqrt()).Mul(a.rate)), moments
}

type training[P any] struct {
	Params P
	State  nn.State
}

// descent returns an update by the gradients that slope gives for each tensor.
func descent[P any](o nn.Optimizer, slope func(tensor) tensor) func(training[P]) training[P] {
	return func(r training[P]) training[P] {
		r.Params, r.State = nn.Update(o, r.State, r.Params, weft.Map(r.Params, slope))
		return r
	}
}

func TestOptimizersAgreeWithOptax(t *testing.T) {
	isMatrix := func(leaf weft.Leaf) bool { return leaf.Tensor.Rank() == 2 }
	split := func(bias nn.Optimizer) nn.Optimizer {
		return nn.PerParameter(func(leaf weft.Leaf) nn.Optimizer {
			return map[string]nn.Optimizer{"Weight": nn.Custom(adagrad{0.1}), "Bias": bias}[leaf.Path]
		})
	}
	type embedding struct{ nn.SGD }
	warm := nn.LinearSchedule(0, 0.1, 2).Then(2, nn.CosineSchedule(0.1, 0.01, 6))
	falling := func(steps tensor) tensor { return nn.LinearSchedule(0.1, 0.02, 4)(steps) }
	for name, c := range map[string]struct {
		optimizer nn.Optimizer
		want      []float64
	}{
		"masked decay": {nn.AdamW{Rate: warm, WeightDecay: 0.5}.DecayOnly(isMatrix), []float64{1.04573309, 1.10095496, -0.233647232, -0.359428722, 1.46385965, 1.48578127}},
		"embedded":     {embedding{nn.SGD{Rate: falling, Momentum: 0.9}}, []float64{1.47365263, 1.54917, -0.49902385, -0.458688235, 1.53645797, 1.50300323}},
		"a rule":       {nn.Custom(adagrad{0.1}), []float64{1.2070399, 1.2622939, -0.212483305, -0.541957472, 1.57106532, 1.59430557}},
		"two":          {nn.MasterWeights(split(nn.SGD{Rate: 0.1})), []float64{1.2070399, 1.2622939, -0.212483305, -0.541957472, 1.58419879, 1.60230677}},
		"one of two":   {split(nil), []float64{1.2070399, 1.2622939, -0.212483305, -0.541957472, 2 * math.Sin(1), 2 * math.Sin(2)}},
	} {
		layer, step := nn.Dense{Weight: wave(2, 2), Bias: wave(2).Mul(2)}, descent[nn.Dense](c.optimizer, func(x tensor) tensor { return x.Mul(3).Cos() })
		everyWay(t, name, training[nn.Dense]{layer, nn.Start(c.optimizer, layer)}, func(g *graph, r training[nn.Dense]) nn.Dense {
			return weft.For(g, 6, r, func(_ tensor, r training[nn.Dense]) training[nn.Dense] { return step(r) }).Params
		}, c.want...)
	}
}

// Checkpoints hold these names.
func TestTheStateKeepsItsLayout(t *testing.T) {
	var names []string
	for _, leaf := range weft.Leaves(nn.Start(nn.AdamW{}, nn.Dense{Bias: weft.Zeros(weft.Float16, 2)})) {
		names = append(names, fmt.Sprint(leaf.Path, " ", leaf.Tensor.DType(), leaf.Tensor.Shape()))
	}
	if got, want := fmt.Sprint(names), "[Steps int64 [] Moments.Bias.0 float32 [2] Moments.Bias.1 float32 [2]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMasterWeightsAddUpSmallSteps(t *testing.T) {
	for _, dtype := range []weft.DType{weft.Float16, weft.BFloat16} {
		plain := nn.SGD{Rate: 1.0 / (1 << 13)} // less than half the gap between two 16-bit numbers near 1
		start := func(o nn.Optimizer) training[tensor] {
			x := floats(1, -1).Cast(dtype)
			return training[tensor]{x, nn.Start(o, x)}
		}
		train := func(o nn.Optimizer, r training[tensor], steps int) training[tensor] {
			step := descent[tensor](o, tensor.Sign)
			f := weft.Jit(func(_ *graph, r training[tensor]) training[tensor] { return step(r) })
			for range steps {
				if err := f.CallInto(t.Context(), r, &r); err != nil {
					t.Fatal(err)
				}
			}
			return r
		}
		near(t, "without a master", train(plain, start(plain), 128).Params, 1, -1)

		o, path := nn.MasterWeights(plain), filepath.Join(t.TempDir(), "run.safetensors")
		if err := tensorfile.Save(path, train(o, start(o), 65)); err != nil {
			t.Fatal(err)
		}
		r, err := tensorfile.Load(path, start(o))
		if err != nil {
			t.Fatal(err)
		}
		r = train(o, r, 64)
		near(t, "with one", r, 63.0/64, -63.0/64, 129, 1-129*0x1p-13, 129*0x1p-13-1)
		r.Params = r.Params.SetAt(0.5, 0)
		near(t, "changed by the user", train(o, r, 1), 0.5, -63.0/64, 130, 0.5-0x1p-13, 130*0x1p-13-1)
	}
}

// anchored remembers the parameter itself, and returns what a test tells it to.
type anchored func(param, anchor tensor) (tensor, []tensor)

func (anchored) Start(param tensor) []tensor { return []tensor{param} }

func (a anchored) Step(_, param, _ tensor, moments []tensor) (tensor, []tensor) {
	return a(param, moments[0])
}

func TestAMomentMayStartAsTheParameter(t *testing.T) {
	o := nn.Custom(anchored(func(param, anchor tensor) (tensor, []tensor) { return param.Add(anchor), []tensor{anchor} }))
	x, err := weft.Jit(func(_ *graph, x tensor) tensor { return x.Add(1) }).Call(t.Context(), floats(1)) // CallInto may overwrite it
	r, f := training[tensor]{x, nn.Start(o, x)}, weft.Jit(func(_ *graph, r training[tensor]) training[tensor] { return descent[tensor](o, tensor.Neg)(r) })
	for i := 0; i < 3 && err == nil; i++ {
		err = f.CallInto(t.Context(), r, &r)
	}
	if err != nil {
		t.Fatal(err)
	}
	near(t, "three steps", r, 8, 3, 2)
}

func TestMistakenOptimizers(t *testing.T) {
	for want, o := range map[string]nn.Optimizer{
		"AdamW: Rate is not set":  nn.AdamW{},
		"SGD: Rate is not set":    nn.SGD{Rate: tensor{}},
		"Rate is not set":         nn.SGD{Rate: nn.Schedule(nil)},
		"Rate is a string":        nn.SGD{Rate: "fast"},
		"the optimiser is nil":    nn.MasterWeights(nil),
		"can be embedded":         struct{ nn.Optimizer }{nn.Custom(adagrad{1})},
		"shape of the parameter":  nn.Custom(anchored(func(x, m tensor) (tensor, []tensor) { return x.Sum(), []tensor{m} })),
		"shapes of the moments":   nn.Custom(anchored(func(x, m tensor) (tensor, []tensor) { return x, []tensor{m.Cast(weft.Float32)} })),
		"anchored must keep the ": nn.Custom(anchored(func(x, _ tensor) (tensor, []tensor) { return x, nil })),
	} {
		_, err := weft.Jit(func(_ *graph, x tensor) tensor {
			x, _ = nn.Update(o, nn.Start(o, x), x, x)
			return x
		}).Call(t.Context(), floats(1, 2))
		expect.IsFault(t, err, weft.ErrInvalid, want, "optimizer_test.go")
	}
}
