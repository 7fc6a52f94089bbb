package translate

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// eigDerivatives makes functions of a out of its eigenvalues and eigenvectors, which were computed as constants.
// As in JAX, the values have the derivative uᴴ·da·v / uᴴ·v and the vectors have none. That of the iteration would be NaN.
func eigDerivatives(b compose.Builder, a, values, left, right *ir.Value) []*ir.Value {
	refused := func(b compose.Builder, a, vectors *ir.Value) *ir.Value {
		return dependent(b, &ir.Derivative{Unknown: "the eigenvectors of a general matrix have an arbitrary phase"}, a, vectors)
	}
	rule := compose.On(ir.NewBuilder())
	p := rule.Params(ir.Types([]*ir.Value{a, left, right, values, values, a}))
	u, v, da := rule.Conj(refused(rule, p[0], p[1])), refused(rule, p[0], p[2]), rule.Convert(p[5], values.DType)
	between := func(w *ir.Value) *ir.Value { return rule.Reduce(ir.Add, rule.Mul(u, w), a.Rank()-2) }
	tangent := rule.Finish("eig", rule.Div(between(rule.MatMul(da, v)), between(v)))
	return []*ir.Value{
		dependent(b, &ir.Derivative{Forward: tangent, Covered: 1}, a, left, right, values), refused(b, a, left), refused(b, a, right),
	}
}

// dependent emits the last of args as a function of them all, which has this derivative.
func dependent(b compose.Builder, derivative *ir.Derivative, args ...*ir.Value) *ir.Value {
	inner := ir.NewBuilder()
	f := inner.Finish("eig", inner.Params(ir.Types(args))[len(args)-1])
	f.Derivative = derivative
	return b.Op(ir.Call, f, args...)
}
