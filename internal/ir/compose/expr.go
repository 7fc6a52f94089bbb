package compose

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Expr is a value with the Builder's formulas as its methods, so that they chain from left to right:
//
//	length := x.Square().Add(y.Square()).Sqrt()
type Expr struct {
	*ir.Value
	Builder Builder
}

// Expr starts a chain.
func (b Builder) Expr(v *ir.Value) Expr { return Expr{v, b} }

// Wrap starts a chain from another value of the same Builder.
func (x Expr) Wrap(v *ir.Value) Expr { return Expr{v, x.Builder} }

// Like returns an operand as an Expr. A Go number becomes a scalar of x's element type.
func (x Expr) Like(y Operand) Expr { return x.Wrap(x.Builder.value(y, x.DType)) }

// Full is y, broadcast to the shape of x.
func (x Expr) Full(y Operand) Expr { return x.Wrap(x.Builder.BroadcastTo(x.Like(y).Value, x.Shape)) }

// Apply emits an elementwise op of x alone.
func (x Expr) Apply(kind ir.Kind) Expr { return x.Wrap(x.Builder.Apply(kind, x.Value)) }

// Do emits an elementwise op of x and y.
func (x Expr) Do(kind ir.Kind, y Operand) Expr { return x.Wrap(x.Builder.Do(kind, x.Value, y)) }

// Test compares x with y.
func (x Expr) Test(direction ir.Direction, y Operand) Expr {
	return x.Wrap(x.Builder.Test(direction, x.Value, y))
}

// Unless is x, but y where the condition holds.
func (x Expr) Unless(condition Expr, y Operand) Expr {
	return x.Wrap(x.Builder.Where(condition.Value, y, x.Value))
}

// Add is x + y.
func (x Expr) Add(y Operand) Expr { return x.Do(ir.Add, y) }

// Sub is x - y.
func (x Expr) Sub(y Operand) Expr { return x.Do(ir.Sub, y) }

// Mul is x * y.
func (x Expr) Mul(y Operand) Expr { return x.Do(ir.Mul, y) }

// Div is x / y.
func (x Expr) Div(y Operand) Expr { return x.Do(ir.Div, y) }

// Max is the greater of x and y, or NaN if either is.
func (x Expr) Max(y Operand) Expr { return x.Do(ir.Max, y) }

// Min is the lesser of x and y, or NaN if either is.
func (x Expr) Min(y Operand) Expr { return x.Do(ir.Min, y) }

// And is x & y.
func (x Expr) And(y Operand) Expr { return x.Do(ir.And, y) }

// Or is x | y.
func (x Expr) Or(y Operand) Expr { return x.Do(ir.Or, y) }

// Xor is x ^ y.
func (x Expr) Xor(y Operand) Expr { return x.Do(ir.Xor, y) }

// ShiftLeft is x << y.
func (x Expr) ShiftLeft(y Operand) Expr { return x.Do(ir.ShiftLeft, y) }

// Atan2 is the angle of the point (y, x).
func (x Expr) Atan2(y Operand) Expr { return x.Do(ir.Atan2, y) }

// ShiftRight is x >> y, with zeros shifted in.
func (x Expr) ShiftRight(y Operand) Expr { return x.Do(ir.ShiftRightLogical, y) }

// SubtractFrom is y - x.
func (x Expr) SubtractFrom(y Operand) Expr { return x.Like(y).Sub(x) }

// Eq is x == y.
func (x Expr) Eq(y Operand) Expr { return x.Test(ir.EQ, y) }

// Lt is x < y.
func (x Expr) Lt(y Operand) Expr { return x.Test(ir.LT, y) }

// Gt is x > y.
func (x Expr) Gt(y Operand) Expr { return x.Test(ir.GT, y) }

// Ge is x >= y.
func (x Expr) Ge(y Operand) Expr { return x.Test(ir.GE, y) }

// Not is ^x, or !x.
func (x Expr) Not() Expr { return x.Apply(ir.Not) }

// Neg is -x.
func (x Expr) Neg() Expr { return x.Apply(ir.Neg) }

// Exp is eˣ.
func (x Expr) Exp() Expr { return x.Apply(ir.Exp) }

// Log is the natural logarithm.
func (x Expr) Log() Expr { return x.Apply(ir.Log) }

// Sqrt is the square root.
func (x Expr) Sqrt() Expr { return x.Apply(ir.Sqrt) }

// Abs is the magnitude.
func (x Expr) Abs() Expr { return x.Apply(ir.Abs) }

// Log1p is log(1 + x).
func (x Expr) Log1p() Expr { return x.Apply(ir.Log1p) }

// Sin is the sine.
func (x Expr) Sin() Expr { return x.Apply(ir.Sin) }

// Cos is the cosine.
func (x Expr) Cos() Expr { return x.Apply(ir.Cos) }

// IsFinite is false for NaN and the infinities.
func (x Expr) IsFinite() Expr { return x.Apply(ir.IsFinite) }

// IsInf is true for the infinities.
func (x Expr) IsInf() Expr { return x.Abs().Eq(math.Inf(1)) }

// IsNaN is true for NaN.
func (x Expr) IsNaN() Expr { return x.Test(ir.NE, x) }

// Square is x * x.
func (x Expr) Square() Expr { return x.Mul(x) }

// Convert changes the element type.
func (x Expr) Convert(dtype array.DType) Expr { return x.Wrap(x.Builder.Convert(x.Value, dtype)) }

// Reshape gives the elements another shape.
func (x Expr) Reshape(shape ...int) Expr { return x.Wrap(x.Builder.Reshape(x.Value, shape...)) }

// Slice takes a range of one axis.
func (x Expr) Slice(axis, start, limit int) Expr {
	return x.Wrap(x.Builder.SliceAxis(x.Value, axis, start, limit))
}

// Pad adds low and high elements at the ends of an axis, or removes them.
func (x Expr) Pad(axis, low, high int, fill Operand) Expr {
	if low == 0 && high == 0 {
		return x
	}
	return x.Wrap(x.Builder.PadAxis(x.Value, axis, low, high, x.Like(fill).Value))
}

// Iota counts along one axis of x, in Int32. Its other axes have length 1.
func (x Expr) Iota(axis int) Expr {
	shape := ir.With(ir.Repeat(1, x.Rank()), axis, x.Shape[axis])
	return x.Wrap(x.Builder.Iota(array.Of(array.Int32, shape...), axis))
}

// ReduceKeeping reduces axes with a monoid, and keeps them with length 1.
func (x Expr) ReduceKeeping(monoid ir.Kind, axes ...int) Expr {
	shape := slices.Clone(x.Shape)
	for _, axis := range axes {
		shape[axis] = 1
	}
	return x.Wrap(x.Builder.Reduce(monoid, x.Value, axes...)).Reshape(shape...)
}
