package dataflow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// A framework's derivative of an op is not always that of the IR which computes it. So a lowering emits its results
// as usual, and then passes them through a call that returns them unchanged and carries the derivative. The compiler
// inlines that call to nothing, and none is emitted for a value of which no derivative can be asked.

// Varies reports whether a derivative may be asked of x. A program that is cut, or only called, has none.
func (c *Context) Varies(x *ir.Value) bool {
	return c.t.whole && !c.t.called && isInexact(x) && c.t.origin(x) > fromLarge
}

func isInexact(x *ir.Value) bool { return x.DType.Is(array.Inexact) && x.Len() > 0 }

// Stop returns x as a value that has no derivative.
func (c *Context) Stop(x *ir.Value) *ir.Value {
	if !c.Varies(x) {
		return x
	}
	return c.StopGradient(x)
}

// Steer returns y, whose derivative is then what tangent makes of the changes in x, and no other.
func (c *Context) Steer(y *ir.Value, tangent compose.Tangent, x ...*ir.Value) *ir.Value {
	y = c.Stop(y)
	if !isInexact(y) || !slices.ContainsFunc(x, c.Varies) {
		return y
	}
	n := len(x)
	return c.WithTangent(c.node.Op, func(_ compose.Builder, x []*ir.Value) *ir.Value { return x[n] },
		func(b compose.Builder, x []*ir.Value, y *ir.Value, dx []*ir.Value) *ir.Value {
			return b.BroadcastTo(tangent(b, x[:n], y, dx[:n]), y.Shape)
		}, append(slices.Clip(x), y)...)
}

// Like returns y with the derivative of model, which has its type and is computed for nothing else.
func (c *Context) Like(y, model *ir.Value) *ir.Value {
	return c.Steer(y, func(_ compose.Builder, _ []*ir.Value, _ *ir.Value, dx []*ir.Value) *ir.Value { return dx[0] }, model)
}

// Magnitude is Abs with the slope 0 at 0, as TensorFlow and PyTorch have it.
func (c *Context) Magnitude(x *ir.Value) *ir.Value {
	if !x.DType.Is(array.Float) {
		return c.Abs(x)
	}
	return c.Steer(c.Abs(x), func(b compose.Builder, x []*ir.Value, _ *ir.Value, dx []*ir.Value) *ir.Value {
		return b.Mul(dx[0], b.Sign(x[0]))
	}, x)
}

// Update is ScatterAny. Updates that replace the same element all have its derivative,
// as in TensorFlow and PyTorch, although only one of them is in the result.
func (c *Context) Update(monoid ir.Kind, x, updates *ir.Value, at []*ir.Value) *ir.Value {
	y := c.ScatterAny(monoid, x, updates, at)
	if monoid != 0 || !c.Varies(updates) {
		return y
	}
	if lengths := c.Lengths(); lengths.AnyOpen(at...) { // The tangent is not tracked, so it is given no index for the padding.
		at = ir.Each(c.Together(at...), func(index *ir.Value) *ir.Value { return lengths.Filled(index, c.Scalar(index.DType, -1)) })
	}
	return c.Steer(y, func(b compose.Builder, x []*ir.Value, _ *ir.Value, dx []*ir.Value) *ir.Value {
		return b.ScatterAny(ir.Add, b.ScatterAny(0, dx[0], b.Full(x[1].Type, 0), x[2:]), dx[1], x[2:])
	}, slices.Concat([]*ir.Value{x, updates}, at)...)
}

// RefuseDerivative returns ys, whose derivative in any of xs is then an error with this reason.
func (c *Context) RefuseDerivative(ys, xs []Value, reason string) []Value {
	varying := slices.DeleteFunc(tensorsIn(xs), func(x *ir.Value) bool { return !c.Varies(x) })
	return c.carry(ys, varying, nil, &ir.Derivative{Unknown: reason})
}

// Pull returns ys, whose derivative is then what back says: it takes a cotangent for each of ys to one for each of xs.
// back may call the node's Gradient, and use any value. If it cannot be lowered, the derivative is refused.
func (c *Context) Pull(ys, xs []Value, back func(cts []Value) []Value) []Value {
	var covered []int
	for i := range xs {
		if slices.ContainsFunc(tensorsIn(xs[i:i+1]), c.Varies) {
			covered = append(covered, i)
		}
	}
	if len(covered) == 0 {
		return c.carry(ys, nil, nil, nil)
	}
	t, vars := c.t, slices.Clone(c.t.vars)
	t.lengths.PinShapes("its custom gradient needs fixed lengths", tensorsIn(slices.Concat(ys, xs))...)
	var rule *ir.Region
	objection := t.try(func() string {
		if err := requireSupported(Program{Graph: c.node.Gradient}); err != nil {
			return err.Error()
		}
		rule = c.encloseRule(ys, Tensors(ir.Pick(xs, covered)), func(cts []Value) []Value { return ir.Pick(back(cts), covered) })
		return ""
	})
	t.vars = vars
	if objection != "" {
		return c.RefuseDerivative(ys, xs, "its custom gradient cannot be compiled: "+objection)
	}
	x, captures := Tensors(ir.Pick(xs, covered)), (&ir.Op{Regions: []*ir.Region{rule}}).Captures()
	w := ir.NewRewriter(ir.NewBuilder(), &ir.Func{NumValues: t.NumValues()}, nil)
	w.Params(ir.Types(x))
	w.Bind(captures, w.Params(ir.Types(captures)))
	w.Params(ir.Types(slices.Concat(rule.Params, rule.Params))) // The results are the call's last arguments too.
	backward := w.Finish(c.node.Op, w.Inline(rule, w.Params(ir.Types(rule.Params)))...)
	return c.carry(ys, x, captures, &ir.Derivative{Backward: backward, Covered: len(x)})
}

// encloseRule lowers back into a region that has a parameter for each inexact tensor of ys.
func (c *Context) encloseRule(ys []Value, xs []*ir.Value, back func(cts []Value) []Value) *ir.Region {
	var results []*ir.Value
	rule := c.t.enclose(func() {
		results = Tensors(back(mapLeaves(ys, func(v Value) Value {
			y, isTensor := v.(*ir.Value)
			switch {
			case !isTensor:
				return v
			case isInexact(y):
				return c.Param(y.Type)
			default:
				return c.Full(y.Type, 0)
			}
		})))
	})
	for i, x := range xs {
		if !results[i].Equal(x.Type) {
			fault.Raise(fault.ErrInvalid, "it gives %v as the gradient of %v", results[i].Type, x.Type)
		}
	}
	rule.Results = results
	return rule
}

// carry passes the inexact tensors of ys through a call whose arguments are xs, then further, and then those tensors.
// Without any xs they have no derivative.
func (c *Context) carry(ys []Value, xs, further []*ir.Value, derivative *ir.Derivative) []Value {
	tensors := ir.Each(tensorsIn(ys), c.Stop)
	carried := slices.DeleteFunc(ir.Axes(len(tensors)), func(i int) bool { return !isInexact(tensors[i]) })
	if len(xs) > 0 && len(carried) > 0 {
		args, b := slices.Concat(xs, further, ir.Pick(tensors, carried)), ir.NewBuilder()
		f := b.Finish(c.node.Op, b.Params(ir.Types(args))[len(xs)+len(further):]...)
		f.Derivative = derivative
		for i, y := range c.Emit(ir.Call, f, args) {
			tensors[carried[i]] = y
		}
	}
	return withTensors(ys, tensors)
}
