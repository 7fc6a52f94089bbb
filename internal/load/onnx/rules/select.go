package rules

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

// The sizes of these ops' results depend on their data.
func init() {
	define("NonZero", 1, plain(nonZero))
	define("Compress", 2, compress)
	define("Unique", 1, unique)
	define("NonMaxSuppression", 5, nonMaxSuppression)
}

// coordinates stacks, on a new axis, the position on each axis of the true elements of mask.
func coordinates(c *dataflow.Context, mask *ir.Value, axis int) *ir.Value {
	return c.Convert(c.Join(axis, c.UnravelIn(c.Positions(mask), c.Dims(mask)), true), array.Int64)
}

func nonZero(c *dataflow.Context) {
	x := c.In(0)
	if x.Rank() == 0 {
		x = c.Reshape(x, 1)
	}
	c.Return(coordinates(c, c.Ne(x, 0), 0))
}

// axisOrFlat gives the first input and the node's axis. Without that attribute the input is flattened.
func axisOrFlat(n *node) func(c *dataflow.Context) (*ir.Value, int) {
	flattens, axis := !n.has("axis"), n.int("axis", 0)
	return func(c *dataflow.Context) (*ir.Value, int) {
		x := c.In(0)
		if flattens {
			x = c.Reshape(x, x.Len())
		}
		return x, compose.Axis(axis, x.Rank())
	}
}

func compress(n *node) dataflow.Lowering {
	input := axisOrFlat(n)
	return func(c *dataflow.Context) {
		x, axis := input(c)
		mask := ranked(c, 1, 1)
		c.Return(c.TakeInRange(x, axis, c.Positions(c.Lengths().Resize(mask, []open.Size{c.Lengths().Min(c.Dim(mask, 0), c.Dim(x, axis))}))))
	}
}

func unique(n *node) dataflow.Lowering {
	input, sorted := axisOrFlat(n), n.flag("sorted", true)
	return func(c *dataflow.Context) {
		x, axis := input(c)
		d := c.Unique(x, axis, sorted)
		c.Return(c.TakeInRange(x, axis, d.First), c.Convert(d.First, array.Int64), c.Convert(d.Which, array.Int64), c.Convert(d.Counts, array.Int64))
	}
}

func nonMaxSuppression(n *node) dataflow.Lowering {
	byCentre := n.option("center_point_box", 0, 1) == 1
	return func(c *dataflow.Context) {
		scores := wide(c, ranked(c, 1, 3))
		boxes := c.ExpandDims(wide(c, sized(c, c.In(0), "the boxes", c.Dim(scores, 0), c.Dim(scores, 2), open.Const(4))), 1)
		most := min(max(optionalInt(c, 2, 0), 0), scores.Shape[2]) // a bound will do
		kept := c.Once(func() []dataflow.Value {
			var corners [4]*ir.Value
			for i := range corners {
				corners[i] = c.Item(boxes, 3, i)
				if byCentre {
					corners[i] = c.Apply(ir.Add, c.Item(boxes, 3, i%2), c.Scale(c.Item(boxes, 3, 2+i%2), float64(i/2)-0.5))
				}
			}
			threshold := optionalScalar(c, 3, scores.DType, 0)
			c.Check(c.Apply(ir.And, c.Ge(threshold, 0), c.Le(threshold, 1)), "iou_threshold %v is not from 0 to 1", threshold)
			candidates := c.Compare(ir.EQ, scores, scores)
			if least := c.Optional(4); least != nil {
				candidates = c.Gt(scores, scalar(c, least))
			}
			return []dataflow.Value{c.Suppress(corners, scores, candidates, threshold, most)}
		})[0].(*ir.Value)
		at := c.Positions(c.Ge(kept, 0))
		triples := ir.With(c.Unravel(at, kept.Shape), 2, c.TakeInRange(c.Reshape(kept, kept.Len()), 0, at))
		c.Return(c.Convert(c.Join(1, triples, true), array.Int64))
	}
}
