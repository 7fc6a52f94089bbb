package test

import (
	"context"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/stablehlo"
)

func squareUntilTen(g *graph, x tensor) tensor {
	return weft.While(g, x, func(x tensor) tensor { return x.Lt(10) }, tensor.Square)
}

func sumOfSquares(x tensor) tensor { return x.Square().Sum() }

func TestV23GradAndVmapComposeInEitherOrder(t *testing.T) {
	gives(t, floats(2, 4, 11), "{[16 16 11] [32 8 1]}", func(g *graph, xs tensor) pair {
		return weft.Vmap(g, xs, func(x tensor) pair {
			y, dx := weft.ValueAndGrad(g, x, func(x tensor) tensor { return squareUntilTen(g, x) })
			return pair{y, dx}
		})
	})
	gives(t, floats(2, 4, 11), "[{43 [16 16 11]} [32 8 1]]", func(g *graph, xs tensor) []any {
		y, dx := weft.ValueAndGrad(g, xs, func(xs tensor) pair {
			ys := weft.Vmap(g, xs, func(x tensor) tensor { return squareUntilTen(g, x) })
			return pair{ys.Sum(), ys}
		})
		return []any{y, dx}
	})
	gives(t, floats(2, 4, 11), "[48 2 0]", func(g *graph, xs tensor) tensor {
		return weft.Vmap(g, xs, func(x tensor) tensor {
			return weft.Hessian(g, x, func(x tensor) tensor { return squareUntilTen(g, x) })
		})
	})
}

func TestV24Jacobian(t *testing.T) {
	gives(t, pair{floats(2, 3), floats(7)}, "{[[3 2] [3 2]] [[0] [0]]}", func(g *graph, at pair) pair {
		return weft.Jacobian(g, at, func(p pair) tensor { return p.A.Mul(p.A.Reverse(0)) })
	})
	for _, options := range [][]weft.Option{nil, {weft.WithChunk(1)}, {weft.WithChunk(2)}, {weft.WithChunk(9)}} {
		gives(t, floats(1, 2, 3), "[[[6 3 2] [2 4 6]] [[1 0 0] [2 1 0] [6 3 2]] [[0 3 2] [3 0 1] [2 1 0]]]", func(g *graph, x tensor) []tensor {
			wide := weft.Jacobian(g, x, func(x tensor) tensor { return weft.Stack(0, x.Prod(), sumOfSquares(x)) }, options...)
			square := weft.Jacobian(g, x, func(x tensor) tensor { return x.CumProd(0) }, options...)
			return []tensor{wide, square, weft.Hessian(g, x, func(x tensor) tensor { return x.Prod() }, options...)}
		})
	}
	gives(t, floats(2, 3), "[[[0 1] [1 0]] [[0 0] [0 2]]]", func(g *graph, x tensor) tensor {
		return weft.Jacobian(g, x, func(x tensor) tensor { return weft.Jacobian(g, x, func(x tensor) tensor { return x.Mul(x.At(1)) }) })
	})
	gives(t, weft.Zeros(weft.Float32, 0), "[2 0]", func(g *graph, x tensor) []int {
		return weft.Jacobian(g, x, func(x tensor) tensor { return x.Sum().BroadcastTo(2) }).Shape()
	})
}

func TestV25BatchJacobian(t *testing.T) {
	of := func(fn func(tensor) tensor) func(*graph, tensor) tensor {
		return func(g *graph, x tensor) tensor { return weft.BatchJacobian(g, x, fn) }
	}
	gives(t, floats(1, 2, 3, 4).Reshape(2, 2), "[[[2 0] [0 4]] [[6 0] [0 8]]]", of(tensor.Square))
	gives(t, floats(1, 2).Reshape(2, 1), "[[[3]] [[3]]]", of(func(x tensor) tensor { return x.Add(x.Sum()) }))
	gives(t, weft.Zeros(weft.Float32, 0, 2), "[0 2 2]", func(g *graph, x tensor) []int { return of(tensor.Square)(g, x).Shape() })
	everyWay(t, of(func(x tensor) tensor { return x.Slice(0, 0, 1) }), func(t *testing.T, call func(tensor) (tensor, error)) {
		blames(t, errorOf(call(floats(1, 2))), weft.ErrInvalid, "BatchJacobian", "float32[2] and float32[1]")
	})
}

