package rules

import (
	"cmp"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("QuantizeLinear", 3, quantizeLinear)
	define("DequantizeLinear", 3, dequantizeLinear)
	define("DynamicQuantizeLinear", 1, plain(func(c *dataflow.Context) { c.Return(quantizeDynamically(c, c.In(0))) }))
	define("MatMulInteger", 4, plain(func(c *dataflow.Context) {
		c.Return(integerMatMul(c, c.In(0), c.Optional(2), c.In(1), c.Optional(3)))
	}))
	define("QLinearMatMul", 8, plain(qLinearMatMul))
	define("ConvInteger", 4, func(n *node) dataflow.Lowering {
		convolve := integerConvolution(n)
		return func(c *dataflow.Context) { c.Return(convolve(c, c.In(0), c.Optional(2), c.In(1), c.Optional(3))) }
	})
	define("QLinearConv", 9, qLinearConv)
}

// perAxis lays a scale or a zero point, which is one number or one for each position on an axis, over x.
func perAxis(c *dataflow.Context, p, x *ir.Value, axis int) *ir.Value {
	switch {
	case p == nil:
		return nil
	case p.Len() == 1:
		return c.Reshape(p)
	case p.Rank() == 1:
		return along(c, p, x, compose.Axis(axis, x.Rank()))
	default:
		return c.BroadcastTo(p, x.Shape)
	}
}

// granularity is perAxis by a node's attributes, which may also ask for one number for each block.
func granularity(n *node) func(c *dataflow.Context, p, x *ir.Value) *ir.Value {
	axis, block := n.int("axis", 1), n.int("block_size", 0)
	return func(c *dataflow.Context, p, x *ir.Value) *ir.Value {
		if p == nil || block <= 0 {
			require(p == nil || p.Rank() <= 1, "a scale or zero point with several axes needs a block_size")
			return perAxis(c, p, x, axis)
		}
		axis := compose.Axis(axis, x.Rank())
		block := min(block, max(x.Shape[axis], 1))
		shaped(p, "a scale or zero point", ir.With(x.Shape, axis, arith.CeilDiv(x.Shape[axis], block))...)
		return c.SliceAxis(c.Stretch(p, axis, block), axis, 0, x.Shape[axis])
	}
}

// saturate rounds x, which is in units of the scale, and moves it by a zero point, if there is one.
func saturate(c *dataflow.Context, x, zero *ir.Value, dtype array.DType) *ir.Value {
	compose.Require(dtype, array.Integer)
	least, most := dtype.Limits()
	x = onto(c, ir.Add, c.Apply(ir.RoundEven, wide(c, x)), zero)
	return c.Convert(c.Clamp(x, float64(least), float64(most)), dtype)
}

// centred is x less its zero point, if it has one, as Int32.
func centred(c *dataflow.Context, x, zero *ir.Value) *ir.Value {
	compose.Require(x.DType, array.Integer)
	require(zero == nil || zero.DType == x.DType, "the zero point's type is not that of %v", x.Type)
	return onto(c, ir.Sub, c.Convert(x, array.Int32), zero)
}

func quantizeLinear(n *node) dataflow.Lowering {
	n.hints(float8Attributes...)
	lay, dtype, precision := granularity(n), n.dtype("output_dtype", 0), n.dtype("precision", 0)
	return func(c *dataflow.Context) {
		x, scale, zero, dtype := c.In(0), c.In(1), c.Optional(2), dtype
		if zero != nil {
			require(dtype == 0 || dtype == zero.DType, "output_dtype is not the zero point's type")
			dtype = zero.DType
		}
		ratio := onto(c, ir.Div, c.Convert(x, cmp.Or(precision, wide(c, inexact(c, scale)).DType)), lay(c, scale, x))
		c.Return(saturate(c, ratio, lay(c, zero, x), cmp.Or(dtype, array.Uint8)))
	}
}

func dequantizeLinear(n *node) dataflow.Lowering {
	lay, dtype := granularity(n), n.dtype("output_dtype", 0)
	return func(c *dataflow.Context) {
		x, scale := c.In(0), c.In(1)
		y := onto(c, ir.Mul, c.Convert(centred(c, x, lay(c, c.Optional(2), x)), array.Float32), lay(c, scale, x))
		c.Return(c.Convert(straightThrough(c, y, x), cmp.Or(dtype, scale.DType)))
	}
}

func quantizeDynamically(c *dataflow.Context, x *ir.Value) (y, scale, zero *ir.Value) {
	compose.Require(x.DType, array.Float)
	low := c.Min(by(ir.Min)(c, x, axesFrom(x, 0)), 0)
	high := c.Max(by(ir.Max)(c, x, axesFrom(x, 0)), 0)
	scale = c.Where(c.Compare(ir.NE, high, low), c.Div(c.Apply(ir.Sub, high, low), 255), 1)
	zero = saturate(c, c.Apply(ir.Neg, c.Apply(ir.Div, low, scale)), nil, array.Uint8)
	return saturate(c, c.Div(x, scale), zero, array.Uint8), scale, zero
}

// integerMatMul takes zero points that may differ by the rows of a and the columns of b.
func integerMatMul(c *dataflow.Context, a, aZero, b, bZero *ir.Value) *ir.Value {
	require(a.Rank() > 0 && b.Rank() > 0, "needs vectors or matrices")
	return c.MatMul(centred(c, a, perAxis(c, aZero, a, -2)), centred(c, b, perAxis(c, bZero, b, -1)))
}

// productScale is the scale of each element of y, the product of operands with these scales.
func productScale(c *dataflow.Context, y, aScale, bScale *ir.Value) *ir.Value {
	return c.Mul(perAxis(c, wide(c, aScale), y, -2), perAxis(c, wide(c, bScale), y, -1))
}

// requantize gives sums, which have a scale, the scale and the zero point of inputs 6 and 7.
func requantize(c *dataflow.Context, sums, scale *ir.Value) *ir.Value {
	factor := c.Div(scale, wide(c, scalar(c, c.In(6))))
	return saturate(c, onto(c, ir.Mul, c.Convert(sums, array.Float32), factor), scalar(c, c.In(7)), c.In(7).DType)
}

func qLinearMatMul(c *dataflow.Context) {
	sums := integerMatMul(c, c.In(0), c.In(2), c.In(3), c.In(5))
	c.Return(requantize(c, sums, productScale(c, sums, c.In(1), c.In(4))))
}

func integerConvolution(n *node) func(c *dataflow.Context, x, xZero, kernel, kernelZero *ir.Value) *ir.Value {
	convolve := convolution(n)
	return func(c *dataflow.Context, x, xZero, kernel, kernelZero *ir.Value) *ir.Value {
		require(xZero == nil || xZero.Len() == 1, "the input must have one zero point")
		require(x.Rank() > 2, "the input has no spatial axes")
		return convolve(c, centred(c, x, perAxis(c, xZero, x, 0)), centred(c, kernel, perAxis(c, kernelZero, kernel, 0)))
	}
}

func qLinearConv(n *node) dataflow.Lowering {
	convolve := integerConvolution(n)
	return func(c *dataflow.Context) {
		sums := addBias(c, convolve(c, c.In(0), c.In(2), c.In(3), c.In(5)), c.Optional(8))
		c.Return(requantize(c, sums, c.Mul(scalar(c, c.In(1)), perAxis(c, c.In(4), sums, 1))))
	}
}
