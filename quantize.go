package weft

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// Quantized is a weight that is stored in 8 or 4 bits. Each row, along the last axis, is cut into
// blocks of equal length, and an element is code·scale + offset with the scale and offset of its block.
//
// It is a tree of frozen tensors, so it can be captured, passed, mapped over and saved, and is never trained.
type Quantized struct {
	// Codes is Int8 [..., blocks, length] or, with 4 bits, Uint8 [..., blocks, length/2]. A byte then holds two
	// neighbours, the first in its low half. Each is from 0 to 15, from which 8 is subtracted if Offsets is absent.
	Codes Tensor `weft:",frozen"`
	// Scales is [..., blocks], in Float32, Float16 or BFloat16.
	Scales Tensor `weft:",frozen"`
	// Offsets is like Scales, or absent.
	Offsets Tensor `weft:",frozen"`
}

// Quantization says how [Tensor.Quantize] stores a weight.
type Quantization struct {
	Bits    int  // 8 or 4
	Block   int  // how many elements share a scale, which must divide a row; by default the whole row
	Offsets bool // whether a block's codes span its least to its greatest element, instead of a range around 0
}

// Quantize rounds floats to the nearest codes, with Float32 scales and offsets. A matrix for
// [Quantized.MatVec] is [out, in]. A block with a NaN or an infinity has no finite element afterwards.
func (t Tensor) Quantize(how Quantization) Quantized {
	parts := applyAll("Quantize", valuesOf(t), func(b builder, x []node) []node {
		q := b.Quantize(x[0], how.Bits, how.Block, how.Offsets)
		if q.Offsets == nil {
			return []node{q.Codes, q.Scales}
		}
		return []node{q.Codes, q.Scales, q.Offsets}
	})
	return quantizedOf(parts)
}

// Shape returns the dimensions of the weight that q stands for, in a new slice.
func (q Quantized) Shape() []int {
	_, shape := q.checked("Shape")
	return shape
}

// Dequantize returns the weight in Float32. A compiled function that calls it on a captured q keeps the codes, not the floats.
func (q Quantized) Dequantize() Tensor {
	parts, _ := q.checked("Dequantize")
	return decode("Dequantize", parts, dequantize)
}

// Take picks along the first axis as [Tensor.Take] does, and decodes nothing. So q.Take(ids).Dequantize()
// looks up rows of a table, and a scalar picks one of a stack of matrices. Indices are clamped.
func (q Quantized) Take(indices Tensor) Quantized {
	defer trace.Blame("Take")
	parts, shape := q.checked("Take")
	if len(shape) < 2 {
		invalid("a quantised weight of shape %v has no rows to pick", shape)
	}
	return quantizedOf(ir.Each(tensorsOf(parts), func(part Tensor) Tensor { return part.Take(0, indices) }))
}

// MatVec multiplies q, which is [out, in], by each vector of x: it takes [..., in] to [..., out].
// x may have any float type, which the result has too. The sums have at least 32 bits.
func (q Quantized) MatVec(x Tensor) Tensor { return q.matVec("MatVec", x, false) }

// MatVecQuantized is like MatVec, but first rounds x to 8 bits in blocks as long as q's, so that the products can
// be of integers. A block's scale is its greatest magnitude over 127. Derivatives pass straight through
// the rounding. A vector with a NaN or an infinity gives NaNs.
func (q Quantized) MatVecQuantized(x Tensor) Tensor { return q.matVec("MatVecQuantized", x, true) }

func (q Quantized) matVec(op string, x Tensor, round bool) Tensor {
	parts, shape := q.checked(op)
	return applyOpen(op, append(valuesOf(x), parts...), func(b builder, args []node) node {
		x, last := args[0], args[0].Rank()-1
		if round {
			b.Lengths().PinShapes("it needs fixed lengths", x)
		}
		compose.Require(x.DType, array.Float)
		if len(shape) != 2 || last < 0 || x.Shape[last] != shape[1] {
			invalid("needs a weight of [out, in] and vectors of [..., in], not %v and %v", shape, x.Shape)
		}
		vectors := b.Widen(x)
		if round {
			vectors = b.RoundToInt8(vectors, compose.BlockLength(args[1].Type))
		}
		weight := b.Convert(dequantize(b, args[1:]), vectors.DType)
		return b.Convert(b.Op(ir.Dot, ir.DotSpec{LeftContract: []int{last}, RightContract: []int{1}}, vectors, weight), x.DType)
	})
}

// checked returns the parts of q that are present, in order, and the shape of the weight.
func (q Quantized) checked(op string) (parts []*trace.Value, shape []int) {
	defer trace.Blame(op)
	if q.Codes.IsZero() || q.Scales.IsZero() {
		invalid("the quantised weight lacks its Codes or its Scales")
	}
	parts = valuesOf(q.Codes, q.Scales)
	if !q.Offsets.IsZero() {
		parts = append(parts, q.Offsets.v)
	}
	return parts, compose.QuantizedShape(trace.Types(parts))
}

func quantizedOf(parts []Tensor) Quantized {
	parts = append(parts, Tensor{})
	return Quantized{parts[0], parts[1], parts[2]}
}

func dequantize(b builder, parts []node) node {
	q := compose.Quantized{Codes: parts[0], Scales: parts[1]}
	if len(parts) > 2 {
		q.Offsets = parts[2]
	}
	return b.Dequantize(q)
}
