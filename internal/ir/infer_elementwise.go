package ir

import "github.com/weft/weft/internal/base/array"

func init() {
	const bitwise = array.Boolean | array.Integer
	for _, family := range []struct {
		args    int
		accepts array.Class
		names   map[Kind]string
	}{
		{1, array.Any, map[Kind]string{Convert: "convert"}},
		{1, array.Number, map[Kind]string{Neg: "negate"}},
		{1, array.Signed | array.Inexact, map[Kind]string{Abs: "abs", Sign: "sign"}},
		{1, bitwise, map[Kind]string{Not: "not"}},
		{1, array.Integer, map[Kind]string{Popcount: "popcnt", LeadingZeros: "count_leading_zeros"}},
		{1, array.Float, map[Kind]string{
			Floor: "floor", Ceil: "ceil", RoundEven: "round_nearest_even", RoundAway: "round_nearest_afz",
			Erf: "erf", Erfc: "erfc", ErfInv: "erf_inv", Lgamma: "lgamma", Digamma: "digamma",
			BesselI1e: "bessel_i1e", IsFinite: "is_finite", ReducePrecision: "reduce_precision",
		}},
		{1, array.Inexact, map[Kind]string{
			Sqrt: "sqrt", Rsqrt: "rsqrt", Cbrt: "cbrt", Exp: "exponential", Expm1: "exponential_minus_one",
			Log: "log", Log1p: "log_plus_one", Logistic: "logistic", Sin: "sine", Cos: "cosine", Tan: "tan",
			Asin: "asin", Acos: "acos", Atan: "atan", Sinh: "sinh", Cosh: "cosh", Tanh: "tanh",
			Asinh: "asinh", Acosh: "acosh", Atanh: "atanh", Exp2: "exp2", Log2: "log2", Real: "real", Imag: "imag",
		}},
		{2, array.Any, map[Kind]string{Add: "add", Mul: "multiply", Max: "maximum", Min: "minimum", Compare: "compare"}},
		{2, array.Number, map[Kind]string{Sub: "subtract", Div: "divide", Pow: "power"}},
		{2, array.Integer | array.Float, map[Kind]string{Rem: "remainder"}},
		{2, bitwise, map[Kind]string{And: "and", Or: "or", Xor: "xor"}},
		{2, array.Integer, map[Kind]string{
			ShiftLeft: "shift_left", ShiftRightLogical: "shift_right_logical", ShiftRightArithmetic: "shift_right_arithmetic",
		}},
		{2, array.Inexact, map[Kind]string{Atan2: "atan2"}},
		{2, array.Float, map[Kind]string{NextAfter: "next_after", Zeta: "zeta", Polygamma: "polygamma", Complex: "complex"}},
		{3, array.Float, map[Kind]string{FMA: "fma"}},
		{3, array.Any, map[Kind]string{Clamp: "clamp"}},
		{3, array.Any | array.Text, map[Kind]string{Select: "select"}},
	} {
		for kind, name := range family.names {
			definitions[kind] = definition{name: name, args: family.args, accepts: family.accepts, infer: inferElementwise}
		}
	}
}

func inferElementwise(op *Op) []array.Type {
	data := op.Args
	if op.Kind == Select {
		op.require(data[0].DType == array.Bool, "the predicate must be bool")
		data = data[1:]
	}
	op.requireSameShapes(op.Args)
	op.requireSameDTypes(data...)
	op.requireClass(data[0], op.Kind.Accepts())
	return one(elementwiseResult(op, data[0].DType), data[0].Shape)
}

func elementwiseResult(op *Op, operand array.DType) array.DType {
	switch op.Kind {
	case Abs, Real, Imag:
		return operand.Real()
	case Compare, IsFinite:
		return array.Bool
	case Convert:
		op.require(array.DType(op.Attr.(ElementType)) != array.String, "numbers do not convert to strings")
		return array.DType(op.Attr.(ElementType))
	case Complex:
		op.require(operand.Size() >= 4, "the parts must be float32 or float64")
		return operand.Complex()
	case ReducePrecision:
		p := op.Attr.(Precision)
		op.require(p.ExponentBits >= 1 && p.MantissaBits >= 0, "the format needs an exponent bit, and no negative width")
	}
	return operand
}