func TestC11GradAcrossACompiledFunction(t *testing.T) {
	square, loop := weft.Jit(func(_ *graph, a tensor) tensor { return a.Mul(a) }), weft.Jit(squareUntilTen)
	gives(t, f32(3), "{6 108}", func(g *graph, a tensor) pair {
		return pair{
			weft.Grad(g, a, func(a tensor) tensor { return square.Apply(g, a) }),
			weft.Grad(g, a, func(a tensor) tensor { return loop.Apply(g, a) }),
		}
	})
}

func TestGradOfATree(t *testing.T) {
	type params struct {
		W, Unused, Absent, Count tensor
		Fixed                    tensor `weft:",frozen"`
		Tied                     [2]*pair
	}
	shared := &pair{A: f32(5)}
	gives(t, params{W: floats(1, 2), Unused: f32(1), Count: i32(3), Fixed: f32(2), Tied: [2]*pair{shared, shared}}, "[[12 24] 0 0 0 10]",
		func(g *graph, at params) (grads []tensor) {
			for _, leaf := range weft.Leaves(weft.Grad(g, at, func(p params) tensor {
				return sumOfSquares(p.W).Mul(p.Fixed).Mul(p.Count.Cast(weft.Float32)).Add(p.Tied[0].A.Mul(p.Tied[1].A))
			})) {
				grads = append(grads, leaf.Tensor)
			}
			return grads
		})
}

func TestNestedGradsKeepTheirVariablesApart(t *testing.T) {
	// d/dx (x · d/dy (x+y)) is 1, and 2 if the two are confused.
	gives(t, f32(1), "1", func(g *graph, x tensor) tensor {
		return weft.Grad(g, x, func(x tensor) tensor { return x.Mul(weft.Grad(g, x, func(y tensor) tensor { return x.Add(y) })) })
	})
}

func TestJVPAndVJP(t *testing.T) {
	fn := func(x tensor) pair { return pair{x.Square(), x.ArgMax(0)} }
	gives(t, floats(1, 2), "[{[1 4] 1} {[2 40] 0} [[2 0] [0 4] [2 4]]]", func(g *graph, x tensor) []any {
		y, dy := weft.JVP(g, x, floats(1, 10), fn)
		_, pullback := weft.VJP(g, x, fn)
		return []any{y, dy, weft.Vmap(g, floats(1, 0, 0, 1, 1, 1).Reshape(3, 2), func(ct tensor) tensor { return pullback(pair{ct, i32(0)}) })}
	})
}

func TestFurtherResultsCannotSpoilTheGradient(t *testing.T) {
	gives(t, f32(0), "2", func(g *graph, x tensor) tensor {
		_, dx := weft.ValueAndGrad(g, x, func(x tensor) pair {
			return weft.For(g, 40, pair{x.Mul(2), x}, func(_ tensor, p pair) pair { return pair{p.A, p.B.Sqrt()} })
		})
		return dx
	})
}

func TestGradWithVariables(t *testing.T) {
	type state struct{ W, Unused, Calls, Last *weft.Var }
	everyWay(t, func(g *graph, s state) []tensor {
		y, grads := weft.GradVars(g, []*weft.Var{s.Unused, s.W}, func() tensor {
			weft.For(g, 2, none{}, func(tensor, none) none {
				s.W.Assign(g, s.W.Read(g).Square())
				s.Calls.AssignAdd(g, 1)
				return none{}
			})
			s.Last.Assign(g, s.W.Read(g))
			return s.W.Read(g).Sum()
		})
		return append(grads, y)
	}, func(t *testing.T, call func(state) ([]tensor, error)) {
		s := state{weft.NewVar(floats(1, 2)), weft.NewVar(f32(1)), weft.NewVar(i32(0)), weft.NewVar(tensor{})}
		prints(t, must(call(s)), "[0 [4 32] 17]")
		prints(t, weft.Snapshot(s.W, s.Calls, s.Last), "[[1 16] 2 [1 16]]")
	})
}

