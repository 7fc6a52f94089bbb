package lower

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/elementwise"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/kir"
)

// denseCopy returns the nest of an Unpad or a Repad, unless that is known to move nothing.
// Its loops are exact, since the vector may end after its live elements.
func denseCopy(op *ir.Op) []builder {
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
		at, flat := n.point(padded.Shape, axes), n.denseIndex(box, limits, axes)
		n.dense = append(n.dense, vector)
		if op.Kind == ir.Repad {
			n.store(padded, at.flat, n.load(vector, flat))
			return
		}
		n.covered++ // the loops have their limits
		n.store(vector, flat, n.element(padded, at))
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

// memoryOf is the value whose memory holds v.
func (l *Lowerer) memoryOf(v *ir.Value) *ir.Value { return cmp.Or(l.Dense[v].Vector, v) }

// locateDense gives the place of an element of a Dense value, and whether it is live. A loop that ends at one of the
// value's lengths needs no test, but must become at least of a kind. If clamps is set, any other index is kept within its length.
func (n *nest) locateDense(d fuse.Dense, shape []int, flat *kir.Index, kind kir.LimitKind, clamps bool) (*kir.Index, *kir.Node) {
	n.dense = append(n.dense, d.Vector)
	axes, limits, isLive := n.unflatten(shape, flat).axes, make([]*kir.Limit, len(shape)), n.Bool(true)
	for axis, length := range d.Lengths {
		if length == nil {
			continue
		}
		limits[axis] = &kir.Limit{Length: n.scalar(length)}
		if v := axes[axis].Below(limits[axis].Length); v != nil {
			v.Limit.Kind = max(v.Limit.Kind, kind)
			continue
		}
		position, steps := n.Value(kir.I32, axes[axis]), n.stepsOf(limits[axis], shape[axis])
		isLive = n.Apply(kir.And, isLive, n.Apply(kir.Lt, position, steps))
		if clamps {
			axes[axis] = n.Clamped(n.Apply(kir.Min, position, n.Apply(kir.Sub, steps, n.Int(kir.I32, 1))), shape[axis]-1)
		}
	}
	return n.denseIndex(shape, limits, axes), isLive
}

// loadDense reads an element of a Dense value, which is 0 if it is not live.
func (n *nest) loadDense(d fuse.Dense, shape []int, flat *kir.Index) *kir.Node {
	// A vector's lanes all load if one does, so each is clamped. The load is made once, or it would leave the second branch.
	at, isLive := n.locateDense(d, shape, flat, kir.Guarded, true)
	key := elementOf{d.Vector, at}
	if n.known[key] == nil {
		n.known[key] = n.If(isLive, func() []*kir.Node { return []*kir.Node{n.load(d.Vector, at)} }, func() []*kir.Node {
			return []*kir.Node{elementwise.Constant(n.Builder, array.New(array.Of(d.Vector.DType)), 0)}
		})[0]
	}
	return n.known[key]
}

// storeDense writes an element of a Dense value, if it is live.
func (n *nest) storeDense(d fuse.Dense, shape []int, flat *kir.Index, x *kir.Node) kir.Store {
	at, isLive := n.locateDense(d, shape, flat, kir.Exact, false)
	s := n.storeOf(d.Vector, at, x)
	if isLive != n.Bool(true) {
		s.When = isLive
	}
	return s
}
