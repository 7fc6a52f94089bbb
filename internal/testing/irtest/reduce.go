package irtest

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// maxInexactTerms bounds the length of a sum that rounds. The error bound of a longer one would swamp it.
const maxInexactTerms = 80

// monoid picks an op that can fold n elements of x, and readies x for it.
func (g *generator) monoid(x *value, n int, bitwise bool) (ir.Kind, span) {
	kind := oneOf(g, ir.Add, ir.Add, ir.Add, ir.Max, ir.Min, ir.Mul)
	switch {
	case !x.DType.Is(array.Inexact):
		if bitwise && (x.DType == array.Bool || g.chance(5)) {
			kind = oneOf(g, ir.And, ir.Or, ir.Xor)
		}
		return kind, span{}
	case !x.exact() && (kind == ir.Mul || n > maxInexactTerms):
		return ir.Max, x.span
	case kind == ir.Add || x.DType.Is(array.Complex):
		return ir.Add, g.admit(func() span { return x.sum(n) }, x)
	case kind == ir.Mul:
		negative := g.Compare(ir.LT, x.Value, g.Full(x.Type, 0))
		*x = value{g.Apply(ir.Select, negative, g.Full(x.Type, -1), g.Full(x.Type, 1)), unitSpan}
	}
	return kind, x.span
}

// finite hides the infinite identity that a maximum or minimum of no elements gives.
func (g *generator) finite(kind ir.Kind, x value) value {
	switch {
	case x.DType.Is(array.Float) && kind == ir.Max:
		x.bound = max(x.bound, 4)
		return x.with(g.scalarOp(ir.Max, x.Value, -4))
	case x.DType.Is(array.Float) && kind == ir.Min:
		x.bound = max(x.bound, 4)
		return x.with(g.scalarOp(ir.Min, x.Value, 4))
	}
	return x
}

func (g *generator) reducedAxes(x value) []int {
	if axes := g.subset(x.Rank()); len(axes) > 0 || g.chance(8) {
		return axes
	}
	return []int{x.Rank() - 1}
}

func (g *generator) reduce() value {
	x := g.pick(need{class: array.Any, minRank: 1})
	axes := g.reducedAxes(x)
	n := array.Count(ir.Pick(x.Shape, axes))
	kind, s := g.monoid(&x, n+1, true)
	if n > 0 && !g.chance(4) {
		return value{g.Reduce(kind, x.Value, axes...), s}
	}
	args := []*ir.Value{x.Value, g.update(x, nil)}
	return value{g.Emit(ir.Reduce, ir.AxisList(axes), args, g.Combiner(kind, x.DType))[0], s}
}

// argReduce gives the extreme elements and their first positions, as JAX's argmax does.
func (g *generator) argReduce() []value {
	x := g.pick(need{class: realTypes, exact: true, minRank: 1})
	axes := g.reducedAxes(x)
	positions := g.Iota(array.Of(array.Int32, x.Shape...), g.rand.IntN(x.Rank()))
	direction := oneOf(g, ir.GT, ir.LT)
	scalars := []array.Type{{DType: x.DType}, {DType: array.Int32}}
	combiner := g.Region(slices.Concat(scalars, scalars), func(p []*ir.Value) []*ir.Value {
		tie := g.Apply(ir.And, g.Compare(ir.EQ, p[0], p[2]), g.Compare(ir.LT, p[1], p[3]))
		first := g.Apply(ir.Or, g.Compare(direction, p[0], p[2]), tie)
		return []*ir.Value{g.Apply(ir.Select, first, p[0], p[2]), g.Apply(ir.Select, first, p[1], p[3])}
	})
	results := g.Emit(ir.Reduce, ir.AxisList(axes), []*ir.Value{x.Value, positions, g.update(x, nil), g.Scalar(array.Int32, 0)}, combiner)
	return []value{x.with(results[0]), {Value: results[1]}}
}

func (g *generator) cumulative() value {
	x := g.pick(need{class: array.Number, minRank: 1})
	axis := g.rand.IntN(x.Rank())
	kind, s := g.monoid(&x, x.Shape[axis], false)
	return value{g.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: kind, Axis: axis, Reverse: g.chance(3)}, x.Value), s}
}

