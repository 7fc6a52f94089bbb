package rules

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
)

// ONNX defines no derivatives, so an op has that of the PyTorch function which is exported as it.
// The functions here give it where it is not that of the IR. They select where PyTorch does,
// so that an infinite cotangent, as from the root of a clamped number, does not become NaN.

// extremeTangent is for the greater or the lesser of two operands, which share a tie.
func extremeTangent(b compose.Builder, x []*ir.Value, y *ir.Value, dx []*ir.Value) *ir.Value {
	share := b.Where(b.Eq(x[0], x[1]), b.Scalar(y.DType, 0.5), 1)
	return b.Mul(b.Add(b.Where(b.Eq(x[0], y), dx[0], 0), b.Where(b.Eq(x[1], y), dx[1], 0)), share)
}

// strictlyWithin is the tangent of a clamp that is flat at its bounds.
func strictlyWithin(least, most float64) compose.Tangent {
	return func(b compose.Builder, _ []*ir.Value, y *ir.Value, dx []*ir.Value) *ir.Value {
		return b.Where(b.And(b.Gt(y, least), b.Lt(y, most)), dx[0], 0)
	}
}

// asClamp gives y, which is x within bounds that may be nil, the derivative of torch.clamp: at a bound it is that of x.
// The bounds 0 and 6 are taken for relu6, which is exported as the same op and is flat at both.
func asClamp(c *dataflow.Context, y, x *ir.Value, bounds [2]*ir.Value) *ir.Value {
	if !c.Varies(y) {
		return y
	}
	for i, sign := range []int{-1, 1} {
		if bounds[i] == nil {
			bounds[i] = c.Scalar(x.DType, math.Inf(sign))
		}
	}
	if low, high := c.Known(bounds[0]), c.Known(bounds[1]); low != nil && high != nil && low.Float(0) == 0 && high.Float(0) == 6 {
		return c.Steer(y, strictlyWithin(0, 6), x)
	}
	return c.Steer(y, func(b compose.Builder, x []*ir.Value, _ *ir.Value, dx []*ir.Value) *ir.Value {
		raised := b.Where(b.Lt(x[0], x[1]), b.Where(b.Lt(x[1], x[2]), dx[1], 0), dx[0])
		return b.Where(b.Or(b.Gt(x[0], x[2]), b.Gt(x[1], x[2])), dx[2], raised)
	}, x, bounds[0], bounds[1])
}

// exponentialUnit is Elu, with the slope of the negative side at 0.
func exponentialUnit(c *dataflow.Context, x *ir.Value, negative, positive float64) *ir.Value {
	return c.Steer(c.Elu(x, negative, positive), func(b compose.Builder, x []*ir.Value, _ *ir.Value, dx []*ir.Value) *ir.Value {
		below := b.Le(x[0], 0)
		return b.Mul(dx[0], b.Where(below, b.Mul(b.Exp(b.Where(below, x[0], 0)), negative), positive))
	}, x)
}

// root finishes a p-norm, whose slope is 0 where it is 0.
func root(c *dataflow.Context, total *ir.Value, p int) *ir.Value {
	return c.Steer(power(c, total, 1/float64(p)), func(b compose.Builder, x []*ir.Value, y *ir.Value, dx []*ir.Value) *ir.Value {
		zero := b.Eq(x[0], 0)
		return b.Where(zero, 0, b.Mul(dx[0], b.Div(y, b.Mul(b.Where(zero, 1, x[0]), p))))
	}, total)
}

// firstMax is the greatest element along the last axes. As in any pooling, the first of a tie has the derivative.
func firstMax(c *dataflow.Context, x *ir.Value, axes []int) *ir.Value {
	y := by(ir.Max)(c, x, axes)
	if !c.Varies(x) {
		return y
	}
	return c.Like(y, c.TakeMax(c.Reshape(x, append(slices.Clip(y.Shape), x.Len()/y.Len())...), y.Rank()))
}

// logarithm keeps the slope of logsigmoid, which is exported as two ops, where the sigmoid underflows.
func logarithm(c *dataflow.Context, x *ir.Value) *ir.Value {
	sigmoid := x
	for sigmoid.Is(ir.Extent) {
		sigmoid = sigmoid.Op.Args[0]
	}
	if !sigmoid.Is(ir.Logistic) {
		return c.Log(x)
	}
	return c.Steer(c.Log(x), func(b compose.Builder, x []*ir.Value, _ *ir.Value, dx []*ir.Value) *ir.Value {
		return b.Mul(dx[0], b.Apply(ir.Logistic, b.Neg(x[0])))
	}, sigmoid.Op.Args[0])
}

// straightThrough gives y, the dequantised levels, the derivative of fake quantisation if the graph has just
// quantised them: that of the original, unless it was out of range. It follows the ops of quantizeLinear back.
func straightThrough(c *dataflow.Context, y, levels *ir.Value) *ir.Value {
	const mostSteps = 16
	var unclamped *ir.Value
	x, direct := levels, true
	for step := 0; !x.Is(ir.RoundEven); step++ {
		if step == mostSteps || x.Op == nil || len(x.Op.Args) == 0 {
			return y
		}
		clamps := x.Is(ir.Convert) || x.Is(ir.Min) || x.Is(ir.Max)
		direct = direct && (clamps || x.Is(ir.Add) && x.DType.Is(array.Float))
		x = x.Op.Args[0]
		if clamps {
			unclamped = x
		}
	}
	ratio := x.Op.Args[0]
	if !ratio.Is(ir.Div) || !c.Varies(ratio) {
		return y
	}
	original := ratio.Op.Args[0]
	if !direct {
		return dataflow.Tensors(c.RefuseDerivative([]dataflow.Value{y}, []dataflow.Value{original}, "other ops stand between it and its QuantizeLinear"))[0]
	}
	return c.Like(y, c.Where(c.Eq(c.Convert(levels, unclamped.DType), unclamped), c.Convert(original, y.DType), 0))
}
