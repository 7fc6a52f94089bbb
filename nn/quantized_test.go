package nn_test

import (
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/nn"
)

// exact has rows that are whole multiples of an eighth of their first element, so 4 bits lose nothing.
var (
	exact    = weft.From([]float32{-8, 1, 7, 0, 4, -0.5, 2, 3, 16, 2, -14, 6}, 3, 4)
	fourBits = weft.Quantization{Bits: 4}
)

func TestQuantizedDense(t *testing.T) {
	layer := nn.Dense{Weight: exact.Transpose(), Bias: weft.From([]float32{1, 2, 3})}.Quantize(fourBits)
	x := weft.From([]float32{127, 0.25, 1, -2})
	near(t, "float input", layer.Apply(x), -1007.75, 505.875, 2009.5)
	layer.QuantizeInput = true // The scale is 1, so 0.25 becomes 0.
	near(t, "quantised input", layer.Apply(x), -1008, 506, 2009)

	optimizer := nn.SGD{Rate: 0.5}
	grads := weft.Grad(eager, layer, func(l nn.QuantizedDense) tensor { return l.Apply(x).Sum() })
	layer, _ = nn.Update(optimizer, nn.Start(optimizer, layer), layer, grads)
	near(t, "the trained bias", layer.Bias, 0.5, 1.5, 2.5)
	near(t, "the frozen weight", layer.Weight.Dequantize(), elements(exact)...)
}

func TestQuantizedEmbedding(t *testing.T) {
	layer := nn.Embedding{Table: exact}.Quantize(fourBits)
	lookUp := weft.Jit(layer.Apply)
	rows, err := lookUp.Call(t.Context(), weft.From([]int32{2, 0}, 2, 1))
	if err != nil {
		t.Fatal(err)
	}
	near(t, "the rows", rows, 16, 2, -14, 6, -8, 1, 7, 0)
	_, err = lookUp.Call(t.Context(), weft.From([]int32{3}))
	expect.IsFault(t, err, weft.ErrAssertion)
}
