package rules

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	defineML("Scaler", 1, scaler)
	defineML("Normalizer", 1, normalizer)
	defineML("Binarizer", 1, binarizer)
	defineML("Imputer", 1, imputer)
	defineML("FeatureVectorizer", variadic, featureVectorizer)
	defineML("ArrayFeatureExtractor", 2, plain(extractFeatures))
}

// perFeature emits a list that has one number for all features, or one for each on the last axis of x, in the element type of x.
func perFeature(c *dataflow.Context, what string, list *array.Array, x *ir.Value) *ir.Value {
	numbers := c.Convert(c.Constant(list), x.DType)
	if list.Len() == 1 {
		return c.Reshape(numbers)
	}
	require(x.Rank() > 0, "needs features, not a scalar")
	c.Fix(x, x.Rank()-1)
	require(list.Len() == x.Shape[x.Rank()-1], "has %d %s for %d features", list.Len(), what, x.Shape[x.Rank()-1])
	return numbers
}

func scaler(n *node) dataflow.Lowering {
	offsets, scales := arrayOf(array.Float32, n.floats("offset")), arrayOf(array.Float32, n.floats("scale"))
	return func(c *dataflow.Context) {
		x := realFeatures(c, c.In(0))
		if offsets.Len() > 0 {
			x = c.Sub(x, perFeature(c, "offsets", offsets, x))
		}
		if scales.Len() > 0 {
			x = c.Mul(x, perFeature(c, "scales", scales, x))
		}
		c.Return(c.Convert(x, array.Float32))
	}
}

// normalizer takes magnitudes for MAX too, as scikit-learn and ONNX's reference do.
func normalizer(n *node) dataflow.Lowering {
	measure := map[string]reduction{"MAX": by(ir.Max), "L1": sum, "L2": norm(2)}[n.choice("norm", "MAX", "L1", "L2")]
	return func(c *dataflow.Context) {
		x := realFeatures(c, examples(c))
		size := c.ExpandDims(measure(c, c.Magnitude(x), []int{1}), 1)
		x = c.Div(x, c.Where(c.Eq(size, 0), 1, size))
		c.Return(c.Lengths().Reshape(c.Convert(x, array.Float32), c.Dims(c.In(0))))
	}
}

func binarizer(n *node) dataflow.Lowering {
	threshold := n.float("threshold", 0)
	return func(c *dataflow.Context) { returnAs(c, c.In(0), c.Gt(inexact(c, wide(c, c.In(0))), threshold)) }
}

func imputer(n *node) dataflow.Lowering {
	floats, ints := n.floats("imputed_value_floats"), n.int64s("imputed_value_int64s")
	float, integer := n.float("replaced_value_float", 0), n.int64("replaced_value_int64", 0)
	require(len(floats) > 0 != (len(ints) > 0), "needs either imputed_value_floats or imputed_value_int64s")
	class, imputed := array.Float, arrayOf(array.Float32, floats)
	if len(ints) > 0 {
		class, imputed = array.Signed, array.From(ints, len(ints))
	}
	return func(c *dataflow.Context) {
		x := c.In(0)
		require(x.DType.Is(class), "cannot put %v values in %v", imputed.DType, x.Type)
		var missing *ir.Value
		switch {
		case len(ints) > 0:
			missing = c.Eq(c.Convert(x, array.Int64), c.Integer(array.Int64, integer))
		case math.IsNaN(float):
			missing = c.Ne(x, x)
		default:
			missing = c.Eq(x, float)
		}
		c.Return(c.Where(missing, perFeature(c, "imputed values", imputed, x), x))
	}
}

// featureVectorizer joins the features of its inputs, each cut or filled with zeros to a stated width.
func featureVectorizer(n *node) dataflow.Lowering {
	widths := n.ints("inputdimensions")
	require(len(widths) == len(n.Inputs) && len(widths) > 0, "has %d inputdimensions for %d inputs", len(widths), len(n.Inputs))
	require(slices.Min(widths) >= 0 && slices.Max(widths) <= math.MaxInt32, "inputdimensions are out of range")
	return func(c *dataflow.Context) {
		parts := c.Ins()
		for i, x := range parts {
			if x.Rank() < 2 {
				x = c.ExpandDims(x, 0)
			}
			dims := c.Dims(x)
			x = c.Lengths().Reshape(c.Convert(x, array.Float32), []open.Size{dims[0], open.Product(dims[1:])})
			parts[i] = padTo(c, x, 1, widths[i], 0)
		}
		c.Return(c.Join(1, parts, false))
	}
}

// extractFeatures takes positions of the last axis. Of a vector it gives a matrix with one row.
func extractFeatures(c *dataflow.Context) {
	x := c.In(0)
	require(x.Rank() > 0, "needs features, not a scalar")
	if x.Rank() == 1 {
		x = c.ExpandDims(x, 0)
	}
	c.Return(take(c, x, x.Rank()-1, flattened(c, c.In(1))))
}

// flattened gives the elements of x as a vector.
func flattened(c *dataflow.Context, x *ir.Value) *ir.Value {
	return c.Lengths().Reshape(x, []open.Size{open.Product(c.Dims(x))})
}
