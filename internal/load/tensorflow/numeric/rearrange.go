package numeric

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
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
		low, high := s.margins(in[1], in[0].Rank())
		if len(in) > 2 {
			return s.padBy(in[0], low, high, s.scalar(in[2]))
		}
		return s.padBy(in[0], low, high, s.Scalar(in[0].DType, 0))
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
		shape := s.dims(x)
		s.checkWithin("the length", in[1], shape[axes[0]].Add(1))
		lengths := s.conform(s.Index32(in[1]), ir.Pick(shape, axes[1:]), "the vector of lengths")
		lengths, step := s.Lengths().Broadcast(lengths, shape, axes[1:]), s.Lengths().Iota(array.Int32, shape, axes[0])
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

// margins reads a matrix that has a row of two margins for each of n axes.
func (s site) margins(matrix value, n int) (low, high []open.Size) {
	requireShape(matrix, []int{n, 2}, "the paddings")
	margins := s.numbers(matrix)
	for _, margin := range margins {
		require(!margin.IsConst() || margin.Bound() >= 0, "the paddings %v must not be negative", margins)
		s.Lengths().AtMost(open.Size{}, margin, "the paddings must not be negative: each is at least %v, not %v")
	}
	for pair := range slices.Chunk(margins, 2) {
		low, high = append(low, pair[0]), append(high, pair[1])
	}
	return low, high
}

// paddings is margins for an op that needs them fixed.
func (s site) paddings(matrix value, n int) (low, high []int) {
	before, after := s.margins(matrix, n)
	s.Lengths().Pin("it needs fixed paddings", slices.Concat(before, after)...)
	return open.Bounds(before), open.Bounds(after)
}

// padBy is pad for margins that may be open. Those of (i, 3-i) add a constant length.
func (b calc) padBy(x value, low, high []open.Size, fill value) value {
	low, high = slices.Clone(low), slices.Clone(high)
	for axis := range low {
		if !low[axis].IsConst() || !high[axis].IsConst() {
			x = b.Lengths().Pad(x, axis, low[axis], high[axis], fill)
			low[axis], high[axis] = open.Size{}, open.Size{}
		}
	}
	return b.pad(x, open.Bounds(low), open.Bounds(high), fill)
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
		if margin > 0 {
			b.Fix(x, axis)
		}
		require(margin < max(n, 1) || margin == n && border == compose.Symmetric, "a padding of %d is too much for a length of %d", margin, n)
		x = b.Extend(x, axis, low[axis], high[axis], border)
	}
	return x
}

// blockMargins reads the margins of the blocked axes, and gives those of all axes.
func (s site) blockMargins(x value, block []int, margins value) (low, high []open.Size) {
	require(len(block) < x.Rank() && slices.Min(append(block, 1)) == 1, "blocks of %v do not suit the shape %v", block, x.Shape)
	low, high = s.margins(margins, len(block))
	batch, rest := open.Consts(0), make([]open.Size, x.Rank()-1-len(block))
	return slices.Concat(batch, low, rest), slices.Concat(batch, high, rest)
}

// blocksFirst takes [batch, outer₁, block₁, …, rest…] to [block₁, …, batch, outer₁, …, rest…].
func blocksFirst(blocked, rank int) []int {
	blocks := ir.Each(ir.Axes(blocked), func(i int) int { return 2*i + 2 })
	return append(blocks, ir.OtherAxes(rank+blocked, blocks)...)
}

// divided is length/n, and reports whether that leaves no remainder.
func (b calc) divided(length open.Size, n int) (_ open.Size, exact bool) {
	quotient := b.Lengths().Div(length, open.Const(n))
	return quotient, b.equal(quotient.Times(open.Const(n)), length)
}

func spaceToBatch(s site, x value, block []int, margins value) value {
	low, high := s.blockMargins(x, block, margins)
	x = s.padBy(x, low, high, s.Scalar(x.DType, 0))
	shape := s.dims(x)
	split := []open.Size{shape[0]}
	shape[0] = shape[0].Times(open.Const(array.Count(block)))
	for i, size := range block {
		outer, exact := s.divided(shape[i+1], size)
		require(exact, "the padded shape %v does not divide into blocks of %v", x.Shape, block)
		shape[i+1], split = outer, append(split, outer, open.Const(size))
	}
	x = s.Transpose(s.Lengths().Reshape(x, append(split, shape[len(block)+1:]...)), blocksFirst(len(block), x.Rank())...)
	return s.Lengths().Reshape(x, shape)
}

func batchToSpace(s site, x value, block []int, margins value) value {
	low, high := s.blockMargins(x, block, margins)
	batch, exact := s.divided(s.dim(x, 0), array.Count(block))
	require(exact, "a batch of %d does not divide into blocks of %v", x.Shape[0], block)
	shape := ir.With(s.dims(x), 0, batch)
	x = s.Transpose(s.Lengths().Reshape(x, slices.Concat(open.Consts(block...), shape)), ir.Inverse(blocksFirst(len(block), x.Rank()))...)
	for i, size := range block {
		shape[i+1] = shape[i+1].Times(open.Const(size))
	}
	x = s.Lengths().Reshape(x, shape)
	for axis, length := range shape {
		if !low[axis].Is(0) || !high[axis].Is(0) {
			x = s.stretchOf(x, axis, low[axis], length.Minus(low[axis]).Minus(high[axis]))
		}
	}
	return x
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
			s.Fix(x, 1, 2, 3)
			return s.MoveAxis(move(s.calc, x, x.Shape[0], x.Shape[1], x.Shape[2], x.Shape[3], size), 3, channels)
		}
	})
}
