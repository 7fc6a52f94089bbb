package interp_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/irtest"
)

type values = []*ir.Value

func run(t *testing.T, f *ir.Func, inputs ...*array.Array) []*array.Array {
	t.Helper()
	results, err := interp.Run(t.Context(), f, inputs)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func build(body func(b *ir.Builder) values) *ir.Func {
	b := ir.NewBuilder()
	return b.Finish("main", body(b)...)
}

func vector[T array.Element](b *ir.Builder, elements ...T) *ir.Value {
	return b.Constant(array.From(elements, len(elements)))
}

func holds[T array.Element](t *testing.T, got *array.Array, want ...T) {
	t.Helper()
	if !slices.Equal(array.View[T](got), want) {
		t.Errorf("got %v, want %v", array.View[T](got), want)
	}
}

func TestEveryKindRuns(t *testing.T) {
	seen := map[ir.Kind]bool{}
	try := func(f *ir.Func, inputs ...*array.Array) {
		run(t, f, inputs...)
		for op := range f.Body.All() {
			seen[op.Kind] = true
		}
	}
	for _, kind := range ir.Kinds() {
		for _, dtype := range array.DTypes(kind.Accepts()) {
			if kind != ir.Complex || dtype.Size() >= 4 {
				try(build(func(b *ir.Builder) values { return values{elementwiseOp(b, kind, dtype)} }))
			}
		}
	}
	for seed := range uint64(200) {
		f, inputs := irtest.Random(seed, irtest.Config{Complex: true})
		try(f, inputs...)
	}
	try(build(func(b *ir.Builder) values {
		a, one := b.Full(array.Of(array.Complex64, 1, 1), 4), b.Scalar(array.Int32, 1)
		b.Op(ir.FFT, ir.FFTSpec{Lengths: []int{1}}, b.Apply(ir.Barrier, a))
		b.Op(ir.TriangularSolve, ir.SolveSpec{}, b.Op(ir.Cholesky, ir.CholeskySpec{Lower: true}, a), a)
		b.Op(ir.Linalg, ir.LinalgSpec{Routine: ir.SVD}, a)
		b.Op(ir.Repad, ir.Shape{1}, b.Op(ir.Unpad, nil, a, one, one), one)
		b.Op(ir.Compact, nil, b.Op(ir.Extent, ir.Axis(0), vector(b, true), one), one)
		b.Emit(ir.ParallelFor, ir.Lanes(2), nil, b.Region(ir.Types(values{one}), func(i values) values { return b.Emit(ir.AcrossLanes, nil, i) }))
		b.Emit(ir.Replicate, ir.ReplicateSpec{Devices: ir.Axes(2)}, nil, b.Region(ir.Types(values{one}), func(i values) values {
			return b.Emit(ir.Collective, ir.CollectiveSpec{Monoid: ir.Add, Groups: ir.OneGroup(2)}, i)
		}))
		return b.Emit(ir.HostCall, host(func() error { return nil }), nil)
	}))
	for _, kind := range ir.Kinds() {
		if !seen[kind] {
			t.Errorf("%v did not run", kind)
		}
	}
}

func elementwiseOp(b *ir.Builder, kind ir.Kind, dtype array.DType) *ir.Value {
	args := ir.Repeat(b.Full(array.Of(dtype, 2), 1), kind.Arity())
	if kind == ir.Select {
		args[0] = vector(b, true, false)
	}
	attrs := map[ir.Kind]ir.Attr{ir.Convert: ir.ElementType(array.Int8), ir.Compare: ir.Comparison{}, ir.ReducePrecision: ir.Precision{ExponentBits: 2}}
	return b.Op(kind, attrs[kind], args...)
}

// Returning every value keeps the interpreter from reusing any memory.
func TestReuseOfMemoryChangesNothing(t *testing.T) {
	for seed := range uint64(300) {
		f, inputs := irtest.Random(seed, irtest.Config{Complex: true, Ops: 12})
		pristine := make([]*array.Array, len(inputs))
		for i, input := range inputs {
			pristine[i] = input.Clone()
		}
		want := run(t, keepingAllValues(f), inputs...)
		for range 2 { // the second run would see damage to inputs or constants
			for i, got := range run(t, f, inputs...) {
				if !bytes.Equal(got.Data, want[i].Data) {
					t.Fatalf("seed %d: result %d differs", seed, i)
				}
				for j := range got.Data { // which later results would show, if they shared memory
					got.Data[j] ^= 1
				}
			}
		}
		if !slices.EqualFunc(inputs, pristine, func(x, y *array.Array) bool { return bytes.Equal(x.Data, y.Data) }) {
			t.Fatalf("seed %d: an input changed", seed)
		}
	}
}

// keepingAllValues gives every operand a later use, so that no op may overwrite one.
func keepingAllValues(f *ir.Func) *ir.Func {
	return ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args values) values {
		results := r.Copy(op, args)
		if _, isMonoid := monoidOf(r.Current(), results); !isMonoid {
			for _, arg := range args {
				r.Op(ir.Reshape, ir.Shape(arg.Shape), arg)
			}
		}
		return results
	})
}

