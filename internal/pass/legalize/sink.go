package legalize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// restore transposes x from the order in which it was computed to the program's.
func (l *lowering) restore(x *ir.Value, perm []int) *ir.Value {
	transposed := l.Transpose(x, perm...)
	if transposed != x {
		l.restored[transposed] = true
	}
	return transposed
}

// sink computes op before a restoring Transpose of an operand, so that the
// Transpose meets its inverse at the next Conv. It returns nil if it cannot.
func (l *lowering) sink(op *ir.Op, args []*ir.Value) []*ir.Value {
	if op.Kind == ir.Reshape {
		return l.sinkShuffle(op, args[0])
	}
	at := slices.IndexFunc(args, func(v *ir.Value) bool { return v.Is(ir.Transpose) && l.restored[v] })
	if at < 0 {
		return nil
	}
	perm := args[at].Op.Permutation()
	moved, ok := permuted(op, perm)
	if !ok {
		return nil
	}
	sources := slices.Clone(args)
	for i, v := range args {
		if v.Rank() == len(perm) {
			sources[i] = l.Transpose(v, ir.Inverse(perm)...) // opt cancels it, or folds it into a Broadcast
		}
	}
	if op.Kind == ir.Reduce {
		kept := ir.Pick(perm, ir.OtherAxes(len(perm), op.Axes()))
		order := slices.Sorted(slices.Values(kept))
		for i, axis := range kept {
			kept[i] = slices.Index(order, axis)
		}
		perm = kept
	}
	return []*ir.Value{l.restore(l.lower(moved, sources)[0], perm)}
}

// permuted returns the op that does on an array what op does on its Transpose by perm.
func permuted(op *ir.Op, perm []int) (*ir.Op, bool) {
	if len(op.Regions) > 0 {
		if _, ok := op.Regions[0].Monoid(); !ok {
			return nil, false // Another combiner may depend on the order of its terms.
		}
	}
	inverse := ir.Inverse(perm)
	move := func(lists ...*[]int) {
		for _, list := range lists {
			*list = ir.Pick(*list, inverse)
		}
	}
	moved := *op
	switch op.Kind {
	case ir.Pad:
		spec := op.Attr.(ir.PadSpec)
		move(&spec.Low, &spec.High, &spec.Interior)
		moved.Attr = spec
	case ir.Slice:
		spec := op.Attr.(ir.SliceSpec)
		move(&spec.Start, &spec.Limit, &spec.Stride)
		moved.Attr = spec
	case ir.ReduceWindow:
		w := op.Attr.(ir.Window)
		move(&w.Size, &w.Stride, &w.Low, &w.High, &w.BaseDilation, &w.Dilation)
		moved.Attr = w
	case ir.Concat:
		moved.Attr = ir.Axis(perm[op.Axis()])
	case ir.Extent:
		moved.Attr = ir.Axis(perm[op.Axis()])
		return &moved, len(op.Args) == 3 || op.Axis() > 0 // Another may say how many lanes of a map run.
	case ir.Reduce, ir.Reverse:
		moved.Attr = ir.AxisList(slices.Sorted(slices.Values(ir.Pick(perm, op.Axes()))))
	default:
		return op, op.Kind.Elementwise()
	}
	return &moved, true
}

// sinkShuffle handles a Reshape that ends a shuffle of a restored value: a split of its axes, a Transpose, and a merge.
// That is how features become positions in a transposed convolution. It returns nil for any other Reshape.
func (l *lowering) sinkShuffle(op *ir.Op, shuffled *ir.Value) []*ir.Value {
	if !shuffled.Is(ir.Transpose) || !shuffled.Op.Args[0].Is(ir.Reshape) {
		return nil
	}
	split := shuffled.Op.Args[0]
	restored := split.Op.Args[0]
	isMerged := func(run ir.Run) bool { return len(run.From) > 1 }
	if !l.restored[restored] || slices.ContainsFunc(ir.Runs(restored.Shape, split.Shape), isMerged) {
		return nil
	}
	x, perm := l.reshapeUnder(restored.Op.Args[0], restored.Op.Permutation(), split.Shape)
	x, perm = l.reshapeUnder(x, ir.Pick(perm, shuffled.Op.Permutation()), op.Results[0].Shape)
	return []*ir.Value{l.restore(x, perm)}
}

// reshapeUnder gives a Reshape of the Transpose of x by perm as the Transpose of another value, whose axes keep to the order of x's.
func (l *lowering) reshapeUnder(x *ir.Value, perm, shape []int) (*ir.Value, []int) {
	runs := ir.Runs(ir.Pick(x.Shape, perm), shape)
	slices.SortFunc(runs, func(p, q ir.Run) int { return slices.Max(ir.Pick(perm, p.From)) - slices.Max(ir.Pick(perm, q.From)) })
	var from, to []int
	for _, run := range runs {
		from, to = append(from, ir.Pick(perm, run.From)...), append(to, run.To...)
	}
	from, to = append(ir.OtherAxes(x.Rank(), from), from...), append(ir.OtherAxes(len(shape), to), to...)
	return l.Reshape(l.Transpose(x, from...), ir.Pick(shape, to)...), ir.Inverse(to)
}
