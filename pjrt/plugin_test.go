package pjrt_test

import (
	"context"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/pjrt"
	"github.com/weft/weft/stablehlo"
)

func double(_ *graph, x tensor) tensor { return x.Add(x) }

func TestUnfitFilesSayWhereToGetAPlugin(t *testing.T) {
	text := filepath.Join(t.TempDir(), "notes.so")
	if err := os.WriteFile(text, []byte("not a library"), 0o600); err != nil {
		t.Fatal(err)
	}
	const hint = "pip install xla-cpu-pjrt"
	failsWith(t, errorOf(pjrt.Load("")), weft.ErrInvalid, "no plugin is named", hint)
	failsWith(t, errorOf(pjrt.Load("absent.so")), fs.ErrNotExist, "absent.so: there is no such plugin", hint)
	failsWith(t, errorOf(pjrt.Load(text)), weft.ErrUnsupported, text, "cannot be used as a PJRT plugin", hint)
	if libraries, _ := filepath.Glob("/usr/lib/x86_64-linux-gnu/libm.so.6"); len(libraries) > 0 && runtime.GOARCH == "amd64" {
		failsWith(t, errorOf(pjrt.Load(libraries[0])), weft.ErrUnsupported, "has no function GetPjrtApi", hint)
	}
	failsWith(t, errorOf(pjrt.Load(text, pjrt.WithSetting("n", uint8(1)))), weft.ErrInvalid, `"n" is a uint8`)
	failsWith(t, errorOf(pjrt.Load(text, pjrt.Option{})), weft.ErrInvalid, "zero Option")
	failsWith(t, errorOf(weft.Jit(double, (*pjrt.Plugin)(nil).OnDevice(0)).Call(ctx, ints(1))), weft.ErrInvalid, "pjrt.Load")
}

func TestEveryDeviceRuns(t *testing.T) {
	p := shared(t)
	t.Logf("platform %s, devices %q", p.Platform(), p.Kinds())
	for i := range p.Kinds() {
		f := weft.Jit(double, p.OnDevice(i))
		prints(t, must(f.Call(ctx, ints(1, 2))), "[2 4]")
		prints(t, must(f.Compile(ctx, ints(1, 2))).Backend(), "pjrt")
	}
	failsWith(t, errorOf(weft.Jit(double, p.OnDevice(len(p.Kinds()))).Call(ctx, ints(1))), weft.ErrInvalid, "there is no device")
	failsWith(t, errorOf(weft.Jit(double, p.OnDevice(0), weft.WithThreads(2)).Call(ctx, ints(1))), weft.ErrInvalid, "threads")
}

func TestSettingsReachThePlugin(t *testing.T) {
	if shared(t).Platform() != "cpu" {
		failsWith(t, errorOf(load(pjrt.WithSetting("no_such_setting", 1))), weft.ErrInvalid, "did not start", "no_such_setting")
	} else if n := len(fresh(t, pjrt.WithSetting("cpu_device_count", 3)).Kinds()); n != 3 {
		t.Errorf("there are %d devices, want 3", n)
	}
}

func TestEveryTypeAndShapeTravels(t *testing.T) {
	var in []tensor
	for _, dtype := range array.DTypes(array.Any) {
		x := weft.Iota(weft.Int32, 24).Rem(7).Cast(weft.DType(dtype))
		in = append(in, x.Reshape(2, 3, 4), x.At(5), x.Slice(0, 0, 0).Reshape(3, 0))
	}
	agrees(t, func(_ *graph, in []tensor) [][]tensor {
		return [][]tensor{in, in, weft.Map(in, func(x tensor) tensor { return x.Transpose() })}
	}, in)
	agrees(t, func(*graph, none) none { return none{} }, none{})
	agrees(t, func(*graph, none) tensor { return ints(4, 2) }, none{})
}

// In TF32 or bfloat16, every one of these operands would be 1.
func TestProductsKeepAllBitsOfFloat32(t *testing.T) {
	const n, x = 256, 1 + 0x1p-14
	products := func(_ *graph, in []tensor) []tensor {
		image := in[0].Reshape(4, 8, 8, n)
		return []tensor{in[0].MatMul(in[1]), image.Conv(in[1].Reshape(1, 1, n, n), weft.Sliding{}).Reshape(n, n)}
	}
	in := []tensor{weft.Full(weft.Float32, x, n, n), weft.Ones(weft.Float32, n, n)}
	for i, result := range must(weft.Jit(products, shared(t).OnDevice(0)).Call(ctx, in)) {
		for _, got := range weft.Data[float32](result) {
			if got != n*x {
				t.Fatalf("result %d has %v, want %v", i, got, float32(n*x))
			}
		}
	}
	fast := must(weft.Jit(products, fresh(t, pjrt.WithFastProducts()).OnDevice(0)).Call(ctx, in))
	if got := weft.Data[float32](fast[0])[0]; got != n && got != n*x {
		t.Errorf("a fast product has %v, want %v or %v", got, n, float32(n*x))
	} else {
		t.Logf("a fast product has %v, and an exact one %v", got, float32(n*x))
	}
}

