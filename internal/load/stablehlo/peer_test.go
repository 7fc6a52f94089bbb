package stablehlo

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/npy"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/internal/load/stablehlo/translate"
	"github.com/weft/weft/internal/testing/irtest"
)

// The programs in testdata, whose inputs and expected results the scripts there take from XLA.
var peerPrograms = []string{
	"expansions.mlir", "symbolic.jaxexport", "dropped.jaxexport", "real.1.13.0.mlirbc", "complex.1.13.0.mlirbc",
	"network.0.9.0.mlirbc", "network.0.10.0.mlirbc", "network.0.12.0.mlirbc", "network.0.14.0.mlirbc", "network.1.13.0.mlirbc",
	"rare.1.13.0.mlirbc", "recent.mlir", "recent.1.27.4.mlirbc", "recent.jaxexport",
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name))) }

func run(t *testing.T, f *ir.Func, inputs ...*array.Array) []*array.Array {
	t.Helper()
	if err := ir.Verify(f); err != nil {
		t.Fatal(err)
	}
	results, err := interp.Run(t.Context(), f, inputs)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

func wantResults(t *testing.T, got []*array.Array, want ...*array.Array) {
	t.Helper()
	if err := irtest.Compare(got, want); err != nil {
		t.Error(err)
	}
}

func peerCase(name string, data []byte) (f *ir.Func, inputs, want []*array.Array) {
	stem, _, _ := strings.Cut(name, ".")
	arrays, source := must(npy.ReadArchiveFile(filepath.Join("testdata", stem+".npz"))), must(Parse(name, data))
	var types []array.Type
	for _, port := range source.Inputs() {
		inputs, types = append(inputs, arrays[port.Name]), append(types, arrays[port.Name].Type)
	}
	for _, port := range source.Outputs() {
		want = append(want, arrays[port.Name])
	}
	return must(model.Specialize(source, types)), inputs, want
}

func TestProgramsAgreeWithXLA(t *testing.T) {
	for _, name := range peerPrograms {
		t.Run(name, func(t *testing.T) {
			f, inputs, want := peerCase(name, read(name))
			wantResults(t, run(t, f, inputs...), want...)
			wantResults(t, run(t, must(translate.ParseFunc(printer.Print(f))), inputs...), want...)
		})
	}
}

func TestWindowsText(t *testing.T) {
	const name = "expansions.mlir"
	f, inputs, want := peerCase(name, []byte("\ufeff"+strings.ReplaceAll(string(read(name)), "\n", "\r\n")))
	wantResults(t, run(t, f, inputs...), want...)
}

func TestSymbolicDimensions(t *testing.T) {
	source := must(Parse("f", read("symbolic.jaxexport")))
	if diff := cmp.Diff([]model.Port{{Name: "arg0", Type: array.Of(array.Float32, array.Open, 3)}}, source.Inputs()); diff != "" {
		t.Error(diff)
	}
	f := must(model.Specialize(source, []array.Type{array.Of(array.Float32, 10, 3)}))
	if got, want := f.Body.Results[1].Type, array.Of(array.Float32, 12, 16); !got.Equal(want) {
		t.Errorf("the padded result is %v, want %v", got, want)
	}
	_, err := model.Specialize(source, []array.Type{array.Of(array.Float32, 7, 3)})
	if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "Division had remainder 1") {
		t.Errorf("an odd number of rows gave %v", err)
	}
}

func TestBytecodeOpsKnowTheirSource(t *testing.T) {
	f, _, _ := peerCase("symbolic.jaxexport", read("symbolic.jaxexport"))
	f = f.Body.Ops[0].Callee() // The model is one call, which carries its derivative.
	if pos := f.Body.Results[0].Op.Pos; pos.File != "symbolic.jaxexport, from make.py" || pos.Line == 0 {
		t.Errorf("the loop is at %v", pos)
	}
	// JAX gives no source for the ops within its own functions.
	if pos := f.Body.Results[1].Op.Pos; pos.File != "symbolic.jaxexport, in @_pad" {
		t.Errorf("the padding is at %v", pos)
	}
}
