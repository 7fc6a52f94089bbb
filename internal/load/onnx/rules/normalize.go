package rules

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("BatchNormalization", 5, batchNormalization)
	define("InstanceNormalization", 3, instanceNormalization)
	define("GroupNormalization", 3, groupNormalization)
	define("LayerNormalization", 3, layerNormalization(true))
	define("RMSNormalization", 2, layerNormalization(false))
	define("SimplifiedLayerNormalization", 2, layerNormalization(false)) // ONNX Runtime's optimiser puts it in this domain
	define("MeanVarianceNormalization", 1, meanVarianceNormalization)
	define("LpNormalization", 1, lpNormalization)
	define("LRN", 1, lrn)
}

// keptMean averages along sorted axes, and leaves them with length 1.
func keptMean(c *dataflow.Context, x *ir.Value, axes []int) *ir.Value {
	compose.Require(x.DType, array.Float)
	return c.ExpandDims(mean(c, x, axes), axes...)
}

// standardize gives x, along axes, a mean square of 1 and, if it centres, a mean of 0.
// It also returns the mean that it had, if it centres, and the factor.
func standardize(c *dataflow.Context, x *ir.Value, axes []int, epsilon float64, centres bool) (y, centre, factor *ir.Value) {
	if centres {
		centre = keptMean(c, x, axes)
		x = c.Sub(x, centre)
	}
	factor = c.Apply(ir.Rsqrt, c.Add(keptMean(c, c.Square(x), axes), epsilon))
	return c.Mul(x, factor), centre, factor
}

// stashed converts x for computing statistics: to the wider of its own type and the attribute's.
func stashed(c *dataflow.Context, x *ir.Value, stash array.DType) *ir.Value {
	if stash == array.Float64 {
		return c.Convert(x, stash)
	}
	return wide(c, x)
}

func layerNormalization(centres bool) rule {
	return func(n *node) dataflow.Lowering {
		axis, epsilon, stash := n.int("axis", -1), n.float("epsilon", 1e-5), n.dtype("stash_type", array.Float32)
		return func(c *dataflow.Context) {
			x := c.In(0)
			y, centre, factor := standardize(c, stashed(c, x, stash), axesFrom(x, compose.Axis(axis, x.Rank())), epsilon, centres)
			y = onto(c, ir.Add, onto(c, ir.Mul, y, c.In(1)), c.Optional(2))
			if centres {
				c.Return(c.Convert(y, x.DType), c.Convert(centre, stash), c.Convert(factor, stash))
			} else {
				c.Return(c.Convert(y, c.In(1).DType), c.Convert(factor, stash))
			}
		}
	}
}

// rescale applies the scale and the bias, inputs 1 and 2, along the second axis.
func rescale(c *dataflow.Context, x *ir.Value) *ir.Value {
	return addBias(c, onto(c, ir.Mul, x, along(c, c.In(1), x, 1)), c.In(2))
}

func batchNormalization(n *node) dataflow.Lowering {
	epsilon, momentum, training := n.float("epsilon", 1e-5), n.float("momentum", 0.9), n.flag("training_mode", false)
	n.option("spatial", 1)
	if !training && slices.ContainsFunc(n.Outputs[min(1, len(n.Outputs)):], func(name string) bool { return name != "" }) {
		refuse("the outputs for training, without training_mode")
	}
	return func(c *dataflow.Context) {
		x := wide(c, c.In(0))
		if x.Rank() == 1 {
			x = c.ExpandDims(x, 1)
		}
		require(x.Rank() >= 2, "needs a batch axis")
		parameter := func(i int) *ir.Value { return c.Convert(shaped(c.In(i), "a parameter", x.Shape[1]), x.DType) }
		centre, variance := parameter(3), parameter(4)
		var running []*ir.Value
		if others := ir.OtherAxes(x.Rank(), []int{1}); training {
			centre, variance = c.Mean(x, others), c.Variance(x, others)
			for i, now := range []*ir.Value{centre, variance} {
				blend := c.Apply(ir.Add, c.Scale(parameter(3+i), momentum), c.Scale(now, 1-momentum))
				running = append(running, c.Convert(blend, c.In(3+i).DType))
			}
		}
		factor := c.Apply(ir.Div, parameter(1), c.Apply(ir.Sqrt, c.Add(variance, epsilon)))
		shift := c.Apply(ir.Sub, parameter(2), c.Apply(ir.Mul, centre, factor))
		y := addBias(c, c.Apply(ir.Mul, x, along(c, factor, x, 1)), shift)
		c.Return(append([]*ir.Value{c.Convert(c.Reshape(y, c.In(0).Shape...), c.In(0).DType)}, running...)...)
	}
}

