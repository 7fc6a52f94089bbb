package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// checkedLoop gives SIMD lanes to a divergent loop that would be light but for its
// checks, which call Go when they fail. A copy of it only notes a failure and stops.
// Lanes that did, if any, run the loop itself from the start. It returns nil for any other loop.
func (l *lowering) checkedLoop(op *ir.Op, args []*val) []*val {
	if l.replaying || l.inner || l.frame.mask != nil || !op.HasEffects() || !onlyFails(op) || op.CrossesLanes() || slices.ContainsFunc(op.Results, l.isSummed) {
		return nil
	}
	captures, n := op.Captures(), len(args)
	c := checker{}
	b := ir.NewBuilder()
	noting, plain := l.Onto(b, c.rule), l.Onto(b, nil)
	b.Pos = op.Pos
	state, captured := b.Params(ir.Types(op.Args)), b.Params(ir.Types(captures))
	noting.Bind(captures, captured)
	plain.Bind(captures, captured)

	c.failed = b.Scalar(array.Bool, 0)
	results := c.rule(noting, op, state)
	if !l.light(c.failed.Op) {
		return nil
	}
	changed := slices.DeleteFunc(ir.Axes(n), func(i int) bool { return passesThrough(op, i) })
	both := b.Finish("checked", b.If(c.failed,
		func() []*ir.Value { return ir.Pick(plain.Copy(op, state), changed) },
		func() []*ir.Value { return ir.Pick(results, changed) })...)

	l.replaying = true
	defer func() { l.replaying = false }()
	for j, v := range l.apply(both, slices.Concat(args, ir.Each(captures, l.get))) {
		args[changed[j]] = v
	}
	return args
}

// onlyFails reports whether op's effects are all failures, in branches and in the bodies of loops.
func onlyFails(op *ir.Op) bool {
	switch op.Kind {
	case ir.HostCall:
		return op.Fails()
	case ir.While, ir.Case:
		return !slices.ContainsFunc(op.Regions, func(r *ir.Region) bool {
			isCondition := op.Kind == ir.While && r == op.Regions[0]
			return slices.ContainsFunc(r.Ops, func(inner *ir.Op) bool { return !onlyFails(inner) || isCondition && inner.HasEffects() })
		})
	default:
		return !op.HasEffects()
	}
}

// checker replaces failures with a flag. It ends every loop, since a check may be all that guards one.
type checker struct{ failed *ir.Value }

func (c *checker) Values() []*ir.Value { return []*ir.Value{c.failed} }

func (c *checker) SetValues(values []*ir.Value) { c.failed = values[0] }

func (c *checker) rule(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	carrier := ir.Threader{Rewriter: r, State: c}
	switch {
	case op.Kind == ir.HostCall:
		c.failed = r.Scalar(array.Bool, 1)
		return nil
	case op.Kind == ir.While:
		return carrier.Loop(op, args, func(state []*ir.Value) *ir.Value {
			failed := c.failed
			return r.Apply(ir.And, r.Inline(op.Regions[0], state)[0], r.Apply(ir.Not, failed))
		})
	case op.Kind == ir.Case && op.HasEffects():
		return carrier.Case(op, args[0])
	default:
		defer c.SetValues(c.Values()) // A loop within op's regions changes the flag only there.
		return r.Copy(op, args)
	}
}
