package weft

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
)

// withIndices appends to operands the indices of the first one's leading axes. A Go
// integer counts from the end if it is negative, and must be in range.
func withIndices(op string, operands []*trace.Value, indices []Operand) []*trace.Value {
	defer trace.Blame(op)
	target := operands[0]
	if len(indices) > target.Rank() {
		invalid("%d indices are too many for %v", len(indices), target.Type())
	}
	for axis, index := range indices {
		if _, isTensor := index.(Tensor); !isTensor {
			index = position(op, Tensor{target}, axis, compose.Number(index, array.Int64).Int(0))
		}
		operands = append(operands, valueOf(op, index, Int32))
	}
	return operands
}

// position resolves a Go index on an axis of t.
func position(op string, t Tensor, axis int, i int64) Operand {
	if bound := int64(t.v.Bounds().Shape[axis]); !t.v.Dims()[axis].IsConst() && i >= -bound && i < bound {
		return t.openOp(op, func(b builder, x node) node {
			lengths := b.Lengths()
			lengths.AtMost(open.Const(int(max(i+1, -i))), lengths.Dim(x, axis), "the index needs %v elements, but the axis has %v")
			return lengths.Scalar(array.Int32, lengths.FromEnd(open.Const(int(i)), lengths.Dim(x, axis)))
		})
	}
	n := int64(t.v.Dim(op, axis))
	if i < -n || i >= n {
		invalid("index %d is out of range on axis %d of %v", i, axis, t.v.Type())
	}
	return (i + n) % n
}

// At indexes the leading axes, as t[i, j] does in NumPy. An index is a Go int, which
// counts from the end if it is negative, or an integer tensor, whose elements are
// clamped into range (see [CheckIndex]). Index tensors broadcast together, and their
// shape replaces the indexed axes.
func (t Tensor) At(indices ...Operand) Tensor {
	return applyOpen("At", withIndices("At", valuesOf(t), indices), func(b builder, x []node) node { return b.At(x[0], x[1:]) })
}

// SetAt returns t with what At would take replaced by values, which broadcast. Where
// an index repeats the last wins, and one that is out of range writes nothing.
func (t Tensor) SetAt(values Operand, indices ...Operand) Tensor {
	return t.scatter("SetAt", 0, values, indices)
}

// AddAt is like SetAt, but adds. Repeated indices add up.
func (t Tensor) AddAt(values Operand, indices ...Operand) Tensor {
	return t.scatter("AddAt", ir.Add, values, indices)
}

func (t Tensor) scatter(name string, monoid ir.Kind, values Operand, indices []Operand) Tensor {
	return applyOpen(name, withIndices(name, agreeing(name, t, values), indices), func(b builder, x []node) node {
		return b.ScatterAt(monoid, x[0], x[1], x[2:])
	})
}

// Window returns a box of the given sizes whose corner may be known only at run time.
// The corner is clamped so that the box fits. Further axes are taken whole.
func (t Tensor) Window(sizes []int, corner ...Operand) Tensor {
	return applyOpen("Window", withIndices("Window", valuesOf(t), corner), func(b builder, x []node) node {
		for axis, size := range sizes[:min(len(sizes), x[0].Rank())] {
			if size == x[0].Shape[axis] { // It would pass for the whole axis.
				b.Lengths().PinAxes("the window is as long as the bound", x[0], axis)
			}
		}
		return b.Window(x[0], sizes, x[1:])
	})
}

// SetWindow returns t with a box replaced by update, which has t's rank. The corner
// is clamped so that the box fits, and is 0 on further axes.
func (t Tensor) SetWindow(update Tensor, corner ...Operand) Tensor {
	return applyOpen("SetWindow", withIndices("SetWindow", agreeing("SetWindow", t, update), corner), func(b builder, x []node) node {
		return b.SetWindow(x[0], x[1], x[2:])
	})
}

// Take picks along an axis, which the shape of indices replaces. Indices are clamped.
func (t Tensor) Take(axis int, indices Tensor) Tensor {
	return applyOpen("Take", valuesOf(t, indices), func(b builder, x []node) node { return b.Take(x[0], axis, x[1]) })
}

// TakeAlong picks along an axis, separately at each position on the other axes, as
// one does with the result of ArgSort. Indices have t's rank, and are clamped.
func (t Tensor) TakeAlong(axis int, indices Tensor) Tensor {
	return applyOpen("TakeAlong", valuesOf(t, indices), func(b builder, x []node) node { return b.TakeAlong(x[0], axis, x[1]) })
}

// SegmentSum returns n rows, of which row i is the sum of t's rows whose id is i.
// Rows whose id is out of range are dropped.
func (t Tensor) SegmentSum(ids Tensor, n int) Tensor {
	return applyOpen("SegmentSum", valuesOf(t, ids), func(b builder, x []node) node { return b.SegmentSum(x[0], x[1], n) })
}

// OneHot adds to integers a last axis of length n, which is 1 at the position that each names and 0 elsewhere.
func (t Tensor) OneHot(dtype DType, n int) Tensor {
	return t.openOp("OneHot", func(b builder, x node) node { return b.OneHot(x, dtype.checked(), n) })
}
