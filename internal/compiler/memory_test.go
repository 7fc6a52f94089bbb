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

// Fused whole into the last product, this sum would keep two arrays of each branch until then.
func TestASumOfLargeResidualBranchesIsTakenAsItGoes(t *testing.T) {
	const rows, width, branches = 4096, 128, 4
	inputs := arrays{small(1, array.Float32, rows, 12)}
	for i := range branches {
		inputs = append(inputs, small(uint64(2+i), array.Float32, 12, width))
	}
	body := func(b *ir.Builder, p values) values {
		var total *ir.Value
		for _, w := range p[1:] {
			x := matmul(b, p[0], w)
			branch := b.Apply(ir.Add, x, matmul(b, b.SliceAxis(x, 1, 0, 12), w))
			if total != nil {
				branch = b.Apply(ir.Add, total, branch)
			}
			total = branch
		}
		return values{total}
	}
	check(t, "branches", inputs, body)
	if e, _ := compiled(t, build(inputs, body), Options{}); e.ScratchBytes() > 4*rows*width*4 {
		t.Errorf("a call needs %d bytes of scratch memory, for arrays of %d", e.ScratchBytes(), rows*width*4)
	}
}