func TestEffectsUnderGradHappenOnce(t *testing.T) {
	calls := 0
	everyWay(t, func(g *graph, x tensor) tensor {
		return weft.Hessian(g, x, func(x tensor) tensor {
			return weft.While(g, x, func(x tensor) tensor { return x.Sum().Lt(10) }, func(x tensor) tensor {
				return weft.Recompute(g, func() tensor {
					weft.HostCall(g, x, none{}, func(context.Context, tensor) (none, error) { calls++; return none{}, nil })
					return weft.CheckFinite(g, x.Square(), "x")
				})
			}).Sum()
		})
	}, func(t *testing.T, call func(tensor) (tensor, error)) {
		calls = 0
		prints(t, []any{must(call(floats(1, 2))), calls}, "[[[12 0] [0 48]] 2]")
	})
}

func TestStopGradient(t *testing.T) {
	gives(t, f32(3), "[3 0 3]", func(g *graph, x tensor) []tensor {
		fn := func(x tensor) tensor { return x.Mul(x.StopGradient()) }
		return []tensor{weft.Grad(g, x, fn), weft.Hessian(g, x, fn), x.StopGradient()}
	})
}

func TestCustomRules(t *testing.T) {
	gives(t, pair{floats(0.2, 1.7), f32(3)}, "[[0 2] [0 4] [1 1] [1 3]]", func(g *graph, in pair) []tensor {
		round := func(x tensor) tensor {
			return weft.CustomJVP(g, x, tensor.Round, func(_, _, dx tensor) tensor { return dx })
		}
		clipped := func(x tensor) tensor {
			return weft.CustomVJP(g, x, func(x tensor) tensor { return x }, func(_, _, dy tensor) tensor { return dy.Minimum(in.B) })
		}
		_, tangent := weft.JVP(g, in.A, floats(1, 1), round)
		return []tensor{
			round(in.A), weft.Grad(g, in.A, func(x tensor) tensor { return sumOfSquares(round(x)) }), tangent,
			weft.Grad(g, in.A, func(x tensor) tensor { return clipped(x).Mul(floats(1, 100)).Sum() }),
		}
	})

	for _, bent := range []func(tensor) tensor{tensor.Square, tensor.Abs, func(dx tensor) tensor { return weft.Div(1, dx) }} {
		refused(t, f32(1), weft.ErrUnsupported, "linear in dx", func(g *graph, x tensor) tensor {
			return weft.Grad(g, x, func(x tensor) tensor {
				return weft.CustomJVP(g, x, tensor.Sin, func(_, _, dx tensor) tensor { return bent(dx) })
			})
		})
	}

	gives(t, f32(2), "32", func(g *graph, x tensor) tensor { // A rule may itself come from forward mode.
		fourth := func(x tensor) tensor { return weft.Recompute(g, x.Square).Square() }
		return weft.Grad(g, x, func(x tensor) tensor {
			return weft.CustomJVP(g, x, fourth, func(x, _, dx tensor) tensor { _, dy := weft.JVP(g, x, dx, fourth); return dy })
		})
	})

	// A rule gives a derivative to Go code.
	gives(t, floats(4, 16), "[0.25 0.125]", func(g *graph, xs tensor) tensor {
		root := func(x tensor) tensor {
			return weft.HostCall(g, x, x, func(_ context.Context, x tensor) (tensor, error) { return x.Sqrt(), nil })
		}
		return weft.Grad(g, xs, func(xs tensor) tensor {
			return weft.Vmap(g, xs, func(x tensor) tensor {
				return weft.CustomJVP(g, x, root, func(_, y, dx tensor) tensor { return dx.Div(y.Mul(2)) })
			}).Sum()
		})
	})
}

