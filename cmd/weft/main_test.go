package main

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/memory"
	"github.com/weft/weft/internal/base/npy"
	_ "github.com/weft/weft/internal/testing/verify"
)

const (
	axpy       = "testdata/axpy.mlir"
	axpyOutput = "out0: float32[3]\n[ 12  24 -24]\nout1: float32[]\n12\n"
)

type arrays = map[string]*array.Array

// outcome is all that a command line gives back.
type outcome struct {
	Status         int
	Stdout, Stderr string
}

func command(ctx context.Context, args ...string) outcome {
	var stdout, stderr strings.Builder
	status := execute(ctx, args, &stdout, &stderr)
	return outcome{status, stdout.String(), fallbackNote.ReplaceAllString(stderr.String(), "")}
}

// doubt is the warning for a gradient of the model axpy, which is StableHLO text.
const doubt = "weft: note: testdata/axpy.mlir: the derivative may differ from JAX's: the file does not hold this derivative, and stop_gradient " +
	"and your own custom_jvp or custom_vjp rules leave no trace in StableHLO; to be sure, export it with jax.export and serialize(vjp_order=1)\n"

// notesOf gives what a command on the model axpy writes to stderr when it succeeds.
func notesOf(args []string) string {
	if slices.Contains(args, "--grad") {
		return doubt
	}
	return ""
}

