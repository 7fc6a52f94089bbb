package lower

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/elementwise"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/kir"
)

// element is v's element at a point, which is within its shape.
func (n *nest) element(v *ir.Value, at point) *kir.Node {
	if elements, held := n.scalars[v]; held {
		return n.pick(elements, at.flat)
	}
	if s, found := n.slices[v]; found {
		return n.at(s.of, slices.Concat([]*kir.Index{s.lane}, at.axes))
	}
	switch {
	case v.Is(ir.Constant) && at.flat.IsConst():
		return elementwise.Constant(n.Builder, v.Literal(), at.flat.Const)
	case v.Is(ir.Constant), n.Stored(v) && v.Op != n.root:
		for axis, length := range n.extents[v] {
			if length != nil {
				n.limit(at.axes[axis], length)
			}
		}
		return n.load(v, at.flat)
	case fuse.IsView(v.Op):
		return n.element(n.source(v.Op, at))
	}
	key := elementOf{v, at.flat}
	if n.known[key] == nil {
		n.known[key] = n.compute(v.Op, at)[0]
	}
	return n.known[key]
}

func (n *nest) at(v *ir.Value, axes []*kir.Index) *kir.Node {
	return n.element(v, n.point(v.Shape, axes))
}

func (n *nest) scalar(v *ir.Value) *kir.Node { return n.element(v, n.nth(v.Shape, 0)) }

// pick chooses among elements that are in registers.
func (n *nest) pick(elements []*kir.Node, flat *kir.Index) *kir.Node {
	low, high := flat.Range()
	low, high = max(low, 0), min(high, len(elements)-1)
	chosen := elements[low]
	for i := low + 1; i <= high; i++ {
		chosen = n.Apply(kir.Select, n.Apply(kir.Eq, n.Value(kir.I32, flat), n.Int(kir.I32, int64(i))), elements[i], chosen)
	}
	return chosen
}

// compute gives the element at a point of each of op's results.
func (n *nest) compute(op *ir.Op, at point) []*kir.Node {
	var x *kir.Node
	switch {
	case fuse.IsPointwise(op):
		x = n.pointwise(op, at)
	case fuse.IsView(op):
		x = n.element(n.source(op, at))
	case op.Kind == ir.Reduce || op.Kind == ir.ReduceWindow:
		return n.reduce(op, at)
	case op.Kind == ir.Dot || op.Kind == ir.Conv:
		x = n.product(op, at)
	case op.HasWords():
		x = n.wordProduct(op, at)
	case op.Kind == ir.Words:
		x = n.word(op, at)
	case op.Kind == ir.LaneDot:
		x = n.Dot(isa.Dot(op.Attr.(ir.LaneForm)), n.scalar(op.Args[0]), n.scalar(op.Args[1]), n.scalar(op.Args[2]))
	case op.Kind == ir.Iota:
		spec := op.Attr.(ir.IotaSpec)
		x = n.integer(at.axes[spec.Axis], spec.Type.Shape[spec.Axis], spec.Type.DType)
	case op.Kind == ir.Extent:
		n.covered++
		x = n.element(op.Args[0], at)
		n.covered--
		live := n.Apply(kir.Lt, n.Value(kir.I32, at.axes[op.Axis()]), n.scalar(op.Args[1]))
		x = n.Apply(kir.Select, live, x, n.scalar(op.Args[2]))
	default:
		x = n.computeFixed(op, at)
	}
	return []*kir.Node{x}
}

// word is an element of a Words op. The axes that it shares with its source keep their run-time lengths.
func (n *nest) word(op *ir.Op, at point) *kir.Node {
	source, shape := fuse.Reinterpreted(op), op.Results[0].Shape
	for axis, length := range n.extents[source] {
		if length != nil && axis < len(shape)-1 && slices.Equal(source.Shape[:axis+1], shape[:axis+1]) {
			n.limit(at.axes[axis], length)
		}
	}
	return n.Load(n.bufferAs(source, array.Int32), at.flat)
}

// integer is an index below bound, as a number.
func (n *nest) integer(x *kir.Index, bound int, to array.DType) *kir.Node {
	from := array.Int32
	if bound > maxIndex || to.Is(array.Integer) && to.Size() == 8 {
		from = array.Int64
	}
	return elementwise.Apply(n.Builder, ir.Convert, ir.ElementType(to), from, n.Value(elementwise.TypeOf(from), x))
}

func (n *nest) pointwise(op *ir.Op, at point) *kir.Node {
	args := make([]*kir.Node, len(op.Args))
	for i, arg := range op.Args {
		args[i] = n.element(arg, at)
	}
	dtype := op.Args[len(args)-1].DType
	if (op.Kind == ir.Add || op.Kind == ir.Sub) && contracts(dtype) {
		for _, i := range [2]int{1, 0} {
			// If one of two products were rounded and the other not, equal ones would not cancel.
			if n.isLoneProduct(op.Args[i]) && args[i].Op == kir.Mul && !isProduct(op.Args[1-i]) {
				return n.fused(op.Kind, args, i)
			}
		}
	}
	return elementwise.Apply(n.Builder, op.Kind, op.Attr, dtype, args...)
}

