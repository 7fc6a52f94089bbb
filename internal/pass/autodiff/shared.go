package autodiff

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/batch"
)

// A residual leaves a map with a row for each lane. So what the lanes share is never a residual: the backward
// pass computes it again, once for all of them, and within the same branches. It is then still known to be
// shared there, which lets package batch add up the cotangent of a weight without a copy for each lane.
// The same holds for what counts only by its sum over the lanes, as the terms of that cotangent do in a second derivative.

// stackedIn finds the values of a lane's code that differ between lanes, if the parameters that do are known.
func stackedIn(code *ir.Region, varying []bool) map[*ir.Value]bool {
	if varying == nil {
		return nil
	}
	return batch.Stacked(code, only(code.Params, varying))
}

// varying marks the values of the op's function that differ between lanes, or returns nil if that is not known.
func (s *site) varying(values ...[]*ir.Value) []bool {
	if s.stacked == nil {
		return nil
	}
	return ir.Each(slices.Concat(values...), func(v *ir.Value) bool { return s.stacked[v] })
}

// summedIn adds the summed values of a map to those that are known.
func summedIn(s *site) map[*ir.Value]bool {
	summed := map[*ir.Value]bool{}
	maps.Copy(summed, s.totals)
	maps.Copy(summed, batch.Summed(s.fn, s.op))
	return summed
}

// markSummed notes that each of copies is summed if the value that it stands for is.
func (d deriver) markSummed(values, copies []*ir.Value) {
	for i, v := range values {
		if d.totals[v] {
			d.totals[copies[i]] = true
		}
	}
}

// heldByLanes lists the results of an op of the forward pass that are not to be computed again for all lanes at once.
func (j *joint) heldByLanes(op *ir.Op) []*ir.Value {
	if j.stackedValues == nil || op.CrossesLanes() || !repeatable(&ir.Region{Ops: []*ir.Op{op}}) {
		return op.Results
	}
	return slices.DeleteFunc(slices.Clone(op.Results), func(v *ir.Value) bool { return !j.stackedValues[v] || j.summedValues[v] })
}

// bytesPerLane is what a lane holds of the marked parts of a loop's state, with an equal share of those that are held once for all.
func (l *loop) bytesPerLane(kept []bool) (bytes float64) {
	for _, v := range only(l.op.Results, kept) {
		if l.stacked != nil && !l.stacked[v] || l.totals[v] {
			bytes += float64(v.Bytes()) / float64(max(l.lanes, 1))
		} else {
			bytes += float64(v.Bytes())
		}
	}
	return bytes
}
