package test

import (
	"errors"
	"math"
	"runtime"
	"testing"

	"github.com/weft/weft"
)

var nan = float32(math.NaN())

func TestDebugNamesTheOpThatWentWrong(t *testing.T) {
	var line int
	here := func(x tensor) tensor { // notes the line of its caller
		_, _, line, _ = runtime.Caller(1)
		return x
	}
	index := func(x tensor) tensor { return x.Cast(weft.Int32) }
	for says, c := range map[string]struct {
		in tensor
		fn func(*graph, tensor) tensor
	}{
		"log: makes a NaN from -2 at [1,0]": {weft.From([]float32{nan, 1, -2, -3}, 2, 2), func(_ *graph, x tensor) tensor {
			y := here(x.Log())
			return y.Add(x.Neg().Sqrt()).Transpose().Gt(0)
		}},
		"makes a NaN from -1, on trip 3, in lane 1": {floats(9, 2), func(g *graph, xs tensor) tensor {
			return weft.Vmap(g, xs, func(x tensor) tensor {
				return weft.For(g, 5, x, func(i, sum tensor) tensor {
					return sum.Add(here(x.Sub(i.Cast(weft.Float32)).Sqrt()))
				})
			})
		}},
		"makes a NaN from operands that have none": {floats(1, -1), func(_ *graph, x tensor) tensor {
			return here(x.Div(0).Sum())
		}},
		"sqrt: makes a NaN from -4 at [1]": {floats(1, -4), func(g *graph, x tensor) tensor { // The gradient lets it through.
			return weft.Grad(g, x, func(x tensor) tensor {
				y := here(x.Sqrt())
				return weft.Where(x.Gt(0), y, 0).Sum()
			})
		}},
		"at [0]": {floats(0, 1), func(g *graph, x tensor) tensor { // Only the gradient has one.
			return weft.Grad(g, x, func(x tensor) tensor {
				y := here(x.Sqrt())
				return y.Mul(x).Sum()
			})
		}},
		"index 3 is out of range on axis 0 of float32[3]": {floats(0, 3, 1), func(_ *graph, x tensor) tensor {
			return here(x.At(index(x)))
		}},
		"index -1 is out of range on axis 0 of float32[2], in lane 1": {floats(0, -1), func(g *graph, x tensor) tensor {
			return weft.Vmap(g, index(x), func(i tensor) tensor { return here(x.At(i)) })
		}},
		"index 7 is out of range": {floats(0, 7), func(_ *graph, x tensor) tensor {
			return here(x.AddAt(1, index(x)))
		}},
		"a window of 2 at index 2 is out of range": {floats(2, 0, 0), func(_ *graph, x tensor) tensor {
			return here(x.SetWindow(floats(1, 1), index(x).At(0)))
		}},
		"index 5 is out of range": {floats(0, 5), func(_ *graph, x tensor) tensor { // as jnp.take does
			y := here(x.Take(0, index(x)))
			return weft.Where(x.Lt(2), y, f32(nan))
		}},
	} {
		_, err := weft.Jit(c.fn, weft.WithDebug()).Call(t.Context(), c.in)
		failsWith(t, err, weft.ErrAssertion, says)
		if located, _ := errors.AsType[*weft.Error](err); located == nil || located.Pos.Line != line {
			t.Errorf("%v: want line %d", err, line)
		}
	}
}

func TestDebugLetsSoundProgramsPass(t *testing.T) {
	total := weft.NewVar(weft.Zeros(weft.Float32, 2))
	for want, fn := range map[string]func(*graph, tensor) tensor{
		"[2 0]":   func(_ *graph, x tensor) tensor { return weft.Where(x.Gt(0), x.Sqrt(), 0) },
		"[2 7]":   func(_ *graph, x tensor) tensor { y := x.Sqrt(); return weft.Where(y.IsNaN(), 7, y) },
		"[8 NaN]": func(_ *graph, x tensor) tensor { return weft.Where(x.Gt(0), x, f32(nan)).Mul(2) },
		"NaN":     func(_ *graph, x tensor) tensor { return x.Add(floats(nan, 0)).Sum() },
		"[0 0]":   func(_ *graph, x tensor) tensor { return weft.Where(x.Eq(1), x.At(x.Cast(weft.Int32)), 0) },
		"[8 -2]": func(g *graph, x tensor) tensor {
			return weft.Grad(g, x, func(x tensor) tensor { return x.Mul(x).Sum() })
		},
		"[4 -1]": func(g *graph, x tensor) tensor { total.Assign(g, x); return total.Read(g) },
		"[2 -1]": func(g *graph, xs tensor) tensor { // A lane does not run the branch that it does not take.
			return weft.Vmap(g, xs, func(x tensor) tensor { return weft.Cond(g, x.Gt(0), x.Sqrt, func() tensor { return x }) })
		},
	} {
		f := weft.Jit(fn, weft.WithDebug())
		for range 2 {
			prints(t, must(f.Call(t.Context(), floats(4, -1))), want)
		}
	}
}

func TestDebugCatchesAChangedCapture(t *testing.T) {
	var rate float32
	var table []float32
	var steps int
	var v *weft.Var
	for _, change := range []func(){
		func() { rate++ }, func() { table[1]++ }, func() { steps++ }, func() { v = weft.NewVar(f32(0)) },
	} {
		rate, table, steps, v = 2, []float32{1, 2}, 1, weft.NewVar(f32(0))
		f := weft.Jit(func(g *graph, x tensor) tensor {
			for range steps {
				x = x.Mul(rate)
			}
			return x.Add(weft.From(table)).Add(v.Read(g))
		}, weft.WithDebug())
		out := must(f.Call(t.Context(), floats(1, 1)))
		v.Set(f32(1)) // which is what variables are for
		if err := f.CallInto(t.Context(), floats(1, 1), &out); err != nil {
			t.Fatal(err)
		}
		prints(t, out, "[4 5]")
		change()
		failsWith(t, f.CallInto(t.Context(), floats(1, 1), &out), weft.ErrInvalid, "debug_test.go", "captures has changed")
	}
}

func TestDebugAllowsAVariableMadeInside(t *testing.T) {
	f := weft.Jit(func(g *graph, x tensor) tensor {
		v := weft.NewVar(f32(0))
		v.AssignAdd(g, x)
		return v.Read(g)
	}, weft.WithDebug())
	prints(t, must(f.Call(t.Context(), f32(2))), "2")
	prints(t, must(f.Call(t.Context(), f32(2))), "4")
}

func TestDebugNamesTheReplica(t *testing.T) {
	f := weft.Jit(func(g *graph, x tensor) tensor {
		return weft.Shard(g, weft.CPUs(2), x, func(r *weft.Replica, x tensor) tensor { return r.Sum(x.Log()) })
	}, weft.WithDebug())
	failsWith(t, errorOf(f.Call(t.Context(), floats(1, -1))), weft.ErrAssertion, "makes a NaN from -1 at [0], on replica 1")
}

func TestDebugNeedsTheInterpreter(t *testing.T) {
	f := weft.Jit(func(_ *graph, x tensor) tensor { return x }, weft.WithDebug(), weft.WithBackend(weft.Native))
	failsWith(t, errorOf(f.Call(t.Context(), f32(1))), weft.ErrInvalid, "runs on the interpreter")
}
