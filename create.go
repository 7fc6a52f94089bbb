package weft

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
)

// Zeros returns a tensor of zeros, or of empty strings. Like [Ones], [Full] and [Iota] it takes no memory until its data is read.
func Zeros(dtype DType, dims ...int) Tensor { return fill("Zeros", dtype, 0, dims) }

// Ones returns a tensor of ones.
func Ones(dtype DType, dims ...int) Tensor { return fill("Ones", dtype, 1, dims) }

// ZerosLike returns zeros of t's dtype and shape.
func ZerosLike(t Tensor) Tensor {
	if t.v.IsOpen() {
		return t.openOp("ZerosLike", func(b builder, x node) node { return b.FullLike(x, 0) })
	}
	return Zeros(t.DType(), t.Shape()...)
}

func fill(name string, dtype DType, x float64, dims []int) Tensor {
	return apply(name, nil, func(b builder, _ []node) node {
		if dtype != String || x != 0 {
			dtype.checked()
		}
		return b.Full(array.Of(array.DType(dtype), slices.Clone(dims)...), x)
	})
}

// Full returns a tensor whose elements are all value.
func Full(dtype DType, value Operand, dims ...int) Tensor {
	return apply("Full", ofDType("Full", dtype, value), func(b builder, x []node) node { return b.BroadcastTo(x[0], dims) })
}

// ofDType returns operands as tensors of dtype.
func ofDType(op string, dtype DType, operands ...Operand) []*trace.Value {
	return agreeing(op, append(operands, fill(op, dtype, 0, nil))...)[:len(operands)]
}

// Iota returns the vector 0, 1, … n-1.
func Iota(dtype DType, n int) Tensor {
	return apply("Iota", nil, func(b builder, _ []node) node { return b.Iota(array.Of(dtype.checked(), n), 0) })
}

// Linspace returns n evenly spaced floats from first to last, both included.
func Linspace(dtype DType, first, last Operand, n int) Tensor {
	return apply("Linspace", ofDType("Linspace", dtype, first, last), func(b builder, x []node) node { return b.Linspace(x[0], x[1], n) })
}

// Eye returns the n×n identity matrix.
func Eye(dtype DType, n int) Tensor {
	return apply("Eye", nil, func(b builder, _ []node) node { return b.Band(b.Full(array.Of(dtype.checked(), n, n), 1), ir.EQ, 0) })
}
