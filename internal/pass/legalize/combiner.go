package legalize

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// A long reduction whose combiner is no monoid is regrouped, as StableHLO allows, by
// applying the combiner to whole arrays. Its terms stay in order, and its initial values apply once.
const (
	maxRunningTerms = 64 // Beyond this, visiting each prefix costs more than doubling does.
	maxPairedTerms  = 16
)

// isElementwise reports whether a combiner can be applied to whole arrays.
func isElementwise(combiner *ir.Region) bool {
	return !slices.ContainsFunc(combiner.Ops, func(op *ir.Op) bool {
		return op.Kind != ir.Constant && !op.Kind.Elementwise() || op.Results[0].Rank() > 0
	})
}

// addsFloats reports whether a combiner's rounding errors grow with the number of terms.
func addsFloats(combiner *ir.Region) bool {
	return slices.ContainsFunc(combiner.Ops, func(op *ir.Op) bool { return op.Kind == ir.Add && op.Results[0].DType.Is(array.Float) })
}

// combine applies an elementwise combiner to arrays of one shape, or on the left to scalars.
func (l *lowering) combine(combiner *ir.Region, left, right []*ir.Value) []*ir.Value {
	values := map[*ir.Value]*ir.Value{}
	for i, v := range slices.Concat(left, right) {
		values[combiner.Params[i]] = v
	}
	whole := func(old *ir.Value) *ir.Value {
		v := values[old]
		if v == nil {
			v = l.Lookup(old)
		}
		if v.Rank() == 0 {
			return l.Splat(v, right[0].Shape)
		}
		return v
	}
	for _, op := range combiner.Ops {
		values[op.Results[0]] = l.Op(op.Kind, op.Attr, ir.Each(op.Args, whole)...)
	}
	return ir.Each(combiner.Results, whole)
}

// pairwise combines neighbours until few terms are left for the Reduce.
func (l *lowering) pairwise(op *ir.Op, args []*ir.Value) []*ir.Value {
	n, axes := len(args)/2, slices.Sorted(slices.Values(op.Axes()))
	kept, terms := ir.OtherAxes(args[0].Rank(), axes), termsOf(args[0], axes)
	xs := ir.Each(args[:n], func(x *ir.Value) *ir.Value {
		return l.Reshape(l.Transpose(x, slices.Concat(axes, kept)...), terms, x.Len()/terms)
	})
	for ; terms > maxPairedTerms; terms = arith.CeilDiv(terms, 2) {
		paired := terms - terms%2
		alternate := func(first int) []*ir.Value {
			return ir.Each(xs, func(x *ir.Value) *ir.Value {
				return l.Op(ir.Slice, ir.SliceSpec{Start: []int{first, 0}, Limit: []int{paired, x.Shape[1]}, Stride: []int{2, 1}}, x)
			})
		}
		xs = l.join(0, l.combine(op.Regions[0], alternate(0), alternate(1)), l.sliceAll(xs, 0, paired, terms))
	}
	totals := l.Emit(ir.Reduce, ir.AxisList{0}, slices.Concat(xs, args[n:]), l.CopyRegion(op.Regions[0]))
	return ir.Each(totals, func(x *ir.Value) *ir.Value { return l.Reshape(x, ir.Pick(args[0].Shape, kept)...) })
}

// running combines each prefix of an axis, or each suffix, by doubling the reach of partial results.
func (l *lowering) running(combiner *ir.Region, args []*ir.Value, axis int, reverse bool) []*ir.Value {
	xs, initial, n := args[:len(args)/2], args[len(args)/2:], args[0].Shape[axis]
	for reach := 1; reach < n; reach *= 2 {
		longer := l.combine(combiner, l.sliceAll(xs, axis, 0, n-reach), l.sliceAll(xs, axis, reach, n))
		if reverse {
			xs = l.join(axis, longer, l.sliceAll(xs, axis, n-reach, n))
		} else {
			xs = l.join(axis, l.sliceAll(xs, axis, 0, reach), longer)
		}
	}
	return l.combine(combiner, initial, xs)
}

func (l *lowering) sliceAll(xs []*ir.Value, axis, start, limit int) []*ir.Value {
	return ir.Each(xs, func(x *ir.Value) *ir.Value { return l.SliceAxis(x, axis, start, limit) })
}

func (l *lowering) join(axis int, heads, tails []*ir.Value) []*ir.Value {
	joined := make([]*ir.Value, len(heads))
	for i := range joined {
		joined[i] = l.Concat(axis, heads[i], tails[i])
	}
	return joined
}
