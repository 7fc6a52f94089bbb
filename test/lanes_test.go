package test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/stablehlo"
)

// overRows checks what Vmap over 1, 2, 6 gives, every way.
func overRows(t *testing.T, want string, fn func(g *graph, i, x tensor) tensor) {
	t.Helper()
	gives(t, pair{ints(0, 1, 2), floats(1, 2, 6)}, want, func(g *graph, rows pair) tensor {
		return weft.Vmap(g, rows, func(p pair) tensor { return fn(g, p.A, p.B) })
	})
}

// withinLanes is overRows for a derivative within the map, which Eager refuses.
func withinLanes(t *testing.T, want string, fn func(g *graph, i, x tensor) tensor) {
	t.Helper()
	mapped := func(g *graph, rows pair) tensor {
		return weft.Vmap(g, rows, func(p pair) tensor { return fn(g, p.A, p.B) })
	}
	rows := pair{ints(0, 1, 2), floats(1, 2, 6)}
	compiled(t, mapped, func(t *testing.T, f *weft.Func[pair, tensor]) { prints(t, must(f.Call(ctx, rows)), want) })
	blames(t, panicOf(func() { mapped(weft.Eager(ctx), rows) }), weft.ErrUnsupported, "use Jit")
}

func stackLanes(g *graph, x tensor) tensor {
	return weft.AcrossLanes(g, x, func(rows, _ tensor) tensor { return rows })
}

func TestV10ReductionsAcrossLanes(t *testing.T) {
	overRows(t, "[-2 -1 3]", func(g *graph, _, x tensor) tensor { return x.Sub(weft.LaneMean(g, x)) })
	overRows(t, "[[1 2 6] [1 2 6] [1 2 6]]", func(g *graph, _, x tensor) tensor { return stackLanes(g, x) })
	overRows(t, "[6 6 6]", func(g *graph, _, _ tensor) tensor { return weft.LaneSum(g, i32(2)) })
	overRows(t, "[2 2 2]", func(g *graph, _, x tensor) tensor {
		return weft.AcrossLanes(g, x, func(rows, _ tensor) tensor { return rows.Sort(0).At(1) })
	})
	lanes(t, 2, "[[6 6 6] [9 9 9]]", func(g *graph, i tensor) tensor {
		offset := weft.LaneSum(g, i)
		return weft.PFor(g, 3, func(j tensor) tensor { return weft.LaneSum(g, i.Add(j).Add(offset)) })
	})
	lanes(t, 3, "[3 3 3]", weft.LaneSum, weft.WithChunk(3))

	rows := func(fn func(*graph, tensor) tensor, options ...weft.Option) func(*graph, tensor) tensor {
		return func(g *graph, xs tensor) tensor {
			return weft.Vmap(g, xs, func(x tensor) tensor { return fn(g, x) }, options...)
		}
	}
	refused(t, ints(1, 2, 6), weft.ErrInvalid, "LaneSum: needs all 3 lanes at once", rows(weft.LaneSum, weft.WithChunk(2)))
	refused(t, ints(1, 2, 6), weft.ErrInvalid, "LaneMean: needs floats", rows(weft.LaneMean))
	refused(t, ints(1, 2, 6), weft.ErrInvalid, "within Vmap or PFor", weft.LaneSum)
	compiled(t, rows(func(g *graph, x tensor) tensor {
		return weft.AcrossLanes(g, x, func(rows, _ tensor) tensor { return rows.Add(x) })
	}), func(t *testing.T, f *weft.Func[tensor, tensor]) {
		blames(t, errorOf(f.Call(ctx, ints(1, 2))), weft.ErrInvalid, "AcrossLanes", "captures a tensor that differs")
	})
}

func TestV11ReductionsCoverTheLanesPresent(t *testing.T) {
	overRows(t, "[0 8 8]", func(g *graph, i, x tensor) tensor {
		return when(g, i.Gt(0), func() tensor { return weft.LaneSum(g, x) }, f32(0))
	})
	overRows(t, "[0 8 14]", func(g *graph, i, x tensor) tensor {
		return weft.For(g, i, f32(0), func(_, total tensor) tensor { return total.Add(weft.LaneSum(g, x)) })
	})
	// Lanes that have parted meet again, and an equal op in a branch is another reduction.
	overRows(t, "[12.5 11 12.5]", func(g *graph, i, x tensor) tensor {
		mean := func() tensor { return weft.LaneMean(g, x) }
		return weft.Cond(g, i.Eq(1), mean, mean).Add(mean().Mul(3))
	})
	overRows(t, "[[1 -1 6] [0 0 0] [1 -1 6]]", func(g *graph, i, x tensor) tensor {
		return when(g, i.Ne(1), func() tensor {
			return weft.AcrossLanes(g, x, func(rows, present tensor) tensor { return weft.Where(present, rows, -1) })
		}, floats(0, 0, 0))
	})
}

