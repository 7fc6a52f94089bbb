package test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/stablehlo"
)

// traced returns the program of fn for arguments like in.
func traced[In, Out any](in In, fn func(*graph, In) Out) *ir.Region {
	f := must(bridge.Trace(weft.Jit(fn), in))
	return must(f, ir.Verify(f)).Body
}

func TestC1InputsMayBeEmptyNestedUnusedOrCaptured(t *testing.T) {
	captured := ints(10, 20)
	gives(t, none{}, "[11 21]", func(*graph, none) tensor { return captured.Add(1) })
	gives(t, [][]tensor{{ints(1, 2)}, {}, {f32(5)}}, "[11 22]", func(_ *graph, in [][]tensor) tensor { return in[0][0].Add(captured) })
}

func TestC2EffectsRunWithOrWithoutResults(t *testing.T) {
	gives(t, i32(1), "2", func(_ *graph, a tensor) tensor { return a.Add(1) })
	v := weft.NewVar(i32(0))
	gives(t, i32(2), "{}", func(g *graph, a tensor) none { v.AssignAdd(g, a); return none{} })
	prints(t, v.Value(), "6") // once each way
}

func TestC3ResultsKeepTheirStructure(t *testing.T) {
	gives(t, i32(1), "map[a:1 b:[2 3] c:<absent> d:text]", func(_ *graph, x tensor) map[string]any {
		return map[string]any{"a": x, "b": []any{x.Add(1), 3}, "c": tensor{}, "d": "text"}
	})
	blames(t, errorOf(weft.Jit(func(*graph, none) []any { return []any{1, func() {}} }).Call(ctx, none{})), weft.ErrInvalid, "at 1", "func()")
}

func TestC4ValuesDoNotLeaveTheirScope(t *testing.T) {
	var kept tensor
	var keptGraph *graph
	must(weft.Jit(func(g *graph, x tensor) tensor { kept, keptGraph = x.Add(1), g; return x }).Call(ctx, i32(1)))
	blames(t, panicOf(func() { kept.Add(1) }), weft.ErrInvalid, "Add", "escaped", "Jit")
	blames(t, panicOf(func() { weft.Data[int32](kept) }), weft.ErrInvalid, "Data", "escaped")
	blames(t, panicOf(func() { weft.Print(keptGraph, "late") }), weft.ErrInvalid, "Print", "not tracing")
	blames(t, errorOf(weft.Jit(func(*graph, none) tensor { return kept }).Call(ctx, none{})), weft.ErrInvalid, "escaped")

	_, err := weft.Jit(func(g *graph, x tensor) tensor {
		weft.For(g, 3, x, func(i, x tensor) tensor { kept = i; return x })
		return x.Add(kept)
	}).Call(ctx, i32(1))
	blames(t, err, weft.ErrInvalid, "escaped", "For")
}

func TestC5CompiledFunctionsInline(t *testing.T) {
	double := weft.Jit(func(_ *graph, x tensor) tensor { return x.Mul(2) })
	gives(t, i32(3), "12", func(g *graph, x tensor) tensor { return double.Apply(g, double.Apply(g, x)) })
	if stats := double.Stats(); stats.Misses != 0 {
		t.Errorf("the inner function was compiled: %+v", stats)
	}
	_, err := weft.Jit(func(_ *graph, x tensor) tensor { return must(double.Call(ctx, x)) }).Call(ctx, i32(3))
	blames(t, err, weft.ErrInvalid, "use Apply")
	_, err = weft.Jit(func(_ *graph, outer tensor) tensor {
		return must(weft.Jit(func(_ *graph, inner tensor) tensor { return inner.Add(outer) }).Call(ctx, i32(1)))
	}).Call(ctx, i32(3))
	blames(t, err, weft.ErrInvalid, "another function")
}

func TestC6InnerFunctionRunsOnlyWhenReachedAndInOrder(t *testing.T) {
	inner := weft.Jit(func(g *graph, _ none) none { weft.Print(g, "inner"); return none{} })
	everyWay(t, func(g *graph, n tensor) none {
		return weft.For(g, n, none{}, func(i tensor, _ none) none {
			weft.Print(g, "before %v", i)
			return weft.Cond(g, i.Eq(1), func() none { return inner.Apply(g, none{}) }, func() none { return none{} })
		})
	}, func(t *testing.T, call func(tensor) (none, error)) {
		prints(t, stdout(t, func() { must(call(i32(3))) }), "before 0 before 1 inner before 2")
	})
}

func TestC7VariablesMadeInsideLiveOutside(t *testing.T) {
	f := weft.Jit(func(g *graph, x tensor) *weft.Var {
		v := weft.NewVar(i32(1))
		v.AssignAdd(g, x)
		return v
	})
	must(f.Call(ctx, i32(2)))
	prints(t, must(f.Call(ctx, i32(3))).Value(), "6")
	blames(t, errorOf(weft.Jit(func(_ *graph, x tensor) *weft.Var { return weft.NewVar(x) }).Call(ctx, i32(1))), weft.ErrInvalid, "NewVar", "traced")
}

