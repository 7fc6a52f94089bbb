package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// applyRule emits a custom rule. It takes a tangent or cotangent for each of like, and those that are nil become zeros.
// Their products are left out, so that an infinite slope which is not wanted makes no NaN.
func (s *site) applyRule(rule *ir.Func, linear, like []*ir.Value) []*ir.Value {
	args, zeros := slices.Concat(s.x, s.y, s.filled(linear, like)), zeroSet{}
	for i, v := range args[len(args)-len(linear):] {
		if linear[i] == nil && differentiable(v) {
			zeros[v] = true
		}
	}
	// A call would hide the ops that vanish, and the products that a map or a loop can defer.
	if len(zeros) > 0 || slices.ContainsFunc(rule.Body.Ops, func(op *ir.Op) bool { return op.Kind == ir.Call }) {
		rule = prepare(rule)
	}
	return zeros.inline(s.IR(), rule, args)
}

// zeroSet holds values that stand for a derivative which was never computed.
type zeroSet map[*ir.Value]bool

func (zeros zeroSet) has(v *ir.Value) bool { return zeros[v] }

// inline emits a prepared function, without the ops that vanish.
func (zeros zeroSet) inline(b *ir.Builder, f *ir.Func, args []*ir.Value) []*ir.Value {
	return ir.NewRewriter(b, f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		switch {
		case !slices.ContainsFunc(args, zeros.has):
		case zeros.vanishes(op, args):
			zero := r.Full(op.Results[0].Type, 0)
			zeros[zero] = true
			return one(zero)
		case op.Kind == ir.Call: // such as a stored VJP, which keeps its own rule for a higher derivative
			inner := ir.NewBuilder()
			params := inner.Params(ir.Types(args))
			for i, param := range params {
				zeros[param] = zeros[args[i]]
			}
			callee := inner.Finish(op.Callee().Name, zeros.inline(inner, prepare(op.Callee()), params)...)
			callee.Derivative = op.Derivative()
			return r.Emit(ir.Call, callee, args)
		}
		return r.Copy(op, args)
	}).Inline(f.Body, args)
}

// vanishes reports whether op, applied to args, is linear in those that are among the zeros.
func (zeros zeroSet) vanishes(op *ir.Op, args []*ir.Value) bool {
	allZero := !slices.ContainsFunc(args, func(v *ir.Value) bool { return differentiable(v) && !zeros[v] && !v.IsZeros() })
	switch op.Kind {
	case ir.Mul, ir.Dot, ir.Conv:
		return true
	case ir.Div:
		return zeros[args[0]]
	case ir.TriangularSolve:
		return zeros[args[1]]
	case ir.Add, ir.Sub, ir.Neg, ir.Select, ir.Convert, ir.Real, ir.Imag, ir.Complex, ir.Broadcast, ir.Reshape, ir.Transpose,
		ir.Reverse, ir.Slice, ir.Pad, ir.Concat, ir.DynamicSlice, ir.DynamicUpdateSlice, ir.Gather:
		return allZero
	case ir.Reduce, ir.Scatter:
		monoid, known := op.Regions[0].Monoid()
		return allZero && known && monoid == ir.Add
	case ir.Call:
		return op.Derivative().Doubt != nil
	default:
		return false
	}
}