func TestGradientsAcrossLanes(t *testing.T) {
	// The sum of (x - mean)² has the gradient 2(x - mean).
	deviation := func(g *graph, x tensor) tensor { return x.Sub(weft.LaneMean(g, x)).Square() }
	total := func(fn func(*graph, tensor) tensor) func(*graph, tensor) tensor {
		return func(g *graph, xs tensor) tensor {
			return weft.Grad(g, xs, func(xs tensor) tensor { return weft.Vmap(g, xs, func(x tensor) tensor { return fn(g, x) }).Sum() })
		}
	}
	xs := floats(1, 2, 6, 7)
	gives(t, xs, "[-6 -4 4 6]", total(deviation))
	gives(t, xs, "[0 -6 2 4]", total(func(g *graph, x tensor) tensor {
		return when(g, x.Gt(1), func() tensor { return weft.LaneSum(g, x.Square()).Sub(weft.LaneSum(g, x).Square().Div(3)).Div(3) }, f32(0))
	}))
	withinLanes(t, "[6 12 36]", func(g *graph, _, x tensor) tensor {
		return weft.Grad(g, x, func(x tensor) tensor { return weft.LaneSum(g, x.Square()) })
	})
	refused(t, xs, weft.ErrUnsupported, "AcrossLanes and CustomVmap", total(func(g *graph, x tensor) tensor { return stackLanes(g, x).Sum() }))
	refused(t, xs, weft.ErrUnsupported, "it reduces across lanes", total(func(g *graph, x tensor) tensor {
		return weft.While(g, x, func(x tensor) tensor { return x.Lt(5) }, func(x tensor) tensor { return weft.LaneSum(g, x) })
	}))
	refused(t, xs, weft.ErrUnsupported, "cannot be mapped over directions", func(g *graph, xs tensor) tensor {
		return weft.Vmap(g, xs, func(x tensor) tensor { return weft.Jacobian(g, x, func(x tensor) tensor { return deviation(g, x) }) })
	})
}

func TestV12AndV20EachLaneHasItsOwnStream(t *testing.T) {
	// Lane i draws i times, and then each lane of an inner map draws.
	draws := func(options ...weft.Option) func(*graph, weft.Generator) tensor {
		return func(g *graph, r weft.Generator) tensor {
			next := func() tensor { return r.Next(g).Bits(weft.Uint64) }
			inMap := weft.PFor(g, 3, func(i tensor) tensor {
				own := weft.For(g, i, weft.Zeros(weft.Uint64, 2), func(k, own tensor) tensor { return own.SetAt(next(), k) })
				inner := func() tensor { return weft.PFor(g, 2, func(tensor) tensor { return next() }) }
				return weft.Concat(0, own, inner(), inner(), next().Reshape(1))
			}, options...)
			return weft.Concat(0, inMap.Reshape(-1), next().Reshape(1))
		}
	}
	_, mapKey := weft.NewKey(3).Split()
	secondOfLane2 := weft.Item[uint64](mapKey.FoldIn(2).FoldIn(1).Bits(weft.Uint64))
	var first []uint64
	for _, options := range [][]weft.Option{nil, {weft.WithChunk(2)}} {
		everyWay(t, draws(options...), func(t *testing.T, call func(weft.Generator) (tensor, error)) {
			r := weft.NewGenerator(3)
			got := weft.Data[uint64](weft.Concat(0, must(call(r)), must(call(r))))
			if first == nil {
				first = got
			}
			// Of the 44 numbers, 6 are the zeros of draws that were not made.
			if distinct := slices.Compact(slices.Sorted(slices.Values(got))); len(distinct) != 39 || !slices.Equal(got, first) || got[15] != secondOfLane2 {
				t.Errorf("got %v, and before that %v", got, first)
			}
		})
	}
}

