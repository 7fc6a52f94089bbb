package ir

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
)

// Literal returns v's elements if it is a Constant, and otherwise nil.
func (v *Value) Literal() *array.Array {
	if v.Is(Constant) {
		return v.Op.Literal()
	}
	return nil
}

// Splat returns the one element of a Constant that v is, or repeats, and otherwise nil.
func (v *Value) Splat() *array.Array {
	for v.Is(Broadcast) || v.Is(Reshape) {
		v = v.Op.Args[0]
	}
	if v.Len() != 1 {
		return nil
	}
	return v.Literal()
}

// IsZeros reports whether v is, or repeats, a constant zero of either sign.
func (v *Value) IsZeros() bool {
	fill := v.Splat()
	return fill != nil && fill.Complex(0) == 0
}

// Monoid reports the associative and commutative op that a combiner consists of, if it does.
func (r *Region) Monoid() (Kind, bool) {
	if len(r.Params) != 2 || len(r.Ops) != 1 || r.Results[0].Op != r.Ops[0] || !r.Ops[0].Kind.Has(Monoidal) {
		return 0, false
	}
	op := r.Ops[0]
	return op.Kind, slices.Contains(op.Args, r.Params[0]) && slices.Contains(op.Args, r.Params[1])
}

// Overwrites reports whether a Scatter's combiner just returns the updates.
func (r *Region) Overwrites() bool {
	for i, result := range r.Results {
		if result != r.Params[len(r.Results)+i] {
			return false
		}
	}
	return true
}

// Identity is the scalar that a monoid leaves other values unchanged by.
func Identity(monoid Kind, dtype array.DType) *array.Array {
	switch {
	case monoid == Mul, dtype == array.Bool && (monoid == And || monoid == Min):
		return array.Scalar(dtype, 1)
	case dtype == array.Bool:
		return array.Scalar(dtype, 0)
	case monoid == And:
		return array.ScalarBits(dtype, math.MaxUint64)
	case monoid == Max:
		return array.Scalar(dtype, math.Inf(-1))
	case monoid == Min:
		return array.Scalar(dtype, math.Inf(1))
	default:
		return array.Scalar(dtype, 0)
	}
}
