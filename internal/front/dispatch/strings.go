package dispatch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/run/text"
)

// checkStrings refuses a program that would take handles out of the call whose table they belong to.
func (p *program[Out]) checkStrings() error {
	if slices.ContainsFunc(p.slots, func(s variable.Slot) bool { return s.DType == array.String }) {
		return fault.New(fault.ErrUnsupported, "a variable cannot hold strings")
	}
	for op := range p.traced.Body.WithCallees() {
		if op.Kind == ir.Replicate {
			return op.Fault(fault.ErrUnsupported, "a function with strings cannot have replicas")
		}
	}
	return nil
}

// spell replaces the results that hold handles.
func (o *outputs) spell(table *text.Table) {
	for i, v := range o.values {
		if v.DType() == array.String {
			o.values[i] = trace.Concrete(table.Spell(v.Array()))
		}
	}
}
