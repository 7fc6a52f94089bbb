package stablehlo

import (
	"errors"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/emit/standard"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/stablehlo/translate"
	"github.com/weft/weft/internal/testing/irtest"
)

// wantExport checks that f keeps its results, and gains the form that XLA needs.
func wantExport(t *testing.T, f *ir.Func, inputs ...*array.Array) {
	t.Helper()
	text := must(exportText(f))
	if strings.Contains(text, "weft.") || strings.Contains(text, "custom_call") || !strings.Contains(text, "public @main(") {
		t.Fatalf("this is not standard:\n%s", text)
	}
	exported := must(translate.ParseFunc(text))
	for op := range exported.Body.All() {
		if op.Kind != ir.While && op.Kind != ir.Case && len(op.Captures()) > 0 {
			t.Errorf("the region of a %v uses outer values", op.Kind)
		}
	}
	wantResults(t, run(t, exported, inputs...), run(t, f, inputs...)...)
}

func TestExportKeepsResults(t *testing.T) {
	for seed := range uint64(100) {
		f, inputs := irtest.Random(seed, irtest.Config{Families: irtest.All &^ irtest.Maps, Complex: true, MaxElements: 80})
		wantExport(t, f, inputs...)
	}
	f, inputs := rareOps()
	wantExport(t, f, inputs...)
}

func TestExportClosesRegions(t *testing.T) {
	inputs := []*array.Array{array.From([]int32{5, 1, 9, 6}, 4), array.Scalar(array.Int32, 7)}
	b := ir.NewBuilder()
	x, outer, zero := b.Param(inputs[0].Type), b.Param(inputs[1].Type), b.Scalar(array.Int32, 0)
	region := func(body func(p, q *ir.Value) *ir.Value) *ir.Region {
		return b.Region(ir.Repeat(outer.Type, 2), func(p []*ir.Value) []*ir.Value { return []*ir.Value{body(p[0], p[1])} })
	}
	modularSum := func(p, q *ir.Value) *ir.Value {
		return b.Apply(ir.Rem, b.Apply(ir.Add, p, b.Apply(ir.Max, q, zero)), outer)
	}
	byResidue := func(p, q *ir.Value) *ir.Value {
		return b.Compare(ir.LT, b.Apply(ir.Rem, p, outer), b.Apply(ir.Rem, q, outer))
	}
	points := ir.ScatterSpec{Indexing: ir.Indexing{CollapsedAxes: []int{0}, IndexedAxes: []int{0}, VectorAxis: 1}}
	wantExport(t, b.Finish("f",
		b.Emit(ir.Reduce, ir.AxisList{0}, []*ir.Value{x, zero}, region(modularSum))[0],
		b.Emit(ir.Sort, ir.Axis(0), []*ir.Value{x}, region(byResidue))[0],
		b.Emit(ir.Scatter, points, []*ir.Value{x, x, x}, region(modularSum))[0],
		b.Apply(ir.Add, outer, zero),
	), inputs...)
}

func TestExportRefusesHostCalls(t *testing.T) {
	b := ir.NewBuilder()
	b.Emit(ir.HostCall, &ir.Host{Name: "Print"}, nil)
	if _, err := exportText(b.Finish("f")); !errors.Is(err, fault.ErrUnsupported) || !strings.Contains(err.Error(), "Print") {
		t.Errorf("got error %v", err)
	}
}

// exportText writes f as it is, with no pass but the one that makes its ops standard.
func exportText(f *ir.Func) (_ string, err error) {
	defer fault.Catch(&err)
	return standard.Text(f), nil
}
