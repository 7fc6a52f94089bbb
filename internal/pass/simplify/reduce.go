package simplify

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() {
	rules[ir.Cumulative] = func(_ *simplifier, _ ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
		if x := args[0]; x.Shape[attr.(ir.CumulativeSpec).Axis] == 1 {
			return x
		}
		return nil
	}
}

// reduce returns nil unless the Reduce has no terms, or one, or folds into a Dot.
func (s *simplifier) reduce(old *ir.Op, args []*ir.Value, combiner *ir.Region) []*ir.Value {
	x, shape := args[0], old.Results[0].Shape
	if isEmpty(x) {
		results := slices.Clone(args[len(args)/2:])
		for i, initial := range results {
			results[i] = s.splat(initial, shape)
		}
		return results
	}
	if monoid, ok := combiner.Monoid(); ok && x.Len() == array.Count(shape) {
		return []*ir.Value{s.op(monoid, nil, s.splat(args[1], shape), s.reshape(x, shape))}
	} else if monoid == ir.Add && ok && isSplatOf(args[1], 0) {
		if product := s.contractedDot(x, old.Axes()); product != nil {
			return []*ir.Value{product}
		}
	}
	return nil
}

// reduceWindow returns nil unless the window reaches from each element to one end of one axis.
func (s *simplifier) reduceWindow(w ir.Window, args []*ir.Value, combiner *ir.Region) []*ir.Value {
	x := args[0]
	monoid, ok := combiner.Monoid()
	axis, reverse, running := w.Running(x.Shape)
	if !ok || !running || !args[1].IsIdentity(monoid) {
		return nil
	}
	switch {
	case monoid == ir.Add:
		x = s.op(ir.Add, nil, x, s.zeros(x.Type)) // The initial value turns −0 into +0.
	case x.DType.Is(array.Complex):
		return nil
	case x.DType == array.Bool && monoid == ir.And:
		monoid = ir.Min
	case x.DType == array.Bool && monoid == ir.Or:
		monoid = ir.Max
	case monoid != ir.Mul && monoid != ir.Max && monoid != ir.Min:
		return nil
	}
	return []*ir.Value{s.op(ir.Cumulative, ir.CumulativeSpec{Monoid: monoid, Axis: axis, Reverse: reverse}, x)}
}
