package rules

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("Identity", 1, plain(func(c *dataflow.Context) { c.ReturnValues(c.Value(0)) }))
	define("Shape", 1, shapeOf)
	define("Size", 1, plain(func(c *dataflow.Context) { c.Return(c.Lengths().Scalar(array.Int64, open.Product(c.Dims(c.In(0))))) }))
	define("Reshape", 2, reshape)
	define("Flatten", 1, flatten)
	define("Squeeze", 2, squeeze)
	define("Unsqueeze", 2, unsqueeze)
	define("Transpose", 1, transpose)
	define("Concat", variadic, concat)
	define("Split", 2, split)
	define("Expand", 2, plain(expand))
	define("Tile", 2, plain(tile))
	define("DepthToSpace", 1, depthToSpace)
	define("SpaceToDepth", 1, spaceToDepth)
}

// fromEnd resolves a position that counts from the end if it is negative, and clamps it.
func fromEnd(i, length, least, most int) int {
	if i < 0 {
		i += length
	}
	return max(min(i, most), least)
}

func shapeOf(n *node) dataflow.Lowering {
	start, end := n.int("start", 0), n.int("end", array.MaxRank)
	return func(c *dataflow.Context) {
		shape := c.Dims(c.In(0))
		start := fromEnd(start, len(shape), 0, len(shape))
		c.Return(c.Lengths().Vector(array.Int64, shape[start:fromEnd(end, len(shape), start, len(shape))]))
	}
}

func reshape(n *node) dataflow.Lowering {
	zeroCopies := !n.flag("allowzero", false)
	return func(c *dataflow.Context) {
		x, shape := c.In(0), c.Target(c.In(1))
		for i, dim := range shape {
			if dim.Is(0) && zeroCopies {
				require(i < x.Rank(), "the 0 in %v has no dimension to copy", shape)
				shape[i] = c.Dim(x, i)
			}
		}
		if !c.AnyOpen(x) && open.AllConst(shape) {
			shape = open.Consts(compose.InferAmongZeros(x.Shape, open.Bounds(shape))...)
		}
		c.Return(c.ReshapeDims(x, shape))
	}
}

func flatten(n *node) dataflow.Lowering {
	axis := n.int("axis", 1)
	return func(c *dataflow.Context) {
		x, axis := c.In(0), axis
		if axis != x.Rank() {
			axis = compose.Axis(axis, x.Rank())
		}
		shape := c.Dims(x)
		c.Return(c.Lengths().Reshape(x, []open.Size{open.Product(shape[:axis]), open.Product(shape[axis:])}))
	}
}

func squeeze(n *node) dataflow.Lowering {
	axes := n.movedInts("axes", 13, 1)
	return func(c *dataflow.Context) { c.Return(c.Squeeze(c.In(0), axes(c)...)) }
}

func unsqueeze(n *node) dataflow.Lowering {
	require(n.has("axes") || n.hasInput(1), "the axes are missing")
	axes := n.movedInts("axes", 13, 1)
	return func(c *dataflow.Context) { c.Return(c.ExpandDims(c.In(0), axes(c)...)) }
}

func transpose(n *node) dataflow.Lowering {
	perm := n.ints("perm")
	return func(c *dataflow.Context) { c.Return(c.Permute(c.In(0), perm)) }
}

func concat(n *node) dataflow.Lowering {
	n.need("axis")
	axis := n.int("axis", 0)
	return func(c *dataflow.Context) {
		// An empty tensor of the right rank joins any others, as exported caches rely on.
		full := slices.DeleteFunc(slices.Clone(c.Ins()), func(x *ir.Value) bool { return x.Len() == 0 && x.Shape[compose.Axis(axis, x.Rank())] == 0 })
		if len(full) == 0 {
			full = c.Ins()
		}
		c.Return(c.Join(axis, full, false))
	}
}

