package rules

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("Conv", 3, func(n *node) dataflow.Lowering {
		convolve := convolution(n)
		return func(c *dataflow.Context) { c.Return(addBias(c, convolve(c, c.In(0), c.In(1)), c.Optional(2))) }
	})
	define("ConvTranspose", 3, convTranspose)
	define("CausalConvWithState", 4, causalConv)
	define("Col2Im", 3, col2Im)
}

func addBias(c *dataflow.Context, y, bias *ir.Value) *ir.Value {
	return onto(c, ir.Add, y, along(c, bias, y, 1))
}

// conv takes x as [batch, in, spatial...] and a kernel as [out, in/groups, spatial...].
func conv(c *dataflow.Context, x, kernel *ir.Value, w ir.Window, groups int) *ir.Value {
	axes := ir.Axes(x.Rank())
	return c.Op(ir.Conv, ir.ConvSpec{Window: w, Input: axes, Kernel: axes, Output: axes, FeatureGroups: groups, BatchGroups: 1}, x, kernel)
}

func spatialSize(kernel *ir.Value) []int {
	require(kernel.Rank() > 2, "the kernel has no spatial axes")
	return kernel.Shape[2:]
}

func convolution(n *node) func(c *dataflow.Context, x, kernel *ir.Value) *ir.Value {
	s, groups := slidingOf(n), n.count("group", 1)
	return func(c *dataflow.Context, x, kernel *ir.Value) *ir.Value {
		w := s.over(c, x, spatialSize(kernel))
		for i := range w.Size {
			requireRoom(c, x, w, i)
		}
		positions(w, x.Shape[2:])
		return conv(c, x, kernel, w, groups)
	}
}

func convTranspose(n *node) dataflow.Lowering {
	s, groups := slidingOf(n), n.count("group", 1)
	outputPadding, outputShape := n.ints("output_padding"), n.ints("output_shape")
	return func(c *dataflow.Context) {
		x, kernel := c.In(0), ranked(c, 1, c.In(0).Rank())
		w := s.explicit(spatialSize(kernel))
		require(kernel.Shape[0] == x.Shape[1] && x.Shape[1]%groups == 0, "the kernel's channels do not match the input's")
		rank := len(w.Size)
		extra, wanted := listOr("output_padding", outputPadding, rank, 0), outputShape
		if len(wanted) == rank+2 {
			wanted = wanted[2:]
		}
		size, lengths := listOr("output_shape", wanted, rank, 0), make([]open.Size, rank)
		if len(wanted) > 0 {
			c.Fix(x, axesFrom(x, 2)...)
		}
		for i, dim := range x.Shape[2:] {
			full := (dim-1)*w.Stride[i] + reach(w, i) + extra[i]
			switch {
			case len(wanted) > 0:
				w.Low[i], _ = s.halves(max(full-size[i], 0))
			case s.same():
				size[i] = min(dim*w.Stride[i], full)
				w.Low[i], _ = s.halves(full - size[i])
			default:
				size[i] = full - w.Low[i] - w.High[i]
			}
			require(size[i] > 0, "the result would have a length of %d", size[i])
			// Each element by which the axis is short of its bound takes a stride off the result.
			lengths[i] = c.Dim(x, 2+i).Add(-dim).Times(open.Const(w.Stride[i])).Add(size[i])
			c.Lengths().AtMost(open.Const(1), lengths[i], "the result must have a length of at least %v, not %v")
		}
		c.Return(addBias(c, crop(c, spread(c, x, kernel, w, groups), w.Low, lengths), c.Optional(2)))
	}
}

// crop takes a box from the spatial axes of x, with zeros past their ends.
func crop(c *dataflow.Context, x *ir.Value, corner []int, size []open.Size) *ir.Value {
	for i := range size {
		x = padToSize(c, x, 2+i, size[i].Add(corner[i]), 0)
		x = c.Lengths().Slice(x, 2+i, open.Const(corner[i]), size[i], 1)
	}
	return x
}

