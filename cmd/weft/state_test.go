package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
)

// counter gives the arguments that run a verb on a GraphDef with a variable.
func counter(t *testing.T, verb string, x *array.Array, more ...string) []string {
	return slices.Concat([]string{verb, "testdata/counter.pbtxt", "--init", "init", "--input", "x=" + saveArray(t, x)}, more)
}

func wantOutput(t *testing.T, want string, args []string) {
	t.Helper()
	got := weft(t.Context(), args...)
	if got.Status != exitSuccess || !strings.Contains(strings.Join(strings.Fields(got.Stdout), " "), want) {
		t.Errorf("got %+v, want %s", got, want)
	}
}

func TestCallsCarryVariablesOver(t *testing.T) {
	x, dims := array.From([]float32{1, 2}, 2), "dims="+saveArray(t, array.From([]int32{1, 2}, 2))
	for _, backend := range [][]string{nil, {"--backend", "interp"}} {
		wantOutput(t, "add:0: float32[] 19", counter(t, "run", x, append(backend, "--fetch", "add:0", "--calls", "3")...))
		wantOutput(t, "19 flat: float32[1,2] [[1 2]]", counter(t, "run", x, append(backend, "--fetch", "add,flat", "--input", dims, "--calls", "3")...))
	}
	wantOutput(t, `"runs":`, counter(t, "bench", x, "--fetch", "flat", "--input", dims, "--time", "1ms", "--json"))
}

func TestTransformsOfAModelWithAShapeAsInput(t *testing.T) {
	xs, dims := array.From([]float32{1, 2, 3, 4}, 2, 2), "dims="+saveArray(t, array.From([]int32{2, 1}, 2))
	wantOutput(t, "grad_x: float32[2,2] [[20 40] [60 80]]", counter(t, "run", xs, "--fetch", "scaled", "--input", dims, "--vmap", "x", "--grad", "x"))
	wantOutput(t, "tensor<2x1xf32>", counter(t, "export", array.From([]float32{1, 2}, 2), "--fetch", "scaled", "--input", dims))
	wantRefusal(t, `writes the variable "total"`, counter(t, "run", xs, "--fetch", "add", "--vmap", "x")...)
	mapped := "dims=" + saveArray(t, array.From([]int32{2, 2}, 2, 1))
	wantRefusal(t, `node "flat": Reshape: it needs the elements of input 1`, counter(t, "run", xs, "--fetch", "flat", "--input", mapped, "--vmap", "x,dims")...)
}
