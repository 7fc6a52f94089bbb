package main

import (
	"path/filepath"
	"testing"

	"github.com/weft/weft/internal/base/array"
)

func TestExportNeedsNoInputsForFixedShapes(t *testing.T) {
	exported := command(t.Context(), "export", axpy)
	got := command(t.Context(), "run", save(t, "exported.mlir", exported.Stdout), "--inputs", axpyInputs(t, nil))
	wantEqual(t, got, outcome{Stdout: axpyOutput})
}

func TestExportAppliesVmap(t *testing.T) {
	inputs := axpyInputs(t, arrays{"arg0": array.From([]float32{2, 0}, 2)})
	path := filepath.Join(t.TempDir(), "batched.mlir")
	wantEqual(t, command(t.Context(), "export", axpy, "--inputs", inputs, "--vmap", "arg0", "-o", path), outcome{})
	const want = "out0: float32[2,3]\n[[ 12  24 -24]\n [ 10  20 -30]]\nout1: float32[2]\n[12  0]\n"
	wantEqual(t, command(t.Context(), "run", path, "--inputs", inputs), outcome{Stdout: want})
}

func TestExportAsksForSymbolicDimensions(t *testing.T) {
	path := save(t, "open.mlir", "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> { return %x : tensor<?xf32> }")
	wantRefusal(t, `input "arg0" has a symbolic dimension`, "export", path)
}
