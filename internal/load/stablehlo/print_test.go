package stablehlo

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/internal/load/stablehlo/translate"
	"github.com/weft/weft/internal/testing/irtest"
)

// wantSame compares two regions op by op. twins pairs the values of the first with those of the second.
func wantSame(t *testing.T, want, got *ir.Region, twins map[*ir.Value]*ir.Value) {
	t.Helper()
	define := func(old, values []*ir.Value) {
		if !slices.EqualFunc(ir.Types(old), ir.Types(values), array.Type.Equal) {
			t.Fatalf("types %v became %v", ir.Types(old), ir.Types(values))
		}
		for i, v := range old {
			twins[v] = values[i]
		}
	}
	use := func(old, values []*ir.Value) {
		if !slices.EqualFunc(old, values, func(v, twin *ir.Value) bool { return twins[v] == twin }) {
			t.Fatalf("the uses of %v changed", ir.Types(old))
		}
	}
	define(want.Params, got.Params)
	if len(want.Ops) != len(got.Ops) {
		t.Fatalf("%d ops became %d", len(want.Ops), len(got.Ops))
	}
	for i, old := range want.Ops {
		op := got.Ops[i]
		if op.Kind != old.Kind || len(op.Regions) != len(old.Regions) {
			t.Fatalf("%v became %v", old.Kind, op.Kind)
		}
		if callee := old.Callee(); callee != nil {
			wantSame(t, callee.Body, op.Callee().Body, twins)
		} else if diff := cmp.Diff(old.Attr, op.Attr, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("the attribute of %v changed: %s", op.Kind, diff)
		}
		use(old.Args, op.Args)
		for j, r := range old.Regions {
			wantSame(t, r, op.Regions[j], twins)
		}
		define(old.Results, op.Results)
	}
	use(want.Results, got.Results)
}

func wantRoundTrip(t *testing.T, f *ir.Func) {
	t.Helper()
	parsed, err := translate.ParseFunc(printer.Print(f))
	if err != nil {
		t.Fatalf("%v in\n%s", err, printer.Print(f))
	}
	wantSame(t, f.Body, parsed.Body, map[*ir.Value]*ir.Value{})
}

func TestRandomProgramsRoundTrip(t *testing.T) {
	for seed := range uint64(150) {
		f, _ := irtest.Random(seed, irtest.Config{Complex: true, MaxElements: 80})
		wantRoundTrip(t, f)
	}
}

// rareOps has the ops that random programs lack.
func rareOps() (*ir.Func, []*array.Array) {
	inputs := []*array.Array{
		array.From([]float32{4, 1, 1, 3}, 2, 2), array.From([]bool{false, true, true, true}, 4), array.Scalar(array.Int32, 3),
	}
	b := ir.NewBuilder()
	a, mask, n := b.Param(inputs[0].Type), b.Param(inputs[1].Type), b.Param(inputs[2].Type)
	compact := b.Emit(ir.Compact, nil, []*ir.Value{mask, n})
	spectrum := b.Op(ir.FFT, ir.FFTSpec{Lengths: []int{2}, Real: true}, a)
	results := []*ir.Value{
		b.Op(ir.Extent, ir.Axis(0), compact[0], compact[1], b.Scalar(array.Int32, -1)), compact[1],
		b.Op(ir.Cholesky, ir.CholeskySpec{Lower: true}, a), b.Op(ir.TriangularSolve, ir.SolveSpec{Lower: true, Transpose: true, Conjugate: true}, a, a),
		b.Op(ir.FFT, ir.FFTSpec{Lengths: []int{2, 2}, Inverse: true}, spectrum), b.Op(ir.ReducePrecision, ir.Precision{ExponentBits: 5, MantissaBits: 2}, a),
		b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.Eigh, Lower: true}, []*ir.Value{a})[1],
		b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.SVD, Vectors: true, Full: true}, []*ir.Value{spectrum})[0],
		b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.LU}, []*ir.Value{spectrum})[0],
		b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.Eig, Vectors: true}, []*ir.Value{a})[1],
		b.Compare(ir.LE, spectrum, b.Transpose(spectrum, 1, 0)),
	}
	return b.Finish("a name with \"quotes\"", results...), inputs
}

func TestRareOpsRoundTrip(t *testing.T) {
	f, _ := rareOps()
	wantRoundTrip(t, f)
}

func TestCalleesWithOneNameStayApart(t *testing.T) {
	constant := func(x float64) *ir.Func {
		b := ir.NewBuilder()
		return b.Finish("main", b.Scalar(array.Int8, x))
	}
	b := ir.NewBuilder()
	wantRoundTrip(t, b.Finish("", b.Op(ir.Call, constant(1)), b.Op(ir.Call, constant(2))))
}

func TestConstantsKeepEveryBit(t *testing.T) {
	// The last is a float32 whose shortest spelling, read by way of float64, is its neighbour.
	patterns := []uint64{0, 1, 1 << 15, 1 << 31, 1 << 63, math.MaxUint64, 0x7c00, 0x7f800001, 0x3fb999999999999a, 0x15ae43fd}
	for _, dtype := range array.DTypes(array.Integer | array.Float) {
		for _, n := range []int{len(patterns), 100} {
			a := array.New(array.Of(dtype, n))
			for i := range n {
				a.SetBits(i, patterns[i%len(patterns)])
			}
			b := ir.NewBuilder()
			parsed := must(translate.ParseFunc(printer.Print(b.Finish("main", b.Constant(a)))))
			if got := parsed.Body.Results[0].Literal(); !bytes.Equal(got.Data, a.Data) {
				t.Errorf("%v: % x became % x", a.Type, a.Data, got.Data)
			}
		}
	}
}
