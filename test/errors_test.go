package test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"testing"

	"github.com/weft/weft"
)

func TestErrorNamesOpOperandsAndLine(t *testing.T) {
	_, file, line, _ := runtime.Caller(0)
	square := func(_ *graph, x tensor) tensor { return x.MatMul(x) }
	everyWay(t, square, func(t *testing.T, call func(tensor) (tensor, error)) {
		prints(t, errorOf(call(weft.Zeros(weft.Float32, 2, 3))), fmt.Sprintf(
			"%s:%d: MatMul: the left operand has 3 columns but the right has 2 rows (operands: float32[2,3], float32[2,3])", file, line+1))
	})
}

// misuses maps part of a message to code that earns it, given a float32[2,3].
var misuses = map[string]func(g *graph, x tensor){
	"Add: shapes do not broadcast":               func(_ *graph, x tensor) { x.Add(floats(1, 2)) },
	"Add: dtypes differ":                         func(_ *graph, x tensor) { x.Add(i32(1)) },
	"Mul: the Go value 0.5 does not fit int32":   func(_ *graph, x tensor) { x.Cast(weft.Int32).Mul(0.5) },
	"Add: the Go value 256 does not fit uint8":   func(_ *graph, x tensor) { x.Cast(weft.Uint8).Add(256) },
	"Add: the Go value -1 does not fit uint64":   func(_ *graph, x tensor) { x.Cast(weft.Uint64).Add(-1) },
	"does not fit int64":                         func(_ *graph, x tensor) { x.Cast(weft.Int64).Add(float64(1 << 63)) },
	"the Go value 1e+300 does not fit float32":   func(_ *graph, x tensor) { x.Add(1e300) },
	"the Go value true does not fit float32":     func(_ *graph, x tensor) { x.Eq(true) },
	"a Go number or a bool, not string":          func(_ *graph, x tensor) { x.Add("1") },
	"a Go number or a bool, not <nil>":           func(_ *graph, x tensor) { x.Add(nil) },
	"Where: Go numbers alone have no dtype":      func(_ *graph, x tensor) { weft.Where(x.Gt(0), 1, 0) },
	"Where: the predicate must be bool":          func(_ *graph, x tensor) { weft.Where(x, x, 0) },
	"Sub: the tensor is absent":                  func(_ *graph, x tensor) { x.Sub(tensor{}) },
	"Concat: the tensor is absent":               func(_ *graph, x tensor) { weft.Concat(0, x, tensor{}) },
	"Sum: does not apply to bool":                func(_ *graph, x tensor) { x.Gt(0).Sum() },
	"Mean: does not apply to int32":              func(_ *graph, x tensor) { x.Cast(weft.Int32).Mean() },
	"Sum: axis -3 is out of range for rank 2":    func(_ *graph, x tensor) { x.Sum(-3) },
	"Sum: axis -1 is given twice":                func(_ *graph, x tensor) { x.Sum(1, -1) },
	"ArgMax: an empty axis":                      func(_ *graph, x tensor) { x.Slice(0, 0, 0).ArgMax(0) },
	"6 elements do not fill the shape [4 -1]":    func(_ *graph, x tensor) { x.Reshape(4, -1) },
	"[-1 -1] is no valid shape":                  func(_ *graph, x tensor) { x.Reshape(-1, -1) },
	"Slice: 0:4:1 is out of range on axis 1":     func(_ *graph, x tensor) { x.Slice(1, 0, 4) },
	"At: index 2 is out of range on axis 0":      func(_ *graph, x tensor) { x.At(2) },
	"At: 3 indices are too many":                 func(_ *graph, x tensor) { x.At(0, 0, 0) },
	"At: an index must be an integer":            func(_ *graph, x tensor) { x.At(x) },
	"a length of 3 does not divide into 2 parts": func(_ *graph, x tensor) { x.Split(1, 2) },
	"RFFT: does not apply to float16":            func(_ *graph, x tensor) { x.Cast(weft.Float16).RFFT() },
	"RFFTN: does not apply to complex64":         func(_ *graph, x tensor) { x.FFT().RFFTN() },
	"99 real numbers have a spectrum of 50":      func(_ *graph, x tensor) { x.IRFFT(99) },
	"IRFFTN: the length must not be negative":    func(_ *graph, x tensor) { x.IRFFTN(-1) },
	"DiagonalMatrix: diagonal -":                 func(_ *graph, x tensor) { x.DiagonalMatrix(math.MinInt) },
	"FFTN: axis -2 is given twice":               func(_ *graph, x tensor) { x.FFTN(0, -2) },
	"IRFFTN: needs at least one axis":            func(_ *graph, x tensor) { x.Sum().IRFFTN(4) },
	"Einsum: axes with the same label":           func(_ *graph, x tensor) { weft.Einsum("ij,jk", x, x) },
	`"ijk" does not describe operand 0`:          func(_ *graph, x tensor) { weft.Einsum("ijk", x) },
	"label 'z' is repeated, or is in no operand": func(_ *graph, x tensor) { weft.Einsum("ij->z", x) },
	"Solve: needs square matrices":               func(_ *graph, x tensor) { x.Solve(x) },
	"Conv: the input must be":                    func(_ *graph, x tensor) { x.Conv(x, weft.Sliding{}) },
	"Cast: DType(0) is no element type":          func(_ *graph, x tensor) { x.Cast(0) },
	"Zeros: float32[-1] has a negative":          func(*graph, tensor) { weft.Zeros(weft.Float32, -1) },
	"From: 1 elements do not fill the shape [2]": func(*graph, tensor) { weft.From([]int32{1}, 2) },
	"Data: the tensor holds int32, not float32":  func(*graph, tensor) { weft.Data[float32](i32(1)) },
	"Item: the tensor is float32[2,3]":           func(_ *graph, x tensor) { weft.Item[float32](x) },
	"Normal: needs one key":                      func(*graph, tensor) { weft.NewKey(1).Keys(2).Normal(weft.Float32) },
	"Normal: does not apply to int32":            func(*graph, tensor) { weft.NewKey(1).Normal(weft.Int32) },
	"Assert: does not apply to float32":          func(g *graph, x tensor) { weft.Assert(g, x, "") },
	"Read: the variable is nil":                  func(g *graph, _ tensor) { (*weft.Var)(nil).Read(g) },
	"Print: this Graph is not tracing":           func(*graph, tensor) { weft.Print(nil, "") },
	"Switch: needs at least one branch":          func(g *graph, _ tensor) { weft.Switch[none](g, i32(0), nil) },
	"the count must be an integer scalar":        func(g *graph, x tensor) { weft.For(g, x, x, second) },
	"Vmap: there is no tensor":                   func(g *graph, _ tensor) { weft.Vmap(g, 1, func(int) int { return 1 }) },
	"option WithThreads does not apply here":     func(g *graph, x tensor) { weft.Vmap(g, x, tensor.Neg, weft.WithThreads(1)) },
	"Scan: first axes differ": func(g *graph, x tensor) {
		weft.Scan(g, 0, pair{x, ints(1)}, func(int, pair) (int, int) { return 0, 0 })
	},
}

