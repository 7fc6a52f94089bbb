package open

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/ir"
)

// This file has maps. The parameters of their regions must have been given true shapes, with Declare.

func init() {
	rules[ir.ParallelFor], rules[ir.AcrossLanes] = (*Tracker).parallelFor, (*Tracker).acrossLanes
}

// parallelFor runs as many lanes as its operands have rows. So a map with an open number of lanes needs an operand.
func (t *Tracker) parallelFor(op *ir.Op) []*ir.Value {
	body, lanes := op.Regions[0], Const(op.Lanes())
	if len(op.Args) > 0 {
		lanes = t.Match(op.Args, ir.Each(ir.Axes(len(op.Args)), func(i int) Axis { return Axis{i, 0} })...)
	}
	if lanes.Bound() != op.Lanes() || slices.ContainsFunc(body.Results, t.IsComputed) {
		t.pinOperands(op)
	}
	for i, x := range op.Args {
		if !slices.EqualFunc(t.Dims(x)[1:], t.Dims(body.Params[1+i]), Size.Same) {
			t.pinOperands(op)
		}
	}
	for i, x := range op.Args {
		op.Args[i] = t.masked(x, []Size{lanes}, []int{0})
	}
	results := slices.Clone(t.b.Emit(op.Kind, op.Attr, op.Args, body))
	for i, row := range body.Results {
		results[i] = t.result(results[i], slices.Concat([]Size{lanes}, t.Dims(row)))
	}
	return results
}

// acrossLanes needs no mask for the lanes past the length, since they do not run and so are absent.
func (t *Tracker) acrossLanes(op *ir.Op) []*ir.Value {
	if len(op.Regions) == 0 {
		return t.elementwise(op)
	}
	body := op.Regions[0]
	for i, x := range op.Args {
		if !slices.EqualFunc(t.Dims(x), t.Dims(body.Params[i])[1:], Size.Same) {
			t.pinOperands(op)
		}
	}
	return t.like(op, body.Results)
}

// InChunks is ir.Builder.InChunks for a number of lanes that may be open, and is then more than a chunk.
// All chunks then have one region, and the lanes of the last stop at the length.
func (t *Tracker) InChunks(lanes Size, chunk int, xs []*ir.Value, body func(first *ir.Value, lanes int) *ir.Region) []*ir.Value {
	b, tracking := t.b, t.b.Interceptor
	var rows []*ir.Value
	tracked := func(first *ir.Value, lanes int) *ir.Region {
		b.Interceptor = tracking
		r := body(first, lanes)
		b.Interceptor, rows = nil, r.Results
		return r
	}
	defer t.Suspend()()
	var stacks []*ir.Value
	if lanes.IsConst() {
		stacks = b.InChunks(lanes.Bound(), chunk, xs, tracked)
	} else {
		room := arith.RoundUp(lanes.Bound(), chunk)
		xs = ir.Each(xs, func(x *ir.Value) *ir.Value { return t.fit(x, ir.With(x.Shape, 0, room)) })
		stacks = b.InChunksUpTo(t.length(lanes), chunk, xs, tracked)
	}
	for i, row := range rows {
		if shape := slices.Concat([]Size{lanes}, t.Dims(row)); !AllConst(shape) {
			stacks[i] = t.result(stacks[i], shape)
		}
	}
	return stacks
}
