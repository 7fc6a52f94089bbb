package weft

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/ir"
)

// equation is a function from a vector to a vector like it, traced once. What it captured has become its parameters,
// so that a solver can run without derivatives, and its solution can then be given those of the implicit function theorem.
type equation struct {
	name   string
	f      *ir.Func // of the vector and the parameters
	params []Tensor
}

// equationOf traces fn as a function of the flattened tree. It also returns that vector, and the way back.
func equationOf[X any](g *Graph, name string, like X, fn func(X) X) (_ equation, vector Tensor, unflatten func(Tensor) X) {
	if fn == nil {
		invalid("the function is nil")
	}
	vector, unflatten = Flatten(like)
	if dtype := vector.DType(); dtype != Float32 && dtype != Float64 {
		invalid("the unknowns must be float32 or float64, not %v: convert them with Cast", dtype)
	}
	if vector.Size() == 0 {
		invalid("there are no unknowns: the tree has no elements that are not frozen")
	}
	d := outline(g, name, vector, func(x Tensor) Tensor {
		y := fn(unflatten(x))
		tree.ShapeOf(like).Match(y, "the function must return a tree like its argument", "in the argument", "in the result")
		flat, _ := Flatten(y)
		return flat
	})
	if len(d.Written) > 0 {
		invalid("the function may not write a variable")
	}
	if d.Body.CrossesLanes() {
		invalid("the function may not reduce across the lanes of an enclosing map")
	}
	return equation{name, d.Func, tensorsOf(d.Further)}, vector.StopGradient(), unflatten
}

func (e equation) with(params []Tensor) equation { return equation{e.name, e.f, params} }

func (e equation) on(g *Graph) func(x Tensor) Tensor {
	return func(x Tensor) Tensor {
		return Tensor{g.graph().Inline(e.f, slices.Concat(valuesOf(x), valuesOf(e.params...)))[0]}
	}
}

// constant is the function for a solver, whose steps no derivative follows.
func (e equation) constant(g *Graph) func(x Tensor) Tensor {
	return e.with(ir.Each(e.params, Tensor.StopGradient)).on(g)
}

// An adjoint takes a cotangent of the solution x of an equation to one of its function's result there.
type adjoint func(g *Graph, fn func(Tensor) Tensor, x, cotangent Tensor) Tensor

// differentiable returns the solution x with its derivative in the parameters, which is NaN unless it has converged.
func (e equation) differentiable(g *Graph, x, converged Tensor, back adjoint) Tensor {
	if !g.graph().Tracing() || !slices.ContainsFunc(e.params, func(p Tensor) bool { return p.v.DType().Is(array.Inexact) }) {
		return x
	}
	args := slices.Concat(valuesOf(x), valuesOf(e.params...))
	types, n := trace.Types(args), len(args)
	identity := func(d *ir.Derivative) *ir.Func {
		b := ir.NewBuilder()
		f := b.Finish(e.name, b.Params(types)[0])
		f.Derivative = d
		return f
	}
	// The rule is traced only on demand. It may solve an equation itself, whose rule serves the next order of derivative.
	bare := e.with(nil)
	withRule := sync.OnceValue(func() *ir.Func {
		g := Eager(context.Background())
		rule := g.graph().Outline(bare.name, append(slices.Clip(types), types[0], types[0]), func(p []*trace.Value) []*trace.Value {
			params, x := tensorsOf(p[1:n]), Tensor{p[n]}
			_, pullback := VJP(g, params, func(params []Tensor) Tensor { return bare.with(params).on(g)(x) })
			cotangents := pullback(back(g, bare.with(params).on(g), x, Tensor{p[n+1]}))
			return slices.Concat(valuesOf(ZerosLike(x)), valuesOf(cotangents...))
		})
		b := ir.NewBuilder()
		return b.Finish(bare.name, b.Op(ir.Call, identity(&ir.Derivative{Backward: rule.Func, Covered: n}), b.Params(types)...))
	})
	x = Tensor{g.graph().Call(identity(&ir.Derivative{Instead: withRule}), args)[0]}
	slope := oneOrNaN(converged, x.DType())
	return CustomJVP(g, x, func(x Tensor) Tensor { return x }, func(_, _, dx Tensor) Tensor { return dx.Mul(slope) })
}

func oneOrNaN(ok Tensor, dtype DType) Tensor { return Where(ok, Ones(dtype), math.NaN()) }

// adjointOfRoot solves -Jᵀ·w = cotangent, with the whole Jacobian.
func adjointOfRoot(g *Graph, fn func(Tensor) Tensor, x, cotangent Tensor) Tensor {
	return solveSquare(Jacobian(g, x, fn).Transpose(), cotangent).Neg()
}

// solveSquare is Solve, but divides if there is one unknown, so that a map of such problems stays scalar code.
func solveSquare(matrix, rhs Tensor) Tensor {
	if rhs.Size() == 1 {
		return rhs.Div(matrix.Reshape(1))
	}
	return matrix.Solve(rhs)
}

func (s solving) fixedPoint(g *Graph, e equation, guess Tensor) (Tensor, Convergence) {
	x, report := s.repeat(g, guess, e.constant(g))
	if s.isAdjoint { // Its smallest elements may still change when the steps run out, since it has no absolute tolerance.
		report.Converged = s.isNear(x, report.Residual)
	}
	return e.differentiable(g, x, report.Converged, s.adjointOfFixedPoint), report
}

// adjointOfFixedPoint iterates w = cotangent + Jᵀ·w, which converges as fast as the fixed point did.
// Cotangents have no natural scale, so only a relative tolerance applies.
func (s solving) adjointOfFixedPoint(g *Graph, fn func(Tensor) Tensor, x, cotangent Tensor) Tensor {
	s.absolute, s.relative, s.isAdjoint = 0, max(s.relative, s.absolute), true
	_, pullback := VJP(g, x, fn)
	e, start, _ := equationOf(g, "FixedPoint", cotangent, func(w Tensor) Tensor { return cotangent.Add(pullback(w)) })
	w, report := s.fixedPoint(g, e, start)
	return w.Mul(oneOrNaN(report.Converged, w.DType()))
}
