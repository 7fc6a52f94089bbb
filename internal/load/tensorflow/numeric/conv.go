package numeric

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	convolution(calc.conv, "Conv2D Conv3D",
		"Conv2DBackpropInput Conv3DBackpropInput Conv3DBackpropInputV2",
		"Conv2DBackpropFilter Conv3DBackpropFilter Conv3DBackpropFilterV2")
	convolution(calc.depthwise, "DepthwiseConv2dNative", "DepthwiseConv2dNativeBackpropInput", "DepthwiseConv2dNativeBackpropFilter")
	define("Conv", func(n *node.Node) single {
		w, batchAxes, groups := slidingOf(n), n.Int("batch_dims"), n.Int("groups")
		return func(s site, in values) value {
			x, filter := in[0], in[1]
			require(batchAxes >= 0 && x.Rank() == batchAxes+filter.Rank()-1 && filter.Rank() > 2, "a filter of %v does not suit the shape %v", filter.Shape, x.Shape)
			batch := s.dims(x)[:batchAxes]
			x = s.Lengths().Reshape(x, append([]open.Size{open.Product(batch)}, s.dims(x)[batchAxes:]...))
			s.Fix(x, w.channels(x.Rank()))
			require(x.Shape[w.channels(x.Rank())] == groups*filter.Shape[x.Rank()-2], "the channels do not make %d groups", groups)
			y := s.conv(w, x, filter)
			return s.Lengths().Reshape(y, slices.Concat(batch, s.dims(y)[1:]))
		}
	})
}

// convolution defines ops, and their gradients for the input and for the filter.
func convolution(conv func(b calc, w sliding, x, filter value) value, forward, byInput, byFilter string) {
	define(forward, func(n *node.Node) single {
		w := slidingOf(n)
		return func(s site, in values) value { return conv(s.calc, w, in[0], in[1]) }
	})
	for operand, names := range []string{byInput, byFilter} {
		define(names, func(n *node.Node) single {
			w, onlyShape := slidingOf(n), strings.HasSuffix(n.Def.Inputs[operand].Name, "_sizes")
			return func(s site, in values) value {
				shape, other, dy := in[operand].Shape, in[1-operand], in[2]
				if onlyShape {
					shape = s.sizesForGradient(in[operand], other, dy)
				}
				if operand == 0 && len(shape) == 2 && dy.Rank() == 4 && other.Rank() == 4 { // Only the height and the width.
					shape = slices.Insert(append([]int{dy.Shape[0]}, shape...), w.channels(4), other.Shape[2])
				}
				zeros := s.full(dy.DType, 0, shape...)
				if dy.Len() == 0 || zeros.Len() == 0 || other.Len() == 0 {
					return zeros
				}
				return s.pull(dy, func(b calc, args values) value { return conv(b, w, args[operand], args[1-operand]) }, zeros, other)
			}
		})
	}
}

// sizesForGradient reads the shape of a convolution's operand. The gradient is derived for static shapes,
// so only the batch of dy stays open: its bound stands for it, and the derived ops hand it on.
func (s site) sizesForGradient(sizes, other, dy value) []int {
	if !s.AnyOpen(other, dy) {
		return s.sizes(sizes)
	}
	shape := s.shape(sizes)
	fixed := slices.Concat(s.dims(other), s.dims(dy)[min(1, dy.Rank()):], shape[min(1, len(shape)):])
	s.Lengths().Pin("it needs fixed lengths, but for the batch", fixed...)
	if len(shape) != dy.Rank() || dy.Len() == 0 || other.Len() == 0 || slices.Contains(open.Bounds(shape), 0) || !s.equal(shape[0], s.dim(dy, 0)) {
		s.Fix(dy, 0)
	}
	return ir.With(open.Bounds(shape), 0, dy.Shape[0])
}

// conv takes a filter [spatial…, in, out]. The input may have several groups of in channels.
func (b calc) conv(w sliding, x, filter value) value {
	rank := x.Rank()
	require(rank > 2 && filter.Rank() == rank, "a filter of %v does not suit the shape %v", filter.Shape, x.Shape)
	layout, in := w.layout(rank), filter.Shape[rank-2]
	b.Fix(x, layout[1])
	channels := x.Shape[layout[1]]
	require(in > 0 && channels > 0 && channels%in == 0, "the input has %d channels, but the filter takes %d", channels, in)
	return b.Op(ir.Conv, ir.ConvSpec{
		Window: w.over(b, x, layout[2:], filter.Shape[:rank-2]),
		Input:  layout, Kernel: append([]int{rank - 1, rank - 2}, ir.Axes(rank-2)...), Output: layout,
		FeatureGroups: channels / in, BatchGroups: 1,
	}, x, filter)
}

// depthwise takes a filter [height, width, channels, multiplier].
func (b calc) depthwise(w sliding, x, filter value) value {
	f := filter.Shape
	if x.Rank() == 4 {
		b.Fix(x, w.channels(4))
	}
	require(x.Rank() == 4 && len(f) == 4 && f[2] == x.Shape[w.channels(4)], "a filter of %v does not suit the shape %v", f, x.Shape)
	return b.conv(w, x, b.Reshape(filter, f[0], f[1], 1, f[2]*f[3]))
}
