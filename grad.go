package weft

import (
	"reflect"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/autodiff"
)

// Grad returns the gradient of fn, whose result is a float scalar, at a tree of
// tensors. The gradient is a tree like at. It has zeros for tensors that are frozen,
// hold no floats or do not affect the result. What fn captures counts as constant.
//
// fn may have any control flow and effects, and those happen once. It is always traced, under [Eager] too.
func Grad[P any](g *Graph, at P, fn func(P) Tensor, options ...Option) P {
	defer trace.Blame("Grad")
	_, grad := valueAndGrad(g, "Grad", at, fn, options)
	return grad
}

// ValueAndGrad is like [Grad], but also returns fn's result. That is the scalar
// itself, or a struct whose first field is the scalar and whose others hold further results.
func ValueAndGrad[P, Y any](g *Graph, at P, fn func(P) Y, options ...Option) (Y, P) {
	defer trace.Blame("ValueAndGrad")
	return valueAndGrad(g, "ValueAndGrad", at, fn, options)
}

func valueAndGrad[P, Y any](g *Graph, op string, at P, fn func(P) Y, options []Option) (Y, P) {
	d := openOutline(g, op, at, fn).differentiate(g, at, options, false)
	y, grads := d.gradient()
	return y, d.withZeros(grads)
}

// GradVars is [ValueAndGrad] with respect to the values that float variables have when fn starts.
func GradVars[Y any](g *Graph, vars []*Var, fn func() Y, options ...Option) (Y, []Tensor) {
	defer trace.Blame("GradVars")
	d := openOutline(g, "GradVars", struct{}{}, func(struct{}) Y { return fn() })
	d.derivation = derivationOf(g, options, false)
	grads, firstVar := make([]Tensor, len(vars)), len(d.args)-len(d.Used)
	for i, v := range vars {
		grads[i] = ZerosLike(v.Read(g))
		if !grads[i].v.Type().DType.Is(array.Inexact) {
			invalid("variable %d is %v, which has no gradient", i, grads[i].v.Type())
		}
		if used := slices.Index(d.Used, v.storage()); used >= 0 {
			d.wrt[firstVar+used] = true
		}
	}
	y, found := d.gradient()
	for i, v := range vars {
		if used := slices.Index(d.Used, v.storage()); used >= 0 {
			grads[i] = Tensor{found[firstVar+used]}
		}
	}
	return y, grads
}

// JVP returns fn's result at a point, and its derivative along tangent, a tree like at.
// This is forward mode, which stores nothing.
func JVP[X, Y any](g *Graph, at, tangent X, fn func(X) Y, options ...Option) (y, dy Y) {
	defer trace.Blame("JVP")
	refuse(options)
	d := openOutline(g, "JVP", at, fn).differentiate(g, at, nil, false)
	tangents := marked(d.in.Match(tangent, "the tangent must be like the point", "in the point", "in the tangent"), d.wrt)
	values, derivatives := d.g.Settle(d.Outline, d.g.InlinePadded(autodiff.Forward(d.Func, d.wrt, len(d.out.Tensors)), slices.Concat(d.args, tangents)))
	return d.out.With(d.g.Like(values, d.out.Tensors)), d.out.With(d.g.Like(derivatives, d.out.Tensors))
}

// VJP returns fn's result at a point, and a function that takes a cotangent, a tree
// like the result, back to one like at. This is reverse mode. pullback may be called
// any number of times, in maps and loops too, and does not run fn again.
func VJP[X, Y any](g *Graph, at X, fn func(X) Y, options ...Option) (y Y, pullback func(cotangent Y) X) {
	defer trace.Blame("VJP")
	d := openOutline(g, "VJP", at, fn).differentiate(g, at, options, false)
	values, back := d.reverse(len(d.out.Tensors))
	return d.out.With(values), func(cotangent Y) X {
		defer trace.Blame("VJP")
		return d.withZeros(back(d.out.Match(cotangent, "the cotangent must be like the result", "in the result", "in the cotangent")))
	}
}

// WithGradientMemory limits the bytes that reverse mode stores for one loop, over all lanes. A
// loop that needs more keeps some checkpoints and computes the rest again. The default is 256 MiB.
func WithGradientMemory(bytes int) Option {
	return Option{box: named("WithGradientMemory", bytes > 0), derive: func(d *derivation) { d.Budget = bytes }}
}

// derivation holds the options of a derivative.
type derivation struct {
	autodiff.Options
	chunk int // or 0 for all at once
}

func derivationOf(g *Graph, options []Option, inChunks bool) derivation {
	d := derivation{Options: autodiff.Options{Lanes: g.graph().Width()}}
	for _, o := range options {
		o.require(o.derive != nil)
		o.derive(&d)
		o.require(inChunks || d.chunk == 0)
	}
	return d
}

