package onnx_test

import (
	"io/fs"
	"math"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/onnx"
)

// The cases are from testdata/make_gradients.py. Where PyTorch's gradient is not finite, any will do.
func TestGradientsAgreeWithPyTorch(t *testing.T) {
	type named = map[string]weft.Tensor
	files := readArchive("testdata/gradients.tar.gz")
	for _, folder := range must(fs.ReadDir(files, ".")) {
		name := folder.Name()
		t.Run(name, func(t *testing.T) {
			m := must(onnx.LoadFS(files, name+"/model.onnx"))
			defer m.Close()
			expected := readArrays(files, name+"/expected.npz")
			gradients, err := weft.Jit(func(g *weft.Graph, in named) named {
				return weft.Grad(g, in, func(in named) weft.Tensor { return m.Apply(g, in)["y"].Mul(bridge.Tensor(expected["y"])).Sum() })
			}).Call(t.Context(), readInputs(files, name))
			if err != nil {
				t.Fatal(err)
			}
			for input, gradient := range gradients {
				for i, got := range weft.Data[float32](gradient) {
					want := expected[input].Float(i)
					if !math.IsNaN(want) && !math.IsInf(want, 0) && !expect.Near(float64(got), want, 1e-5+1e-4*math.Abs(want)) {
						t.Errorf("element %d of the gradient of %s is %v, want %v", i, input, got, want)
					}
				}
			}
		})
	}
}