func instanceNormalization(n *node) dataflow.Lowering {
	epsilon := n.float("epsilon", 1e-5)
	return func(c *dataflow.Context) {
		x := wide(c, c.In(0))
		require(x.Rank() > 2, "the input has no spatial axes")
		y, _, _ := standardize(c, x, axesFrom(x, 2), epsilon, true)
		returnAs(c, c.In(0), rescale(c, y))
	}
}

func groupNormalization(n *node) dataflow.Lowering {
	groups, epsilon, stash := n.count("num_groups", 0), n.float("epsilon", 1e-5), n.dtype("stash_type", array.Float32)
	scalesGroups := n.Opset < 21
	return func(c *dataflow.Context) {
		x := stashed(c, c.In(0), stash)
		require(x.Rank() >= 2 && x.Shape[1]%groups == 0, "the channels do not divide into %d groups", groups)
		c.Fix(x, 1)
		y := c.Reshape(x, slices.Concat([]int{x.Shape[0], groups, x.Shape[1] / groups}, x.Shape[2:])...)
		y, _, _ = standardize(c, y, axesFrom(y, 2), epsilon, true)
		if !scalesGroups {
			y = c.Reshape(y, x.Shape...)
		}
		returnAs(c, c.In(0), c.Reshape(rescale(c, y), x.Shape...))
	}
}

func meanVarianceNormalization(n *node) dataflow.Lowering {
	axes := n.ints("axes")
	if !n.has("axes") {
		axes = []int{0, 2, 3}
	}
	return func(c *dataflow.Context) {
		x := wide(c, c.In(0))
		axes := compose.AxesOrAll(axes, x.Rank())
		x = c.Sub(x, keptMean(c, x, axes))
		returnAs(c, c.In(0), c.Div(x, c.Add(c.Apply(ir.Sqrt, keptMean(c, c.Square(x), axes)), 1e-9)))
	}
}

func lpNormalization(n *node) dataflow.Lowering {
	axis, p := n.int("axis", -1), n.option("p", 2, 1)
	return func(c *dataflow.Context) {
		x := wide(c, c.In(0))
		axis := compose.Axis(axis, x.Rank())
		length := c.ExpandDims(norm(p)(c, x, []int{axis}), axis)
		returnAs(c, c.In(0), c.Div(x, c.Where(c.Ne(length, 0), length, 1)))
	}
}

func lrn(n *node) dataflow.Lowering {
	size, alpha, beta, bias := n.count("size", 0), n.float("alpha", 1e-4), n.float("beta", 0.75), n.float("bias", 1)
	return func(c *dataflow.Context) {
		x := wide(c, c.In(0))
		require(x.Rank() >= 2, "needs a batch axis and a channel axis")
		reach := min(size, 2*x.Shape[1]+1) // A wider window adds only padding.
		w := sliding{}.explicit(ir.With(ir.Repeat(1, x.Rank()), 1, reach))
		w.Low[1], w.High[1] = (reach-1)/2, reach/2
		energy := affine(c, c.Slide(ir.Add, c.Square(x), w), alpha/float64(size), bias)
		returnAs(c, c.In(0), c.Apply(ir.Mul, x, power(c, energy, -beta)))
	}
}
