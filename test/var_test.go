package test

import (
	"context"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/ir"
)

type twoVars struct{ U, V *weft.Var }

func TestX5WrittenVariablesFollowTheResults(t *testing.T) {
	step := func(g *graph, in twoVars) tensor {
		in.V.AssignAdd(g, 2)
		in.V.AssignAdd(g, 2)
		return in.V.Read(g).Mul(2).Add(in.U.Read(g))
	}
	fresh := func() twoVars { return twoVars{weft.NewVar(i32(10)), weft.NewVar(i32(1))} }
	everyWay(t, step, func(t *testing.T, call func(twoVars) (tensor, error)) {
		in := fresh()
		prints(t, []any{must(call(in)), weft.Snapshot(in.U, in.V)}, "[20 [10 5]]")
	})
	body := traced(fresh(), step)
	prints(t, []any{ir.Types(body.Params), ir.Types(body.Results)}, "[[int32[] int32[]] [int32[] int32[]]]")
}

func TestX6ReadsSeeEarlierWrites(t *testing.T) {
	addOne := weft.Jit(func(g *graph, v *weft.Var) none { v.AssignAdd(g, 1); return none{} })
	everyWay(t, func(g *graph, in twoVars) tensor {
		_, seen := weft.Scan(g, none{}, ints(0, 1, 0, 2), func(_ none, choice tensor) (none, tensor) {
			weft.Switch(g, choice, []func() none{
				func() none { return addOne.Apply(g, in.U) },
				func() none { return none{} },
				func() none { in.U.Assign(g, in.V.Read(g).Mul(10)); return none{} },
			})
			return none{}, in.V.Read(g)
		})
		return seen
	}, func(t *testing.T, call func(twoVars) (tensor, error)) {
		u, v := weft.NewVar(i32(1)), weft.NewVar(i32(5))
		prints(t, []any{must(call(twoVars{u, u})), u.Value()}, "[[2 2 3 30] 30]")
		prints(t, []any{must(call(twoVars{u, v})), u.Value()}, "[[5 5 5 5] 50]")
	})
}

func TestX6CapturedAndPassedIsOneVariable(t *testing.T) {
	captured, other := weft.NewVar(i32(0)), weft.NewVar(i32(0))
	compiled(t, func(g *graph, v *weft.Var) tensor { v.AssignAdd(g, 1); return captured.Read(g) }, func(t *testing.T, f *weft.Func[*weft.Var, tensor]) {
		captured.Set(i32(1))
		for _, want := range []string{"[2 2]", "[3 3]"} {
			prints(t, []any{must(f.Call(ctx, captured)), must(f.Call(ctx, other))}, want)
		}
	})
}

func TestLoopConditionMayWrite(t *testing.T) {
	everyWay(t, func(g *graph, in twoVars) tensor {
		return weft.While(g, i32(0),
			func(tensor) tensor { in.U.AssignAdd(g, 1); return in.U.Read(g).Lt(4) },
			func(trips tensor) tensor { in.V.AssignAdd(g, in.U.Read(g)); return trips.Add(1) })
	}, func(t *testing.T, call func(twoVars) (tensor, error)) {
		in := twoVars{weft.NewVar(i32(0)), weft.NewVar(i32(0))}
		prints(t, []any{must(call(in)), weft.Snapshot(in.U, in.V)}, "[3 [4 6]]")
		prints(t, []any{must(call(in)), weft.Snapshot(in.U, in.V)}, "[0 [5 6]]")
	})
}

func TestX7UninitialisedVariables(t *testing.T) {
	type in struct {
		V *weft.Var
		X tensor
	}
	everyWay(t, func(g *graph, in in) tensor {
		if !in.X.IsZero() {
			weft.For(g, 1, none{}, func(tensor, none) none { in.V.Assign(g, in.X); return none{} })
		}
		return in.V.Read(g)
	}, func(t *testing.T, call func(in) (tensor, error)) {
		v := weft.NewVar(tensor{})
		blames(t, errorOf(call(in{V: v})), weft.ErrInvalid, "made at", "var_test.go", "not initialised")
		prints(t, v.Initialized(), "false")
		prints(t, []any{must(call(in{v, ints(1, 2)})), v.Initialized(), must(call(in{V: v}))}, "[[1 2] true [1 2]]")
		blames(t, errorOf(call(in{v, ints(1, 2, 3)})), weft.ErrInvalid, "holds int32[2], and cannot change to int32[3]")
	})
}

