package lower

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/elementwise"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/kir"
)

// unrolls reports whether op, a reduction over a shape, is written out.
func (n *nest) unrolls(op *ir.Op, shape []int) bool {
	// An update of one element often sums its neighbours, and a vector load waits long for scalars that were just stored.
	const mostNeighbours = 27
	if n.root.Kind == ir.DynamicUpdateSlice && n.root.Args[1].Len() == 1 && op.Results[0].Len() == 1 && n.Limits[op].Terms == nil {
		return n.inLanes || array.Count(shape) <= mostNeighbours
	}
	return n.inLanes || array.Count(shape) <= fuse.UnrolledTerms
}

// reduce gives the elements of a Reduce or ReduceWindow.
func (n *nest) reduce(op *ir.Op, at point) []*kir.Node {
	inputs, combiner := op.Args[:len(op.Results)], op.Regions[0]
	shape, locate := n.termsOf(op, at)
	totals := make([]*kir.Node, len(inputs))
	for i, initial := range op.Args[len(inputs):] {
		totals[i] = n.scalar(initial)
	}
	step := func(totals []*kir.Node, inner []*kir.Index) []*kir.Node {
		args, from := slices.Clone(totals), n.point(inputs[0].Shape, locate(inner))
		for _, x := range inputs {
			args = append(args, n.element(x, from))
		}
		return n.call(combiner, args)
	}
	if n.unrolls(op, shape) {
		for i := range array.Count(shape) {
			totals = step(totals, n.nth(shape, i).axes)
		}
		return totals
	}
	vars, inner := n.loopsOver(op, shape, n.limitsOf(n.Limits[op].Terms, shape))
	if monoid, ok := combiner.Monoid(); ok {
		x := inputs[0]
		term := func() *kir.Node { return n.at(x, locate(inner)) }
		if monoid == ir.Add && isLongSum(x.DType, shape) {
			return []*kir.Node{n.longSum(totals[0], vars, term)}
		}
		total := n.monoid(monoid, x.DType, vars, term)
		return []*kir.Node{elementwise.Apply(n.Builder, monoid, nil, x.DType, totals[0], total)}
	}
	return n.Fold(vars, totals, func(state []*kir.Node) ([]*kir.Node, []kir.Store) { return step(state, inner), nil }).Results
}

// termsOf gives the shape that a reduction runs over, and a map from a point in it to one in the inputs.
func (n *nest) termsOf(op *ir.Op, at point) ([]int, func(inner []*kir.Index) []*kir.Index) {
	x := op.Args[0]
	if w, ok := op.Attr.(ir.Window); ok {
		return w.Size, func(inner []*kir.Index) []*kir.Index { return n.slid(w, at.axes, inner) }
	}
	reduced := slices.Sorted(slices.Values(op.Axes()))
	order := ir.Inverse(slices.Concat(ir.OtherAxes(x.Rank(), reduced), reduced))
	return ir.Pick(x.Shape, reduced), func(inner []*kir.Index) []*kir.Index { return ir.Pick(slices.Concat(at.axes, inner), order) }
}

// slid is the point at an offset in the window that is at a position.
func (n *nest) slid(w ir.Window, position, offset []*kir.Index) []*kir.Index {
	axes := make([]*kir.Index, len(w.Size))
	for i := range axes {
		axes[i] = n.Sum(0, []*kir.Index{position[i], offset[i]}, []int{w.Stride[i], w.Dilation[i]})
	}
	return axes
}

// identity is the scalar that changes nothing, not even the sign of a zero.
func (n *nest) identity(monoid ir.Kind, dtype array.DType) *kir.Node {
	x := elementwise.Constant(n.Builder, ir.Identity(monoid, dtype), 0)
	if monoid == ir.Add && dtype.Is(array.Float) {
		return n.Apply(kir.Neg, x)
	}
	return x
}

func (n *nest) monoid(kind ir.Kind, dtype array.DType, vars []*kir.Atom, term func() *kir.Node) *kir.Node {
	combine := func(x, y *kir.Node) *kir.Node { return elementwise.Apply(n.Builder, kind, nil, dtype, x, y) }
	return n.Reduce(vars, n.identity(kind, dtype), combine, term)
}

// isLongSum reports whether a sum would lose too many digits in its own type.
// Only windows and convolutions can, since package legalize cuts other sums into blocks.
func isLongSum(dtype array.DType, shape []int) bool {
	return dtype == array.Float32 && array.Count(shape) > tuning.MaxReduceTerms
}

// longSum adds float32 terms to initial, in float64.
func (n *nest) longSum(initial *kir.Node, vars []*kir.Atom, term func() *kir.Node) *kir.Node {
	total := n.monoid(ir.Add, array.Float64, vars, func() *kir.Node {
		return elementwise.Apply(n.Builder, ir.Convert, ir.ElementType(array.Float64), array.Float32, term())
	})
	return n.Apply(kir.Add, initial, elementwise.Apply(n.Builder, ir.Convert, ir.ElementType(array.Float32), array.Float64, total))
}

