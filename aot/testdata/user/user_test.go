// These tests run in a module of their own, beside the packages that linked_test.go generates.
package user

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"reflect"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/user/both"
	"example.com/user/cache"
	"example.com/user/convnet"
	"example.com/user/dice"
	"example.com/user/divergent"
	"example.com/user/endless"
	"example.com/user/lookup"
	"example.com/user/loop"
	"example.com/user/odd"
	"example.com/user/quantized"
	"example.com/user/sizes"
	"example.com/user/solve"
	"example.com/user/team"
	"example.com/user/train"
	"github.com/weft/weft/aot/rt"
)

var ctx = context.Background()

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func fails(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %v with %q", err, kind, words)
	}
}

func fill[Args any](name string, args Args) Args {
	file := bytes.NewReader(must(os.ReadFile(name + ".args")))
	for _, field := range reflect.ValueOf(&args).Elem().Fields() {
		if field.Kind() != reflect.Slice {
			field = field.Addr()
		}
		must(0, binary.Read(file, binary.LittleEndian, field.Interface()))
	}
	return args
}

type fields interface{ At(int) any }

func appendAll(data []byte, f fields) []byte {
	for i := 0; f.At(i) != nil; i++ {
		data = must(binary.Append(data, binary.LittleEndian, f.At(i)))
	}
	return data
}

func compare[Args any, Results fields](t *testing.T, name string, m interface {
	Args() Args
	Run(context.Context, Args) (Results, error)
}, vars func() fields) {
	args := fill(name, m.Args())
	var results Results
	for range 3 {
		results = must(m.Run(ctx, args))
	}
	got, want := appendAll(nil, results), must(os.ReadFile(name+".want"))
	if vars != nil {
		got = appendAll(got, vars())
	}
	if len(got) != len(want) || os.Getenv("EXACT") != "" && !bytes.Equal(got, want) {
		t.Fatalf("%s: the results are not those of the run-time compiler", name)
	}
	for i := range len(got) / 4 {
		x, y := rt.View[float32](got)[i], rt.View[float32](want)[i]
		isInteger := math.Float32bits(y) < 1<<23
		if isInteger && x != y || !(math.Abs(float64(x-y)) <= 1e-5+1e-4*math.Abs(float64(y))) {
			t.Fatalf("%s: element %d is %v, and not %v", name, i, x, y)
		}
	}
	if n := testing.AllocsPerRun(5, func() { must(m.Run(ctx, args)) }); n != 0 {
		t.Errorf("%s: a run makes %v allocations", name, n)
	}
}

func TestSameResultsAsTheRunTimeCompiler(t *testing.T) {
	for threads := range 3 {
		compare(t, "convnet", convnet.New(threads), nil)
		compare(t, "loop", loop.New(threads), nil)
		compare(t, "divergent", divergent.New(threads), nil)
		compare(t, "solve", solve.New(threads), nil)
		compare(t, "quantized", quantized.New(threads), nil)
		trainer, cacher := train.New(threads), cache.New(threads)
		compare(t, "train", trainer, func() fields { return trainer.Vars() })
		compare(t, "cache", cacher, func() fields { return cacher.Vars() })
	}
}

func TestUnsupported(t *testing.T) {
	_, err := both.NewThere(1).Run(ctx, both.ThereArgs{})
	fails(t, err, rt.ErrUnsupported, "both.There: linux/"+runtime.GOARCH+" is unsupported")
	m := train.New(0)
	equal(t, len(m.Vars().Hidden), 32*32)
	if words := os.Getenv("UNSUPPORTED"); words != "" {
		_, err = m.Run(ctx, m.Args())
		fails(t, err, rt.ErrUnsupported, words)
	} else {
		equal(t, must(both.NewHere(1).Run(ctx, both.HereArgs{Arg0: 21})).Out0, 42.0)
	}
}

func TestInstancesAreIndependent(t *testing.T) {
	var group sync.WaitGroup
	losses := make([]float32, 4)
	for i := range losses {
		group.Go(func() {
			m := train.New(0)
			args := fill("train", m.Args())
			*m.Vars().Steps = int32(100 * i)
			for range 20 {
				losses[i] = must(m.Run(ctx, args)).Loss
			}
			equal(t, *m.Vars().Steps, int32(100*i+20))
		})
	}
	group.Wait()
	equal(t, len(slices.Compact(losses)), 1)
}

