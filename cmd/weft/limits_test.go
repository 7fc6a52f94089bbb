package main

import (
	"bytes"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/safetensors"
)

func TestSmallFilesThatDeclareMuchAreRefusedCheaply(t *testing.T) {
	if array.MaxBytes == math.MaxInt {
		t.Skip("such sizes do not fit an int here")
	}
	const terabyte = "250000000000"
	summed := func(ops, dim string) string { // so that nothing large is ever stored
		return fmt.Sprintf(`func.func @main() -> tensor<f32> { %s tensor<%[2]sxf32>
  %%z = stablehlo.constant dense<0.0> : tensor<f32>
  %%r = stablehlo.reduce(%%c init: %%z) applies stablehlo.add across dimensions = [0] : (tensor<%[2]sxf32>, tensor<f32>) -> tensor<f32>
  return %%r : tensor<f32> }`, ops, dim)
	}
	constant := func(name, dtype, dim, values string) string {
		return fmt.Sprintf(`node { name: %q op: "Const" attr { key: "dtype" value { type: %s } }
  attr { key: "value" value { tensor { dtype: %[2]s tensor_shape { dim { size: %s } } %s } } } }`, name, dtype, dim, values)
	}
	one := constant("one", "DT_FLOAT", "1", "float_val: 1")
	for _, c := range []struct{ file, says string }{
		{summed("%c = stablehlo.constant dense<1.0> :", terabyte), "limit of 256 GiB"},
		{summed("%s = stablehlo.constant dense<"+terabyte+"> : tensor<1xi64>\n%c = stablehlo.dynamic_iota %s, dim = 0 : (tensor<1xi64>) ->", "?"), "limit of 256 GiB"},
		{strings.Repeat("module {", 10_000), "nesting is deeper"},
		{constant("y", "DT_FLOAT", terabyte, "float_val: [1, 2]"), "limit of 256 GiB"},
		{one + constant("s", "DT_INT32", "1000000000", "int_val: 1") + `node { name: "y" op: "Reshape" input: ["one", "s"] }`, "128 MiB"},
	} {
		args := []string{"run", save(t, "model", c.file)}
		if strings.HasPrefix(c.file, "node") {
			args = append(args, "--fetch", "y")
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		wantRefusal(t, c.says, args...)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 64<<20 {
			t.Errorf("refusing %.60q allocated %d bytes", c.file, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestSafetensorsAreToldByContent(t *testing.T) {
	var file bytes.Buffer
	check(t, safetensors.Write(&file, arrays{"arg0": array.From([]float32{3}, 1)}))
	tensors := save(t, "inputs.bin", file.String())
	model := save(t, "m.mlir", "func.func @main(%x: tensor<1xf32>) -> tensor<1xf32> { return %x : tensor<1xf32> }")
	if got := fmt.Sprint(command(t.Context(), "run", model, "--inputs", tensors)); !strings.Contains(got, "[3]") {
		t.Error(got)
	}
	wantRefusal(t, "looks like a safetensors file", "run", model, "--input", "arg0="+tensors)
	wantRefusal(t, "belongs after --inputs", "run", tensors)
	wantRefusal(t, "Git LFS pointer", "run", model, "--inputs", save(t, "w.safetensors", "version https://git-lfs.github.com/spec/v1\n"))
	wantRefusal(t, `"arg0" has the dtype F8X`, "run", model, "--inputs", save(t, "w", strings.Replace(file.String(), "F32", "F8X", 1)))
}

func TestDebugNamesTheNode(t *testing.T) {
	model := save(t, "g.pbtxt", `node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "root" op: "Sqrt" input: "x" } node { name: "y" op: "Neg" input: "root" }`)
	x := saveArray(t, array.From([]float32{1, -4}, 2))
	wantRefusal(t, `node "root": sqrt: makes a NaN from -4, in lane 1`, "run", model, "--input", "x="+x, "--fetch", "y", "--vmap", "x", "--debug")
}

func FuzzShapeFlags(f *testing.F) {
	f.Add("x=1x3x224")
	f.Add("batch=1..8,32")
	f.Fuzz(func(t *testing.T, text string) {
		var flags shapeFlags
		if flags.addShape(text) == nil && len(flags.shapes) != 1 || flags.addDim(text) == nil && flags.dims[0].Count() == 0 {
			t.Errorf("%q is accepted, and gives nothing", text)
		}
	})
}
