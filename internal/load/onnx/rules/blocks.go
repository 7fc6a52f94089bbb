package rules

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
)

// These ops take weights that have a scale and a zero point for each block of codes along one axis.
func init() {
	defineFused("MatMulNBits", 6, matMulNBits)
	defineFused("GatherBlockQuantized", 4, gatherBlockQuantized)
}

// unpack replaces the bytes on the last axis of x with the integers of so many bits in them, the lowest first.
func unpack(c *dataflow.Context, x *ir.Value, bits int) *ir.Value {
	require(x.DType == array.Uint8, "packed integers must be uint8, not %v", x.DType)
	if bits == 8 {
		return x
	}
	last := x.Rank() - 1
	shifts := c.Scale(counting(c, array.Uint8, 8/bits), float64(bits))
	fields := c.Do(ir.ShiftRightLogical, c.ExpandDims(x, last+1), shifts)
	return c.Reshape(c.And(fields, float64(int(1)<<bits-1)), ir.With(x.Shape, last, x.Shape[last]*(8/bits))...)
}

// inBlocks splits an axis of x into whole blocks and the places in a block, after padding it with zeros.
func inBlocks(c *dataflow.Context, x *ir.Value, axis, block int) *ir.Value {
	blocks := arith.CeilDiv(x.Shape[axis], block)
	return c.Reshape(padTo(c, x, axis, blocks*block, 0), slices.Concat(x.Shape[:axis], []int{blocks, block}, x.Shape[axis+1:])...)
}

// outOfBlocks undoes inBlocks for an axis that had this length.
func outOfBlocks(c *dataflow.Context, x *ir.Value, axis, length int) *ir.Value {
	joined := slices.Concat(x.Shape[:axis], []int{x.Shape[axis] * x.Shape[axis+1]}, x.Shape[axis+2:])
	return c.SliceAxis(c.Reshape(x, joined...), axis, 0, length)
}

// decodeBlocks dequantises codes to Float32. The scale, and the zero point if there is one, have an element for each block along the axis.
func decodeBlocks(c *dataflow.Context, codes, scale, zero *ir.Value, axis, block int) *ir.Value {
	length := codes.Shape[axis]
	w := c.Convert(inBlocks(c, codes, axis, min(block, max(length, 1))), array.Float32)
	if zero != nil {
		w = onto(c, ir.Sub, w, c.ExpandDims(zero, axis+1))
	}
	return outOfBlocks(c, onto(c, ir.Mul, w, c.ExpandDims(scale, axis+1)), axis, length)
}

// midpoints are the zero points of unsigned codes that come without any.
func midpoints(c *dataflow.Context, scale *ir.Value, bits int) *ir.Value {
	return c.Full(array.Of(array.Float32, scale.Shape...), float64(int(1)<<(bits-1)))
}

// roundBlocks rounds each block on the last axis of x to symmetric 8-bit codes, and keeps the derivative of x.
// A NaN or an infinity gets into its block's scale, and so is not lost.
func roundBlocks(c *dataflow.Context, x *ir.Value, block int) *ir.Value {
	const mostCode = 127
	last := x.Rank() - 1
	blocks := inBlocks(c, x, last, block)
	peak := c.ExpandDims(c.Reduce(ir.Max, c.Abs(blocks), last+1), last+1)
	reciprocal := c.Where(c.Eq(peak, 0), 0, c.Div(mostCode, peak))
	codes := c.Convert(c.Apply(ir.RoundEven, onto(c, ir.Mul, blocks, reciprocal)), array.Int8)
	rounded := onto(c, ir.Mul, c.Convert(codes, x.DType), c.Div(peak, mostCode))
	return c.Like(outOfBlocks(c, rounded, last, x.Shape[last]), x)
}

func matMulNBits(n *node) dataflow.Lowering {
	const int8Accuracy = 4
	terms, columns, block, bits := n.count("K", 0), n.count("N", 0), n.count("block_size", 0), n.option("bits", 4, 2, 8)
	rounds := n.int("accuracy_level", 0) == int8Accuracy
	if n.hasInput(4) {
		refuse("g_idx")
	}
	return func(c *dataflow.Context) {
		x, blocks := wide(c, inexact(c, c.In(0))), arith.CeilDiv(terms, block)
		require(x.Rank() > 0 && x.Shape[x.Rank()-1] == terms, "the last axis of %v must have the length K, %d", x.Type, terms)
		codes := c.Reshape(unpack(c, c.ReshapeTo(c.In(1), []int{columns, -1}), bits), columns, blocks*block)
		scale, zero := c.Reshape(c.In(2), columns, blocks), c.Optional(3)
		switch {
		case zero == nil:
			zero = midpoints(c, scale, bits)
		case zero.DType == array.Uint8:
			zero = c.SliceAxis(unpack(c, c.ReshapeTo(zero, []int{columns, -1}), bits), 1, 0, blocks)
		}
		w := decodeBlocks(c, codes, scale, c.Reshape(zero, columns, blocks), 1, block)
		if rounds {
			x = roundBlocks(c, x, block)
		}
		y := dot(c, x, x.Rank()-1, c.Convert(c.SliceAxis(w, 1, 0, terms), x.DType), 1)
		returnAs(c, c.In(0), onto(c, ir.Add, y, c.Optional(5)))
	}
}

// gatherBlockQuantized gathers before it decodes, so that the work follows the indices and not the table.
func gatherBlockQuantized(n *node) dataflow.Lowering {
	gatherAxis, blockAxis := n.int("gather_axis", 0), n.int("quantize_axis", 1)
	block, bits, inBytes := n.count("block_size", 128), n.option("bits", 4, 2, 8), n.Packed == 0
	return func(c *dataflow.Context) {
		codes, scale, zero, perByte := c.In(0), inexact(c, c.In(2)), c.Optional(3), 1
		from, axis := compose.Axis(gatherAxis, codes.Rank()), compose.Axis(blockAxis, codes.Rank())
		if inBytes {
			require(axis == codes.Rank()-1 && from != axis, "bytes must be quantised along their last axis, and gathered along another")
			perByte = 8 / bits
		}
		blocks := arith.CeilDiv(codes.Shape[axis]*perByte, block)
		shaped(scale, "the scales", ir.With(codes.Shape, axis, blocks)...)
		shaped(zero, "the zero points", ir.With(codes.Shape, axis, arith.CeilDiv(blocks, perByte))...)
		require(zero == nil || zero.DType == codes.DType, "the zero points' type is not that of %v", codes.Type)

		at := index(c, c.In(1), codes.Shape[from])
		codes = c.TakeInRange(codes, from, at)
		if from == axis {
			at = c.Div(at, block)
		}
		scale = c.TakeInRange(scale, from, at)
		if zero != nil {
			zero = c.TakeInRange(zero, from, at)
		}
		if from == axis {
			returnAs(c, scale, onto(c, ir.Mul, onto(c, ir.Sub, c.Convert(codes, array.Float32), zero), scale))
			return
		}
		if axis > from {
			axis += at.Rank() - 1
		}
		switch {
		case inBytes && zero == nil:
			codes, zero = unpack(c, codes, bits), midpoints(c, scale, bits)
		case inBytes:
			codes, zero = unpack(c, codes, bits), c.SliceAxis(unpack(c, zero, bits), axis, 0, blocks)
		}
		returnAs(c, scale, decodeBlocks(c, codes, scale, zero, axis, block))
	}
}
