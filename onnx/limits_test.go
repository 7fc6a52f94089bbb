package onnx_test

import (
	"errors"
	"math"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/expect"
)

func TestOperandsThatDeclareMuchCostLittle(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("such sizes do not fit an int here")
	}
	x := weight("x", float32Type, []int64{1, 2}, floats(4, 1, 2))
	sizes := func(dims ...int64) []byte {
		return weight("s", int64Type, []int64{int64(len(dims))}, integers(7, dims...))
	}
	for name, graph := range map[string][][]byte{
		"a fill that is never stored": {sizes(250e9), node("ConstantOfShape", "c", of("s")), node("ReduceSum", "y", of("c"))},
		"tables for resizing":         {x, sizes(1<<20, 1<<24), node("Resize", "y", of("x", "", "", "s"), attribute("mode", field(4, "cubic")))},
		"a computed shape":            {x, sizes(1e9), node("Expand", "e", of("s", "s")), node("Reshape", "y", of("x", "e"))},
	} {
		m := must(load(model(17, append(graph, output("y"))...)))
		var err error
		if allocated := allocatedBy(func() { _, err = m.Call(t.Context(), nil) }); !errors.Is(err, weft.ErrLimit) || allocated > 16<<20 {
			t.Errorf("%s: %v, after allocating %d bytes", name, err, allocated)
		}
	}
}

func TestLRNWiderThanItsChannels(t *testing.T) {
	const size = 1 << 30 // With alpha as large, each element is divided by 1 + 1² + 2².
	m := must(load(model(17, weight("x", float32Type, []int64{1, 2, 1}, floats(4, 1, 2)), output("y"),
		node("LRN", "y", of("x"), attribute("size", integers(3, size)), attribute("alpha", floats(2, size)), attribute("beta", floats(2, 1))))))
	for i, got := range result(t, m, nil) {
		if want := float64(i+1) / 6; !expect.Near(float64(got), want, 1e-6) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