// monoidOf recognises a combiner while it is open. A sum is more precise as long as it stays one.
func monoidOf(open *ir.Region, results values) (ir.Kind, bool) {
	if len(results) != 1 {
		return 0, false
	}
	return (&ir.Region{Params: open.Params, Ops: open.Ops, Results: results}).Monoid()
}

func TestLoopUpdatesInPlace(t *testing.T) {
	const n = 1 << 22 // copying this in each of the trips would take minutes
	results := run(t, build(func(b *ir.Builder) values {
		filled := b.For(20000, values{b.Full(array.Of(array.Int32, n), -1)}, func(i *ir.Value, state values) values {
			return values{b.Op(ir.DynamicUpdateSlice, nil, state[0], b.Reshape(i, 1), i)}
		})
		return values{b.SliceAxis(filled[0], 0, 19998, 20001)}
	}))
	holds[int32](t, results[0], 19998, 19999, -1)
}

func TestSumsAccumulateInFloat64(t *testing.T) {
	results := run(t, build(func(b *ir.Builder) values {
		x, ones := vector[float32](b, 1<<24, 1, 1, 1, 1), vector[float32](b, 1, 1, 1, 1, 1)
		dot := b.Op(ir.Dot, ir.DotSpec{LeftContract: []int{0}, RightContract: []int{0}}, x, ones)
		return values{b.Reduce(ir.Add, x, 0), dot, b.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: ir.Add}, x)}
	}))
	holds[float32](t, results[0], 1<<24+4)
	holds[float32](t, results[1], 1<<24+4)
	holds[float32](t, results[2], 1<<24, 1<<24, 1<<24+2, 1<<24+4, 1<<24+4)
}

func TestSignedZerosAreOrdered(t *testing.T) {
	results := run(t, build(func(b *ir.Builder) values {
		x := vector(b, 0, math.Copysign(0, -1))
		y := b.Op(ir.Reverse, ir.AxisList{0}, x)
		return values{b.Apply(ir.Max, x, y), b.Apply(ir.Min, x, y), b.Op(ir.Compare, ir.Comparison{Direction: ir.GT, TotalOrder: true}, x, y)}
	}))
	holds[uint64](t, results[0], 0, 0)
	holds[uint64](t, results[1], 1<<63, 1<<63)
	holds(t, results[2], true, false)
}

func TestIntegerPower(t *testing.T) {
	results := run(t, build(func(b *ir.Builder) values {
		return values{b.Apply(ir.Pow, vector[int8](b, -2, -1, -1, 1, 0, 5, 3), vector[int8](b, 3, -3, -2, -5, 0, -1, 5))}
	}))
	holds[int8](t, results[0], -8, -1, 1, 1, 1, 0, 243-256)
}

// JAX never emits a state of three words. The values are from XLA, given the op as text.
func TestPhiloxCarriesIntoThirdWord(t *testing.T) {
	results := run(t, build(func(b *ir.Builder) values {
		state := vector[uint64](b, 0x123456789abcdef, 1<<64-2, 7)
		return b.Emit(ir.RandomBits, ir.RandomSpec{Philox: true, Type: array.Of(array.Uint32, 9)}, values{state})
	}))
	holds[uint64](t, results[0], 0x123456789abcdef, 1, 8)
	holds[uint32](t, results[1], 1813943045, 3770785957, 2667958831, 2617361949, 3639791265, 4026419956, 3371458919, 2994632594, 2423524831)
}

func TestCaseTakesLastBranchOutOfRange(t *testing.T) {
	results := run(t, build(func(b *ir.Builder) values {
		branch := func(x float64) *ir.Region {
			return b.Region(nil, func(values) values { return values{b.Scalar(array.Int32, x)} })
		}
		body := b.Region(ir.Repeat(array.Of(array.Int32), 2), func(p values) values {
			return b.Emit(ir.Case, nil, p[1:], branch(10), branch(20), branch(30))
		})
		return b.Emit(ir.ParallelFor, ir.Lanes(4), values{vector[int32](b, 0, 1, 5, -1)}, body)
	}))
	holds[int32](t, results[0], 10, 20, 30, 30)
}

