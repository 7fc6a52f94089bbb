package stablehlo_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/stablehlo"
)

func TestAConversationGrowsItsStateInPlace(t *testing.T) {
	const text = `func.func @main(%past: tensor<?x1024xf32>, %x: tensor<1x1024xf32>) -> tensor<?x1024xf32> {
		%present = stablehlo.concatenate %past, %x, dim = 0 : (tensor<?x1024xf32>, tensor<1x1024xf32>) -> tensor<?x1024xf32>
		return %present : tensor<?x1024xf32>
	}`
	m, err := stablehlo.LoadFS(fstest.MapFS{"m.mlir": {Data: []byte(text)}}, "m.mlir", weft.OnFallback(func(cause error) error {
		if compiler.NativeUnavailable() != nil {
			return nil
		}
		return cause
	}))
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	past, x := m.Inputs()[0].Name, m.Inputs()[1].Name
	c, err := m.NewConversation(map[string]string{m.Outputs()[0].Name: past}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var want []float32
	for i := range 40 {
		row := slices.Repeat([]float32{float32(i)}, 1024)
		if _, err := c.Call(t.Context(), map[string]weft.Tensor{x: weft.From(row, 1, 1024)}); err != nil {
			t.Fatal(err)
		}
		want = append(want, row...)
	}
	state, err := c.State()
	if err != nil {
		t.Fatal(err)
	}
	if got := weft.Data[float32](state[past]); !slices.Equal(got, want) {
		t.Errorf("the state, of shape %v, is not the rows that were added", state[past].Shape())
	}
}
