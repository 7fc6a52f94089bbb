package tensorflow_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/profile"
	"github.com/weft/weft/tensorflow"
)

// vectorised holds what testdata/make_vectorised.py wrote.
func vectorised(t testing.TB) fs.FS { return openArchive(t, "testdata/vectorised.zip") }

func loadVectorised(t *testing.T, name string) (model *weft.Model, in, want named) {
	t.Helper()
	archive := vectorised(t)
	model = must(tensorflow.LoadFS(archive, name+"/model", describe(t, archive, name).options()...))
	t.Cleanup(model.Close)
	return model, tensorsIn(archive, name+"/inputs.npz"), tensorsIn(archive, name+"/expected.npz")
}

func TestVectorisedGraphs(t *testing.T) { runCases(t, vectorised(t)) }

func TestVectorisedRowsAreIndependent(t *testing.T) {
	archive := vectorised(t)
	for _, entry := range must(fs.ReadDir(archive, ".")) {
		if !describe(t, archive, entry.Name()).ByRow {
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			model, in, want := loadVectorised(t, entry.Name())
			for _, picked := range [][]int32{{3}, {1, 1, 1}, {5, 4, 3, 2, 1, 0, 0, 3, 3, 1, 5}} {
				rows := weft.From(picked)
				out := must(model.Call(t.Context(), named{"x": in["x"].At(rows), "n": in["n"].At(rows), "w": in["w"]}))
				for name, y := range want {
					wantClose(t, name, out[name], y.At(rows))
				}
			}
		})
	}
}

// A graph in which pfor has left its traces becomes a map. Any other packs the rows that are left as it is written.
func TestVectorisedLoopsDropFinishedRows(t *testing.T) {
	for name, op := range map[string]string{
		"saved_recurrent": "parallel_for", "v1_recurrent": "parallel_for", "saved_branches": "parallel_for", "saved_array_in_uneven_loop": "parallel_for",
		"frozen_recurrent": "compact", "pruned_recurrent": "compact", "frozen_branches": "compact",
	} {
		model, in, _ := loadVectorised(t, name)
		var text strings.Builder
		if err := profile.Dump(t.Context(), &text, weft.Jit(model.Apply), in, "source"); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(text.String(), op) {
			t.Errorf("%s has no %s", name, op)
		}
	}
}

func TestVectorisedLoopsHaveOneGradientInEachForm(t *testing.T) {
	gradientOfForm := func(form string) named {
		model, in, _ := loadVectorised(t, form+"_recurrent")
		return must(weft.Jit(func(g *weft.Graph, floats named) named {
			return weft.Grad(g, floats, func(floats named) weft.Tensor {
				return model.Apply(g, named{"x": floats["x"], "n": in["n"], "w": floats["w"]})["o1"].Sin().Sum()
			})
		}).Call(t.Context(), named{"x": in["x"], "w": in["w"]}))
	}
	_, in, _ := loadVectorised(t, "saved_recurrent")
	want := must(weft.Jit(func(g *weft.Graph, floats named) named {
		return weft.Grad(g, floats, func(floats named) weft.Tensor {
			loss := weft.Scalar[float32](0)
			for row, trips := range weft.Data[int32](in["n"]) {
				x := floats["x"].At(row)
				h := x
				for i := range int(trips) {
					h = floats["w"].MatMul(h).Add(x).Tanh().Mul(x.At(i % 3))
				}
				loss = loss.Add(h.Sin().Sum())
			}
			return loss
		})
	}).Call(t.Context(), named{"x": in["x"], "w": in["w"]}))
	for _, form := range []string{"saved", "v1", "frozen", "pruned"} {
		for name, got := range gradientOfForm(form) {
			wantClose(t, form+" "+name, got, want[name])
		}
	}
}

func TestGuessedStackSaysWhenItIsFull(t *testing.T) {
	model, in, _ := loadVectorised(t, "v1_jacobian_of_uneven_loop")
	in["n"] = in["n"].Add(200)
	must(model.Call(t.Context(), in))
	_, err := weft.Jit(model.Apply).Call(t.Context(), in)
	wantError(t, err, weft.ErrAssertion, "without maximum_iterations")
}
