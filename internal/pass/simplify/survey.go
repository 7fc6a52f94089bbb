package simplify

import (
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/ir"
)

// survey is what simplify must know of a source function before it starts.
type survey struct {
	uses      []uint8 // by ID, counted up to 2
	ops       int     // once calls are inlined
	undefined bool    // an op here or in a callee leaves elements undefined
}

func (s *simplifier) survey(f *ir.Func) *survey {
	if found := s.surveys[f]; found != nil {
		return found
	}
	found := &survey{uses: make([]uint8, f.NumValues)}
	use := func(values []*ir.Value) {
		for _, v := range values {
			found.uses[v.ID] = min(found.uses[v.ID]+1, 2)
		}
	}
	use(f.Body.Results)
	for op := range f.Body.All() {
		use(op.Args)
		for _, r := range op.Regions {
			use(r.Results)
		}
		found.ops++
		found.undefined = found.undefined || op.Kind == ir.Compact || op.Kind == ir.Unpad || op.Kind == ir.Repad || isUnfilledExtent(op)
		if op.Kind == ir.Call {
			callee := s.survey(op.Callee())
			found.undefined = found.undefined || callee.undefined
			found.ops += callee.ops
			if found.ops > limit.Ops {
				panic(op.Fault(fault.ErrLimit, "%s has more than %d ops once its calls are inlined", f.Name, limit.Ops))
			}
		}
	}
	s.surveys[f] = found
	return found
}

func isUnfilledExtent(op *ir.Op) bool { return op.Kind == ir.Extent && len(op.Args) == 2 }

// boundsLanes reports whether v, as an operand of a ParallelFor, says how many lanes run.
func boundsLanes(v *ir.Value) bool {
	return v.Op != nil && isUnfilledExtent(v.Op) && v.Op.Axis() == 0
}
