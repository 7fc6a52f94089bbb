package compose

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Abs is the magnitude of any number. The IR's op takes no unsigned ones.
func (b Builder) Abs(x *ir.Value) *ir.Value {
	if x.DType.Is(array.Unsigned) {
		return x
	}
	return b.Apply(ir.Abs, x)
}

// Sign is the sign of any number. The IR's op takes no unsigned ones.
func (b Builder) Sign(x *ir.Value) *ir.Value {
	if x.DType.Is(array.Unsigned) {
		return b.Min(x, 1)
	}
	return b.Apply(ir.Sign, x)
}

// FloorDiv is the quotient, rounded down.
func (b Builder) FloorDiv(x, y *ir.Value) *ir.Value {
	q := b.Div(x, y)
	if !q.DType.Is(array.Integer) {
		return b.Apply(ir.Floor, q)
	}
	_, above := b.remainder(x, y)
	return b.Apply(ir.Sub, q, b.Convert(above, q.DType))
}

// FloorMod is the remainder with the sign of y.
func (b Builder) FloorMod(x, y *ir.Value) *ir.Value {
	r, above := b.remainder(x, y)
	return b.Apply(ir.Select, above, b.Add(r, y), r)
}

// remainder also says where the truncated quotient is above the floored one.
func (b Builder) remainder(x, y *ir.Value) (r, above *ir.Value) {
	r = b.Do(ir.Rem, x, y)
	zero := b.Scalar(r.DType, 0)
	return r, b.Apply(ir.And, b.Ne(r, zero), b.Xor(b.Lt(r, zero), b.Lt(y, zero)))
}

// LogAddExp is log(eˣ + eʸ), without overflow.
func (b Builder) LogAddExp(x, y *ir.Value) *ir.Value {
	Require(x.DType, array.Float)
	value := func(b Builder, x []*ir.Value) *ir.Value {
		return lead(b.Expr(x[0]), b.Expr(x[1])).Abs().Neg().Exp().Log1p().Add(b.Max(x[0], x[1])).Value
	}
	slopes := func(b Builder, x []*ir.Value, _ *ir.Value) []*ir.Value {
		first, second := LogAddExpSlopes(b.Expr(x[0]), b.Expr(x[1]), 1)
		return []*ir.Value{first.Value, second.Value}
	}
	return b.Convert(b.WithSlopes("logaddexp", value, slopes, b.Together(b.Widen(x), b.Widen(y))...), x.DType)
}

// LogAddExpSlopes gives each operand of LogAddExp its share, which is a half where they are equal, even if infinite.
// scale is the natural logarithm of the base.
func LogAddExpSlopes(x, y Expr, scale float64) (_, _ Expr) {
	logOdds := lead(x, y).Mul(scale)
	return logOdds.Apply(ir.Logistic), logOdds.Neg().Apply(ir.Logistic)
}

// lead is x - y, but 0 for equal infinities.
func lead(x, y Expr) Expr { return x.Sub(y).Unless(x.Eq(y).And(x.IsInf()), 0) }

// anyOf is a scalar that tells whether any element of x holds.
func (b Builder) anyOf(x Expr) *ir.Value { return b.Reduce(ir.Or, x.Value, ir.Axes(x.Rank())...) }
