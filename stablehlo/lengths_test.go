package stablehlo_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/npy"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/stablehlo"
)

// openAndStatic loads a model twice: as by default, and for the interpreter.
func openAndStatic(t *testing.T, load func(...weft.Option) (*weft.Model, error)) (open, static *weft.Model) {
	t.Helper()
	open, err := load(weft.WithBackend(weft.Native))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := weft.Jit(func(*weft.Graph, int) int { return 0 }, weft.WithBackend(weft.Native)).Call(t.Context(), 0); err != nil {
		t.Skip("only native code keeps lengths open")
	}
	static, _ = load(weft.WithBackend(weft.Interpreter))
	return open, static
}

func wantNear(t *testing.T, got, want named) {
	t.Helper()
	near := func(x, y float64) bool { return x == y || math.Abs(x-y) <= 2e-5*(1+math.Abs(y)) }
	for name, y := range want {
		if x := got[name]; !slices.Equal(x.Shape(), y.Shape()) ||
			!slices.EqualFunc(weft.Data[float64](x.Cast(weft.Float64)), weft.Data[float64](y.Cast(weft.Float64)), near) {
			t.Errorf("%s is %+v, want %+v", name, x, y)
		}
	}
}

// wantAlike calls two models on seeded inputs of a shape. Their errors must agree too.
func wantAlike(t *testing.T, model, oracle *weft.Model, shape ...int) {
	t.Helper()
	in := named{"arg0": weft.NewKey(1).Normal(weft.Float32, shape...)}
	got, err := model.Call(t.Context(), in)
	want, wantErr := oracle.Call(t.Context(), in)
	if fmt.Sprint(err) != fmt.Sprint(wantErr) {
		t.Fatalf("at %v the error is %v, want %v", shape, err, wantErr)
	}
	wantNear(t, got, want)
}

func TestOneProgramServesManyLengths(t *testing.T) {
	// The padding of a window with a stride of 2 depends on whether the length is even.
	for name, programs := range map[string]int{"transformer": 1, "control": 1, "views": 1, "strided": 2} {
		t.Run(name, func(t *testing.T) {
			path := "testdata/lengths/" + name
			model, oracle := openAndStatic(t, func(o ...weft.Option) (*weft.Model, error) { return stablehlo.Load(path+".jaxexport", o...) })
			// This leaves NaNs where shorter calls have padding.
			if _, err := model.Call(t.Context(), named{"arg0": weft.Full(weft.Float32, math.NaN(), 16, 16, 8)}); err != nil {
				t.Fatal(err)
			}
			want := named{}
			for name, a := range must(npy.ReadArchiveFile(path + ".npz")) {
				want[name] = bridge.Tensor(a)
			}
			got, err := model.Call(t.Context(), named{"arg0": want["arg0"]})
			if err != nil {
				t.Fatal(err)
			}
			delete(want, "arg0")
			wantNear(t, got, want)
			for _, n := range []int{4, 16, 11} {
				wantAlike(t, model, oracle, 3, n, 8)
			}
			if n := model.Stats().Misses; n != programs {
				t.Errorf("lengths up to 16 took %d compilations, want %d", n, programs)
			}
			for _, n := range []int{17, 2, 1, 0} {
				wantAlike(t, model, oracle, 2, n, 8)
			}
		})
	}
}

