package rules

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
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
	"Relu":            {curve: shared(compose.Builder.Relu)},
	"Selu":            {selu, []string{"alpha", "gamma"}, [2]float64{1.67326319217681884765625, 1.05070102214813232421875}},
	"Shrink":          {shrink, []string{"lambd", "bias"}, [2]float64{0.5, 0}},
	"Sigmoid":         {curve: primitive(ir.Logistic)},
	"Softplus":        {curve: shared(compose.Builder.Softplus)},
	"Softsign":        {curve: shared(compose.Builder.Softsign)},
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
		c.Return(c.LeakyRelu(c.In(0), c.In(1), ir.LE))
	}))
	define("Softmax", 1, alongAxis(softmax))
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

// shared is the curve of an activation that has no parameters.
func shared(f func(compose.Builder, *ir.Value) *ir.Value) curve {
	return func(c *dataflow.Context, x *ir.Value, _, _ float64) *ir.Value { return f(c.Builder, x) }
}

var gelu, tanhGelu = shared(compose.Builder.GeluByErf), shared(compose.Builder.GeluTanh)

func leakyRelu(c *dataflow.Context, x *ir.Value, alpha, _ float64) *ir.Value {
	return c.LeakyRelu(x, alpha, ir.LE)
}

func thresholdedRelu(c *dataflow.Context, x *ir.Value, alpha, _ float64) *ir.Value {
	return c.Where(c.Gt(x, alpha), x, 0)
}

func elu(c *dataflow.Context, x *ir.Value, alpha, _ float64) *ir.Value {
	return exponentialUnit(c, x, alpha, 1)
}

func celu(c *dataflow.Context, x *ir.Value, alpha, _ float64) *ir.Value {
	below := c.Lt(x, 0)
	return c.Where(below, c.Scale(c.Apply(ir.Expm1, c.Div(c.Where(below, x, 0), alpha)), alpha), x)
}

func selu(c *dataflow.Context, x *ir.Value, alpha, gamma float64) *ir.Value {
	return exponentialUnit(c, x, alpha*gamma, gamma)
}

func affine(c *dataflow.Context, x *ir.Value, alpha, beta float64) *ir.Value {
	return c.Add(c.Scale(x, alpha), beta)
}

func hardSigmoid(c *dataflow.Context, x *ir.Value, alpha, beta float64) *ir.Value {
	line := affine(c, x, alpha, beta)
	return c.Steer(c.Clamp(line, 0, 1), strictlyWithin(0, 1), line)
}

func hardSwish(c *dataflow.Context, x *ir.Value, _, _ float64) *ir.Value {
	return c.Apply(ir.Mul, x, hardSigmoid(c, x, 1.0/6, 0.5))
}

func swish(c *dataflow.Context, x *ir.Value, alpha, _ float64) *ir.Value {
	return c.Swish(x, alpha)
}

func mish(c *dataflow.Context, x *ir.Value, _, _ float64) *ir.Value {
	return c.Apply(ir.Mul, x, c.Apply(ir.Tanh, c.Softplus(x)))
}

func shrink(c *dataflow.Context, x *ir.Value, lambda, bias float64) *ir.Value {
	if x.DType.Is(array.Integer) {
		x = c.Convert(x, array.Float64)
	}
	return c.Apply(ir.Select, c.Lt(x, -lambda), c.Add(x, bias), c.Where(c.Gt(x, lambda), c.Sub(x, bias), 0))
}

type axisFunction func(c *dataflow.Context, x *ir.Value, axis int) *ir.Value

// alongAxis is the rule of the ops that, before opset 13, work on all axes from theirs on as one.
func alongAxis(f axisFunction) rule {
	return func(n *node) dataflow.Lowering {
		if n.Opset < 13 {
			return onAxis(f, n.int("axis", 1), true)
		}
		return onAxis(f, n.int("axis", -1), false)
	}
}

func onAxis(f axisFunction, axis int, flattens bool) dataflow.Lowering {
	return func(c *dataflow.Context) {
		x := wide(c, c.In(0))
		axis, shape := compose.Axis(axis, x.Rank()), c.Dims(x)
		if flattens {
			x = c.Lengths().Reshape(x, append(shape[:axis:axis], open.Product(shape[axis:])))
		}
		if x.Len() > 0 {
			x = f(c, x, axis)
		}
		returnAs(c, c.In(0), c.Lengths().Reshape(x, shape))
	}
}

func softmax(c *dataflow.Context, x *ir.Value, axis int) *ir.Value { return c.Softmax(x, axis, false) }

func hardmax(c *dataflow.Context, x *ir.Value, axis int) *ir.Value {
	searched := x
	if c.Dim(x, axis).IsComputed() { // It may turn out empty. A last element that wins no tie changes nothing else.
		searched = c.PadAxis(x, axis, 0, 1, c.Constant(ir.Identity(ir.Max, x.DType)))
	}
	return c.Eq(c.ExpandDims(c.Arg(ir.Max, searched, axis), axis), c.Lengths().Iota(array.Int32, c.Dims(x), axis))
}

func clipped(c *dataflow.Context, x *ir.Value, least, most float64) *ir.Value {
	return asClamp(c, c.Clamp(x, least, most), x, [2]*ir.Value{c.Scalar(x.DType, least), c.Scalar(x.DType, most)})
}
