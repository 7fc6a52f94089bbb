package weft

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/autodiff"
)

// Jacobian returns the derivative of each element of fn's result, which holds floats, in each
// element of at. It is a tree like at, whose tensors have the result's axes and then their own.
//
// It maps over the elements of the smaller side: at's in forward mode, or the result's in reverse.
func Jacobian[X any](g *Graph, at X, fn func(X) Tensor, options ...Option) X {
	defer trace.Blame("Jacobian")
	return jacobian(g, "Jacobian", at, fn, options)
}

// Hessian returns the second derivatives of fn, whose result is a float scalar. It has x's axes twice.
func Hessian(g *Graph, x Tensor, fn func(Tensor) Tensor, options ...Option) Tensor {
	defer trace.Blame("Hessian")
	inner := derivationOf(g, options, true)
	return jacobian(g, "Hessian", x, func(x Tensor) Tensor {
		d := outline(g, "Hessian", x, fn).differentiate(g, x, nil, false)
		d.Options = inner.Options
		d.Lanes = max(d.Lanes, 1) * inner.atOnce(x.Size())
		_, grads := d.gradient()
		return Tensor{grads[0]}
	}, options)
}

// BatchJacobian returns a Jacobian for each row: if x is [b, in...] and fn's result
// [b, out...], it is [b, out..., in...]. Each row of the result must depend on that row
// of x alone. This is not checked, and otherwise a row's derivatives are summed over the result's rows.
func BatchJacobian(g *Graph, x Tensor, fn func(Tensor) Tensor, options ...Option) Tensor {
	defer trace.Blame("BatchJacobian")
	d := outline(g, "BatchJacobian", x, fn).differentiate(g, x, options, true)
	y := floatResult(d.out.Tensors)
	if x.Rank() == 0 || y.Rank() == 0 || x.Dim(0) != y.Shape[0] {
		invalid("the point and the result need first axes of one length, but are %v and %v", x.v.Type(), y)
	}
	_, back := d.reverse(1)
	row := array.Of(y.DType, y.Shape[1:]...)
	stacked := d.overBasis(g, row, func(unit Tensor) []Tensor { return tensorsOf(back(valuesOf(unit.BroadcastTo(y.Shape...)))[:1]) })
	return stacked[0].MoveAxis(0, 1).Reshape(slices.Concat(y.Shape, x.Shape()[1:])...)
}

func floatResult(results []*trace.Value) array.Type {
	if len(results) == 0 {
		invalid("the function returned an absent tensor")
	}
	t := results[0].Type()
	if !t.DType.Is(array.Float) {
		invalid("the function must return floats, not %v", t)
	}
	return t
}

func jacobian[X any](g *Graph, op string, at X, fn func(X) Tensor, options []Option) X {
	d := outline(g, op, at, fn).differentiate(g, at, options, true)
	y, inputs := floatResult(d.out.Tensors), 0
	forward := len(d.Written) == 0 && autodiff.SuitsForward(d.Body)
	for _, t := range trace.Types(marked(d.in.Tensors, d.wrt)) {
		inputs, forward = inputs+t.Len(), forward && t.DType.Is(array.Float)
	}
	var blocks []Tensor // [result's elements, ...] for each differentiated tensor
	if forward && inputs <= y.Len() {
		blocks = d.columns(g)
	} else {
		_, back := d.reverse(1)
		blocks = d.overBasis(g, y, func(unit Tensor) []Tensor { return tensorsOf(marked(back(valuesOf(unit)), d.wrt)) })
	}
	all := make([]Tensor, len(d.in.Tensors))
	for i, t := range trace.Types(d.in.Tensors) {
		if shape := slices.Concat(y.Shape, t.Shape); d.wrt[i] {
			all[i], blocks = blocks[0].Reshape(shape...), blocks[1:]
		} else {
			all[i] = Zeros(DType(t.DType), shape...)
		}
	}
	return d.in.With(valuesOf(all...))
}

// columns differentiates the one result in forward mode, for each differentiated tensor in turn.
func (d *outlined[X, Y]) columns(g *Graph) (blocks []Tensor) {
	for i, t := range trace.Types(d.in.Tensors) {
		if d.wrt[i] {
			f := autodiff.Forward(d.Func, ir.With(make([]bool, len(d.wrt)), i, true), 1)
			stacked := d.overBasis(g, t, func(unit Tensor) []Tensor { return tensorsOf(d.g.Inline(f, slices.Concat(d.args, valuesOf(unit)))[1:]) })
			blocks = append(blocks, stacked[0].MoveAxis(0, -1).Cast(DType(t.DType)))
		}
	}
	return blocks
}

// atOnce is how many of n directions are mapped together.
func (d derivation) atOnce(n int) int {
	if d.chunk == 0 {
		return n
	}
	return min(n, d.chunk)
}

// overBasis stacks fn's results for each tensor of type t that has a single 1.
func (d derivation) overBasis(g *Graph, t array.Type, fn func(unit Tensor) []Tensor) []Tensor {
	unit := func(i Tensor) []Tensor { return fn(i.OneHot(DType(t.DType), t.Len()).Reshape(t.Shape...)) }
	return PFor(g, t.Len(), unit, WithChunk(max(d.atOnce(t.Len()), 1)))
}
