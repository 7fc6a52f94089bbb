package weft_test

import (
	"context"
	"fmt"

	"github.com/weft/weft"
)

// Native code has one program for all these lengths. Each lane takes the mean of the elements up to its own.
func ExampleWithOpenAxis() {
	means := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
		sums := x.CumSum(0)
		return weft.Vmap(g, x.Positions(0), func(i weft.Tensor) weft.Tensor {
			return sums.At(i).Div(i.Add(1).Cast(weft.Float32))
		})
	}, weft.WithOpenAxis("length", 0))
	data := []float32{2, 4, 9, 1, 4}
	for n := 3; n <= len(data); n++ {
		fmt.Println(means.Call(context.Background(), weft.From(data[:n])))
	}
	// Output:
	// [2 3 5] <nil>
	// [2 3 5 4] <nil>
	// [2 3 5 4 4] <nil>
}
