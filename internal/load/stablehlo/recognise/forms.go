package recognise

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// byForm emits what replaces op if that ends one of the short forms, and otherwise returns nil.
// current gives what a value of op's function has become.
func byForm(b compose.Builder, op *ir.Op, current func(*ir.Value) *ir.Value) *ir.Value {
	if len(op.Results) != 1 || !op.Results[0].DType.Is(array.Inexact) {
		return nil
	}
	y := op.Results[0]
	kept := func() *ir.Value { return b.Op(op.Kind, op.Attr, ir.Each(op.Args, current)...) }
	if x := logisticOf(y); x != nil {
		return b.Apply(ir.Logistic, current(x))
	}
	if p, q, scale := logAddExpOf(y); p != nil {
		return withSlopes(b, "logaddexp", kept(), logAddExpSlopes(scale), current(p), current(q))
	}
	if x, spread := xLogOf(y); x != nil {
		log := unbroadcast(spread).Op
		return withSlopes(b, "xlogy", kept(), xLogSlopes(log.Kind, same(x, log.Args[0])), current(x), spreadAs(b, current(log.Args[0]), spread))
	}
	switch {
	case op.Kind == ir.Select && same(op.Args[1], op.Args[2]):
		return guarded(b, current(op.Args[0]), current(op.Args[1]))
	case op.Kind == ir.Zeta: // Unlike the op, JAX's function has a derivative in the exponent.
		return withSlopes(b, "zeta", kept(), zetaSlopes, ir.Each(op.Args, current)...)
	case op.Kind == ir.NextAfter: // JAX cannot differentiate it, so it had a stop_gradient, as in truncated_normal.
		return b.StopGradient(kept())
	default:
		return nil
	}
}

// operands returns those of the op that gives v, or nils if that is not of this kind.
func operands(v *ir.Value, kind ir.Kind) (first, second *ir.Value) {
	if v == nil || !v.Is(kind) {
		return nil, nil
	}
	return v.Op.Args[0], v.Op.Args[len(v.Op.Args)-1]
}

func operand(v *ir.Value, kind ir.Kind) *ir.Value {
	first, _ := operands(v, kind)
	return first
}

// number returns the constant that v repeats, or NaN.
func number(v *ir.Value) float64 {
	if v == nil || v.Splat() == nil || imag(v.Splat().Complex(0)) != 0 {
		return math.NaN()
	}
	return real(v.Splat().Complex(0))
}

// same reports whether two values are plainly equal. JAX broadcasts an operand anew for each op that uses it.
func same(v, w *ir.Value) bool {
	switch {
	case v == nil || w == nil || !v.Equal(w.Type):
		return false
	case v == w || number(v) == number(w):
		return true
	case v.Is(ir.Broadcast) && w.Is(ir.Broadcast):
		return slices.Equal(v.Op.Attr.(ir.BroadcastSpec).Axes, w.Op.Attr.(ir.BroadcastSpec).Axes) && same(v.Op.Args[0], w.Op.Args[0])
	default:
		return false
	}
}

// unbroadcast returns the value that v repeats, or v.
func unbroadcast(v *ir.Value) *ir.Value {
	for v != nil && v.Is(ir.Broadcast) {
		v = v.Op.Args[0]
	}
	return v
}

// unequal returns the operands of v if it is a test for inequality.
func unequal(v *ir.Value) (_, _ *ir.Value) {
	v = unbroadcast(v)
	if v == nil || !v.Is(ir.Compare) || v.Op.Attr.(ir.Comparison).Direction != ir.NE {
		return nil, nil
	}
	return operands(v, ir.Compare)
}

// logisticOf returns x if y is 1 / (1 + exp(−x)).
func logisticOf(y *ir.Value) *ir.Value {
	numerator, denominator := operands(y, ir.Div)
	one, power := operands(denominator, ir.Add)
	if number(numerator) != 1 || number(one) != 1 {
		return nil
	}
	return operand(operand(power, ir.Exp), ir.Neg)
}

// logAddExpOf returns p and q if y is select(isnan(p − q), p + q, max(p, q) + log1p(exp(−|p − q|))), or the same in base 2.
// scale is the logarithm of the base.
func logAddExpOf(y *ir.Value) (p, q *ir.Value, scale float64) {
	if !y.Is(ir.Select) {
		return nil, nil, 0
	}
	delta, again := unequal(y.Op.Args[0])
	p, q = operands(delta, ir.Sub)
	isOfBoth := func(v *ir.Value, kind ir.Kind) bool {
		first, second := operands(v, kind)
		return same(first, p) && same(second, q)
	}
	larger, excess := operands(y.Op.Args[2], ir.Add)
	if delta != again || !isOfBoth(y.Op.Args[1], ir.Add) || !isOfBoth(larger, ir.Max) {
		return nil, nil, 0
	}
	if operand(operand(operand(operand(excess, ir.Log1p), ir.Exp), ir.Neg), ir.Abs) == delta {
		return p, q, 1
	}
	if factor, log := operands(excess, ir.Mul); math.Abs(number(factor)-math.Log2E) < 0.01 && log.Is(ir.Log1p) { // in any precision
		return p, q, math.Ln2
	}
	return nil, nil, 0
}

// xLogOf returns x and the logarithm, as broadcast, if y is select(x ≠ 0 or isnan(v), x·log(v), 0), or the same with log1p.
func xLogOf(y *ir.Value) (x, spread *ir.Value) {
	if !y.Is(ir.Select) || number(y.Op.Args[2]) != 0 {
		return nil, nil
	}
	x, spread = operands(y.Op.Args[1], ir.Mul)
	log := unbroadcast(spread)
	isNonzero, isNaN := operands(unbroadcast(y.Op.Args[0]), ir.Or)
	tested, zero := unequal(isNonzero)
	v, again := unequal(isNaN)
	if v == nil || v != again || number(zero) != 0 || !same(unbroadcast(tested), unbroadcast(x)) ||
		operand(log, ir.Log) != v && operand(log, ir.Log1p) != v {
		return nil, nil
	}
	return x, spread
}

// spreadAs applies to v the broadcasts that give like.
func spreadAs(b compose.Builder, v, like *ir.Value) *ir.Value {
	if !like.Is(ir.Broadcast) {
		return v
	}
	return b.Op(ir.Broadcast, like.Op.Attr, spreadAs(b, v, like.Op.Args[0]))
}

// guarded stands for select(taken, x, x). JAX passes the operands of a mapped cond to each branch so, with a stop_gradient on the
// second x, to keep out the NaN of examples that take another branch. Their cotangent is 0 or NaN, so it is enough to drop the NaN.
func guarded(b compose.Builder, taken, x *ir.Value) *ir.Value {
	f := build("cond", []*ir.Value{x, taken}, func(_ compose.Builder, params []*ir.Value) *ir.Value { return params[0] })
	f.Derivative = &ir.Derivative{Covered: 1, Backward: build(f.Name, []*ir.Value{x, taken, x, x}, func(b compose.Builder, params []*ir.Value) *ir.Value {
		taken, ct := params[1], params[3]
		return b.Where(b.Or(taken, b.Eq(ct, ct)), ct, 0)
	})}
	return b.Op(ir.Call, f, x, taken)
}
