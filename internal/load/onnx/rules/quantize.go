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
	define("DynamicQuantizeLinear", 1, plain(func(c *dataflow.Context) {
		y := quantizeDynamically(c, c.In(0))
		c.Return(y.codes, y.scale, y.zero)
	}))
	define("MatMulInteger", 4, plain(func(c *dataflow.Context) {
		c.Return(integerMatMul(c, c.In(0), c.Optional(2), c.In(1), c.Optional(3)))
	}))
	define("ConvInteger", 4, func(n *node) dataflow.Lowering {
		convolve := integerConvolution(n)
		return func(c *dataflow.Context) { c.Return(convolve(c, c.In(0), c.Optional(2), c.In(1), c.Optional(3))) }
	})
	defineFused("QuantizeLinear", 3, quantizeLinear)
	defineFused("DequantizeLinear", 3, dequantizeLinear)
	defineFused("MatMulIntegerToFloat", 7, plain(func(c *dataflow.Context) {
		a, b := quantized{c.In(0), c.In(2), c.Optional(4)}, quantized{c.In(1), c.In(3), c.Optional(5)}
		returnAs(c, b.scale, onto(c, ir.Add, scaledMatMul(c, a, b), c.Optional(6)))
	}))
	defineFused("DynamicQuantizeMatMul", 5, plain(func(c *dataflow.Context) {
		b := quantizedInput(c, 1)
		returnAs(c, b.scale, onto(c, ir.Add, scaledMatMul(c, quantizeDynamically(c, c.In(0)), b), c.Optional(4)))
	}))
}

// quantized is a tensor whose numbers are (codes - zero) * scale. The zero point may be nil.
type quantized struct{ codes, scale, zero *ir.Value }

// quantizedInput takes three inputs in a row, which is how most ops list them.
func quantizedInput(c *dataflow.Context, first int) quantized {
	return quantized{c.In(first), c.In(first + 1), c.Optional(first + 2)}
}

// dequantize gives the numbers as Float32. Parameters that are vectors lie along the axis.
func (q quantized) dequantize(c *dataflow.Context, axis int) *ir.Value {
	x := c.Convert(q.codes, array.Float32)
	x = onto(c, ir.Sub, x, perAxis(c, converted(c, q.zero, x.DType), x, axis))
	return onto(c, ir.Mul, x, perAxis(c, c.Convert(q.scale, x.DType), x, axis))
}

// uniform dequantises integers that must have one scale and one zero point.
func (q quantized) uniform(c *dataflow.Context) *ir.Value {
	requireCodes(q.codes, q.zero)
	require(q.scale.Len() == 1 && (q.zero == nil || q.zero.Len() == 1), "%v must have one scale and one zero point", q.codes.Type)
	return q.dequantize(c, 0)
}

