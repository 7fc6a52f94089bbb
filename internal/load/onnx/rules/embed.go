package rules

import (
	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
)

// These ops take rows of a table. A quantised table is decoded after that, so that the work follows the indices.
func init() {
	defineFused("EmbedLayerNormalization", 9, func(n *node) dataflow.Lowering {
		n.option("mask_index_type", 1, 0) // 0 only says that the second output is unused
		return embedNormalization(n, 8, func(_ *dataflow.Context, _ int, x *ir.Value) *ir.Value { return x })
	})
	defineFused("QEmbedLayerNormalization", 18, func(n *node) dataflow.Lowering {
		return embedNormalization(n, variadic, func(c *dataflow.Context, input int, x *ir.Value) *ir.Value {
			return quantized{x, c.In(input + 6), c.In(input + 11)}.uniform(c)
		})
	})
	defineFused("GatherBlockQuantized", 4, gatherBlockQuantized)
}

// embedNormalization takes the number of the input that may hold positions, and what decodes x, a part of an input.
func embedNormalization(n *node, placesInput int, decode func(c *dataflow.Context, input int, x *ir.Value) *ir.Value) dataflow.Lowering {
	epsilon := n.float("epsilon", 1e-12)
	return func(c *dataflow.Context) {
		embed := func(what string, input int, at *ir.Value) *ir.Value {
			return decode(c, input, lookUp(c, what, c.In(input), at))
		}
		tokens, places := ranked(c, 0, 2), c.Optional(placesInput)
		if places == nil {
			places = countingTo(c, array.Int32, c.Dim(tokens, 1))
		}
		words := embed("token", 2, tokens)
		x := onto(c, ir.Add, wide(c, words), embed("position", 3, places))
		if segments := c.Optional(1); segments != nil {
			x = onto(c, ir.Add, x, embed("segment", 4, segments))
		}
		y, _, _ := standardize(c, x, []int{2}, epsilon, true)
		y = onto(c, ir.Add, onto(c, ir.Mul, y, decode(c, 5, c.In(5))), decode(c, 6, c.In(6)))
		lengths := zerosOf(c, array.Int32, c.Dim(tokens, 0))
		if mask := sized(c, c.Optional(7), "the mask", c.Dims(tokens)...); mask != nil {
			lengths = c.Reduce(ir.Add, c.Convert(c.Eq(mask, 1), array.Int32), 1)
		}
		c.Return(c.Convert(y, words.DType), lengths, c.Convert(x, words.DType))
	}
}

func gatherBlockQuantized(n *node) dataflow.Lowering {
	gatherAxis, blockAxis, block := n.int("gather_axis", 0), n.int("quantize_axis", 1), n.count("block_size", 128)
	bits, table, read := n.option("bits", 4, 2, 8), n.encoded(0), n.quantized(0, 3)
	if packed, _ := table.element().Packed(); table.weight != nil && packed != bits {
		refuse("element type %v with %d bits", table.element(), bits)
	}
	return func(c *dataflow.Context) {
		c.Lengths().PinShapes("it is a dimension of a quantised table", c.In(0), c.In(2), c.Optional(3))
		q := read(c, inexact(c, c.In(2)))
		last := q.codes.Rank() - 1
		from, axis := compose.Axis(gatherAxis, last+1), compose.Axis(blockAxis, last+1)
		// Where it can, the gather takes bytes, which finish then unpacks.
		source, finish := q.codes, func(x *ir.Value) *ir.Value { return x }
		if table.weight == nil {
			require(axis == last && from != last, "bytes must be quantised along their last axis, and gathered along another")
			q, finish = unpackTable(c, q, bits, block), func(x *ir.Value) *ir.Value { return unpack(c, x, bits) }
		} else if rows := table.rows(c); rows != nil && from != last {
			source, finish = rows, func(x *ir.Value) *ir.Value { return table.unpack(c, x) }
		}
		g := granularity{axis, block}
		g.check(q.scale, q.codes)
		g.check(q.zero, q.codes)

		at := index(c, c.In(1), c.Dim(source, from))
		q.codes = finish(c.TakeInRange(source, from, at))
		if from == axis {
			at = c.Div(at, block)
		}
		q.scale = c.TakeInRange(q.scale, from, at)
		if q.zero != nil {
			q.zero = c.TakeInRange(q.zero, from, at)
		}
		switch {
		case axis == from: // each element now has its own scale
			returnAs(c, q.scale, onto(c, ir.Mul, onto(c, ir.Sub, c.Convert(q.codes, array.Float32), q.zero), q.scale))
		case axis > from:
			returnAs(c, q.scale, q.decodeBlocks(c, axis+at.Rank()-1, block))
		default:
			returnAs(c, q.scale, q.decodeBlocks(c, axis, block))
		}
	}
}

// unpackTable unpacks codes and zero points of type uint8, of which each row starts on a new byte.
func unpackTable(c *dataflow.Context, q quantized, bits, block int) quantized {
	codes, last := unpack(c, q.codes, bits), q.codes.Rank()-1
	if q.zero == nil {
		return quantized{codes, q.scale, midpoints(c, q.scale, bits)}
	}
	blocks := arith.CeilDiv(codes.Shape[last], block)
	shaped(q.zero, "the zero points", ir.With(codes.Shape, last, arith.CeilDiv(blocks, 8/bits))...)
	return quantized{codes, q.scale, c.SliceAxis(unpack(c, q.zero, bits), last, 0, blocks)}
}