func TestV13VariablesUnderAMap(t *testing.T) {
	for want, body := range map[string]func(g *graph, v *weft.Var, i tensor){
		"16": func(g *graph, v *weft.Var, i tensor) { v.AssignAdd(g, i.Add(1)) },
		"7":  func(g *graph, v *weft.Var, _ tensor) { v.AssignAdd(g, -1) },
		"15": func(g *graph, v *weft.Var, i tensor) {
			weft.For(g, i, i, func(_, i tensor) tensor { v.AssignAdd(g, i); return i })
		},
		"19": func(g *graph, v *weft.Var, i tensor) {
			weft.PFor(g, 2, func(j tensor) tensor { v.AssignAdd(g, i.Add(j)); return j })
		},
		"13": func(g *graph, v *weft.Var, i tensor) {
			weft.Grad(g, f32(1), func(x tensor) tensor { v.AssignAdd(g, i); return x })
		},
		"5": func(g *graph, v *weft.Var, i tensor) {
			when(g, i.Eq(1), func() tensor { v.Assign(g, i32(5)); return i }, i)
		},
		"10": func(g *graph, v *weft.Var, i tensor) {
			when(g, i.Gt(7), func() tensor { v.Assign(g, i32(5)); return i }, i)
		},
	} {
		for _, chunk := range []int{2, 3} {
			everyWay(t, func(g *graph, v *weft.Var) tensor {
				weft.PFor(g, 3, func(i tensor) none { body(g, v, i); return none{} }, weft.WithChunk(chunk))
				return weft.PFor(g, 2, func(tensor) tensor { return v.Read(g) })
			}, func(t *testing.T, call func(*weft.Var) (tensor, error)) {
				v := weft.NewVar(i32(10))
				prints(t, []tensor{must(call(v)), v.Value()}, fmt.Sprintf("[[%s %[1]s] %[1]s]", want))
			})
		}
	}

	v := weft.NewVar(i32(0))
	refused(t, ints(1, 2), weft.ErrInvalid, "Read: a map adds to and reads one variable", func(g *graph, xs tensor) tensor {
		return weft.Vmap(g, xs, func(x tensor) tensor { v.AssignAdd(g, x); return v.Read(g) })
	})
	compiled(t, func(g *graph, xs tensor) tensor {
		return weft.Vmap(g, xs, func(x tensor) tensor { v.Assign(g, x); return x })
	}, func(t *testing.T, f *weft.Func[tensor, tensor]) {
		blames(t, errorOf(f.Call(ctx, ints(1, 2))), weft.ErrInvalid, "Assign: the value differs between lanes")
	})
}

func TestV14AssertNamesTheFirstActiveLaneThatFails(t *testing.T) {
	for _, chunk := range []int{2, 9} {
		refused(t, ints(5, -1, 3, -4, -5), weft.ErrAssertion, "-4 (in lane 3)", func(g *graph, xs tensor) tensor {
			return weft.Vmap(g, xs, func(x tensor) tensor {
				return when(g, x.Ne(-1), func() tensor { weft.Assert(g, x.Gt(0), "%v", x); return x }, x)
			}, weft.WithChunk(chunk))
		})
	}
	// The lanes before the failing one are waiting for it.
	refused(t, ints(5, 3, -4), weft.ErrAssertion, "(in lane 2)", func(g *graph, xs tensor) tensor {
		return weft.Vmap(g, xs, func(x tensor) tensor { weft.Assert(g, x.Gt(0), "no"); return weft.LaneSum(g, x) })
	})
}