func TestFailedFirstWriteLeavesAVariableUninitialised(t *testing.T) {
	v := weft.NewVar(tensor{})
	f := weft.Jit(func(g *graph, x tensor) none { v.Assign(g, x); weft.Assert(g, x.Gt(0), "no"); return none{} })
	failsWith(t, errorOf(f.Call(ctx, ints(0))), weft.ErrAssertion)
	prints(t, v.Initialized(), "false")
	v.Set(ints(1, 2))
	must(f.Call(ctx, ints(3, 4)))
	prints(t, v.Value(), "[3 4]")
	failsWith(t, errorOf(f.Call(ctx, ints(1))), weft.ErrInvalid, "cannot change to int32[1]")
}

func TestVariablesOfOneTypeShareAProgram(t *testing.T) {
	f := weft.Jit(func(g *graph, v *weft.Var) *weft.Var { v.AssignAdd(g, 1); return v })
	var out *weft.Var
	for _, v := range []*weft.Var{weft.NewVar(i32(1)), weft.NewVar(i32(1))} {
		check(t, f.CallInto(ctx, v, &out))
		prints(t, []any{out == v, v.Value(), f.Stats().Misses}, "[true 2 1]")
	}
}

func TestVariablesCopy(t *testing.T) {
	data := []int32{1}
	v := weft.NewVar(weft.From(data))
	data[0] = 2
	before := v.Value()
	v.Set(weft.From(data))
	data[0] = 3
	prints(t, []any{before, v.Value()}, "[[1] [2]]")
}

func TestConcurrentWritersTakeTurns(t *testing.T) {
	compiled(t, func(g *graph, in twoVars) none {
		in.U.AssignAdd(g, 1)
		in.V.AssignAdd(g, 1)
		return none{}
	}, func(t *testing.T, f *weft.Func[twoVars, none]) {
		u, v := weft.NewVar(i32(0)), weft.NewVar(i32(0))
		var group sync.WaitGroup
		for _, in := range []twoVars{{u, v}, {v, u}, {u, v}, {v, u}} {
			group.Go(func() {
				for range 100 {
					must(f.Call(ctx, in))
					if both := weft.Snapshot(u, v); weft.Item[int32](both[0]) != weft.Item[int32](both[1]) {
						t.Errorf("a snapshot saw half a call: %v", both)
					}
				}
			})
		}
		group.Wait()
		prints(t, weft.Snapshot(u, v), "[400 400]")
	})
}

func TestDisjointVariablesRunSideBySideAndWaitsEnd(t *testing.T) {
	arrived, resume := make(chan none), make(chan none)
	f := weft.Jit(func(g *graph, v *weft.Var) none {
		v.AssignAdd(g, 1)
		signal(g, arrived, resume)
		return none{}
	})
	u, v := weft.NewVar(i32(0)), weft.NewVar(i32(0))
	var group sync.WaitGroup
	for _, v := range []*weft.Var{u, v} {
		group.Go(func() { must(f.Call(ctx, v)) })
		<-arrived
	}
	failsWith(t, errorOf(f.Call(soon(t), u)), context.DeadlineExceeded)
	close(resume)
	group.Wait()
	prints(t, weft.Snapshot(u, v), "[1 1]")
}

// write is a run of updates to a variable, which fails after FailAt of them.
type write struct {
	Table, Count         *weft.Var
	Rows, Columns, Kinds tensor
	FailAt               tensor
}

