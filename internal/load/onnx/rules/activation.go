package rules

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
)

// curve is a function of each element, with up to two parameters.
type curve func(c *dataflow.Context, x *ir.Value, alpha, beta float64) *ir.Value

// activation is a curve, with the attributes that hold its parameters and their defaults.
type activation struct {
	curve      curve
	attributes []string
	defaults   [2]float64
}

var (
	alphaOnly    = []string{"alpha"}
	alphaAndBeta = []string{"alpha", "beta"}
)

// activations are ops of their own, and parts of recurrent and fused ops.
var activations = map[string]activation{
	"Celu":            {celu, alphaOnly, [2]float64{1}},
	"Elu":             {elu, alphaOnly, [2]float64{1}},
	"HardSigmoid":     {hardSigmoid, alphaAndBeta, [2]float64{0.2, 0.5}},
	"HardSwish":       {curve: hardSwish},
	"LeakyRelu":       {leakyRelu, alphaOnly, [2]float64{0.01}},
	"Mish":            {curve: mish},
	"Relu":            {curve: relu},
	"Selu":            {selu, []string{"alpha", "gamma"}, [2]float64{1.67326319217681884765625, 1.05070102214813232421875}},
	"Shrink":          {shrink, []string{"lambd", "bias"}, [2]float64{0.5, 0}},
	"Sigmoid":         {curve: primitive(ir.Logistic)},
	"Softplus":        {curve: softplus},
	"Softsign":        {curve: softsign},
	"Swish":           {swish, alphaOnly, [2]float64{1}},
	"Tanh":            {curve: primitive(ir.Tanh)},
	"ThresholdedRelu": {thresholdedRelu, alphaOnly, [2]float64{1}},
}

func init() {
	for op, a := range activations {
		define(op, 1, a.rule)
	}
	define("Gelu", 1, func(n *node) dataflow.Lowering {
		return activation{curve: map[string]curve{"none": gelu, "tanh": tanhGelu}[n.choice("approximate", "none", "tanh")]}.rule(n)
	})
	define("PRelu", 2, plain(func(c *dataflow.Context) {
		x := c.In(0)
		c.Return(c.Where(c.Lt(x, 0), c.Mul(x, c.In(1)), x))
	}))
	define("Softmax", 1, alongAxis(func(c *dataflow.Context, x *ir.Value, axis int) *ir.Value { return c.Softmax(x, axis, false) }))
	define("LogSoftmax", 1, alongAxis(func(c *dataflow.Context, x *ir.Value, axis int) *ir.Value { return c.Softmax(x, axis, true) }))
	define("Hardmax", 1, alongAxis(hardmax))
}

func (a activation) rule(n *node) dataflow.Lowering {
	p := a.defaults
	for i, name := range a.attributes {
		p[i] = n.float(name, p[i])
	}
	return func(c *dataflow.Context) { returnAs(c, c.In(0), a.curve(c, wide(c, c.In(0)), p[0], p[1])) }
}

func primitive(kind ir.Kind) curve {
	return func(c *dataflow.Context, x *ir.Value, _, _ float64) *ir.Value { return c.Apply(kind, x) }
}

func relu(c *dataflow.Context, x *ir.Value, _, _ float64) *ir.Value { return c.Max(x, 0) }

func leakyRelu(c *dataflow.Context, x *ir.Value, alpha, _ float64) *ir.Value {
	return c.Apply(ir.Select, c.Lt(x, 0), c.Scale(x, alpha), x)
}

func thresholdedRelu(c *dataflow.Context, x *ir.Value, alpha, _ float64) *ir.Value {
	return c.Where(c.Gt(x, alpha), x, 0)
}

// below replaces the negative elements of x. f sees no others, so that its gradient stays finite.
func below(c *dataflow.Context, x *ir.Value, f func(*ir.Value) *ir.Value) *ir.Value {
	negative := c.Lt(x, 0)
	return c.Apply(ir.Select, negative, f(c.Where(negative, x, 0)), x)
}

func elu(c *dataflow.Context, x *ir.Value, alpha, _ float64) *ir.Value {
	return below(c, x, func(x *ir.Value) *ir.Value { return c.Scale(c.Apply(ir.Expm1, x), alpha) })
}

