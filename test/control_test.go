package test

import (
	"fmt"
	"math"
	"testing"

	"github.com/weft/weft"
)

func TestX8LoopsKeepTheirStateAndNeedABoolScalar(t *testing.T) {
	type state struct {
		X    tensor
		Mode string
	}
	for want, body := range map[string]func(state) state{
		"X is int32[2] before it and int32[4] after it":       func(s state) state { return state{weft.Concat(0, s.X, s.X), s.Mode} },
		"X is int32[2] before it and int64[2] after it":       func(s state) state { return state{s.X.Cast(weft.Int64), s.Mode} },
		"X is a tensor before it and absent after it":         func(s state) state { return state{Mode: s.Mode} },
		`Mode is the constant "a" before it and the constant`: func(s state) state { return state{s.X, "b"} },
	} {
		everyWay(t, func(g *graph, x tensor) state {
			return weft.While(g, state{x, "a"}, func(s state) tensor { return s.X.Sum().Lt(9) }, body)
		}, func(t *testing.T, call func(tensor) (state, error)) {
			blames(t, errorOf(call(ints(1, 2))), weft.ErrInvalid, "While", want)
		})
	}
	for want, cond := range map[string]func(tensor) tensor{"bool[2]": func(x tensor) tensor { return x.Lt(0) }, "int32[]": func(x tensor) tensor { return x.Sum() }} {
		everyWay(t, func(g *graph, x tensor) tensor { return weft.While(g, x, cond, tensor.Neg) }, func(t *testing.T, call func(tensor) (tensor, error)) {
			blames(t, errorOf(call(ints(1, 2))), weft.ErrInvalid, "must be a bool scalar, not "+want)
		})
	}
}

func TestFor(t *testing.T) {
	sum := func(g *graph, n tensor) tensor {
		return weft.For(g, n, weft.ZerosLike(n), func(i, total tensor) tensor { return total.Add(i) })
	}
	gives(t, weft.Scalar[int64](5), "10", sum)
	gives(t, i32(-1), "0", sum)
	gives(t, pair{i32(0), i32(1)}, "{55 89}", func(g *graph, p pair) pair {
		return weft.For(g, 10, p, func(_ tensor, p pair) pair { return pair{p.B, p.A.Add(p.B)} })
	})
}

func TestScan(t *testing.T) {
	running := func(g *graph, rows tensor) []any {
		total, steps := weft.Scan(g, ints(0, 0), rows, func(total, row tensor) (tensor, pair) {
			return total.Add(row), pair{total, weft.For(g, 2, row.Sum(), func(_, x tensor) tensor { return x.Mul(2) })}
		})
		return []any{total, steps, steps.A.Shape()}
	}
	gives(t, ints(1, 2, 3, 4, 5, 6).Reshape(3, 2), "[[9 12] {[[0 0] [1 2] [4 6]] [12 28 44]} [3 2]]", running)
	gives(t, weft.Zeros(weft.Int32, 0, 2), "[[0 0] {[] []} [0 2]]", running)
}

func TestSwitchTakesTheLastBranchOutOfRange(t *testing.T) {
	for index, want := range map[int64]string{0: "10", 1: "20", 2: "30", 3: "30", -1: "30", 1 << 32: "30", math.MinInt64: "30"} {
		gives(t, weft.Scalar(index), want, func(g *graph, i tensor) tensor {
			return weft.Switch(g, i, []func() tensor{func() tensor { return i32(10) }, func() tensor { return i32(20) }, func() tensor { return i32(30) }})
		})
	}
}

func TestV1PForStacksResults(t *testing.T) {
	gives(t, ints(1, 2), "[[1 2] [2 3] [3 4]]", func(g *graph, x tensor) tensor {
		return weft.PFor(g, 3, func(i tensor) tensor { return x.Add(i) })
	})
}

func TestV2NoLanes(t *testing.T) {
	everyWay(t, func(g *graph, n int) tensor {
		return weft.PFor(g, n, func(i tensor) tensor {
			return weft.For(g, i, floats(1, 2, 3), func(_, x tensor) tensor { return x.Mul(2) })
		})
	}, func(t *testing.T, call func(int) (tensor, error)) {
		prints(t, fmt.Sprintf("%+v", must(call(0))), "float32[0,3] []")
		blames(t, errorOf(call(-1)), weft.ErrInvalid, "PFor", "-1")
	})
}

func TestV3ResultsKeepTheirNesting(t *testing.T) {
	gives(t, 3, "[[7 7 7] <absent> [0 1 2]]", func(g *graph, n int) []tensor {
		return weft.PFor(g, n, func(i tensor) []tensor { return []tensor{i32(7), {}, i} })
	})
}

func TestV4ShapesArePerLane(t *testing.T) {
	gives(t, weft.Zeros(weft.Int32, 2, 3, 4), "[[3 4] 2 12]", func(g *graph, xs tensor) []any {
		return weft.Vmap(g, xs, func(x tensor) []any { return []any{x.Shape(), x.Rank(), x.Size()} })
	})
}

