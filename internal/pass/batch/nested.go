package batch

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// mapBody batches a map's body for the lanes whose index, params[0], is below all limits.
func (l *lowering) mapBody(body *ir.Region, params, limits []*val) []*val {
	if len(limits) == 0 {
		return l.region(body, params)
	}
	limit := l.rows(limits[0])
	for _, other := range limits[1:] {
		limit = l.Apply(ir.Min, limit, l.rows(other))
	}
	runs := l.Compare(ir.LT, l.rows(params[0]), limit)
	return l.where(runs, ir.Each(body.Results, l.blank), func() []*val { return l.region(body, params) })
}

// nestedMap makes each pair of an outer and an inner lane one lane.
func (l *lowering) nestedMap(op *ir.Op, args []*val) []*val {
	outer, width := l.frame, op.Lanes()
	switch {
	case width == 0:
		return ir.Each(op.Results, l.blank)
	case width > math.MaxInt32/outer.size:
		panic(op.Fault(fault.ErrLimit, "%d maps of %d lanes each are more than 2147483647 lanes", outer.size, width))
	case l.sharesWeights(op):
		return l.laneByLane(op, "it is a map that multiplies by a large array of the outer lane's, which its own lanes share")
	case op.Regions[0].CrossesLanes():
		return l.laneByLane(op, "it is a map within a call, and reduces across its own lanes")
	}
	joined := l.joinedFrame(width)
	params := []*val{{data: joined.columnIDs, home: joined}}
	for _, x := range args {
		if x.stacked() {
			data := l.Reshape(l.rows(x), prepend(joined.size, x.shape()[1:])...)
			params = append(params, &val{data: data, home: joined, bare: true})
		} else {
			params = append(params, &val{data: x.data, home: joined.columns})
		}
	}
	leave := l.open(joined)
	results := l.rowsOf(l.mapBody(op.Regions[0], params, ir.Each(op.LaneLimits(), l.get)))
	leave()
	return ir.Each(results, func(x *ir.Value) *val {
		return l.bare(l.Reshape(x, slices.Concat([]int{outer.size, width}, x.Shape[1:])...))
	})
}

// joinedFrame returns the frame with width lanes for each of the current frame's.
func (l *lowering) joinedFrame(width int) *frame {
	outer := l.frame
	joined := &frame{size: outer.size * width, columns: &frame{size: width}}
	grid := array.Of(array.Int32, outer.size, width)
	joined.ids, joined.columnIDs = l.Reshape(l.Iota(grid, 0), joined.size), l.Reshape(l.Iota(grid, 1), joined.size)
	if outer.mask != nil {
		joined.mask = l.Reshape(l.Broadcast(outer.mask, grid.Shape, []int{0}), joined.size)
	}
	if outer.count != nil {
		joined.count = l.Apply(ir.Mul, outer.count, l.Scalar(array.Int32, float64(width)))
		joined.ids, joined.columnIDs = l.Op(ir.Extent, ir.Axis(0), joined.ids, joined.count), l.Op(ir.Extent, ir.Axis(0), joined.columnIDs, joined.count)
	}
	return joined
}

// sharesWeights reports whether an inner map multiplies by a large array of the
// outer lane's. Joined lanes would each get a copy, so the outer lanes take turns.
func (l *lowering) sharesWeights(op *ir.Op) bool {
	large := slices.DeleteFunc(l.stackedCaptures(op), func(x *ir.Value) bool { return x.Len() < ir.LargeInLane })
	for inner := range op.Regions[0].All() {
		if (inner.Kind == ir.Dot || inner.Kind == ir.Conv) && slices.ContainsFunc(inner.Args, func(x *ir.Value) bool { return slices.Contains(large, x) }) {
			return true
		}
	}
	return false
}
