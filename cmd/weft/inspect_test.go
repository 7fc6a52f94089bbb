package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/model"
)

func inspected(t *testing.T, args ...string) (f findings) {
	t.Helper()
	got := command(t.Context(), append([]string{"inspect", "--json"}, args...)...)
	if got.Status != exitSuccess || got.Stderr != "" {
		t.Fatalf("got %+v", got)
	}
	check(t, json.Unmarshal([]byte(got.Stdout), &f))
	return f
}

// wantWords checks for success, and output that holds each of the texts.
func wantWords(t *testing.T, got outcome, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if got.Status != exitSuccess || !strings.Contains(got.Stdout, text) {
			t.Errorf("want %q in %+v", text, got)
		}
	}
}

func TestInspectPlansMemory(t *testing.T) {
	const side, bytes = 256, 4 * 256 * 256
	text := `func.func @main(%x: tensor<?x256xf32>) -> tensor<?x256xf32> {
  %w = stablehlo.constant dense<"0x` + strings.Repeat("0000803F00000040", side*side/2) + `"> : tensor<256x256xf32>
  %y = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<?x256xf32>, tensor<256x256xf32>) -> tensor<?x256xf32>
  return %y : tensor<?x256xf32>
}`
	path := save(t, "dense.mlir", text)
	f := inspected(t, path, "--dim", "batch=256")
	wantEqual(t, f.Ops, map[string]int{"stablehlo.constant": 1, "stablehlo.dot_general": 1})
	wantEqual(t, [][]int{f.Inputs[0].Shape, f.Program.Outputs[0].Shape}, [][]int{{array.Open, side}, {side, side}})
	wantEqual(t, f.Program.Memory.Temporaries/bytes, 1) // a padded copy of the input, since tiles read past an open length
	f = inspected(t, save(t, "fixed.mlir", strings.ReplaceAll(text, "?", "256")), "--threads", "5", "--isa", "neon")
	m := f.Program.Memory
	wantEqual(t, []int{m.Inputs, m.Outputs, m.Constants, m.Temporaries, f.Program.Kernels, len(f.Notes)}, []int{bytes, bytes, bytes, 0, 1, 0})
	if m.Packed < bytes || m.Packed > bytes*11/10 || m.WorkerScratch != 4*m.CallScratch || m.Total != 3*bytes+m.Packed+m.Code+5*m.CallScratch {
		t.Errorf("got %+v", m)
	}
	wantWords(t, command(t.Context(), "inspect", path), "arg0  float32[?,256]", "out0 float32[1,256]", "taken as 1 (batch)")
	wantWords(t, command(t.Context(), "inspect", path, "--shape", "arg0=7x256"), "out0 float32[7,256]")
	for _, stage := range []string{"source", "simplify", "decompose", "batch", "collectives", "fourier", "scans", "legalize", "barriers", "layout"} {
		wantWords(t, command(t.Context(), "inspect", path, "--ir", stage), "__elided__> : tensor<256x256xf32>", "dense.mlir:3:8\n")
	}
	wantWords(t, command(t.Context(), "inspect", path, "--ir", "fuse"), "= dot_general(%0")
	wantWords(t, command(t.Context(), "inspect", path, "--ir", "kir"), "run dot_general (arg0, c0) -> (out0)", "for i0 < 256 {")
	wantWords(t, command(t.Context(), "inspect", path, "--ir", "mir"), "func kernel0 {", "vfma.f32", "func schedule {")
	wantWords(t, command(t.Context(), "inspect", path, "--ir", "plan"), "#0 = dot_general (arg0) -> float32[1,256] // dense.mlir:3\n")
	wantRefusal(t, `there is no open dimension "n"`, "inspect", path, "--dim", "n=2")
	wantRefusal(t, "wrong shape", "inspect", path, "--shape", "arg0=2x3")
}

func TestInspectListsWhatIsNotSupported(t *testing.T) {
	path := save(t, "m.mlir", `func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %a = stablehlo.custom_call @mine(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %b = stablehlo.custom_call @mine(%a) : (tensor<2xf32>) -> tensor<2xf32>
  %c = stablehlo.negate %b : tensor<2xf32>
  return %c : tensor<2xf32>
}`)
	f := inspected(t, path)
	wantEqual(t, f.Unsupported, []model.Refusal{{Op: "stablehlo.custom_call", Reason: "the target @mine is not supported", Places: []string{path + ":2:8", path + ":3:8"}}})
	wantEqual(t, []any{f.Ops["stablehlo.negate"], f.Inputs[0].DType, f.Outputs[0].Name, f.Program == nil}, []any{1, "float32", "out0", true})
	wantEqual(t, command(t.Context(), "inspect", path, "--asm").Status, exitFailure)
}