// product gives an element of a Dot or Conv.
func (n *nest) product(op *ir.Op, at point) *kir.Node {
	dtype := op.Results[0].DType
	shape, locate := n.factorsOf(op, at)
	term := func(inner []*kir.Index) *kir.Node {
		left, right := locate(inner)
		return elementwise.Apply(n.Builder, ir.Mul, nil, dtype, n.at(op.Args[0], left), n.at(op.Args[1], right))
	}
	total := elementwise.Constant(n.Builder, ir.Identity(ir.Add, dtype), 0)
	if !n.unrolls(op, shape) {
		vars, inner := n.loopsOver(op, shape, n.limitsOf(n.Limits[op].Terms, shape))
		if isLongSum(dtype, shape) && !fuse.IsProduct(op) {
			return n.longSum(total, vars, func() *kir.Node { return term(inner) })
		}
		return n.sumTerms(op, vars, total, func() *kir.Node { return term(inner) })
	}
	for i := range array.Count(shape) {
		if x := term(n.nth(shape, i).axes); contracts(dtype) && x.Op == kir.Mul {
			total = n.Apply(kir.FMA, x.Args[0], x.Args[1], total)
		} else {
			total = elementwise.Apply(n.Builder, ir.Add, nil, dtype, total, x)
		}
	}
	return total
}

// wordProduct gives an element of a WordDot or WordConv.
func (n *nest) wordProduct(op *ir.Op, at point) *kir.Node {
	shape, locate := n.factorsOf(op, at)
	vars, inner := n.loopsOver(op, shape, n.limitsOf(n.Limits[op].Terms, shape))
	zero := elementwise.Constant(n.Builder, ir.Identity(ir.Add, op.Results[0].DType), 0)
	return n.sumTerms(op, vars, zero, func() *kir.Node {
		left, right := locate(inner)
		return n.call(op.Regions[0], slices.Concat(n.words(op.Args[0], left), n.words(op.Args[1], right)))[0]
	})
}

// sumTerms adds up a contraction's terms in loops, and marks those as the nest's product if they are to be tiled.
func (n *nest) sumTerms(op *ir.Op, vars []*kir.Atom, zero *kir.Node, term func() *kir.Node) *kir.Node {
	add := func(x, y *kir.Node) *kir.Node {
		return elementwise.Apply(n.Builder, ir.Add, nil, op.Results[0].DType, x, y)
	}
	total := n.Reduce(vars, zero, add, term)
	if fuse.IsProduct(op) {
		n.Product = total.Control
	}
	return total
}

// words lists the elements along the last axis of x.
func (n *nest) words(x *ir.Value, axes []*kir.Index) []*kir.Node {
	words := make([]*kir.Node, x.Shape[x.Rank()-1])
	for i := range words {
		words[i] = n.at(x, append(slices.Clip(axes), n.At(i)))
	}
	return words
}

// factorsOf gives the shape that a product sums over, and a map from a point in it to one in each operand.
func (n *nest) factorsOf(op *ir.Op, at point) ([]int, func(inner []*kir.Index) (left, right []*kir.Index)) {
	x, y := op.Factors()
	if d, ok := op.Attr.(ir.DotSpec); ok {
		leftFree, rightFree := d.FreeAxes(x.Rank(), y.Rank())
		batch, rest := at.axes[:len(d.LeftBatch)], at.axes[len(d.LeftBatch):]
		return ir.Pick(x.Shape, d.LeftContract), func(inner []*kir.Index) (left, right []*kir.Index) {
			left = ir.Pick(slices.Concat(batch, rest[:len(leftFree)], inner), ir.Inverse(slices.Concat(d.LeftBatch, leftFree, d.LeftContract)))
			right = ir.Pick(slices.Concat(batch, rest[len(leftFree):], inner), ir.Inverse(slices.Concat(d.RightBatch, rightFree, d.RightContract)))
			return left, right
		}
	}
	c, last := op.Attr.(ir.ConvSpec), x.Rank()-1
	feature, group := at.axes[last], n.At(0)
	if c.FeatureGroups > 1 {
		group = n.Quotient(feature, y.Shape[last]/c.FeatureGroups)
	}
	return y.Shape[:last], func(inner []*kir.Index) (left, right []*kir.Index) {
		channel := n.Plus(inner[last-1], y.Shape[last-1], group)
		left = slices.Concat(at.axes[:1], n.slid(c.Window, at.axes[1:], inner), []*kir.Index{channel})
		return left, slices.Concat(inner, []*kir.Index{feature})
	}
}
