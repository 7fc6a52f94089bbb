package rules

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("NegativeLogLikelihoodLoss", 3, func(n *node) dataflow.Lowering {
		loss := likelihoodLoss(n)
		return func(c *dataflow.Context) { returnAs(c, c.In(0), loss(c, wide(c, c.In(0)))) }
	})
	define("SoftmaxCrossEntropyLoss", 3, func(n *node) dataflow.Lowering {
		loss := likelihoodLoss(n)
		return func(c *dataflow.Context) {
			logs := c.Softmax(wide(c, c.In(0)), 1, true)
			returnAs(c, c.In(0), loss(c, logs), logs)
		}
	})
}

// likelihoodLoss takes the labels and the classes' weights from inputs 1 and 2.
func likelihoodLoss(n *node) func(c *dataflow.Context, logs *ir.Value) *ir.Value {
	reduction, ignores := n.choice("reduction", "mean", "sum", "none"), n.has("ignore_index")
	ignored := only(n, "ignore_index", n.int64s("ignore_index"), 0)
	return func(c *dataflow.Context, logs *ir.Value) *ir.Value {
		require(logs.Rank() >= 2, "needs a batch axis and a class axis")
		labels := c.Convert(shaped(c.In(1), "the labels", slices.Concat(logs.Shape[:1], logs.Shape[2:])...), array.Int64)
		counted := c.Full(array.Of(array.Bool, labels.Shape...), 1)
		if ignores {
			counted = c.Ne(labels, c.Integer(array.Int64, ignored))
		}
		labels = c.Where(counted, labels, 0)
		checkRange(c, "label", labels, 0, logs.Shape[1]-1)
		weights := c.Convert(counted, logs.DType)
		if given := shaped(c.Optional(2), "the weights", logs.Shape[1]); given != nil {
			weights = c.Where(counted, wide(c, c.Take(given, 0, labels)), 0)
		}
		picked := c.Squeeze(takeElements(c, logs, 1, c.ExpandDims(labels, 1)), 1)
		losses := c.Where(counted, c.Apply(ir.Mul, c.Apply(ir.Neg, picked), weights), 0)
		switch all := axesFrom(losses, 0); reduction {
		case "mean":
			return c.Apply(ir.Div, sum(c, losses, all), sum(c, weights, all))
		case "sum":
			return sum(c, losses, all)
		default:
			return losses
		}
	}
}