func TestRecomputeSavesMemory(t *testing.T) {
	w, x := weft.NewKey(1).Normal(weft.Float32, 16, 16).Mul(0.3), weft.NewKey(2).Normal(weft.Float32, 512, 16)
	train := func(wrap func(*graph, func() tensor) tensor) (tensor, *weft.Program) {
		f := weft.Jit(func(g *graph, in pair) tensor {
			return weft.Grad(g, in.A, func(w tensor) tensor {
				h := in.B
				for range 4 {
					h = wrap(g, func() tensor { return h.MatMul(w).Tanh().MatMul(w).Tanh().MatMul(w).Tanh().MatMul(w).Tanh() })
				}
				return h.Mean()
			})
		})
		return must(f.Call(ctx, pair{w, x})), must(f.Compile(ctx, pair{w, x}))
	}
	want, storing := train(func(_ *graph, fn func() tensor) tensor { return fn() })
	got, recomputing := train(func(g *graph, fn func() tensor) tensor { return weft.Recompute(g, fn) })
	if worst := weft.Item[float32](got.Sub(want).Abs().Max()); !(worst < 1e-6) {
		t.Errorf("the gradients differ by %v", worst)
	}
	if storing.Backend() == weft.Native && recomputing.ScratchBytes() > storing.ScratchBytes()*3/4 {
		t.Errorf("recomputing takes %d bytes, and storing %d", recomputing.ScratchBytes(), storing.ScratchBytes())
	}
}

func TestGradientMistakes(t *testing.T) {
	grad := func(fn func(*graph, tensor) tensor, options ...weft.Option) func(*graph, tensor) tensor {
		return func(g *graph, x tensor) tensor {
			return weft.Grad(g, x, func(x tensor) tensor { return fn(g, x) }, options...)
		}
	}
	sum := func(_ *graph, x tensor) tensor { return x.Sum() }
	var endless func(*graph, tensor) tensor
	endless = func(g *graph, x tensor) tensor {
		return weft.CustomJVP(g, x, tensor.Exp, func(x, _, dx tensor) tensor { return endless(g, x).Mul(dx) })
	}
	for want, c := range map[string]struct {
		kind error
		fn   func(*graph, tensor) tensor
	}{
		"Grad|a float scalar, not float32[2]": {weft.ErrInvalid, grad(func(_ *graph, x tensor) tensor { return x })},
		"Grad|a float scalar, not int32[]":    {weft.ErrInvalid, grad(func(_ *graph, x tensor) tensor { return x.ArgMax(0) })},
		"Grad|absent":                         {weft.ErrInvalid, grad(func(*graph, tensor) tensor { return tensor{} })},
		"Grad|no float tensor|int32[2]":       {weft.ErrInvalid, func(g *graph, x tensor) tensor { return grad(sum)(g, x.Cast(weft.Int32)) }},
		"WithChunk does not apply":            {weft.ErrInvalid, grad(sum, weft.WithChunk(2))},
		"WithThreads does not apply":          {weft.ErrInvalid, grad(sum, weft.WithThreads(2))},
		"WithGradientMemory is out of range":  {weft.ErrInvalid, grad(sum, weft.WithGradientMemory(0))},
		"the rule calls the function":         {weft.ErrInvalid, grad(endless)},
		"HostCall: has no derivative": {weft.ErrUnsupported, grad(func(g *graph, x tensor) tensor {
			return weft.HostCall(g, x, x, func(_ context.Context, x tensor) (tensor, error) { return x, nil }).Sum()
		})},
		"CustomVJP|captures a tensor": {weft.ErrUnsupported, grad(func(g *graph, x tensor) tensor {
			return weft.CustomVJP(g, x, x.MatMul, func(x, _, _ tensor) tensor { return x })
		})},
		"CustomVJP|like the argument": {weft.ErrInvalid, grad(func(g *graph, x tensor) tensor {
			return weft.CustomVJP(g, x, sumOfSquares, func(_, _, dy tensor) tensor { return dy })
		})},
		"JVP|the tangent must be like the point": {weft.ErrInvalid, func(g *graph, x tensor) tensor {
			_, dy := weft.JVP(g, x, f32(1), tensor.Exp)
			return dy
		}},
		"ValueAndGrad|a struct whose first field": {weft.ErrInvalid, func(g *graph, x tensor) tensor {
			_, dx := weft.ValueAndGrad(g, x, func(x tensor) []tensor { return []tensor{x.Sum()} })
			return dx
		}},
	} {
		everyWay(t, c.fn, func(t *testing.T, call func(tensor) (tensor, error)) {
			blames(t, errorOf(call(floats(1, 2))), c.kind, strings.Split(want, "|")...)
		})
	}
	failsWith(t, errorOf(weft.Jit(sum, weft.WithChunk(1)).Call(ctx, f32(1))), weft.ErrInvalid, "WithChunk does not apply")
}

