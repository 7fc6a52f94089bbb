package simplify

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// A Broadcast, a Transpose and a Reshape that only adds or drops unit axes all
// spread the axes of a source over those of the result. Any chain of them is
// one such spread, whose canonical form is
//
//   - a Reshape, if the elements stay in order;
//   - a Transpose, if they are permuted, after a Reshape if the rank changes;
//   - a Broadcast of a source with no unit axis, if they are repeated;
//   - an Iota, if the source is one.

// dropped stands for the result's axis where the source's has length 1.
const dropped = -1

func init() {
	spreads := func(s *simplifier, kind ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
		x := args[0]
		var shape []int
		if kind == ir.Broadcast {
			shape = attr.(ir.BroadcastSpec).Shape
		} else {
			shape = ir.Pick(x.Shape, attr.(ir.Permutation))
		}
		return s.spread(x, shape, spreadAxes(kind, attr, x))
	}
	rules[ir.Broadcast], rules[ir.Transpose] = spreads, spreads
	rules[ir.Reshape] = func(s *simplifier, _ ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
		return s.reshape(args[0], attr.(ir.Shape))
	}
	rules[ir.Iota] = func(s *simplifier, _ ir.Kind, attr ir.Attr, _ []*ir.Value) *ir.Value {
		if spec := attr.(ir.IotaSpec); spec.Type.Shape[spec.Axis] == 1 {
			return s.zeros(spec.Type)
		}
		return nil
	}
	rules[ir.Reverse] = simplifyReverse
	rules[ir.Extent] = simplifyExtent
}

// spreadAxes gives the result's axis for each of x's, or nil if the op is no spread.
func spreadAxes(kind ir.Kind, attr ir.Attr, x *ir.Value) []int {
	var axes []int
	switch kind {
	case ir.Broadcast:
		axes = append([]int{}, attr.(ir.BroadcastSpec).Axes...)
	case ir.Transpose:
		axes = ir.Inverse(attr.(ir.Permutation))
	case ir.Reshape:
		axes = keptAxes(x.Shape, attr.(ir.Shape))
	default:
		return nil
	}
	for i, dim := range x.Shape {
		if dim == 1 {
			axes[i] = dropped
		} else if axes[i] == dropped {
			return nil
		}
	}
	return axes
}

// keptAxes gives, for each axis of from, the axis that a Reshape to the other
// shape makes of it, and dropped if it is split, merged or of length 1.
func keptAxes(from, to []int) []int {
	axes := ir.Repeat(dropped, len(from))
	j, before, toBefore := 0, 1, 1
	for i, dim := range from {
		for j < len(to) && (toBefore < before || to[j] == 1) {
			toBefore *= to[j]
			j++
		}
		if j < len(to) && toBefore == before && to[j] == dim {
			axes[i] = j
		}
		before *= dim
	}
	return axes
}

// origin returns the value that v is a spread of, and v's axis for each of its axes.
// The axes are nil if v is no spread.
func origin(v *ir.Value) (*ir.Value, []int) {
	var axes []int
	for v.Is(ir.Broadcast) || v.Is(ir.Transpose) || v.Is(ir.Reshape) {
		inner := spreadAxes(v.Op.Kind, v.Op.Attr, v.Op.Args[0])
		if inner == nil {
			break
		}
		if axes != nil {
			inner = compose(inner, axes)
		}
		v, axes = v.Op.Args[0], inner
	}
	return v, axes
}

// compose sends each of axes on through outer, in place.
func compose(axes, outer []int) []int {
	for i, axis := range axes {
		if axis != dropped {
			axes[i] = outer[axis]
		}
	}
	return axes
}

func withoutDropped(axes []int) []int {
	return slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return axis == dropped })
}

func (s *simplifier) splat(scalar *ir.Value, shape []int) *ir.Value {
	return s.spread(scalar, shape, nil)
}

