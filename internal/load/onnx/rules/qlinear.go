package rules

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/onnx/format"
)

// The QLinear ops take codes and give codes. Products sum the codes exactly; any other op is its float rule,
// between a dequantisation and a quantisation.
func init() {
	define("QLinearMatMul", 8, plain(qLinearMatMul))
	define("QLinearConv", 9, qLinearConv)
	defineFused("QLinearConv", 9, channelsAnywhere(qLinearConv))
	defineFused("QGemm", 9, qGemm)
	defineFused("QLinearAdd", 8, qLinear("Add", 2))
	defineFused("QLinearMul", 8, qLinear("Mul", 2))
	defineFused("QLinearSigmoid", 5, qLinear("Sigmoid", 1))
	defineFused("QLinearLeakyRelu", 5, qLinear("LeakyRelu", 1))
	defineFused("QLinearReduceMean", 5, qLinear("ReduceMean", 1))
	defineFused("QLinearAveragePool", 5, channelsAnywhere(qLinear("AveragePool", 1)))
	defineFused("QLinearGlobalAveragePool", 5, channelsAnywhere(qLinear("GlobalAveragePool", 1)))
	defineFused("NhwcMaxPool", 1, func(n *node) dataflow.Lowering { return channelsLast(maxPool(n)) })
	defineFused("QLinearSoftmax", 5, qLinearSoftmax)
	defineFused("QLinearConcat", variadic, qLinearConcat)
	defineFused("QLinearWhere", 9, plain(func(c *dataflow.Context) {
		y := c.Where(c.In(0), quantizedInput(c, 1).uniform(c), quantizedInput(c, 4).uniform(c))
		c.Return(quantizeTo(c, y, 7, c.In(1).DType))
	}))
}

// qLinear is the rule of the quantised form of an op with so many operands. The op's own rule reads the attributes.
func qLinear(op string, operands int) rule {
	const opset = 13 // in which the float ops have the same attributes
	return func(n *node) dataflow.Lowering {
		float := *n
		float.Node, float.Opset = &format.Node{Op: op, Outputs: n.Outputs}, opset
		return around(table[""][op].rule(&float), operands)
	}
}

// qLinearSoftmax has the last axis as its default in every opset, unlike Softmax.
func qLinearSoftmax(n *node) dataflow.Lowering {
	return around(onAxis(softmax, n.int("axis", -1), n.count("opset", 0) < 13), 1)
}

// around lowers a node whose inputs are so many quantised operands, and then the result's scale and zero point.
func around(lower dataflow.Lowering, operands int) dataflow.Lowering {
	return func(c *dataflow.Context) {
		c.Return(quantizeTo(c, c.Compute(lower, dequantizedInputs(c, 0, operands)), 3*operands, c.In(0).DType))
	}
}

func dequantizedInputs(c *dataflow.Context, first, count int) []dataflow.Value {
	operands := make([]dataflow.Value, count)
	for i := range operands {
		operands[i] = quantizedInput(c, first+3*i).uniform(c)
	}
	return operands
}

// quantizeTo gives y the scale that is an input, and the zero point that may follow it.
func quantizeTo(c *dataflow.Context, y *ir.Value, input int, dtype array.DType) *ir.Value {
	zero := optionalScalar(c, input+1, dtype, 0)
	require(zero.DType == dtype, "the result's zero point must be %v, not %v", dtype, zero.DType)
	return saturate(c, onto(c, ir.Div, y, scalar(c, c.In(input))), zero, dtype)
}

func qLinearConcat(n *node) dataflow.Lowering {
	require(len(n.Inputs) >= 5 && len(n.Inputs)%3 == 2, "needs two inputs for the result and three for each operand, not %d", len(n.Inputs))
	join := concat(n)
	return func(c *dataflow.Context) {
		c.Return(quantizeTo(c, c.Compute(join, dequantizedInputs(c, 2, c.NumIn()/3)), 0, c.In(2).DType))
	}
}

// channelsAnywhere gives a rule the attribute channels_last.
func channelsAnywhere(r rule) rule {
	return func(n *node) dataflow.Lowering {
		if n.flag("channels_last", false) {
			return channelsLast(r(n))
		}
		return r(n)
	}
}

// channelsLast adapts a lowering to a first input and a result that have their channels on the last axis.
func channelsLast(lower dataflow.Lowering) dataflow.Lowering {
	return func(c *dataflow.Context) {
		last := c.In(0).Rank() - 1
		require(last > 0, "needs a batch axis and a channel axis")
		inputs := c.Values()
		inputs[0] = c.MoveAxis(c.In(0), last, 1)
		c.Return(c.MoveAxis(c.Compute(lower, inputs), 1, last))
	}
}

// requantize gives sums, which have a scale, the scale that is an input and the zero point that follows it.
func requantize(c *dataflow.Context, sums, scale *ir.Value, input int) *ir.Value {
	factor, zero := c.Div(scale, wide(c, scalar(c, c.In(input)))), scalar(c, c.In(input+1))
	return saturate(c, onto(c, ir.Mul, c.Convert(sums, array.Float32), factor), zero, zero.DType)
}

func qLinearMatMul(c *dataflow.Context) {
	sums := integerMatMul(c, c.In(0), c.In(2), c.In(3), c.In(5))
	c.Return(requantize(c, sums, productScale(c, sums, c.In(1), c.In(4)), 6))
}

func qLinearConv(n *node) dataflow.Lowering {
	convolve := integerConvolution(n)
	return func(c *dataflow.Context) {
		sums := addBias(c, convolve(c, c.In(0), c.In(2), c.In(3), c.In(5)), c.Optional(8))
		c.Return(requantize(c, sums, c.Mul(scalar(c, c.In(1)), perAxis(c, c.In(4), sums, 1)), 6))
	}
}

// qGemm gives floats if the result has no scale. Its bias is in units of the sums, so alpha scales that too.
func qGemm(n *node) dataflow.Lowering {
	alpha := n.float("alpha", 1)
	left, right := gemmAxes(n)
	return func(c *dataflow.Context) {
		a, b := centred(c, ranked(c, 0, 2), scalar(c, c.In(2)), 0), centred(c, ranked(c, 3, 2), c.In(5), 1-right)
		sums := onto(c, ir.Add, dot(c, a, left, b, right), c.Optional(6))
		scale := productScale(c, sums, c.Scale(scalar(c, c.In(1)), alpha), c.In(4))
		if c.Optional(7) == nil {
			c.Return(onto(c, ir.Mul, c.Convert(sums, array.Float32), scale))
		} else {
			c.Return(requantize(c, sums, scale, 7))
		}
	}
}
