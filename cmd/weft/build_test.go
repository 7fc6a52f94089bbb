package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/load/tensorflow/tfcompile"
	"github.com/weft/weft/internal/testing/aottest"
)

const (
	openBatch = "testdata/open.mlir"
	stateful  = "testdata/tfcompile.pbtxt"

	feedS         = `feed { id { node_name: "s" } shape { dim { size: 2 } } name: "sum" } `
	fetchD        = `fetch { id { node_name: "d" } } `
	fetchNext     = `fetch { id { node_name: "next" } } `
	countVariable = `variable { node_name: "count" shape { dim { size: 2 } } type: DT_FLOAT } `
	scaleVariable = `variable { node_name: "scale" name: "factor" type: DT_FLOAT readonly: true } `
)

// built returns the folder that a build has written.
func built(t *testing.T, args ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "m")
	wantEqual(t, command(t.Context(), slices.Concat([]string{"build", "-o", dir}, args)...), outcome{Stderr: notesOf(args)})
	return dir
}

// fields lists what the comments of a generated package say of its arguments, results and variables.
func fields(t *testing.T, args ...string) (list []string) {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(built(t, args...), "model.go"))
	check(t, err)
	for _, match := range regexp.MustCompile(`// (\w+) is ".*", (\S+)\.`).FindAllStringSubmatch(string(source), -1) {
		list = append(list, match[1]+" "+match[2])
	}
	return list
}

func TestBuildTakesShapesFromFlags(t *testing.T) {
	file := saveArray(t, array.New(array.Of(array.Float32, 5, 3)))
	for flags, shape := range map[string]string{
		"--dim batch=4":                     "[4,3]",
		"--dim batch=8,1..3":                "[1|2|3|8,3]",
		"--shape arg0=2x3 --shape arg0=0x3": "[0|2,3]",
		"--input arg0=" + file:              "[5,3]",
		"--shape arg0=7x2x3 --vmap arg0":    "[7,2,3]",
	} {
		wantEqual(t, fields(t, append(strings.Fields(flags), openBatch)...), []string{"Arg0 float32" + shape, "Out0 float32" + shape})
	}
	wantEqual(t, fields(t, axpy, "--grad", "arg1")[3:], []string{"GradArg1 float32[3]"})

	dir := filepath.Join(t.TempDir(), "m")
	for flags, words := range map[string]string{
		"":                                  "float32[?,3], with an open dimension: give its size with --dim batch=1",
		"--dim rows=2":                      `no open dimension "rows"; those left open are ["batch"]`,
		"--shape arg0=2x4":                  "wrong shape",
		"--shape arg1=2x3":                  `unknown input "arg1"`,
		"--shape arg0=2x3 --shape arg0=2x3": "same shapes",
		"--dim batch=1 --variable w":        `no variable "w"`,
	} {
		wantRefusal(t, words, append([]string{"build", openBatch, "-o", dir}, strings.Fields(flags)...)...)
	}
	for _, flags := range []string{"--lang rust", "--shape arg0", "--shape arg0=-1x3", "--dim batch=3..1", "--target plan9/amd64", "--package a-b", "-o="} {
		if got := command(t.Context(), append([]string{"build", axpy, "-o", dir}, strings.Fields(flags)...)...); got.Status != exitUsage {
			t.Errorf("%s: got %+v, want a usage error", flags, got)
		}
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("a refused build has made its folder")
	}
}

func TestBuildTakesRanges(t *testing.T) {
	const models = "../../aot/testdata/"
	wantEqual(t, fields(t, models+"encoder.onnx", "--dim", "batch=1,8", "--dim", "length=2..512,1000", "--target", "linux/amd64/avx2"),
		[]string{"X float32[batch,length,4]", "Mixed float32[batch,length,4]", "Mean float32[batch,4]", "Head float32[batch,?,4]"})
	wantEqual(t, fields(t, models+"positive.onnx", "--dim", "n=3,8"), []string{"X float32[3|8]", "Places int64[1,?]", "Values float32[?]"})

	dir := filepath.Join(t.TempDir(), "m")
	sizesOf := func(flags ...string) (names []string, notes string) {
		got := command(t.Context(), append([]string{"build", "-o", dir, "--target", "linux/amd64/avx2"}, flags...)...)
		source, err := os.ReadFile(filepath.Join(dir, "model.go"))
		check(t, err)
		return regexp.MustCompile(`Size\w+ +Size = \d+`).FindAllString(string(source), -1), got.Stderr
	}
	// A program that was written against a list compiles against the range.
	listed, _ := sizesOf(models+"encoder.onnx", "--dim", "length=2,3,4", "--dim", "batch=1,2")
	ranged, notes := sizesOf(models+"encoder.onnx", "--dim", "length=2..4", "--dim", "batch=1,2")
	wantEqual(t, []any{ranged, len(ranged), notes}, []any{listed, 6, ""})

	_, notes = sizesOf(models+"pinned.onnx", "--dim", "n=2..5")
	wantEqual(t, notes, `weft: note: dimension "n" is pinned, and has code for each length: node "y": DFT: it needs fixed lengths`+"\n")
	ranged, notes = sizesOf(models+"encoder.onnx", "--dim", "length=2..4", "--dim", "batch=1", "--grad", "x")
	if len(ranged) != 3 || !strings.Contains(notes, "each length in a range has code of its own") {
		t.Errorf("with --grad the sizes are %q, and the notes %q", ranged, notes)
	}
	wantRefusal(t, "over 256 sizes: with --vmap, --grad", "build", models+"positive.onnx", "--dim", "n=1..300", "--grad", "x", "-o", dir)
	wantRefusal(t, `"y": Range: cannot be compiled ahead of time`, "build", models+"unbounded.onnx", "-o", dir)
}

