package simplify

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func (s *simplifier) branch(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	selector, last := args[0], len(op.Regions)-1
	switch bounds := s.bounds(selector); {
	case last == 0 || bounds.high < 0 || bounds.low >= int64(last):
		return r.Inline(op.Regions[last], nil)
	case bounds.low == bounds.high:
		return r.Inline(op.Regions[bounds.low], nil)
	case last == 1 && selector.Is(ir.Convert) && selector.Op.Args[0].DType == array.Bool:
		selector = selector.Op.Args[0]
	}
	branches := make([]*ir.Region, len(op.Regions))
	for i, old := range op.Regions {
		s.open(branchScope)
		branches[i] = s.close(r.Inline(old, nil))
	}
	results := slices.Clone(s.emit(ir.Case, nil, []*ir.Value{selector}, branches...))
	for i, v := range branches[0].Results {
		if all(branches, func(b *ir.Region) bool { return b.Results[i] == v }) {
			results[i] = v
		}
	}
	return results
}

func (s *simplifier) parallelFor(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	for i, x := range args {
		if boundsLanes(x) && !boundsLanes(op.Args[i]) {
			// Simplifying has laid bare an Extent, which must not stop lanes that used to run.
			args[i] = s.keep(ir.Extent, ir.Axis(0), x, x.Op.Args[1], s.zeros(array.Of(x.DType)))
		}
	}
	s.open(loopScope)
	s.current().inMap = true
	params := s.params(op.Regions[0])
	if lanes := op.Lanes(); lanes > 0 {
		s.of(params[0]).bounds = interval{0, int64(lanes) - 1}
	}
	for i, x := range args {
		s.of(params[i+1]).bounds = s.bounds(x)
		if !isEmpty(x) && x.Is(ir.Broadcast) && !variesAlong(x, 0) {
			params[i+1] = s.reshape(s.slice(x, denseBox(make([]int, x.Rank()), ir.With(x.Shape, 0, 1))), x.Shape[1:])
		}
	}
	return s.emit(ir.ParallelFor, op.Attr, args, s.close(r.Inline(op.Regions[0], params)))
}
