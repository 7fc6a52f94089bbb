package test

import (
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/profile"
)

// The weight is 23 × 29, and no other array in these tests has both of those lengths.
type adapted struct{ A, B, X tensor }

func TestProductsDistributeOverALowRankSum(t *testing.T) {
	key := weft.NewKey(7)
	draw := func(shape ...int) tensor { return key.FoldIn(shape[0]).Normal(weft.Float64, shape...).Mul(0.3) }
	base, in := draw(23, 29), adapted{draw(23, 3).Sin(), draw(3, 29), draw(5, 2, 23)}
	uses := map[string]func(g *graph, w, x tensor) tensor{
		"on the right": func(_ *graph, w, x tensor) tensor { return x.MatMul(w) },
		"on the left":  func(_ *graph, w, x tensor) tensor { return w.MatMul(x.MatMul(w).At(0).Transpose()) },
		"transposed":   func(_ *graph, w, x tensor) tensor { return w.Transpose().MatMul(x.At(0, 0)).MatMul(w.Transpose()) },
		"in an Einsum": func(_ *graph, w, x tensor) tensor { return weft.Einsum("mn,abm->nba", w, x) },
		"cast": func(_ *graph, w, x tensor) tensor {
			return x.Cast(weft.Float32).MatMul(w.Cast(weft.Float32)).Cast(weft.Float64)
		},
		"rows": func(_ *graph, w, x tensor) tensor {
			return w.Take(0, weft.From([]int32{3, 22, 3, 0}, 2, 2)).Mul(x.Mean())
		},
		"in a map": func(g *graph, w, x tensor) tensor {
			return weft.Vmap(g, x, func(x tensor) tensor { return x.MatMul(w) })
		},
		"in a loop": func(g *graph, w, x tensor) tensor {
			return weft.For(g, 40, x, func(_, x tensor) tensor { return x.MatMul(w).Slice(2, 0, 23).Tanh().Mul(0.5).Add(x.Mul(0.5)) })
		},
	}
	step := func(use func(*graph, tensor, tensor) tensor, add func(w, a, b tensor) tensor, options ...weft.Option) *weft.Func[adapted, []tensor] {
		return weft.Jit(func(g *graph, in adapted) []tensor {
			loss, grads := weft.ValueAndGrad(g, in, func(in adapted) tensor { return use(g, add(base, in.A, in.B), in.X).Sin().Sum() })
			return []tensor{loss, grads.A, grads.B, grads.X, use(g, add(base, in.A, in.B), in.X)}
		}, options...)
	}
	merged := func(w, a, b tensor) tensor { return w.Add(a.MatMul(b)) }
	agree := func(t *testing.T, use func(*graph, tensor, tensor) tensor, tolerance float64) {
		got, want := must(step(use, tensor.AddLowRank).Call(ctx, in)), must(step(use, merged, weft.WithBackend(weft.Interpreter)).Call(ctx, in))
		for i := range want {
			if worst := float64sOf(got[i].Sub(want[i]).Abs().Max())[0]; !expect.Near(worst, 0, tolerance) {
				t.Errorf("result %d is off by %v", i, worst)
			}
		}
	}
	// madeWhole counts the ops that give a matrix of the weight's size from two operands.
	madeWhole := func(f *weft.Func[adapted, []tensor]) (n int) {
		var text strings.Builder
		check(t, profile.Dump(ctx, &text, f, in, "batch"))
		for line := range strings.Lines(text.String()) {
			result := line[strings.LastIndex(line, "<")+1:]
			if (strings.Contains(line, "stablehlo.add") || strings.Contains(line, "dot_general")) &&
				(strings.Contains(result, "23x29") || strings.Contains(result, "29x23")) {
				n++
			}
		}
		return n
	}
	for name, use := range uses {
		t.Run(name, func(t *testing.T) {
			if name == "cast" {
				agree(t, use, 1e-4)
			} else {
				agree(t, use, 1e-11)
			}
			needsNativeCode(t)
			if ours, plain := madeWhole(step(use, tensor.AddLowRank)), madeWhole(step(use, merged)); ours != 0 || plain == 0 {
				t.Errorf("%d ops make a whole matrix, and %d do with Add", ours, plain)
			}
		})
	}
	t.Run("other uses", func(t *testing.T) {
		agree(t, func(_ *graph, w, x tensor) tensor {
			return x.MatMul(w).Add(w.Square().Sum(0)).Add(w.Take(1, ints(2, 1)).Sum())
		}, 1e-11)
	})
}

func TestLowRankSumsUnderOtherTransforms(t *testing.T) {
	w, a, b, x := weft.From([]float32{1, 2, 3, 4}, 2, 2), weft.From([]float32{1, -1}, 2, 1), weft.From([]float32{10, 20}, 1, 2), floats(2, 1)
	gives(t, a, "[35 68]", func(_ *graph, a tensor) tensor { return x.MatMul(w.AddLowRank(a, b).AddLowRank(a, b.Mul(2))) })
	gives(t, a, "[5 8]", func(_ *graph, a tensor) tensor { return x.MatMul(w.AddLowRank(a.Slice(1, 0, 0), b.Slice(0, 0, 0))) })
	gives(t, weft.Stack(0, a, a.Mul(2)), "[[15 28] [25 48]]", func(g *graph, as tensor) tensor {
		return weft.Vmap(g, as, func(a tensor) tensor { return x.MatMul(w.AddLowRank(a, b)) })
	})
	gives(t, a, "[10 20]", func(g *graph, a tensor) tensor {
		_, tangent := weft.JVP(g, a, a, func(a tensor) tensor { return x.MatMul(w.AddLowRank(a, b)) })
		return tangent
	})
	gives(t, w, "[[2 2] [1 1]]", func(g *graph, w tensor) tensor {
		return weft.Grad(g, w, func(w tensor) tensor { return x.MatMul(w.AddLowRank(a, b)).Sum() })
	})
	blames(t, panicOf(func() { w.AddLowRank(b, a) }), weft.ErrInvalid, "AddLowRank", "[m, rank]")
	blames(t, panicOf(func() { x.AddLowRank(a, b) }), weft.ErrInvalid, "AddLowRank", "needs matrices")
}