func TestC8WhatCannotBeCompiledIsNamedBeforeAnythingRuns(t *testing.T) {
	v := weft.NewVar(i32(0))
	f := weft.Jit(func(g *graph, _ none) tensor {
		weft.Print(g, "started")
		return weft.PFor(g, 2, func(i tensor) tensor { v.Assign(g, i); return i })
	})
	var err error
	prints(t, stdout(t, func() { _, err = f.Call(ctx, none{}) }), "")
	blames(t, err, weft.ErrInvalid, "Assign", "differs between lanes")

	noisy := func(g *graph, x tensor) tensor {
		return weft.Vmap(g, x, func(x tensor) tensor {
			signal(g, nil, nil)
			return doubler(g, nil)(x)
		})
	}
	failsWith(t, errorOf(weft.Jit(noisy, weft.OnFallback(refuseFallback)).Call(ctx, ints(1))), weft.ErrUnsupported, "helpers_test.go", "vmap_test.go")
	failsWith(t, stablehlo.Export(io.Discard, weft.Jit(noisy), ints(1)), weft.ErrUnsupported, "2 operations", "helpers_test.go", "vmap_test.go")
}

func TestC12ProgramsAreCachedBySignature(t *testing.T) {
	type in struct {
		X     tensor
		Scale int
	}
	f := weft.Jit(func(_ *graph, in in) tensor { in.X.Neg(); return in.X.Mul(in.Scale) })
	for _, c := range []struct {
		in     in
		want   string
		misses int
	}{
		{in{ints(1, 2), 2}, "[2 4]", 1},
		{in{ints(3, 4), 2}, "[6 8]", 1},
		{in{ints(3, 4), 3}, "[9 12]", 2},
		{in{ints(3), 3}, "[9]", 3},
		{in{floats(3), 3}, "[9]", 4},
		{in{ints(5, 6), 2}, "[10 12]", 4},
	} {
		prints(t, must(f.Call(ctx, c.in)), c.want)
		prints(t, f.Stats().Misses, fmt.Sprint(c.misses))
	}
	program := must(f.Compile(ctx, in{ints(3), 3}))
	if before, after := program.IR(), program.OptimizedIR(); !strings.Contains(before, "negate") || strings.Contains(after, "negate") || !strings.Contains(after, "multiply") {
		t.Errorf("traced:\n%s\noptimised:\n%s", before, after)
	}
}

func TestX1AnyNumberOfResults(t *testing.T) {
	in := pair{i32(10), i32(32)}
	gives(t, in, "[]", func(*graph, pair) []tensor { return nil })
	gives(t, in, "[42]", func(_ *graph, p pair) []tensor { return []tensor{p.A.Add(p.B)} })
	gives(t, in, "[32 10 32]", func(_ *graph, p pair) [3]tensor { return [3]tensor{p.B, p.A, p.B} })
}

func TestX2OnlyTensorsAndUsedVariablesAreParameters(t *testing.T) {
	type in struct {
		Unused, Used *weft.Var
		N            int
		X, Absent    tensor
	}
	body := traced(in{Unused: weft.NewVar(tensor{}), Used: weft.NewVar(floats(1, 2)), N: 3, X: f32(1)},
		func(g *graph, in in) tensor { return in.Used.Read(g).Mul(in.X).Add(in.N) })
	prints(t, ir.Types(body.Params), "[float32[] float32[2]]")
}

func TestX3ConstantsDecideShapes(t *testing.T) {
	type in struct {
		X     tensor
		Shape []int
	}
	f := weft.Jit(func(_ *graph, in in) tensor { return in.X.Reshape(in.Shape...) })
	x := weft.Iota(weft.Int32, 6)
	prints(t, must(f.Call(ctx, in{x, []int{2, 3}})), "[[0 1 2] [3 4 5]]")
	prints(t, must(f.Call(ctx, in{x, []int{3, 2}})), "[[0 1] [2 3] [4 5]]")

	_, err := weft.Jit(func(_ *graph, k weft.Key) tensor {
		return x.Sum(int(weft.Item[int32](k.Integers(weft.Int32, 0, 1))))
	}).Call(ctx, weft.NewKey(0))
	blames(t, err, weft.ErrInvalid, "a traced int32[] has no data")
}

func TestX4ConstantResults(t *testing.T) {
	gives(t, ints(1, 2), "[7 [-1 -2] [2]]", func(_ *graph, a tensor) []any { return []any{i32(7), a.Neg(), a.Shape()} })
}

