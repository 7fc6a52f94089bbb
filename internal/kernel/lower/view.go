package lower

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/kir"
)

// maxIndex is the greatest position along an axis that data may give.
const maxIndex = math.MaxInt32 - 1

// source is the operand of a view, and the point in it that the view shows at a point.
func (n *nest) source(op *ir.Op, at point) (*ir.Value, point) {
	x := op.Args[0]
	axes := make([]*kir.Index, x.Rank())
	switch op.Kind {
	case ir.Reshape:
		return x, n.unflatten(x.Shape, n.Within(at.flat, x.Len()-1))
	case ir.InMemory:
		return x, at
	case ir.Extent:
		n.limit(at.axes[op.Axis()], op.Args[1])
		return x, at
	case ir.Broadcast:
		for axis, from := range op.Attr.(ir.BroadcastSpec).Axes {
			axes[axis] = at.axes[from]
			if x.Shape[axis] == 1 {
				axes[axis] = n.At(0)
			}
		}
	case ir.Transpose:
		axes = ir.Pick(at.axes, ir.Inverse(op.Permutation()))
	case ir.Reverse:
		copy(axes, at.axes)
		for _, axis := range op.Axes() {
			axes[axis] = n.Affine(axes[axis], -1, x.Shape[axis]-1)
		}
	case ir.Slice:
		spec := op.Attr.(ir.SliceSpec)
		for axis := range axes {
			axes[axis] = n.Affine(at.axes[axis], spec.Stride[axis], spec.Start[axis])
		}
	case ir.DynamicSlice:
		axes = n.shifted(at.axes, n.starts(x, op.Attr.(ir.Shape), op.Args[1:]))
	default:
		spec := op.Attr.(ir.GatherSpec)
		axes, _ = n.indexed(spec.Indexing, x, spec.Sizes, op.Args[1], at)
	}
	return x, n.point(x.Shape, axes)
}

// joined is the operand of a Concat that holds a point, which is constant along the axis.
func (n *nest) joined(op *ir.Op, at point) (*ir.Value, point) {
	axis := op.Axis()
	i, parts := at.axes[axis].Const, op.Args
	for i >= parts[0].Shape[axis] {
		i, parts = i-parts[0].Shape[axis], parts[1:]
	}
	return parts[0], n.point(parts[0].Shape, ir.With(at.axes, axis, n.At(i)))
}

func (n *nest) shifted(axes, starts []*kir.Index) []*kir.Index {
	sums := make([]*kir.Index, len(axes))
	for axis := range axes {
		sums[axis] = n.Plus(axes[axis], 1, starts[axis])
	}
	return sums
}

// starts is the corner of a window in x, clamped so that the window fits.
func (n *nest) starts(x *ir.Value, sizes []int, starts []*ir.Value) []*kir.Index {
	corner := make([]*kir.Index, len(starts))
	for axis, start := range starts {
		corner[axis] = n.At(0)
		if x.Shape[axis] > sizes[axis] {
			corner[axis] = n.clamped(n.position(n.scalar(start), start.DType), x.Shape[axis]-sizes[axis])
		}
	}
	return corner
}

// position narrows an integer to a signed I32 that is in range for the same axes.
func (n *nest) position(x *kir.Node, dtype array.DType) *kir.Node {
	most := n.Int(x.Type, math.MaxInt32)
	switch dtype {
	case array.Uint32, array.Uint64:
		x = n.Apply(kir.MinU, x, most)
	case array.Int64:
		x = n.Apply(kir.Max, n.Apply(kir.Min, x, most), n.Int(kir.I64, -1))
	}
	return n.Cast(kir.Convert, kir.I32, x)
}

func (n *nest) clamped(position *kir.Node, most int) *kir.Index {
	if most > maxIndex {
		panic(n.root.Fault(fault.ErrLimit, "data may index an axis of at most %d elements", maxIndex+1))
	}
	return n.Clamped(position, most)
}

// indexed maps a point in the windows of a Gather or Scatter to a point in x,
// with each window moved to fit. It also tells whether none had to move.
func (n *nest) indexed(ix ir.Indexing, x *ir.Value, sizes []int, indices *ir.Value, at point) ([]*kir.Index, *kir.Node) {
	axes, fits := ir.Repeat(n.At(0), x.Rank()), n.Bool(true)
	for i, axis := range ix.SpannedAxes(x.Rank()) {
		axes[axis] = at.axes[ix.WindowAxes[i]]
	}
	for i, axis := range ix.OperandBatchAxes {
		axes[axis] = n.component(ix, indices, at, 0).axes[ix.IndexBatchAxes[i]]
	}
	for i, axis := range ix.IndexedAxes {
		position := n.position(n.element(indices, n.component(ix, indices, at, i)), indices.DType)
		start := n.clamped(position, x.Shape[axis]-sizes[axis])
		axes[axis] = n.Plus(axes[axis], 1, start)
		most := n.Int(kir.I32, int64(x.Shape[axis]-sizes[axis]))
		fits = n.Apply(kir.And, fits, n.Apply(kir.Eq, n.Apply(kir.MinU, position, most), position))
	}
	return axes, fits
}

// component is the point, in the indices, of one component of the index of the window that holds a point.
func (n *nest) component(ix ir.Indexing, indices *ir.Value, at point, i int) point {
	axes := ir.Pick(at.axes, ir.OtherAxes(len(at.axes), ix.WindowAxes))
	if ix.VectorAxis < indices.Rank() {
		axes = slices.Insert(axes, ix.VectorAxis, n.At(i))
	}
	return n.point(indices.Shape, axes)
}
