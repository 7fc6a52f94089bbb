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
		return func(s site, in values) value { return s.Where(s.Gt(in[1], 0), in[0], s.Mul(in[0], alpha)) }
	})
	for names, f := range map[string]func(b calc, x, y value) value{
		"ReluGrad":  func(b calc, dy, x value) value { return b.Where(b.Gt(x, 0), dy, 0) },
		"Relu6Grad": func(b calc, dy, x value) value { return b.Where(b.And(b.Gt(x, 0), b.Lt(x, 6)), dy, 0) },
		"EluGrad":   func(b calc, dy, y value) value { return b.Where(b.Lt(y, 0), b.Mul(dy, b.Add(y, 1)), dy) },
		"SeluGrad": func(b calc, dy, y value) value {
			return b.Mul(dy, b.Where(b.Lt(y, 0), b.Add(y, seluScaleAlpha), seluScale))
		},
		"SoftplusGrad": func(b calc, dy, x value) value { return b.Mul(dy, b.Apply(ir.Logistic, x)) },
		"SoftsignGrad": func(b calc, dy, x value) value { return b.Div(dy, b.Square(b.Add(b.Abs(x), 1))) },
		"SigmoidGrad":  func(b calc, y, dy value) value { return b.Mul(b.Mul(dy, y), b.Sub(1, y)) },
		"TanhGrad":     func(b calc, y, dy value) value { return b.Mul(dy, b.Sub(1, b.Square(y))) },
		// These are zero wherever dy is, even at a pole.
		"SqrtGrad": func(b calc, y, dy value) value { return b.Where(b.Eq(dy, 0), 0, b.Div(b.Mul(dy, 0.5), b.Conj(y))) },
		"RsqrtGrad": func(b calc, y, dy value) value {
			return b.Where(b.Eq(dy, 0), 0, b.Mul(b.Mul(b.Mul(dy, -0.5), b.Conj(y)), b.Square(b.Conj(y))))
		},
		"ReciprocalGrad InvGrad": func(b calc, y, dy value) value {
			return b.Where(b.Eq(dy, 0), 0, b.Neg(b.Mul(dy, b.Square(b.Conj(y)))))
		},
	} {
		plain(names, widened(func(s site, in values) value { return f(s.calc, in[0], in[1]) }))
	}
}

var activations = map[string]func(b calc, x value) value{
	"Relu":  calc.Relu,
	"Relu6": func(b calc, x value) value { return b.Where(b.Ge(x, 6), 6, b.Relu(x)) },
	"Elu":   func(b calc, x value) value { return b.elu(x, 1, 1) },
	"Selu":  func(b calc, x value) value { return b.elu(x, seluScaleAlpha, seluScale) },
	"Softplus": func(b calc, narrow value) value {
		x := b.Widen(narrow)
		positive := b.Gt(x, 0)
		return b.Convert(b.Add(b.Where(positive, x, 0), b.Apply(ir.Log1p, b.Exp(b.Where(positive, b.Neg(x), x)))), narrow.DType)
	},
	"Softsign": func(b calc, x value) value { return b.Div(x, b.Add(b.Abs(x), 1)) },
}

func (b calc) Relu(x value) value { return b.Where(b.Le(x, 0), 0, x) }

func (b calc) leakyRelu(x value, alpha float64) value { return b.Where(b.Gt(x, 0), x, b.Mul(x, alpha)) }

func (b calc) elu(narrow value, below, above float64) value {
	x := b.Widen(narrow)
	negative := b.Lt(x, 0)
	return b.Convert(b.Where(negative, b.Mul(b.Apply(ir.Expm1, b.Where(negative, x, 0)), below), b.Mul(x, above)), narrow.DType)
}
