package weft_test

import (
	"fmt"

	"github.com/weft/weft"
)

func ExampleTensor_Quantize() {
	w := weft.From([]float32{-8, 1.2, 3, 6.9, 4, 2, -1.1, 0}, 2, 4)
	q := w.Quantize(weft.Quantization{Bits: 4, Block: 4})
	fmt.Println(q.Codes.Size(), "bytes of codes, with the scales", q.Scales.Reshape(-1))
	fmt.Println(q.Take(weft.Scalar[int32](0)).Dequantize())
	fmt.Println(q.MatVec(weft.From([]float32{1, 1, 1, 1})))
	// Output:
	// 4 bytes of codes, with the scales [1 -0.5]
	// [-8 1 3 7]
	// [3 5]
}

func ExampleTensor_MatMulInt32() {
	sum := weft.From([]uint8{255, 255}).MatMulInt32(weft.From([]int8{-128, -128}))
	fmt.Println(sum.DType(), sum)
	// Output: int32 -65280
}
