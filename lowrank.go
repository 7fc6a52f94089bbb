package weft

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// AddLowRank returns t + a·b, for matrices that are [m, n], [m, rank] and [rank, n]: a weight with a low-rank adapter (LoRA).
//
// Compiled code does not form the sum for a product with it, or to take its rows. It computes x·t + (x·a)·b, which rounds
// differently, and it finds the gradients of a and b without one of the size of t. Any other op reads the whole sum.
// Of concrete tensors the sum is computed at once, which merges the adapter into the weight.
func (t Tensor) AddLowRank(a, b Tensor) Tensor {
	return apply("AddLowRank", agreeing("AddLowRank", t, a, b), func(outer builder, x []node) node {
		compose.Require(x[0].DType, array.Inexact)
		base, left, right := x[0].Shape, x[1].Shape, x[2].Shape
		if len(base) != 2 || len(left) != 2 || len(right) != 2 || left[0] != base[0] || left[1] != right[0] || right[1] != base[1] {
			invalid("needs matrices that are [m, n], [m, rank] and [rank, n]")
		}
		inner := compose.On(ir.NewBuilder())
		terms := inner.Params(ir.Types(x))
		sum := inner.Finish("add_low_rank", inner.Apply(ir.Add, terms[0], inner.MatMul(terms[1], terms[2])))
		sum.LowRank = true
		return outer.Op(ir.Call, sum, x...)
	})
}