func TestX9CallsInlineAndRecursionIsAnError(t *testing.T) {
	small := weft.Jit(func(_ *graph, x tensor) []tensor { return []tensor{x.Lt(5)} })
	gives(t, i32(0), "5", func(g *graph, x tensor) tensor {
		return weft.While(g, x, func(x tensor) tensor { return small.Apply(g, x)[0] }, func(x tensor) tensor { return x.Add(1) })
	})

	var applied, growing, called, halving *weft.Func[tensor, tensor]
	applied = weft.Jit(func(g *graph, x tensor) tensor { return applied.Apply(g, x) })
	growing = weft.Jit(func(g *graph, x tensor) tensor { return growing.Apply(g, x.Pad(0, 1, 0, 0)) })
	called = weft.Jit(func(*graph, tensor) tensor { return must(called.Call(ctx, ints(0))) })
	for _, f := range []*weft.Func[tensor, tensor]{applied, growing, called} {
		failsWith(t, errorOf(f.Call(ctx, ints(1))), weft.ErrInvalid, "recursion")
	}
	halving = weft.Jit(func(g *graph, x tensor) tensor { // ends while tracing
		if x.Size() == 1 {
			return x
		}
		halves := x.Split(0, 2)
		return halving.Apply(g, halves[0].Add(halves[1]))
	})
	prints(t, must(halving.Call(ctx, ints(1, 2, 3, 4))), "[10]")
}

func TestResultsShareMemoryWithNothing(t *testing.T) {
	constant, v := ints(7), weft.NewVar(ints(8))
	compiled(t, func(g *graph, x tensor) []tensor {
		sum := x.Add(1)
		return []tensor{x, x, constant, v.Read(g), sum, sum}
	}, func(t *testing.T, f *weft.Func[tensor, []tensor]) {
		in := ints(1)
		out := must(f.Call(ctx, in))
		for i, result := range out {
			weft.Data[int32](result)[0] = int32(-i)
		}
		prints(t, []any{out, in, constant, v.Value()}, "[[[0] [-1] [-2] [-3] [-4] [-5]] [1] [7] [8]]")
		prints(t, must(f.Call(ctx, in)), "[[1] [1] [7] [8] [2] [2]]")
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCallIntoOverwritesOnlyEarlierResults(t *testing.T) {
	compiled(t, func(_ *graph, x tensor) pair { return pair{x.Add(1), x.Add(2)} }, func(t *testing.T, f *weft.Func[tensor, pair]) {
		mine := []int32{0}
		out := pair{A: weft.From(mine)}
		check(t, f.CallInto(ctx, ints(10), &out))
		earlier, view := out, out.B.BroadcastTo(2)
		check(t, f.CallInto(ctx, ints(20), &out))
		prints(t, []any{mine, earlier, view, out}, "[[0] {[21] [12]} [12 12] {[21] [22]}]")

		out.B = out.A
		check(t, f.CallInto(ctx, ints(30), &out))
		prints(t, out, "{[31] [32]}")

		captured := out.A
		plus := weft.Jit(func(_ *graph, x tensor) tensor { return x.Add(captured) })
		must(plus.Compile(ctx, ints(0)))
		check(t, f.CallInto(ctx, ints(40), &out))
		prints(t, must(plus.Call(ctx, ints(0))), "[31]")

		check(t, f.CallInto(ctx, ints(1, 2), &out))
		prints(t, out, "{[2 3] [3 4]}")
	})
}

func TestCallIntoMayOverlapItsInput(t *testing.T) {
	compiled(t, func(g *graph, p pair) pair {
		next := pair{p.B.Reverse(), p.A.Add(p.B)}
		weft.Assert(g, next.B.Lt(30), "too large")
		return next
	}, func(t *testing.T, f *weft.Func[pair, pair]) {
		p := pair{ints(1, 2), ints(3, 4)}
		for _, want := range []string{"{[4 3] [4 6]}", "{[6 4] [8 9]}", "{[9 8] [14 13]}"} {
			check(t, f.CallInto(ctx, p, &p))
			prints(t, p, want)
		}
		check(t, f.CallInto(ctx, pair{weft.From(weft.Data[int32](p.A)), weft.From(weft.Data[int32](p.B))}, &p))
		prints(t, p, "{[13 14] [23 21]}")
		failsWith(t, f.CallInto(ctx, p, &p), weft.ErrAssertion)
		prints(t, p, "{[13 14] [23 21]}")
	})
}

func TestArgumentsAreNotKeptOrModified(t *testing.T) {
	dims, in := []int{2, 1}, map[string]tensor{"x": weft.From([]int32{1, 2}, 2, 1)}
	x := ints(1, 2).Reshape(dims...)
	dims[0], x.Shape()[1] = 9, 9
	prints(t, x.Shape(), "[2 1]")
	f := weft.Jit(func(_ *graph, in map[string]tensor) map[string]tensor { in["y"] = in["x"].Neg(); return in })
	prints(t, must(f.Call(ctx, in)), "map[x:[[1] [2]] y:[[-1] [-2]]]")
	f.Apply(weft.Eager(ctx), in)
	if len(in) != 1 || !slices.Equal(weft.Data[int32](in["x"]), []int32{1, 2}) {
		t.Errorf("the argument became %v", in)
	}
}
