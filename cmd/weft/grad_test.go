package main

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
)

func TestGrad(t *testing.T) {
	wantEqual(t, command(t.Context(), "run", axpy, "--inputs", axpyInputs(t, nil), "--grad", "arg1,arg0"),
		outcome{Stdout: "grad_arg1: float32[3]\n[2 2 2]\ngrad_arg0: float32[]\n6\n", Stderr: doubt})

	examples := axpyInputs(t, arrays{"arg1": array.From([]float32{1, 2, 3, 0, 0, 4}, 2, 3)})
	wantEqual(t, command(t.Context(), "run", axpy, "--inputs", examples, "--grad", "arg0", "--vmap", "arg1"),
		outcome{Stdout: "grad_arg0: float32[2]\n[6 4]\n", Stderr: doubt})
}

func TestGradWarnsOnceInEveryCommand(t *testing.T) {
	inputs := axpyInputs(t, nil)
	for _, words := range []string{"run --no-fallback", "run --backend interp", "export", "inspect"} {
		got := command(t.Context(), append(strings.Fields(words), axpy, "--inputs", inputs, "--grad", "arg0")...)
		if got.Status != 0 || strings.Count(got.Stdout+got.Stderr, "vjp_order=1") != 1 {
			t.Errorf("%s: got %+v, want success and one warning", words, got)
		}
	}
}

func TestRefusesBadGrad(t *testing.T) {
	for names, want := range map[string]string{
		"x":         `--grad: unknown input "x"`,
		"arg2":      `--grad: input "arg2" is int32, which has no gradient`,
		"arg0,arg0": `--grad: input "arg0" is named twice`,
	} {
		wantRefusal(t, want, "run", axpy, "--inputs", axpyInputs(t, nil), "--grad", names)
	}
	sign := save(t, "m.mlir", `func.func @main(%x: tensor<f32>) -> tensor<i1> {
		%y = stablehlo.compare GT, %x, %x : (tensor<f32>, tensor<f32>) -> tensor<i1>
		return %y : tensor<i1> }`)
	wantRefusal(t, "the first result is bool[]", "run", sign, "--input", "arg0="+saveArray(t, array.Scalar(array.Float32, 1)), "--grad", "arg0")
}
