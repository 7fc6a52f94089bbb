package pjrt_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/internal/testing/irtest"
	"github.com/weft/weft/pjrt"
)

type (
	tensor = weft.Tensor
	graph  = weft.Graph
	none   = struct{}
)

var (
	ctx        = context.Background()
	pluginPath = os.Getenv("WEFT_PJRT_PLUGIN")
	loadShared = sync.OnceValues(func() (*pjrt.Plugin, error) { return load() })
)

// load keeps a GPU's plugin from taking most of its memory, since tests start several.
func load(options ...pjrt.Option) (*pjrt.Plugin, error) {
	if strings.Contains(pluginPath, "cuda") {
		options = append(options, pjrt.WithSetting("preallocate", false))
	}
	return pjrt.Load(pluginPath, options...)
}

// shared returns the plugin that most tests use.
func shared(t testing.TB) *pjrt.Plugin {
	t.Helper()
	if pluginPath == "" {
		t.Skip("no plugin is named: set WEFT_PJRT_PLUGIN to its file (see docs/pjrt.md)")
	}
	p, err := loadShared()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// fresh returns a plugin that has nothing on its devices.
func fresh(t testing.TB, options ...pjrt.Option) *pjrt.Plugin {
	t.Helper()
	shared(t)
	p := must(load(options...))
	t.Cleanup(p.Close)
	return p
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

func ints(xs ...int32) tensor     { return weft.From(xs) }
func floats(xs ...float32) tensor { return weft.From(xs) }

func prints(t *testing.T, got any, want string) {
	t.Helper()
	if text := strings.ReplaceAll(strings.Join(strings.Fields(fmt.Sprint(got)), " "), "[ ", "["); text != want {
		t.Errorf("got %s, want %s", text, want)
	}
}

var failsWith = expect.IsFault

func arraysOf[T any](tree T) (arrays []*array.Array) {
	weft.Map(tree, func(x tensor) tensor {
		arrays = append(arrays, must(bridge.Array(x)))
		return x
	})
	return arrays
}

func alike[T any](t *testing.T, got, want T) {
	t.Helper()
	if err := irtest.Compare(arraysOf(got), arraysOf(want)); err != nil {
		t.Error(err)
	}
}

// agrees checks that fn gives on the device what it gives in the interpreter: for each input, its results or its error.
func agrees[In, Out any](t *testing.T, fn func(*graph, In) Out, inputs ...In) {
	t.Helper()
	device, oracle := weft.Jit(fn, shared(t).OnDevice(0)), weft.Jit(fn, weft.WithBackend(weft.Interpreter))
	defer device.Close()
	for _, in := range inputs {
		got, err := device.Call(ctx, in)
		want, wantErr := oracle.Call(ctx, in)
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || errors.Is(err, weft.ErrAssertion) != errors.Is(wantErr, weft.ErrAssertion) {
			t.Errorf("for %v got the error %v, want %v", in, err, wantErr)
		} else if err == nil {
			alike(t, got, want)
		}
	}
}

func holds(t *testing.T, p *pjrt.Plugin, bytes int) {
	t.Helper()
	if got := p.ResidentBytes(); got != bytes {
		t.Errorf("the devices hold %d bytes, want %d", got, bytes)
	}
}

// comesToHold waits for the garbage collector, or for a run that was abandoned.
func comesToHold(t *testing.T, p *pjrt.Plugin, bytes int) {
	t.Helper()
	for range 6000 {
		if runtime.GC(); p.ResidentBytes() == bytes {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	holds(t, p, bytes)
}
