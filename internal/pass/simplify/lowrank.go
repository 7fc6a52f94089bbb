package simplify

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// lowRank is the matrix base + left·right, as a call of an ir.Func.LowRank gives it.
//
// A product with it, or a choice of its rows, is distributed over the sum, which is then usually dead. Autodiff simplifies
// first, so the factors get their gradients without one for the whole matrix. This rounds differently, so only such a call allows it.
type lowRank struct{ base, left, right *ir.Value }

// inlineLowRank emits the sum, and notes its terms.
func (s *simplifier) inlineLowRank(f *ir.Func, args []*ir.Value) []*ir.Value {
	terms := &lowRank{args[0], args[1], args[2]}
	results := s.inline(f, args)
	if sum := results[0]; sum.Is(ir.Add) && sum.ID > terms.base.ID && !isEmpty(terms.left) {
		s.of(sum).lowRank = terms
	}
	return results
}

// termsOf returns the terms of x, if it is such a sum, or one that has been transposed or converted to another float.
func (s *simplifier) termsOf(x *ir.Value) *lowRank {
	if t := s.of(x).lowRank; t != nil && s.visible(t.base) && s.visible(t.left) && s.visible(t.right) {
		return t
	}
	if !x.Is(ir.Transpose) && (!x.Is(ir.Convert) || !x.DType.Is(array.Float) || !x.Op.Args[0].DType.Is(array.Float)) {
		return nil
	}
	t := s.termsOf(x.Op.Args[0])
	if t == nil {
		return nil
	}
	alike := func(v *ir.Value) *ir.Value { return s.op(x.Op.Kind, x.Op.Attr, v) }
	if x.Is(ir.Transpose) {
		return &lowRank{alike(t.base), alike(t.right), alike(t.left)}
	}
	return &lowRank{alike(t.base), alike(t.left), alike(t.right)}
}

// factors returns first the factor that has an axis of the sum, and then the other. A product sums over that axis of each in turn.
func (t *lowRank) factors(axis int) (first, second *ir.Value) {
	if axis == 0 {
		return t.left, t.right
	}
	return t.right, t.left
}

// distributedDot turns x·(base + left·right) into x·base + (x·left)·right, and likewise with the sum on the left.
func (s *simplifier) distributedDot(d ir.DotSpec, x, y *ir.Value) *ir.Value {
	if len(d.LeftBatch) > 0 || len(d.LeftContract) != 1 {
		return nil
	}
	if t := s.termsOf(y); t != nil {
		s.of(x).shared = true
		first, second := t.factors(d.RightContract[0])
		thin := s.op(ir.Dot, d, x, first)
		update := s.op(ir.Dot, ir.DotSpec{LeftContract: []int{thin.Rank() - 1}, RightContract: d.RightContract}, thin, second)
		return s.op(ir.Add, nil, s.op(ir.Dot, d, x, t.base), update)
	}
	if t := s.termsOf(x); t != nil {
		s.of(y).shared = true
		first, second := t.factors(d.LeftContract[0])
		thin := s.op(ir.Dot, d, first, y)
		update := s.op(ir.Dot, ir.DotSpec{LeftContract: d.LeftContract, RightContract: []int{0}}, second, thin)
		return s.op(ir.Add, nil, s.op(ir.Dot, d, t.base, y), update)
	}
	return nil
}

// distributedGather takes whole rows of such a sum, as an embedding does, from the rows of base and of left.
func (s *simplifier) distributedGather(spec ir.GatherSpec, x, indices *ir.Value) *ir.Value {
	last := len(spec.ListAxes(indices.Rank()))
	if x.Rank() != 2 || spec.Sizes[1] != x.Shape[1] || !slices.Equal(spec.IndexedAxes, []int{0}) ||
		!slices.Equal(spec.SpannedAxes(2), []int{1}) || !slices.Equal(spec.WindowAxes, []int{last}) {
		return nil
	}
	t := s.termsOf(x)
	if t == nil {
		return nil
	}
	thin := s.op(ir.Gather, ir.GatherSpec{Indexing: spec.Indexing, Sizes: []int{1, t.left.Shape[1]}}, t.left, indices)
	update := s.op(ir.Dot, ir.DotSpec{LeftContract: []int{last}, RightContract: []int{0}}, thin, t.right)
	return s.op(ir.Add, nil, s.op(ir.Gather, spec, t.base, indices), update)
}
