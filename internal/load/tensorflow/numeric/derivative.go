package numeric

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/pass/autodiff"
)

// Many of TensorFlow's gradient ops are lowered by differentiating the op that they belong to.

// inline emits f's ops.
func (b calc) inline(f *ir.Func, args ...value) values {
	return ir.NewRewriter(b.Builder.Builder, f, nil).Inline(f.Body, args)
}

// function makes a function of one argument of x's type, and further ones that stay fixed.
func function(f func(b calc, args values) value, args values) (_ *ir.Func, wrt []bool) {
	b := calc{compose.On(ir.NewBuilder())}
	return b.Finish("", f(b, b.Params(ir.Types(args)))), ir.With(make([]bool, len(args)), 0, true)
}

// pull gives the gradient of f for its first argument, from that of its result. f captures no value.
func (b calc) pull(dy value, f func(b calc, args values) value, args ...value) value {
	primal, wrt := function(f, args)
	compose.Require(args[0].DType, array.Inexact)
	requireShape(dy, primal.Body.Results[0].Shape, "the gradient")
	forward, backward := autodiff.Reverse(primal, wrt, []bool{true}, autodiff.Options{})
	return b.inline(backward, slices.Concat(args, b.inline(forward, args...)[1:], values{dy})...)[0]
}

// push gives the derivative of f along dx, a change in its first argument. f captures no value.
func (b calc) push(dx value, f func(b calc, args values) value, args ...value) value {
	primal, wrt := function(f, args)
	requireShape(dx, args[0].Shape, "the gradient")
	return b.inline(autodiff.Forward(primal, wrt, 1), append(slices.Clip(args), dx)...)[1]
}
