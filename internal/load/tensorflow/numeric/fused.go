package numeric

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// TensorFlow's graph optimisers write these ops into frozen graphs.

func init() {
	for name, conv := range map[string]func(b calc, w sliding, x, filter value) value{
		"_FusedConv2D": calc.conv, "_FusedDepthwiseConv2dNative": calc.depthwise,
	} {
		define(name, func(n *node.Node) single {
			w := slidingOf(n)
			if n.Defines("filter_format") {
				n.Choice("filter_format", "HWIO")
			}
			finish := epilogue(n, w.format)
			return func(s site, in values) value { return finish(s.calc, conv(s.calc, w, in[0], in[1]), in[2:]) }
		})
	}
	define("_FusedMatMul", func(n *node.Node) single {
		product, finish := matMul(n), epilogue(n, format{})
		return func(s site, in values) value { return finish(s.calc, product(s, in), in[2:]) }
	})
	define("FusedPadConv2D", func(n *node.Node) single {
		w, pad := slidingOf(n), mirrorPad(n)
		return func(s site, in values) value { return s.conv(w, pad(s, in), in[2]) }
	})
	define("FusedResizeAndPadConv2D", func(n *node.Node) single {
		w, pad, grid := slidingOf(n), mirrorPad(n), grid{corners: n.Bool("resize_align_corners")}
		return func(s site, in values) value {
			resized := s.resize(s.Widen(in[0]), s.imageSize(in[1]), grid.bilinear)
			return s.conv(w, pad(s, values{s.Convert(resized, in[0].DType), in[2]}), in[3])
		}
	})
}

// A step follows a product, and takes this many of the node's further inputs.
type step struct {
	inputs int
	apply  func(b calc, x value, args values) value
}

func epilogue(n *node.Node, f format) func(b calc, x value, args values) value {
	epsilon, alpha := n.Float("epsilon"), n.Float("leakyrelu_alpha")
	activation := func(f func(b calc, x value) value) step {
		return step{0, func(b calc, x value, _ values) value { return f(b, x) }}
	}
	known := map[string]step{
		"BiasAdd": {1, func(b calc, x value, args values) value { return b.Add(x, b.perChannel(f, args[0], x)) }},
		"Add":     {1, func(b calc, x value, args values) value { return b.Add(x, args[0]) }},
		"FusedBatchNorm": {4, func(b calc, x value, args values) value {
			return b.normalise(f, epsilon, x, args[0], args[1], args[2], args[3])
		}},
		"Relu": activation(calc.Relu), "Relu6": activation(activations["Relu6"]), "Elu": activation(activations["Elu"]),
		"LeakyRelu":       activation(func(b calc, x value) value { return b.LeakyRelu(x, alpha, ir.LE) }),
		"Tanh":            activation(func(b calc, x value) value { return b.Apply(ir.Tanh, x) }),
		"Sigmoid":         activation(func(b calc, x value) value { return b.Apply(ir.Logistic, x) }),
		"GeluExact":       activation(calc.GeluByErf),
		"GeluApproximate": activation(calc.GeluTanh),
	}
	inputs := 0
	steps := ir.Each(n.Texts("fused_ops"), func(name string) step {
		next, ok := known[name]
		if !ok {
			n.Refuse("fused op %q", name)
		}
		inputs += next.inputs
		return next
	})
	require(inputs == n.Int("num_args") && inputs == n.NumInputs()-2, "the fused ops take %d further inputs, not %d", inputs, n.NumInputs()-2)
	return func(b calc, x value, args values) value {
		for _, next := range steps {
			x, args = next.apply(b, x, args), args[next.inputs:]
		}
		return x
	}
}
