// Package narrow makes products read narrow numbers as they are, where the program widens them first.
//
// It takes a legalised function, and replaces a Dot or Conv by a WordDot or WordConv in three cases:
//
//   - Both operands are small integers, less zero points and times scales that are constant along the sum.
//     The codes are multiplied as bytes, zero points become sums of rows and of columns, and scales apply to the result.
//   - They are such in blocks along the sum, and the left has no zero point. Each block is summed in integers and scaled once.
//   - The right operand is a weight that some elementwise expression decodes from 4, 8 or 16 bits. The expression moves into the product.
//
// Integer results are exact. The first two cases move scales out of a sum of floats, and so round differently, and less often.
// Nothing is quantised here that the program does not quantise.
package narrow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
)

// Pass narrows products to suit an instruction set.
func Pass(level isa.Level) pass.Pass {
	return pass.Pass{Name: "narrow", Run: func(f *ir.Func) *ir.Func { return run(f, level) }}
}

type narrower struct {
	*ir.Rewriter
	level   isa.Level
	changed bool
	inLanes bool // in a region that becomes scalar code

	ranges    map[*ir.Value]interval
	runs      map[*ir.Value][]int
	constants map[*ir.Value]bool
	// rescaled holds the results of products whose scales have moved, and what is computed from them element by element.
	rescaled map[*ir.Value]bool
}

func run(f *ir.Func, level isa.Level) *ir.Func {
	if !mayGain(f) {
		return f
	}
	n := &narrower{
		level:  level,
		ranges: map[*ir.Value]interval{}, runs: map[*ir.Value][]int{}, constants: map[*ir.Value]bool{}, rescaled: map[*ir.Value]bool{},
	}
	if narrowed := ir.Rewrite(f, n.rule); n.changed {
		return narrowed
	}
	return f
}

// mayGain reports whether f has a product, and widens some array.
func mayGain(f *ir.Func) bool {
	var multiplies, widens bool
	for op := range f.Body.All() {
		multiplies = multiplies || op.Kind.Has(ir.Contraction)
		if op.Kind == ir.Convert || op.Kind == ir.And {
			x := op.Args[0]
			widens = widens || x.Rank() > 0 && (x.DType.Is(array.Integer) || x.DType.IsHalf())
		}
	}
	return multiplies && widens
}

func (n *narrower) rule(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	n.Rewriter = r
	var v *ir.Value
	switch {
	case n.inLanes:
	case op.Kind.Has(ir.Contraction):
		v = n.product(op, args[0], args[1])
	case op.Kind == ir.ReduceWindow:
		v = n.maximumOfCodes(op, args[0], args[1])
	case op.Kind == ir.RoundEven && args[0].Is(ir.Div) && n.rescaled[args[0].Op.Args[0]]:
		v = n.requantised(args[0].Op.Args[0], args[0].Op.Args[1])
	}
	if v != nil {
		n.changed = true
		return []*ir.Value{v}
	}
	outer := n.inLanes
	n.inLanes = outer || op.Kind != ir.While && op.Kind != ir.Case
	results := r.Copy(op, args)
	n.inLanes = outer
	switch op.Kind {
	case ir.Add, ir.Sub, ir.Mul, ir.Max, ir.Min, ir.Clamp, ir.RoundEven, ir.Convert, ir.Reshape, ir.Transpose:
		n.rescaled[results[0]] = slices.ContainsFunc(args, func(x *ir.Value) bool { return n.rescaled[x] })
	}
	return results
}

// product returns what replaces a Dot or Conv, or nil to keep it.
func (n *narrower) product(op *ir.Op, x, y *ir.Value) *ir.Value {
	p := product{narrower: n, attr: op.Attr, result: op.Results[0].Type, left: x, right: y}
	if p.result.DType != array.Float32 && p.result.DType != array.Int32 || x.Len() == 0 || y.Len() == 0 ||
		len(p.summed(rightSide)) == 0 || float64(p.result.Len())*float64(p.terms()) < tuning.MinProductWork {
		return nil
	}
	switch d, isDot := op.Attr.(ir.DotSpec); {
	case !n.isConstant(x):
		return p.narrow()
	case !isDot || n.isConstant(y):
		return nil
	default:
		return p.swapped(d)
	}
}

// requantised divides a rescaled sum by the scale of its next quantisation, and rounds it. Or it returns nil.
// The sum's own rounding has changed already, so a product with the reciprocal will do.
func (n *narrower) requantised(x, divisor *ir.Value) *ir.Value {
	const limit = 1 << 60
	scale := divisor.Splat()
	if x.DType != array.Float32 || scale == nil || !(scale.Float(0) > 1.0/limit && scale.Float(0) < limit) {
		return nil
	}
	quotient := n.Apply(ir.RoundEven, n.Apply(ir.Mul, x, n.Full(x.Type, 1/scale.Float(0))))
	n.rescaled[quotient] = true
	return quotient
}

// isConstant reports whether v is the same on every call.
func (n *narrower) isConstant(v *ir.Value) bool {
	known, found := n.constants[v]
	if !found {
		op := v.Op
		known = op != nil && (op.Kind.Elementwise() || op.Kind.Has(ir.View) || slices.Contains(plainKinds, op.Kind)) &&
			!slices.ContainsFunc(op.Args, func(x *ir.Value) bool { return !n.isConstant(x) })
		n.constants[v] = known
	}
	return known
}

var plainKinds = []ir.Kind{ir.Constant, ir.Iota, ir.Bitcast, ir.Pad, ir.Concat, ir.Reduce}
