package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// across combines the values of the current frame's live lanes.
func (l *lowering) across(op *ir.Op, args []*val) []*val {
	if len(op.Regions) == 0 {
		return []*val{invariant(l.Reduce(ir.Add, l.zeroDead(l.rows(args[0])), 0))}
	}
	if len(l.stackedCaptures(op)) > 0 {
		panic(op.Fault(fault.ErrInvalid, "its region runs once, but uses a value that differs between lanes"))
	}
	body := op.Regions[0]
	values := ir.With(args, 0, invariant(l.Scalar(array.Bool, 1)))
	stacks := ir.Each(values, func(v *val) *ir.Value { return l.byLane(v, args[0], body.Params[0].Len()) })
	return ir.Each(l.Inline(body, stacks), invariant)
}

func (l *lowering) zeroDead(x *ir.Value) *ir.Value {
	switch f := l.frame; {
	case f.mask != nil:
		return l.Apply(ir.Select, l.Broadcast(f.mask, x.Shape, []int{0}), x, l.Full(x.Type, 0))
	case f.count != nil:
		return l.Op(ir.Extent, ir.Axis(0), x, f.count, l.Scalar(x.DType, 0))
	default:
		return x
	}
}

// byLane returns v with each live lane's value in the row of its index, and zeros in the others.
func (l *lowering) byLane(v, index *val, lanes int) *ir.Value {
	if l.frame.count == nil {
		return l.zeroDead(l.rows(v))
	}
	t := array.Of(v.data.DType, prepend(lanes, v.shape())...)
	args := []*ir.Value{l.Full(t, 0), l.dropDead(l.rows(index)), l.rows(v)}
	return l.Emit(ir.Scatter, ir.ScatterSpec{Indexing: byRow(t.Rank()), Unique: true}, args, l.Overwriter(t.DType))[0]
}

// Varying returns a test of whether any of some values can differ between the lanes
// of the map whose region is body. The results of the host calls that shared accepts cannot.
func Varying(body *ir.Region, shared func(*ir.Op) bool) func(values []*ir.Value) bool {
	a := analyse(body, body.Params, shared)
	return func(values []*ir.Value) bool {
		return slices.ContainsFunc(values, func(v *ir.Value) bool { return a.stacked[v] })
	}
}

// Stacked finds the values of a lane's code that can differ between the lanes that compute them, given the parameters that can.
func Stacked(code *ir.Region, params []*ir.Value) map[*ir.Value]bool {
	return analyse(code, params, nil).stacked
}
