package rules

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/onnx/format"
)

// A weight of 2-bit or 4-bit integers or of 8-bit floats stays in memory as the bytes of the file.
// It is decoded by elementwise ops, which the compiler can fuse into the kernel that reads it.

// encoded is an input that may be such a weight.
type encoded struct {
	input  int
	weight *format.Tensor // nil for an ordinary or absent input
}

// encoded says that the rule decodes an input. Any other that needs it is refused.
func (n *node) encoded(input int) encoded {
	if input >= len(n.Encoded) {
		return encoded{input: input}
	}
	n.decoded = append(n.decoded, input)
	return encoded{input, n.Encoded[input]}
}

// element is 0 for an ordinary input.
func (e encoded) element() format.Element {
	if e.weight == nil {
		return 0
	}
	return e.weight.Element
}

// codes gives the input in a type that weft has, or nil if it is absent. Narrow integers become unsigned,
// so signed ones are too great by half their range.
func (e encoded) codes(c *dataflow.Context) *ir.Value {
	if e.weight == nil {
		return c.Optional(e.input)
	}
	if layout, isFloat := e.element().Float8(); isFloat {
		return decodeFloat8(c, c.Reshape(c.In(e.input), e.weight.Shape...), layout)
	}
	if rows := e.rows(c); rows != nil {
		return e.unpack(c, rows)
	}
	return c.Reshape(c.SliceAxis(e.unpack(c, c.In(e.input)), 0, 0, array.Count(e.weight.Shape)), e.weight.Shape...)
}

// rows gives the bytes of narrow integers in the weight's shape, with a shorter last axis. It is nil if rows share bytes.
func (e encoded) rows(c *dataflow.Context) *ir.Value {
	bits, _ := e.element().Packed()
	shape, last := e.weight.Shape, len(e.weight.Shape)-1
	if last < 0 || shape[last]%(8/bits) != 0 {
		return nil
	}
	return c.Reshape(c.In(e.input), ir.With(shape, last, shape[last]/(8/bits))...)
}

// unpack is codes for some of the bytes of narrow integers.
func (e encoded) unpack(c *dataflow.Context, x *ir.Value) *ir.Value {
	bits, signed := e.element().Packed()
	x = unpack(c, x, bits)
	if signed {
		x = c.Xor(x, 1<<(bits-1))
	}
	return x
}

// numbers gives the values of the input, which must be there.
func (e encoded) numbers(c *dataflow.Context) *ir.Value {
	if e.weight == nil {
		return c.In(e.input)
	}
	if bits, signed := e.element().Packed(); signed {
		return c.Sub(c.Convert(e.codes(c), array.Int8), 1<<(bits-1))
	}
	return e.codes(c)
}

// quantized says that the rule decodes two inputs, the codes and their optional zero points, and returns what reads them.
func (n *node) quantized(codesInput, zeroInput int) func(c *dataflow.Context, scale *ir.Value) quantized {
	codes, zero := n.encoded(codesInput), n.encoded(zeroInput)
	require(!n.hasInput(zeroInput) || zero.element() == codes.element(), "the zero point's type is not that of the codes")
	return func(c *dataflow.Context, scale *ir.Value) quantized {
		if codes.weight == nil {
			requireCodes(c.In(codesInput), c.Optional(zeroInput))
		}
		q := quantized{codes.codes(c), scale, zero.codes(c)}
		if bits, signed := codes.element().Packed(); signed && q.zero == nil {
			q.zero = midpoints(c, scale, bits)
		}
		return q
	}
}

// midpoints gives each scale the zero point that is in the middle of unsigned codes of so many bits.
func midpoints(c *dataflow.Context, scale *ir.Value, bits int) *ir.Value {
	return c.Full(array.Of(array.Float32, scale.Shape...), float64(int(1)<<(bits-1)))
}

// unpack is Unpack for an input, whose type a model may have got wrong.
func unpack(c *dataflow.Context, x *ir.Value, bits int) *ir.Value {
	require(x.DType == array.Uint8, "packed integers must be uint8, not %v", x.DType)
	return c.Unpack(x, bits)
}

// decodeFloat8 turns bytes into Float32 exactly, by moving the fields to their places there.
func decodeFloat8(c *dataflow.Context, x *ir.Value, layout format.Float8) *ir.Value {
	const sign, mantissa32, bias32 = 0x80, 23, 127
	asFloat := func(x compose.Expr) *ir.Value { return c.Op(ir.Bitcast, ir.ElementType(array.Float32), x.Value) }
	bits := c.Expr(c.Convert(x, array.Int32))
	magnitude, leastNormal := bits.And(sign-1), 1<<layout.Mantissa
	normal := asFloat(magnitude.ShiftLeft(mantissa32 - layout.Mantissa).Add((bias32 - layout.Bias) << mantissa32))
	subnormal := magnitude.Convert(array.Float32).Mul(math.Ldexp(1, 1-layout.Bias-layout.Mantissa))
	y := c.Where(magnitude.Lt(leastNormal).Value, subnormal.Value, normal)
	undefined := magnitude.Eq(sign - 1)
	switch {
	case layout.Infinite:
		y, undefined = c.Where(magnitude.Eq(sign-leastNormal).Value, math.Inf(1), y), magnitude.Gt(sign-leastNormal)
	case layout.UnsignedZero:
		undefined = bits.Eq(sign)
	}
	return c.Where(undefined.Value, math.NaN(), c.Where(bits.Ge(sign).Value, c.Neg(y), y))
}
