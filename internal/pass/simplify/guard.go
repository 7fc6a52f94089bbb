package simplify

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// guardUpdates moves a choice between x and some updates of x into those updates, so
// that they cost what they write. It returns nil if the choice is not of that kind.
func (s *simplifier) guardUpdates(pred, x, y *ir.Value) *ir.Value {
	if pred.Len() <= 1 || !pred.Is(ir.Broadcast) || pred.Op.Args[0].Len() != 1 {
		return nil
	}
	switch {
	case s.updates(x, y):
		return s.guarded(s.reshape(pred.Op.Args[0], nil), x, y)
	case s.updates(y, x):
		return s.guarded(s.op(ir.Not, nil, s.reshape(pred.Op.Args[0], nil)), y, x)
	default:
		return nil
	}
}

func unshaped(v *ir.Value) *ir.Value {
	for v.Is(ir.Reshape) {
		v = v.Op.Args[0]
	}
	return v
}

// updates reports whether v comes from base through reshapes and partial writes that nothing else uses.
func (s *simplifier) updates(v, base *ir.Value) bool {
	for ; unshaped(v) != unshaped(base); v = v.Op.Args[0] {
		if facts := s.of(v); facts.shared || facts.scope != s.current() || !v.Is(ir.Reshape) && !v.Is(ir.DynamicUpdateSlice) && !droppable(v) {
			return false
		}
	}
	return true
}

// droppable reports whether v comes from a plain Scatter that an index of -1 would leave undone.
func droppable(v *ir.Value) bool {
	if !v.Is(ir.Scatter) || len(v.Op.Results) != 1 || !v.Op.Args[1].DType.Is(array.Signed) || isEmpty(v.Op.Args[1]) {
		return false
	}
	_, isMonoid := v.Op.Regions[0].Monoid()
	return isMonoid || v.Op.Regions[0].Overwrites()
}

// guarded emits again the updates that lead from base to v, to have effect only if pred, a scalar, holds.
func (s *simplifier) guarded(pred, v, base *ir.Value) *ir.Value {
	if unshaped(v) == unshaped(base) {
		return v
	}
	op := v.Op
	x := s.guarded(pred, op.Args[0], base)
	choose := func(then, otherwise *ir.Value) *ir.Value {
		return s.op(ir.Select, nil, s.splat(pred, then.Shape), then, otherwise)
	}
	switch op.Kind {
	case ir.Reshape:
		return s.reshape(x, v.Shape)
	case ir.DynamicUpdateSlice:
		update, starts := op.Args[1], op.Args[2:]
		return s.op(op.Kind, nil, slices.Concat([]*ir.Value{x, choose(update, s.dynamicSlice(x, update.Shape, starts))}, starts)...)
	}
	s.open(scalarScope)
	params := s.params(op.Regions[0])
	combined := params[1]
	if monoid, ok := op.Regions[0].Monoid(); ok {
		combined = s.op(monoid, nil, params...)
	}
	combiner := s.close([]*ir.Value{combined})
	return s.emit(op.Kind, op.Attr, []*ir.Value{x, choose(op.Args[1], s.integers(op.Args[1].Type, -1)), op.Args[2]}, combiner)[0]
}
