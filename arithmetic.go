package weft

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

func elementwise(name string, kind ir.Kind, class array.Class, operands ...Operand) Tensor {
	return applyOpen(name, agreeing(name, operands...), func(b builder, args []node) node {
		compose.Require(args[0].DType, class)
		return b.DoAll(kind, args)
	})
}

func (t Tensor) compare(name string, direction ir.Direction, y Operand) Tensor {
	return applyOpen(name, agreeing(name, t, y), func(b builder, x []node) node { return b.Test(direction, x[0], x[1]) })
}

const (
	realNumber = array.Integer | array.Float
	ordered    = array.Boolean | realNumber
	bitwise    = array.Boolean | array.Integer
)

// Add returns t + y. Integers wrap around.
func (t Tensor) Add(y Operand) Tensor { return elementwise("Add", ir.Add, array.Number, t, y) }

// Sub returns t - y.
func (t Tensor) Sub(y Operand) Tensor { return elementwise("Sub", ir.Sub, array.Number, t, y) }

// Mul returns t * y.
func (t Tensor) Mul(y Operand) Tensor { return elementwise("Mul", ir.Mul, array.Number, t, y) }

// Div returns t / y. Integer division truncates as in Go, and by zero gives -1 (all ones).
func (t Tensor) Div(y Operand) Tensor { return elementwise("Div", ir.Div, array.Number, t, y) }

// Rem returns the remainder of t / y, with the sign of t as in Go. An integer's by zero is t.
func (t Tensor) Rem(y Operand) Tensor { return elementwise("Rem", ir.Rem, realNumber, t, y) }

// Pow returns t to the power y.
func (t Tensor) Pow(y Operand) Tensor { return elementwise("Pow", ir.Pow, array.Number, t, y) }

// Maximum returns the greater of t and y, or NaN if either is.
func (t Tensor) Maximum(y Operand) Tensor { return elementwise("Maximum", ir.Max, ordered, t, y) }

// Minimum returns the lesser of t and y, or NaN if either is.
func (t Tensor) Minimum(y Operand) Tensor { return elementwise("Minimum", ir.Min, ordered, t, y) }

// And returns t && y for bools and t & y for integers.
func (t Tensor) And(y Operand) Tensor { return elementwise("And", ir.And, bitwise, t, y) }

// Or returns t || y for bools and t | y for integers.
func (t Tensor) Or(y Operand) Tensor { return elementwise("Or", ir.Or, bitwise, t, y) }

// Xor returns t != y for bools and t ^ y for integers.
func (t Tensor) Xor(y Operand) Tensor { return elementwise("Xor", ir.Xor, bitwise, t, y) }

// ShiftLeft returns t << y.
func (t Tensor) ShiftLeft(y Operand) Tensor {
	return elementwise("ShiftLeft", ir.ShiftLeft, array.Integer, t, y)
}

// ShiftRight returns t >> y, which as in Go keeps the sign of a signed integer.
func (t Tensor) ShiftRight(y Operand) Tensor {
	kind := ir.ShiftRightLogical
	if t.dtype("ShiftRight").Is(array.Signed) {
		kind = ir.ShiftRightArithmetic
	}
	return elementwise("ShiftRight", kind, array.Integer, t, y)
}

// PopCount returns the number of bits that are set in each integer, in t's dtype.
func (t Tensor) PopCount() Tensor { return t.unary("PopCount", ir.Popcount) }

// Not returns !t for bools and ^t for integers.
func (t Tensor) Not() Tensor { return elementwise("Not", ir.Not, bitwise, t) }

// Sub returns x - y. Unlike the method, it takes a Go number on the left.
func Sub(x, y Operand) Tensor { return elementwise("Sub", ir.Sub, array.Number, x, y) }

// Div returns x / y. Unlike the method, it takes a Go number on the left.
func Div(x, y Operand) Tensor { return elementwise("Div", ir.Div, array.Number, x, y) }

// Pow returns x to the power y. Unlike the method, it takes a Go number on the left.
func Pow(x, y Operand) Tensor { return elementwise("Pow", ir.Pow, array.Number, x, y) }

// Eq returns the bools t == y.
func (t Tensor) Eq(y Operand) Tensor { return t.compare("Eq", ir.EQ, y) }

// Ne returns the bools t != y.
func (t Tensor) Ne(y Operand) Tensor { return t.compare("Ne", ir.NE, y) }

// Lt returns the bools t < y.
func (t Tensor) Lt(y Operand) Tensor { return t.compare("Lt", ir.LT, y) }

// Le returns the bools t <= y.
func (t Tensor) Le(y Operand) Tensor { return t.compare("Le", ir.LE, y) }

// Gt returns the bools t > y.
func (t Tensor) Gt(y Operand) Tensor { return t.compare("Gt", ir.GT, y) }

// Ge returns the bools t >= y.
func (t Tensor) Ge(y Operand) Tensor { return t.compare("Ge", ir.GE, y) }

// Where picks from x where cond is true, and from y elsewhere. Both are computed;
// [Cond] computes only one.
func Where(cond Tensor, x, y Operand) Tensor {
	return applyOpen("Where", append([]*trace.Value{cond.v}, agreeing("Where", x, y)...), func(b builder, args []node) node {
		return b.DoAll(ir.Select, args)
	})
}

// Clamp limits t to the range from low to high.
func (t Tensor) Clamp(low, high Operand) Tensor {
	return elementwise("Clamp", ir.Clamp, realNumber, low, t, high)
}

// Cast converts the elements. A float becomes an integer by truncating and
// saturating, with 0 for NaN; a number becomes a bool by not being zero.
//
// A compiled function that casts a captured Float16 or BFloat16 tensor to Float32 keeps it in 16 bits.
func (t Tensor) Cast(dtype DType) Tensor {
	convert := func(b builder, x []node) node { return b.Convert(x[0], dtype.checked()) }
	if dtype == Float32 && t.dtype("Cast").IsHalf() {
		return decode("Cast", valuesOf(t), convert)
	}
	return applyOpen("Cast", valuesOf(t), convert)
}

// Bitcast reads the elements' bits as another type. A narrower type adds a last axis, and a wider one consumes it.
func (t Tensor) Bitcast(dtype DType) Tensor {
	return t.openOp("Bitcast", func(b builder, x node) node { return b.Op(ir.Bitcast, ir.ElementType(dtype.checked()), x) })
}