func TestResultsMayBeArguments(t *testing.T) {
	m, x := sizes.New(1), []float32{1, 2, 3, 4, 5, 6, 7, 8, 9}
	once := must(m.Run(ctx, sizes.Args{Arg0: x}))
	equal(t, once.Result0, []float32{1, 4, 7, 2, 5, 8, 3, 6, 9})
	twice := must(m.Run(ctx, sizes.Args{Arg0: once.Result0}))
	equal(t, twice.Result0, x)
	equal(t, twice.Result2, []float32{1, 4, 7, 2, 5, 8, 3, 6, 9})
}

func TestSizes(t *testing.T) {
	const sum = 4095 * 4096 / 2
	m, x := sizes.New(1), []float32{1, 2, 3, 4, 5, 6}
	for range 2 {
		equal(t, must(m.Run(ctx, sizes.Args{Arg0: x, Size: sizes.Size1x6})).Result1, []float32{sum + 21})
		args := m.Args(sizes.Size2x3)
		copy(args.Arg0, x)
		equal(t, must(m.Run(ctx, args)).Result1, []float32{sum + 6, sum + 15})
	}
	_, err := m.Run(ctx, sizes.Args{Arg0: x})
	fails(t, err, rt.ErrInvalid, "several sizes")
	_, err = m.Run(ctx, sizes.Args{Arg0: x[1:]})
	fails(t, err, rt.ErrInvalid, "none of the sizes that were built; Arg0 has 5 elements")
	_, err = m.Run(ctx, sizes.Args{Arg0: x, Size: sizes.Size3x3})
	fails(t, err, rt.ErrInvalid, "Arg0 has 6 elements, but must have 9")
	_, err = m.Run(ctx, m.Args(4))
	fails(t, err, rt.ErrInvalid, "no size 4")
	equal(t, sizes.Signature(sizes.Size2x3).Results[0], rt.Port{Name: "0", DType: "float32", Shape: []int{3, 2}, Count: 6, Bytes: 24})
}

func TestAccess(t *testing.T) {
	args := convnet.New(1).Args()
	args.ImagesView()[1][2][3][0] = 7
	equal(t, args.At(0).([]float32)[28*28+2*28+3], float32(7))
	signature := train.Signature()
	equal(t, []int{signature.Args.Index("Rate"), signature.Vars.Index("output"), signature.Results.Index("none")}, []int{2, 1, -1})
	equal(t, []int{train.ArgBytes, train.ResultBytes, train.VarBytes}, []int{4 * (32*32 + 32*4 + 1), 4, 4 * (32*32 + 32*4 + 1)})
}

func TestWrongCalls(t *testing.T) {
	_, err := solve.New(1).Run(ctx, solve.Args{})
	fails(t, err, rt.ErrInvalid, "solve: A has 0 elements, but must have 576")
	_, err = solve.New(-1).Run(ctx, solve.Args{})
	fails(t, err, rt.ErrInvalid, "negative")
	_, err = solve.New(1).Run(nil, solve.Args{})
	fails(t, err, rt.ErrInvalid, "context is nil")
	var zero train.Model
	_, err = zero.Run(ctx, zero.Args())
	fails(t, err, rt.ErrInvalid, "constructor")
}

func TestAFailedRunChangesNoVariable(t *testing.T) {
	m := cache.New(1)
	args := fill("cache", m.Args())
	place := &m.Vars().Rows[0]
	must(m.Run(ctx, args))
	if place != &m.Vars().Rows[0] || cache.TempBytes > cache.VarBytes/8 {
		t.Errorf("a small write copies the variable; there are %d bytes of temporaries", cache.TempBytes)
	}
	before := appendAll(nil, m.Vars())
	args.Token = -7
	_, err := m.Run(ctx, args)
	fails(t, err, rt.ErrAssertion, "CheckIndex: an index is out of range for length 128: -7")
	args.Row[3] = 1e9
	_, err = m.Run(ctx, args)
	fails(t, err, rt.ErrAssertion, "Assert: the row sums to 1e+09")
	equal(t, appendAll(nil, m.Vars()), before)
}