func TestBuildOrdersAnyModelAsItsConfigurationDoes(t *testing.T) {
	path := save(t, "config", `
		feed { id { node_name: "arg2" } shape { dim { size: 3 } } name: "y" }
		feed { id { node_name: "arg0" } name: "a" type: DT_FLOAT }
		feed { id { node_name: "arg1" } shape { dim { size: -1 } } }
		fetch { id { node_name: "out1" } name: "total" shape {} }`)
	wantEqual(t, fields(t, axpy, "--config", path), []string{"Y int32[3]", "A float32[]", "Arg1 float32[3]", "Total float32[]"})
	wantEqual(t, command(t.Context(), "build", axpy, "--list-fetches"), outcome{Stdout: "out0\nout1\n"})
}

func TestBuildFromAGraphDef(t *testing.T) {
	wantEqual(t, fields(t, stateful, "--fetch", "d", "--shape", "s=4"), []string{"S float32[4]", "D float32[4]"})
	wantEqual(t, fields(t, stateful, "--fetch", "seven"), []string{"Seven float32[]"})
	frozen := []string{stateful, "--fetch", "read_scale", "--init", "init"}
	wantEqual(t, fields(t, frozen...), []string{"ReadScale float32[]"})
	wantEqual(t, fields(t, append(frozen, "--variable", "scale")...), []string{"ReadScale float32[]", "Scale float32[]"})
	wantEqual(t, fields(t, stateful, "--fetch", "places"), []string{"Flags bool[3]", "Places int64[?,1]"})
	if got := command(t.Context(), "build", stateful, "--fetch", "strange", "-o", filepath.Join(t.TempDir(), "m")); !strings.Contains(got.Stderr, "NoSuchOp") {
		t.Errorf("an unsupported op gave %+v", got)
	}
}

func TestBuildFollowsTfcompilesConfiguration(t *testing.T) {
	text := feedS + fetchNext + fetchD + `fetch { id { node_name: "d" } name: "again" } fetch { id { node_name: "s" } }` + scaleVariable + countVariable
	var message tfcompile.Config
	check(t, prototext.Unmarshal([]byte(text), &message))
	binary, err := proto.Marshal(&message)
	check(t, err)
	for _, content := range []string{text, string(binary)} {
		wantEqual(t, fields(t, stateful, "--config", save(t, "config", content)), []string{
			"Sum float32[2]", "Next float32[2]", "D float32[2]", "Again float32[2]", "S float32[2]", "Factor float32[]", "Count float32[2]",
		})
	}

	if _, err := exec.LookPath("gcc"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs Linux and gcc to run the program")
	} else if _, err := isa.Best(); err != nil {
		t.Skip(err)
	}
	m := aottest.Module{Dir: built(t, stateful, "--config", save(t, "config", text), "--lang", "c", "--target", "linux/"+runtime.GOARCH)}
	check(t, m.Write("main.c", []byte(`#include "m.h"
		int main(void) {
			m_model *m = m_new();
			m_arg_sum(m)[1] = 3, *m_var_factor(m) = 10, m_var_count(m)[1] = 1;
			if (m_run(m) || m_run(m)) return 1;
			printf("%g %g %g %g %g", m_result_next(m)[1], m_result_d(m)[1], m_result_again(m)[1], m_result_s(m)[1], m_var_count(m)[1]);
		}`)))
	_, err = m.Run(t.Context(), nil, "gcc", "main.c", "m.o", "-o", "main")
	check(t, err)
	printed, err := m.Run(t.Context(), nil, "./main")
	check(t, err)
	wantEqual(t, printed, "121 6 6 3 121")
}

func TestBuildRefusesAWrongConfiguration(t *testing.T) {
	named := func(names ...string) (text string) {
		for _, name := range names {
			text += `fetch { id { node_name: "d" } name: "` + name + `" } `
		}
		return text
	}
	for words, text := range map[string]string{
		"no tfcompile configuration":        "fetch { idd {} }",
		"at least one fetch":                feedS,
		"fetch 0 has an empty node_name":    "fetch {}",
		"negative output_index":             `fetch { id { node_name: "d" output_index: -1 } }`,
		"nowhere":                           feedS + `fetch { id { node_name: "nowhere" } }`,
		"output":                            feedS + `fetch { id { node_name: "d" output_index: 1 } }`,
		"--dim batch=1":                     `feed { id { node_name: "s" } shape { dim { size: -1 } } }` + fetchD,
		`"y" is needed, but is not among`:   `feed { id { node_name: "x" } shape { dim { size: 2 } } }` + fetchD,
		`feed "s" is listed twice`:          feedS + feedS + fetchD,
		`feed "s" is declared as int32[]`:   `feed { id { node_name: "s" } type: DT_INT32 }` + fetchD,
		`"x" is repeated`:                   feedS + named("x", "x"),
		`"a-b" is no identifier`:            feedS + named("a-b"),
		`"x" and "x_data" collide`:          feedS + named("x", "x_data"),
		"as float32[3], but is float32[2]":  feedS + `fetch { id { node_name: "d" } shape { dim { size: 3 } } }`,
		`"count" is used, but not listed`:   feedS + fetchNext + scaleVariable,
		`"scale" is used, but not listed`:   feedS + fetchNext + countVariable,
		`"count" is readonly, but`:          feedS + fetchNext + scaleVariable + strings.Replace(countVariable, "type", "readonly: true type", 1),
		`"scale" is never written`:          feedS + fetchNext + countVariable + strings.Replace(scaleVariable, "true", "false", 1),
		`the results use no variable "nil"`: feedS + fetchD + `variable { node_name: "nil" }`,
	} {
		wantRefusal(t, words, "build", stateful, "--config", save(t, "config", text), "-o", filepath.Join(t.TempDir(), "m"))
	}
}
