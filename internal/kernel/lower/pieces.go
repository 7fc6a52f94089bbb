package lower

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/kir"
)

// box is a part of an array: along each axis, size elements from start on, step apart.
type box struct{ start, size, step []int }

func whole(shape []int) box { return cornered(make([]int, len(shape)), shape) }

func cornered(start, size []int) box { return box{start, size, ir.Repeat(1, len(size))} }

func (n *nest) place(b box, axes []*kir.Index) []*kir.Index {
	placed := make([]*kir.Index, len(axes))
	for axis := range axes {
		placed[axis] = n.Affine(axes[axis], b.step[axis], b.start[axis])
	}
	return placed
}

// neededOf gives the limits of a box of the root's result.
func (n *nest) neededOf(b box) []*kir.Limit {
	limits := n.needed(n.root.Results[0].Shape)
	for axis, limit := range limits {
		limits[axis] = limit.Then(kir.Map{Scale: 1, Offset: -b.start[axis], Divisor: b.step[axis]})
	}
	return limits
}

// piece writes a box of the root's result. value is given the point in the box and that in the result.
func piece(b box, value func(n *nest, inner []*kir.Index, outer point) *kir.Node) []builder {
	if array.Count(b.size) == 0 {
		return nil
	}
	return []builder{func(n *nest) {
		v, inner := n.root.Results[0], n.overLimited(b.size, n.neededOf(b)).axes
		outer := n.point(v.Shape, n.place(b, inner))
		n.store(v, outer.flat, value(n, inner, outer))
	}}
}

// border writes all of a shape but a box whose steps are 1.
func border(shape []int, hole box, value func(n *nest, inner []*kir.Index, outer point) *kir.Node) []builder {
	var builders []builder
	rest := whole(shape)
	for axis, dim := range shape {
		end := hole.start[axis] + hole.size[axis]
		for _, span := range [2][2]int{{0, hole.start[axis]}, {end, dim - end}} {
			builders = append(builders, piece(box{ir.With(rest.start, axis, span[0]), ir.With(rest.size, axis, span[1]), rest.step}, value)...)
		}
		rest = box{ir.With(rest.start, axis, hole.start[axis]), ir.With(rest.size, axis, hole.size[axis]), rest.step}
	}
	return builders
}

// boxOf is where an operand of a Concat lies in its result.
func boxOf(part fuse.Part) box {
	b, axis := whole(part.Value().Shape), part.Op.Axis()
	for _, x := range part.Op.Args[:part.Operand] {
		b.start[axis] += x.Shape[axis]
	}
	return b
}

// pieces lists the nests that write a Concat, Pad or DynamicUpdateSlice part by part.
func (l *Lowerer) pieces(op *ir.Op) []builder {
	from := func(x *ir.Value) func(*nest, []*kir.Index, point) *kir.Node {
		return func(n *nest, inner []*kir.Index, _ point) *kir.Node { return n.at(x, inner) }
	}
	switch op.Kind {
	case ir.Concat:
		var builders []builder
		for i, x := range op.Args {
			part := fuse.Part{Op: op, Operand: i}
			builders = append(builders, l.withSiblings(part, piece(boxOf(part), from(x))...)...)
		}
		return builders
	case ir.Pad:
		return padPieces(op)
	}
	x, update := op.Args[0], op.Args[1]
	if starts := fuse.FixedStarts(op); starts != nil {
		b := cornered(starts, update.Shape)
		old := func(n *nest, _ []*kir.Index, outer point) *kir.Node { return n.element(x, outer) }
		return append(border(x.Shape, b, old), piece(b, from(update))...)
	}
	if update.Len() == 0 {
		return nil
	}
	return []builder{func(n *nest) {
		at := n.overLimited(update.Shape, n.limitsOf(n.Limits[op].Piece, update.Shape))
		n.Stores = []kir.Store{n.update(op, op.Results[0], at)}
	}}
}

// update is the store to target of one element of a DynamicUpdateSlice's update.
func (n *nest) update(op *ir.Op, target *ir.Value, at point) kir.Store {
	update := op.Args[1]
	axes := n.shifted(at.axes, n.starts(target, update.Shape, op.Args[2:]))
	return n.storeOf(target, n.point(target.Shape, axes).flat, n.element(update, at))
}

func padPieces(op *ir.Op) []builder {
	x, shape, spec := op.Args[0], op.Results[0].Shape, op.Attr.(ir.PadSpec)
	// Negative padding crops: kept is what is left of x, and b is where that goes.
	kept, b := whole(slices.Clone(x.Shape)), whole(slices.Clone(x.Shape))
	for axis, dim := range x.Shape {
		step := spec.Interior[axis] + 1
		cropped := func(padding int) int { return (max(-padding, 0) + step - 1) / step }
		kept.start[axis] = cropped(spec.Low[axis])
		b.size[axis] = max(dim-kept.start[axis]-cropped(spec.High[axis]), 0)
		b.start[axis], b.step[axis] = spec.Low[axis]+kept.start[axis]*step, step
	}
	fill := func(n *nest, _ []*kir.Index, _ point) *kir.Node { return n.scalar(op.Args[1]) }
	builders := piece(whole(shape), fill)
	if array.Count(b.size) > 0 && array.Count(b.step) == 1 {
		builders = border(shape, b, fill)
	}
	return append(builders, piece(b, func(n *nest, inner []*kir.Index, _ point) *kir.Node { return n.at(x, n.place(kept, inner)) })...)
}
