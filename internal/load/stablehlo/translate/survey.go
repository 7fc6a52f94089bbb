package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// surveyor visits all that the entry function can reach.
type surveyor struct {
	*Module
	extents  map[*syntax.Op]*extent // of functions; nil while one is being visited
	refusals []*fault.Error
	depth    int
	branches int // how many cases enclose the op in hand
}

// extent is the size of a region with its calls inlined.
type extent struct{ ops, depth int }

func (m *Module) survey(file string) {
	s := &surveyor{Module: m, extents: map[*syntax.Op]*extent{}}
	m.Ops = map[string]int{}
	s.function(m.entry)
	switch len(s.refusals) {
	case 0:
		return
	case 1:
		only := *s.refusals[0]
		only.Kind = s.refused()
		panic(&only)
	}
	var lines strings.Builder
	for _, refusal := range s.refusals {
		fmt.Fprintf(&lines, "\n  %v", refusal)
	}
	err := fault.New(s.refused(), "%d operations are not supported:%s", len(s.refusals), &lines)
	err.Pos.File = file
	panic(err)
}

func (s *surveyor) refuse(op *syntax.Op, format string, args ...any) {
	refusal := op.Fault(fault.ErrUnsupported, format, args...)
	if len(s.bound) > 0 && s.branches > 0 {
		s.deferred[op] = refusal
	} else {
		s.refusals = append(s.refusals, refusal)
	}
}

func (s *surveyor) function(f *syntax.Op) extent {
	if known := s.extents[f]; known != nil {
		return *known
	}
	if len(f.Regions) != 1 || len(f.Regions[0].Ops) == 0 {
		f.Fail("@%s has no body", functionName(f))
	}
	s.extents[f] = nil
	s.supportsTypes(f)
	size := s.region(f, f.Regions[0])
	s.extents[f] = &size
	return size
}

func (s *surveyor) region(owner *syntax.Op, r *syntax.Region) (size extent) {
	if len(r.Ops) == 0 || !isTerminator(r.Ops[len(r.Ops)-1]) {
		owner.Fail("a region does not end with a return")
	}
	s.depth++
	if owner.Name == "stablehlo.case" {
		s.branches++
		defer func() { s.branches-- }()
	}
	for _, op := range r.Ops[:len(r.Ops)-1] {
		size.ops++
		s.Ops[op.Name]++
		include := func(inner extent) {
			size.ops, size.depth = size.ops+inner.ops, max(size.depth, inner.depth+1)
			if size.ops > limit.Ops {
				panic(op.Fault(fault.ErrLimit, "with its calls inlined, the program has more than %d operations", limit.Ops))
			}
		}
		if s.supportsOp(op) {
			s.supportsTypes(op)
		}
		if s.depth <= limit.CallDepth {
			for _, inner := range op.Regions {
				include(s.region(op, inner))
			}
			if callee := s.callee(op); callee != nil {
				if known, begun := s.extents[callee]; begun && known == nil {
					op.Fail("@%s is recursive", functionName(callee))
				}
				include(s.function(callee))
			}
		}
		if s.depth+size.depth > limit.CallDepth {
			panic(op.Fault(fault.ErrLimit, "calls and regions nest deeper than %d", limit.CallDepth))
		}
	}
	s.depth--
	return size
}

func isTerminator(op *syntax.Op) bool {
	return op.Name == "func.return" || op.Name == "stablehlo.return" || op.Name == "sdy.return"
}

func (s *surveyor) supportsOp(op *syntax.Op) bool {
	r, known := ruleFor(op)
	switch {
	case isTerminator(op):
		op.Fail("must be the last operation of its region")
	case known:
		s.dynamic = s.dynamic || r.computesShape
		if value, ok := op.Attrs["value"].(*syntax.Dense); ok && value.Missing != "" {
			s.refuse(op, "%s", value.Missing)
			return false
		}
	case op.Name == customCall:
		target := syntax.Get[string](op, "call_target_name")
		s.refuse(op, "the target @%s is not supported%s", target, advice(target))
	default:
		s.refuse(op, "this operation is not supported")
	}
	return known
}

// advice gives the usual cause and cure of a custom call that is refused, if there is one.
func advice(target string) string {
	if !strings.Contains(target, "_python_") || !strings.HasSuffix(target, "_callback") {
		return ""
	}
	return ": it calls back into Python. For Equinox's checks, as in Diffrax, Optimistix and Lineax, export with EQX_ON_ERROR=nan set. " +
		"Otherwise remove jax.debug.print and jax.debug.callback, and replace pure_callback or io_callback by JAX code"
}

// supportsTypes looks at the values that op defines.
func (s *surveyor) supportsTypes(op *syntax.Op) {
	values := slices.Clip(op.Results)
	for _, r := range op.Regions {
		values = append(values, r.Params...)
	}
	for _, v := range values {
		if !v.Type.Supported() {
			s.refuse(op, "the type %v is not supported", v.Type)
			return
		}
	}
	s.dynamic = s.dynamic || slices.ContainsFunc(syntax.Leaves(values), isOpen)
}

func isOpen(t array.Type) bool { return slices.Contains(t.Shape, array.Open) }

// callee returns the function that op applies, if it applies one.
func (m *Module) callee(op *syntax.Op) *syntax.Op {
	r, _ := ruleFor(op)
	if r.callee == "" {
		return nil
	}
	attr := op.Attrs[r.callee]
	if list, ok := attr.(syntax.List); ok && len(list) == 1 {
		attr = list[0]
	}
	name, ok := attr.(string)
	switch {
	case !ok:
		op.Fail("the attribute %s must name a function", r.callee)
	case m.functions[name] == nil:
		op.Fail("@%s is not defined", name)
	}
	return m.functions[name]
}
