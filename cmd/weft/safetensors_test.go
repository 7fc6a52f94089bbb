package main

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/safetensors"
)

func TestReadsSafetensors(t *testing.T) {
	var file strings.Builder
	check(t, safetensors.Write(&file, arrays{"arg0": array.Scalar(array.Float32, 2)}))
	wantEqual(t, command(t.Context(), "run", axpy, "--inputs", axpyInputs(t, arrays{"arg0": nil}), "--inputs", save(t, "in.safetensors", file.String())),
		outcome{Stdout: axpyOutput})
}
