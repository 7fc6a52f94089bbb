package translate

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
)

// maxFolded is the most elements in a step of shape arithmetic.
const maxFolded = 1 << 10

// fold returns v's elements if constants and the inputs' shapes decide them, and otherwise nil.
func (t *translator) fold(v *ir.Value) *array.Array {
	for stack := []*ir.Value{v}; len(stack) > 0; {
		top := stack[len(stack)-1]
		if _, done := t.folded[top]; done {
			stack = stack[:len(stack)-1]
			continue
		}
		before := len(stack)
		for _, source := range t.sources(top) {
			if _, done := t.folded[source]; !done {
				stack = append(stack, source)
			}
		}
		if len(stack) == before {
			t.folded[top] = t.evaluate(top)
		}
	}
	return t.folded[v]
}

// sources lists the values from which v can be folded.
func (t *translator) sources(v *ir.Value) []*ir.Value {
	switch {
	case t.invariant[v] != nil:
		return []*ir.Value{t.invariant[v]}
	case isCheap(v.Op):
		return v.Op.Args
	default:
		return nil
	}
}

// isCheap reports whether op is sure to take little time and to have no effects.
func isCheap(op *ir.Op) bool {
	if op == nil || op.Kind.Has(ir.Effectful) || slices.ContainsFunc(op.Results, func(v *ir.Value) bool { return v.Len() > maxFolded }) {
		return false
	}
	if op.Kind == ir.Reduce {
		_, ok := op.Regions[0].Monoid()
		return ok
	}
	return len(op.Regions) == 0
}

// evaluate computes v, whose sources have been folded.
func (t *translator) evaluate(v *ir.Value) *array.Array {
	if t.invariant[v] != nil {
		return t.folded[t.invariant[v]]
	}
	if !isCheap(v.Op) {
		return nil
	}
	args := make([]*array.Array, len(v.Op.Args))
	for i, arg := range v.Op.Args {
		args[i] = t.folded[arg]
		if args[i] == nil {
			return nil
		}
	}
	return interp.Eval(v.Op, args)[v.Index]
}

// known returns the integers in an operand that decides a shape.
func (s *site) known(v *ir.Value) []int {
	if !v.DType.Is(array.Integer | array.Boolean) {
		s.op.Fail("a shape cannot be computed from %v", v.Type)
	}
	a := s.fold(v)
	if a == nil {
		s.pinBehind(v)
		panic(s.op.Fault(fault.ErrUnsupported, "a shape depends on the values of the inputs, not only on their shapes"))
	}
	ints := make([]int, a.Len())
	for i := range ints {
		ints[i] = s.op.Narrow("a shape", a.Int(i))
	}
	return ints
}

func (s *site) knownScalar(v *ir.Value) int {
	if v.Len() != 1 {
		s.op.Fail("expected a scalar, not %v", v.Type)
	}
	return s.known(v)[0]
}
