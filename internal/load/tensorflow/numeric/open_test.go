package numeric

import (
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func TestOpenOpsExist(t *testing.T) {
	for op := range opens {
		if !Has(op) {
			t.Errorf("%s is listed as open, but has no rule", op)
		}
	}
}

// The recorded shapes are short of their bounds, so a rule that takes a bound for a length gives other numbers.
func TestOpenOpsAgreeWithTensorFlow(t *testing.T) {
	for i, r := range recordings(t) {
		if Open(r.Op) == 0 {
			continue
		}
		t.Run(r.Op, func(t *testing.T) {
			t.Parallel()
			inputs := ir.Each(r.Inputs, stored.array)
			isSetting := func(a *array.Array) bool {
				return slices.Index(inputs, a) >= Open(r.Op) || a.Rank() == 0 && integers(a)
			}
			m, feeds, err := loadWith(r.node(t), inputs, isSetting, func(a *array.Array) array.Type {
				n := a.Rank()
				if i%3 == 0 { // Only the batch is open.
					n = min(n, 1)
				}
				return array.Type{DType: a.DType, Shape: slices.Concat(ir.Repeat(array.Open, n), a.Shape[n:])}
			})
			var outputs []*array.Array
			if err == nil {
				defer m.Close()
				outputs, err = call(m, feeds, r.Calls)
			}
			if err := r.check(outputs, err); err != nil {
				t.Error(err)
			}
		})
	}
}
