package weft

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// MatMul returns the matrix product, as NumPy's matmul does: a vector is a row on
// the left and a column on the right, and axes before the last two broadcast.
func (t Tensor) MatMul(y Tensor) Tensor {
	return applyOpen("MatMul", agreeing("MatMul", t, y), func(b builder, x []node) node { return b.MatMul(x[0], x[1]) })
}

// MatMulInt32 is MatMul for 8-bit integers, with Int32 results. Each operand is Int8 or Uint8.
// The sums are exact, and wrap around only if they pass the range of Int32.
func (t Tensor) MatMulInt32(y Tensor) Tensor {
	return applyOpen("MatMulInt32", valuesOf(t, y), func(b builder, x []node) node {
		for _, operand := range x {
			if operand.DType != array.Int8 && operand.DType != array.Uint8 {
				invalid("needs int8 or uint8, not %v", operand.DType)
			}
		}
		return b.MatMul(b.Convert(x[0], array.Int32), b.Convert(x[1], array.Int32))
	})
}

// Einsum multiplies and sums as a specification such as "bij,bjk->bik" says, in
// NumPy's notation. It contracts up to 8 operands in the order with the fewest
// multiplications, and chooses greedily among more.
func Einsum(spec string, operands ...Tensor) Tensor {
	return applyOpen("Einsum", valuesOf(operands...), func(b builder, xs []node) node {
		for _, x := range xs {
			compose.Require(x.DType, array.Number)
		}
		return b.Einsum(spec, xs)
	})
}

// Sliding says how the window of a convolution or a pooling moves. Each list is
// empty, for the default, or has one entry for all spatial axes, or one for each.
type Sliding struct {
	Stride   []int // by default 1 in a convolution, and the window's size in a pooling
	Dilation []int // the distance between the window's elements; by default 1
	Padding  []int // at both ends; by default none
	Same     bool  // instead of Padding, what makes each length the input's over the stride, rounded up
	Groups   int   // of features, in a convolution; by default 1
}

// Conv correlates t, which is [batch, spatial..., in], with a kernel that is
// [spatial..., in/Groups, out]. The result is [batch, spatial..., out].
func (t Tensor) Conv(kernel Tensor, s Sliding) Tensor {
	return applyOpen("Conv", agreeing("Conv", t, kernel), func(b builder, x []node) node { return b.Conv(x[0], x[1], compose.Sliding(s)) })
}

// MaxPool returns the greatest element in each window of t, which is
// [batch, spatial..., features]. The size has one entry, or one for each spatial axis.
func (t Tensor) MaxPool(size []int, s Sliding) Tensor {
	return t.openOp("MaxPool", func(b builder, x node) node { return b.Pool(ir.Max, x, size, compose.Sliding(s)) })
}

// MeanPool is like MaxPool, but averages. Padding does not count.
func (t Tensor) MeanPool(size []int, s Sliding) Tensor {
	return t.openOp("MeanPool", func(b builder, x node) node { return b.MeanPool(x, size, compose.Sliding(s)) })
}
