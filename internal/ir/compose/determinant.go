package compose

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// DeterminantFactors gives, for square matrices, the numbers on a last axis whose product is the determinant.
func (b Builder) DeterminantFactors(x *ir.Value) *ir.Value {
	Require(x.DType, array.Inexact)
	last := x.Rank() - 1
	if last < 1 || x.Shape[last] != x.Shape[last-1] {
		fail("needs square matrices")
	}
	lu := b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.LU}, []*ir.Value{x})
	diagonal := b.Reduce(ir.Add, b.Band(lu[0], ir.EQ, 0), last)
	return b.Apply(ir.Select, b.Compare(ir.NE, lu[1], b.positions(diagonal, last-1)), b.Apply(ir.Neg, diagonal), diagonal)
}
