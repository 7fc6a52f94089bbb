package test

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft"
)

// A use is what one lane, with a vector x and a number id from -1 up, makes of the shared matrix w. It gives a vector like x.
type use func(g *graph, w, x, id tensor) tensor

// A setting puts a use within control flow.
type setting func(use) use

// through passes x through a matrix like w and back.
func through(x, w tensor) tensor { return w.MatMul(x).Tanh().MatMul(w).Mul(0.05) }

var uses = map[string]use{
	"own row":   func(_ *graph, w, x, id tensor) tensor { return w.At(id.Abs()).Mul(x) },
	"fixed row": func(_ *graph, w, x, _ tensor) tensor { return w.At(0).Mul(x) },
	"product":   func(_ *graph, w, x, _ tensor) tensor { return through(x, w) },
	"transpose": func(_ *graph, w, x, _ tensor) tensor { return x.MatMul(w.Transpose()).Tanh().MatMul(w).Mul(0.05) },
	"cast": func(_ *graph, w, x, id tensor) tensor {
		return w.Cast(weft.Float64).At(id.Abs()).Mul(x.Cast(weft.Float64)).Cast(weft.Float32)
	},
	"tanh": func(_ *graph, w, x, _ tensor) tensor { return through(x, w.Tanh()) },
	"gram": func(_ *graph, w, x, _ tensor) tensor { return x.MatMul(w.Transpose().MatMul(w)).Mul(0.05) },
	"sum": func(_ *graph, w, x, id tensor) tensor {
		return x.Mul(w.Square().Mean()).Add(w.At(id.Abs())).Add(w.Mean())
	},
	"scale": func(_ *graph, w, x, id tensor) tensor { return w.Div(w.Square().Mean().Sqrt()).At(id.Abs()).Mul(x) },
	"softmax": func(_ *graph, w, x, id tensor) tensor {
		return w.Softmax(-1).Take(0, id.Abs().Add(ints(0, 1, 1))).Sum(0).Mul(x)
	},
	"shared loop": func(g *graph, w, x, _ tensor) tensor {
		return through(x, weft.For(g, 3, w, func(_, w tensor) tensor { return w.Sub(w.Mean(0)).Tanh() }))
	},
	"recomputed": func(g *graph, w, x, id tensor) tensor {
		return weft.Recompute(g, func() tensor { return through(x, w.Sin()).Add(w.At(id.Abs())) })
	},
}

func inBranch(u use) use {
	return func(g *graph, w, x, id tensor) tensor {
		return weft.Cond(g, id.Ge(0), func() tensor { return u(g, w, x, id) }, func() tensor { return w.At(1).Add(x) })
	}
}

func inLoop(trips func(w, id tensor) weft.Operand) setting {
	return func(u use) use {
		return func(g *graph, w, x, id tensor) tensor {
			return weft.For(g, trips(w, id), x, func(i, x tensor) tensor { return u(g, w, x, id.Sub(i)).Add(x).Tanh() })
		}
	}
}

var (
	fixedTrips  = inLoop(func(_, _ tensor) weft.Operand { return 3 })
	sharedTrips = inLoop(func(w, _ tensor) weft.Operand { return w.At(0).Abs().Sum().Gt(0).Cast(weft.Int32).Add(2) })
	ownTrips    = inLoop(func(_, id tensor) weft.Operand { return id })
)

