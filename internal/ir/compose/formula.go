package compose

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// The methods here spell elementwise formulas, such as b.Where(b.Lt(x, 0), b.Mul(x, 0.01), x).
// Expr has the same as a chain, for formulas that are too long to nest.

// Operand is an *ir.Value, an Expr, an int or a float64. Shapes broadcast as in NumPy.
// A Go number takes the element type of the value beside it.
type Operand = any

// values returns the operands as values, of which at least one must be already.
func (b Builder) values(operands ...Operand) []*ir.Value {
	first := slices.IndexFunc(operands, func(x Operand) bool { return valueOf(x) != nil })
	if first < 0 {
		fault.Raise(fault.ErrInternal, "none of the operands of a formula is a value")
	}
	dtype := valueOf(operands[first]).DType
	return ir.Each(operands, func(x Operand) *ir.Value { return b.value(x, dtype) })
}

// valueOf is nil for a Go number.
func valueOf(x Operand) *ir.Value {
	if e, ok := x.(Expr); ok {
		return e.Value
	}
	v, _ := x.(*ir.Value)
	return v
}

func (b Builder) value(x Operand, dtype array.DType) *ir.Value {
	switch x := x.(type) {
	case int:
		return b.Scalar(dtype, float64(x))
	case float64:
		return b.Scalar(dtype, x)
	}
	v := valueOf(x)
	if v == nil {
		fault.Raise(fault.ErrInternal, "an operand of a formula is a %T that holds no value", x)
	}
	return v
}

// Together broadcasts values to their common shape.
func (b Builder) Together(values ...*ir.Value) []*ir.Value {
	if b.AnyOpen(values...) {
		return b.Lengths().Together(values...)
	}
	shape := commonShape(ir.Each(values, func(v *ir.Value) []int { return v.Shape })...)
	return ir.Each(values, func(v *ir.Value) *ir.Value {
		if slices.Equal(v.Shape, shape) {
			return v
		}
		return b.BroadcastTo(v, shape)
	})
}

// Do emits an elementwise op.
func (b Builder) Do(kind ir.Kind, operands ...Operand) *ir.Value {
	return b.DoAll(kind, b.values(operands...))
}

// DoAll is Do for a list of values.
func (b Builder) DoAll(kind ir.Kind, values []*ir.Value) *ir.Value {
	return b.Apply(kind, b.Together(values...)...)
}

// Test emits a comparison.
func (b Builder) Test(direction ir.Direction, x, y Operand) *ir.Value {
	pair := b.values(x, y)
	if direction != ir.EQ && direction != ir.NE && pair[0].DType.Is(array.Complex) {
		fail("complex numbers have no order")
	}
	return b.Op(ir.Compare, ir.Comparison{Direction: direction}, b.Together(pair...)...)
}

// Where is x where the condition holds, and y elsewhere.
func (b Builder) Where(condition *ir.Value, x, y Operand) *ir.Value {
	pair := b.values(x, y)
	return b.DoAll(ir.Select, []*ir.Value{condition, pair[0], pair[1]})
}

// Add is x + y.
func (b Builder) Add(x, y Operand) *ir.Value { return b.Do(ir.Add, x, y) }

// Sub is x - y.
func (b Builder) Sub(x, y Operand) *ir.Value { return b.Do(ir.Sub, x, y) }

// Mul is x * y.
func (b Builder) Mul(x, y Operand) *ir.Value { return b.Do(ir.Mul, x, y) }

// Div is x / y.
func (b Builder) Div(x, y Operand) *ir.Value { return b.Do(ir.Div, x, y) }

// Max is the greater of x and y, or NaN if either is.
func (b Builder) Max(x, y Operand) *ir.Value { return b.Do(ir.Max, x, y) }

// Min is the lesser of x and y, or NaN if either is.
func (b Builder) Min(x, y Operand) *ir.Value { return b.Do(ir.Min, x, y) }

// And is x & y.
func (b Builder) And(x, y Operand) *ir.Value { return b.Do(ir.And, x, y) }

// Or is x | y.
func (b Builder) Or(x, y Operand) *ir.Value { return b.Do(ir.Or, x, y) }

// Xor is x ^ y.
func (b Builder) Xor(x, y Operand) *ir.Value { return b.Do(ir.Xor, x, y) }

// Eq is x == y.
func (b Builder) Eq(x, y Operand) *ir.Value { return b.Test(ir.EQ, x, y) }

// Ne is x != y.
func (b Builder) Ne(x, y Operand) *ir.Value { return b.Test(ir.NE, x, y) }

// Lt is x < y.
func (b Builder) Lt(x, y Operand) *ir.Value { return b.Test(ir.LT, x, y) }

// Le is x <= y.
func (b Builder) Le(x, y Operand) *ir.Value { return b.Test(ir.LE, x, y) }

// Gt is x > y.
func (b Builder) Gt(x, y Operand) *ir.Value { return b.Test(ir.GT, x, y) }

// Ge is x >= y.
func (b Builder) Ge(x, y Operand) *ir.Value { return b.Test(ir.GE, x, y) }

// Not is ^x, or !x.
func (b Builder) Not(x *ir.Value) *ir.Value { return b.Apply(ir.Not, x) }

// Neg is -x.
func (b Builder) Neg(x *ir.Value) *ir.Value { return b.Apply(ir.Neg, x) }

// Exp is eˣ.
func (b Builder) Exp(x *ir.Value) *ir.Value { return b.Apply(ir.Exp, x) }

// Log is the natural logarithm.
func (b Builder) Log(x *ir.Value) *ir.Value { return b.Apply(ir.Log, x) }

// Sqrt is the square root.
func (b Builder) Sqrt(x *ir.Value) *ir.Value { return b.Apply(ir.Sqrt, x) }

// Floor rounds down.
func (b Builder) Floor(x *ir.Value) *ir.Value { return b.Apply(ir.Floor, x) }

// Square is x * x.
func (b Builder) Square(x *ir.Value) *ir.Value { return b.Apply(ir.Mul, x, x) }

// Clamp limits x to a range.
func (b Builder) Clamp(x *ir.Value, least, most Operand) *ir.Value {
	return b.Min(b.Max(x, least), most)
}

// Scale is x * factor. A factor of 1, which is the default of many attributes, emits nothing.
func (b Builder) Scale(x *ir.Value, factor float64) *ir.Value {
	if factor == 1 {
		return x
	}
	return b.Mul(x, factor)
}

// Conj is the complex conjugate, or x itself if that is real.
func (b Builder) Conj(x *ir.Value) *ir.Value {
	if !x.DType.Is(array.Complex) {
		return x
	}
	return b.Apply(ir.Complex, b.Apply(ir.Real, x), b.Neg(b.Apply(ir.Imag, x)))
}