// spread emits the array of this shape that has axis i of x along axes[i].
func (s *simplifier) spread(x *ir.Value, shape, axes []int) *ir.Value {
	if source, inner := origin(x); inner != nil {
		x, axes = source, compose(inner, axes)
	}
	if x.Is(ir.Iota) {
		return s.keep(ir.Iota, ir.IotaSpec{Type: array.Of(x.DType, shape...), Axis: axes[x.Op.Attr.(ir.IotaSpec).Axis]})
	}
	spanned := withoutDropped(axes)
	switch {
	case x.Len() < array.Count(shape):
		return s.keep(ir.Broadcast, ir.BroadcastSpec{Shape: shape, Axes: spanned}, s.plainReshape(x, ir.Pick(shape, spanned)))
	case slices.IsSorted(spanned):
		return s.plainReshape(x, shape)
	}
	units := ir.OtherAxes(len(shape), spanned)
	if x.Rank() != len(shape) {
		axes = append(units, spanned...)
		return s.keep(ir.Transpose, ir.Permutation(ir.Inverse(axes)), s.plainReshape(x, ir.Pick(shape, axes)))
	}
	axes = slices.Clone(axes)
	for i, axis := range axes {
		if axis == dropped {
			axes[i], units = units[0], units[1:]
		}
	}
	perm := ir.Inverse(axes)
	if swapped := s.transposedDot(x, perm); swapped != nil {
		return swapped
	}
	return s.keep(ir.Transpose, ir.Permutation(perm), x)
}

func (s *simplifier) plainReshape(x *ir.Value, shape []int) *ir.Value {
	if x.Is(ir.Reshape) && !slices.Equal(x.Shape, shape) {
		x = x.Op.Args[0]
	}
	if slices.Equal(x.Shape, shape) {
		return x
	}
	return s.keep(ir.Reshape, ir.Shape(shape), x)
}

func (s *simplifier) reshape(x *ir.Value, shape []int) *ir.Value {
	if x.Is(ir.Reshape) {
		x = x.Op.Args[0]
	}
	if axes := spreadAxes(ir.Reshape, ir.Shape(shape), x); axes != nil {
		return s.spread(x, shape, axes)
	}
	// Only the axes along which x varies need to survive.
	switch {
	case x.Is(ir.Iota):
		if axis := keptAxes(x.Shape, shape)[x.Op.Attr.(ir.IotaSpec).Axis]; axis != dropped {
			return s.keep(ir.Iota, ir.IotaSpec{Type: array.Of(x.DType, shape...), Axis: axis})
		}
	case x.Is(ir.Broadcast):
		if axes := ir.Pick(keptAxes(x.Shape, shape), x.Op.Attr.(ir.BroadcastSpec).Axes); !slices.Contains(axes, dropped) {
			return s.spread(x.Op.Args[0], shape, axes)
		}
	}
	return s.keep(ir.Reshape, ir.Shape(shape), x)
}

// variesAlong reports whether v may differ along an axis.
func variesAlong(v *ir.Value, axis int) bool {
	switch {
	case v.Is(ir.Iota):
		return v.Op.Attr.(ir.IotaSpec).Axis == axis
	case v.Is(ir.Broadcast):
		return slices.Contains(v.Op.Attr.(ir.BroadcastSpec).Axes, axis)
	default:
		return v.Shape[axis] > 1
	}
}

// repeated returns the scalar that v is or repeats, and otherwise nil.
func repeated(v *ir.Value) *ir.Value {
	if v.Is(ir.Broadcast) || v.Is(ir.Reshape) {
		v = v.Op.Args[0]
	}
	if v.Rank() > 0 {
		return nil
	}
	return v
}

func simplifyReverse(s *simplifier, _ ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
	x, first := args[0], []int(nil)
	if x.Is(ir.Reverse) {
		x, first = x.Op.Args[0], x.Op.Axes()
	}
	axes := slices.DeleteFunc(ir.Axes(x.Rank()), func(axis int) bool {
		return slices.Contains(first, axis) == slices.Contains(attr.(ir.AxisList), axis) || !variesAlong(x, axis)
	})
	if len(axes) == 0 {
		return x
	}
	return s.keep(ir.Reverse, ir.AxisList(axes), x)
}

// simplifyExtent moves a filled Extent inside a Transpose, which can then meet another or join a product.
func simplifyExtent(s *simplifier, _ ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
	x := args[0]
	if len(args) == 2 || !x.Is(ir.Transpose) {
		return nil
	}
	perm := x.Op.Permutation()
	return s.op(ir.Transpose, x.Op.Attr, s.op(ir.Extent, ir.Axis(perm[attr.(ir.Axis)]), ir.With(args, 0, x.Op.Args[0])...))
}