// outlined is a Go function, traced for a transform.
type outlined[X, Y any] struct {
	*trace.Outline
	derivation
	g    *trace.Graph
	in   *tree.Shape[X]
	out  *tree.Shape[Y]
	args []*trace.Value // in's tensors, and then the outline's further arguments
	wrt  []bool         // which of those are differentiated
}

// outline traces fn, and pins the open lengths that it uses.
func outline[X, Y any](g *Graph, op string, at X, fn func(X) Y) *outlined[X, Y] {
	return outlineBy(g, op, at, fn, func(op string, like []*trace.Value, body trace.Body) *trace.Outline {
		return g.graph().Outline(op, trace.Types(like), body)
	})
}

// openOutline is outline for a first derivative, which leaves lengths open.
func openOutline[X, Y any](g *Graph, op string, at X, fn func(X) Y) *outlined[X, Y] {
	return outlineBy(g, op, at, fn, g.graph().OpenOutline)
}

func outlineBy[X, Y any](g *Graph, op string, at X, fn func(X) Y, record func(string, []*trace.Value, trace.Body) *trace.Outline) *outlined[X, Y] {
	d := &outlined[X, Y]{g: g.graph(), in: tree.ShapeOf(at)}
	d.Outline = record(op, d.in.Tensors, func(x []*trace.Value) []*trace.Value {
		d.out = tree.ShapeOf(fn(d.in.With(x)))
		return d.out.Tensors
	})
	d.args = slices.Concat(d.in.Tensors, d.Further)
	d.wrt = make([]bool, len(d.args))
	return d
}

// differentiate marks the tensors of at that have derivatives.
func (d *outlined[X, Y]) differentiate(g *Graph, at X, options []Option, inChunks bool) *outlined[X, Y] {
	d.derivation = derivationOf(g, options, inChunks)
	for i, leaf := range slices.DeleteFunc(Leaves(at), func(leaf Leaf) bool { return leaf.Var != nil }) {
		d.wrt[i] = !leaf.Frozen && leaf.Tensor.v.DType().Is(array.Inexact)
	}
	switch {
	case slices.Contains(d.wrt, true):
	case len(d.in.Vars) > 0:
		invalid("the point holds variables but no float tensor: Read them first, or use GradVars")
	default:
		invalid("the point holds no float tensor that is not frozen, so there is nothing to differentiate (tensors: %v)", trace.Types(d.in.Tensors))
	}
	return d
}

// reverse runs the function. back takes cotangents of its first n results to those of args, which are nil but for wrt.
func (d *outlined[X, Y]) reverse(n int) (results []*trace.Value, back func([]*trace.Value) []*trace.Value) {
	wanted := slices.Concat(ir.Repeat(true, n), make([]bool, len(d.Body.Results)-n))
	forward, backward := autodiff.Reverse(d.Func, d.wrt, wanted, d.Options)
	results, residuals := d.g.Settle(d.Outline, d.g.InlinePadded(forward, d.args))
	return d.g.Like(results, d.out.Tensors), func(cotangents []*trace.Value) []*trace.Value {
		found, grads := d.g.InlinePadded(backward, slices.Concat(d.args, residuals, cotangents)), make([]*trace.Value, len(d.args))
		for i, wrt := range d.wrt {
			if wrt {
				grads[i], found = found[0], found[1:]
			}
		}
		return d.g.Like(grads, d.args)
	}
}

func (d *outlined[X, Y]) gradient() (Y, []*trace.Value) {
	scalar := scalarOf(d.out.With(d.out.Tensors))
	results, back := d.reverse(1)
	return d.out.With(results), back(valuesOf(Ones(scalar.DType())))
}

// scalarOf returns the result that a gradient is of.
func scalarOf(result any) Tensor {
	scalar, ok := result.(Tensor)
	if v := reflect.ValueOf(result); !ok && v.Kind() == reflect.Struct && v.NumField() > 0 && v.Field(0).CanInterface() {
		scalar, ok = v.Field(0).Interface().(Tensor)
	}
	if !ok {
		invalid("the function must return a Tensor, or a struct whose first field is one, not %T", result)
	}
	if t := scalar.v.Type(); t.Rank() != 0 || !t.DType.Is(array.Float) {
		invalid("the function must return a float scalar, not %v: reduce it with Sum or Mean, or use Jacobian", t)
	}
	return scalar
}

// withZeros returns the point's tree with these tensors, and zeros for those that are nil.
func (d *outlined[X, Y]) withZeros(values []*trace.Value) X {
	for i, like := range d.in.Tensors {
		if values[i] == nil {
			values[i] = ZerosLike(Tensor{like}).v
		}
	}
	return d.in.With(values[:len(d.in.Tensors)])
}

func marked(values []*trace.Value, marks []bool) (kept []*trace.Value) {
	for i, v := range values {
		if marks[i] {
			kept = append(kept, v)
		}
	}
	return kept
}
