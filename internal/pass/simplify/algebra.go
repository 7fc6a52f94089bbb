package simplify

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The identities here are for real, integer and Bool operands. Each returns nil if none applies.

func (s *simplifier) unary(kind ir.Kind, x *ir.Value) *ir.Value {
	switch kind {
	case ir.Neg, ir.Not:
		if x.Is(kind) {
			return x.Op.Args[0]
		}
	case ir.Abs:
		if x.Is(ir.Abs) || s.bounds(x).low >= 0 {
			return x
		}
	case ir.Real:
		return x
	case ir.Imag:
		return s.zeros(x.Type)
	}
	return nil
}

func (s *simplifier) binary(kind ir.Kind, x, y *ir.Value) *ir.Value {
	if kind.Has(ir.Monoidal) {
		if v := s.monoid(kind, x, y); v != nil {
			return v
		}
		return s.monoid(kind, y, x)
	}
	integer := x.DType.Is(array.Integer)
	switch kind {
	case ir.Sub:
		switch c, constant := integerOf(y); {
		case integer && x == y:
			return s.zeros(x.Type)
		case constant:
			return s.op(ir.Add, nil, x, s.integers(x.Type, -c))
		case isSplatOf(y, 0) && !isMinusZero(y.Splat()):
			return x
		}
	case ir.Div:
		if isSplatOf(y, 1) {
			return x
		}
		if reciprocal := exactReciprocal(y); reciprocal != nil {
			return s.op(ir.Mul, nil, x, s.splat(s.constant(reciprocal), x.Shape))
		}
	case ir.Rem:
		if s.bounds(x).low >= 0 && s.bounds(x).below(s.bounds(y)) {
			return x
		}
	case ir.Pow:
		if isSplatOf(y, 1) {
			return x
		}
		if isSplatOf(y, 2) {
			return s.op(ir.Mul, nil, x, x)
		}
	case ir.ShiftLeft, ir.ShiftRightLogical, ir.ShiftRightArithmetic:
		if isSplatOf(y, 0) {
			return x
		}
	}
	return nil
}

// monoid simplifies a commutative op by what its second operand is.
func (s *simplifier) monoid(kind ir.Kind, x, y *ir.Value) *ir.Value {
	exact := !x.DType.Is(array.Float)
	switch {
	case x == y && kind == ir.Xor:
		return s.zeros(x.Type)
	case x == y && kind != ir.Add && kind != ir.Mul,
		kind == ir.Max && s.bounds(y).atMost(s.bounds(x)),
		kind == ir.Min && s.bounds(x).atMost(s.bounds(y)):
		return x
	case kind == ir.Add && y.Is(ir.Scatter):
		return s.addToScatter(x, y)
	case y.Splat() == nil:
		return nil
	case kind == ir.Add && !exact:
		if isSplatOf(y, 0) && (isMinusZero(y.Splat()) || s.of(x).noMinusZero) {
			return x
		}
	case y.IsIdentity(kind):
		return x
	case exact && (kind == ir.Mul || kind == ir.And) && isSplatOf(y, 0), kind == ir.Or && y.IsIdentity(ir.And):
		return y
	case exact && x.Is(kind) && x.Op.Args[1].Splat() != nil && x.Op.Args[0].Splat() == nil:
		return s.op(kind, nil, x.Op.Args[0], s.op(kind, nil, x.Op.Args[1], y))
	}
	return nil
}

// exactReciprocal returns 1/v if v repeats a power of two, and both are normal numbers.
func exactReciprocal(v *ir.Value) *array.Array {
	a := v.Splat()
	if a == nil || !a.DType.Is(array.Float) {
		return nil
	}
	limit := 126
	switch a.DType {
	case array.Float16:
		limit = 14
	case array.Float64:
		limit = 1022
	}
	fraction, exponent := math.Frexp(a.Float(0))
	if math.Abs(fraction) != 0.5 || exponent-1 > limit || exponent-1 < -limit {
		return nil
	}
	return array.Scalar(a.DType, 1/a.Float(0))
}