func TestRunTimeLengths(t *testing.T) {
	lanesRun := 0
	results := run(t, build(func(b *ir.Builder) values {
		x, two := vector[float32](b, 1, 2, 3), b.Scalar(array.Int32, 2)
		body := b.Region([]array.Type{array.Of(array.Int32), array.Of(array.Float32)}, func(p values) values {
			b.Emit(ir.HostCall, host(func() error { lanesRun++; return nil }), nil)
			return p[:1]
		})
		unfilled := b.Op(ir.Extent, ir.Axis(0), x, two)
		return slices.Concat(values{b.Op(ir.Extent, ir.Axis(0), x, two, b.Scalar(array.Float32, 9)), b.Compare(ir.EQ, unfilled, unfilled)},
			b.Emit(ir.ParallelFor, ir.Lanes(3), values{unfilled}, body),
			b.Emit(ir.Compact, nil, values{vector(b, false, true, true), two}))
	}))
	const wild = 0x5a5a5a5a
	holds[float32](t, results[0], 1, 2, 9)
	holds(t, results[1], true, true, false)
	holds[int32](t, results[2], 0, 1, wild)
	holds[int32](t, results[3], 1, wild, wild)
	holds[int32](t, results[4], 1)
	if lanesRun != 2 {
		t.Errorf("%d lanes ran, want 2", lanesRun)
	}
}

func host(run func() error) *ir.Host {
	return &ir.Host{Name: "callback", Run: func(context.Context, []*array.Array, []*array.Array) error { return run() }}
}

func TestEndlessLoopStopsWithContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := interp.Run(ctx, build(func(b *ir.Builder) values {
		forever := b.Scalar(array.Bool, 1)
		b.Emit(ir.HostCall, host(func() error { cancel(); return nil }), nil)
		return b.While(nil, func(values) *ir.Value { return forever }, func(values) values { return nil })
	}), nil)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestHostFailuresAreErrors(t *testing.T) {
	cause := errors.New("disk full")
	for _, c := range []struct {
		run  func() error
		is   error
		text string
	}{
		{func() error { return cause }, cause, "callback: disk full"},
		{func() error { return fault.New(fault.ErrAssertion, "x is negative") }, fault.ErrAssertion, "x is negative"},
		{func() error { panic(cause) }, cause, "callback panicked: disk full"},
		{func() error { panic("oops") }, fault.ErrInvalid, "callback panicked: oops"},
	} {
		_, err := interp.Run(t.Context(), build(func(b *ir.Builder) values { return b.Emit(ir.HostCall, host(c.run), nil) }), nil)
		if !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.text) {
			t.Errorf("got %v, want %q", err, c.text)
		}
	}
}

func TestWrongInputsAreRefused(t *testing.T) {
	want := array.Of(array.Float32, 2)
	f := build(func(b *ir.Builder) values { return values{b.Param(want)} })
	for text, inputs := range map[string][]*array.Array{
		"takes 1 inputs, not 0":             nil,
		"is missing":                        {nil},
		"is int32[2], but must be float32[": {array.New(array.Of(array.Int32, 2))},
		"has 0 bytes":                       {{Type: want}},
	} {
		if _, err := interp.Run(t.Context(), f, inputs); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
}

func TestEvalRunsOneOp(t *testing.T) {
	b := ir.NewBuilder()
	x := b.Param(array.Of(array.Int32, 3))
	input := array.From([]int32{2, 3, 4}, 3)
	holds[int32](t, interp.Eval(b.Apply(ir.Neg, x).Op, []*array.Array{input})[0], -2, -3, -4)
	squares := b.For(2, values{x}, func(_ *ir.Value, s values) values { return values{b.Apply(ir.Mul, s[0], s[0])} })
	holds[int32](t, interp.Eval(squares[0].Op, []*array.Array{array.Scalar(array.Int32, 0), input})[1], 16, 81, 256)
	clear(interp.Eval(b.Reshape(x, 1, 3).Op, []*array.Array{input})[0].Data)
	holds[int32](t, input, 2, 3, 4)
}

// StableHLO's reference gives infinity here, where XLA's CPU back end keeps the NaN.
func TestReducePrecisionWithoutMantissaHasNoNaN(t *testing.T) {
	b := ir.NewBuilder()
	x := array.From([]float64{math.NaN(), -math.NaN(), math.Inf(-1), 1}, 4)
	op := b.Op(ir.ReducePrecision, ir.Precision{ExponentBits: 5}, b.Param(x.Type)).Op
	want := array.From([]float64{math.Inf(1), math.Inf(1), math.Inf(-1), 1}, 4)
	if err := irtest.Compare(interp.Eval(op, []*array.Array{x}), []*array.Array{want}); err != nil {
		t.Error(err)
	}
}
