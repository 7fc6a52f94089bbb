package compose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// DeterminantFactors gives, for square matrices, the numbers on a last axis whose product is the determinant.
func (b Builder) DeterminantFactors(x *ir.Value) *ir.Value {
	if n := order(x); x.Len() == 0 {
		return b.Full(array.Of(x.DType, stacked(x, n)...), 1)
	}
	lu := b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.LU}, []*ir.Value{x})
	diagonal := b.Diagonal(lu[0], 0)
	return b.Apply(ir.Select, b.Compare(ir.NE, lu[1], b.positions(diagonal, x.Rank()-2)), b.Apply(ir.Neg, diagonal), diagonal)
}

// Determinant has the derivative of DeterminantTangent.
func (b Builder) Determinant(x *ir.Value) *ir.Value {
	order(x)
	return b.Convert(b.WithTangent("determinant", func(b Builder, x []*ir.Value) *ir.Value {
		return b.Reduce(ir.Mul, b.DeterminantFactors(x[0]), x[0].Rank()-2)
	}, func(b Builder, x []*ir.Value, _ *ir.Value, dx []*ir.Value) *ir.Value {
		return b.DeterminantTangent(x[0], dx[0])
	}, b.Widen(x)), x.DType)
}

// LogDeterminant gives the determinant's sign, and the real logarithm of its magnitude.
func (b Builder) LogDeterminant(x *ir.Value) (sign, log *ir.Value) {
	a, axis := b.Widen(x), x.Rank()-2
	sign = b.Reduce(ir.Mul, b.Apply(ir.Sign, b.DeterminantFactors(a)), axis)
	log = b.WithTangent("log_determinant", func(b Builder, x []*ir.Value) *ir.Value {
		return b.Reduce(ir.Add, b.Log(b.Abs(b.DeterminantFactors(x[0]))), axis)
	}, func(b Builder, x []*ir.Value, _ *ir.Value, dx []*ir.Value) *ir.Value {
		return b.Apply(ir.Real, b.Reduce(ir.Add, b.Mul(b.MatrixTranspose(b.Inverse(x[0])), dx[0]), axis, axis+1))
	}, a)
	return b.Convert(sign, x.DType), b.Convert(log, x.DType.Real())
}

// DeterminantTangent is the change in a's determinant, even if a is singular.
func (b Builder) DeterminantTangent(a, da *ir.Value) *ir.Value {
	return b.Reduce(ir.Add, b.Mul(b.Convert(b.cofactors(b.Widen(a)), a.DType), da), a.Rank()-2, a.Rank()-1)
}

// cofactors gives the derivative of the determinant in each element.
func (b Builder) cofactors(a *ir.Value) *ir.Value {
	rows, columns := a.Rank()-2, a.Rank()-1
	further := func(i, j int) *ir.Value { return b.Roll(b.Roll(a, rows, -i), columns, -j) }
	diagonal := b.CompareRowWithColumn(ir.EQ, a.Shape)
	switch a.Shape[rows] {
	case 0, 1:
		return b.Full(a.Type, 1)
	case 2:
		return b.Where(diagonal, further(1, 1), b.Neg(further(1, 1)))
	case 3:
		return b.Sub(b.Mul(further(1, 1), further(2, 2)), b.Mul(further(1, 2), further(2, 1)))
	}
	det := func(a *ir.Value) *ir.Value {
		return b.ExpandDims(b.Reduce(ir.Mul, b.DeterminantFactors(a), rows), -2, -1)
	}
	identity := b.IdentityLike(a)
	fixed := b.StopGradient(a)
	singular := b.Expr(b.Eq(b.DeterminantFactors(fixed), 0)).ReduceKeeping(ir.Or, rows)
	isSingular := b.ExpandDims(singular.Value, -1)
	invertible := b.Where(isSingular, identity, a)
	regular := b.Mul(det(invertible), b.MatrixTranspose(b.Solve(invertible, identity)))

	// With A = U·S·Vᴴ they are det(U)·det(Vᴴ)·conj(U·P·Vᴴ), where P has the products of all singular values but one.
	return b.If(b.anyOf(b.Expr(isSingular)), func() []*ir.Value {
		svd := b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.SVD, Vectors: true}, []*ir.Value{fixed})
		s, u, vh := b.Convert(svd[0], a.DType), svd[1], svd[2]
		others := b.Reduce(ir.Mul, b.Where(diagonal, 1, b.ExpandDims(s, -2)), columns)
		bySVD := b.Mul(b.Mul(det(u), det(vh)), b.Conj(b.MatMul(b.Mul(u, b.ExpandDims(others, -2)), vh)))
		// They have no derivative of their own, so the determinant's second one is NaN there, and not a wrong number.
		bySVD = b.WithSlopes("cofactors", func(_ Builder, x []*ir.Value) *ir.Value { return x[1] },
			func(_ Builder, x []*ir.Value, _ *ir.Value) []*ir.Value { return x[2:] },
			a, bySVD, b.Where(isSingular, math.NaN(), b.Full(a.Type, 0)))
		return []*ir.Value{b.Where(isSingular, bySVD, regular)}
	}, func() []*ir.Value { return []*ir.Value{regular} })[0]
}
