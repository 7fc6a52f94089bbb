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
		return b.DeterminantTangent(a, da)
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

func pseudoInverse(b compose.Builder, f *ir.Func, y *ir.Value, x []*ir.Value) *ir.Value {
	a, rank := f.Body.Params[0], y.Rank()
	hermitian := factorisedBy(f, ir.Eigh) != nil
	factorised := factorisedBy(f, ir.SVD)
	if rank < 2 || !hermitian && (factorised == nil || !factorised.Equal(a.Type)) ||
		!a.Equal(array.Of(y.DType, append(slices.Clone(y.Shape[:rank-2]), y.Shape[rank-1], y.Shape[rank-2])...)) {
		return nil
	}
	return withTangent(b, f, y, x, func(b compose.Builder, a, p, da *ir.Value) *ir.Value {
		if hermitian {
			a, da = b.Mul(b.Add(a, b.Adjoint(a)), 0.5), b.Mul(b.Add(da, b.Adjoint(da)), 0.5)
		}
		return b.PseudoInverseTangent(a, p, da)
	})
}
