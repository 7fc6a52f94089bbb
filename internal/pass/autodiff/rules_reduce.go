package autodiff

import (
	"bytes"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func init() {
	rules[ir.Reduce] = rule{jvp: reduceJVP, transpose: transposeReduce, expand: expandFold(reduceInPairs)}
	rules[ir.Cumulative] = rule{jvp: onTangents, transpose: transposeCumulative, expand: expandCumulative}
}

// expandFold leaves to a Reduce's or ReduceWindow's rule only sums, and extremes that start from their identity.
func expandFold(general expansion) func(*ir.Op) expansion {
	return func(op *ir.Op) expansion {
		monoid := monoidOf(op)
		if monoid == ir.Add {
			return nil
		}
		if monoid != ir.Max && monoid != ir.Min || op.Args[0].Len() == 0 || isComplex(op.Args[0]) {
			return general
		}
		identity := ir.Identity(monoid, op.Args[0].DType)
		if initial := op.Args[1].Splat(); initial != nil && bytes.Equal(initial.Data, identity.Data) {
			return nil
		}
		return func(s *site) []*ir.Value {
			extreme := s.again(s.x[0], s.Constant(identity))
			return one(s.Apply(monoid, s.Splat(s.x[1], extreme.Shape), extreme))
		}
	}
}

func reduceJVP(s *site) []*ir.Value {
	if monoidOf(s.op) == ir.Add {
		return onTangents(s)
	}
	x, axes := s.x[0], s.op.Axes()
	wins := s.Compare(ir.EQ, x, s.Broadcast(s.y[0], x.Shape, ir.OtherAxes(x.Rank(), axes)))
	return one(s.Div(s.sum(s.Where(wins, s.dx[0], 0), axes...), s.sum(s.Where(wins, s.like(x, 1), 0), axes...)))
}

func transposeReduce(s *site, ct *ir.Value) []*ir.Value {
	if monoidOf(s.op) != ir.Add {
		return nil
	}
	return s.eachActive(func(operand int) *ir.Value {
		if x := s.x[0]; operand == 0 {
			return s.Broadcast(ct, x.Shape, ir.OtherAxes(x.Rank(), s.op.Axes()))
		}
		return s.sum(ct, ir.Axes(ct.Rank())...)
	})
}

// combined applies the op's combiner to whole arrays, element by element.
func (s *site) combined(left, right []*ir.Value) []*ir.Value {
	if monoid := monoidOf(s.op); monoid != 0 {
		return one(s.Apply(monoid, left[0], right[0]))
	}
	n := left[0].Len()
	flat := ir.Each(slices.Concat(left, right), func(x *ir.Value) *ir.Value { return s.Reshape(x, n) })
	results := s.parallelFor(n, flat, func(p []*ir.Value) []*ir.Value { return s.source.Inline(s.op.Regions[0], p[1:]) })
	return ir.Each(results, func(x *ir.Value) *ir.Value { return s.Reshape(x, left[0].Shape...) })
}

// alternate takes every second element from start up to limit along an axis.
func (d deriver) alternate(x *ir.Value, axis, start, limit int) *ir.Value {
	return d.Op(ir.Slice, ir.SliceSpec{
		Start: ir.With(make([]int, x.Rank()), axis, start), Limit: ir.With(x.Shape, axis, limit), Stride: ir.With(ir.Repeat(1, x.Rank()), axis, 2),
	}, x)
}

// reduceInPairs combines neighbours until one element is left. So a product needs no division, and may hold zeros.
func reduceInPairs(s *site) []*ir.Value {
	n, shape := len(s.op.Results), s.op.Results[0].Shape
	axes := slices.Sorted(slices.Values(s.op.Axes()))
	initial := ir.Each(s.x[n:], func(x *ir.Value) *ir.Value { return s.Splat(x, shape) })
	length := array.Count(ir.Pick(s.x[0].Shape, axes))
	if length == 0 {
		return initial
	}
	terms := ir.Each(s.x[:n], func(x *ir.Value) *ir.Value {
		return s.Reshape(s.Transpose(x, slices.Concat(axes, ir.OtherAxes(x.Rank(), axes))...), prepend(length, shape)...)
	})
	for ; length > 1; length = (length + 1) / 2 {
		paired := length &^ 1
		pairs := s.combined(
			ir.Each(terms, func(x *ir.Value) *ir.Value { return s.alternate(x, 0, 0, paired) }),
			ir.Each(terms, func(x *ir.Value) *ir.Value { return s.alternate(x, 0, 1, paired) }))
		for i := range pairs {
			if paired < length {
				pairs[i] = s.Concat(0, pairs[i], s.SliceAxis(terms[i], 0, paired, length))
			}
		}
		terms = pairs
	}
	return s.combined(initial, ir.Each(terms, func(x *ir.Value) *ir.Value { return s.Reshape(x, shape...) }))
}

func transposeCumulative(s *site, ct *ir.Value) []*ir.Value {
	spec := s.op.Attr.(ir.CumulativeSpec)
	spec.Reverse = !spec.Reverse
	return one(s.Op(ir.Cumulative, spec, ct))
}

func expandCumulative(op *ir.Op) expansion {
	spec := op.Attr.(ir.CumulativeSpec)
	if spec.Monoid == ir.Add {
		return nil
	}
	return func(s *site) []*ir.Value {
		if !spec.Reverse {
			return one(s.runInPairs(spec, s.x[0]))
		}
		axis := []int{spec.Axis}
		return one(s.Op(ir.Reverse, ir.AxisList(axis), s.runInPairs(spec, s.Op(ir.Reverse, ir.AxisList(axis), s.x[0]))))
	}
}

// runInPairs finds the running results at odd places from those of the pairs, and the rest from those.
func (d deriver) runInPairs(spec ir.CumulativeSpec, x *ir.Value) *ir.Value {
	axis, n := spec.Axis, x.Shape[spec.Axis]
	if n < 2 {
		return x
	}
	odd := d.runInPairs(spec, d.Apply(spec.Monoid, d.alternate(x, axis, 0, n-1), d.alternate(x, axis, 1, n)))
	even := d.Concat(axis, d.SliceAxis(x, axis, 0, 1), d.Apply(spec.Monoid, d.SliceAxis(odd, axis, 0, (n-1)/2), d.alternate(x, axis, 2, n)))
	column := slices.Insert(slices.Clone(even.Shape), axis+1, 1)
	both := d.Concat(axis+1, d.Reshape(even, column...), d.Reshape(d.padAxis(odd, axis, 0, n%2), column...))
	return d.SliceAxis(d.Reshape(both, ir.With(x.Shape, axis, n+n%2)...), axis, 0, n)
}