func TestV5LengthOneIsRepeated(t *testing.T) {
	everyWay(t, func(g *graph, p pair) tensor {
		return weft.Vmap(g, p, func(p pair) tensor { return p.A.Add(p.B) })
	}, func(t *testing.T, call func(pair) (tensor, error)) {
		prints(t, must(call(pair{ints(1, 2, 3), ints(10)})), "[11 12 13]")
		prints(t, must(call(pair{ints(10), ints(1, 2, 3)})), "[11 12 13]")
		prints(t, must(call(pair{ints(10), ints(1)})), "[11]")
		prints(t, must(call(pair{ints(10), ints()})), "[]")
		blames(t, errorOf(call(pair{ints(1, 2, 3), ints(1, 2)})), weft.ErrInvalid, "A is int32[3] but B is int32[2]")
		blames(t, errorOf(call(pair{ints(1, 2, 3), i32(1)})), weft.ErrInvalid, "B is a scalar")
	})
}

func TestV15EachLaneTakesItsOwnBranch(t *testing.T) {
	gives(t, ints(3, 0, 4), "[4 -1 3]", func(g *graph, xs tensor) tensor {
		return weft.Vmap(g, xs, func(a tensor) tensor {
			return weft.Cond(g, a.Ne(0),
				func() tensor { weft.Assert(g, a.Ne(0), "ran for the wrong lane"); return weft.Div(12, a) },
				func() tensor { return i32(-1) })
		})
	})
}

func TestV22MapsNest(t *testing.T) {
	gives(t, none{}, "[[0 1] [10 11] [20 21]]", func(g *graph, _ none) tensor {
		return weft.PFor(g, 3, func(i tensor) tensor {
			return weft.PFor(g, 2, func(j tensor) tensor { return i.Mul(10).Add(j) })
		})
	})
}

func collatz(g *graph, starts tensor) tensor {
	return weft.Vmap(g, starts, func(n tensor) tensor {
		return weft.While(g, pair{n, i32(0)},
			func(p pair) tensor { return p.A.Ne(1) },
			func(p pair) pair {
				return pair{weft.Where(p.A.Rem(2).Eq(0), p.A.Div(2), p.A.Mul(3).Add(1)), p.B.Add(1)}
			}).B
	})
}

func plainCollatz(n int32) (steps int32) {
	for ; n != 1; steps++ {
		if n%2 == 0 {
			n /= 2
		} else {
			n = 3*n + 1
		}
	}
	return steps
}

func TestV18CollatzGivesTheSequentialResults(t *testing.T) {
	gives(t, ints(1, 2, 3, 6, 7), "[0 1 7 8 16]", collatz)
	want := make([]int32, 203)
	for i := range want {
		want[i] = plainCollatz(int32(i + 1))
	}
	compiled(t, collatz, func(t *testing.T, f *weft.Func[tensor, tensor]) {
		near(t, must(f.Call(ctx, weft.Iota(weft.Int32, len(want)).Add(1))), weft.From(want), true)
	})
}

func TestRaggedMatrixLoopGivesTheSequentialResults(t *testing.T) {
	const lanes, width = 37, 40
	weightKey, stateKey := weft.NewKey(1).Split()
	weights, starts := weightKey.Normal(weft.Float32, width, width).Div(8), stateKey.Normal(weft.Float32, lanes, width)
	trips := weft.Iota(weft.Int32, lanes).Mul(7).Rem(11)

	w, want := weft.Data[float32](weights), weft.Data[float32](starts.Clone())
	for lane, n := range weft.Data[int32](trips) {
		for h := want[lane*width:][:width]; n > 0; n-- {
			var next [width]float32
			for j := range next {
				var sum float64
				for k := range h {
					sum += float64(h[k]) * float64(w[k*width+j])
				}
				next[j] = float32(math.Tanh(sum))
			}
			copy(h, next[:])
		}
	}
	everyWay(t, func(g *graph, batch pair) tensor {
		return weft.Vmap(g, batch, func(p pair) tensor {
			return weft.For(g, p.B, p.A, func(_, h tensor) tensor { return h.MatMul(weights).Tanh() })
		})
	}, func(t *testing.T, call func(pair) (tensor, error)) {
		near(t, must(call(pair{starts, trips})), weft.From(want, lanes, width), false)
	})
}

// A reverse scan is a forward one between two reversals.
func TestReverseScan(t *testing.T) {
	horner := func(g *graph, xs tensor, options ...weft.Option) tensor {
		last, all := weft.Scan(g, f32(1), xs, func(s, x tensor) (tensor, tensor) { return s.Mul(x).Sin(), s.Add(x) }, options...)
		return all.Mul(last)
	}
	withSlopes := func(scan func(*graph, tensor) tensor) func(*graph, tensor) tensor {
		return func(g *graph, rows tensor) tensor {
			return weft.Vmap(g, rows, func(xs tensor) tensor {
				fn := func(xs tensor) tensor { return scan(g, xs) }
				return each(xs, fn, forwardSlope(g, fn), reverseSlope(g, fn))
			})
		}
	}
	reversed := func(g *graph, xs tensor) tensor { return horner(g, xs, weft.WithReverse()) }
	mirrored := func(g *graph, xs tensor) tensor { return horner(g, xs.Reverse(0)).Reverse(0) }
	rows := weft.NewKey(1).Normal(weft.Float32, 2, 11).Add(2)
	comesTo(t, rows, withSlopes(mirrored)(weft.Eager(ctx), rows), withSlopes(reversed))
	near(t, must(weft.Jit(reversed, weft.WithOpenAxis("n", 0)).Call(ctx, rows.At(0))), mirrored(weft.Eager(ctx), rows.At(0)), false)
}
