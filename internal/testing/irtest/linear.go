package irtest

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// factor returns a value of type t for sums of n products. A new input stands for weights.
func (g *generator) factor(t array.Type, n int) value {
	if g.chance(3) {
		return g.fresh(t)
	}
	return g.operand(t, n > maxInexactTerms)
}

// layout returns the identity or a random permutation.
func (g *generator) layout(rank int) []int { return oneOf(g, ir.Axes(rank), g.rand.Perm(rank)) }

func (g *generator) dot() value {
	x := g.pick(need{class: array.Number, minRank: oneOf(g, 0, 1, 2, 2, 2), exact: g.room > 1000})
	axes := g.rand.Perm(x.Rank())
	contracted := min(x.Rank(), oneOf(g, 1, 1, 1, 1, 1, 2, 0))
	batched := min(x.Rank()-contracted, oneOf(g, 0, 0, 0, 1, 1, 2))
	spec := ir.DotSpec{LeftContract: axes[:contracted], LeftBatch: axes[contracted : contracted+batched]}
	n := array.Count(ir.Pick(x.Shape, spec.LeftContract))
	shared := ir.Pick(x.Shape, slices.Concat(spec.LeftBatch, spec.LeftContract))
	rows := array.Count(ir.Pick(x.Shape, axes[contracted:]))
	shape := slices.Concat(shared, g.shape(oneOf(g, 0, 1, 1, 1, 1, 2), min(2*g.room/max(array.Count(shared), rows, 1), 140)))
	order := g.layout(len(shape))
	places := ir.Inverse(order)
	spec.RightBatch, spec.RightContract = places[:batched], places[batched:len(shared)]
	y := g.factor(array.Of(x.DType, ir.Pick(shape, order)...), n)
	if g.chance(4) {
		x, y = y, x
		spec = spec.Swapped()
	}
	s := g.admitProducts(&x, &y, n)
	return value{g.Op(ir.Dot, spec, x.Value, y.Value), s}
}

func (g *generator) conv() value {
	spatial := oneOf(g, 0, 1, 1, 2, 2, 2, 3)
	spec := ir.ConvSpec{Input: g.layout(spatial + 2), Kernel: g.layout(spatial + 2), Output: g.layout(spatial + 2), FeatureGroups: 1, BatchGroups: 1}
	if g.chance(4) {
		spec.FeatureGroups = g.between(2, 3)
	} else if g.chance(6) {
		spec.BatchGroups = 2
	}
	groups := spec.FeatureGroups * spec.BatchGroups
	widest := min(max(g.room/30, 3), 33)
	batch, in, out := g.dim(3), g.dim(widest), g.dim(widest)
	image := g.shape(spatial, g.room/max(batch*max(in, out)*groups, 1))
	spec.Window = g.sliding(image, ir.Axes(spatial), true)
	n, dtype := in*array.Count(spec.Size), g.dtype(array.Number)
	input := slices.Concat([]int{batch * spec.BatchGroups, in * spec.FeatureGroups}, image)
	kernel := slices.Concat([]int{out * groups, in}, spec.Size)
	x := g.operand(array.Of(dtype, ir.Pick(input, ir.Inverse(spec.Input))...), n > maxInexactTerms)
	k := g.factor(array.Of(dtype, ir.Pick(kernel, ir.Inverse(spec.Kernel))...), n)
	s := g.admitProducts(&x, &k, n)
	return value{g.Op(ir.Conv, spec, x.Value, k.Value), s}
}
