package rules

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	for op, kind := range map[string]ir.Kind{
		"Acos": ir.Acos, "Acosh": ir.Acosh, "Asin": ir.Asin, "Asinh": ir.Asinh, "Atan": ir.Atan, "Atanh": ir.Atanh,
		"BitwiseNot": ir.Not, "Ceil": ir.Ceil, "Cos": ir.Cos, "Cosh": ir.Cosh, "Erf": ir.Erf, "Exp": ir.Exp,
		"Floor": ir.Floor, "Neg": ir.Neg, "Not": ir.Not, "Round": ir.RoundEven,
		"Sin": ir.Sin, "Sinh": ir.Sinh, "Sqrt": ir.Sqrt, "Tan": ir.Tan,
	} {
		define(op, 1, plain(func(c *dataflow.Context) { c.Return(c.Apply(kind, c.In(0))) }))
	}
	for op, kind := range map[string]ir.Kind{
		"Add": ir.Add, "Sub": ir.Sub, "Mul": ir.Mul, "And": ir.And, "Or": ir.Or, "Xor": ir.Xor,
		"BitwiseAnd": ir.And, "BitwiseOr": ir.Or, "BitwiseXor": ir.Xor,
	} {
		define(op, 2, plain(func(c *dataflow.Context) { c.Return(c.Do(kind, c.In(0), c.In(1))) }))
	}
	for op, relation := range map[string]ir.Direction{
		"Greater": ir.GT, "GreaterOrEqual": ir.GE, "Less": ir.LT, "LessOrEqual": ir.LE,
	} {
		define(op, 2, plain(func(c *dataflow.Context) { c.Return(c.Test(relation, c.In(0), c.In(1))) }))
	}
	for op, kind := range map[string]ir.Kind{"Max": ir.Max, "Min": ir.Min, "Sum": ir.Add} {
		define(op, variadic, plain(func(c *dataflow.Context) { returnAs(c, c.In(0), foldInputs(c, kind)) }))
	}
	define("Mean", variadic, plain(func(c *dataflow.Context) {
		returnAs(c, c.In(0), c.Div(foldInputs(c, ir.Add), float64(c.NumIn())))
	}))
	define("Abs", 1, plain(func(c *dataflow.Context) { c.Return(c.Magnitude(c.In(0))) }))
	define("Log", 1, plain(func(c *dataflow.Context) { c.Return(logarithm(c, c.In(0))) }))
	define("Sign", 1, plain(func(c *dataflow.Context) { c.Return(c.Sign(c.In(0))) }))
	define("Reciprocal", 1, plain(func(c *dataflow.Context) { c.Return(reciprocal(c, c.In(0))) }))
	define("Div", 2, plain(func(c *dataflow.Context) { c.Return(c.Div(c.In(0), divisor(c))) }))
	define("Equal", 2, plain(equal))
	define("Mod", 2, mod)
	define("Pow", 2, plain(pow))
	define("BitShift", 2, bitShift)
	define("Clip", 3, clip)
	define("Where", 3, plain(func(c *dataflow.Context) { c.Return(c.Where(c.In(0), c.In(1), c.In(2))) }))
	define("IsNaN", 1, plain(func(c *dataflow.Context) { c.Return(c.Compare(ir.NE, c.In(0), c.In(0))) }))
	define("IsInf", 1, isInf)
	define("Cast", 1, cast)
	define("CastLike", 2, castLike)
	define("BitCast", 1, bitCast)
}

func foldInputs(c *dataflow.Context, kind ir.Kind) *ir.Value {
	result := wide(c, c.In(0))
	for _, x := range c.Ins()[1:] {
		pair := []*ir.Value{result, wide(c, x)}
		result = c.DoAll(kind, pair)
		if kind != ir.Add {
			result = c.Steer(result, extremeTangent, pair...)
		}
	}
	return result
}

func reciprocal(c *dataflow.Context, x *ir.Value) *ir.Value {
	return c.Apply(ir.Div, c.Full(x.Type, 1), x)
}

// divisor is the second input, which must not be an integer zero.
func divisor(c *dataflow.Context) *ir.Value {
	y := c.In(1)
	if y.DType.Is(array.Integer) {
		c.Check(c.Ne(y, 0), "integer division by zero")
	}
	return y
}

