package translate

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

func init() {
	for _, kind := range ir.Kinds() {
		if kind.Elementwise() {
			r := single(kind.Arity(), func(s *site) *ir.Value { return s.Apply(kind, s.args...) })
			r.unwraps = true
			rules[syntax.OpName(kind)] = r
		}
	}
	rules["stablehlo.compare"] = single(2, compare)
	rules["stablehlo.select"] = single(3, func(s *site) *ir.Value { return s.Apply(ir.Select, s.spreadScalars(s.args[1].Shape)...) })
	rules["stablehlo.clamp"] = single(3, func(s *site) *ir.Value { return s.Apply(ir.Clamp, s.spreadScalars(s.args[1].Shape)...) })
	rules["stablehlo.convert"] = single(1, func(s *site) *ir.Value { return s.Op(ir.Convert, ir.ElementType(s.declared(0).DType), s.args...) })
	rules["stablehlo.reduce_precision"] = single(1, func(s *site) *ir.Value {
		return s.Op(ir.ReducePrecision, ir.Precision{ExponentBits: s.op.Int("exponent_bits"), MantissaBits: s.op.Int("mantissa_bits")}, s.args...)
	})

	rules["chlo.tan"] = rules["stablehlo.tan"]
	rules["chlo.square"] = single(1, square)
	rules["chlo.conj"] = single(1, func(s *site) *ir.Value { return s.conjugate(s.args[0]) })
	rules["chlo.mulhi"] = single(2, multiplyHigh)
	rules["chlo.is_inf"] = single(1, func(s *site) *ir.Value { return s.equals(s.Apply(ir.Abs, s.args[0]), math.Inf(1)) })
	rules["chlo.is_pos_inf"] = single(1, func(s *site) *ir.Value { return s.equals(s.args[0], math.Inf(1)) })
	rules["chlo.is_neg_inf"] = single(1, func(s *site) *ir.Value { return s.equals(s.args[0], math.Inf(-1)) })
	rules["chlo.constant_like"] = single(1, constantLike)

	for _, kind := range []ir.Kind{
		ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Rem, ir.Pow, ir.Max, ir.Min, ir.And, ir.Or, ir.Xor, ir.ShiftLeft, ir.ShiftRightLogical,
		ir.ShiftRightArithmetic, ir.Atan2, ir.NextAfter, ir.Zeta, ir.Polygamma, ir.Complex, ir.Compare, ir.Select,
	} {
		rules["chlo.broadcast_"+kind.String()] = rule{operands: kind.Arity(), emit: func(s *site) []*ir.Value {
			s.broadcastArgs()
			return rules[syntax.OpName(kind)].emit(s)
		}}
	}
	// These are how CHLO ops are kept in a portable artifact.
	for _, kind := range []ir.Kind{ir.Erf, ir.Tan, ir.Asin, ir.Acos, ir.Sinh, ir.Cosh, ir.Asinh, ir.Acosh, ir.Atanh} {
		rules["@mhlo."+kind.String()] = rules[syntax.OpName(kind)]
	}
	rules["@cpu_lgamma_ffi"], rules["@cpu_digamma_ffi"] = rules["chlo.lgamma"], rules["chlo.digamma"]
}

func compare(s *site) *ir.Value {
	direction := ir.Direction(s.choice("comparison_direction", "EQ", "NE", "LT", "LE", "GT", "GE"))
	if x, zero := s.args[0], s.args[1].Splat(); direction == ir.GE && s.nonNegative[x] && zero != nil && zero.Float(0) == 0 {
		// JAX tests every LU so. Without the test, the status need not be computed.
		return s.Full(array.Of(array.Bool, x.Shape...), 1)
	}
	total := syntax.GetOr(s.op, "compare_type", "") == "TOTALORDER"
	return s.Op(ir.Compare, ir.Comparison{Direction: direction, TotalOrder: total}, s.args...)
}

func (s *site) equals(v *ir.Value, x float64) *ir.Value { return s.Compare(ir.EQ, v, s.like(v, x)) }

