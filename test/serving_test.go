package test

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft"
)

// soon returns a context that ends a wait which nothing else would.
func soon(t *testing.T) context.Context {
	t.Helper()
	limited, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	t.Cleanup(cancel)
	return limited
}

// native compiles f, and skips the test on a platform that has only the interpreter.
func native[In, Out any](tb testing.TB, f *weft.Func[In, Out], in In) *weft.Program {
	tb.Helper()
	program := must(f.Compile(ctx, in))
	if program.Backend() != weft.Native {
		tb.Skip("needs the native back end")
	}
	return program
}

func increment(_ *graph, x tensor) tensor { return x.Add(1) }

func TestEndlessLoopLetsTheCollectorRunAndCanBeCancelled(t *testing.T) {
	spin := func(g *graph, x tensor) tensor {
		return weft.While(g, x, func(x tensor) tensor { return x.Ne(1).All() }, func(x tensor) tensor { return x.Mul(3).Add(2).And(-2) })
	}
	for name, loop := range map[string]func(*graph, tensor) tensor{
		"scalar": func(g *graph, xs tensor) tensor { return spin(g, xs.At(0)) },
		"array":  spin,
		"lanes":  func(g *graph, xs tensor) tensor { return weft.Vmap(g, xs, func(x tensor) tensor { return spin(g, x) }) },
	} {
		t.Run(name, func(t *testing.T) {
			arrived, resume := make(chan none), make(chan none)
			close(resume)
			compiled(t, func(g *graph, xs tensor) tensor { signal(g, arrived, resume); return loop(g, xs) }, func(t *testing.T, f *weft.Func[tensor, tensor]) {
				running, cancel := context.WithCancel(ctx)
				ended := make(chan error)
				go func() { ended <- errorOf(f.Call(running, weft.Iota(weft.Int32, 20000).Mul(2))) }()
				<-arrived
				for range 3 {
					runtime.GC()
				}
				cancel()
				failsWith(t, <-ended, context.Canceled)
			})
		})
	}
}

func TestManyGoroutinesShareOneFunctionAndOneCompilation(t *testing.T) {
	var traces atomic.Int32
	compiled(t, func(g *graph, xs tensor) tensor { traces.Add(1); return collatz(g, xs) }, func(t *testing.T, f *weft.Func[tensor, tensor]) {
		traces.Store(0)
		var group sync.WaitGroup
		for caller := range int32(16) {
			group.Go(func() {
				var out tensor
				for call := range int32(10) {
					a, b := 1+caller, 20+call
					if err := f.CallInto(ctx, ints(a, b), &out); err != nil {
						t.Error(err)
						return
					}
					near(t, out, ints(plainCollatz(a), plainCollatz(b)), true)
				}
			})
		}
		group.Wait()
		prints(t, []any{traces.Load(), f.Stats()}, "[1 {159 1 0 1}]")
	})
}

func TestWaitForACompilationHonoursTheContext(t *testing.T) {
	arrived, resume := make(chan none), make(chan none)
	f := weft.Jit(func(_ *graph, x tensor) tensor { arrived <- none{}; <-resume; return x })
	var group sync.WaitGroup
	group.Go(func() { must(f.Call(ctx, i32(1))) })
	<-arrived
	failsWith(t, errorOf(f.Call(soon(t), i32(1))), context.DeadlineExceeded)
	close(resume)
	group.Wait()
}