func TestGradOfALoadedModelsWeights(t *testing.T) {
	const text = `
		func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
		  %w = stablehlo.constant dense<[2.0, 3.0]> : tensor<2xf32>
		  %h = stablehlo.multiply %x, %w : tensor<2xf32>
		  %y = func.call @scale(%h) : (tensor<2xf32>) -> tensor<2xf32>
		  return %y : tensor<2xf32>
		}
		func.func private @scale(%x: tensor<2xf32>) -> tensor<2xf32> {
		  %w = stablehlo.constant dense<[5.0, 7.0]> : tensor<2xf32>
		  %y = stablehlo.multiply %x, %w : tensor<2xf32>
		  return %y : tensor<2xf32>
		}`
	m, in := must(stablehlo.LoadFS(fstest.MapFS{"m.mlir": {Data: []byte(text)}}, "m.mlir")), named{"arg0": floats(1, 10)}
	weights := must(m.Weights(in))
	prints(t, weights, "map[weight0:[2 3] weight1:[5 7]]")
	prints(t, must(m.Layers(in)), "[{m.mlir:4:10 multiply [weight0]} {m.mlir:10:10 multiply [weight1]}]")
	grad := func(g *graph, weights named) named {
		return weft.Grad(g, weights, func(w named) tensor { return m.ApplyWeights(g, w, in)["out0"].Sum() })
	}
	gives(t, weights, "map[weight0:[5 70] weight1:[2 30]]", grad)
	gives(t, named{"weight1": floats(0, 0)}, "map[weight1:[2 30]]", grad)
	blames(t, errorOf(weft.Jit(grad).Call(ctx, named{"w": floats(0, 0)})), weft.ErrInvalid, `no weight "w"`)
	blames(t, errorOf(weft.Jit(grad).Call(ctx, named{"weight0": floats(0)})), weft.ErrInvalid, "float32[2] in the model")
	failsWith(t, errorOf(m.Weights(nil)), weft.ErrInvalid, "missing input")
}

// JAX writes a bias of zeros as a repeated number, and the zero of a ReLU as a broadcast scalar.
func TestABiasOfZerosIsAWeight(t *testing.T) {
	const text = `
		func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
		  %inner = stablehlo.constant dense<0.0> : tensor<2xf32>
		  %outer = stablehlo.constant dense<0.0> : tensor<2xf32>
		  %zero = stablehlo.constant dense<0.0> : tensor<f32>
		  %zeros = stablehlo.broadcast_in_dim %zero, dims = [] : (tensor<f32>) -> tensor<2xf32>
		  %h = stablehlo.add %x, %inner : tensor<2xf32>
		  %r = stablehlo.maximum %h, %zeros : tensor<2xf32>
		  %y = stablehlo.add %r, %outer : tensor<2xf32>
		  return %y : tensor<2xf32>
		}`
	m, in := must(stablehlo.LoadFS(fstest.MapFS{"m.mlir": {Data: []byte(text)}}, "m.mlir")), named{"arg0": floats(-1, 1)}
	weights := must(m.Weights(in))
	prints(t, weights, "map[weight0:[0 0] weight1:[0 0]]")
	gives(t, weights, "map[weight0:[0 1] weight1:[1 1]]", func(g *graph, weights named) named {
		return weft.Grad(g, weights, func(w named) tensor { return m.ApplyWeights(g, w, in)["out0"].Sum() })
	})
}

