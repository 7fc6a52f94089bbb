package driver_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/run/codemap"
	"github.com/weft/weft/internal/run/driver"
	"github.com/weft/weft/internal/testing/irtest"
)

// manyThreads lets a test use seven threads on any machine.
func manyThreads(t *testing.T) {
	t.Helper()
	if err := codemap.Available(); err != nil {
		t.Skip(err)
	}
	old := runtime.GOMAXPROCS(7)
	t.Cleanup(driver.SetWorkers(6))
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
}

// caller is an Executable and the memory for one call.
type caller struct {
	*compiler.Executable
	params, results [][]byte
}

func compile(t *testing.T, f *ir.Func, inputs []*array.Array, threads int) caller {
	t.Helper()
	e, err := compiler.Compile(f, compiler.Options{Backend: compiler.Native, Threads: threads})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	c := caller{Executable: e}
	for _, input := range inputs {
		c.params = append(c.params, input.Data)
	}
	return c.another()
}

func (c caller) another() caller {
	c.results = nil
	for _, result := range c.Results {
		c.results = append(c.results, array.Alloc(result.Bytes()))
	}
	return c
}

func (c caller) run(ctx context.Context) error { return c.Run(ctx, c.params, c.results) }

func (c caller) bytes(t *testing.T) []byte {
	t.Helper()
	if err := c.run(context.Background()); err != nil {
		t.Error(err)
	}
	return bytes.Join(c.results, nil)
}

// layers has parallel kernels of each sort, whose sums depend on their order.
func layers() (*ir.Func, []*array.Array) {
	input := array.New(array.Of(array.Float32, 203, 203))
	for i := range input.Len() {
		input.SetFloat(i, math.Sin(float64(i*i)))
	}
	b := ir.NewBuilder()
	x := b.For(2, []*ir.Value{b.Param(input.Type)}, func(_ *ir.Value, s []*ir.Value) []*ir.Value {
		y := b.Apply(ir.Exp, b.Apply(ir.Sin, b.Op(ir.Dot, ir.DotSpec{LeftContract: []int{1}, RightContract: []int{0}}, s[0], s[0])))
		return []*ir.Value{b.Apply(ir.Log, b.Apply(ir.Div, y, b.Broadcast(b.Reduce(ir.Add, y, 1), y.Shape, []int{0})))}
	})[0]
	return b.Finish("layers", x, b.Reduce(ir.Add, x, 0), b.Reduce(ir.Add, x, 0, 1), b.Emit(ir.TopK, ir.TopKSpec{K: 5}, []*ir.Value{x})[1]), []*array.Array{input}
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	manyThreads(t)
	for seed := range uint64(40) {
		f, inputs := irtest.Random(seed, irtest.Config{MaxElements: 60000, Ops: 5, Depth: 1, Mapped: seed%4 == 1})
		if seed == 0 {
			f, inputs = layers()
		}
		want := compile(t, f, inputs, 1).bytes(t)
		for _, threads := range []int{2, 3, 7} {
			if !bytes.Equal(compile(t, f, inputs, threads).bytes(t), want) {
				t.Errorf("seed %d: %d threads differ from one", seed, threads)
			}
		}
	}
}

func TestRunAllocatesNothing(t *testing.T) {
	manyThreads(t)
	f, inputs := layers()
	for _, threads := range []int{1, 2} {
		c := compile(t, f, inputs, threads)
		c.bytes(t)
		if n := testing.AllocsPerRun(20, func() { _ = c.run(context.Background()) }); n != 0 {
			t.Errorf("%d threads: %v allocations in a call", threads, n)
		}
	}
}

func TestConcurrentCallsUnderTheCollectorAndTheProfiler(t *testing.T) {
	manyThreads(t)
	if pprof.StartCPUProfile(io.Discard) == nil { // or else it is running already
		defer pprof.StopCPUProfile()
	}
	f, inputs := layers()
	first := compile(t, f, inputs, 7)
	want := first.bytes(t)
	var calls sync.WaitGroup
	for range 3 {
		calls.Go(func() {
			for range 25 {
				if !bytes.Equal(first.another().bytes(t), want) {
					t.Error("a concurrent call differs")
				}
				runtime.GC()
			}
		})
	}
	calls.Wait()
}

// endless counts from each of many numbers to zero, in steps of two. For an odd one that never ends.
func endless(t *testing.T) (c caller, starts *array.Array) {
	t.Helper()
	starts = array.New(array.Of(array.Int32, 1<<14))
	b := ir.NewBuilder()
	scalar := array.Of(array.Int32)
	xs := []*ir.Value{b.Param(starts.Type)}
	lane := b.Region([]array.Type{scalar, scalar}, func(p []*ir.Value) []*ir.Value {
		return b.While([]*ir.Value{p[1], p[0]},
			func(s []*ir.Value) *ir.Value { return b.Compare(ir.NE, s[0], b.Full(scalar, 0)) },
			func(s []*ir.Value) []*ir.Value {
				return []*ir.Value{b.Apply(ir.Sub, s[0], b.Full(scalar, 2)), b.Apply(ir.Add, s[1], s[0])}
			})[1:]
	})
	f := b.Finish("endless", b.Emit(ir.ParallelFor, ir.Lanes(starts.Len()), xs, lane)...)
	return compile(t, f, []*array.Array{starts}, 7), starts
}

// watched is a context that says when native code has polled it often.
type watched struct {
	context.Context
	polls   atomic.Int32
	running chan struct{}
}

func (w *watched) Err() error {
	if w.polls.Add(1) == 50 {
		close(w.running)
	}
	return w.Context.Err()
}

// interrupt starts a call that never ends, does something meanwhile, and cancels it.
func interrupt(t *testing.T, c caller, meanwhile func()) {
	t.Helper()
	inner, cancel := context.WithCancel(context.Background())
	ctx, done := &watched{Context: inner, running: make(chan struct{})}, make(chan error)
	go func() { done <- c.run(ctx) }()
	<-ctx.running
	meanwhile()
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
}

func TestCancelAndCloseDuringAParallelKernel(t *testing.T) {
	manyThreads(t)
	c, starts := endless(t)
	want := c.bytes(t)
	for _, lane := range []int{0, starts.Len() / 2, starts.Len() - 1} {
		starts.SetBits(lane, 1)
		interrupt(t, c, runtime.GC)
		starts.SetBits(lane, 0)
		if !bytes.Equal(c.bytes(t), want) {
			t.Error("the call after a cancelled one differs")
		}
	}
	starts.SetBits(9000, 1)
	interrupt(t, c, func() {
		c.Close()
		runtime.GC()
		if err := c.another().run(context.Background()); !errors.Is(err, fault.ErrInvalid) {
			t.Errorf("a call after Close gave %v", err)
		}
	})
}

func TestCancellationIsSeenBeforeEachHostCall(t *testing.T) {
	manyThreads(t)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	calls := 0
	host := &ir.Host{Name: "cancel", Run: func(context.Context, []*array.Array, []*array.Array) error {
		calls++
		cancel()
		return nil
	}}
	b := ir.NewBuilder()
	b.For(1000, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value { return b.Emit(ir.HostCall, host, []*ir.Value{i}) })
	if err := compile(t, b.Finish("calls"), nil, 1).run(ctx); !errors.Is(err, context.Canceled) || calls != 1 {
		t.Errorf("got %v after %d host calls", err, calls)
	}
}
