package rules

import (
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
	defineFused("FusedMatMul", 2, fusedMatMul)
	defineFused("FusedGemm", 3, fusedGemm)
	defineFused("FusedConv", 4, fusedConv)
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
