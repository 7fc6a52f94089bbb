package irtest

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func (g *generator) view() value {
	x := g.pick(anything)
	switch g.rand.IntN(11) {
	case 0, 1:
		return g.broadcast(x)
	case 2, 3:
		return x.with(g.Op(ir.Reshape, ir.Shape(g.factors(x.Len())), x.Value))
	case 4, 5, 6:
		return x.with(g.Op(ir.Transpose, ir.Permutation(g.rand.Perm(x.Rank())), x.Value))
	case 7:
		return x.with(g.Op(ir.Reverse, ir.AxisList(g.subset(x.Rank())), x.Value))
	case 8:
		return g.iota(x)
	default:
		return g.slice(x)
	}
}

func (g *generator) broadcast(x value) value {
	rank := max(x.Rank(), min(x.Rank()+g.between(0, 2), 4))
	room := g.room / max(x.Len(), 1)
	shape, axes := g.shape(rank, room), g.rand.Perm(rank)[:x.Rank()]
	if !g.chance(4) {
		slices.Sort(axes)
	}
	for i, axis := range axes {
		if x.Shape[i] != 1 {
			shape[axis] = x.Shape[i]
		}
	}
	return x.with(g.Op(ir.Broadcast, ir.BroadcastSpec{Shape: shape, Axes: axes}, x.Value))
}

// factors returns a shape of n elements.
func (g *generator) factors(n int) []int {
	if n == 1 && g.chance(2) {
		return nil
	}
	shape := ir.Repeat(1, g.between(1, 4))
	for p := 2; n > 1 && p*p <= n; {
		if n%p != 0 {
			p++
			continue
		}
		shape[g.rand.IntN(len(shape))] *= p
		n /= p
	}
	shape[g.rand.IntN(len(shape))] *= n
	return shape
}

func (g *generator) iota(like value) value {
	if like.Rank() == 0 {
		return g.broadcast(like)
	}
	axis := g.rand.IntN(like.Rank())
	t, s := like.Type, span{bound: float64(like.Shape[axis])}
	if !t.DType.Is(array.Number) || !s.fits(t.DType) || t.DType.Size() < 4 && s.bound > 127 {
		t.DType = array.Int32
	}
	return value{g.Iota(t, axis), s}
}

func (g *generator) slice(x value) value {
	spec := ir.SliceSpec{Start: make([]int, x.Rank()), Limit: slices.Clone(x.Shape), Stride: ir.Repeat(1, x.Rank())}
	for _, axis := range g.subset(x.Rank()) {
		n := x.Shape[axis]
		spec.Start[axis] = g.between(0, n/2)
		spec.Limit[axis] = g.between(min(spec.Start[axis]+1, n), n)
		spec.Stride[axis] = oneOf(g, 1, 1, 1, 2, 3)
	}
	return x.with(g.Op(ir.Slice, spec, x.Value))
}

func (g *generator) pad() value {
	x := g.pick(anything)
	fill := g.operand(array.Of(x.DType), false)
	s := g.admit(func() span { return x.join(fill.span) }, &x, &fill)
	spec := ir.PadSpec{Low: make([]int, x.Rank()), High: make([]int, x.Rank()), Interior: make([]int, x.Rank())}
	for _, axis := range g.subset(x.Rank()) {
		cut := min(x.Shape[axis]/2, 2)
		spec.Low[axis], spec.High[axis], spec.Interior[axis] = g.between(-cut, 3), g.between(-cut, 3), oneOf(g, 0, 0, 0, 1, 2)
	}
	return value{g.Op(ir.Pad, spec, x.Value, fill.Value), s}
}

func (g *generator) concat() value {
	x := g.pick(need{class: array.Any, minRank: 1})
	axis := g.rand.IntN(x.Rank())
	parts := []*value{&x}
	for range g.between(1, 3) {
		length := oneOf(g, x.Shape[axis], g.dim(x.Shape[axis]+2))
		parts = append(parts, new(g.operand(array.Of(x.DType, ir.With(x.Shape, axis, length)...), false)))
	}
	s := g.admit(func() (s span) {
		for _, part := range parts {
			s = s.join(part.span)
		}
		return s
	}, parts...)
	args := make([]*ir.Value, len(parts))
	for i, j := range g.rand.Perm(len(parts)) {
		args[i] = parts[j].Value
	}
	return value{g.Concat(axis, args...), s}
}
