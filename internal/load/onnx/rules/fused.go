package rules

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

// The fused ops are spelled out again, since the compiler fuses for itself.
func init() {
	defineFused("Gelu", 1, activation{curve: gelu}.rule)
	defineFused("QuickGelu", 1, activation{swish, alphaOnly, [2]float64{1.702}}.rule)
	defineFused("BiasGelu", 2, biased(gelu))
	defineFused("FastGelu", 2, biased(tanhGelu))
	defineFused("SkipLayerNormalization", 5, skipNormalization(true))
	defineFused("SkipSimplifiedLayerNormalization", 4, skipNormalization(false))
	defineFused("EmbedLayerNormalization", 9, embedNormalization)
	defineFused("FusedMatMul", 2, fusedMatMul)
	defineFused("FusedGemm", 3, fusedGemm)
	defineFused("FusedConv", 4, fusedConv)
	defineFused("QuantizeLinear", 3, quantizeLinear)
	defineFused("DequantizeLinear", 3, dequantizeLinear)
	defineFused("QLinearAdd", 8, qLinear(ir.Add))
	defineFused("QLinearMul", 8, qLinear(ir.Mul))
	defineFused("MatMulIntegerToFloat", 7, plain(func(c *dataflow.Context) {
		c.Return(scaledMatMul(c, c.In(0), c.In(2), c.Optional(4), c.In(1), c.In(3), c.Optional(5), c.Optional(6)))
	}))
	defineFused("DynamicQuantizeMatMul", 5, plain(func(c *dataflow.Context) {
		a, scale, zero := quantizeDynamically(c, c.In(0))
		c.Return(scaledMatMul(c, a, scale, zero, c.In(1), c.In(2), c.Optional(3), c.Optional(4)))
	}))
}

func biased(f curve) rule {
	return plain(func(c *dataflow.Context) {
		returnAs(c, c.In(0), f(c, onto(c, ir.Add, wide(c, c.In(0)), c.Optional(1)), 0, 0))
	})
}

func skipNormalization(centres bool) rule {
	return func(n *node) dataflow.Lowering {
		epsilon := n.float("epsilon", 1e-12)
		return func(c *dataflow.Context) {
			x, shift, bias := wide(c, c.In(0)), c.Optional(3), c.Optional(4)
			if !centres {
				shift, bias = nil, shift
			}
			require(x.Rank() > 0, "needs an axis to normalise")
			x = onto(c, ir.Add, onto(c, ir.Add, x, c.In(1)), bias)
			y, centre, factor := standardize(c, x, axesFrom(x, x.Rank()-1), epsilon, centres)
			if !centres {
				centre = c.Full(factor.Type, 0)
			}
			y = onto(c, ir.Add, onto(c, ir.Mul, y, c.In(2)), shift)
			c.Return(c.Convert(y, c.In(0).DType), centre, factor, c.Convert(x, c.In(0).DType))
		}
	}
}

func embedNormalization(n *node) dataflow.Lowering {
	n.option("mask_index_type", 1, 0) // 0 only says that the second output is unused
	epsilon := n.float("epsilon", 1e-12)
	return func(c *dataflow.Context) {
		tokens, places := ranked(c, 0, 2), c.Optional(8)
		if places == nil {
			places = counting(c, array.Int32, tokens.Shape[1])
		}
		x := onto(c, ir.Add, wide(c, lookUp(c, "token", c.In(2), tokens)), lookUp(c, "position", c.In(3), places))
		if segments := c.Optional(1); segments != nil {
			x = onto(c, ir.Add, x, lookUp(c, "segment", c.In(4), segments))
		}
		y, _, _ := standardize(c, x, []int{2}, epsilon, true)
		y = onto(c, ir.Add, onto(c, ir.Mul, y, c.In(5)), c.In(6))
		lengths := zeros(c, array.Int32, tokens.Shape[0])
		if mask := shaped(c.Optional(7), "the mask", tokens.Shape...); mask != nil {
			lengths = c.Reduce(ir.Add, c.Convert(c.Eq(mask, 1), array.Int32), 1)
		}
		c.Return(c.Convert(y, c.In(2).DType), lengths, c.Convert(x, c.In(2).DType))
	}
}

func fusedMatMul(n *node) dataflow.Lowering {
	alpha := n.float("alpha", 1)
	swaps, moves := []bool{n.flag("transA", false), n.flag("transB", false)}, []bool{n.flag("transBatchA", false), n.flag("transBatchB", false)}
	return func(c *dataflow.Context) {
		operands := []*ir.Value{c.In(0), c.In(1)}
		for i, x := range operands {
			if last := x.Rank() - 1; last > 0 {
				if moves[i] {
					x = c.MoveAxis(x, 0, last-1)
				}
				if swaps[i] {
					x = c.MoveAxis(x, last, last-1)
				}
			}
			operands[i] = x
		}
		c.Return(c.Scale(c.MatMul(operands[0], operands[1]), alpha))
	}
}

func activationName(n *node) string {
	n.need("activation")
	return only(n, "activation", n.texts("activation"), "")
}

func fusedGemm(n *node) dataflow.Lowering {
	product, activate := gemm(n), namedCurve(activationName(n), new(n.floats("activation_alpha")), new(n.floats("activation_beta")))
	return func(c *dataflow.Context) { returnAs(c, c.In(0), activate(c, product(c))) }
}

func fusedConv(n *node) dataflow.Lowering {
	convolve, parameters := convolution(n), n.floats("activation_params")
	activate := namedCurve(activationName(n), &parameters, &parameters)
	return func(c *dataflow.Context) {
		c.Return(activate(c, onto(c, ir.Add, addBias(c, convolve(c, c.In(0), c.In(1)), c.Optional(2)), c.Optional(3))))
	}
}

func qLinear(kind ir.Kind) rule {
	return plain(func(c *dataflow.Context) {
		operand := func(first int) *ir.Value {
			x := c.In(first)
			return onto(c, ir.Mul, c.Convert(centred(c, x, c.Optional(first+2)), array.Float32), scalar(c, c.In(first+1)))
		}
		y := onto(c, ir.Div, c.Do(kind, operand(0), operand(3)), scalar(c, c.In(6)))
		c.Return(saturate(c, y, c.Optional(7), c.In(0).DType))
	})
}

func scaledMatMul(c *dataflow.Context, a, aScale, aZero, b, bScale, bZero, bias *ir.Value) *ir.Value {
	sums := integerMatMul(c, a, aZero, b, bZero)
	y := onto(c, ir.Mul, c.Convert(sums, array.Float32), productScale(c, sums, aScale, bScale))
	return c.Convert(onto(c, ir.Add, y, bias), bScale.DType)
}