func TestMisuseIsAnErrorThatSaysWhere(t *testing.T) {
	for want, misuse := range misuses {
		t.Run(want, func(t *testing.T) {
			everyWay(t, func(g *graph, x tensor) none { misuse(g, x); return none{} }, func(t *testing.T, call func(tensor) (none, error)) {
				blames(t, errorOf(call(weft.Zeros(weft.Float32, 2, 3))), weft.ErrInvalid, want)
			})
		})
	}
}

func TestBranchesMustAgree(t *testing.T) {
	v := weft.NewVar(i32(0))
	for want, other := range map[string][]any{
		"0 is int32[] in the first and float32[] in another":    {f32(1), 1, v},
		"1 is the constant 1 in the first and the constant 2":   {i32(1), 2, v},
		"2 is a variable in the first and another":              {i32(1), 1, weft.NewVar(i32(0))},
		"the value is of length 3 in the first and of length 0": {},
	} {
		_, err := weft.Jit(func(g *graph, x tensor) []any {
			return weft.Cond(g, x.Gt(0), func() []any { return []any{x, 1, v} }, func() []any { return other })
		}).Call(ctx, i32(1))
		blames(t, err, weft.ErrInvalid, "Cond", want)
	}
}

func TestCallNeverPanics(t *testing.T) {
	blames(t, errorOf(weft.Jit(func(_ *graph, xs []tensor) tensor { return xs[1] }).Call(ctx, nil)), weft.ErrInvalid, "panicked", "index out of range")
	blames(t, errorOf(weft.Jit(func(g *graph, x tensor) tensor {
		return weft.For(g, 1, x, func(_, _ tensor) tensor { panic(io.EOF) })
	}).Call(ctx, i32(1))), io.EOF, "panicked: EOF")
	blames(t, errorOf(weft.Jit(func(_ *graph, v *weft.Var) tensor { return v.Value() }).Call(ctx, weft.NewVar(i32(1)))), weft.ErrInvalid, "use Read")
	blames(t, errorOf(weft.Jit(increment, weft.WithCacheSize(0)).Call(ctx, i32(1))), weft.ErrInvalid, "WithCacheSize")
	blames(t, errorOf(weft.Jit(increment, weft.Option{}).Call(ctx, i32(1))), weft.ErrInvalid, "zero Option")
	blames(t, weft.Jit(increment).CallInto(ctx, i32(1), nil), weft.ErrInvalid, "nil")
	failsWith(t, errorOf(new(weft.Func[none, none]).Call(ctx, none{})), weft.ErrInvalid, "make it with Jit")
}

func TestErrorKindsAreDistinct(t *testing.T) {
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	f := weft.Jit(func(g *graph, dims []int) none {
		weft.Assert(g, weft.Zeros(weft.Bool, dims...), "false")
		return none{}
	})
	errs := map[error]error{
		weft.ErrInvalid:   errorOf(f.Call(ctx, []int{-1})),
		weft.ErrLimit:     errorOf(f.Call(ctx, []int{1 << 30, 1 << 30})),
		weft.ErrAssertion: errorOf(f.Call(ctx, nil)),
		context.Canceled:  errorOf(f.Call(cancelled, nil)),
	}
	for kind := range errs {
		failsWith(t, errs[kind], kind)
		for other, err := range errs {
			if !errors.Is(other, kind) && errors.Is(err, kind) {
				t.Errorf("%q is also %q", err, kind)
			}
		}
	}
}
