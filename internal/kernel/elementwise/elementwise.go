// Package elementwise lowers the elementwise ops of the tensor IR to kernel IR, with
// the semantics of XLA's CPU back end.
//
// In registers, a narrow integer is an I32 that is sign- or zero-extended, and a
// float16 or bfloat16 is an F32 that is rounded to its precision after each op.
package elementwise

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/kir/expr"
)

type value = expr.Value

// TypeOf is the type that holds a real dtype in registers.
func TypeOf(d array.DType) kir.Type {
	switch {
	case d.Is(array.Complex):
		fault.Raise(fault.ErrUnsupported, "kernels cannot hold %v", d)
	case d == array.Bool:
		return kir.Bool
	case d == array.Float64:
		return kir.F64
	case d.Is(array.Float):
		return kir.F32
	case d.Size() == 8:
		return kir.I64
	}
	return kir.I32
}

// ElementOf is how a real dtype lies in memory. The 16-bit floats lie as unsigned integers.
func ElementOf(d array.DType) kir.Element {
	if d.IsHalf() {
		return kir.Element{Type: kir.I32, Size: 2}
	}
	return kir.Element{Type: TypeOf(d), Size: d.Size(), Signed: d.Is(array.Signed)}
}

func width(d array.DType) int { return 8 * d.Size() }

// Decode turns an element that was loaded into its register form.
func Decode(b *kir.Builder, d array.DType, loaded *kir.Node) *kir.Node {
	return decode(d, expr.Of(b, loaded)).Node
}

// Encode turns a register into the element to store.
func Encode(b *kir.Builder, d array.DType, x *kir.Node) *kir.Node {
	return encode(d, expr.Of(b, x)).Node
}

func decode(d array.DType, x value) value {
	switch d {
	case array.Float16:
		return x.Cast(kir.FromHalf, kir.F32)
	case array.BFloat16:
		return x.Shl(16).AsFloat()
	}
	return x
}

func encode(d array.DType, x value) value {
	switch d {
	case array.Float16:
		return x.Cast(kir.ToHalf, kir.I32)
	case array.BFloat16:
		return x.Bits().ShrU(16)
	}
	return x
}

// Constant is element i of a, in register form.
func Constant(b *kir.Builder, a *array.Array, i int) *kir.Node {
	t := ElementOf(a.DType).Type
	if a.DType.Is(array.Signed) {
		return b.Int(t, a.Int(i))
	}
	return Decode(b, a.DType, b.Const(t, a.Bits(i)))
}

// Apply is an elementwise op, or a Bitcast that keeps the width, on registers.
// d is the real dtype of the operands; for Select, of the two sides.
func Apply(b *kir.Builder, kind ir.Kind, attr ir.Attr, d array.DType, args ...*kir.Node) *kir.Node {
	var room [3]value
	for i, arg := range args {
		room[i] = expr.Of(b, arg)
	}
	result := apply(kind, attr, d, room[0], room[1], room[2])
	if result.Node == nil {
		fault.Raise(fault.ErrUnsupported, "kernels have no %v of %v", kind, d)
	}
	return result.Node
}

// apply gives the zero value for an op that does not apply to d.
func apply(kind ir.Kind, attr ir.Attr, d array.DType, x, y, z value) value {
	switch kind {
	case ir.Select:
		return x.Select(y, z)
	case ir.Clamp:
		return apply(ir.Min, nil, d, apply(ir.Max, nil, d, y, x, value{}), z, value{})
	case ir.FMA:
		return multiplyAdd(d, x, y, z)
	case ir.Compare:
		return compare(attr.(ir.Comparison), d, x, y)
	case ir.Convert:
		return convert(d, array.DType(attr.(ir.ElementType)), x)
	case ir.Bitcast:
		return bitcast(d, array.DType(attr.(ir.ElementType)), x)
	}
	switch {
	case d == array.Bool:
		return applyBool(kind, x, y)
	case d.Is(array.Integer):
		return applyInt(kind, d, x, y)
	}
	return applyFloat(kind, attr, d, x, y)
}

func applyBool(kind ir.Kind, x, y value) value {
	switch kind {
	case ir.Not:
		return x.Not()
	case ir.Or, ir.Add, ir.Max:
		return x.Or(y)
	case ir.And, ir.Mul, ir.Min:
		return x.And(y)
	case ir.Xor:
		return x.Xor(y)
	}
	return value{}
}

func compare(c ir.Comparison, d array.DType, x, y value) value {
	if c.TotalOrder && d.Is(array.Float) {
		x, y = totalOrderKey(x), totalOrderKey(y)
	}
	switch c.Direction {
	case ir.EQ:
		return x.Eq(y)
	case ir.NE:
		return x.Ne(y)
	case ir.GT, ir.GE:
		x, y = y, x
	}
	strict := c.Direction == ir.LT || c.Direction == ir.GT
	switch {
	case d == array.Bool && strict:
		return y.And(x.Not())
	case d == array.Bool:
		return y.Or(x.Not())
	case d.Is(array.Unsigned) && d.Size() >= 4 && (!nonNegative(x) || !nonNegative(y)):
		x, y = x.Xor(x.SignBit()), y.Xor(y.SignBit())
	}
	if strict {
		return x.Lt(y)
	}
	return x.Le(y)
}

// totalOrderKey is a signed integer that orders floats as IEEE 754's totalOrder does.
func totalOrderKey(x value) value {
	bits := x.Bits()
	return bits.Xor(bits.ShrS(x.Type().Bits() - 1).ShrU(1))
}