// spread adds a copy of the kernel, [in, out/groups, spatial...], to the result for each element of x.
// Results at the same place within a stride use the same few taps, so each such phase becomes a
// channel of one ordinary convolution, and no zeros are put between the elements of x.
func spread(c *dataflow.Context, x, kernel *ir.Value, w ir.Window, groups int) *ir.Value {
	rank, in, out := len(w.Size), kernel.Shape[0]/groups, kernel.Shape[1]
	inner := ir.Window{Stride: ir.Repeat(1, rank), BaseDilation: ir.Repeat(1, rank), Dilation: slices.Clone(w.Dilation)}
	split, taps, phases := []int{groups, in, out}, []int{}, []int{}
	for i, stride := range w.Stride {
		if none := make([]int, rank+2); stride > 1 && w.Dilation[i] > 1 {
			gaps := ir.PadSpec{Low: none, High: none, Interior: ir.With(none, 2+i, w.Dilation[i]-1)}
			kernel, inner.Dilation[i] = c.Op(ir.Pad, gaps, kernel, c.Scalar(kernel.DType, 0)), 1
		}
		size := arith.CeilDiv(kernel.Shape[2+i], stride)
		kernel = padTo(c, kernel, 2+i, size*stride, 0)
		inner.Size, inner.Low = append(inner.Size, size), append(inner.Low, (size-1)*inner.Dilation[i])
		taps, phases, split = append(taps, len(split)), append(phases, len(split)+1), append(split, size, stride)
	}
	inner.High = inner.Low
	kernel = c.Op(ir.Reverse, ir.AxisList(taps), c.Reshape(kernel, split...))
	kernel = c.Transpose(kernel, slices.Concat([]int{0}, phases, []int{2, 1}, taps)...)
	kernel = c.Reshape(kernel, slices.Concat([]int{groups * array.Count(w.Stride) * out, in}, inner.Size)...)

	y := conv(c, x, kernel, inner, groups)
	places := y.Shape[2:]
	y = c.Reshape(y, slices.Concat([]int{x.Shape[0], groups}, w.Stride, []int{out}, places)...)
	order, shape := []int{0, 1, 2 + rank}, []int{x.Shape[0], groups * out}
	for i, stride := range w.Stride {
		order, shape = append(order, 3+rank+i, 2+i), append(shape, places[i]*stride)
	}
	return c.Reshape(c.Transpose(y, order...), shape...)
}

func causalConv(n *node) dataflow.Lowering {
	activates := n.choice("activation", "none", "silu", "swish") != "none"
	return func(c *dataflow.Context) {
		x, kernel := ranked(c, 0, 3), ranked(c, 1, 3)
		kept, length := kernel.Shape[2]-1, x.Shape[2]
		past := shaped(c.Optional(3), "the past state", x.Shape[0], x.Shape[1], kept)
		if past == nil {
			past = zeros(c, x.DType, x.Shape[0], x.Shape[1], kept)
		}
		all := c.Concat(2, past, x)
		y := addBias(c, conv(c, wide(c, all), wide(c, kernel), sliding{}.explicit(kernel.Shape[2:]), x.Shape[1]), c.Optional(2))
		if activates {
			y = c.Swish(y, 1)
		}
		returnAs(c, x, y, c.SliceAxis(all, 2, length, length+kept))
	}
}

func col2Im(n *node) dataflow.Lowering {
	s := slidingOf(n)
	return func(c *dataflow.Context) {
		x, image, block := ranked(c, 0, 3), c.Ints(c.In(1)), c.Ints(c.In(2))
		require(len(image) == len(block) && len(block) > 0 && slices.Min(block) > 0, "the image %v and the block %v do not fit", image, block)
		w := s.explicit(block)
		places, taps := positions(w, image), array.Count(block)
		require(taps > 0 && x.Shape[1]%taps == 0 && x.Shape[2] == array.Count(places), "the columns are not those of %v blocks of %v", places, block)
		batch, channels := x.Shape[0], x.Shape[1]/taps
		// The place in the padded image of each element of each block.
		grid := array.Of(array.Int32, slices.Concat(block, places)...)
		at, padded := make([]*ir.Value, len(block)), make([]int, len(block))
		for i := range block {
			at[i] = c.Apply(ir.Add, c.Scale(c.Iota(grid, i), float64(w.Dilation[i])), c.Scale(c.Iota(grid, len(block)+i), float64(w.Stride[i])))
			padded[i] = w.Low[i] + image[i] + w.High[i]
		}
		columns := c.MoveAxis(c.Reshape(x, slices.Concat([]int{batch * channels}, grid.Shape)...), 0, grid.Rank())
		y := c.ScatterAt(ir.Add, zeros(c, x.DType, append(padded[:len(padded):len(padded)], batch*channels)...), columns, at)
		y = c.Reshape(c.MoveAxis(y, len(padded), 0), slices.Concat([]int{batch, channels}, padded)...)
		c.Return(crop(c, y, w.Low, open.Consts(image...)))
	}
}
