package weft_test

import (
	"fmt"

	"github.com/weft/weft"
)

func ExampleTensor_FFTN() {
	m := weft.From([]float32{1, 2, 3, 4}, 2, 2)
	fmt.Println(m.FFTN().Real())
	fmt.Println(m.FFTN(0).Real())
	// Output:
	// [[10 -2]
	//  [-4  0]]
	// [[ 4  6]
	//  [-2 -2]]
}

func ExampleTensor_IFFTN() {
	spectrum := weft.From([]float32{10, -2, -4, 0}, 2, 2)
	fmt.Println(spectrum.IFFTN().Real())
	// Output:
	// [[1 2]
	//  [3 4]]
}

func ExampleTensor_RFFTN() {
	stripes := weft.From([]float32{1, 0, 1, 0, 1, 0, 1, 0}, 2, 4)
	fmt.Println(stripes.RFFTN().Abs())
	// Output:
	// [[4 0 4]
	//  [0 0 0]]
}

// A product of spectra is a circular convolution. This one moves an image one column to the right.
func ExampleTensor_IRFFTN() {
	image := weft.From([]float32{1, 2, 3, 4, 5, 6, 7, 8}, 2, 4)
	shift := weft.From([]float32{0, 1, 0, 0, 0, 0, 0, 0}, 2, 4)
	fmt.Println(image.RFFTN().Mul(shift.RFFTN()).IRFFTN(4))
	// Output:
	// [[4 1 2 3]
	//  [8 5 6 7]]
}