func TestAPullbackKeepsItsPoint(t *testing.T) {
	next := weft.Jit(func(_ *graph, x tensor) tensor { return x.Add(1) })
	x := must(next.Call(ctx, f32(2)))
	_, pullback := weft.VJP(weft.Eager(ctx), x, tensor.Square)
	check(t, next.CallInto(ctx, f32(10), &x))
	prints(t, pullback(f32(1)), "6")
}

// The logistic equation y' = r·y·(1 − y) is solved from 0 to 2 by Bogacki and Shampine's
// adaptive method. Its first step is too long, and each lane takes its own number.
func TestSensitivitiesOfAnAdaptiveSolver(t *testing.T) {
	type problem struct{ Rate, Start tensor }
	type state struct{ Y, T, Step, Trips, Rejected tensor }
	solve := func(g *graph, p problem) state {
		slope := func(y tensor) tensor { return p.Rate.Mul(y).Mul(weft.Sub(1, y)) }
		return weft.While(g, state{p.Start, weft.Scalar(0.0), weft.Scalar(1.0), i32(0), i32(0)},
			func(s state) tensor { return s.T.Lt(2) },
			func(s state) state {
				h, k1 := s.Step.Minimum(weft.Sub(2, s.T)), slope(s.Y)
				k2 := slope(s.Y.Add(h.Mul(k1).Div(2)))
				k3 := slope(s.Y.Add(h.Mul(k2).Mul(0.75)))
				y := s.Y.Add(h.Mul(k1.Mul(2).Add(k2.Mul(3)).Add(k3.Mul(4))).Div(9))
				excess := h.Mul(k1.Mul(-5).Add(k2.Mul(6)).Add(k3.Mul(8)).Sub(slope(y).Mul(9))).Div(72).Abs().Div(1e-9).StopGradient()
				ok := excess.Le(1)
				return state{
					weft.Where(ok, y, s.Y), weft.Where(ok, s.T.Add(h), s.T), h.Mul(weft.Div(0.9, excess.Cbrt()).Clamp(0.2, 2)),
					s.Trips.Add(1), s.Rejected.Add(ok.Not().Cast(weft.Int32)),
				}
			})
	}
	type result struct {
		Final state
		Grad  problem
	}
	rates, starts := []float64{0.5, 2, 4}, []float64{0.1, 0.3, 0.05}
	for name, fn := range map[string]func(*graph, problem) result{
		"inside": func(g *graph, all problem) result {
			return weft.Vmap(g, all, func(p problem) (r result) {
				r.Final, r.Grad = weft.ValueAndGrad(g, p, func(p problem) state { return solve(g, p) })
				return r
			})
		},
		"outside": func(g *graph, all problem) (r result) {
			r.Final, r.Grad = weft.ValueAndGrad(g, all, func(all problem) state {
				final := weft.Vmap(g, all, func(p problem) state { return solve(g, p) })
				final.Y = final.Y.Sum()
				return final
			}, weft.WithGradientMemory(1))
			return r
		},
	} {
		compiled(t, fn, func(t *testing.T, f *weft.Func[problem, result]) {
			got := must(f.Call(ctx, problem{weft.From(rates), weft.From(starts)}))
			trips := weft.Data[int32](got.Final.Trips)
			if weft.Item[int32](got.Final.Rejected.Min()) == 0 || trips[0] == trips[1] {
				t.Errorf("the lanes took %v trips, of which %v were rejected", trips, got.Final.Rejected)
			}
			for i, rate := range rates {
				decay := math.Exp(-2 * rate)
				y := 1 / (1 + (1/starts[i]-1)*decay)
				byRate, byStart := weft.Data[float64](got.Grad.Rate)[i], weft.Data[float64](got.Grad.Start)[i]
				if want := 2 * y * (1 - y); !(math.Abs(byRate-want) < 1e-6) {
					t.Errorf("%s, lane %d: dy/dr is %v, want %v", name, i, byRate, want)
				}
				if want := decay * y * y / (starts[i] * starts[i]); !(math.Abs(byStart-want) < 1e-6) {
					t.Errorf("%s, lane %d: dy/dy0 is %v, want %v", name, i, byStart, want)
				}
			}
		})
	}
}
