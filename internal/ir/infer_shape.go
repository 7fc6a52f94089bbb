package ir

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

func init() {
	define(Constant, "constant", 0, 0, inferConstant)
	define(Iota, "iota", 0, 0, inferIota)
	define(Bitcast, "bitcast_convert", 1, 0, inferBitcast)
	define(Broadcast, "broadcast_in_dim", 1, 0, inferBroadcast)
	define(Reshape, "reshape", 1, 0, inferReshape)
	define(Transpose, "transpose", 1, 0, inferTranspose)
	define(Reverse, "reverse", 1, 0, inferReverse)
	define(Slice, "slice", 1, 0, inferSlice)
	define(Pad, "pad", 2, 0, inferPad)
	define(Concat, "concatenate", variadic, 0, inferConcat)
	define(Extent, "extent", variadic, 0, inferExtent)
}

func inferConstant(op *Op) []array.Type {
	a := op.Literal()
	op.require(len(a.Data) == a.Bytes(), "the data does not fit the shape")
	return one(a.DType, a.Shape)
}

func inferIota(op *Op) []array.Type {
	spec := op.Attr.(IotaSpec)
	op.requireAxes("the axis", spec.Type.Rank(), spec.Axis)
	op.require(spec.Type.DType.Is(array.Number), "the element type must be a number")
	if spec.Type.DType == array.Int32 {
		op.requirePositions(spec.Type.Shape[spec.Axis])
	}
	return one(spec.Type.DType, spec.Type.Shape)
}

// requirePositions refuses an axis whose positions or length would wrap around as Int32.
func (op *Op) requirePositions(length int) {
	if length > math.MaxInt32 {
		panic(op.Fault(fault.ErrLimit, "positions are int32, so an axis may have at most %d elements, not %d", math.MaxInt32, length))
	}
}

func inferBitcast(op *Op) []array.Type {
	x, to := op.Args[0], array.DType(op.Attr.(ElementType))
	op.require(x.DType != array.String && to != array.String, "strings have no bits")
	op.require((x.DType == array.Bool) == (to == array.Bool), "bool has no bits in common with other types")
	op.require(x.DType.Is(array.Complex) == to.Is(array.Complex), "complex and real types do not mix")
	switch from := x.DType.Size(); {
	case from > to.Size():
		return one(to, append(slices.Clone(x.Shape), from/to.Size()))
	case from < to.Size():
		op.require(x.Rank() > 0 && x.Shape[x.Rank()-1] == to.Size()/from, "the last axis must fill one wider element")
		return one(to, x.Shape[:x.Rank()-1])
	}
	return one(to, x.Shape)
}

func inferBroadcast(op *Op) []array.Type {
	x, spec := op.Args[0], op.Attr.(BroadcastSpec)
	op.requireLengths("the axes", x.Rank(), spec.Axes)
	op.requireAxes("the axes", len(spec.Shape), spec.Axes...)
	for i, axis := range spec.Axes {
		if x.Shape[i] != 1 && x.Shape[i] != spec.Shape[axis] {
			op.fail("cannot broadcast to %v along %v", spec.Shape, spec.Axes)
		}
	}
	return one(x.DType, spec.Shape)
}

func inferReshape(op *Op) []array.Type {
	x, shape := op.Args[0], op.Attr.(Shape)
	if array.Count(shape) != x.Len() {
		op.fail("%v has another number of elements", shape)
	}
	return one(x.DType, shape)
}

func inferTranspose(op *Op) []array.Type {
	x, perm := op.Args[0], op.Permutation()
	op.requirePermutation("the permutation", x.Rank(), perm)
	return one(x.DType, Pick(x.Shape, perm))
}

func inferReverse(op *Op) []array.Type {
	op.requireAxes("the axes", op.Args[0].Rank(), op.Axes()...)
	return Types(op.Args)
}

func inferSlice(op *Op) []array.Type {
	x, s := op.Args[0], op.Attr.(SliceSpec)
	op.requireLengths("the bounds", x.Rank(), s.Start, s.Limit, s.Stride)
	shape := make([]int, x.Rank())
	for i, dim := range x.Shape {
		if s.Start[i] < 0 || s.Start[i] > s.Limit[i] || s.Limit[i] > dim || s.Stride[i] < 1 {
			op.fail("%d:%d:%d is out of range on axis %d", s.Start[i], s.Limit[i], s.Stride[i], i)
		}
		shape[i] = (s.Limit[i] - s.Start[i] + s.Stride[i] - 1) / s.Stride[i]
	}
	return one(x.DType, shape)
}

func inferPad(op *Op) []array.Type {
	x, p := op.Args[0], op.Attr.(PadSpec)
	op.requireTypes("the padding values", op.Args[1:], one(x.DType, nil))
	op.requireLengths("the padding", x.Rank(), p.Low, p.High, p.Interior)
	shape := make([]int, x.Rank())
	for i, dim := range x.Shape {
		op.require(p.Interior[i] >= 0, "interior padding must not be negative")
		shape[i] = p.Low[i] + op.dilated(dim, p.Interior[i]+1) + p.High[i]
	}
	return one(x.DType, shape)
}

func inferConcat(op *Op) []array.Type {
	op.require(len(op.Args) > 0, "needs an operand")
	first, axis := op.Args[0], op.Axis()
	op.requireAxes("the axis", first.Rank(), axis)
	op.requireSameDTypes(op.Args...)
	length := 0
	for _, x := range op.Args {
		if x.Rank() != first.Rank() || !slices.Equal(With(x.Shape, axis, first.Shape[axis]), first.Shape) {
			op.fail("shapes may differ only on axis %d", axis)
		}
		length += x.Shape[axis]
	}
	return one(first.DType, With(first.Shape, axis, length))
}

func inferExtent(op *Op) []array.Type {
	op.require(len(op.Args) == 2 || len(op.Args) == 3, "takes an operand, a length and perhaps a fill")
	x := op.Args[0]
	op.requireAxes("the axis", x.Rank(), op.Axis())
	op.requireTypes("the length and the fill", op.Args[1:], []array.Type{{DType: array.Int32}, {DType: x.DType}}[:len(op.Args)-1])
	return one(x.DType, x.Shape)
}