func TestCacheDropsTheProgramUsedLongestAgo(t *testing.T) {
	f := weft.Jit(increment, weft.WithCacheSize(2), weft.WithThreads(1))
	for _, n := range []int{1, 2, 1, 3, 1, 2} {
		prints(t, must(f.Call(ctx, weft.Zeros(weft.Int32, n))).Sum().Eq(n), "true")
	}
	if got, want := f.Stats(), (weft.Stats{Hits: 2, Misses: 4, Evictions: 2, Programs: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCompileWarmsUpAndRunsNothing(t *testing.T) {
	v := weft.NewVar(ints(0, 0))
	f := weft.Jit(func(g *graph, x tensor) none { v.AssignAdd(g, x); return none{} }, weft.WithBackend(weft.Interpreter))
	prints(t, []any{must(f.Compile(ctx, weft.Ones(weft.Int32, 2))).Backend(), v.Value()}, "[interp [0 0]]")
	must(f.Call(ctx, ints(1, 2)))
	prints(t, []any{f.Stats(), v.Value()}, "[{1 1 0 1} [1 2]]")
}

func TestCloseLetsRunningCallsEnd(t *testing.T) {
	arrived, resume := make(chan none), make(chan none)
	f := weft.Jit(func(g *graph, x tensor) tensor { signal(g, arrived, resume); return x.Add(1) })
	result := make(chan tensor)
	go func() { result <- must(f.Call(ctx, i32(1))) }()
	<-arrived
	f.Close()
	f.Close()
	failsWith(t, errorOf(f.Call(ctx, i32(1))), weft.ErrInvalid, "closed")
	close(resume)
	prints(t, []any{<-result, f.Stats().Programs}, "[2 0]")
}

func TestScratchLimit(t *testing.T) {
	arrived, resume := make(chan none), make(chan none)
	cube := func(g *graph, x tensor) tensor { signal(g, arrived, resume); return x.MatMul(x).MatMul(x) }
	x := weft.Ones(weft.Float32, 64, 64)
	need := native(t, weft.Jit(cube), x).ScratchBytes()
	failsWith(t, errorOf(weft.Jit(cube, weft.WithScratchLimit(need-1)).Call(ctx, x)), weft.ErrLimit, "scratch")

	f := weft.Jit(cube, weft.WithScratchLimit(need))
	var group sync.WaitGroup
	group.Go(func() { must(f.Call(ctx, x)) })
	<-arrived
	failsWith(t, errorOf(f.Call(soon(t), x)), context.DeadlineExceeded)
	close(resume)
	group.Wait()
}

func TestCallIntoAllocatesNothing(t *testing.T) {
	type state struct {
		Layers []*pair
		Named  map[string]tensor
		Steps  *weft.Var
	}
	f := weft.Jit(func(g *graph, s state) state {
		s.Steps.Assign(g, s.Steps.Read(g).AddAt(1, 0))
		return weft.Map(s, tensor.Neg)
	})
	s := state{[]*pair{{f32(1), f32(2)}}, map[string]tensor{"a": f32(3), "b": f32(4)}, weft.NewVar(weft.Zeros(weft.Int32, 8192))}
	native(t, f, s)
	call := func() { check(t, f.CallInto(ctx, s, &s)) }
	call()
	least := leastAllocations(call)
	prints(t, least, "0")
}

func BenchmarkCallInto(b *testing.B) {
	f, x := weft.Jit(increment), floats(1, 2, 3, 4)
	out := must(f.Call(ctx, x))
	b.ReportAllocs()
	for b.Loop() {
		if err := f.CallInto(ctx, x, &out); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkWriteOneRowOfAGibibyte(b *testing.B) {
	v, row := weft.NewVar(weft.Zeros(weft.Int32, 1<<18, 1<<10)), i32(5)
	f := weft.Jit(func(g *graph, i tensor) none { v.Assign(g, v.Read(g).SetAt(i, i)); return none{} })
	native(b, f, row)
	b.ReportAllocs()
	for b.Loop() {
		must(f.Call(ctx, row))
	}
}

func TestShapesShareWorkingMemory(t *testing.T) {
	f := weft.Jit(func(_ *graph, x tensor) tensor {
		squares := x.ExpandDims(0).Mul(x.ExpandDims(1)).CumSum(0)
		return squares.CumSum(1).Max()
	})
	defer f.Close()
	const least = 1000
	scratch := native(t, f, weft.Ones(weft.Float32, least)).ScratchBytes()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for n := least; n < least+20; n++ {
		if got := weft.Data[float32](must(f.Call(ctx, weft.Ones(weft.Float32, n))))[0]; got != float32(n*n) {
			t.Fatalf("got %v, want %d", got, n*n)
		}
	}
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; scratch < least*least || taken > 8*uint64(scratch) {
		t.Errorf("twenty shapes that need %d bytes each took %d", scratch, taken)
	}
}

// leastAllocations is the least of several counts, because the race detector empties pools at random.
func leastAllocations(call func()) float64 {
	least := testing.AllocsPerRun(1, call)
	for range 20 {
		least = min(least, testing.AllocsPerRun(1, call))
	}
	return least
}
