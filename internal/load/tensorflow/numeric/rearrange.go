package numeric

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	plain("ReverseV2", func(s site, in values) value { return s.reverse(in[0], compose.Axes(s.ints(in[1]), in[0].Rank())) })
	plain("Reverse", func(s site, in values) value {
		requireShape(in[1], []int{in[0].Rank()}, "the marks")
		marks := s.ints(s.Convert(in[1], array.Int32))
		return s.reverse(in[0], slices.DeleteFunc(ir.Axes(len(marks)), func(axis int) bool { return marks[axis] == 0 }))
	})
	define("ReverseSequence", reverseSequence)
	plain("Roll", roll)
	plain("Pad PadV2", func(s site, in values) value {
		low, high := s.paddings(in[1], in[0].Rank())
		if len(in) > 2 {
			return s.pad(in[0], low, high, s.scalar(in[2]))
		}
		return s.pad(in[0], low, high, s.Scalar(in[0].DType, 0))
	})
	define("MirrorPad", mirrorPad)
	define("MirrorPadGrad", func(n *node.Node) single {
		border := borderOf(n)
		return func(s site, in values) value {
			low, high := s.paddings(in[1], in[0].Rank())
			shape := slices.Clone(in[0].Shape)
			for axis := range shape {
				shape[axis] -= low[axis] + high[axis]
			}
			return s.pull(in[0], func(b calc, x values) value { return b.mirror(x[0], low, high, border) }, s.full(in[0].DType, 0, shape...))
		}
	})
	for name, move := range map[string]func(s site, x value, block []int, margins value) value{
		"SpaceToBatch": spaceToBatch, "BatchToSpace": batchToSpace,
	} {
		define(name, func(n *node.Node) single {
			size := n.Int("block_size")
			return func(s site, in values) value { return move(s, in[0], []int{size, size}, in[1]) }
		})
	}
	plain("SpaceToBatchND", func(s site, in values) value { return spaceToBatch(s, in[0], s.sizes(in[1]), in[2]) })
	plain("BatchToSpaceND", func(s site, in values) value { return batchToSpace(s, in[0], s.sizes(in[1]), in[2]) })
	depthRule("SpaceToDepth", func(b calc, x value, n, h, w, c, k int) value {
		require(h%k == 0 && w%k == 0, "a height of %d and a width of %d do not divide into blocks of %d", h, w, k)
		return b.Reshape(b.MoveAxis(b.Reshape(x, n, h/k, k, w/k, k*c), 2, 3), n, h/k, w/k, k*k*c)
	})
	depthRule("DepthToSpace", func(b calc, x value, n, h, w, c, k int) value {
		require(c%(k*k) == 0, "a depth of %d does not divide into blocks of %d by %[2]d", c, k)
		return b.Reshape(b.MoveAxis(b.Reshape(x, n, h, w, k, c/k), 3, 2), n, h*k, w*k, c/(k*k))
	})
}

func (b calc) reverse(x value, axes []int) value {
	if len(axes) == 0 {
		return x
	}
	return b.Op(ir.Reverse, ir.AxisList(slices.Sorted(slices.Values(axes))), x)
}

func reverseSequence(n *node.Node) single {
	sequenceAxis, batchAxis := n.Int("seq_dim"), n.Int("batch_dim")
	return func(s site, in values) value {
		x, axes := in[0], compose.Axes([]int{sequenceAxis, batchAxis}, in[0].Rank())
		s.checkIndices("the length", in[1], x.Shape[axes[0]]+1)
		lengths, step := s.along(s.Index32(in[1]), x.Shape, axes[1]), s.positions(x.Shape, axes[0])
		if x.Len() == 0 {
			return x
		}
		return s.TakeAlong(x, axes[0], s.Where(s.Lt(step, lengths), s.Sub(s.Sub(lengths, 1), step), step))
	}
}

func roll(s site, in values) value {
	requireShape(in[1], in[2].Shape, "the shifts")
	x, shifts := in[0], s.components(in[1])
	for i, axis := range s.ints(in[2]) {
		axis = compose.Axis(axis, x.Rank())
		if known := s.c.Known(shifts[i]); known != nil || x.Len() == 0 {
			x = s.Roll(x, axis, int(cmp.Or(known, array.Scalar(array.Int32, 0)).Int(0)))
			continue
		}
		n := s.Scalar(shifts[i].DType, float64(x.Shape[axis]))
		corner := append(ir.Repeat(s.Scalar(n.DType, 0), axis), s.Sub(n, s.FloorMod(shifts[i], n)))
		x = s.Window(s.Concat(axis, x, x), x.Shape, corner)
	}
	return x
}

