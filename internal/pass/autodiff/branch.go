package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

func init() { rules[ir.Case] = rule{push: pushBranch, pull: pullBranch} }

func pushBranch(s *site) (results, tangents []*ir.Value) {
	branches := ir.Each(s.op.Regions, func(r *ir.Region) *ir.Region {
		s.Open()
		return s.Close(s.pushRegion(r, nil, nil)...)
	})
	return s.parted(s.Emit(ir.Case, nil, s.x[:1], branches...))
}

func pullBranch(s *site) ([]*ir.Value, reversal) {
	captures, captured := s.inputs[1:], s.captured()
	joints := ir.Each(s.op.Regions, func(r *ir.Region) *joint {
		j := s.join(s.closed(r), s.active[1:], s.wanted, s.varying(captures), 0, func(op *ir.Op) bool { return s.inMap && worthDeferringInMap(op) })
		// Reading a capture again would make an enclosing loop store all of it.
		j.store(j.whenCheap(ir.Repeat(true, len(captures)), false))
		return j
	})
	results, residuals := s.branches(ir.Each(joints, func(j *joint) []*ir.Value { return j.residuals }),
		func(i int) (common, own []*ir.Value) { return joints[i].forward(s.IR(), captured) })

	summed := make([]bool, len(captures))
	for _, j := range joints {
		for i, changed := range j.summed() {
			summed[i] = summed[i] || changed
		}
	}
	return results, func(cts []*ir.Value, sums *cotangents) {
		seeds := s.filled(only(cts, s.wanted), only(results, s.wanted))
		before, _ := spread(ir.Each(only(captures, summed), sums.take), summed)
		after, operands := s.branches(ir.Each(joints, func(j *joint) []*ir.Value { return j.operands }), func(i int) (common, own []*ir.Value) {
			grads, operands := joints[i].backward(s.IR(), captured, residuals[i], seeds, before)
			return s.filled(only(grads, summed), only(captured, summed)), operands
		})
		sums.addAll(only(captures, summed), after)
		for i, j := range joints {
			sums.addProducts(j.products, captures, ir.Each(operands[i], func(v *ir.Value) *ir.Value { return s.Reshape(v, prepend(1, v.Shape)...) }))
		}
	}
}

// branches emits a Case on the op's selector. Each branch gives the common
// results, and values like owned[i], which are zeros if another branch runs.
func (s *site) branches(owned [][]*ir.Value, body func(i int) (common, own []*ir.Value)) (common []*ir.Value, own [][]*ir.Value) {
	regions := make([]*ir.Region, len(owned))
	for i := range regions {
		s.Open()
		results, own := body(i)
		for k, like := range owned {
			if k == i {
				results = append(results, own...)
			} else {
				results = append(results, s.filled(make([]*ir.Value, len(like)), like)...)
			}
		}
		regions[i] = s.Close(results...)
	}
	common, own = s.Emit(ir.Case, nil, s.x[:1], regions...), make([][]*ir.Value, len(owned))
	for i, like := range slices.Backward(owned) {
		common, own[i] = common[:len(common)-len(like)], common[len(common)-len(like):]
	}
	return common, own
}