var settings = map[string]setting{
	"plain":       func(u use) use { return u },
	"branch":      inBranch,
	"fixed trips": fixedTrips,
	"scan": func(u use) use {
		return func(g *graph, w, x, id tensor) tensor {
			_, steps := weft.Scan(g, x, ints(0, 1, 2), func(x, i tensor) (tensor, tensor) {
				x = inBranch(u)(g, w, x, id.Sub(i)).Tanh()
				return x, x
			})
			return steps.Sum(0)
		}
	},
	"shared trips":    sharedTrips,
	"own trips":       ownTrips,
	"branch in loop":  func(u use) use { return fixedTrips(inBranch(u)) },
	"branch in trips": func(u use) use { return ownTrips(inBranch(u)) },
	"loop in branch":  func(u use) use { return inBranch(fixedTrips(u)) },
	"nested switch": func(u use) use {
		return inBranch(func(g *graph, w, x, id tensor) tensor {
			return weft.Switch(g, id, []func() tensor{x.Neg, func() tensor { return u(g, w, x, id) }, func() tensor { return u(g, w.Cos(), x, id) }})
		})
	},
	"shared branch": func(u use) use {
		return func(g *graph, w, x, id tensor) tensor {
			return when(g, w.At(0).Abs().Sum().Gt(0), func() tensor { return u(g, w, x, id) }, x)
		}
	},
	"inner map": func(u use) use {
		return func(g *graph, w, x, id tensor) tensor {
			return weft.PFor(g, 2, func(i tensor) tensor { return inBranch(u)(g, w, x, id.Sub(i)) }).Sum(0)
		}
	},
	"a part for each trip": func(u use) use {
		return func(g *graph, w, x, id tensor) tensor {
			parts := weft.Stack(0, w, w.Cos(), w.Sin())
			return weft.For(g, id, x, func(i, x tensor) tensor { return u(g, parts.At(i), x, id).Tanh() })
		}
	},
	"carried": func(u use) use {
		return func(g *graph, w, x, id tensor) tensor {
			return weft.For(g, 3, pair{w, x}, func(_ tensor, s pair) pair { return pair{s.A.Tanh(), u(g, s.A, s.B, id).Tanh()} }).B
		}
	},
	"carried unchanged": func(u use) use {
		return func(g *graph, w, x, id tensor) tensor {
			return weft.For(g, id, pair{w, x}, func(_ tensor, s pair) pair { return pair{s.A, u(g, s.A, s.B, id).Tanh()} }).B
		}
	},
}

type lanesOf struct{ W, X, IDs tensor }

func sampleLanes(lanes, rows, width int) lanesOf {
	random := rand.New(rand.NewPCG(1, 2))
	matrix := func(rows int) tensor {
		elements := make([]float32, rows*width)
		for i := range elements {
			elements[i] = random.Float32() - 0.5
		}
		return weft.From(elements).Reshape(rows, width)
	}
	ids := make([]int32, lanes)
	for i := range ids {
		ids[i] = int32(i*3%5 - 1)
	}
	return lanesOf{matrix(rows), matrix(lanes), weft.From(ids)}
}

// A derivative is taken of a scalar function, at w.
type derivative func(g *graph, w tensor, loss func(tensor) tensor) tensor

func gradient(g *graph, w tensor, loss func(tensor) tensor) tensor { return weft.Grad(g, w, loss) }

func forwardOverReverse(g *graph, w tensor, loss func(tensor) tensor) tensor {
	_, product := weft.JVP(g, w, w.Cos(), func(w tensor) tensor { return gradient(g, w, loss) })
	return product
}

func reverseOverReverse(g *graph, w tensor, loss func(tensor) tensor) tensor {
	return gradient(g, w, func(w tensor) tensor { return gradient(g, w, loss).Square().Sum() })
}

func ofLanes(d derivative, u use) func(*graph, lanesOf) tensor {
	return func(g *graph, in lanesOf) tensor {
		return d(g, in.W, func(w tensor) tensor {
			return weft.Vmap(g, pair{in.X, in.IDs}, func(lane pair) tensor { return u(g, w, lane.A, lane.B) }).Sin().Sum()
		})
	}
}

// inTurn is ofLanes with a loop for the map.
func inTurn(d derivative, u use) func(*graph, lanesOf) tensor {
	return func(g *graph, in lanesOf) tensor {
		return d(g, in.W, func(w tensor) tensor {
			total, _ := weft.Scan(g, f32(0), pair{in.X, in.IDs}, func(total tensor, lane pair) (tensor, none) {
				return total.Add(u(g, w, lane.A, lane.B).Sin().Sum()), none{}
			})
			return total
		})
	}
}

