package compose

import (
	"errors"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// FuzzEinsum has an operand for each byte of ranks, whose further bits say which axes have length 1.
func FuzzEinsum(f *testing.F) {
	f.Add("ij,jk->ik", []byte{2, 2})
	f.Add("...ii, a...", []byte{3, 6})
	f.Fuzz(func(t *testing.T, spec string, ranks []byte) {
		err := func() (err error) {
			defer fault.Catch(&err)
			b := Builder{Builder: ir.NewBuilder()}
			var operands []*ir.Value
			for _, rank := range ranks[:min(len(ranks), 4)] {
				var shape []int
				for axis := range rank % 4 {
					shape = append(shape, 2-int(rank>>(2+axis)&1))
				}
				operands = append(operands, b.Param(array.Of(array.Float32, shape...)))
			}
			return ir.Verify(b.Finish("main", b.Einsum(spec, operands)))
		}()
		if errors.Is(err, fault.ErrInternal) {
			t.Fatal(err)
		}
	})
}
