package main

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
)

func TestVmapAxisChunksAndLengthOne(t *testing.T) {
	// The columns of arg1 are the examples.
	inputs := axpyInputs(t, arrays{"arg0": array.From([]float32{2}, 1), "arg1": array.From([]float32{1, 0, 0, 2, 0, 1, 3, 0, 0}, 3, 3)})
	for _, flags := range [][]string{nil, {"--chunk", "1"}, {"--chunk", "2", "--no-fallback"}, {"--chunk", "2", "--backend", "interp"}} {
		got := command(t.Context(), append([]string{"run", axpy, "--inputs", inputs, "--vmap", "arg0,arg1", "--vmap-axis", "-1"}, flags...)...)
		got.Stdout = strings.Join(strings.Fields(got.Stdout), " ")
		wantEqual(t, got, outcome{Stdout: "out0: float32[3,3] [[ 12 24 -24] [ 10 20 -30] [ 10 22 -30]] out1: float32[3] [12 0 2]"})
	}
	wantRefusal(t, `input "arg0" is float32[1], and has no axis 1`, "run", axpy, "--inputs", inputs, "--vmap", "arg0", "--vmap-axis", "1")
	wantRefusal(t, "one axis more", "run", axpy, "--inputs", axpyInputs(t, arrays{"arg0": array.From([]float32{2}, 1, 1)}), "--vmap", "arg0", "--vmap-axis", "1")
	if got := command(t.Context(), "run", axpy, "--chunk", "2"); got.Status != exitUsage || !strings.Contains(got.Stderr, "--chunk needs --vmap") {
		t.Errorf("got %+v", got)
	}
}

func TestFallbackIsNotedOrRefused(t *testing.T) {
	model := save(t, "m.mlir", `func.func @main(%x: tensor<f32>) -> tensor<f32> {
		%ones = stablehlo.constant dense<1.0> : tensor<2xf32>
		%zero = stablehlo.constant dense<0.0> : tensor<f32>
		%y = "stablehlo.reduce"(%ones, %zero) ({
		^bb0(%a: tensor<f32>, %b: tensor<f32>):
			%c = stablehlo.multiply %b, %x : tensor<f32>
			%d = stablehlo.add %a, %c : tensor<f32>
			stablehlo.return %d : tensor<f32>
		}) {dimensions = array<i64: 0>} : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
		return %y : tensor<f32> }`)
	args := []string{"run", model, "--input", "arg0=" + saveArray(t, array.From([]float32{1, 3}, 2)), "--vmap", "arg0"}
	got := command(t.Context(), args...)
	if noted := strings.Contains(got.Stderr, "reduce: runs lane by lane"); got.Stdout != "out0: float32[2]\n[2 6]\n" || noted != (nativeHere()) {
		t.Errorf("got %+v", got)
	}
	wantRefusal(t, "reduce: runs lane by lane, because its region uses", append(args, "--no-fallback")...)
	wantWords(t, command(t.Context(), "inspect", model, "--shape", "arg0=2", "--vmap", "arg0"), "\n1 fallback\n", "m.mlir:4:8: reduce: runs lane by lane, because its region uses")
}