func TestLaneFeaturesCompose(t *testing.T) {
	scale := weft.NewVar(f32(10))
	overRows(t, "[10 30 90]", func(g *graph, i, x tensor) tensor { // a map, a check and a variable in the shared function
		return weft.AcrossLanes(g, x, func(rows, _ tensor) tensor {
			return weft.Vmap(g, rows, func(x tensor) tensor { return weft.CheckFinite(g, x, "x").Mul(scale.Read(g)) }).CumSum(0)
		}).At(i)
	})
	withinLanes(t, "[2 4 12]", func(g *graph, _, x tensor) tensor {
		square := func(x tensor) tensor {
			return weft.CustomVmap(g, x, tensor.Square, func(rows, _ tensor) tensor { return rows.Square() })
		}
		return weft.Grad(g, x, func(x tensor) tensor {
			return weft.CustomJVP(g, x, square, func(x, _, dx tensor) tensor { return dx.Mul(x).Mul(2) })
		})
	})
	withinLanes(t, "[1 2 2]", func(g *graph, i, x tensor) tensor { // forward mode in a divergent loop
		_, dy := weft.JVP(g, x, f32(1), func(x tensor) tensor {
			return weft.For(g, i, x, func(_, x tensor) tensor { return weft.LaneSum(g, x) })
		})
		return dy
	})
	overRows(t, "[8 16 48]", func(g *graph, _, x tensor) tensor { // all lanes stop together
		return weft.While(g, x, func(x tensor) tensor { return weft.LaneSum(g, x).Lt(50) }, func(x tensor) tensor { return x.Mul(2) })
	})

	// Draws within a gradient are those without it.
	noise := func(g *graph, r weft.Generator, x tensor) tensor {
		return x.Mul(r.Next(g).Bits(weft.Uint8).Cast(weft.Float32).Add(r.Next(g).Bits(weft.Uint8).Cast(weft.Float32)))
	}
	g, r := weft.Eager(ctx), weft.NewGenerator(2)
	want := fmt.Sprint(weft.PFor(g, 3, func(tensor) pair { return pair{noise(g, r, f32(1)), noise(g, r, f32(1))} }))
	everyWay(t, func(g *graph, r weft.Generator) pair {
		return weft.PFor(g, 3, func(tensor) pair {
			return pair{weft.Grad(g, f32(5), func(x tensor) tensor { return noise(g, r, x) }), noise(g, r, f32(1))}
		})
	}, func(t *testing.T, call func(weft.Generator) (pair, error)) {
		prints(t, must(call(weft.NewGenerator(2))), want)
	})
}

func TestReductionsAcrossLanesSurviveExport(t *testing.T) {
	f := weft.Jit(func(g *graph, xs tensor) tensor {
		return weft.Vmap(g, xs, func(x tensor) tensor {
			return weft.For(g, x, i32(0), func(_, total tensor) tensor { return total.Add(weft.LaneSum(g, x)).Add(stackLanes(g, x).At(1)) })
		})
	})
	var text bytes.Buffer
	check(t, stablehlo.Export(&text, f, ints(0, 1, 2)))
	model := must(stablehlo.LoadFS(fstest.MapFS{"m": {Data: text.Bytes()}}, "m"))
	prints(t, must(model.Call(ctx, map[string]tensor{"arg0": ints(0, 1, 2)}))["out0"], "[0 4 6]")
	if !strings.Contains(must(f.Compile(ctx, ints(0, 1, 2))).IR(), "weft.across_lanes") {
		t.Error("the traced program does not show the reduction")
	}
}

func TestV14ChecksInADivergentLoop(t *testing.T) {
	// Each trip takes the odd part of n, which never ends for 0, and then takes 3 away.
	everyWay(t, func(g *graph, rows pair) tensor {
		return weft.Vmap(g, rows, func(p pair) tensor {
			return weft.For(g, p.A, p.B, func(k, n tensor) tensor {
				weft.Assert(g, n.Ne(0), "zero on trip %v", k)
				return weft.While(g, n, func(n tensor) tensor { return n.Rem(2).Eq(0) }, func(n tensor) tensor { return n.Div(2) }).Sub(3)
			})
		})
	}, func(t *testing.T, call func(pair) (tensor, error)) {
		prints(t, must(call(pair{ints(0, 1, 2, 3), ints(0, 12, 9, 23)})), "[0 0 0 -2]")
		blames(t, errorOf(call(pair{ints(0, 1, 3, 3), ints(0, 12, 9, 9)})), weft.ErrAssertion, "zero on trip 2 (in lane 2)")
	})
}

func TestADrawThatNoLaneReachesDoesNotAdvanceTheStream(t *testing.T) {
	advances := func(g *graph, xs tensor) tensor {
		r := weft.NewGenerator(1)
		before := r.State.Read(g)
		weft.Vmap(g, xs, func(x tensor) tensor {
			return weft.Cond(g, x.Gt(0), func() tensor { return r.Next(g).Uniform(weft.Float32) }, func() tensor { return x })
		}, weft.WithChunk(2))
		return r.State.Read(g).Ne(before).Any()
	}
	gives(t, floats(), "false", advances)
	gives(t, floats(-1, -2, -3), "false", advances)
	gives(t, floats(-1, -2, 3), "true", advances)
}
