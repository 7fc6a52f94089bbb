package tensorflow_test

import (
	"io/fs"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/tensorflow"
)

// mapCases holds a folder of what testdata/make_maps.py wrote.
func mapCases(t *testing.T, folder string) fs.FS {
	return must(fs.Sub(openArchive(t, "testdata/maps.zip"), folder))
}

func TestMapsOverSparseAndRaggedValues(t *testing.T) { runCases(t, mapCases(t, "whole")) }

// Each example has its own number of entries, or its own draws.
func TestSparseRaggedAndRandomOpsUnderVmap(t *testing.T) {
	archive := mapCases(t, "each")
	for _, entry := range must(fs.ReadDir(archive, ".")) {
		t.Run(entry.Name(), func(t *testing.T) {
			model := must(tensorflow.LoadFS(archive, entry.Name()+"/model"))
			defer model.Close()
			each := weft.Jit(func(g *weft.Graph, xs weft.Tensor) named {
				return weft.Vmap(g, xs, func(x weft.Tensor) named {
					out := model.Apply(g, named{"x": x})
					out["grad"] = weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return model.Apply(g, named{"x": x})["o0"].Sin().Sum() })
					return out
				})
			})
			out := must(each.Call(t.Context(), tensorsIn(archive, entry.Name()+"/inputs.npz")["x"]))
			for name, want := range tensorsIn(archive, entry.Name()+"/expected.npz") {
				wantClose(t, name, out[name], want)
			}
		})
	}
}
