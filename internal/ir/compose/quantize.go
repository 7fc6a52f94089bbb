package compose

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Quantized is a weight whose rows are stored as blocks of small integers. weft.Quantized states the layout.
type Quantized struct {
	Codes, Scales *ir.Value
	Offsets       *ir.Value // or nil
}

// nibbleZero is the 4-bit code that stands for 0 in a block without an offset.
const nibbleZero = 8

// BlockLength is the number of weights in a block of these codes.
func BlockLength(codes array.Type) int {
	if codes.DType == array.Uint8 {
		return 2 * codes.Shape[codes.Rank()-1]
	}
	return codes.Shape[codes.Rank()-1]
}

// QuantizedShape checks the types of a Quantized's parts, in the order of its fields, and returns the weight's shape.
func QuantizedShape(parts []array.Type) []int {
	codes := parts[0]
	if codes.DType != array.Int8 && codes.DType != array.Uint8 || codes.Rank() < 2 || BlockLength(codes) == 0 {
		fail("Codes is %v, but must be int8 or uint8, with an axis for the blocks and one for their contents", codes)
	}
	blocks := codes.Shape[:codes.Rank()-1]
	for i, part := range parts[1:] {
		if part.DType != array.Float32 && !part.DType.IsHalf() || !slices.Equal(part.Shape, blocks) {
			fail("%s is %v, but must be floats of at most 32 bits with the shape %v, one for each block", []string{"Scales", "Offsets"}[i], part, blocks)
		}
	}
	last := len(blocks) - 1
	return ir.With(blocks, last, blocks[last]*BlockLength(codes))
}

// Dequantize gives the Float32 weight. The back end finds narrow weights by the algebra of this
// formula, so it uses only views, elementwise ops and broadcast scales.
func (b Builder) Dequantize(q Quantized) *ir.Value {
	forBlock := func(x *ir.Value) *ir.Value { return b.ExpandDims(b.Convert(x, array.Float32), -1) }
	codes, packed := q.Codes, q.Codes.DType == array.Uint8
	if packed {
		codes = b.Unpack(codes, 4)
	}
	w := b.Convert(codes, array.Float32)
	if packed && q.Offsets == nil {
		w = b.Sub(w, nibbleZero)
	}
	w = b.Mul(w, forBlock(q.Scales))
	if q.Offsets != nil {
		w = b.Add(w, forBlock(q.Offsets))
	}
	return b.joinLast(w)
}

// Unpack replaces the bytes on the last axis of x with the integers of so many bits in them, the lowest first.
// The back end knows this form, and reads such bytes as they lie.
func (b Builder) Unpack(x *ir.Value, bits int) *ir.Value {
	if bits == 8 {
		return x
	}
	shifts := b.Mul(b.Iota(array.Of(array.Uint8, 8/bits), 0), bits)
	return b.joinLast(b.And(b.Do(ir.ShiftRightLogical, b.ExpandDims(x, -1), shifts), 1<<bits-1))
}

// Quantize rounds floats to codes of 8 or 4 bits, in blocks along the last axis. A block of 0 is the whole axis.
// The result has no derivative.
func (b Builder) Quantize(x *ir.Value, bits, block int, offsets bool) Quantized {
	Require(x.DType, array.Float)
	if x.Rank() == 0 {
		fail("needs an axis to cut into blocks, which a scalar lacks")
	}
	width := x.Shape[x.Rank()-1]
	if block == 0 {
		block = width
	}
	switch {
	case bits != 4 && bits != 8:
		fail("Bits is %d, but must be 4 or 8", bits)
	case block <= 0 || width%block != 0:
		fail("rows of %d do not divide into blocks of %d", width, block)
	case bits == 4 && block%2 != 0:
		fail("4-bit codes are stored in pairs, so a block cannot have %d", block)
	}
	w, last := b.Expr(b.splitLast(b.Convert(b.StopGradient(x), array.Float32), block)), x.Rank()
	var codes, scales, least Expr
	switch {
	case offsets:
		least = w.ReduceKeeping(ir.Min, last)
		top := 1<<bits - 1
		scales = w.ReduceKeeping(ir.Max, last).Sub(least).Div(top)
		codes = steps(w.Sub(least), scales, 0, top)
		if bits == 8 { // The codes are signed.
			codes, least = codes.Sub(128), least.Add(scales.Mul(128))
		}
	case bits == 8:
		scales = w.Abs().ReduceKeeping(ir.Max, last).Div(127)
		codes = steps(w, scales, -127, 127)
	default:
		// The element of greatest magnitude takes the code -8, which has no positive twin, so that all 16 serve.
		low, high := w.ReduceKeeping(ir.Min, last), w.ReduceKeeping(ir.Max, last)
		scales = high.Unless(low.Neg().Gt(high), low).Div(-nibbleZero)
		codes = steps(w, scales, -nibbleZero, nibbleZero-1).Add(nibbleZero)
	}
	q := Quantized{Scales: b.Squeeze(scales.Value, last)}
	if offsets {
		q.Offsets = b.Squeeze(least.Value, last)
	}
	if bits == 8 {
		q.Codes = b.Convert(codes.Value, array.Int8)
		return q
	}
	pairs := b.splitLast(b.Convert(codes.Value, array.Uint8), 2)
	q.Codes = b.Or(b.Item(pairs, last+1, 0), b.Do(ir.ShiftLeft, b.Item(pairs, last+1, 1), 4))
	return q
}

// RoundToInt8 gives the values that symmetric Int8 codes stand for, in blocks along the last axis.
// Its derivative is that of x itself. A block with a NaN or an infinity has such a scale, and so becomes NaN.
func (b Builder) RoundToInt8(x *ir.Value, block int) *ir.Value {
	return b.WithTangent("round_to_int8", func(b Builder, x []*ir.Value) *ir.Value {
		blocks := b.Expr(b.splitLast(x[0], block))
		peak := blocks.Abs().ReduceKeeping(ir.Max, blocks.Rank()-1)
		// One division serves a whole block, as in ONNX Runtime and llama.cpp.
		codes := blocks.Mul(b.Div(127, peak.Unless(peak.Eq(0), 1).Value)).Apply(ir.RoundEven)
		return b.joinLast(codes.Convert(array.Int8).Convert(peak.DType).Mul(peak.Div(127)).Value)
	}, func(_ Builder, _ []*ir.Value, _ *ir.Value, dx []*ir.Value) *ir.Value { return dx[0] }, x)
}

// steps rounds x to a count of scales. It avoids 0/0, at which the debugging mode would stop.
func steps(x, scales Expr, least, most int) Expr {
	return x.Div(scales.Unless(scales.Eq(0), 1)).Apply(ir.RoundEven).Max(least).Min(most)
}

// splitLast cuts the last axis into pieces of a length, which lie along a new one.
func (b Builder) splitLast(x *ir.Value, length int) *ir.Value {
	last := x.Rank() - 1
	return b.Reshape(x, slices.Concat(x.Shape[:last], []int{x.Shape[last] / length, length})...)
}

// joinLast undoes splitLast.
func (b Builder) joinLast(x *ir.Value) *ir.Value {
	last := x.Rank() - 2
	return b.Reshape(x, slices.Concat(x.Shape[:last], []int{x.Shape[last] * x.Shape[last+1]})...)
}
