package translate

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// Refused is the kind of the error for a module with ops that are not supported. It is a fault.ErrUnsupported.
type Refused struct {
	Refusals []*fault.Error
	module   *Module
}

func (s *surveyor) refused() *Refused { return &Refused{s.refusals, s.Module} }

func (*Refused) Error() string { return fault.ErrUnsupported.Error() }

func (*Refused) Unwrap() error { return fault.ErrUnsupported }

// Describe gives what the fields of the Module would have been, as far as its types are supported.
func (r *Refused) Describe() (inputs, outputs []array.Type, ops map[string]int) {
	var unsupportedType error
	defer fault.Catch(&unsupportedType)
	ops = r.module.Ops
	inputs = syntax.Leaves(r.module.entry.Regions[0].Params)[len(r.module.bound):]
	return inputs, declaredResults(r.module.entry), ops
}
