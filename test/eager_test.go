package test

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/front/eager"
	"github.com/weft/weft/internal/testing/expect"
)

// compiledOps counts the ops on concrete tensors that run as native code while f does.
func compiledOps(f func()) int {
	before := eager.Stats()
	f()
	after := eager.Stats()
	return after.Hits + after.Misses - before.Hits - before.Misses
}

func needsNativeCode(t *testing.T) {
	if backend, why := weft.DefaultBackend(); backend != weft.Native {
		t.Skip(why)
	}
}

// asInterpreted is fn(x) by the interpreter.
func asInterpreted(x tensor, fn func(tensor) tensor) tensor {
	return must(weft.Jit(func(_ *graph, x tensor) tensor { return fn(x) }, weft.WithBackend(weft.Interpreter)).Call(ctx, x))
}

func float64sOf(x tensor) []float64 { return weft.Data[float64](x.Cast(weft.Float64)) }

func TestLargeOpsAreCompiled(t *testing.T) {
	needsNativeCode(t)
	key := weft.NewKey(3)
	x := key.Normal(weft.Float32, 300, 300)
	type example struct {
		name      string
		x         tensor
		fn        func(tensor) tensor
		tolerance float64
	}
	examples := []example{
		{"Exp", x, tensor.Exp, 0},
		{"Tanh of bfloat16", x.Cast(weft.BFloat16), tensor.Tanh, 0},
		{"Sort", x.Slice(0, 0, 20), func(x tensor) tensor { return x.Sort(1) }, 0},
		{"ArgMax", x, func(x tensor) tensor { return x.ArgMax(0) }, 0},
		{"Sum", x, func(x tensor) tensor { return x.Sum(1) }, 1e-4},
		{"MatMul", x.Slice(0, 0, 30), func(y tensor) tensor { return y.MatMul(x) }, 1e-3},
		{"Categorical", key.Words, func(k tensor) tensor { return weft.Key{Words: k}.Categorical(x.Slice(0, 0, 50)) }, 0},
		{"Permutation", key.Words, func(k tensor) tensor { return weft.Key{Words: k}.Permutation(8000) }, 0},
	}
	for _, dtype := range []weft.DType{weft.Float16, weft.BFloat16, weft.Float32, weft.Float64} {
		examples = append(examples,
			example{fmt.Sprint("Uniform ", dtype), key.Words, func(k tensor) tensor { return weft.Key{Words: k}.Uniform(dtype, 20000) }, 0},
			example{fmt.Sprint("Normal ", dtype), key.Words, func(k tensor) tensor { return weft.Key{Words: k}.Normal(dtype, 20000) }, 0})
	}
	for _, e := range examples {
		var got tensor
		if compiledOps(func() { got = e.fn(e.x) }) == 0 {
			t.Errorf("%s was interpreted", e.name)
		}
		near := func(a, b float64) bool { return expect.Near(a, b, e.tolerance) }
		if !slices.EqualFunc(float64sOf(got), float64sOf(asInterpreted(e.x, e.fn)), near) {
			t.Errorf("%s differs from the interpreter's result", e.name)
		}
	}
}

func TestWhatStaysInterpreted(t *testing.T) {
	needsNativeCode(t)
	x := weft.NewKey(4).Normal(weft.Float32, 300, 300)
	captured := func(options ...weft.Option) func() {
		return func() {
			must(weft.Jit(func(_ *graph, y tensor) tensor { return y.Add(x.Exp()) }, options...).Call(ctx, f32(1)))
		}
	}
	for name, f := range map[string]func(){
		"a small op":                    func() { floats(1, 2).Exp() },
		"a reshape":                     func() { x.Reshape(-1) },
		"a fill":                        func() { weft.Zeros(weft.Float32, 1<<15, 1<<13).Reshape(-1) },
		"a capture for the interpreter": captured(weft.WithBackend(weft.Interpreter)),
		"a capture while debugging":     captured(weft.WithDebug()),
	} {
		if compiledOps(f) != 0 {
			t.Errorf("%s was compiled", name)
		}
	}
	if compiledOps(captured()) != 1 {
		t.Error("a large op on a captured tensor was not compiled")
	}
}

func TestCompiledOpsShareABoundedCache(t *testing.T) {
	needsNativeCode(t)
	x := weft.NewKey(5).Normal(weft.Float32, 200, 200)
	product := func() []byte { return fmt.Append(nil, weft.Data[float32](x.MatMul(x))[:500]) }
	first := product()
	misses := eager.Stats().Misses
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if !bytes.Equal(product(), first) {
				t.Error("a product has changed")
			}
		})
	}
	group.Wait()
	if eager.Stats().Misses != misses {
		t.Error("the same op was compiled again")
	}
	for n := range 140 {
		x.Reshape(-1).Slice(0, 0, 30000+n).Exp()
	}
	if stats := eager.Stats(); stats.Size > 128 || stats.Evictions == 0 {
		t.Errorf("the cache has %+v", stats)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if !bytes.Equal(product(), first) {
		t.Error("a product depends on the cache or on the threads")
	}
}