// isLoneProduct reports whether x is a product that has no other use, or that product reshaped.
func (n *nest) isLoneProduct(x *ir.Value) bool {
	return n.Uses(x) == 1 && (x.Is(ir.Mul) || x.Is(ir.Reshape) && x.Len() == 1 && n.isLoneProduct(x.Op.Args[0]))
}

// isProduct reports whether the elements of x are those of a product, or their negations.
func isProduct(x *ir.Value) bool {
	for x.Op != nil && (x.Is(ir.Neg) || fuse.IsView(x.Op)) {
		x = x.Op.Args[0]
	}
	return x.Is(ir.Mul)
}

// contracts reports whether a product and a sum of this type may be rounded once.
func contracts(dtype array.DType) bool { return dtype == array.Float32 || dtype == array.Float64 }

// fused is the sum or difference of args, of which number i is a product.
func (n *nest) fused(kind ir.Kind, args []*kir.Node, i int) *kir.Node {
	x, y, addend := args[i].Args[0], args[i].Args[1], args[1-i]
	if kind == ir.Sub && i == 0 {
		addend = n.Apply(kir.Neg, addend)
	} else if kind == ir.Sub {
		x = n.Apply(kir.Neg, x)
	}
	return n.Apply(kir.FMA, x, y, addend)
}

// computeFixed is compute for ops that are usually written part by part. Pad and Cumulative need a constant point.
func (n *nest) computeFixed(op *ir.Op, at point) *kir.Node {
	switch op.Kind {
	case ir.Concat:
		if at.axes[op.Axis()].IsConst() {
			return n.element(n.joined(op, at))
		}
		return n.chosen(op, at)
	case ir.Pad:
		spec, axes := op.Attr.(ir.PadSpec), slices.Clone(at.axes)
		for axis, dim := range op.Args[0].Shape {
			i, step := axes[axis].Const-spec.Low[axis], spec.Interior[axis]+1
			if i < 0 || i%step != 0 || i/step >= dim {
				return n.scalar(op.Args[1])
			}
			axes[axis] = n.At(i / step)
		}
		return n.at(op.Args[0], axes)
	case ir.DynamicUpdateSlice:
		return n.updated(op, at)
	case ir.Cumulative:
		spec, x := op.Attr.(ir.CumulativeSpec), op.Args[0]
		i, step := 0, 1
		if spec.Reverse {
			i, step = x.Shape[spec.Axis]-1, -1
		}
		total := n.at(x, ir.With(at.axes, spec.Axis, n.At(i)))
		for i != at.axes[spec.Axis].Const {
			i += step
			total = elementwise.Apply(n.Builder, spec.Monoid, nil, x.DType, total, n.at(x, ir.With(at.axes, spec.Axis, n.At(i))))
		}
		return total
	default:
		panic(unsupported(op, "here"))
	}
}

// chosen is an element of a Concat, by reading the nearest element of each operand.
func (n *nest) chosen(op *ir.Op, at point) (x *kir.Node) {
	axis, start := op.Axis(), 0
	n.covered++ // one operand's undefined elements do not spoil another's
	for _, part := range op.Args {
		if part.Len() == 0 {
			continue
		}
		offset := n.Value(kir.I32, n.Affine(at.axes[axis], 1, -start))
		y := n.at(part, ir.With(at.axes, axis, n.clamped(offset, part.Shape[axis]-1)))
		if start > 0 {
			y = n.Apply(kir.Select, n.Apply(kir.Lt, offset, n.Int(kir.I32, 0)), x, y)
		}
		x, start = y, start+part.Shape[axis]
	}
	n.covered--
	return x
}

// updated is an element of a DynamicUpdateSlice that is not done in place.
func (n *nest) updated(op *ir.Op, at point) *kir.Node {
	x, update := op.Args[0], op.Args[1]
	if update.Len() == 0 {
		return n.element(x, at)
	}
	inside, axes := n.Bool(true), n.starts(x, update.Shape, op.Args[2:])
	for axis, start := range axes {
		offset, last := n.Value(kir.I32, n.Plus(at.axes[axis], -1, start)), update.Shape[axis]-1
		axes[axis] = n.Clamped(offset, last)
		inside = n.Apply(kir.And, inside, n.Apply(kir.Eq, offset, n.Value(kir.I32, axes[axis])))
	}
	return n.Apply(kir.Select, inside, n.at(update, axes), n.element(x, at))
}
