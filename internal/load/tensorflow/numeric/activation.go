package numeric

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

const (
	seluScale      = 1.0507009873554805
	seluScaleAlpha = 1.7580993408473768
)

// Kinks are written as selections, which keep NaN and give TensorFlow's derivative at the kink itself.

func init() {
	for name, f := range activations {
		unary(name, f)
	}
	define("LeakyRelu", func(n *node.Node) single {
		alpha := n.Float("alpha")
		return func(s site, in values) value { return s.leakyRelu(in[0], alpha) }
	})
	define("LeakyReluGrad", func(n *node.Node) single {
		alpha := n.Float("alpha")
		return func(s site, in values) value { return s.where(s.gt(in[1], 0), in[0], s.mul(in[0], alpha)) }
	})
	for names, f := range map[string]func(b calc, x, y value) value{
		"ReluGrad":  func(b calc, dy, x value) value { return b.where(b.gt(x, 0), dy, 0) },
		"Relu6Grad": func(b calc, dy, x value) value { return b.where(b.and(b.gt(x, 0), b.lt(x, 6)), dy, 0) },
		"EluGrad":   func(b calc, dy, y value) value { return b.where(b.lt(y, 0), b.mul(dy, b.add(y, 1)), dy) },
		"SeluGrad": func(b calc, dy, y value) value {
			return b.mul(dy, b.where(b.lt(y, 0), b.add(y, seluScaleAlpha), seluScale))
		},
		"SoftplusGrad": func(b calc, dy, x value) value { return b.mul(dy, b.Apply(ir.Logistic, x)) },
		"SoftsignGrad": func(b calc, dy, x value) value { return b.div(dy, b.square(b.add(b.Abs(x), 1))) },
		"SigmoidGrad":  func(b calc, y, dy value) value { return b.mul(b.mul(dy, y), b.sub(1, y)) },
		"TanhGrad":     func(b calc, y, dy value) value { return b.mul(dy, b.sub(1, b.square(y))) },
		// These are zero wherever dy is, even at a pole.
		"SqrtGrad": func(b calc, y, dy value) value { return b.where(b.eq(dy, 0), 0, b.div(b.mul(dy, 0.5), b.conj(y))) },
		"RsqrtGrad": func(b calc, y, dy value) value {
			return b.where(b.eq(dy, 0), 0, b.mul(b.mul(b.mul(dy, -0.5), b.conj(y)), b.square(b.conj(y))))
		},
		"ReciprocalGrad InvGrad": func(b calc, y, dy value) value {
			return b.where(b.eq(dy, 0), 0, b.neg(b.mul(dy, b.square(b.conj(y)))))
		},
	} {
		plain(names, widened(func(s site, in values) value { return f(s.calc, in[0], in[1]) }))
	}
}

var activations = map[string]func(b calc, x value) value{
	"Relu":  calc.relu,
	"Relu6": func(b calc, x value) value { return b.where(b.ge(x, 6), 6, b.relu(x)) },
	"Elu":   func(b calc, x value) value { return b.elu(x, 1, 1) },
	"Selu":  func(b calc, x value) value { return b.elu(x, seluScaleAlpha, seluScale) },
	"Softplus": func(b calc, narrow value) value {
		x := b.Widen(narrow)
		positive := b.gt(x, 0)
		return b.Convert(b.add(b.where(positive, x, 0), b.Apply(ir.Log1p, b.exp(b.where(positive, b.neg(x), x)))), narrow.DType)
	},
	"Softsign": func(b calc, x value) value { return b.div(x, b.add(b.Abs(x), 1)) },
}

func (b calc) relu(x value) value { return b.where(b.le(x, 0), 0, x) }

func (b calc) leakyRelu(x value, alpha float64) value { return b.where(b.gt(x, 0), x, b.mul(x, alpha)) }

func (b calc) elu(narrow value, below, above float64) value {
	x := b.Widen(narrow)
	negative := b.lt(x, 0)
	return b.Convert(b.where(negative, b.mul(b.Apply(ir.Expm1, b.where(negative, x, 0)), below), b.mul(x, above)), narrow.DType)
}