// sliding returns a window that slides along the given axes of a shape. Unless it is
// wild, it has no dilation and each of its positions covers an element.
func (g *generator) sliding(shape, axes []int, wild bool) ir.Window {
	ones := func() []int { return ir.Repeat(1, len(shape)) }
	w := ir.Window{Size: ones(), Stride: ones(), Low: make([]int, len(shape)), High: make([]int, len(shape)), BaseDilation: ones(), Dilation: ones()}
	for _, axis := range axes {
		if shape[axis] == 0 {
			continue
		}
		size := g.between(1, min(3, shape[axis]+1))
		w.Size[axis], w.Stride[axis] = size, oneOf(g, 1, 1, 2, 3)
		w.Low[axis], w.High[axis] = g.between(0, size-1), g.between(0, size-1)
		if wild && g.chance(3) {
			cut := min(shape[axis]/2, 1)
			w.Low[axis], w.High[axis] = g.between(-cut, 3), g.between(-cut, 3)
			w.BaseDilation[axis], w.Dilation[axis] = g.between(1, 2), g.between(1, 2)
		}
	}
	return w
}

func (g *generator) reduceWindow() value {
	x := g.pick(need{class: array.Number, minRank: 1})
	w := g.sliding(x.Shape, g.subset(x.Rank()), true)
	if axis := g.rand.IntN(x.Rank()); g.chance(5) && x.Shape[axis] > 0 && x.Shape[axis] <= 70 {
		w = g.sliding(x.Shape, nil, false) // JAX's running sum
		w.Size[axis], w.Low[axis] = x.Shape[axis], x.Shape[axis]-1
	}
	kind, s := g.monoid(&x, array.Count(w.Size), true)
	args := []*ir.Value{x.Value, g.Constant(ir.Identity(kind, x.DType))}
	return g.finite(kind, value{g.Emit(ir.ReduceWindow, w, args, g.Combiner(kind, x.DType))[0], s})
}

func (g *generator) selectAndScatter() value {
	x := g.pick(need{class: array.Integer | array.Float, exact: true, minRank: 1})
	w := g.sliding(x.Shape, g.subset(x.Rank()), false)
	positions := make([]int, x.Rank())
	for axis, n := range x.Shape {
		if room := n + w.Low[axis] + w.High[axis] - w.Size[axis]; room >= 0 {
			positions[axis] = room/w.Stride[axis] + 1
		}
	}
	source := g.operand(array.Of(x.DType, positions...), true)
	s := g.admit(func() span { return source.sum(array.Count(w.Size)) }, &source, &x)
	direction := oneOf(g, ir.GE, ir.LE)
	selector := g.Region(ir.Repeat(array.Of(x.DType), 2), func(p []*ir.Value) []*ir.Value {
		return []*ir.Value{g.Compare(direction, p[0], p[1])}
	})
	args := []*ir.Value{x.Value, source.Value, g.Scalar(x.DType, 0)}
	return value{g.Emit(ir.SelectAndScatter, w, args, selector, g.Combiner(ir.Add, x.DType))[0], s}
}

func (g *generator) sort() []value {
	operands := []value{g.pick(need{class: realTypes, exact: true, minRank: 1})}
	shape := operands[0].Shape
	twoKeys := g.chance(4)
	if twoKeys {
		operands = append(operands, g.operand(array.Of(g.dtype(realTypes), shape...), true))
	}
	axis := g.rand.IntN(len(shape))
	if g.chance(2) {
		operands = append(operands, value{Value: g.Iota(array.Of(array.Int32, shape...), axis)})
	}
	if g.chance(3) {
		operands = append(operands, g.operand(array.Of(g.dtype(array.Any), shape...), false))
	}
	order := ir.Comparison{Direction: oneOf(g, ir.LT, ir.LT, ir.GT)}
	if operands[0].DType.Is(array.Float) && g.chance(2) {
		operands[0], order.TotalOrder = g.plainZeros(operands[0]), true
	}
	var pairs []array.Type
	for _, x := range operands {
		pairs = append(pairs, array.Of(x.DType), array.Of(x.DType))
	}
	comparator := g.Region(pairs, func(p []*ir.Value) []*ir.Value {
		before := g.Op(ir.Compare, order, p[0], p[1])
		if twoKeys {
			before = g.Apply(ir.Or, before, g.Apply(ir.And, g.Compare(ir.EQ, p[0], p[1]), g.Compare(ir.LT, p[2], p[3])))
		}
		return []*ir.Value{before}
	})
	return rebind(operands, g.Emit(ir.Sort, ir.Axis(axis), handles(operands), comparator))
}

// rebind gives handles the spans of values.
func rebind(values []value, handles []*ir.Value) []value {
	bound := make([]value, len(values))
	for i, v := range values {
		bound[i] = v.with(handles[i])
	}
	return bound
}

func (g *generator) topK() []value {
	x := g.plainZeros(g.pick(need{class: array.Integer | array.Float, exact: true, minRank: 1}))
	n := x.Shape[x.Rank()-1]
	results := g.Emit(ir.TopK, ir.TopKSpec{K: min(n, g.dim(n))}, []*ir.Value{x.Value})
	return []value{x.with(results[0]), {Value: results[1]}}
}
