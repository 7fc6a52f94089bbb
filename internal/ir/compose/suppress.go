package compose

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Suppress is greedy non-maximum suppression along the last axis, for each position on the others.
// corners are two opposite corners of each box, (y₁, x₁, y₂, x₂), and broadcast to scores, as do the
// Bool candidates. It gives, on a last axis of length most, the Int32 positions of the boxes that are
// kept, best first, and then -1. A box is dropped if it overlaps a kept one by more than the threshold.
func (b Builder) Suppress(corners [4]*ir.Value, scores, candidates, threshold *ir.Value, most int) *ir.Value {
	overlaps := b.Overlaps(corners, scores.Shape)
	kept, _ := b.Greedy(scores, candidates, most, func(best, scores *ir.Value) (_, _ *ir.Value) {
		return scores, b.Gt(overlaps(best), threshold)
	})
	return kept
}

// Overlaps returns the function that gives the intersection over union of one box, whose
// position is on a last axis of length 1, with each box along that axis. It is 0 for empty boxes.
func (b Builder) Overlaps(corners [4]*ir.Value, shape []int) func(best *ir.Value) *ir.Value {
	var low, high [2]*ir.Value
	for i := range 2 {
		low[i] = b.BroadcastTo(b.Min(corners[i], corners[i+2]), shape)
		high[i] = b.BroadcastTo(b.Max(corners[i], corners[i+2]), shape)
	}
	area := b.Apply(ir.Mul, b.Apply(ir.Sub, high[0], low[0]), b.Apply(ir.Sub, high[1], low[1]))
	return func(best *ir.Value) *ir.Value {
		shared, zero := b.Scalar(area.DType, 1), b.Scalar(area.DType, 0)
		for i := range 2 {
			from, to := b.Max(low[i], b.TakeAlong(low[i], -1, best)), b.Min(high[i], b.TakeAlong(high[i], -1, best))
			shared = b.Mul(shared, b.Max(b.Apply(ir.Sub, to, from), 0))
		}
		overlap := b.Apply(ir.Div, shared, b.Apply(ir.Sub, b.Add(area, b.TakeAlong(area, -1, best)), shared))
		return b.Where(b.Gt(shared, zero), overlap, zero)
	}
}

// Greedy keeps the best of the candidates along the last axis, up to most times. After each, rescore may
// change the scores of the rest and drop some. It gives what Suppress does, and the last score of each box.
func (b Builder) Greedy(scores, candidates *ir.Value, most int, rescore func(best, scores *ir.Value) (_, dropped *ir.Value)) (kept, final *ir.Value) {
	last := scores.Rank() - 1
	b.Lengths().PinAxes("it suppresses boxes for each position on that axis", scores, ir.Axes(last)...)
	kept = b.Full(array.Of(array.Int32, slices.Concat([]int{most}, scores.Shape[:last], []int{1})...), -1)
	if scores.Len() == 0 || most == 0 {
		return b.MoveAxis(b.Squeeze(kept, -1), 0, last), scores
	}
	end := b.While([]*ir.Value{b.Scalar(array.Int32, 0), b.BroadcastLike(candidates, scores), kept, scores},
		func(s []*ir.Value) *ir.Value {
			return b.Apply(ir.And, b.Compare(ir.LT, s[0], b.Scalar(array.Int32, float64(most))), b.Reduce(ir.Or, s[1], ir.Axes(last+1)...))
		},
		func(s []*ir.Value) []*ir.Value {
			alive, scores := s[1], s[3]
			ranked := b.Where(alive, scores, b.Scalar(scores.DType, math.Inf(-1)))
			top := b.Apply(ir.And, alive, b.Eq(ranked, b.ExpandDims(b.Reduce(ir.Max, ranked, last), last)))
			best := b.ExpandDims(b.Reduce(ir.Min, b.Where(top, b.positions(scores, last), b.Scalar(array.Int32, math.MaxInt32)), last), last)
			rest := b.Apply(ir.And, alive, b.Ne(b.positions(scores, last), best))
			changed, dropped := rescore(best, scores)
			if changed != scores {
				scores = b.Apply(ir.Select, rest, changed, scores)
			}
			best = b.Where(b.Eq(best, b.Scalar(array.Int32, math.MaxInt32)), b.Scalar(array.Int32, -1), best)
			return []*ir.Value{b.Add(s[0], 1), b.Apply(ir.And, rest, b.Apply(ir.Not, dropped)), b.SetWindow(s[2], b.ExpandDims(best, 0), s[:1]), scores}
		})
	return b.MoveAxis(b.Squeeze(end[2], -1), 0, last), end[3]
}
