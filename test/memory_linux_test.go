package test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"
	"testing/fstest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/stablehlo"
)

const packedWidth = 1024

// packedModels gives a maker of models that have run once, and hold 4 MiB of packed weights.
func packedModels(t *testing.T) func() *weft.Model {
	t.Helper()
	if backend, why := weft.DefaultBackend(); backend != weft.Native {
		t.Skip(why)
	}
	matrix := make([]float32, packedWidth*packedWidth)
	matrix[1] = 5
	files := fstest.MapFS{"m": {Data: fmt.Appendf(nil, `func.func @main(%%x: tensor<?x%[1]dxf32>) -> tensor<?x%[1]dxf32> {
  %%w = stablehlo.constant dense<"0x%[2]X"> : tensor<%[1]dx%[1]dxf32>
  %%y = stablehlo.dot_general %%x, %%w, contracting_dims = [1] x [0] : (tensor<?x%[1]dxf32>, tensor<%[1]dx%[1]dxf32>) -> tensor<?x%[1]dxf32>
  return %%y : tensor<?x%[1]dxf32>
}`, packedWidth, array.From(matrix).Data)}}
	return func() *weft.Model {
		m, err := stablehlo.LoadFS(files, "m", weft.WithCacheSize(1))
		if err != nil {
			t.Fatal(err)
		}
		for _, rows := range []int{16, 17} { // The second program outlives the first, whose weights it shares.
			out, err := m.Call(t.Context(), map[string]weft.Tensor{"arg0": weft.Ones(weft.Float32, rows, packedWidth)})
			if err != nil || weft.Data[float32](out["out0"])[1] != 5 {
				t.Fatal(out, err)
			}
		}
		return m
	}
}

func TestCloseFreesMemoryOutsideTheHeapAtOnce(t *testing.T) {
	m := packedModels(t)()
	open := weft.ReadMemoryStats()
	m.Close()
	if closed := weft.ReadMemoryStats(); closed.CodeBytes >= open.CodeBytes || closed.ModelBytes > open.ModelBytes-4<<20 {
		t.Errorf("from %+v to %+v", open, closed)
	}
	runtime.KeepAlive(m)
}

func TestUnclosedModelsDoNotPileUp(t *testing.T) {
	const models = 24
	load := packedModels(t)
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // as under a heap so large that collections are rare
	before := weft.ReadMemoryStats().ModelBytes
	for range models {
		load()
	}
	for start := time.Now(); weft.ReadMemoryStats().ModelBytes-before >= models*4<<20; time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("nothing was freed: %+v", weft.ReadMemoryStats())
		}
	}
}
