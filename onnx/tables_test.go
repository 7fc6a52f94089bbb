package onnx_test

import (
	"io/fs"
	"math"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/onnx"
)

// The cases whose names start with "table" treat each row by itself. So fewer rows, or one for each lane of a map,
// must give the same rows of ONNX Runtime's results, and one program must serve several numbers of rows.
func TestTablesRowByRow(t *testing.T) {
	type named = map[string]weft.Tensor
	files := archivedCases()
	for _, folder := range must(fs.ReadDir(files, ".")) {
		name := folder.Name()
		if !strings.HasPrefix(name, "table") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			m, in := must(onnx.LoadFS(files, name+"/model.onnx")), readInputs(files, name)
			defer m.Close()
			each := func(all named, f func(weft.Tensor) weft.Tensor) named {
				changed := named{}
				for port, x := range all {
					changed[port] = f(x)
				}
				return changed
			}
			wantRows := func(out named, rows int) {
				t.Helper()
				for port, want := range readArrays(files, name+"/expected.npz") {
					got := must(bridge.Array(out[port]))
					if got.Len() != want.Len()/want.Shape[0]*rows {
						t.Fatalf("%s is %v for %d rows of %v", port, got.Type, rows, want.Type)
					}
					for i := range got.Len() {
						if x, y := got.Float(i), want.Float(i); got.Bits(i) != want.Bits(i) && !(math.Abs(x-y) <= 1e-4*(1+math.Abs(y))) {
							t.Fatalf("element %d of %s is %v, want %v", i, port, x, y)
						}
					}
				}
			}
			for _, rows := range []int{2, 3, 0} {
				wantRows(must(m.Call(t.Context(), each(in, func(x weft.Tensor) weft.Tensor { return x.Slice(0, 0, rows) }))), rows)
			}
			if backend, _ := weft.DefaultBackend(); backend == weft.Native && m.Stats().Programs != 2 {
				t.Errorf("it took %d programs, want one for no rows and one for some", m.Stats().Programs)
			}
			mapped := weft.Jit(func(g *weft.Graph, in named) named {
				return weft.Vmap(g, each(in, func(x weft.Tensor) weft.Tensor { return x.ExpandDims(1) }), func(row named) named { return m.Apply(g, row) })
			}, weft.OnFallback(func(cause error) error { return cause }))
			wantRows(must(mapped.Call(t.Context(), in)), in["x0"].Dim(0))
		})
	}
}

// classical is a model of one node of ai.onnx.ml, from x to y.
func classical(x []byte, op string, attributes ...[]byte) []byte {
	const domain = "ai.onnx.ml"
	only := field(1, nodeBody(op, "y", of("x"), attributes...), field(7, domain))
	return append(model(17, x, only, output("y")), field(8, field(1, domain), integers(2, 3))...)
}

func TestCornersOfClassicalOps(t *testing.T) {
	x := input("x", float32Type, -1, 2)
	call := func(data []byte, elements ...float32) []float32 {
		return result(t, must(load(data)), map[string]weft.Tensor{"x": weft.From(elements, 1, 2)})
	}
	wantElements(t, call(classical(x, "Normalizer"), 1, -4), 0.25, -1)

	identity := [][]byte{attribute("coefficients", floats(7, 1, 0, 0, 1)), attribute("targets", integers(3, 2))}
	quantiles := call(classical(x, "LinearRegressor", append(identity, attribute("post_transform", texts(4, "PROBIT")))...), 0.5, 0.975)
	if quantiles[0] != 0 || !(math.Abs(float64(quantiles[1])-1.959964) <= 1e-5) {
		t.Errorf("the quantiles are %v, want 0 and 1.959964", quantiles)
	}
	wantElements(t, call(classical(x, "LinearRegressor", append(identity, attribute("post_transform", texts(4, "SOFTMAX_ZERO")))...), 0, 0), 0.5, 0.5)

	// Each of three classes repeats the leaf's number, as in skl2onnx's decision_leaf.
	leaf := [][]byte{attribute("nodes_modes", texts(9, "LEAF")), attribute("nodes_values", floats(7, 0)), attribute("target_weights", floats(7, 5, 5, 5))}
	for _, name := range []string{"treeids", "nodeids", "featureids", "truenodeids", "falsenodeids"} {
		leaf = append(leaf, attribute("nodes_"+name, integers(8, 0)))
	}
	for _, name := range []string{"treeids", "nodeids", "ids"} {
		leaf = append(leaf, attribute("target_"+name, integers(8, 0, 0, 0)))
	}
	wantElements(t, call(classical(x, "TreeEnsembleRegressor", leaf...), 0, 0), 5)
}

func TestMapsAreMatrices(t *testing.T) {
	maps := field(11, field(1, "x"), field(2, field(5, integers(1, int64Type), field(2, field(1, integers(1, float32Type))))))
	for _, c := range []struct {
		data []byte
		keys []string
	}{
		{classical(maps, "DictVectorizer", attribute("int64_vocabulary", integers(8, 9, -4))), of("9", "-4")},
		{classical(maps, "CastMap", attribute("map_form", texts(4, "SPARSE")), attribute("max_map", integers(3, 2))), of("0", "1")},
		{classical(maps, "CastMap"), nil},
	} {
		m := must(load(c.data))
		wantSame(t, m.Labels("x"), c.keys)
		wantElements(t, result(t, m, map[string]weft.Tensor{"x": weft.From([]float32{1, 2, 3, 4}, 2, 2)}), 1, 2, 3, 4)
	}
	spelled := must(load(classical(maps, "CastMap", attribute("cast_to", texts(4, "TO_STRING")))))
	wantSame(t, weft.Strings(must(spelled.Call(t.Context(), map[string]weft.Tensor{"x": weft.From([]float32{1.5}, 1, 1)}))["y"]), of("1.5"))
	zipped := must(load(classical(input("x", float32Type, -1, 2), "ZipMap", attribute("classlabels_int64s", integers(8, 10, 20)))))
	wantSame(t, zipped.Outputs(), []weft.Port{{Name: "y", DType: weft.Float32, Shape: []int{-1, 2}, DimNames: of("", "")}})
	wantSame(t, zipped.Labels("y"), of("10", "20"))
	_, err := load(classical(input("x", float32Type, 2), "CastMap"))
	wantError(t, err, weft.ErrUnsupported, "a map that is not an input")
}