func scribble(g *graph, w write) none {
	return weft.For(g, w.Rows.Dim(0), none{}, func(i tensor, _ none) none {
		weft.Assert(g, i.Ne(w.FailAt), "stop")
		table, row, column := w.Table.Read(g), w.Rows.At(i), w.Columns.At(i)
		w.Count.AssignAdd(g, 1)
		w.Table.Assign(g, weft.Switch(g, w.Kinds.At(i), []func() tensor{
			func() tensor { return table.SetAt(i, row) },
			func() tensor { return table.AddAt(1, w.Rows.Slice(0, 0, 3), column) },
			func() tensor { return table.SetWindow(i.BroadcastTo(2, 3, 5), row, column, i) },
			func() tensor { return table.SetAt(i, row, column, 1).SetAt(-1, column, row) },
			func() tensor { return table },
		}))
		return none{}
	})
}

func TestFailedCallLeavesVariablesAsTheyWere(t *testing.T) {
	compiled(t, scribble, func(t *testing.T, f *weft.Func[write, none]) {
		random := rand.New(rand.NewPCG(1, 2))
		draw := func(n int, low, high int32) tensor {
			return weft.NewKey(random.Uint64()).Integers(weft.Int32, low, high, n)
		}
		start := weft.Iota(weft.Int32, 8*16*40).Reshape(8, 16, 40) // large enough to be written in place
		table, count, model := weft.NewVar(start), weft.NewVar(i32(0)), weft.NewVar(start)
		for _, n := range []int{3, 8, 8, 8, 100} { // 100 writes outgrow the log
			w := write{table, count, draw(n, -2, 10), draw(n, -2, 18), draw(n, 0, 5), i32(int32(n - 1))}
			before := weft.Snapshot(table, count)
			failsWith(t, errorOf(f.Call(ctx, w)), weft.ErrAssertion)
			near(t, table.Value(), before[0], true)
			near(t, count.Value(), before[1], true)

			w.FailAt = i32(-1)
			must(f.Call(ctx, w))
			w.Table = model
			scribble(weft.Eager(ctx), w)
			near(t, table.Value(), model.Value(), true)
		}
	})
}

func TestCancelledCallLeavesVariablesAsTheyWere(t *testing.T) {
	start := weft.Iota(weft.Int32, 8192)
	compiled(t, func(g *graph, in twoVars) tensor {
		return weft.While(g, i32(0), func(i tensor) tensor { return i.Ge(0) }, func(i tensor) tensor {
			in.U.Assign(g, in.U.Read(g).AddAt(1, i))
			in.V.Assign(g, i)
			return i.Add(1).Rem(8192)
		})
	}, func(t *testing.T, f *weft.Func[twoVars, tensor]) {
		in := twoVars{weft.NewVar(start), weft.NewVar(i32(-1))}
		must(f.Compile(ctx, in))
		failsWith(t, errorOf(f.Call(soon(t), in)), context.DeadlineExceeded)
		near(t, in.U.Value(), start, true)
		prints(t, in.V.Value(), "-1")
	})
}

func TestOldValueOutlivesAWriteInPlace(t *testing.T) {
	everyWay(t, func(g *graph, v *weft.Var) pair {
		old := v.Read(g)
		v.Assign(g, old.SetAt(old.At(1), 0).SetAt(old.At(0), 1))
		return pair{old, old.SetAt(7, 2)}
	}, func(t *testing.T, call func(*weft.Var) (pair, error)) {
		v := weft.NewVar(weft.Iota(weft.Int32, 8192))
		out := must(call(v))
		prints(t, weft.Map([]tensor{out.A, out.B, v.Value()}, func(x tensor) tensor { return x.Slice(0, 0, 3) }), "[[0 1 2] [0 1 7] [1 0 2]]")
	})
}

func TestWritingOneRowTakesNoCopyOfTheVariable(t *testing.T) {
	const rows, columns = 4096, 1024
	v := weft.NewVar(weft.Zeros(weft.Int32, rows, columns))
	f := weft.Jit(func(g *graph, i tensor) none { v.Assign(g, v.Read(g).SetAt(i, i)); return none{} })
	program := native(t, f, i32(0))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must(f.Call(ctx, i32(5)))
	runtime.ReadMemStats(&after)
	if used := int(after.TotalAlloc-before.TotalAlloc) + program.ScratchBytes(); used > rows*columns {
		t.Errorf("took %d bytes", used)
	}
	prints(t, v.Value().Sum(), "5120")
}
