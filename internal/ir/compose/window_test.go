package compose

import (
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func TestSamePaddingGivesAPositionForEachStride(t *testing.T) {
	b := On(ir.NewBuilder())
	for dim := range 8 {
		for stride := 1; stride <= 4; stride++ {
			for size := 1; size <= 5; size++ {
				x := b.Param(array.Of(array.Float32, 1, dim, 1))
				pooled := b.Pool(ir.Add, x, []int{size}, Sliding{Stride: []int{stride}, Same: true})
				if want := (dim + stride - 1) / stride; pooled.Shape[1] != want {
					t.Errorf("a window of %d in strides of %d has %d positions on %d elements, want %d", size, stride, pooled.Shape[1], dim, want)
				}
			}
		}
	}
}
