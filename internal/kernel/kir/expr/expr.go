// Package expr lets kernel IR be written as chains of methods.
//
// An operand of type any is a Value, or a Go number that takes the receiver's
// type: an int, an int64 or a float64 by value, and a uint64 as raw bits.
package expr

import (
	"fmt"

	"github.com/weft/weft/internal/kernel/kir"
)

// Value is a node with its builder.
type Value struct {
	B    *kir.Builder
	Node *kir.Node
}

// Of pairs n with its builder.
func Of(b *kir.Builder, n *kir.Node) Value { return Value{b, n} }

// Type is x's type.
func (x Value) Type() kir.Type { return x.Node.Type }

// IsConst reports whether x is known.
func (x Value) IsConst() bool { return x.Node.Op == kir.Const }

// Like is the operand y as a Value of x's type.
func (x Value) Like(y any) Value {
	switch y := y.(type) {
	case Value:
		return y
	case float64:
		if x.Type().IsFloat() {
			return Value{x.B, x.B.Float(x.Type(), y)}
		}
	case int:
		return x.number(int64(y))
	case int64:
		return x.number(y)
	case uint64:
		return Value{x.B, x.B.Const(x.Type(), y)}
	}
	panic(fmt.Sprintf("expr: an operand does not suit %v", x.Type()))
}

func (x Value) number(y int64) Value {
	if x.Type().IsFloat() {
		return Value{x.B, x.B.Float(x.Type(), float64(y))}
	}
	return Value{x.B, x.B.Int(x.Type(), y)}
}

// Unary applies an op of one operand.
func (x Value) Unary(op kir.Op) Value { return Value{x.B, x.B.Apply(op, x.Node)} }

// Binary applies an op of two operands.
func (x Value) Binary(op kir.Op, y any) Value {
	return Value{x.B, x.B.Apply(op, x.Node, x.Like(y).Node)}
}

// Cast applies an op that changes type.
func (x Value) Cast(op kir.Op, t kir.Type) Value { return Value{x.B, x.B.Cast(op, t, x.Node)} }

// Convert is kir.Convert.
func (x Value) Convert(t kir.Type) Value { return x.Cast(kir.Convert, t) }

// Bits is x's bits, as an integer.
func (x Value) Bits() Value { return x.Cast(kir.Bitcast, x.Type().Int()) }

// AsFloat is the float with x's bits.
func (x Value) AsFloat() Value {
	if x.Type().Bits() == 32 {
		return x.Cast(kir.Bitcast, kir.F32)
	}
	return x.Cast(kir.Bitcast, kir.F64)
}

// Add is x + y.
func (x Value) Add(y any) Value { return x.Binary(kir.Add, y) }

// Sub is x - y.
func (x Value) Sub(y any) Value { return x.Binary(kir.Sub, y) }

// From is y - x.
func (x Value) From(y any) Value { return x.Like(y).Sub(x) }

// Mul is x·y.
func (x Value) Mul(y any) Value { return x.Binary(kir.Mul, y) }

// Div is x/y.
func (x Value) Div(y any) Value { return x.Binary(kir.Div, y) }

// Into is y/x.
func (x Value) Into(y any) Value { return x.Like(y).Div(x) }

// FMA is x·y + z, rounded once.
func (x Value) FMA(y, z any) Value {
	return Value{x.B, x.B.Apply(kir.FMA, x.Node, x.Like(y).Node, x.Like(z).Node)}
}

// Neg is -x.
func (x Value) Neg() Value {
	if x.Type().IsFloat() {
		return x.Unary(kir.Neg)
	}
	return x.From(0)
}

// Sqrt is √x.
func (x Value) Sqrt() Value { return x.Unary(kir.Sqrt) }

// AtMost is the lesser of x and y, and x if either is NaN or they are equal.
func (x Value) AtMost(y any) Value { return x.Like(y).Binary(kir.Min, x) }

// AtLeast is the greater of x and y, and x if either is NaN or they are equal.
func (x Value) AtLeast(y any) Value { return x.Like(y).Binary(kir.Max, x) }

// And is x & y.
func (x Value) And(y any) Value { return x.Binary(kir.And, y) }

// Or is x | y.
func (x Value) Or(y any) Value { return x.Binary(kir.Or, y) }

// Xor is x ^ y.
func (x Value) Xor(y any) Value { return x.Binary(kir.Xor, y) }

// Not flips every bit.
func (x Value) Not() Value { return Value{x.B, x.B.Not(x.Node)} }

// Shl is x << y.
func (x Value) Shl(y any) Value { return x.Binary(kir.Shl, y) }

// ShrU is x >> y, unsigned.
func (x Value) ShrU(y any) Value { return x.Binary(kir.ShrU, y) }

// ShrS is x >> y, signed.
func (x Value) ShrS(y any) Value { return x.Binary(kir.ShrS, y) }

// Eq is x == y.
func (x Value) Eq(y any) Value { return x.Binary(kir.Eq, y) }

// Ne is x != y.
func (x Value) Ne(y any) Value { return x.Binary(kir.Ne, y) }

// Lt is x < y.
func (x Value) Lt(y any) Value { return x.Binary(kir.Lt, y) }

// Le is x <= y.
func (x Value) Le(y any) Value { return x.Binary(kir.Le, y) }

// Gt is x > y.
func (x Value) Gt(y any) Value { return x.Like(y).Lt(x) }

// Ge is x >= y.
func (x Value) Ge(y any) Value { return x.Like(y).Le(x) }

// IsNaN is whether the float x is NaN.
func (x Value) IsNaN() Value { return x.Ne(x) }

// SignBit is the mask of the top bit of x's type.
func (x Value) SignBit() uint64 { return 1 << (x.Type().Bits() - 1) }

// Abs clears the sign of a float.
func (x Value) Abs() Value { return x.And(^x.SignBit()) }

// WithSignOf gives the float x, whose sign bit is clear, the sign of y.
func (x Value) WithSignOf(y Value) Value { return x.Or(y.And(y.SignBit())) }

// Select is y where the Bool x holds, and z elsewhere. One of them is a Value.
func (x Value) Select(y, z any) Value {
	side, ok := y.(Value)
	if !ok {
		side = z.(Value)
	}
	return Value{x.B, x.B.Apply(kir.Select, x.Node, side.Like(y).Node, side.Like(z).Node)}
}
