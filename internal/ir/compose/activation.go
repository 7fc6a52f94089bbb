package compose

import (
	"math"

	"github.com/weft/weft/internal/ir"
)

// The activations of package nn, of ONNX and of TensorFlow. Each computes in the element type of x.
// A kink is a selection and not a Max or an Abs, because a selection keeps NaN and says which derivative the kink itself has.

// Relu is max(x, 0). Its derivative at 0 is 0.
func (b Builder) Relu(x *ir.Value) *ir.Value { return b.Where(b.Le(x, 0), 0, x) }

// Relu6 is Relu, limited to 6. Its derivative at 6 is 0.
func (b Builder) Relu6(x *ir.Value) *ir.Value { return b.Where(b.Ge(x, 6), 6, b.Relu(x)) }

// LeakyRelu is x, or slope·x where x is below 0. The relation, LT or LE, says whether 0 itself has the slope as its derivative.
func (b Builder) LeakyRelu(x *ir.Value, slope Operand, below ir.Direction) *ir.Value {
	return b.Where(b.Test(below, x, 0), b.Mul(x, slope), x)
}

// Elu is negative·(eˣ − 1) below 0, and positive·x elsewhere. ELU and SELU differ in these factors.
func (b Builder) Elu(x *ir.Value, negative, positive float64) *ir.Value {
	below := b.Lt(x, 0)
	curve := b.Apply(ir.Expm1, b.Where(below, x, 0)) // It sees no large x, so the gradient stays finite.
	return b.Where(below, b.Scale(curve, negative), b.Scale(x, positive))
}

// Softplus is log(1 + eˣ), without overflow.
func (b Builder) Softplus(x *ir.Value) *ir.Value {
	minusAbs := b.Where(b.Le(x, 0), x, b.Neg(x)) // At 0 it takes the side that Relu does, which makes the derivative 1/2.
	return b.Add(b.Relu(x), b.Apply(ir.Log1p, b.Exp(minusAbs)))
}

// Softsign is x / (1 + |x|).
func (b Builder) Softsign(x *ir.Value) *ir.Value { return b.Div(x, b.Add(b.Abs(x), 1)) }

// Swish is x·sigmoid(beta·x). With a beta of 1 it is SiLU.
func (b Builder) Swish(x *ir.Value, beta float64) *ir.Value {
	return b.Mul(x, b.Apply(ir.Logistic, b.Scale(x, beta)))
}

// Gelu is x times the normal distribution's probability below x.
func (b Builder) Gelu(x *ir.Value) *ir.Value {
	// 1 + erf y is erfc −y, which does not cancel where x is negative.
	return b.Mul(b.Mul(x, b.Apply(ir.Erfc, b.Div(x, -math.Sqrt2))), 0.5)
}

// GeluByErf is Gelu as ONNX and TensorFlow define it. It takes 0.6 of the time, and its error
// is as small in absolute terms, but not relative to the tiny results far below zero.
func (b Builder) GeluByErf(x *ir.Value) *ir.Value {
	return b.Mul(b.Mul(x, 0.5), b.Add(b.Apply(ir.Erf, b.Mul(x, math.Sqrt2/2)), 1))
}

// GeluTanh is the approximation of Gelu by tanh.
func (b Builder) GeluTanh(x *ir.Value) *ir.Value {
	// (1 + tanh y)/2 is sigmoid 2y, which does not cancel where x is negative.
	twoY := b.Expr(x).Square().Mul(0.044715).Add(1).Mul(x).Mul(2 * math.Sqrt(2/math.Pi))
	return b.Mul(x, twoY.Apply(ir.Logistic))
}