func TestExtremesKeepNaN(t *testing.T) {
	x := floats(float32(math.NaN()), 1, float32(math.Inf(1)), 2, 0).Cast(weft.Float64)
	agrees(t, func(_ *graph, x tensor) []tensor {
		y := x.Roll(0, 2)
		return []tensor{x.Maximum(y), y.Maximum(x), x.Minimum(y), y.Minimum(x), x.Max(), y.Min(), x.Clamp(0, 1)}
	}, x, x.Cast(weft.Float32))
}

func TestModelsRunOnADevice(t *testing.T) {
	files := fstest.MapFS{"m.mlir": {Data: []byte(`func.func @main(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<64xi32>) {
		%y = stablehlo.multiply %x, %x : tensor<3xf32>
		%a = stablehlo.constant dense<0> : tensor<i32>
		%b = stablehlo.constant dense<1000> : tensor<i32>
		%n = stablehlo.constant dense<64> : tensor<1xi64>
		%r = stablehlo.rng %a, %b, %n, distribution = UNIFORM : (tensor<i32>, tensor<i32>, tensor<1xi64>) -> tensor<64xi32>
		return %y, %r : tensor<3xf32>, tensor<64xi32>
	}`)}}
	m := must(stablehlo.LoadFS(files, "m.mlir", shared(t).OnDevice(0)))
	in := map[string]tensor{"arg0": floats(1, 2, 3)}
	first, second := must(m.Call(ctx, in)), must(m.Call(ctx, in))
	prints(t, []any{first["out0"], must(m.Compile(ctx, in)).Backend()}, "[[1 4 9] pjrt]")
	prints(t, []any{first["out1"].Eq(second["out1"]).All(), first["out1"].Min().Ge(0), first["out1"].Max().Lt(1000)}, "[false true true]")

	// Each trip draws anew.
	draws := must(weft.Jit(func(g *graph, _ none) tensor {
		_, draws := weft.Scan(g, none{}, weft.Iota(weft.Int32, 40), func(none, tensor) (none, tensor) { return none{}, m.Apply(g, in)["out1"] })
		return draws
	}, shared(t).OnDevice(0)).Call(ctx, none{}))
	prints(t, draws.Eq(draws.Roll(0, 1)).All(1).Any(), "false")
}

func TestCallsOfGoAreRefusedByName(t *testing.T) {
	err := errorOf(weft.Jit(func(g *graph, x tensor) tensor {
		weft.Print(g, "%v", x)
		return weft.HostCall(g, x, x, func(_ context.Context, x tensor) (tensor, error) { return x, nil })
	}, shared(t).OnDevice(0)).Call(ctx, ints(1)))
	failsWith(t, err, weft.ErrUnsupported, "2 operations", "plugin_test.go", "Print: ", "HostCall: ", "cannot call Go")
}

func TestResultsMayOverwriteArguments(t *testing.T) {
	f := weft.Jit(double, shared(t).OnDevice(0))
	x := must(f.Call(ctx, ints(1, 2)))
	for range 3 {
		if err := f.CallInto(ctx, x, &x); err != nil {
			t.Fatal(err)
		}
	}
	prints(t, x, "[16 32]")
}

func TestConcurrentCallsAndClose(t *testing.T) {
	p, total := fresh(t), weft.NewVar(weft.Scalar[int32](0))
	add := func(g *graph, x tensor) tensor { total.AssignAdd(g, x); return x }
	funcs := []*weft.Func[tensor, tensor]{weft.Jit(add, p.OnDevice(0)), weft.Jit(add, p.OnDevice(len(p.Kinds())-1)), weft.Jit(add)}
	cancellable, cancel := context.WithCancel(ctx)
	defer cancel()
	var group sync.WaitGroup
	added := make([]int32, 6)
	for i := range added {
		group.Go(func() {
			for n := range int32(200) {
				if i == 0 && n == 150 {
					p.Close()
				}
				if got, err := funcs[i%3].Call([]context.Context{ctx, cancellable}[i%2], weft.Scalar(n)); err == nil {
					added[i] += weft.Item[int32](got)
				} else if err.Error() != "the plugin is closed" {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	alike(t, total.Value(), ints(added...).Sum())
	holds(t, p, 0)
}

func TestCancellingLeavesVariablesAlone(t *testing.T) {
	p, v := fresh(t), weft.NewVar(floats(1))
	f := weft.Jit(func(g *graph, trips tensor) none {
		v.Assign(g, weft.For(g, trips, v.Read(g), func(_, x tensor) tensor { return x.Sin().Add(1) }))
		return none{}
	}, p.OnDevice(0))
	must(f.Call(ctx, weft.Scalar[int32](0)))
	trips := map[string]int32{"cpu": 20_000_000}[p.Platform()] + 50_000 // long enough to be caught at it
	brief, cancel := context.WithTimeout(ctx, 5*time.Millisecond)
	defer cancel()
	failsWith(t, errorOf(f.Call(brief, weft.Scalar(trips))), context.DeadlineExceeded)
	f.Close()
	p.Close()
	prints(t, v.Value(), "[1]")
	comesToHold(t, p, 0)
}
