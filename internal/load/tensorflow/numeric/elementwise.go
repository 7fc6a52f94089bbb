package numeric

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	for names, kind := range map[string]ir.Kind{
		"Neg": ir.Neg, "LogicalNot Invert": ir.Not, "Sqrt": ir.Sqrt, "Rsqrt": ir.Rsqrt, "Exp": ir.Exp, "Expm1": ir.Expm1,
		"Log": ir.Log, "Log1p": ir.Log1p, "Sigmoid": ir.Logistic, "Sin": ir.Sin, "Cos": ir.Cos, "Tan": ir.Tan,
		"Asin": ir.Asin, "Acos": ir.Acos, "Atan": ir.Atan, "Sinh": ir.Sinh, "Cosh": ir.Cosh, "Tanh": ir.Tanh,
		"Asinh": ir.Asinh, "Acosh": ir.Acosh, "Atanh": ir.Atanh, "Erf": ir.Erf, "Erfc": ir.Erfc, "Erfinv": ir.ErfInv,
		"Lgamma": ir.Lgamma, "Digamma": ir.Digamma, "BesselI1e": ir.BesselI1e, "IsFinite": ir.IsFinite,
		"Add AddV2": ir.Add, "Sub": ir.Sub, "Mul": ir.Mul, "Div RealDiv": ir.Div, "Mod TruncateMod": ir.Rem, "Pow": ir.Pow,
		"Maximum": ir.Max, "Minimum": ir.Min, "LogicalAnd BitwiseAnd": ir.And, "LogicalOr BitwiseOr": ir.Or,
		"BitwiseXor": ir.Xor, "Atan2": ir.Atan2, "NextAfter": ir.NextAfter, "Zeta": ir.Zeta, "Polygamma": ir.Polygamma,
	} {
		plain(names, func(s site, in values) value { return s.DoAll(kind, in) })
	}
	for names, kind := range map[string]ir.Kind{"Floor": ir.Floor, "Ceil": ir.Ceil, "Round Rint": ir.RoundEven} {
		unary(names, func(b calc, x value) value {
			if x.DType.Is(array.Integer) {
				return x
			}
			return b.Apply(kind, x)
		})
	}
	plain("Abs", func(s site, in values) value { return s.c.Magnitude(in[0]) })
	unary("Conj", calc.Conj)
	unary("Square", calc.Square)
	unary("Sign", calc.Sign)
	unary("Reciprocal Inv", func(b calc, x value) value { return b.Div(1, x) })
	unary("IsNan", func(b calc, x value) value { return b.Ne(x, x) })
	unary("IsInf", func(b calc, x value) value { return b.Eq(b.Abs(x), math.Inf(1)) })
	unary("PopulationCount", func(b calc, x value) value { return b.Convert(b.Apply(ir.Popcount, x), array.Uint8) })

	binary("TruncateDiv", truncateDiv)
	plain("FloorDiv", flooring(ir.Div, calc.FloorDiv))
	plain("FloorMod", flooring(ir.Rem, calc.FloorMod))
	binary("SquaredDifference", func(b calc, x, y value) value { d := b.Sub(x, y); return b.Mul(b.Conj(d), d) })
	binary("MulNoNan", func(b calc, x, y value) value { return b.Where(b.Eq(y, 0), 0, b.Mul(x, y)) })
	// The operand that is not used is replaced too, so that the gradient has no NaN either.
	binary("DivNoNan", func(b calc, x, y value) value {
		zero := b.Eq(y, 0)
		return b.Where(zero, 0, b.Div(x, b.Where(zero, 1, y)))
	})
	for name, f := range map[string]func(b calc, x, y value) value{
		"Xdivy":   func(b calc, x, y value) value { return b.Div(x, y) },
		"Xlogy":   func(b calc, x, y value) value { return b.Mul(x, b.Log(y)) },
		"Xlog1py": func(b calc, x, y value) value { return b.Mul(x, b.Apply(ir.Log1p, y)) },
	} {
		binary(name, func(b calc, x, y value) value {
			zero := b.Eq(x, 0)
			return b.Where(zero, x, f(b, x, b.Where(zero, 1, y)))
		})
	}
	binary("LeftShift", func(b calc, x, y value) value { return b.shift(ir.ShiftLeft, x, y) })
	binary("RightShift", func(b calc, x, y value) value {
		if x.DType.Is(array.Signed) {
			return b.shift(ir.ShiftRightArithmetic, x, y)
		}
		return b.shift(ir.ShiftRightLogical, x, y)
	})
	plain("AddN", addN)
	define("AccumulateNV2", func(n *node.Node) single { n.Ignore("shape"); return addN })
	plain("ClipByValue", func(s site, in values) value {
		return s.BroadcastLike(s.Max(s.Min(in[0], in[2]), in[1]), in[0])
	})
	plain("SelectV2", func(s site, in values) value { return s.DoAll(ir.Select, in) })
	plain("Select", func(s site, in values) value {
		in = ir.With(in, 2, s.conform(in[2], s.dims(in[1]), "the second choice"))
		require(in[0].Rank() <= in[1].Rank(), "the condition has more axes than the choices")
		if in[0].Rank() <= 1 {
			condition := s.conform(in[0], s.dims(in[1])[:in[0].Rank()], "the condition")
			return s.Where(s.leadingLike(condition, in[1]), in[1], in[2])
		}
		return s.Apply(ir.Select, in...)
	})
}

func unary(names string, f func(b calc, x value) value) {
	plain(names, func(s site, in values) value { return f(s.calc, in[0]) })
}

func binary(names string, f func(b calc, x, y value) value) {
	plain(names, func(s site, in values) value { return f(s.calc, in[0], in[1]) })
}

// flooring truncates lengths instead, which is the same. The general formula would test
// the remainder, and each of its values would then have a program of its own.
func flooring(truncating ir.Kind, general func(b calc, x, y value) value) single {
	return func(s site, in values) value {
		if s.Lengths().Spelled(in[0]) != nil && s.isNatural(in[0]) && s.isNatural(in[1]) {
			return s.DoAll(truncating, in)
		}
		return general(s.calc, in[0], in[1])
	}
}

func addN(s site, in values) value {
	require(len(in) > 0, "needs an input")
	total := in[0]
	for _, x := range in[1:] {
		total = s.Apply(ir.Add, total, x)
	}
	return total
}

// shift clamps the distance to the width, as TensorFlow does.
func (b calc) shift(kind ir.Kind, x, distance value) value {
	return b.Do(kind, x, b.Clamp(distance, 0, 8*x.DType.Size()-1))
}

func truncateDiv(b calc, x, y value) value {
	q := b.Div(x, y)
	if q.DType.Is(array.Integer) {
		return q
	}
	return b.Where(b.Lt(q, 0), b.Apply(ir.Ceil, q), b.Floor(q))
}