func TestOpsThatPinAreNamed(t *testing.T) {
	const reduce = `%one = stablehlo.constant dense<1.0> : tensor<f32>
		%y = "stablehlo.reduce"(%x, %one) <{dimensions = array<i64: 0>}> ({
		^bb0(%a: tensor<f32>, %b: tensor<f32>):
			%sum = stablehlo.add %a, %b : tensor<f32>
			%same = stablehlo.convert %sum : tensor<f32>
			stablehlo.return %same : tensor<f32>
		}) : (tensor<?x2xf32>, tensor<f32>) -> tensor<2xf32>`
	for op, body := range map[string]string{
		"stablehlo.reduce":  reduce,
		"stablehlo.reshape": `%flat = stablehlo.reshape %x : (tensor<?x2xf32>) -> tensor<32xf32>` + "\n" + `%y = stablehlo.slice %flat [30:32] : (tensor<32xf32>) -> tensor<2xf32>`,
		"stablehlo.negate": `%fixed = "stablehlo.negate"(%x) : (tensor<?x2xf32>) -> tensor<16x2xf32>
			%row = stablehlo.slice %fixed [0:1, 0:2] : (tensor<16x2xf32>) -> tensor<1x2xf32>
			%y = stablehlo.reshape %row : (tensor<1x2xf32>) -> tensor<2xf32>`,
	} {
		t.Run(op, func(t *testing.T) {
			files := fstest.MapFS{"m.mlir": {Data: []byte("func.func @main(%x: tensor<?x2xf32>) -> tensor<2xf32> {\n" + body + "\nreturn %y : tensor<2xf32>\n}")}}
			model, oracle := openAndStatic(t, func(o ...weft.Option) (*weft.Model, error) { return stablehlo.LoadFS(files, "m.mlir", o...) })
			wantAlike(t, model, oracle, 16, 2)
			wantAlike(t, model, oracle, 5, 2)
			program, err := model.Compile(t.Context(), named{"arg0": weft.Zeros(weft.Float32, 16, 2)})
			if err != nil {
				t.Fatal(err)
			}
			if pins := fmt.Sprint(program.Pins()); !strings.Contains(pins, op+": arg0[0] is pinned to 16") {
				t.Errorf("the pins are %s", pins)
			}
		})
	}
}

func TestMalformedOpsOnOpenLengthsAreRefused(t *testing.T) {
	files := fstest.MapFS{"m.mlir": {Data: []byte(`func.func @main(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
		%y = stablehlo.reverse %x, dims = [7] : tensor<?x2xf32>
		return %y : tensor<?x2xf32>
	}`)}}
	model, oracle := openAndStatic(t, func(o ...weft.Option) (*weft.Model, error) { return stablehlo.LoadFS(files, "m.mlir", o...) })
	wantAlike(t, model, oracle, 5, 2)
	if _, err := model.Call(t.Context(), named{"arg0": weft.Zeros(weft.Float32, 5, 2)}); !errors.Is(err, weft.ErrInvalid) {
		t.Errorf("the error is %v", err)
	}
}

func TestModelWithinAnOpenFunction(t *testing.T) {
	model, _ := openAndStatic(t, func(o ...weft.Option) (*weft.Model, error) {
		return stablehlo.Load("testdata/lengths/transformer.jaxexport", o...)
	})
	apply := func(g *weft.Graph, x weft.Tensor) named { return model.Apply(g, named{"arg0": x.Tanh()}) }
	mapped := func(g *weft.Graph, x weft.Tensor) named {
		return weft.Vmap(g, x, func(row weft.Tensor) named { return apply(g, row.ExpandDims(0)) })
	}
	slope := func(g *weft.Graph, x weft.Tensor) named {
		return named{"slope": weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return apply(g, x)["out1"].Mean() })}
	}
	quiet := weft.OnFallback(func(error) error { return nil })
	for _, c := range []struct {
		fn       func(*weft.Graph, weft.Tensor) named
		programs int
	}{{apply, 1}, {mapped, 1}, {slope, 2}} {
		open := weft.Jit(c.fn, weft.WithOpenAxis("batch", 0), weft.WithOpenAxis("length", 1), quiet)
		static := weft.Jit(c.fn, weft.WithBackend(weft.Interpreter), quiet)
		for _, n := range []int{7, 3} {
			x := weft.NewKey(2).Normal(weft.Float32, 9-n, n, 8)
			got, err := open.Call(t.Context(), x)
			want, wantErr := static.Call(t.Context(), x)
			if err != nil || wantErr != nil {
				t.Fatal(err, wantErr)
			}
			wantNear(t, got, want)
		}
		if n := open.Stats().Misses; n != c.programs {
			t.Errorf("it took %d compilations, want %d", n, c.programs)
		}
	}
}
