package numeric

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// format says where images have their channels.
type format struct{ channelsFirst bool }

func formatOf(n *node.Node) format {
	if !n.Defines("data_format") {
		return format{}
	}
	name := n.Choice("data_format", "NHWC", "NDHWC", "CHANNELS_LAST", "NCHW", "NCDHW", "CHANNELS_FIRST")
	return format{strings.HasPrefix(name, "NC") || name == "CHANNELS_FIRST"}
}

func (f format) channels(rank int) int {
	if f.channelsFirst {
		return min(1, rank-1)
	}
	return rank - 1
}

// layout lists the batch axis, the channel axis and the spatial axes.
func (f format) layout(rank int) []int {
	first := []int{0, f.channels(rank)}
	return append(first, ir.OtherAxes(rank, first)...)
}

// sliding holds the attributes of a window. Each list has an entry for every axis of the input.
type sliding struct {
	format
	size, strides, dilations []int // size is nil if a filter gives it
	padding                  string
	explicit                 []int // two entries for each axis
}

func slidingOf(n *node.Node) sliding {
	list := func(names ...string) []int {
		if i := slices.IndexFunc(names, n.Defines); i >= 0 {
			return n.Ints(names[i])
		}
		return nil
	}
	n.Ignore("use_cudnn_on_gpu")
	return sliding{
		format: formatOf(n), size: list("ksize", "ksizes"), strides: list("strides"), dilations: list("dilations", "rates"),
		padding: n.Choice("padding", "SAME", "VALID", "EXPLICIT"), explicit: list("explicit_paddings"),
	}
}

// over gives the window on some axes of x, with one size for each of them.
func (w sliding) over(b calc, x value, axes, size []int) ir.Window {
	shape := x.Shape
	rank, n := len(shape), len(axes)
	if w.dilations == nil {
		w.dilations = ir.Repeat(1, rank)
	}
	require(len(w.strides) == rank && len(w.dilations) == rank, "the strides %v and dilations %v do not suit the shape %v", w.strides, w.dilations, shape)
	require(slices.Min(slices.Concat(size, w.strides, w.dilations)) > 0, "sizes, strides and dilations must be positive")
	if w.padding != "EXPLICIT" {
		w.explicit = make([]int, 2*rank)
	}
	require(len(w.explicit) == 2*rank && slices.Min(w.explicit) >= 0, "needs two paddings for each axis, and none negative, not %v", w.explicit)
	for _, axis := range ir.OtherAxes(rank, axes) {
		require(w.strides[axis] == 1 && w.dilations[axis] == 1 && w.explicit[2*axis]+w.explicit[2*axis+1] == 0,
			"the batch and the channels cannot be strided, dilated or padded")
	}
	window := ir.Window{Size: size, Stride: ir.Pick(w.strides, axes), Dilation: ir.Pick(w.dilations, axes), BaseDilation: ir.Repeat(1, n)}
	for i, axis := range axes {
		low, high := w.explicit[2*axis], w.explicit[2*axis+1]
		dim, stride, reach := shape[axis], window.Stride[i], (size[i]-1)*window.Dilation[i]+1
		if w.padding == "SAME" {
			total := compose.SamePadding(b.InPhase(x, axis, stride), stride, reach)
			low, high = total/2, total-total/2
		}
		require(low+dim+high-reach+stride > -stride, "a window of %v does not fit in the shape %v", size, shape)
		if length := b.dim(x, axis); !length.IsConst() {
			b.Lengths().AtMost(open.Const(reach-low-high-2*stride+1), length, "the window needs a length of %v, not %v")
		}
		window.Low, window.High = append(window.Low, low), append(window.High, high)
	}
	return window
}

// whole gives the window on all axes, with the size from the attributes.
func (w sliding) whole(b calc, x value) ir.Window {
	require(len(w.size) == x.Rank() && x.Rank() > 2, "a window of %v does not suit the shape %v", w.size, x.Shape)
	return w.over(b, x, ir.Axes(x.Rank()), w.size)
}

// patches takes images [batch, spatial…, channels] to [batch, positions…, window…, channels].
func (b calc) patches(x value, w ir.Window, fill value) value {
	n := len(w.Size)
	x = b.pad(x, slices.Concat([]int{0}, w.Low, []int{0}), slices.Concat([]int{0}, w.High, []int{0}), fill)
	inWindow := make([]int, n)
	for i, size := range w.Size {
		axis := 2*i + 1
		count := max(x.Shape[axis]-(size-1)*w.Dilation[i]-1+w.Stride[i], 0) / w.Stride[i]
		grid := []int{count, size}
		inWindow[i] = axis + 1
		if w.Stride[i] == size && w.Dilation[i] == 1 {
			x = b.Reshape(b.SliceAxis(x, axis, 0, count*size), slices.Concat(x.Shape[:axis], grid, x.Shape[axis+1:])...)
		} else {
			x = b.TakeInRange(x, axis, b.Add(b.Mul(b.positions(grid, 0), w.Stride[i]), b.Mul(b.positions(grid, 1), w.Dilation[i])))
		}
	}
	inWindow = append(inWindow, x.Rank()-1)
	return b.Transpose(x, append(ir.OtherAxes(x.Rank(), inWindow), inWindow...)...)
}

func init() {
	define("ExtractImagePatches ExtractVolumePatches", func(n *node.Node) single {
		w := slidingOf(n)
		return func(s site, in values) value {
			x := in[0]
			w.whole(s.calc, x)
			require(w.size[0] == 1 && last(w.size) == 1, "a patch cannot span the batch or the channels")
			spatial := w.layout(x.Rank())[2:]
			patches := s.patches(x, w.over(s.calc, x, spatial, ir.Pick(w.size, spatial)), s.Scalar(x.DType, 0))
			kept := x.Rank() - 1
			return s.Reshape(patches, append(slices.Clone(patches.Shape[:kept]), array.Count(patches.Shape[kept:]))...)
		}
	})
	define("Dilation2D", func(n *node.Node) single {
		w := slidingOf(n)
		return func(s site, in values) value {
			sums := s.dilationSums(w, in[0], in[1])
			return s.c.Like(s.Reduce(ir.Max, sums, 3), s.TakeMax(sums, 3))
		}
	})
	for operand, name := range []string{"Dilation2DBackpropInput", "Dilation2DBackpropFilter"} {
		define(name, func(n *node.Node) single {
			w := slidingOf(n)
			return func(s site, in values) value {
				return s.pull(in[2], func(b calc, args values) value {
					return b.TakeMax(b.dilationSums(w, args[operand], args[1-operand]), 3)
				}, in[operand], in[1-operand])
			}
		})
	}
}

// dilationSums adds a filter to each patch, and lists the patch on axis 3.
func (b calc) dilationSums(w sliding, x, filter value) value {
	requireRank(x, 4, "the input")
	require(filter.Rank() == 3 && filter.Shape[2] == x.Shape[3], "a filter of %v does not suit the shape %v", filter.Shape, x.Shape)
	window := w.over(b, x, []int{1, 2}, filter.Shape[:2])
	lowest := b.Constant(ir.Identity(ir.Max, x.DType))
	sums := b.Add(b.patches(x, window, lowest), filter)
	if x.DType.Is(array.Integer) { // The padding would wrap around.
		sums = b.Where(b.patches(b.full(array.Bool, 1, x.Shape...), window, b.Scalar(array.Bool, 0)), sums, lowest)
	}
	return b.Reshape(sums, sums.Shape[0], sums.Shape[1], sums.Shape[2], filter.Shape[0]*filter.Shape[1], x.Shape[3])
}
