package interp_test

import (
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
)

func TestAViewOutlivesTheLastUseOfItsOperand(t *testing.T) {
	for kind, attr := range map[ir.Kind]ir.Attr{ir.Reshape: ir.Shape{2}, ir.Bitcast: ir.ElementType(array.Int32), ir.Barrier: nil} {
		b := ir.NewBuilder()
		x := b.Apply(ir.Neg, b.Param(array.Of(array.Int32, 2)))
		view := b.Op(kind, attr, x)
		results, err := interp.Run(t.Context(), b.Finish("", view, b.Apply(ir.Neg, x)), []*array.Array{array.From([]int32{1, 2}, 2)})
		if err != nil {
			t.Fatal(err)
		}
		if got := array.View[int32](results[0]); !slices.Equal(got, []int32{-1, -2}) {
			t.Errorf("%v gives %v, want [-1 -2]", kind, got)
		}
	}
}
