//go:build amd64 || arm64

package onnx_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/onnx"
	"github.com/weft/weft/stablehlo"
)

type named = map[string]weft.Tensor

const (
	side        = 768
	storedBytes = 4 * side * side
)

// square is a matrix whose elements are small integers, so that sums of them are exact.
var square = sync.OnceValue(func() []float32 {
	w := make([]float32, side*side)
	for i := range w {
		w[i] = float32(i % 251)
	}
	return w
})

// loadStored loads y = op(x, w), with w from square, and then spoils the file.
func loadStored(t *testing.T, op string, options ...weft.Option) *weft.Model {
	t.Helper()
	path := save(t, filepath.Join(t.TempDir(), "m.onnx"), model(17, input("x", float32Type, -1, side), output("y"),
		weight("w", float32Type, []int64{side, side}, field(9, bytesOf(square()...))), node(op, "y", of("x", "w"))))
	m := must(onnx.Load(path, options...))
	must(0, os.Remove(save(t, path, []byte("gone"))))
	return m
}

// picking is an x whose product with w is the first rows of w.
func picking(rows int) named {
	x := make([]float32, rows*side)
	for i := range rows {
		x[i*side+i] = 1
	}
	return named{"x": weft.From(x, rows, side)}
}

// collectUntil runs the collector until no more than so many bytes of weights are left.
func collectUntil(t *testing.T, most int) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		if runtime.GC(); weft.ReadMemoryStats().WeightBytes <= most {
			return
		}
		if time.Since(start) > time.Minute {
			t.Fatalf("weights were not freed: %+v", weft.ReadMemoryStats())
		}
	}
}

func TestPackedWeightsComeBackForEveryUse(t *testing.T) {
	m := loadStored(t, "MatMul")
	if got := weft.ReadMemoryStats().WeightBytes; got < storedBytes {
		t.Errorf("only %d bytes are outside the heap", got)
	}
	var calls sync.WaitGroup
	for _, rows := range []int{64, 1, 17, 2} {
		calls.Go(func() {
			if !slices.Equal(weft.Data[float32](must(m.Call(t.Context(), picking(rows)))["y"]), square()[:rows*side]) {
				t.Errorf("%d rows are wrong", rows)
			}
		})
	}
	calls.Wait()
	m.Close()
	var text bytes.Buffer
	must(0, stablehlo.ExportModel(&text, m, picking(1)))
	exported := must(stablehlo.Load(save(t, filepath.Join(t.TempDir(), "m.mlir"), text.Bytes())))
	for _, y := range must(exported.Call(t.Context(), named{exported.Inputs()[0].Name: picking(1)["x"]})) {
		wantElements(t, weft.Data[float32](y), square()[:side]...)
	}
	w := weft.Data[float32](must(m.Weights(picking(1)))["w"])
	collectUntil(t, 0)
	if !slices.Equal(w, square()) {
		t.Error("the weight has not outlived its model")
	}
}

func TestAFunctionKeepsTheWeightsOfAModelThatIsGone(t *testing.T) {
	byDefault, _ := weft.DefaultBackend()
	for _, backend := range []weft.Backend{byDefault, weft.Interpreter} {
		f := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
			return loadStored(t, "Add").Apply(g, named{"x": x})["y"]
		}, weft.WithBackend(backend))
		for range 3 {
			if y := must(f.Call(t.Context(), weft.Zeros(weft.Float32, 1, side))); !slices.Equal(weft.Data[float32](y), square()) {
				t.Errorf("%v: the result is wrong", backend)
			}
			runtime.GC()
		}
	}
	collectUntil(t, 0)
}

func TestTheWeightsOfDroppedModelsDoNotPileUp(t *testing.T) {
	const models = 20
	collectUntil(t, 0)
	path := save(t, filepath.Join(t.TempDir(), "m.onnx"), storing(weight("w", float32Type, []int64{largeWeight}, field(9, make([]byte, 4*largeWeight)))))
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // as under a heap so large that collections are rare
	for range models {
		must(onnx.Load(path))
	}
	for start := time.Now(); weft.ReadMemoryStats().WeightBytes >= models*4*largeWeight; time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("nothing was freed: %+v", weft.ReadMemoryStats())
		}
	}
}
