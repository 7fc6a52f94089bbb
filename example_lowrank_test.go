package weft_test

import (
	"context"
	"fmt"

	"github.com/weft/weft"
)

// The gradient of an adapter is found without the adapted weight. Outside Jit the same op merges the two.
func ExampleTensor_AddLowRank() {
	type adapter struct{ A, B weft.Tensor }
	frozen, x := weft.From([]float32{1, 2, 3, 4}, 2, 2), weft.From([]float32{2, 1})
	lora := adapter{weft.From([]float32{1, -1}, 2, 1), weft.From([]float32{10, 20}, 1, 2)}
	grads, err := weft.Jit(func(g *weft.Graph, lora adapter) adapter {
		return weft.Grad(g, lora, func(l adapter) weft.Tensor { return x.MatMul(frozen.AddLowRank(l.A, l.B)).Sum() })
	}).Call(context.Background(), lora)
	fmt.Println(weft.Data[float32](grads.A), weft.Data[float32](grads.B), err)
	fmt.Println(frozen.AddLowRank(lora.A, lora.B))
	// Output:
	// [60 30] [1 1] <nil>
	// [[ 11  22]
	//  [ -7 -16]]
}
