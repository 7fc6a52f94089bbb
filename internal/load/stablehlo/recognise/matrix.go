package recognise

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// The functions of jnp.linalg whose ops have no derivative at singular matrices, or at repeated singular values.
// A large matrix is too costly to probe, so they are known by their names, their shapes and the factorisation that they use.

// maxClosedForm is the largest order for which JAX computes a determinant without a factorisation.
const maxClosedForm = 3

func determinant(b compose.Builder, f *ir.Func, y *ir.Value, x []*ir.Value) *ir.Value {
	a, rank := f.Body.Params[0], y.Rank()
	if len(x) != 1 || a.Rank() != rank+2 || a.Len() == 0 {
		return nil
	}
	n := a.Shape[rank]
	if !a.Equal(array.Of(y.DType, append(slices.Clip(y.Shape), n, n)...)) {
		return nil
	}
	if n > maxClosedForm && (factorisedBy(f, ir.LU) != a || !slices.ContainsFunc(f.Body.Ops, isExp)) || n <= maxClosedForm && !givesDeterminant(f, y) {
		return nil
	}
	return withTangent(b, f, y, x, func(b compose.Builder, a, _, da *ir.Value) *ir.Value {
		return b.Reduce(ir.Add, b.Mul(b.Convert(cofactors(b, b.Widen(a)), a.DType), da), rank, rank+1)
	})
}

func isExp(op *ir.Op) bool { return op.Kind == ir.Exp }

// givesDeterminant runs f on copies of one small matrix.
func givesDeterminant(f *ir.Func, y *ir.Value) bool {
	matrix := [maxClosedForm][maxClosedForm]float64{{-2, 1, 0.5}, {3, 0.25, -1}, {1, 4, 2}}
	leadingMinors := [maxClosedForm]complex128{-2, -3.5, -10.125}
	n := f.Body.Params[0].Shape[y.Rank()]
	t := newProber(f).keeping(n).start(f.Body.Params, y)
	got := t.with(func(_, i int) complex128 { return complex(matrix[i/n%n][i%n], 0) }).value(y)
	return got != nil && allNear(got, leadingMinors[n-1], toleranceOf(y.DType))
}

// factorisedBy returns the matrices to which f applies a routine, or nil.
func factorisedBy(f *ir.Func, routine ir.Routine) *ir.Value {
	for _, op := range f.Body.Ops {
		if spec, ok := op.Attr.(ir.LinalgSpec); ok && spec.Routine == routine {
			return op.Args[0]
		}
	}
	return nil
}

// withTangent emits f's result y for the arguments x, with a rule that is for the first of them. The others have no derivative.
func withTangent(b compose.Builder, f *ir.Func, y *ir.Value, x []*ir.Value, tangent func(b compose.Builder, a, y, da *ir.Value) *ir.Value) *ir.Value {
	value := func(b compose.Builder, x []*ir.Value) *ir.Value { return resultOf(b, f, f.Body.Params, y, x) }
	return b.WithTangent(f.Name, value, func(b compose.Builder, x []*ir.Value, y *ir.Value, dx []*ir.Value) *ir.Value {
		return tangent(b, x[0], y, dx[0])
	}, x...)
}

// cofactors gives the derivative of the determinant in each element.
func cofactors(b compose.Builder, a *ir.Value) *ir.Value {
	rows, columns := a.Rank()-2, a.Rank()-1
	further := func(i, j int) *ir.Value { return b.Roll(b.Roll(a, rows, -i), columns, -j) }
	diagonal := b.CompareRowWithColumn(ir.EQ, a.Shape)
	switch a.Shape[rows] {
	case 1:
		return b.Full(a.Type, 1)
	case 2:
		return b.Where(diagonal, further(1, 1), b.Neg(further(1, 1)))
	case 3:
		return b.Sub(b.Mul(further(1, 1), further(2, 2)), b.Mul(further(1, 2), further(2, 1)))
	}
	det := func(a *ir.Value) *ir.Value {
		return b.ExpandDims(b.Reduce(ir.Mul, b.DeterminantFactors(a), rows), -2, -1)
	}
	identity := b.Where(diagonal, b.Full(a.Type, 1), 0)
	fixed := b.StopGradient(a)
	singular := b.Expr(b.Eq(b.DeterminantFactors(fixed), 0)).ReduceKeeping(ir.Or, rows)
	isSingular := b.ExpandDims(singular.Value, -1)
	invertible := b.Where(isSingular, identity, a)
	regular := b.Mul(det(invertible), b.MoveAxis(b.Solve(invertible, identity), rows, columns))

	// With A = U·S·Vᴴ they are det(U)·det(Vᴴ)·conj(U·P·Vᴴ), where P has the products of all singular values but one.
	return b.If(b.Reduce(ir.Or, isSingular, ir.Axes(a.Rank())...), func() []*ir.Value {
		svd := b.Emit(ir.Linalg, ir.LinalgSpec{Routine: ir.SVD, Vectors: true}, []*ir.Value{fixed})
		s, u, vh := b.Convert(svd[0], a.DType), svd[1], svd[2]
		others := b.Reduce(ir.Mul, b.Where(diagonal, 1, b.ExpandDims(s, -2)), columns)
		bySVD := b.Mul(b.Mul(det(u), det(vh)), b.Conj(b.MatMul(b.Mul(u, b.ExpandDims(others, -2)), vh)))
		return []*ir.Value{b.Where(isSingular, bySVD, regular)}
	}, func() []*ir.Value { return []*ir.Value{regular} })[0]
}

// pseudoInverse has the derivative of Golub and Pereyra, which holds while the rank does not change.
func pseudoInverse(b compose.Builder, f *ir.Func, y *ir.Value, x []*ir.Value) *ir.Value {
	a, rank := f.Body.Params[0], y.Rank()
	hermitian := factorisedBy(f, ir.Eigh) != nil
	factorised := factorisedBy(f, ir.SVD)
	if rank < 2 || !hermitian && (factorised == nil || !factorised.Equal(a.Type)) ||
		!a.Equal(array.Of(y.DType, append(slices.Clone(y.Shape[:rank-2]), y.Shape[rank-1], y.Shape[rank-2])...)) {
		return nil
	}
	return withTangent(b, f, y, x, func(b compose.Builder, a, p, da *ir.Value) *ir.Value {
		adjoint := func(m *ir.Value) *ir.Value { return b.Conj(b.MoveAxis(m, rank-2, rank-1)) }
		if hermitian {
			a, da = b.Mul(b.Add(a, adjoint(a)), 0.5), b.Mul(b.Add(da, adjoint(da)), 0.5)
		}
		// The last two terms are zero unless A has a left or a right null space.
		left := b.MatMul(p, b.MatMul(adjoint(p), adjoint(da)))
		right := b.MatMul(b.MatMul(adjoint(da), adjoint(p)), p)
		left = b.Sub(left, b.MatMul(b.MatMul(left, a), p))
		right = b.Sub(right, b.MatMul(p, b.MatMul(a, right)))
		return b.Sub(b.Add(left, right), b.MatMul(b.MatMul(p, da), p))
	})
}
