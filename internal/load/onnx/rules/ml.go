package rules

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
)

// This file has what the ops of ai.onnx.ml share. Their input has a row for each example and a column for each feature.

// examples gives input 0 as a matrix, whose rows may be open. A vector is one example.
func examples(c *dataflow.Context) *ir.Value {
	x := c.In(0)
	compose.Require(x.DType, array.Integer|array.Float)
	require(x.Rank() == 1 || x.Rank() == 2, "needs a vector or a matrix, not %v", x.Type)
	c.Fix(x, x.Rank()-1)
	if x.Rank() == 1 {
		return c.ExpandDims(x, 0)
	}
	return x
}

// realFeatures converts x to the type in which a model computes: Float64 stays, and any other becomes Float32.
func realFeatures(c *dataflow.Context, x *ir.Value) *ir.Value {
	compose.Require(x.DType, array.Integer|array.Float)
	if x.DType == array.Float64 {
		return x
	}
	return c.Convert(x, array.Float32)
}

// transform turns raw scores, with a column for each class or target, into a model's results.
type transform func(c *dataflow.Context, scores *ir.Value) *ir.Value

// postTransforms has the values of the attribute post_transform, in the order in which TreeEnsemble numbers them.
var postTransforms = []string{"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"}

var transforms = map[string]transform{
	"NONE":         func(_ *dataflow.Context, x *ir.Value) *ir.Value { return x },
	"SOFTMAX":      func(c *dataflow.Context, x *ir.Value) *ir.Value { return softmax(c, x, 1) },
	"LOGISTIC":     func(c *dataflow.Context, x *ir.Value) *ir.Value { return c.Apply(ir.Logistic, x) },
	"SOFTMAX_ZERO": softmaxZero,
	"PROBIT":       probit,
}

// postTransform reads the name of a model's transform, which is a key of transforms.
func (n *node) postTransform() string { return n.choice("post_transform", postTransforms...) }

// softmaxZero is a softmax in which a score of zero stays zero. A row of zeros gives equal shares, as in ONNX's reference.
func softmaxZero(c *dataflow.Context, x *ir.Value) *ir.Value {
	const negligible = 1e-7
	zero := c.Le(c.Abs(x), negligible)
	dropped := c.And(zero, c.Not(c.Expr(zero).ReduceKeeping(ir.And, 1).Value))
	return softmax(c, c.Where(dropped, math.Inf(-1), x), 1)
}

// probit is the quantile function of the standard normal distribution. ONNX Runtime approximates it, to about three digits.
func probit(c *dataflow.Context, x *ir.Value) *ir.Value {
	return c.Mul(c.Apply(ir.ErfInv, c.Sub(c.Mul(x, 2), 1)), math.Sqrt2)
}

// classLabels reads the labels of a model's classes. Its ops differ in the name of the attribute for integers.
func (n *node) classLabels(integers string) model.Labels {
	return n.labels(integers, "classlabels_strings")
}

// labels reads a list that is given in one of two attributes.
func (n *node) labels(integers, strings string) model.Labels {
	ints, texts := n.int64s(integers), n.texts(strings)
	require(len(ints) > 0 != (len(texts) > 0), "needs either %s or %s", integers, strings)
	if len(texts) > 0 {
		return model.Labels{Text: texts}
	}
	return model.IntLabels(ints)
}

// classifier is the lowering of a classifier. decide gives the position of each example's class among the labels, and the scores.
func (n *node) classifier(labels model.Labels, decide func(c *dataflow.Context) (class, scores *ir.Value)) dataflow.Lowering {
	known := array.From(labels.Ints, len(labels.Ints))
	if labels.Ints == nil {
		known = stringList(labels.Text)
	}
	return func(c *dataflow.Context) {
		class, scores := decide(c)
		c.Return(c.TakeInRange(c.Constant(known), 0, c.Convert(class, array.Int32)), c.Convert(scores, array.Float32))
	}
}