const floatInput = `node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }`

func TestNamesCannotActOnATerminal(t *testing.T) {
	path := save(t, "g.pbtxt", floatInput+`node { name: "y\033[2J\302\233" op: "Odd\033]0;" input: "x" }`)
	wantEqual(t, inspected(t, path).Outputs[0].Name, "y\x1b[2J\u009b")
	wantWords(t, command(t.Context(), "inspect", path), `y\x1b[2J\u009b`, `Odd\x1b]0; 1`, "not compiled")
	for _, args := range [][]string{{"inspect"}, {"inspect", "--json"}, {"inspect", "--asm"}, {"run", "--fetch", "y\x1b[2J\u009b"}} {
		if got := command(t.Context(), append(args, path)...); strings.ContainsAny(got.Stdout+got.Stderr, "\x1b\u009b") {
			t.Errorf("%q: got %#v", args, got)
		}
	}
}

func TestInspectFindsCuts(t *testing.T) {
	path := save(t, "g.pbtxt", floatInput+`
node { name: "zero" op: "ZerosLike" input: "x" }
node { name: "one" op: "OnesLike" input: "x" }
node { name: "first" op: "ListDiff" input: "x" input: "zero" }
node { name: "second" op: "ListDiff" input: "first" input: "one" }`)
	f := inspected(t, path, "--shape", "x=4")
	wantEqual(t, []any{len(f.Cuts), f.Cuts[0].Node, f.Cuts[0].Op, f.Program.Programs}, []any{1, "first", "ListDiff", 1})
	f = inspected(t, path, "--input", "x="+saveArray(t, array.From([]float32{1, 0, 2, 3}, 4)))
	wantEqual(t, []any{len(f.Cuts), f.Cuts[1].Node, f.Program.Outputs[0].Shape}, []any{2, "second", []int{2}})
	if f = inspected(t, path); f.Program != nil || !strings.Contains(f.NotCompiled, "--shape x=") {
		t.Errorf("got %+v", f)
	}
}

func TestInspectListsVariables(t *testing.T) {
	wantWords(t, command(t.Context(), "inspect", "testdata/counter.pbtxt", "--fetch", "add", "--init", "init", "--shape", "x=2"), "1 variable\n  total  float32[]  written")
}

func TestInspectRefusesWrongCalls(t *testing.T) {
	for _, flags := range [][]string{{"--ir", "nope"}, {"--isa", "sse"}, {"--json", "--asm"}, {"--dim", "batch=1,2"}, {"--shape", "a=1", "--shape", "a=2"}} {
		wantEqual(t, command(t.Context(), append([]string{"inspect", axpy}, flags...)...).Status, exitUsage)
	}
	wantRefusal(t, "the file is empty", "inspect", save(t, "empty", ""))
}

func TestInspectListsSignatures(t *testing.T) {
	signature := func(name, result string) string {
		return `signature_def { key: "` + name + `" value {
			inputs { key: "in" value { name: "x:0" dtype: DT_FLOAT tensor_shape { dim { size: -1 } dim { size: 3 } } } }
			outputs { key: "out" value { name: "` + result + `:0" dtype: DT_FLOAT tensor_shape { unknown_rank: true } } } } }`
	}
	folder := filepath.Dir(save(t, "saved_model.pbtxt", `meta_graphs { graph_def {`+floatInput+`
		node { name: "e" op: "Exp" input: "x" } node { name: "s" op: "Sin" input: "x" } }`+signature("grow", "e")+signature("wave", "s")+`}`))
	wantWords(t, command(t.Context(), "inspect", folder), "grow (shown)  (in float32[?,3]) -> (out float32[…])\n  wave ", "Exp 1", "no signature serving_default")
	wantWords(t, command(t.Context(), "inspect", folder, "--signature", "wave"), "wave (shown)", "Sin 1")
	wantWords(t, command(t.Context(), "__complete", "run", folder, "--signature", ""), "grow\nwave\n")
	wantRefusal(t, `no signature "other"`, "inspect", folder, "--signature", "other")
}

func TestInspectTellsWhichDimensionsStayOpen(t *testing.T) {
	f := inspected(t, "testdata/open.mlir", "--dim", "batch=20")
	wantEqual(t, []any{len(f.Dimensions), f.Dimensions[0].Length, f.Dimensions[0].fate()}, []any{1, 20, "open up to 32"})
	path := save(t, "g.pbtxt", floatInput+`
node { name: "spread" op: "Diag" input: "x" }`)
	wantWords(t, command(t.Context(), "inspect", path, "--shape", "x=5"), "open dimensions", "pinned by", "spread")
}
