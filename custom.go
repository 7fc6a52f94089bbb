package weft

import (
	"slices"

	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
)

// StopGradient returns t as a constant: no derivative passes through it.
func (t Tensor) StopGradient() Tensor {
	return t.openOp("StopGradient", func(b builder, x node) node { return b.StopGradient(x) })
}

// Recompute returns what fn does. Reverse mode stores nothing from within fn, and
// runs it again, without its effects, when it gets there. That trades time for memory.
func Recompute[Y any](g *Graph, fn func() Y, options ...Option) Y {
	defer trace.Blame("Recompute")
	refuse(options)
	if !g.graph().Tracing() {
		return fn()
	}
	d := outline(g, "Recompute", struct{}{}, func(struct{}) Y { return fn() })
	d.Derivative = &ir.Derivative{Recompute: true}
	results, _ := d.g.Settle(d.Outline, d.g.Call(d.Func, d.args))
	return d.out.With(results)
}

// CustomJVP returns fn(x), whose derivative along dx is whatever rule says, given the
// result y. rule must be linear in dx, and then serves reverse mode too.
//
// Every tensor that is being differentiated must reach fn through x. Neither function may write a variable.
func CustomJVP[X, Y any](g *Graph, x X, fn func(x X) Y, rule func(x X, y Y, dx X) Y, options ...Option) Y {
	defer trace.Blame("CustomJVP")
	refuse(options)
	return withRule(g, "CustomJVP", false, x, fn, func(d *outlined[X, Y]) *trace.Outline {
		return d.rule(d.in.Tensors, func(x X, y Y, dx []*trace.Value) []*trace.Value {
			return d.out.Match(rule(x, y, d.in.With(dx)), "the rule must return a tree like the result", "in the result", "from the rule")
		})
	})
}

// CustomVJP is like [CustomJVP], but rule takes a cotangent dy of the result back to
// one of x. It need not be linear, so it can clip. Forward mode uses its slope at dy = 0,
// which for a linear rule is the same derivative.
func CustomVJP[X, Y any](g *Graph, x X, fn func(x X) Y, rule func(x X, y, dy Y) X, options ...Option) Y {
	defer trace.Blame("CustomVJP")
	refuse(options)
	return withRule(g, "CustomVJP", true, x, fn, func(d *outlined[X, Y]) *trace.Outline {
		return d.rule(d.out.Tensors, func(x X, y Y, dy []*trace.Value) []*trace.Value {
			return d.in.Match(rule(x, y, d.out.With(dy)), "the rule must return a tree like the argument", "in the argument", "from the rule")
		})
	})
}

// withRule calls fn, with a rule for reverse mode or for forward mode.
func withRule[X, Y any](g *Graph, op string, reverse bool, x X, fn func(X) Y, traceRule func(*outlined[X, Y]) *trace.Outline) Y {
	if !g.graph().Tracing() {
		return fn(x)
	}
	d := outline(g, op, x, fn)
	rule := traceRule(d)
	if len(d.Written)+len(rule.Written) > 0 {
		invalid("neither the function nor its rule may write a variable")
	}
	// The call takes the further arguments of both functions, and each ignores the other's.
	own, args := len(d.in.Tensors), slices.Concat(d.args, rule.Further)
	adapt := func(f *ir.Func, more []node, choose func(args, more []node) []node) *ir.Func {
		r := ir.NewRewriter(ir.NewBuilder(), f, nil)
		return r.Finish(op, r.Inline(f.Body, choose(r.Params(trace.Types(args)), r.Params(ir.Types(more))))...)
	}
	callee := adapt(d.Func, nil, func(args, _ []node) []node { return args[:len(d.args)] })
	custom := adapt(rule.Func, rule.Body.Params[own:len(rule.Body.Params)-len(rule.Further)], func(args, more []node) []node {
		return slices.Concat(args[:own], more, args[len(d.args):])
	})
	callee.Derivative = &ir.Derivative{Forward: custom, Covered: own}
	if reverse {
		callee.Derivative = &ir.Derivative{Backward: custom, Covered: own}
	}
	return d.out.With(d.g.Call(callee, args))
}

// rule traces a custom rule, whose third parameter is like linear.
func (d *outlined[X, Y]) rule(linear []*trace.Value, body func(x X, y Y, linear []*trace.Value) []*trace.Value) (o *trace.Outline) {
	n, m := len(d.in.Tensors), len(d.out.Tensors)
	d.g.EnterRule(func() {
		o = d.g.Outline(d.Name, trace.Types(slices.Concat(d.in.Tensors, d.out.Tensors, linear)), func(p []*trace.Value) []*trace.Value {
			return body(d.in.With(p[:n]), d.out.With(p[n:n+m]), p[n+m:])
		})
	})
	return o
}
