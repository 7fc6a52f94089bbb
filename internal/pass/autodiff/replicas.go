package autodiff

import (
	"github.com/weft/weft/internal/ir"
)

func init() {
	rules[ir.Replicate] = rule{push: pushMap, pull: pullMap}
	rules[ir.Collective] = rule{jvp: collectiveJVP, transpose: collectiveTranspose}
}

func isLinearCollective(spec ir.CollectiveSpec) bool {
	return !spec.Pattern.Combines() || spec.Monoid == ir.Add
}

func collectiveJVP(s *site) []*ir.Value {
	spec, x, y := s.op.Attr.(ir.CollectiveSpec), s.x[0], s.y[0]
	if isLinearCollective(spec) {
		return one(s.Op(ir.Collective, spec, s.dx[0]))
	}
	if spec.Monoid == ir.Mul {
		s.refuse("it multiplies across replicas: gather the factors, and multiply those")
	}
	if spec.Pattern == ir.ReduceScatter {
		y = s.Op(ir.Collective, spec.As(ir.AllGather), y)
	}
	// Replicas that tie for the extreme share its derivative.
	holds, sum := s.Compare(ir.EQ, x, y), spec.As(spec.Pattern)
	ties := s.Op(ir.Collective, sum, s.Convert(holds, x.DType))
	return one(s.Div(s.Op(ir.Collective, sum, s.Where(holds, s.dx[0], 0)), ties))
}

func collectiveTranspose(s *site, ct *ir.Value) []*ir.Value {
	spec := s.op.Attr.(ir.CollectiveSpec)
	if !isLinearCollective(spec) {
		return nil
	}
	switch spec.Pattern {
	case ir.AllGather:
		spec = spec.As(ir.ReduceScatter)
	case ir.ReduceScatter:
		spec = spec.As(ir.AllGather)
	case ir.Permute:
		spec.Pairs = ir.Each(spec.Pairs, func(pair [2]int) [2]int { return [2]int{pair[1], pair[0]} })
	case ir.FromFirst: // the first members keep the sum, and the others get zeros
		ct, spec = s.Op(ir.Collective, spec.As(ir.AllReduce), ct), spec.As(ir.Permute)
		spec.Pairs = ir.Each(spec.Groups, func(group []int) [2]int { return [2]int{group[0], group[0]} })
	}
	return one(s.Op(ir.Collective, spec, ct))
}

// summedWithin has the replicas of the op add up the cotangents of its captures, the last of grads.
// Their sum then does not pass through a stack of all terms, on every machine.
func (s *site) summedWithin(grads []*ir.Value, captures int) []*ir.Value {
	spec, replicated := s.op.Attr.(ir.ReplicateSpec)
	for i := len(grads) - captures; replicated && i < len(grads); i++ {
		grads[i] = s.Op(ir.Collective, ir.CollectiveSpec{Monoid: ir.Add, Groups: ir.OneGroup(spec.Replicas())}, grads[i])
	}
	return grads
}

// sumOfRows finishes what summedWithin began.
func (s *site) sumOfRows(stack *ir.Value) *ir.Value {
	if s.op.Kind == ir.Replicate {
		return s.Row(stack, 0)
	}
	return s.sum(stack, 0)
}
