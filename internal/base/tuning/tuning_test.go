package tuning

import (
	"testing"

	"github.com/weft/weft/internal/base/isa"
)

func TestSizesFitTheirCaches(t *testing.T) {
	for _, level := range isa.All() {
		p := For(level)
		for name, c := range map[string]struct{ size, cache int }{
			"four GroupBuffers": {4 * p.GroupBuffer, p.L1},
			"StreamedSums":      {p.StreamedSums, p.L1},
			"NearOperand":       {p.Rounding.NearOperand, p.L1},
			"two ProductBlocks": {2 * p.ProductBlock, p.L2},
			"four GroupRows":    {4 * p.GroupRow, p.L2},
			"SweptSmall":        {p.SweptSmall, p.L2},
			"StreamedOperand":   {p.Rounding.StreamedOperand, p.L2},
			"ChainPart":         {p.Rounding.ChainPart, p.L2},

			"64 float32 columns of a WholeSum": {64 * 4 * p.Rounding.WholeSum, p.ProductBlock},
		} {
			if c.size > c.cache {
				t.Errorf("%v: %s needs %d bytes, but there are %d", level, name, c.size, c.cache)
			}
		}
	}
}