func split(n *node) dataflow.Lowering {
	axis, given, parts := n.int("axis", 0), n.movedSizes("split", 13, 1), len(n.Outputs)
	uneven := n.has("num_outputs")
	require(parts > 0 && n.int("num_outputs", parts) == parts, "num_outputs is not the number of outputs, %d", parts)
	return func(c *dataflow.Context) {
		x, sizes := c.In(0), given(c)
		axis := compose.Axis(axis, x.Rank())
		if lengths, length := c.Lengths(), c.Dim(x, axis); len(sizes) == 0 {
			size := lengths.CeilDiv(length, parts)
			if !uneven {
				size = lengths.Div(length, open.Const(parts))
				lengths.AtMost(length, size.Times(open.Const(parts)), fmt.Sprintf("a length of %%v does not divide into %d parts, which take %%v", parts))
			}
			for i := range parts {
				if uneven {
					sizes = append(sizes, lengths.Clamp(length.Minus(size.Times(open.Const(i))), open.Size{}, size))
				} else {
					sizes = append(sizes, size)
				}
			}
		}
		require(len(sizes) == parts, "has %d sizes for %d outputs", len(sizes), parts)
		c.Return(cutSizes(c, x, axis, sizes)...)
	}
}

// cut divides x along an axis into parts of the given sizes.
func cut(c *dataflow.Context, x *ir.Value, axis int, sizes []int) []*ir.Value {
	parts, at := make([]*ir.Value, len(sizes)), 0
	for i, size := range sizes {
		require(size >= 0 && size <= x.Shape[axis]-at, "the sizes %v do not add up to %d", sizes, x.Shape[axis])
		parts[i], at = c.SliceAxis(x, axis, at, at+size), at+size
	}
	require(at == x.Shape[axis], "the sizes %v do not add up to %d", sizes, x.Shape[axis])
	return parts
}

// cutSizes is cut for lengths that may be open.
func cutSizes(c *dataflow.Context, x *ir.Value, axis int, sizes []open.Size) []*ir.Value {
	lengths, length := c.Lengths(), c.Dim(x, axis)
	if length.IsConst() && open.AllConst(sizes) {
		return cut(c, x, axis, open.Bounds(sizes))
	}
	parts, at := make([]*ir.Value, len(sizes)), open.Size{}
	for i, size := range sizes {
		lengths.AtMost(open.Size{}, size, "each size must be at least %v, not %v")
		if !size.IsNatural() || !size.IsBounded() {
			size = lengths.Clamp(size, open.Size{}, length)
		}
		parts[i], at = lengths.Slice(x, axis, at, size, 1), at.Plus(sizes[i])
	}
	lengths.Equate(at, length, "the sizes add up to %v, not %v")
	return parts
}

func expand(c *dataflow.Context) {
	c.Return(c.Together(c.In(0), zerosOf(c, array.Bool, c.Shape(c.In(1))...))[0])
}

func tile(c *dataflow.Context) {
	x, repeats := c.In(0), c.Shape(c.In(1))
	require(len(repeats) == x.Rank(), "has %d repeats for rank %d", len(repeats), x.Rank())
	for axis, n := range repeats {
		x = c.TileBy(x, axis, n)
	}
	c.Return(x)
}

func depthToSpace(n *node) dataflow.Lowering {
	block, depthFirst := n.count("blocksize", 0), n.choice("mode", "DCR", "CRD") == "CRD"
	return func(c *dataflow.Context) {
		x := ranked(c, 0, 4)
		c.Fix(x, 1)
		require(x.Shape[1]%block == 0 && x.Shape[1]/block%block == 0, "%d channels are no multiple of the square of %d", x.Shape[1], block)
		batch, depth, height, width := x.Shape[0], x.Shape[1]/block/block, x.Shape[2], x.Shape[3]
		if depthFirst {
			x = c.Transpose(c.Reshape(x, batch, depth, block, block, height, width), 0, 1, 4, 2, 5, 3)
		} else {
			x = c.Transpose(c.Reshape(x, batch, block, block, depth, height, width), 0, 3, 4, 1, 5, 2)
		}
		c.Return(c.Reshape(x, batch, depth, height*block, width*block))
	}
}

func spaceToDepth(n *node) dataflow.Lowering {
	block := n.count("blocksize", 0)
	return func(c *dataflow.Context) {
		x := ranked(c, 0, 4)
		require(x.Shape[2]%block == 0 && x.Shape[3]%block == 0, "the image does not divide into blocks of %d", block)
		batch, depth, height, width := x.Shape[0], x.Shape[1], x.Shape[2]/block, x.Shape[3]/block
		x = c.Transpose(c.Reshape(x, batch, depth, height, block, width, block), 0, 3, 5, 1, 2, 4)
		c.Return(c.Reshape(x, batch, depth*block*block, height, width))
	}
}