func mod(n *node) dataflow.Lowering {
	truncated := n.flag("fmod", false)
	return func(c *dataflow.Context) {
		if truncated {
			c.Return(c.Do(ir.Rem, c.In(0), divisor(c)))
			return
		}
		require(c.In(0).DType.Is(array.Integer), "floats need fmod to be 1")
		c.Return(c.FloorMod(c.In(0), divisor(c)))
	}
}

func pow(c *dataflow.Context) {
	x, y := wide(c, c.In(0)), c.In(1)
	if known := c.Known(y); known != nil && y.Len() == 1 && y.Rank() <= x.Rank() {
		if exponent := known.Float(0); exponent == 2 || exponent == 3 {
			returnAs(c, c.In(0), power(c, x, exponent))
			return
		}
	}
	switch {
	case x.DType.Is(array.Float) && y.DType != array.Float64:
	case x.DType.Is(array.Integer) && y.DType.Is(array.Integer):
		x = c.Convert(x, array.Int64)
	default:
		x = c.Convert(x, array.Float64)
	}
	returnAs(c, c.In(0), c.Do(ir.Pow, x, c.Convert(y, x.DType)))
}

func power(c *dataflow.Context, x *ir.Value, exponent float64) *ir.Value {
	switch exponent {
	case 0.5:
		return c.Apply(ir.Sqrt, x)
	case 1:
		return x
	case 2:
		return c.Square(x)
	case 3:
		return c.Apply(ir.Mul, c.Square(x), x)
	default:
		return c.Do(ir.Pow, x, exponent)
	}
}

func bitShift(n *node) dataflow.Lowering {
	n.need("direction")
	kind := ir.ShiftLeft
	if n.choice("direction", "LEFT", "RIGHT") == "RIGHT" {
		kind = ir.ShiftRightLogical
	}
	return func(c *dataflow.Context) {
		compose.Require(c.In(0).DType, array.Unsigned)
		c.Return(c.Do(kind, c.In(0), c.In(1)))
	}
}

func clip(n *node) dataflow.Lowering {
	if n.Opset < 11 {
		require(len(n.Inputs) == 1, "min and max are attributes in opset %d, not inputs", n.Opset)
		least, most := n.float("min", -math.MaxFloat32), n.float("max", math.MaxFloat32)
		return func(c *dataflow.Context) { c.Return(clipped(c, c.In(0), least, most)) }
	}
	return func(c *dataflow.Context) {
		x, y := c.In(0), c.In(0)
		var bounds [2]*ir.Value
		for i, kind := range []ir.Kind{ir.Max, ir.Min} {
			if bound := c.Optional(1 + i); bound != nil {
				bounds[i] = scalar(c, bound)
				y = c.Do(kind, y, bounds[i])
			}
		}
		c.Return(asClamp(c, y, x, bounds))
	}
}

func isInf(n *node) dataflow.Lowering {
	detects := map[int]bool{-1: n.flag("detect_negative", true), 1: n.flag("detect_positive", true)}
	return func(c *dataflow.Context) {
		x := c.In(0)
		found := zeros(c, array.Bool, x.Shape...)
		for _, sign := range []int{-1, 1} {
			if detects[sign] {
				found = c.Apply(ir.Or, found, c.Eq(x, math.Inf(sign)))
			}
		}
		c.Return(found)
	}
}

// These attributes apply only to results in 8-bit floats, which are refused.
var float8Attributes = []string{"saturate", "round_mode"}

func target(n *node) array.DType {
	to := n.dtype("to", 0)
	require(to != 0, "the attribute to is missing")
	return to
}

func cast(n *node) dataflow.Lowering {
	n.hints(float8Attributes...)
	to, x := target(n), n.encoded(0)
	return func(c *dataflow.Context) { c.Return(castTo(c, x.numbers(c), to)) }
}

func castLike(n *node) dataflow.Lowering {
	n.hints(float8Attributes...)
	return func(c *dataflow.Context) { c.Return(castTo(c, c.In(0), c.In(1).DType)) }
}

func bitCast(n *node) dataflow.Lowering {
	to := target(n)
	return func(c *dataflow.Context) {
		x := c.In(0)
		require(x.DType.Size() == to.Size(), "%v and %v differ in width", x.DType, to)
		if x.DType == array.Bool || to == array.Bool {
			c.Return(c.Convert(x, to))
		} else {
			c.Return(c.Op(ir.Bitcast, ir.ElementType(to), x))
		}
	}
}
