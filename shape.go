package weft

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
)

// Reshape gives the elements other dimensions, of which one may be -1 and is then inferred.
func (t Tensor) Reshape(dims ...int) Tensor {
	return t.openOp("Reshape", func(b builder, x node) node { return b.ReshapeDims(x, open.Consts(dims...)) })
}

// Transpose makes axes[i] the result's axis i. With no axes it reverses them.
func (t Tensor) Transpose(axes ...int) Tensor {
	return t.openOp("Transpose", func(b builder, x node) node { return b.Permute(x, axes) })
}

// MoveAxis moves one axis, and keeps the others in order.
func (t Tensor) MoveAxis(from, to int) Tensor {
	return t.openOp("MoveAxis", func(b builder, x node) node {
		return b.MoveAxis(x, compose.Axis(from, x.Rank()), compose.Axis(to, x.Rank()))
	})
}

// ExpandDims inserts axes of length 1, which become the given axes of the result.
func (t Tensor) ExpandDims(axes ...int) Tensor {
	return t.openOp("ExpandDims", func(b builder, x node) node { return b.ExpandDims(x, axes...) })
}

// Squeeze removes the given axes, which must have length 1; with none, all that have.
func (t Tensor) Squeeze(axes ...int) Tensor {
	return t.openOp("Squeeze", func(b builder, x node) node { return b.Squeeze(x, axes...) })
}

// BroadcastTo repeats t to fill dims, as NumPy's broadcasting does.
func (t Tensor) BroadcastTo(dims ...int) Tensor {
	return t.op("BroadcastTo", func(b builder, x node) node { return b.BroadcastTo(x, dims) })
}

// Reverse reverses the order of the elements along axes; with none, along all.
func (t Tensor) Reverse(axes ...int) Tensor {
	return t.openOp("Reverse", func(b builder, x node) node {
		return b.Op(ir.Reverse, ir.AxisList(compose.AxesOrAll(axes, x.Rank())), x)
	})
}

// Roll moves the elements shift places along an axis. Those that leave one end enter at the other.
func (t Tensor) Roll(axis, shift int) Tensor {
	return t.openOp("Roll", func(b builder, x node) node { return b.Roll(x, axis, shift) })
}

// Slice takes start up to limit along an axis. Negative bounds count from the end.
func (t Tensor) Slice(axis, start, limit int) Tensor {
	return t.openOp("Slice", func(b builder, x node) node { return b.Strided(x, axis, start, limit, 1) })
}

// SliceStep is Slice, but takes only every step-th element.
func (t Tensor) SliceStep(axis, start, limit, step int) Tensor {
	return t.openOp("SliceStep", func(b builder, x node) node { return b.Strided(x, axis, start, limit, step) })
}

// Tril zeroes what lies above a diagonal of the last two axes: 0 is the main one, and 1 the next above.
func (t Tensor) Tril(diagonal int) Tensor {
	return t.openOp("Tril", func(b builder, x node) node { return b.Band(x, ir.LE, diagonal) })
}

// Triu zeroes what lies below a diagonal of the last two axes.
func (t Tensor) Triu(diagonal int) Tensor {
	return t.openOp("Triu", func(b builder, x node) node { return b.Band(x, ir.GE, diagonal) })
}

// Pad adds copies of a scalar before and after the elements along an axis. A negative count removes elements.
func (t Tensor) Pad(axis, before, after int, value Operand) Tensor {
	return applyOpen("Pad", agreeing("Pad", t, value), func(b builder, x []node) node { return b.PadAxis(x[0], axis, before, after, x[1]) })
}

// Split cuts t into equal parts along an axis.
func (t Tensor) Split(axis, parts int) []Tensor {
	return applyAllOpen("Split", valuesOf(t), func(b builder, x []node) []node { return b.Split(x[0], axis, parts) })
}

// Concat joins tensors along one of their axes.
func Concat(axis int, tensors ...Tensor) Tensor {
	return applyOpen("Concat", valuesOf(tensors...), func(b builder, xs []node) node { return b.Join(axis, xs, false) })
}

// Stack joins tensors of one shape along a new axis.
func Stack(axis int, tensors ...Tensor) Tensor {
	return applyOpen("Stack", valuesOf(tensors...), func(b builder, xs []node) node { return b.Join(axis, xs, true) })
}
