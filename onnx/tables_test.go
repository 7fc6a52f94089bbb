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