func requireCodes(x, zero *ir.Value) {
	compose.Require(x.DType, array.Integer)
	require(zero == nil || zero.DType == x.DType, "the zero point's type is not that of %v", x.Type)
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

// granularity says which elements share a scale: those at one position on an axis, or in one block along it.
type granularity struct{ axis, block int }

func granularityOf(n *node) granularity { return granularity{n.int("axis", 1), n.int("block_size", 0)} }

// check refuses a scale or a zero point, which may be nil, that does not fit x.
func (g granularity) check(p, x *ir.Value) {
	if g.block <= 0 {
		require(p == nil || p.Rank() <= 1, "a scale or zero point with several axes needs a block_size")
		return
	}
	axis := compose.Axis(g.axis, x.Rank())
	shaped(p, "a scale or zero point", ir.With(x.Shape, axis, arith.CeilDiv(x.Shape[axis], min(g.block, max(x.Shape[axis], 1))))...)
}

// lay gives each element of x its scale or zero point.
func (g granularity) lay(c *dataflow.Context, p, x *ir.Value) *ir.Value {
	g.check(p, x)
	if p == nil || g.block <= 0 {
		return perAxis(c, p, x, g.axis)
	}
	axis := compose.Axis(g.axis, x.Rank())
	return c.SliceAxis(c.Stretch(p, axis, min(g.block, max(x.Shape[axis], 1))), axis, 0, x.Shape[axis])
}

// saturate rounds x, which is in units of the scale, and moves it by a zero point, if there is one.
func saturate(c *dataflow.Context, x, zero *ir.Value, dtype array.DType) *ir.Value {
	compose.Require(dtype, array.Integer)
	least, most := dtype.Limits()
	x = onto(c, ir.Add, c.Apply(ir.RoundEven, wide(c, x)), zero)
	return c.Convert(c.Clamp(x, float64(least), float64(most)), dtype)
}

// centred is x less its zero point, if it has one, as Int32. A vector of zero points lies along the axis.
func centred(c *dataflow.Context, x, zero *ir.Value, axis int) *ir.Value {
	requireCodes(x, zero)
	return onto(c, ir.Sub, c.Convert(x, array.Int32), perAxis(c, converted(c, zero, array.Int32), x, axis))
}

func quantizeLinear(n *node) dataflow.Lowering {
	n.hints(float8Attributes...)
	g, dtype, precision := granularityOf(n), n.dtype("output_dtype", 0), n.dtype("precision", 0)
	return func(c *dataflow.Context) {
		x, scale, zero, dtype := c.In(0), c.In(1), c.Optional(2), dtype
		if zero != nil {
			require(dtype == 0 || dtype == zero.DType, "output_dtype is not the zero point's type")
			dtype = zero.DType
		}
		if g.block > 0 || c.Varies(x) { // straightThrough must find these ops as they are.
			c.Fix(x, axesFrom(x, 0)...)
		}
		ratio := onto(c, ir.Div, c.Convert(x, cmp.Or(precision, wide(c, inexact(c, scale)).DType)), g.lay(c, scale, x))
		c.Return(saturate(c, ratio, g.lay(c, zero, x), cmp.Or(dtype, array.Uint8)))
	}
}

func dequantizeLinear(n *node) dataflow.Lowering {
	g, dtype, read := granularityOf(n), n.dtype("output_dtype", 0), n.quantized(0, 2)
	return func(c *dataflow.Context) {
		q := read(c, inexact(c, c.In(1)))
		g.check(q.scale, q.codes)
		g.check(q.zero, q.codes)
		var y *ir.Value
		if g.block > 0 {
			c.Fix(q.codes, axesFrom(q.codes, 0)...)
			y = q.decodeBlocks(c, compose.Axis(g.axis, q.codes.Rank()), g.block)
		} else {
			y = q.dequantize(c, g.axis)
		}
		c.Return(c.Convert(straightThrough(c, y, c.In(0)), cmp.Or(dtype, q.scale.DType)))
	}
}

func quantizeDynamically(c *dataflow.Context, x *ir.Value) quantized {
	compose.Require(x.DType, array.Float)
	low := c.Min(by(ir.Min)(c, x, axesFrom(x, 0)), 0)
	high := c.Max(by(ir.Max)(c, x, axesFrom(x, 0)), 0)
	scale := c.Where(c.Compare(ir.NE, high, low), c.Div(c.Apply(ir.Sub, high, low), 255), 1)
	zero := saturate(c, c.Apply(ir.Neg, c.Apply(ir.Div, low, scale)), nil, array.Uint8)
	return quantized{saturate(c, c.Div(x, scale), zero, array.Uint8), scale, zero}
}

// integerMatMul takes zero points that may differ by the rows of a and the columns of b.
func integerMatMul(c *dataflow.Context, a, aZero, b, bZero *ir.Value) *ir.Value {
	require(a.Rank() > 0 && b.Rank() > 0, "needs vectors or matrices")
	return c.MatMul(centred(c, a, aZero, -2), centred(c, b, bZero, -1))
}

// productScale is the scale of each element of y, the product of operands with these scales.
func productScale(c *dataflow.Context, y, aScale, bScale *ir.Value) *ir.Value {
	return c.Mul(perAxis(c, wide(c, aScale), y, -2), perAxis(c, wide(c, bScale), y, -1))
}

// scaledMatMul is the product of the numbers, as Float32, from the exact product of the codes.
func scaledMatMul(c *dataflow.Context, a, b quantized) *ir.Value {
	sums := integerMatMul(c, a.codes, a.zero, b.codes, b.zero)
	return onto(c, ir.Mul, c.Convert(sums, array.Float32), productScale(c, sums, a.scale, b.scale))
}

func integerConvolution(n *node) func(c *dataflow.Context, x, xZero, kernel, kernelZero *ir.Value) *ir.Value {
	convolve := convolution(n)
	return func(c *dataflow.Context, x, xZero, kernel, kernelZero *ir.Value) *ir.Value {
		require(xZero == nil || xZero.Len() == 1, "the input must have one zero point")
		require(x.Rank() > 2, "the input has no spatial axes")
		return convolve(c, centred(c, x, xZero, 0), centred(c, kernel, kernelZero, 0))
	}
}
