package batch

import (
	"testing"

	"github.com/weft/weft/internal/ir"
)

func TestEveryOpHasARule(t *testing.T) {
	for _, kind := range ir.Kinds() {
		// These two have no operands, and so are always invariant.
		if needed := kind != ir.Constant && kind != ir.Iota; needed != (rules[kind] != nil) {
			t.Errorf("%v: needs a rule is %v", kind, needed)
		}
	}
}
