package tensorflow_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/cmplx"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/npy"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/tensorflow"
)

type named = map[string]weft.Tensor

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// cases holds what testdata/make_cases.py wrote.
func cases(t testing.TB) fs.FS { return openArchive(t, "testdata/cases.zip") }

func openArchive(t testing.TB, path string) fs.FS {
	archive := must(zip.OpenReader(path))
	t.Cleanup(func() { _ = archive.Close() })
	return archive
}

// unpack copies a case's model to a folder of its own.
func unpack(t *testing.T, name string) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "model")
	if err := os.CopyFS(folder, must(fs.Sub(cases(t), name+"/model"))); err != nil {
		t.Fatal(err)
	}
	return folder
}

func tensors(t *testing.T, file string) named {
	t.Helper()
	return tensorsIn(cases(t), file)
}

func tensorsIn(files fs.FS, file string) named {
	all, data := named{}, must(fs.ReadFile(files, file))
	for name, a := range must(npy.ReadArchive(bytes.NewReader(data), int64(len(data)))) {
		all[name] = bridge.Tensor(a)
	}
	return all
}

func wantClose(t *testing.T, name string, got, want weft.Tensor) {
	t.Helper()
	x, y := must(bridge.Array(got)), must(bridge.Array(want))
	if !x.Equal(y.Type) {
		t.Fatalf("%s is %v, want %v", name, x.Type, y.Type)
	}
	for i := range x.Len() {
		near := x.Complex(i) == y.Complex(i) || cmplx.Abs(x.Complex(i)-y.Complex(i)) <= 1e-5+1e-4*cmplx.Abs(y.Complex(i))
		if !near || got.DType() != weft.Float32 && x.Bits(i) != y.Bits(i) {
			t.Fatalf("element %d of %s is %v, want %v", i, name, x.Float(i), y.Float(i))
		}
	}
}

var wantError = expect.Is

func TestAgreesWithTensorFlow(t *testing.T) { runCases(t, cases(t)) }

// description is a folder's case.json.
type description struct {
	Feed    []string
	Fetch   []string
	Calls   int
	Cut     bool
	Refused string // part of the error, if one is expected
	ByRow   bool   `json:"by_row"`
}

func describe(t *testing.T, archive fs.FS, name string) (how description) {
	t.Helper()
	if err := json.Unmarshal(must(fs.ReadFile(archive, name+"/case.json")), &how); err != nil {
		t.Fatal(err)
	}
	return how
}

func (how description) options() []weft.Option {
	if len(how.Fetch) == 0 {
		return nil
	}
	return []weft.Option{tensorflow.WithFeeds(how.Feed...), tensorflow.WithFetches(how.Fetch...), tensorflow.WithInit("init")}
}

// runCases runs each folder of an archive on both back ends.
func runCases(t *testing.T, archive fs.FS) {
	t.Helper()
	for _, entry := range must(fs.ReadDir(archive, ".")) {
		name := entry.Name()
		how := describe(t, archive, name)
		options := how.options()
		for backend, options := range map[string][]weft.Option{"default": options, "interp": append(options, weft.WithBackend(weft.Interpreter))} {
			t.Run(name+"/"+backend, func(t *testing.T) {
				model, err := tensorflow.LoadFS(archive, name+"/model", options...)
				if err == nil {
					defer model.Close()
				}
				in := tensorsIn(archive, name+"/inputs.npz")
				var out named
				for call := 0; call < how.Calls && err == nil; call++ {
					out, err = model.Call(t.Context(), in)
				}
				if err != nil && how.Refused != "" && strings.Contains(err.Error(), how.Refused) {
					return
				}
				if err != nil || how.Refused != "" {
					t.Fatalf("the error is %v, want %q", err, how.Refused)
				}
				for name, want := range tensorsIn(archive, name+"/expected.npz") {
					wantClose(t, name, out[name], want)
				}
				whole := weft.Jit(model.Apply)
				defer whole.Close()
				if _, err := whole.Compile(t.Context(), in); err != nil && !how.Cut {
					t.Fatalf("it is not one program: %v", err)
				} else if err == nil && backend == "default" && how.Calls == 1 && len(model.Vars()) == 0 {
					for name, got := range must(whole.Call(t.Context(), in)) {
						wantClose(t, name+" of the whole program", got, out[name])
					}
				}
			})
		}
	}
}

func TestGradAndVmap(t *testing.T) {
	model := must(tensorflow.Load(unpack(t, "lstm_gradient"), tensorflow.WithFetches("o0")))
	defer model.Close()
	x, want := tensors(t, "lstm_gradient/inputs.npz")["x"], tensors(t, "lstm_gradient/expected.npz")
	gradient := func(g *weft.Graph, x weft.Tensor) weft.Tensor {
		return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return model.Apply(g, named{"x": x})["o0"].Sin().Sum() })
	}
	wantClose(t, "the gradient", must(weft.Jit(gradient).Call(t.Context(), x)), want["o1"])

	// The examples of a batch are independent, so their own gradients make up the batch's.
	each := weft.Jit(func(g *weft.Graph, xs weft.Tensor) weft.Tensor {
		return weft.Vmap(g, xs, func(x weft.Tensor) weft.Tensor { return gradient(g, x.ExpandDims(0)).Squeeze(0) })
	})
	wantClose(t, "the examples' gradients", must(each.Call(t.Context(), x)), want["o1"])
}

func TestGradientOfAVectorizedLoop(t *testing.T) {
	model := must(tensorflow.LoadFS(cases(t), "vectorized_loops/model"))
	defer model.Close()
	in := tensors(t, "vectorized_loops/inputs.npz")
	gradient := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
		return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return model.Apply(g, named{"x": x, "n": in["n"]})["o1"].Sum() })
	})
	// The loop only scales each row.
	want := tensors(t, "vectorized_loops/expected.npz")["o1"].Div(in["x"])
	wantClose(t, "the gradient", must(gradient.Call(t.Context(), in["x"])), want)
}

func TestVariablesAreVars(t *testing.T) {
	model := must(tensorflow.LoadFS(cases(t), "variable_updates/model"))
	defer model.Close()
	in, hits := tensors(t, "variable_updates/inputs.npz"), model.Vars()["hits"]
	hits.Set(weft.Scalar[int32](100))
	must(model.Call(t.Context(), in))
	wantClose(t, "hits", hits.Value(), weft.Scalar[int32](100+1+3))

	in["at"] = weft.From([]int32{2, 5})
	_, err := model.Call(t.Context(), in)
	wantError(t, err, weft.ErrAssertion, "5 is not in [0, 5)")
	wantClose(t, "hits after a failed call", hits.Value(), weft.Scalar[int32](104))

	frozen := must(tensorflow.LoadFS(cases(t), "keras_lstm/model"))
	defer frozen.Close()
	weights := must(frozen.Weights(tensors(t, "keras_lstm/inputs.npz")))
	if len(frozen.Vars()) > 0 || len(weights) != 5 {
		t.Errorf("a model that writes nothing has the Vars %v and the weights %v", frozen.Vars(), weights)
	}
	layers := must(frozen.Layers(tensors(t, "keras_lstm/inputs.npz")))
	if len(layers) != 5 || fmt.Sprint(layers[3]) != "{sequential_1/dense_1/MatMul MatMul [sequential/dense/kernel_1]}" {
		t.Errorf("the layers are %v", layers)
	}
}
