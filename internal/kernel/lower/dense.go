package lower

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/kir"
)

// denseCopy returns the nest of an Unpad or a Repad, unless that is known to move nothing.
// Its loops are exact, since the vector may end after its live elements.
// A Repad writes to the root's result, from a corner on.
func denseCopy(op *ir.Op, corner []int) []builder {
	padded, vector := op.Args[0], op.Results[0]
	if op.Kind == ir.Repad {
		padded, vector = vector, padded
	}
	box, lengths, fixed := slices.Clone(padded.Shape), slices.Clone(op.Args[1:]), 1
	for axis, length := range lengths {
		if literal := length.Literal(); literal != nil {
			box[axis], lengths[axis] = min(max(int(literal.Int(0)), 0), box[axis]), nil
			fixed *= box[axis]
		}
	}
	if fixed == 0 || fixed > vector.Len() {
		return nil
	}
	return []builder{func(n *nest) {
		limits := n.denseLimits(box, lengths, vector.Len())
		axes := n.overLimited(box, limits).axes
		flat := n.denseIndex(box, limits, axes)
		n.dense = vector
		if v := n.root.Results[0]; op.Kind == ir.Repad {
			n.store(v, n.point(v.Shape, n.place(cornered(corner, box), axes)).flat, n.load(vector, flat))
			return
		}
		n.covered++ // the loops have their limits
		n.store(vector, flat, n.at(padded, axes))
	}}
}

// denseLimits gives a limit to each axis that has a length. If the box would not fit in room elements, one of them is 0.
func (n *nest) denseLimits(box []int, lengths []*ir.Value, room int) []*kir.Limit {
	limits, count, first := make([]*kir.Limit, len(box)), n.Int(kir.I32, 1), -1
	for axis, length := range slices.Backward(lengths) {
		if length != nil {
			limits[axis], first = &kir.Limit{Length: n.scalar(length), Kind: kir.Exact, Bound: box[axis]}, axis
		}
		count = n.Apply(kir.Mul, count, n.stepsOf(limits[axis], box[axis]))
	}
	if array.Count(box) > room {
		fits := n.Apply(kir.Le, count, n.Int(kir.I32, int64(room)))
		limits[first].Length = n.Apply(kir.Select, fits, limits[first].Length, n.Int(kir.I32, 0))
	}
	return limits
}

// stepsOf is the number of steps, as an I32, that a loop over an axis takes.
func (n *nest) stepsOf(limit *kir.Limit, dim int) *kir.Node {
	if limit == nil {
		return n.Int(kir.I32, int64(dim))
	}
	return n.Apply(kir.MinU, limit.Length, n.Int(kir.I32, int64(dim)))
}

// denseIndex is the place of a point among the live elements of a box. From the last limited axis on, the strides are constant.
func (n *nest) denseIndex(box []int, limits []*kir.Limit, axes []*kir.Index) *kir.Index {
	last := max(len(box)-1, 0)
	for last > 0 && limits[last] == nil {
		last--
	}
	row := n.Int(kir.I32, 0)
	for axis, dim := range box {
		row = n.Apply(kir.Mul, row, n.stepsOf(limits[axis], dim))
		if axis < last {
			row = n.Apply(kir.Add, row, n.Value(kir.I32, axes[axis]))
		}
	}
	return n.Plus(n.point(box[last:], axes[last:]).flat, 1, n.Clamped(row, array.Count(box)-array.Count(box[last:])))
}
