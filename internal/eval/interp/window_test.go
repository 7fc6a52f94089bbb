package interp_test

import (
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
)

func TestPaddingOfAWindowCostsNothing(t *testing.T) {
	const vast = 1 << 30
	b := ir.NewBuilder()
	x := b.Iota(array.Of(array.Int32, 4), 0)
	w := ir.Window{Size: []int{vast}, Stride: []int{1}, Low: []int{vast}, High: []int{0}, BaseDilation: []int{1}, Dilation: []int{1}}
	f := b.Finish("main", b.Emit(ir.ReduceWindow, w, []*ir.Value{x, b.Scalar(x.DType, 0)}, b.Combiner(ir.Add, x.DType))...)
	got, err := interp.Run(t.Context(), f, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []int64{0, 0, 1, 3, 6} {
		if got[0].Int(i) != want {
			t.Errorf("sum %d is %d, want %d", i, got[0].Int(i), want)
		}
	}
}