func sharesItsWeight(t *testing.T, d derivative, u use) {
	t.Helper()
	const lanes, rows, width = 256, 32768, 64
	const copies = lanes * rows * width * 4
	large := lanesOf{weft.Zeros(weft.Float32, rows, width), weft.Zeros(weft.Float32, lanes, width), weft.Zeros(weft.Int32, lanes)}
	if scratch := native(t, weft.Jit(ofLanes(d, u)), large).ScratchBytes(); scratch > copies/2 {
		t.Errorf("it plans %d bytes, and a weight for each lane would take %d", scratch, copies)
	}
	small := sampleLanes(7, 40, 8)
	got := weft.Data[float32](must(weft.Jit(ofLanes(d, u)).Call(ctx, small)))
	want := weft.Data[float32](must(weft.Jit(inTurn(d, u), weft.WithBackend(weft.Interpreter)).Call(ctx, small)))
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= 1e-4*(1+math.Abs(float64(want[i])))) {
			t.Fatalf("element %d is %v, not %v", i, got[i], want[i])
		}
	}
}

func TestLanesShareTheGradientOfWhatTheyComputeFromAWeight(t *testing.T) {
	for name, u := range uses {
		t.Run(name, func(t *testing.T) { sharesItsWeight(t, gradient, inBranch(u)) })
	}
}

func TestLanesShareTheGradientOfAWeightInAnyControlFlow(t *testing.T) {
	names := slices.Sorted(maps.Keys(uses))
	for i, name := range slices.Sorted(maps.Keys(settings)) {
		for _, used := range []string{"tanh", names[i%len(names)]} {
			t.Run(name+"/"+used, func(t *testing.T) { sharesItsWeight(t, gradient, settings[name](uses[used])) })
		}
	}
}

func TestLanesShareTheSecondDerivativeOfAWeight(t *testing.T) {
	sharesItsWeight(t, forwardOverReverse, ownTrips(inBranch(uses["scale"])))
	sharesItsWeight(t, reverseOverReverse, inBranch(uses["tanh"]))
	sharesItsWeight(t, reverseOverReverse, fixedTrips(inBranch(uses["scale"])))
}

func TestABranchThatNoLaneTakesAddsNothingToAGradient(t *testing.T) {
	gives(t, ints(0, 2, 2), "[32 0 64]", func(g *graph, ids tensor) tensor {
		return weft.Grad(g, weft.Zeros(weft.Float32, 16, 32), func(w tensor) tensor {
			return weft.Vmap(g, ids, func(id tensor) tensor {
				return weft.Cond(g, id.Ge(0), func() tensor { return w.At(id) }, func() tensor {
					endless := weft.While(g, w, func(w tensor) tensor { return w.Sum().Lt(1) }, tensor.Square)
					return endless.Log().Div(w.Sum()).At(id)
				})
			}).Sum()
		}).Sum(1).Take(0, ints(0, 1, 2))
	})
}

func TestLanesAddUpAGradientInFullPrecision(t *testing.T) {
	const lanes = 1000 // A BFloat16 stops counting at 256.
	f := weft.Jit(func(g *graph, ids tensor) tensor {
		return weft.Grad(g, weft.Zeros(weft.Float32, 16, 32), func(w tensor) tensor {
			return weft.Vmap(g, ids, func(id tensor) tensor {
				return when(g, id.Ge(0), func() tensor { return w.Cast(weft.BFloat16).Exp().At(id).Cast(weft.Float32).Sum() }, f32(0))
			}).Sum()
		}).At(0).Mean()
	})
	prints(t, must(f.Call(ctx, weft.Zeros(weft.Int32, lanes))), "1000")
}