func wantEqual(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// wantRefusal checks for exit 1 and one line that holds the words.
func wantRefusal(t *testing.T, words string, args ...string) {
	t.Helper()
	got := command(t.Context(), args...)
	if got.Status != exitFailure || got.Stdout != "" || strings.Count(got.Stderr, "\n") != 1 || !strings.Contains(got.Stderr, words) {
		t.Errorf("got %+v, want exit 1 and one line with %q", got, words)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func saveArray(t testing.TB, a *array.Array) string {
	t.Helper()
	var data bytes.Buffer
	check(t, npy.Write(&data, a))
	return save(t, "in.npy", data.String())
}

// axpyInputs saves good inputs for axpy, with changes; a nil array is left out.
func axpyInputs(t *testing.T, changes arrays) string {
	t.Helper()
	inputs := arrays{
		"arg0": array.Scalar(array.Float32, 2),
		"arg1": array.From([]float32{1, 2, 3}, 3),
		"arg2": array.From([]int32{10, 20, -30}, 3),
	}
	maps.Copy(inputs, changes)
	var named []npy.Named
	for name, a := range inputs {
		if a != nil {
			named = append(named, npy.Named{Name: name, Array: a})
		}
	}
	var data bytes.Buffer
	check(t, npy.WriteArchive(&data, named))
	return save(t, "in.npz", data.String())
}

func TestRunPrintsResults(t *testing.T) {
	for _, flags := range [][]string{nil, {"--backend", "interp"}, {"--threads", "1", "--calls", "3"}} {
		got := command(t.Context(), append([]string{"run", axpy, "--inputs", axpyInputs(t, nil)}, flags...)...)
		wantEqual(t, got, outcome{Stdout: axpyOutput})
	}
}

func TestInputAddsToInputsAndOverrides(t *testing.T) {
	archive := axpyInputs(t, arrays{"arg0": nil, "arg1": array.Scalar(array.Bool, 0)})
	got := command(t.Context(), "run", axpy, "--input", "arg0="+saveArray(t, array.Scalar(array.Float32, 2)),
		"--input", "arg1="+saveArray(t, array.From([]float32{1, 2, 3}, 3)), "--inputs", archive)
	wantEqual(t, got, outcome{Stdout: axpyOutput})
}

func TestVmapWritesArchive(t *testing.T) {
	for _, c := range []struct{ changes, want arrays }{
		{
			arrays{"arg0": array.From([]float32{2, -1}, 2), "arg2": array.From([]int32{10, 20, 30, 0, 0, 1}, 2, 3)},
			arrays{"out0": array.From([]float32{12, 24, 36, -1, -2, -2}, 2, 3), "out1": array.From([]float32{72, -5}, 2)},
		},
		{
			arrays{"arg0": array.From([]float32{}, 0), "arg2": array.From([]int32{}, 0, 3)},
			arrays{"out0": array.From([]float32{}, 0, 3), "out1": array.From([]float32{}, 0)},
		},
	} {
		output := save(t, "out.npz", "old")
		wantEqual(t, command(t.Context(), "run", axpy, "--inputs", axpyInputs(t, c.changes), "--vmap", "arg0,arg2", "--output", output), outcome{})
		got, err := npy.ReadArchiveFile(output)
		check(t, err)
		wantEqual(t, contents(got), contents(c.want))
	}
}

// contents is what to compare, since an Array's Equal method looks only at its type.
func contents(all arrays) map[string][2]string {
	result := map[string][2]string{}
	for name, a := range all {
		result[name] = [2]string{a.String(), string(a.Data)}
	}
	return result
}

func TestConvertsWideInputs(t *testing.T) {
	inputs := axpyInputs(t, arrays{"arg1": array.From([]float64{1, 2, 3}, 3), "arg2": array.From([]int64{10, 20, -30}, 3)})
	wantEqual(t, command(t.Context(), "run", axpy, "--inputs", inputs), outcome{
		Stdout: axpyOutput,
		Stderr: "weft: note: input \"arg1\" was converted from float64 to float32\n" +
			"weft: note: input \"arg2\" was converted from int64 to int32\n",
	})

	inputs = axpyInputs(t, arrays{"arg1": array.From([]float64{1e300, math.Inf(1), 3}, 3)})
	wantEqual(t, command(t.Context(), "run", axpy, "--inputs", inputs).Stderr,
		"weft: note: input \"arg1\" was converted from float64 to float32; 1 of its elements overflowed to infinity\n")
}

func TestBFloat16TravelsAsFloat32(t *testing.T) {
	model := save(t, "m.mlir", "func.func @main(%x: tensor<2xbf16>) -> tensor<2xbf16> { return %x : tensor<2xbf16> }")
	output := filepath.Join(t.TempDir(), "out.npz")
	got := command(t.Context(), "run", model, "--input", "arg0="+saveArray(t, array.From([]float32{1.5, 259}, 2)), "--output", output)
	wantEqual(t, got, outcome{Stderr: "weft: note: input \"arg0\" was converted from float32 to bfloat16\n"})
	results, err := npy.ReadArchiveFile(output)
	check(t, err)
	wantEqual(t, contents(results), contents(arrays{"out0": array.From([]float32{1.5, 260}, 2)}))
}

func TestRefusesBadInputs(t *testing.T) {
	zeros := func(dtype array.DType, shape ...int) *array.Array { return array.New(array.Of(dtype, shape...)) }
	for _, c := range []struct {
		changes    arrays
		vmap, want string
	}{
		{arrays{"arg1": nil}, "", `missing input "arg1" (float32[3])`},
		{arrays{"arg1": nil, "agr1": zeros(array.Float32, 3)}, "", `unknown input "agr1": did you mean "arg1"`},
		{arrays{"arg1": zeros(array.Float32, 4)}, "", `input "arg1" has the wrong shape: got float32[4], want float32[3]`},
		{arrays{"arg1": zeros(array.Int32, 3)}, "", `input "arg1" has the wrong dtype: got int32[3], want float32[3]`},
		{arrays{"arg2": zeros(array.Float64, 3)}, "", `input "arg2" has the wrong dtype`},
		{arrays{"arg0": zeros(array.Float64), "arg2": zeros(array.Int32)}, "", `input "arg2" has the wrong shape`},
		{arrays{"arg2": array.From([]int64{0, 1 << 31, 0}, 3)}, "", `input "arg2" is int64, and its element 2147483648 does not fit`},
		{arrays{"arg2": array.From([]uint64{0, math.MaxUint64, 0}, 3)}, "", "18446744073709551615 does not fit"},
		{nil, "arg0", `--vmap: input "arg0" is a scalar`},
		{nil, "x", `--vmap: unknown input "x"`},
		{nil, "arg1", `input "arg1" has the wrong shape: got float32[3], want float32[3,3], counting the axis of --vmap`},
		{arrays{"arg0": zeros(array.Float32, 5), "arg1": zeros(array.Float32, 4, 3)}, "arg0,arg1", `input "arg1" has 4 examples, but "arg0" has 5`},
	} {
		for _, verb := range []string{"run", "bench"} {
			wantRefusal(t, c.want, verb, axpy, "--inputs", axpyInputs(t, c.changes), "--vmap", c.vmap)
		}
	}
	good := axpyInputs(t, nil)
	wantRefusal(t, `missing inputs "arg0"`, "run", axpy)
	wantRefusal(t, "absent.npz", "run", axpy, "--inputs", "absent.npz")
	wantRefusal(t, "in.npz: not a .npz file", "run", axpy, "--inputs", save(t, "in.npz", "1,2,3\n"))
	wantRefusal(t, "in.npz: this is an archive", "run", axpy, "--input", "arg0="+good)
	wantRefusal(t, "in an earlier --inputs file", "run", axpy, "--inputs", good, "--inputs", good)
	wantRefusal(t, "cannot write "+filepath.Join("absent", "out.npz"), "run", axpy, "--inputs", good, "--output", filepath.Join("absent", "out.npz"))
}

func TestRefusesWhatIsNoModel(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{"", "the file is empty"},
		{"\r\n", "the file is empty"},
		{"func.func @main() {\n  %0 = stablehlo.add ?", "model.mlir:2:"},
		{"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n", "Git LFS pointer"},
		{"\x08\x08\x12\x07pytorch\x1a\x052.1.0", "an ONNX model"},
		{"\x08\x0a:\x80\x01\n", "an ONNX model"},
		{"\x08\x01\x12\xc9\x8f\x01\n", "SavedModel"},
		{"\n\x85\x01\n\x01x\x12\x0bPlaceholder", "a TensorFlow GraphDef"},
		{"# A graph.\nnode {\n  name: \"x\"\n}", "a TensorFlow GraphDef"},
		{"\x1c\x00\x00\x00TFL3", "TensorFlow Lite"},
		{"\x89HDF\r\n\x1a\n", "HDF5"},
		{"HloModule jit_f, is_scheduled=true", "HLO text"},
	} {
		// A flag that does not apply has the command say what it took the file for.
		args := []string{"run", save(t, "model.mlir", c.content)}
		if strings.Contains(c.want, "SavedModel") {
			args = append(args, "--init", "x")
		} else if strings.Contains(c.want, "ONNX") || strings.Contains(c.want, "GraphDef") {
			args = append(args, "--signature", "x")
		}
		wantRefusal(t, c.want, args...)
	}
	wantRefusal(t, "absent.mlir", "run", "absent.mlir")
	wantRefusal(t, "this is a folder", "run", t.TempDir())
	wantRefusal(t, "SavedModel", "run", filepath.Dir(save(t, "saved_model.pb", "")), "--init", "x")
	wantRefusal(t, "belongs after --inputs;", "run", axpyInputs(t, nil))
	wantRefusal(t, "belongs after --input;", "run", saveArray(t, array.Scalar(array.Int8, 1)))
}

func TestRefusesWhatCannotFitInMemory(t *testing.T) {
	if memory.Total() > 1<<37 || array.MaxBytes == math.MaxInt {
		t.Skip("needs a 64-bit machine whose memory is known, and under 128 GiB")
	}
	model := save(t, "m.mlir", `func.func @main() -> tensor<250000x250000xf32> {
  %0 = stablehlo.iota dim = 0 : tensor<250000x250000xf32>
  return %0 : tensor<250000x250000xf32>
}`)
	wantRefusal(t, "GiB of memory", "run", model, "--backend", "interp")
}

func TestWrongCalls(t *testing.T) {
	for line, want := range map[string]string{
		"":                              "Usage",
		"walk":                          `unknown command "walk"`,
		"run":                           "one MODEL",
		"run m n":                       "one MODEL",
		"run m --json":                  "unknown flag: --json",
		"run m --backend gpu":           "want native, interp or pjrt",
		"run m --threads 0":             "1 or more",
		"run m --calls many":            "1 or more",
		"run m --input x.npy":           "want NAME=F.npy",
		"run m --input x=a --input x=b": "given twice",
		"bench m --time 1":              "with its unit",
		"bench m --time -1s":            "positive",
	} {
		got := command(t.Context(), strings.Fields(line)...)
		if got.Status != exitUsage || got.Stdout != "" || !strings.Contains(got.Stderr, want) {
			t.Errorf("weft %s: got %+v, want exit 2 and %q", line, got, want)
		}
	}
}

func TestInterruptKeepsOldOutput(t *testing.T) {
	for _, delay := range []time.Duration{0, 50 * time.Millisecond} {
		ctx, cancel := context.WithTimeout(t.Context(), delay)
		output := save(t, "out.npz", "old")
		wantEqual(t, command(ctx, "run", "testdata/endless.mlir", "--output", output), outcome{Status: exitFailure, Stderr: "weft: interrupted\n"})
		cancel()
		wantOnlyFile(t, output, "old")
	}
}

func TestBenchReports(t *testing.T) {
	args := []string{"bench", axpy, "--inputs", axpyInputs(t, nil), "--backend", "interp", "--time", "1ns"}
	if got := command(t.Context(), args...); got.Status != exitSuccess || !strings.Contains(got.Stdout, "median of") {
		t.Errorf("got %+v", got)
	}
	var fields map[string]any
	check(t, json.Unmarshal([]byte(command(t.Context(), append(args, "--json")...).Stdout), &fields))
	for _, name := range []string{"load_ns", "compile_ns", "run_ns", "runs", "allocs_per_run", "mean_ns", "slowest_ns"} {
		if _, ok := fields[name].(float64); !ok {
			t.Errorf("%s is %v, want a number", name, fields[name])
		}
		delete(fields, name)
	}
	wantEqual(t, fields, map[string]any{"backend": "interp", "compilations": 1.0, "timed_compilations": 0.0, "timed_compile_ns": 0.0})
}

// wantOnlyFile checks a file's content, and that nothing was left beside it.
func wantOnlyFile(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	check(t, err)
	wantEqual(t, string(got), want)
	entries, err := os.ReadDir(filepath.Dir(path))
	check(t, err)
	wantEqual(t, len(entries), 1)
}
