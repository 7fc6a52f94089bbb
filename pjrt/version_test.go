package pjrt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func TestVersionsOfStableHLO(t *testing.T) {
	b := ir.NewBuilder()
	f := b.Finish("main", b.Apply(ir.Tan, b.Param(array.Of(array.Float32))))
	for _, test := range []struct {
		minimum, current []int64
		want             string
	}{
		{nil, nil, "<nil>"},
		{[]int64{0, 9, 0}, []int64{1, 4, 0}, "<nil>"},
		{[]int64{1, 2, 0}, []int64{2, 0, 0}, "<nil>"},
		{[]int64{0, 9, 0}, []int64{1, 3, 9}, "tan: needs StableHLO 1.4.0, and the plugin reads up to 1.3.9"},
		{[]int64{0, 9, 0}, []int64{0, 19, 4}, "up to version 0.19.4"},
		{[]int64{2, 0, 0}, []int64{2, 1, 0}, "from version 2.0.0"},
	} {
		attributes := map[string]any{"stablehlo_minimum_version": test.minimum, "stablehlo_current_version": test.current}
		err := checkStableHLO(attributes)
		if err == nil {
			err = checkOps(attributes, f)
		}
		if !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("for %v to %v got %v, want %s", test.minimum, test.current, err, test.want)
		}
	}
}
