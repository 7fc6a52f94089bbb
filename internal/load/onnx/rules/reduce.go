package rules

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
)

// reduction folds x along sorted axes, of which there may be none.
type reduction func(c *dataflow.Context, x *ir.Value, axes []int) *ir.Value

func init() {
	for op, r := range map[string]reduction{
		"ReduceSum": sum, "ReduceProd": by(ir.Mul), "ReduceMax": by(ir.Max), "ReduceMin": by(ir.Min),
		"ReduceMean": mean, "ReduceSumSquare": sumOfSquares, "ReduceL1": norm(1), "ReduceL2": norm(2),
		"ReduceLogSum": logSum, "ReduceLogSumExp": logSumExp,
	} {
		define(op, 2, r.rule)
	}
	define("ArgMax", 1, arg(ir.Max))
	define("ArgMin", 1, arg(ir.Min))
	define("CumSum", 2, cumulative(ir.Add))
	define("CumProd", 2, cumulative(ir.Mul))
	define("TopK", 2, topK)
}

func (r reduction) rule(n *node) dataflow.Lowering {
	moved := 18
	if n.Op == "ReduceSum" {
		moved = 13
	}
	given, keeps := n.movedInts("axes", moved, 1), n.flag("keepdims", true)
	emptyIsNone := n.flag("noop_with_empty_axes", false)
	return func(c *dataflow.Context) {
		x, axes := c.In(0), given(c)
		for i, axis := range axes {
			axes[i] = compose.Axis(axis, x.Rank())
		}
		axes = slices.Compact(slices.Sorted(slices.Values(axes)))
		if len(axes) == 0 && !emptyIsNone {
			axes = ir.Axes(x.Rank())
		}
		result := r(c, wide(c, x), axes)
		if keeps {
			result = c.ExpandDims(result, axes...)
		}
		returnAs(c, x, result)
	}
}

func by(monoid ir.Kind) reduction {
	return func(c *dataflow.Context, x *ir.Value, axes []int) *ir.Value {
		if len(axes) == 0 {
			return x
		}
		return c.Reduce(monoid, x, axes...)
	}
}

func sum(c *dataflow.Context, x *ir.Value, axes []int) *ir.Value { return by(ir.Add)(c, x, axes) }

func mean(c *dataflow.Context, x *ir.Value, axes []int) *ir.Value {
	if x.DType.Is(array.Signed) {
		x = c.Convert(x, array.Int64)
	}
	return c.Div(sum(c, x, axes), c.Count(x.DType, x, axes))
}

func sumOfSquares(c *dataflow.Context, x *ir.Value, axes []int) *ir.Value {
	return sum(c, c.Square(x), axes)
}

func inexact(c *dataflow.Context, x *ir.Value) *ir.Value {
	if x.DType.Is(array.Integer) {
		return c.Convert(x, array.Float64)
	}
	return x
}

func norm(p int) reduction {
	return func(c *dataflow.Context, x *ir.Value, axes []int) *ir.Value {
		if p == 1 {
			return sum(c, c.Magnitude(x), axes)
		}
		return root(c, sum(c, absPower(c, inexact(c, x), p), axes), p)
	}
}

func absPower(c *dataflow.Context, x *ir.Value, p int) *ir.Value {
	if p == 2 {
		return c.Square(x)
	}
	return power(c, c.Magnitude(x), float64(p))
}

func logSum(c *dataflow.Context, x *ir.Value, axes []int) *ir.Value {
	return c.Apply(ir.Log, sum(c, inexact(c, x), axes))
}

func logSumExp(c *dataflow.Context, x *ir.Value, axes []int) *ir.Value {
	if len(axes) == 0 {
		return x
	}
	return c.LogSumExp(inexact(c, x), axes)
}

func arg(monoid ir.Kind) rule {
	return func(n *node) dataflow.Lowering {
		axis, keeps, last := n.int("axis", 0), n.flag("keepdims", true), n.flag("select_last_index", false)
		return func(c *dataflow.Context) {
			x := c.In(0)
			axis := compose.Axis(axis, x.Rank())
			if last {
				x = c.Op(ir.Reverse, ir.AxisList{axis}, x)
			}
			at := c.Convert(c.Arg(monoid, x, axis), array.Int64)
			if last {
				at = c.Sub(c.Lengths().Scalar(at.DType, c.Dim(x, axis).Add(-1)), at)
			}
			if keeps {
				at = c.ExpandDims(at, axis)
			}
			c.Return(at)
		}
	}
}

func cumulative(monoid ir.Kind) rule {
	return func(n *node) dataflow.Lowering {
		exclusive, reverse := n.flag("exclusive", false), n.flag("reverse", false)
		return func(c *dataflow.Context) {
			axis, x := compose.Axis(c.Int(c.In(1)), c.In(0).Rank()), wide(c, c.In(0))
			if exclusive && x.Len() > 0 {
				shift := 1
				if reverse {
					shift = -1
				}
				x = c.PadAxis(x, axis, shift, -shift, c.Constant(ir.Identity(monoid, x.DType)))
			}
			returnAs(c, c.In(0), c.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: monoid, Axis: axis, Reverse: reverse}, x))
		}
	}
}

func topK(n *node) dataflow.Lowering {
	n.hints("sorted") // if not, any order will do
	axis, largest, given := n.int("axis", -1), n.flag("largest", true), n.movedSizes("k", 10, 1)
	return func(c *dataflow.Context) {
		k, x := given(c), c.In(0)
		require(len(k) == 1, "needs one k, not %d", len(k))
		axis, last := compose.Axis(axis, x.Rank()), x.Rank()-1
		key := c.MoveAxis(x, axis, last)
		switch {
		case !largest && x.DType.Is(array.Float):
			key = c.Apply(ir.Neg, key)
		case !largest:
			key = c.Apply(ir.Not, key)
		}
		if x.DType.Is(array.Float) { // the two zeros tie
			key = c.Where(c.Ne(key, 0), key, 0)
		}
		at := c.MoveAxis(c.Top(key, k[0]), last, axis)
		c.Return(takeElements(c, x, axis, at), c.Convert(at, array.Int64))
	}
}
