package numeric

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	pooling("MaxPool MaxPoolV2 MaxPool3D", func(s site, w sliding, in values) value { return w.maxPool(s.calc, in) })
	pooling("MaxPoolGrad MaxPoolGradV2 MaxPool3DGrad", func(s site, w sliding, in values) value { return s.pull(in[2], w.maxPool, in[0]) })
	pooling("MaxPoolGradGrad MaxPoolGradGradV2 MaxPool3DGradGrad", func(s site, w sliding, in values) value { return s.push(in[2], w.maxPool, in[0]) })
	pooling("AvgPool AvgPool3D", func(s site, w sliding, in values) value { return w.meanPool(s.calc, in) })
	pooling("AvgPoolGrad AvgPool3DGrad", func(s site, w sliding, in values) value {
		return s.pull(in[1], w.meanPool, s.full(in[1].DType, 0, s.sizes(in[0])...))
	})
	defineSeveral("MaxPoolWithArgmax", func(n *node.Node) several {
		w, dtype, withBatch := slidingOf(n), n.DType("Targmax"), n.Bool("include_batch_in_index")
		return func(s site, in values) values {
			x := in[0]
			requireRank(x, 4, "the input")
			places := s.Reshape(s.Iota(array.Of(array.Float64, x.Len()), 0), x.Shape...)
			// The derivative of a maximum is that of the element that it picks.
			picked := s.Convert(s.push(places, w.maxPool, s.Convert(x, array.Float64)), dtype)
			if !withBatch {
				picked = s.Sub(picked, s.imageStarts(picked, x))
			}
			return values{w.maxPool(s.calc, in), picked}
		}
	})
	define("MaxPoolGradWithArgmax", func(n *node.Node) single {
		withBatch := n.Bool("include_batch_in_index")
		n.Ignore("ksize", "strides", "padding") // The places say it all.
		return func(s site, in values) value {
			x, dy, places := in[0], in[1], in[2]
			requireRank(x, 4, "the input")
			requireRank(places, 4, "the places")
			requireShape(dy, places.Shape, "the gradient")
			if !withBatch {
				places = s.Add(places, s.imageStarts(places, x))
			}
			return s.Reshape(ScatterRows(s.c, ir.Add, s.full(dy.DType, 0, x.Len()), places, dy), x.Shape...)
		}
	})
}

// pooling defines ops whose window comes from attributes, or else from their last two inputs.
func pooling(names string, lower func(s site, w sliding, in values) value) {
	define(names, func(n *node.Node) single {
		w, fromInputs := slidingOf(n), !n.Defines("ksize")
		return func(s site, in values) value {
			w := w
			if fromInputs {
				w.size, w.strides = s.ints(in[len(in)-2]), s.ints(last(in))
			}
			return lower(s, w, in)
		}
	})
}

func (w sliding) maxPool(b calc, in values) value {
	return b.Slide(ir.Max, in[0], w.whole(b, in[0]))
}

// meanPool leaves the padding out of each mean.
func (w sliding) meanPool(b calc, in values) value {
	x, window := b.Widen(in[0]), w.whole(b, in[0])
	sums := b.Slide(ir.Add, x, window)
	counts := b.Scalar(x.DType, 1)
	for axis, size := range window.Size {
		if window.Low[axis]+window.High[axis] == 0 {
			counts = b.Mul(counts, size)
			continue
		}
		if length := b.dim(x, axis); !length.IsConst() {
			places := b.Lengths().Iota(array.Int32, ir.With(ir.Repeat(open.Const(1), x.Rank()), axis, b.dim(sums, axis)), axis)
			start := b.Sub(b.Mul(places, window.Stride[axis]), window.Low[axis])
			counts = b.Mul(counts, b.Convert(b.Sub(b.Min(b.Add(start, size), b.limit(length, start)), b.Max(start, 0)), x.DType))
			continue
		}
		covered := ir.Each(ir.Axes(sums.Shape[axis]), func(i int) int {
			start := i*window.Stride[axis] - window.Low[axis]
			return min(start+size, x.Shape[axis]) - max(start, 0)
		})
		counts = b.Mul(counts, table(b, x.DType, covered, ir.With(ir.Repeat(1, x.Rank()), axis, len(covered))...))
	}
	return b.Convert(b.Div(sums, counts), in[0].DType)
}

// imageStarts gives each of places the position in x at which its image starts.
func (b calc) imageStarts(places, x value) value {
	return b.Mul(b.Iota(places.Type, 0), array.Count(x.Shape[1:]))
}
