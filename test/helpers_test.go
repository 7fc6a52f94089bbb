package test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/expect"
)

type (
	tensor = weft.Tensor
	graph  = weft.Graph
	none   = struct{}
	pair   struct{ A, B tensor }
)

var ctx = context.Background()

func ints(xs ...int32) tensor     { return weft.From(xs) }
func floats(xs ...float32) tensor { return weft.From(xs) }
func i32(x int32) tensor          { return weft.Scalar(x) }
func f32(x float32) tensor        { return weft.Scalar(x) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// everyWay tests fn eagerly, on the interpreter and on the default back end.
func everyWay[In, Out any](t *testing.T, fn func(*graph, In) Out, test func(t *testing.T, call func(In) (Out, error))) {
	t.Helper()
	t.Run("eager", func(t *testing.T) {
		test(t, func(in In) (out Out, err error) {
			err = panicOf(func() { out = fn(weft.Eager(ctx), in) })
			return out, err
		})
	})
	compiled(t, fn, func(t *testing.T, f *weft.Func[In, Out]) {
		test(t, func(in In) (Out, error) { return f.Call(ctx, in) })
	})
}

// compiled tests fn on the interpreter and on the default back end.
func compiled[In, Out any](t *testing.T, fn func(*graph, In) Out, test func(*testing.T, *weft.Func[In, Out])) {
	t.Helper()
	t.Run("interp", func(t *testing.T) { test(t, weft.Jit(fn, weft.WithBackend(weft.Interpreter))) })
	t.Run("default", func(t *testing.T) { test(t, weft.Jit(fn)) })
}

// gives checks what fn's result prints as, every way.
func gives[In, Out any](t *testing.T, in In, want string, fn func(*graph, In) Out) {
	t.Helper()
	everyWay(t, fn, func(t *testing.T, call func(In) (Out, error)) {
		out, err := call(in)
		if err != nil {
			t.Fatal(err)
		}
		prints(t, out, want)
	})
}

// prints compares what got prints as with want, taking any run of spaces and line breaks as one space.
func prints(t *testing.T, got any, want string) {
	t.Helper()
	if text := strings.ReplaceAll(strings.Join(strings.Fields(fmt.Sprint(got)), " "), "[ ", "["); text != want {
		t.Errorf("got %s, want %s", text, want)
	}
}

func panicOf(fn func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = cause.(*weft.Error)
		}
	}()
	fn()
	return nil
}

var failsWith = expect.IsFault

// blames is failsWith for an error that also names a line of a test.
func blames(t *testing.T, err, kind error, parts ...string) {
	t.Helper()
	failsWith(t, err, kind, parts...)
	if located, _ := errors.AsType[*weft.Error](err); !strings.HasSuffix(located.Pos.File, "_test.go") || located.Pos.Line == 0 {
		t.Errorf("%q blames %s, not a test", err, filepath.Base(located.Pos.File))
	}
}

func errorOf[T any](_ T, err error) error { return err }

// signal makes a program tell the test that it has got here, and wait to be let go.
func signal(g *graph, arrived chan<- none, resume <-chan none) {
	weft.HostCall(g, none{}, none{}, func(context.Context, none) (none, error) {
		arrived <- none{}
		<-resume
		return none{}, nil
	})
}