// paddings reads a matrix that has a row of two margins for each of n axes.
func (s site) paddings(matrix value, n int) (low, high []int) {
	requireShape(matrix, []int{n, 2}, "the paddings")
	margins := s.ints(matrix)
	require(slices.Min(append([]int{0}, margins...)) == 0, "the paddings %v must not be negative", margins)
	for pair := range slices.Chunk(margins, 2) {
		low, high = append(low, pair[0]), append(high, pair[1])
	}
	return low, high
}

func (b calc) pad(x value, low, high []int, fill value) value {
	none := make([]int, x.Rank())
	if slices.Equal(low, none) && slices.Equal(high, none) {
		return x
	}
	return b.Op(ir.Pad, ir.PadSpec{Low: low, High: high, Interior: none}, x, fill)
}

func borderOf(n *node.Node) compose.Border {
	if n.Choice("mode", "REFLECT", "SYMMETRIC") == "REFLECT" {
		return compose.Reflect
	}
	return compose.Symmetric
}

func mirrorPad(n *node.Node) single {
	border := borderOf(n)
	return func(s site, in values) value {
		low, high := s.paddings(in[1], in[0].Rank())
		return s.mirror(in[0], low, high, border)
	}
}

func (b calc) mirror(x value, low, high []int, border compose.Border) value {
	for axis, n := range x.Shape {
		margin := max(low[axis], high[axis])
		require(margin < max(n, 1) || margin == n && border == compose.Symmetric, "a padding of %d is too much for a length of %d", margin, n)
		x = b.Extend(x, axis, low[axis], high[axis], border)
	}
	return x
}

// blockMargins reads the margins of the blocked axes, and gives those of all axes.
func (s site) blockMargins(x value, block []int, margins value) (low, high []int) {
	require(len(block) < x.Rank() && slices.Min(append(block, 1)) == 1, "blocks of %v do not suit the shape %v", block, x.Shape)
	low, high = s.paddings(margins, len(block))
	rest := make([]int, x.Rank()-1-len(block))
	return slices.Concat([]int{0}, low, rest), slices.Concat([]int{0}, high, rest)
}

// blocksFirst takes [batch, outer₁, block₁, …, rest…] to [block₁, …, batch, outer₁, …, rest…].
func blocksFirst(blocked, rank int) []int {
	blocks := ir.Each(ir.Axes(blocked), func(i int) int { return 2*i + 2 })
	return append(blocks, ir.OtherAxes(rank+blocked, blocks)...)
}

func spaceToBatch(s site, x value, block []int, margins value) value {
	low, high := s.blockMargins(x, block, margins)
	x = s.pad(x, low, high, s.Scalar(x.DType, 0))
	split, shape := []int{x.Shape[0]}, ir.With(x.Shape, 0, x.Shape[0]*array.Count(block))
	for i, size := range block {
		require(shape[i+1]%size == 0, "the padded shape %v does not divide into blocks of %v", x.Shape, block)
		shape[i+1] /= size
		split = append(split, shape[i+1], size)
	}
	split = append(split, x.Shape[len(block)+1:]...)
	return s.Reshape(s.Transpose(s.Reshape(x, split...), blocksFirst(len(block), x.Rank())...), shape...)
}

func batchToSpace(s site, x value, block []int, margins value) value {
	low, high := s.blockMargins(x, block, margins)
	require(x.Shape[0]%array.Count(block) == 0, "a batch of %d does not divide into blocks of %v", x.Shape[0], block)
	shape := ir.With(x.Shape, 0, x.Shape[0]/array.Count(block))
	x = s.Transpose(s.Reshape(x, slices.Concat(block, shape)...), ir.Inverse(blocksFirst(len(block), x.Rank()))...)
	for i, size := range block {
		shape[i+1] *= size
	}
	for axis, dim := range shape {
		high[axis] = dim - high[axis]
	}
	return s.Slice(s.Reshape(x, shape...), low, high)
}

// depthRule defines an op from what it does to images that have their channels last, with blocks of k by k.
func depthRule(name string, move func(b calc, x value, n, h, w, c, k int) value) {
	define(name, func(n *node.Node) single {
		size, format := n.Int("block_size"), formatOf(n)
		require(size > 1 && size < 1<<15, "the block size %d is out of range", size)
		return func(s site, in values) value {
			requireRank(in[0], 4, "the input")
			channels := format.channels(4)
			x := s.MoveAxis(in[0], channels, 3)
			return s.MoveAxis(move(s.calc, x, x.Shape[0], x.Shape[1], x.Shape[2], x.Shape[3], size), 3, channels)
		}
	})
}
