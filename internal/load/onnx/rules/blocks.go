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
	defineFused("MatMulBnb4", 3, matMulBnb4)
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

// decodeBlocks gives the numbers as Float32, from parameters that have an element for each block along the axis.
func (q quantized) decodeBlocks(c *dataflow.Context, axis, block int) *ir.Value {
	length := q.codes.Shape[axis]
	w := c.Convert(inBlocks(c, q.codes, axis, min(block, max(length, 1))), array.Float32)
	if q.zero != nil {
		w = onto(c, ir.Sub, w, c.ExpandDims(q.zero, axis+1))
	}
	return outOfBlocks(c, onto(c, ir.Mul, w, c.ExpandDims(q.scale, axis+1)), axis, length)
}

// roundBlocks is RoundToInt8 for a last axis whose last block may be short.
func roundBlocks(c *dataflow.Context, x *ir.Value, block int) *ir.Value {
	last := x.Rank() - 1
	whole := padTo(c, x, last, arith.RoundUp(x.Shape[last], block), 0)
	return c.SliceAxis(c.RoundToInt8(whole, block), last, 0, x.Shape[last])
}

// roundedProduct multiplies x, rounded to 8 bits in blocks, by a matrix that has a row for each column of the result.
//
// One row by a large matrix waits for memory, so a second row costs little. That carries what rounding took
// from the first, and the product is then as accurate as with 15 bits. An accuracy level is only a lower bound.
func roundedProduct(c *dataflow.Context, x, w *ir.Value, block int) *ir.Value {
	const largeMatrix = 1 << 18
	w, last := c.Convert(w, x.DType), x.Rank()-1
	if x.Len() != x.Shape[last] || w.Len() < largeMatrix {
		return dot(c, roundBlocks(c, x, block), last, w, 1)
	}
	rows := c.Join(0, []*ir.Value{x, c.Sub(x, roundBlocks(c, x, block))}, true)
	return c.Reduce(ir.Add, dot(c, roundBlocks(c, rows, block), last+1, w, 1), 0)
}

// byWeights multiplies input 0, as x, by a matrix that has a row for each column of the result, and adds a bias.
func byWeights(c *dataflow.Context, x, w, bias *ir.Value) {
	returnAs(c, c.In(0), onto(c, ir.Add, dot(c, x, x.Rank()-1, c.Convert(w, x.DType), 1), bias))
}

// activationsOf is input 0, widened, which must have so many terms on its last axis.
func activationsOf(c *dataflow.Context, terms int) *ir.Value {
	x := c.In(0)
	compose.Require(x.DType, array.Float)
	require(x.Rank() > 0 && x.Shape[x.Rank()-1] == terms, "the last axis of %v must have the length K, %d", x.Type, terms)
	c.Fix(x, x.Rank()-1)
	return wide(c, x)
}

func matMulNBits(n *node) dataflow.Lowering {
	const int8Accuracy = 4
	terms, columns, block, bits := n.count("K", 0), n.count("N", 0), n.count("block_size", 0), n.option("bits", 4, 2, 8)
	mayRound := n.int("accuracy_level", 0) == int8Accuracy
	return func(c *dataflow.Context) {
		x, blocks, groups := activationsOf(c, terms), arith.CeilDiv(terms, block), c.Optional(4)
		rowsOf := func(packed *ir.Value) *ir.Value { return unpack(c, c.ReshapeTo(packed, []int{columns, -1}), bits) }
		q := quantized{c.Reshape(rowsOf(c.In(1)), columns, blocks*block), c.Reshape(c.In(2), columns, blocks), c.Optional(3)}
		// ONNX Runtime computes in floats unless it has an integer kernel, and the results should be its own.
		rounds := mayRound && bits > 2 && groups == nil
		switch {
		case q.zero == nil:
			q.zero = midpoints(c, q.scale, bits)
		case q.zero.DType == array.Uint8:
			q.zero = c.SliceAxis(rowsOf(q.zero), 1, 0, blocks)
		default:
			q.zero, rounds = c.Reshape(q.zero, columns, blocks), false
		}
		if groups == nil {
			w := c.SliceAxis(q.decodeBlocks(c, 1, block), 1, 0, terms)
			if rounds {
				returnAs(c, c.In(0), onto(c, ir.Add, roundedProduct(c, x, w, block), c.Optional(5)))
			} else {
				byWeights(c, x, w, c.Optional(5))
			}
			return
		}
		require(groups.Rank() == 1 && groups.Len() >= terms, "g_idx must name a block for each of %d terms, not be %v", terms, groups.Type)
		groups = c.SliceAxis(groups, 0, 0, terms)
		checkRange(c, "block", groups, 0, blocks-1)
		q = quantized{c.SliceAxis(q.codes, 1, 0, terms), c.TakeInRange(q.scale, 1, groups), c.TakeInRange(q.zero, 1, groups)}
		byWeights(c, x, q.dequantize(c, 0), c.Optional(5))
	}
}

// bnb4Numbers has the numbers that the codes of bitsandbytes stand for, in its formats FP4 and NF4.
var bnb4Numbers = [2][]float64{
	{0, 1.0 / 192, 2.0 / 3, 1, 1.0 / 3, 1.0 / 2, 1.0 / 6, 1.0 / 4, 0, -1.0 / 192, -2.0 / 3, -1, -1.0 / 3, -1.0 / 2, -1.0 / 6, -1.0 / 4},
	{
		-1, -0.6961928, -0.52507305, -0.3949175, -0.28444138, -0.18477343, -0.091050036, 0,
		0.0795803, 0.1609302, 0.2461123, 0.33791524, 0.44070983, 0.562617, 0.72295684, 1,
	},
}

// matMulBnb4 takes blocks that run on from one row to the next, with the first code of each byte in its high half.
func matMulBnb4(n *node) dataflow.Lowering {
	terms, columns, block := n.count("K", 0), n.count("N", 0), n.count("block_size", 0)
	n.need("quant_type")
	numbers := bnb4Numbers[n.option("quant_type", 0, 1)]
	n.option("transB", 1)
	n.hints("training_mode")
	return func(c *dataflow.Context) {
		x, packed := activationsOf(c, terms), c.ReshapeTo(c.In(1), []int{-1, 1})
		require(int64(packed.Len()) == (int64(terms)*int64(columns)+1)/2, "%v does not hold %d by %d codes", c.In(1).Type, columns, terms)
		codes := c.ReshapeTo(c.Op(ir.Reverse, ir.AxisList{1}, unpack(c, packed, 4)), []int{-1})
		codes = c.Convert(c.SliceAxis(codes, 0, 0, terms*columns), array.Int32)
		q := quantized{
			codes: c.TakeInRange(c.Constant(arrayOf(array.Float32, numbers)), 0, codes),
			scale: shaped(c.In(2), "absmax", arith.CeilDiv(codes.Len(), block)),
		}
		byWeights(c, x, c.Reshape(q.decodeBlocks(c, 0, block), columns, terms), nil)
	}
}
