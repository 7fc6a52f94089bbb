package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/tensorflow"
)

// counter gives the arguments that run a verb on a GraphDef with a variable.
func counter(t *testing.T, verb string, x *array.Array, more ...string) []string {
	return slices.Concat([]string{verb, "testdata/counter.pbtxt", "--init", "init", "--input", "x=" + saveArray(t, x)}, more)
}

func wantOutput(t *testing.T, want string, args []string) {
	t.Helper()
	got := command(t.Context(), args...)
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
	wantRefusal(t, `the variable "total", or both reads and changes it`, counter(t, "run", xs, "--fetch", "add", "--vmap", "x")...)
	wantOutput(t, "counted: float32[2] [3 7]", counter(t, "run", xs, "--fetch", "counted", "--vmap", "x"))
	mapped := "dims=" + saveArray(t, array.From([]int32{2, 2}, 2, 1))
	wantRefusal(t, `node "flat": Reshape: it needs the elements of input 1`, counter(t, "run", xs, "--fetch", "flat", "--input", mapped, "--vmap", "x,dims")...)
}

// oneRow gives the arguments that run a verb on a model which writes one row of a 16 MiB variable.
func oneRow(t testing.TB, verb string, more ...string) []string {
	at, row := array.From([]int32{0}, 1), array.From(slices.Repeat([]float32{3}, 1024), 1, 1024)
	return slices.Concat([]string{
		verb, "testdata/table.pbtxt", "--init", "init", "--fetch", "first",
		"--input", "at=" + saveArray(t, at), "--input", "row=" + saveArray(t, row),
	}, more)
}

func TestALargeVariableIsWrittenInPlace(t *testing.T) {
	wantOutput(t, "first: float32[1024] [3 3 3 ... 3 3 3]", oneRow(t, "run", "--calls", "2"))
	if err := compiler.NativeUnavailable(); err != nil {
		t.Skip(err)
	}
	// Only a write in place keeps the old row, to put it back if the call fails.
	wantOutput(t, "= undo_log", oneRow(t, "inspect", "--ir", "plan"))
}

// BenchmarkOneRow times the library's call, and reports beside it what weft bench says of the same model.
func BenchmarkOneRow(b *testing.B) {
	var printed report
	check(b, json.Unmarshal([]byte(command(b.Context(), oneRow(b, "bench", "--json")...).Stdout), &printed))

	m, err := tensorflow.Load("testdata/table.pbtxt", tensorflow.WithInit("init"), tensorflow.WithFetches("first"))
	check(b, err)
	defer m.Close()
	in := map[string]weft.Tensor{"at": weft.From([]int32{0}), "row": weft.From(make([]float32, 1024), 1, 1024)}
	out, err := m.Call(b.Context(), in)
	check(b, err)
	for b.Loop() {
		if err := m.CallInto(b.Context(), in, &out); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(printed.Run), "command-ns/op")
}
