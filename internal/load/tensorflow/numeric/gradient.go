package numeric

import (
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// This file lists the ops for which TensorFlow's gradient is not the derivative of their lowering:
// at ties and kinks, in inputs that it takes for constants, or where its rule is simply another.

// A gradient makes of an op's lowering one with the same results, and TensorFlow's derivative.
type gradient func(n *node.Node, lower several) several

var gradients = map[string]gradient{}

func withGradient(n *node.Node, lower several) several {
	if steer := gradients[n.GetOp()]; steer != nil {
		return steer(n, lower)
	}
	return lower
}

func defineGradient(names string, steer gradient) {
	for name := range strings.FieldsSeq(names) {
		gradients[name] = steer
	}
}

// constant says that some inputs and some outputs of ops have no gradient.
func constant(names string, inputs, outputs []int) {
	defineGradient(names, func(_ *node.Node, lower several) several { return stopping(lower, inputs, outputs) })
}

func stopping(lower several, inputs, outputs []int) several {
	stop := func(s site, xs values, places []int) values {
		xs = slices.Clone(xs)
		for _, i := range places {
			xs[i] = s.c.Stop(xs[i])
		}
		return xs
	}
	return func(s site, in values) values { return stop(s, lower(s, stop(s, in, inputs)), outputs) }
}

// A tangent gives the change in an op's one output y, for changes dx in its inputs x.
type tangent func(b calc, x values, y value, dx values) value

// steered is for an op on real numbers. Complex ones keep the derivative of the lowering.
func steered(lower several, rule tangent) several {
	return func(s site, in values) values {
		if s.AnyOpen(in...) { // Only elementwise ops get here. The tangent is not tracked, so it must have nothing to broadcast.
			in = s.Together(in...)
		}
		out := lower(s, in)
		if !out[0].DType.Is(array.Float) {
			return out
		}
		return values{s.c.Steer(out[0], func(b compose.Builder, x values, y value, dx values) value { return rule(calc{b}, x, y, dx) }, in...)}
	}
}

func defineTangent(names string, rule tangent) {
	defineGradient(names, func(_ *node.Node, lower several) several { return steered(lower, rule) })
}

// defineModel gives an op the derivative of another formula, in its inputs x and its one output y.
func defineModel(names string, model func(b calc, x values, y value) value) {
	defineGradient(names, func(_ *node.Node, lower several) several {
		return func(s site, in values) values {
			y := lower(s, in)[0]
			return values{s.c.Like(y, model(s.calc, in, y))}
		}
	})
}

func (s site) refuseGradient(x value, reason string) value {
	return dataflow.Tensors(s.c.RefuseDerivative([]dataflow.Value{x}, []dataflow.Value{x}, reason))[0]
}

func init() {
	constant("LinSpace Range OneHot HSVToRGB RandomShuffle ResizeBilinearGrad Sign FakeQuantWithMinMaxArgsGradient", nil, []int{0})
	constant("FakeQuantWithMinMaxVarsGradient FakeQuantWithMinMaxVarsPerChannelGradient", nil, []int{0, 1, 2})
	constant("RaggedRange", nil, []int{1})
	constant("Zeta Polygamma", []int{0}, nil)
	constant("MatrixSolveLs", []int{2}, nil)
	constant("LogMatrixDeterminant", nil, []int{0})
	defineGradient("BlockLSTMV2", func(_ *node.Node, lower several) several {
		return func(s site, in values) values {
			return ir.Each(lower(s, in), func(y value) value {
				return s.refuseGradient(y, "TensorFlow's rule takes the gates in another order, and is not the derivative")
			})
		}
	})
	constant("BlockLSTM", nil, []int{0, 2, 3, 4, 5}) // Only the state and the output have one.
	// The later outputs keep theirs, which a derivative of the gradient op needs.
	constant("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", []int{3, 4}, []int{1, 2})
	defineGradient("FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3", func(n *node.Node, lower several) several {
		if n.Bool("is_training") {
			return lower
		}
		return stopping(lower, []int{3, 4}, nil)
	})
}

// Ties and kinks.
func init() {
	defineTangent("Maximum", func(b calc, x values, _ value, dx values) value { return b.Where(b.Ge(x[0], x[1]), dx[0], dx[1]) })
	defineTangent("Minimum", func(b calc, x values, _ value, dx values) value { return b.Where(b.Le(x[0], x[1]), dx[0], dx[1]) })
	defineTangent("ClipByValue", func(b calc, x values, _ value, dx values) value {
		below, above := b.Lt(x[0], x[1]), b.Gt(x[0], x[2])
		return b.Add(b.Where(b.Or(below, above), 0, dx[0]), b.Add(b.Where(below, dx[1], 0), b.Where(above, dx[2], 0)))
	})
	defineTangent("NthElement", func(b calc, x values, y value, dx values) value {
		tied := b.Eq(x[0], b.ExpandDims(y, -1))
		return b.Div(b.sum(b.Where(tied, dx[0], 0), y.Rank()), b.sum(b.Convert(tied, y.DType), y.Rank()))
	})
	defineTangent("NextAfter", func(_ calc, _ values, _ value, dx values) value { return dx[0] })
	defineTangent("BesselI0e", func(b calc, x values, y value, dx values) value {
		return b.Mul(dx[0], b.Sub(b.Apply(ir.BesselI1e, x[0]), b.Mul(b.Sign(x[0]), y)))
	})
	defineModel("BesselI1", func(b calc, x values, y value) value { return b.Where(b.Eq(x[0], 0), x[0], y) })
}

// Zeros, poles and tails.
func init() {
	defineTangent("Sqrt", func(b calc, _ values, y value, dx values) value { return b.unlessZero(dx[0], b.Div(0.5, y)) })
	defineTangent("Rsqrt", func(b calc, x values, y value, dx values) value {
		return b.unlessZero(dx[0], b.Mul(b.Div(y, x[0]), -0.5))
	})
	defineTangent("Reciprocal Inv", func(b calc, _ values, y value, dx values) value { return b.unlessZero(dx[0], b.Neg(b.Square(y))) })
	defineTangent("MulNoNan", func(b calc, x values, _ value, dx values) value {
		both := b.Together(dx[1], x[0])
		return b.Add(b.Where(b.Eq(x[1], 0), 0, b.Mul(dx[0], x[1])), b.unlessZero(both[0], both[1]))
	})
	defineModel("SqrtGrad", func(b calc, x values, _ value) value { return b.Div(b.Mul(x[1], 0.5), b.Conj(x[0])) })
	defineModel("RsqrtGrad", func(b calc, x values, _ value) value {
		return b.Mul(b.Mul(x[1], -0.5), b.Conj(b.Mul(x[0], b.Square(x[0]))))
	})
	defineModel("ReciprocalGrad InvGrad", func(b calc, x values, _ value) value { return b.Neg(b.Mul(x[1], b.Conj(b.Square(x[0])))) })
	defineModel("Xdivy Xlogy Xlog1py", func(b calc, x values, y value) value { return b.Where(b.Eq(x[0], 0), 0, y) })
	defineTangent("Ndtri", func(b calc, _ values, y value, dx values) value {
		return b.Mul(dx[0], b.Mul(b.Exp(b.Mul(b.Square(y), 0.5)), math.Sqrt(2*math.Pi)))
	})
	defineGradient("Betainc", func(_ *node.Node, lower several) several {
		return stopping(steered(lower, betaincTangent), []int{0, 1}, nil)
	})
	defineGradient("Pow", func(_ *node.Node, lower several) several {
		inBoth := steered(lower, powTangent)
		return func(s site, in values) values {
			if s.c.Varies(in[1]) {
				return inBoth(s, in)
			}
			return lower(s, in)
		}
	})
	defineTangent("RandomGamma StatelessRandomGammaV2 StatelessRandomGammaV3", func(b calc, x values, y value, dx values) value {
		return b.Mul(last(dx), b.Convert(gammaSlope(b, b.Together(b.convertAll(array.Float64, last(x), y)...)), y.DType))
	})
	defineGradient("Cumprod", func(_ *node.Node, lower several) several {
		return func(s site, in values) values { // TensorFlow divides by each factor, and so has no gradient for one that is 0.
			return lower(s, ir.With(in, 0, s.c.Like(in[0], s.Where(s.Eq(in[0], 0), 0, in[0]))))
		}
	})
}

// unlessZero is dx·slope, but 0 where dx is, even at a pole. So is its transpose, which keeps a masked root from giving NaN.
func (b calc) unlessZero(dx, slope value) value {
	product := func(b calc, dx, slope value) value {
		return b.Mul(dx, b.Where(b.Or(b.Ne(dx, 0), b.Apply(ir.IsFinite, slope)), slope, 0))
	}
	f, _ := function(func(b calc, x values) value { return product(b, x[0], x[1]) }, values{dx, slope})
	rule := calc{compose.On(ir.NewBuilder())}
	p := rule.Params(ir.Repeat(dx.Type, 4)) // the operands, the result and its cotangent
	f.Derivative = &ir.Derivative{Backward: rule.Finish("", product(rule, p[3], p[1]), rule.Mul(p[3], p[0])), Covered: 2}
	return b.Op(ir.Call, f, dx, slope)
}

// powTangent has no slope in the exponent unless the base is positive.
func powTangent(b calc, x values, y value, dx values) value {
	base, exponent := x[0], x[1]
	positive := b.Gt(base, 0)
	inBase := b.Mul(exponent, b.Do(ir.Pow, base, b.Where(b.Eq(exponent, 0), 0, b.Sub(exponent, 1))))
	return b.Add(b.Mul(dx[0], inBase), b.Where(positive, b.Mul(dx[1], b.Mul(y, b.Log(b.Where(positive, base, 1)))), 0))
}

// betaincTangent is the density of the beta distribution, whose parameters are constants.
func betaincTangent(b calc, in values, y value, dx values) value {
	wide := b.convertAll(array.Float64, in...)
	p, q, x := wide[0], wide[1], wide[2]
	power := func(log, exponent value) value { return b.Where(b.Eq(exponent, 1), 0, b.Mul(b.Sub(exponent, 1), log)) }
	logDensity := b.Sub(b.Add(power(b.Log(x), p), power(b.Apply(ir.Log1p, b.Neg(x)), q)), b.logBeta(p, q))
	return b.Mul(dx[2], b.Convert(b.Exp(logDensity), y.DType))
}
