package compiler

import (
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func TestPeakCountsValuesThatAreHeldTogether(t *testing.T) {
	b := ir.NewBuilder()
	x := b.Iota(array.Of(array.Int8, 1000), 0)
	y, z := b.Apply(ir.Neg, x), b.Apply(ir.Not, x)
	f := b.Finish("main", b.Apply(ir.Neg, b.Apply(ir.Clamp, x, y, z)))
	if got := peakBytes(f.Body, map[*ir.Region]float64{}); got != 3000 {
		t.Errorf("the peak is %v bytes, want 3000", got)
	}
}
