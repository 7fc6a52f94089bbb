package dataflow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// CommonRow gives the row that a matrix of integers repeats, if that follows from constants and given lengths. Otherwise it is nil.
// A vectorised graph computes the shape of each example so, from data that then turns out not to matter.
func (c *Context) CommonRow(x *ir.Value) []open.Size {
	t := c.t
	if !c.opens || x.Rank() != 2 || x.Shape[1] > array.MaxRank || !x.Is(ir.Select) && !x.Is(ir.Extent) || !x.DType.Is(array.Signed) || !c.Dim(x, 1).IsConst() {
		return nil
	}
	if hasRows, _ := t.lengths.Less(open.Size{}, c.Dim(x, 0)); !hasRows {
		return nil
	}
	resume := t.lengths.Suspend()
	row := t.anyRow(x, mostFollowed)
	resume()
	if !t.lengths.HasSizes(row) || slices.ContainsFunc(t.lengths.Sizes(row), open.Size.IsComputed) {
		return nil
	}
	return t.lengths.Sizes(row)
}

// mostFollowed bounds the depth of the ops that anyRow follows.
const mostFollowed = 12

// anyRow emits x with a single row, which stands for any of them. What may differ between rows is made unknown.
func (t *tracer) anyRow(x *ir.Value, depth int) *ir.Value {
	op, shape := x.Op, ir.With(x.Shape, 0, 1)
	rows := func() []*ir.Value {
		return ir.Each(op.Args, func(arg *ir.Value) *ir.Value { return t.anyRow(arg, depth-1) })
	}
	switch {
	case x.Shape[0] == 1:
		return x
	case op == nil || depth == 0:
	case op.Kind.Elementwise(), op.Kind == ir.Concat && op.Axis() != 0:
		return t.Op(op.Kind, op.Attr, rows()...)
	case op.Kind == ir.Extent && op.Axis() == 0:
		return t.anyRow(op.Args[0], depth-1)
	case op.Kind == ir.Reshape && op.Args[0].Rank() > 0 && op.Args[0].Shape[0] == x.Shape[0]:
		return t.Reshape(rows()[0], shape...)
	case op.Kind == ir.Broadcast:
		axes, operand := op.Attr.(ir.BroadcastSpec).Axes, op.Args[0]
		if from := slices.Index(axes, 0); from < 0 || operand.Shape[from] == 1 {
			return t.Broadcast(operand, shape, axes)
		}
	}
	return t.distinct(t.Full(array.Of(x.DType, shape...), 0))
}
