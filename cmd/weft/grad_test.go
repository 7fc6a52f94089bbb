package main

import (
	"testing"

	"github.com/weft/weft/internal/base/array"
)

func TestGrad(t *testing.T) {
	wantEqual(t, command(t.Context(), "run", axpy, "--inputs", axpyInputs(t, nil), "--grad", "arg1,arg0"),
		outcome{Stdout: "grad_arg1: float32[3]\n[2 2 2]\ngrad_arg0: float32[]\n6\n"})

	examples := axpyInputs(t, arrays{"arg1": array.From([]float32{1, 2, 3, 0, 0, 4}, 2, 3)})
	wantEqual(t, command(t.Context(), "run", axpy, "--inputs", examples, "--grad", "arg0", "--vmap", "arg1"),
		outcome{Stdout: "grad_arg0: float32[2]\n[6 4]\n"})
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