func celu(c *dataflow.Context, x *ir.Value, alpha, _ float64) *ir.Value {
	return below(c, x, func(x *ir.Value) *ir.Value { return c.Scale(c.Apply(ir.Expm1, c.Div(x, alpha)), alpha) })
}

func selu(c *dataflow.Context, x *ir.Value, alpha, gamma float64) *ir.Value {
	return c.Scale(elu(c, x, alpha, 0), gamma)
}

func affine(c *dataflow.Context, x *ir.Value, alpha, beta float64) *ir.Value {
	return c.Add(c.Scale(x, alpha), beta)
}

func hardSigmoid(c *dataflow.Context, x *ir.Value, alpha, beta float64) *ir.Value {
	return c.Clamp(affine(c, x, alpha, beta), 0, 1)
}

func hardSwish(c *dataflow.Context, x *ir.Value, _, _ float64) *ir.Value {
	return c.Apply(ir.Mul, x, hardSigmoid(c, x, 1.0/6, 0.5))
}

func swish(c *dataflow.Context, x *ir.Value, alpha, _ float64) *ir.Value {
	return c.Apply(ir.Mul, x, c.Apply(ir.Logistic, c.Scale(x, alpha)))
}

func softplus(c *dataflow.Context, x *ir.Value, _, _ float64) *ir.Value {
	negative := c.Lt(x, 0)
	low := c.Apply(ir.Select, negative, x, c.Apply(ir.Neg, x))
	return c.Apply(ir.Add, c.Apply(ir.Select, negative, c.Full(x.Type, 0), x), c.Apply(ir.Log1p, c.Apply(ir.Exp, low)))
}

func mish(c *dataflow.Context, x *ir.Value, _, _ float64) *ir.Value {
	return c.Apply(ir.Mul, x, c.Apply(ir.Tanh, softplus(c, x, 0, 0)))
}

func softsign(c *dataflow.Context, x *ir.Value, _, _ float64) *ir.Value {
	return c.Apply(ir.Div, x, c.Add(c.Abs(x), 1))
}

func shrink(c *dataflow.Context, x *ir.Value, lambda, bias float64) *ir.Value {
	if x.DType.Is(array.Integer) {
		x = c.Convert(x, array.Float64)
	}
	return c.Apply(ir.Select, c.Lt(x, -lambda), c.Add(x, bias), c.Where(c.Gt(x, lambda), c.Sub(x, bias), 0))
}

func gelu(c *dataflow.Context, x *ir.Value, _, _ float64) *ir.Value {
	return c.Apply(ir.Mul, c.Scale(x, 0.5), c.Add(c.Apply(ir.Erf, c.Scale(x, math.Sqrt2/2)), 1))
}

func tanhGelu(c *dataflow.Context, x *ir.Value, _, _ float64) *ir.Value {
	const slope = math.Sqrt2 / math.SqrtPi
	inner := c.Apply(ir.Mul, x, affine(c, c.Square(x), 0.044715*slope, slope))
	return c.Apply(ir.Mul, c.Scale(x, 0.5), c.Add(c.Apply(ir.Tanh, inner), 1))
}

// alongAxis is the rule of the ops that, before opset 13, work on all axes from theirs on as one.
func alongAxis(f func(c *dataflow.Context, x *ir.Value, axis int) *ir.Value) rule {
	return func(n *node) dataflow.Lowering {
		axis, flattens := n.int("axis", -1), n.Opset < 13
		if flattens {
			axis = n.int("axis", 1)
		}
		return func(c *dataflow.Context) {
			x := wide(c, c.In(0))
			axis, shape := compose.Axis(axis, x.Rank()), x.Shape
			if flattens {
				x = c.Reshape(x, append(shape[:axis:axis], array.Count(shape[axis:]))...)
			}
			if x.Len() > 0 {
				x = f(c, x, axis)
			}
			returnAs(c, c.In(0), c.Reshape(x, shape...))
		}
	}
}

func hardmax(c *dataflow.Context, x *ir.Value, axis int) *ir.Value {
	return c.Eq(c.ExpandDims(c.Arg(ir.Max, x, axis), axis), c.Iota(array.Of(array.Int32, x.Shape...), axis))
}

func clipped(c *dataflow.Context, x *ir.Value, least, most float64) *ir.Value {
	return c.Clamp(x, least, most)
}
