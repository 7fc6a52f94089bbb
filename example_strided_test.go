package weft_test

import (
	"fmt"
	"image"
	"image/color"

	"github.com/weft/weft"
)

// This reads a matrix that is stored by columns.
func ExampleFromStrided() {
	fmt.Println(weft.Data[int32](weft.FromStrided([]int32{1, 2, 3, 4, 5, 6}, []int{2, 3}, []int{1, 2})))
	// Output: [1 3 5 2 4 6]
}

// This reads the colours of part of an image, without their alpha.
func ExampleFromStrided_image() {
	whole := image.NewNRGBA(image.Rect(0, 0, 8, 8))
	whole.SetNRGBA(3, 5, color.NRGBA{R: 10, G: 20, B: 30, A: 255})
	img := whole.SubImage(image.Rect(2, 4, 5, 6)).(*image.NRGBA)

	pixels := weft.FromStrided(img.Pix, []int{img.Rect.Dy(), img.Rect.Dx(), 3}, []int{img.Stride, 4, 1})
	fmt.Println(pixels.Shape(), pixels.At(1, 1))
	// Output: [2 3 3] [10 20 30]
}