func TestOddNamesAndTypes(t *testing.T) {
	const hostile = "a*/ \"\\\n//go:generate rm ??/\u202e`é"
	m, args := odd.New(1), odd.Args{AGoGenerateRm: []int8{-3, 4}, Half: []uint16{0x3e00, 0xfc00, 1}, Z: 1 + 2i, Ok: true}
	equal(t, must(m.Run(ctx, args)), odd.Results{Out0: -3 + 4i, Result0: []float64{}, At_2: []uint16{0x4100, 0xfc00, 0x3c00}, AGoGenerateRm: []int8{3, -4}})
	equal(t, odd.Signature().Args.Index(hostile), 0)
	args.Ok = false
	_, err := m.Run(ctx, args)
	fails(t, err, rt.ErrAssertion, "Assert: "+hostile+" [1.5 -Inf 5.9604645e-08] [1.5 -Inf 5.9604645e-08] [1 2] [-3 4] false")
	if !strings.HasPrefix(err.Error(), "odd: linked_test.go:") {
		t.Errorf("%q does not start with the place", err)
	}
}

func TestAnImportedModelChecksItsIndices(t *testing.T) {
	m := lookup.New(1)
	m.Vars().Table[0] = 7
	equal(t, must(m.Run(ctx, lookup.Args{Ids: []int32{2, 0}})).Found, []float32{60, 14})
	_, err := m.Run(ctx, lookup.Args{Ids: []int32{1, 99}})
	fails(t, err, rt.ErrAssertion, `lookup: node "rows": ResourceGather: `)
	fails(t, err, rt.ErrAssertion, "99")
}

func TestReplicasMoveInStep(t *testing.T) {
	m := team.New(0)
	equal(t, must(m.Run(ctx, team.Args{Arg0: []int32{1, 2, 4}})).Out0, []int32{7, 7, 7})
	equal(t, must(m.Run(ctx, team.Args{Arg0: []int32{-1, -2, -4}})).Out0, []int32{-1, -2, -4})
	_, err := m.Run(ctx, team.Args{Arg0: []int32{1, -2, 4}})
	fails(t, err, rt.ErrAssertion, "all replicas must reach it")
}

func TestDraws(t *testing.T) {
	draw := func(m *dice.Model) []int32 { return slices.Clone(must(m.Run(ctx, dice.Args{})).Out0) }
	a, b := dice.New(1), dice.New(1)
	if slices.Equal(draw(a), draw(b)) || slices.Equal(draw(a), draw(a)) {
		t.Error("draws repeat")
	}
	a.Seed(1)
	b.Seed(1)
	equal(t, draw(a), draw(b))
}

// watched is a context that says when the code has polled it often.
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

// interrupt starts a run that never ends, does something meanwhile, and cancels it.
func interrupt(t *testing.T, m *endless.Model, meanwhile func()) {
	args := m.Args()
	args.Arg0[9000] = 1
	inner, cancel := context.WithCancel(ctx)
	w, done := &watched{Context: inner, running: make(chan struct{})}, make(chan error)
	go func() {
		_, err := m.Run(w, args)
		done <- err
	}()
	<-w.running
	meanwhile()
	cancel()
	fails(t, <-done, context.Canceled, "")
	args.Arg0[9000] = 4
	equal(t, must(m.Run(ctx, args)).Out0[9000], int32(10))
}

func TestTheCollectorAndCancellationReachARun(t *testing.T) {
	for threads := range 2 {
		m := endless.New(threads)
		interrupt(t, m, func() {
			runtime.GC()
			runtime.Stack(make([]byte, 1<<16), true)
			_, err := m.Run(ctx, m.Args())
			fails(t, err, rt.ErrInvalid, "running already")
		})
	}
}

func TestTheProfilerNamesTheCode(t *testing.T) {
	for range 50 {
		var profile bytes.Buffer
		must(0, pprof.StartCPUProfile(&profile))
		interrupt(t, endless.New(1), func() { time.Sleep(50 * time.Millisecond) })
		pprof.StopCPUProfile()
		text := must(io.ReadAll(must(gzip.NewReader(&profile))))
		if bytes.Contains(text, []byte("endless.modelKernels")) && bytes.Contains(text, []byte("endless.(*Model).Run")) {
			return
		}
	}
	t.Error("no sample has the machine code and its callers")
}

func TestNoPageIsMadeExecutable(t *testing.T) {
	for line := range strings.Lines(string(must(os.ReadFile("/proc/self/maps")))) {
		if f := strings.Fields(line); f[1][2] == 'x' && len(f) < 6 && os.Getenv("EXACT") != "" { // an emulator has its own
			t.Errorf("%s is executable and is no file", f[0])
		}
	}
}