// spreadScalars returns the operands, with those of rank 0 broadcast to shape.
func (s *site) spreadScalars(shape []int) []*ir.Value {
	for i, x := range s.args {
		if x.Rank() == 0 {
			s.args[i] = s.Splat(x, shape)
		}
	}
	return s.args
}

func (s *site) conjugate(z *ir.Value) *ir.Value {
	if !z.DType.Is(array.Complex) {
		return z
	}
	return s.Apply(ir.Complex, s.Apply(ir.Real, z), s.Apply(ir.Neg, s.Apply(ir.Imag, z)))
}

// square factors the real part of a complex square, since a difference of squares would cancel, or overflow to NaN.
func square(s *site) *ir.Value {
	z := s.args[0]
	if !z.DType.Is(array.Complex) {
		return s.Apply(ir.Mul, z, z)
	}
	b := compose.On(s.Builder)
	x, y := b.Expr(z).Apply(ir.Real), b.Expr(z).Apply(ir.Imag)
	re := x.Sub(y).Mul(x.Add(y))
	// Where finite parts are of one size, a factor that overflows meets a zero.
	re = re.Unless(re.IsNaN().And(x.Apply(ir.IsFinite)).And(x.Abs().Eq(y.Abs())), 0)
	return s.Apply(ir.Complex, re.Value, x.Mul(y).Mul(2).Value)
}

// multiplyHigh gives the upper half of the full product, from products of half words.
func multiplyHigh(s *site) *ir.Value {
	x, y := s.args[0], s.args[1]
	shiftRight, half := ir.ShiftRightLogical, x.DType.Size()*4
	if x.DType.Is(array.Signed) {
		shiftRight = ir.ShiftRightArithmetic
	}
	shift, mask := s.like(x, float64(half)), s.like(x, math.Ldexp(1, half)-1)
	high := func(v *ir.Value) *ir.Value { return s.Apply(shiftRight, v, shift) }
	low := func(v *ir.Value) *ir.Value { return s.Apply(ir.And, v, mask) }
	multiplyAdd := func(a, b, c *ir.Value) *ir.Value { return s.Apply(ir.Add, s.Apply(ir.Mul, a, b), c) }

	middle := multiplyAdd(high(x), low(y), s.Apply(ir.ShiftRightLogical, s.Apply(ir.Mul, low(x), low(y)), shift))
	other := multiplyAdd(low(x), high(y), low(middle))
	return multiplyAdd(high(x), high(y), s.Apply(ir.Add, high(middle), high(other)))
}

func constantLike(s *site) *ir.Value {
	scalar := array.New(array.Of(s.declared(0).DType))
	if x, ok := s.op.Attrs["value"].(int64); ok && scalar.DType.Is(array.Integer|array.Boolean) {
		scalar.SetBits(0, uint64(x))
	} else {
		scalar.SetFloat(0, syntax.Get[float64](s.op, "value"))
	}
	return s.lengths.Splat(s.Constant(scalar), s.lengths.Dims(s.args[0]))
}

// broadcastArgs gives the operands one shape. Those of lower rank line up with
// the last axes, as in NumPy, unless the op says with which.
func (s *site) broadcastArgs() {
	rank := slices.MaxFunc(s.args, func(x, y *ir.Value) int { return x.Rank() - y.Rank() }).Rank()
	shape, axes := ir.Repeat(1, rank), make([][]int, len(s.args))
	for i, x := range s.args {
		axes[i] = ir.Axes(rank)[rank-x.Rank():]
		if given := s.op.Ints("broadcast_dimensions"); x.Rank() < rank && len(given) > 0 {
			axes[i] = given
		}
		for j, axis := range axes[i] {
			if j < x.Rank() && axis >= 0 && axis < rank && x.Shape[j] != 1 {
				shape[axis] = x.Shape[j]
			}
		}
	}
	for i, x := range s.args {
		s.args[i] = s.Broadcast(x, shape, axes[i])
	}
}
