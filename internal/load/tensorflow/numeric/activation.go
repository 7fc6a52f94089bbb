package numeric

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

const (
	seluScale      = 1.0507009873554805
	seluScaleAlpha = 1.7580993408473768
)

func init() {
	for name, f := range activations {
		unary(name, f)
	}
	define("LeakyRelu", func(n *node.Node) single {
		alpha := n.Float("alpha")
		return func(s site, in values) value { return s.LeakyRelu(in[0], alpha, ir.LE) }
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
	"Relu":     calc.Relu,
	"Relu6":    calc.Relu6,
	"Elu":      roundedOnce(func(b calc, x value) value { return b.Elu(x, 1, 1) }),
	"Selu":     roundedOnce(func(b calc, x value) value { return b.Elu(x, seluScaleAlpha, seluScale) }),
	"Softplus": roundedOnce(calc.Softplus),
	"Softsign": calc.Softsign,
}

// roundedOnce computes a function of half-precision numbers in float32.
func roundedOnce(f func(b calc, x value) value) func(b calc, x value) value {
	return func(b calc, x value) value { return b.Convert(f(b, b.Widen(x)), x.DType) }
}
