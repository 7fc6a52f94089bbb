package offload

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/counted"
)

// effects is the ir.State that a module carries through its loops and branches, in place of calling Go.
type effects struct {
	code  *ir.Value   // of the first failure so far: from 1 for a check, from -1 for a meeting
	seed  *ir.Value   // for the next draw
	shown []*ir.Value // the operands of the examined check, if that was the first failure
}

func (e *effects) Values() []*ir.Value { return slices.Concat([]*ir.Value{e.code, e.seed}, e.shown) }

func (e *effects) SetValues(values []*ir.Value) { *e = effects{values[0], values[1], values[2:]} }

type threader struct {
	*Source
	effects
	examined *ir.Op
}

// thread replaces checks and draws with effects. If a check is examined, its operands replace the function's results.
func (s *Source) thread(examined *ir.Op, checked bool) *ir.Func {
	t := &threader{Source: s, examined: examined}
	r := ir.NewRewriter(ir.NewBuilder(), s.f, t.rule)
	params := r.Params(ir.Types(s.f.Body.Params))
	t.code, t.seed = r.Full(Code, 0), r.Full(Seed, 0)
	if s.seeded {
		t.seed = r.Param(Seed)
	}
	if examined != nil {
		for _, x := range examined.Args {
			t.shown = append(t.shown, r.Full(x.Type, 0))
		}
	}
	results := r.Inline(s.f.Body, params)
	if examined != nil {
		results = slices.Clip(t.shown)
	}
	if checked {
		results = append(results, t.code)
	}
	return r.Finish(s.f.Name, results...)
}

func (t *threader) rule(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	switch {
	case op.Fails():
		return t.fail(r.Builder, op, args)
	case op.Kind == ir.HostCall:
		var drawn []*ir.Value
		for _, v := range op.Results {
			drawn = append(drawn, t.draw(r.Builder, v.Type))
		}
		return drawn
	case op.Kind == ir.While:
		return t.loop(r, op, args)
	case op.Kind == ir.Case:
		return t.branch(r, op, args[0])
	case op.Kind == ir.Replicate:
		return t.replicate(r, op, args)
	case op.Contains(ir.While) || op.Contains(ir.Case): // in a combiner, which has no effects and cannot see ours
		plain := r.Onto(r.Builder, nil)
		plain.Bind(op.Captures(), r.LookupAll(op.Captures()))
		return plain.Copy(op, args)
	default:
		return r.Copy(op, args)
	}
}

func (t *threader) sound(b *ir.Builder) *ir.Value { return b.Compare(ir.EQ, t.code, b.Full(Code, 0)) }

func (t *threader) fail(b *ir.Builder, op *ir.Op, args []*ir.Value) (results []*ir.Value) {
	first := t.sound(b)
	t.code = b.Apply(ir.Select, first, b.Full(Code, float64(1+slices.Index(t.checks, op))), t.code)
	if op == t.examined {
		t.shown = slices.Clone(t.shown)
		for i, x := range args {
			t.shown[i] = b.Apply(ir.Select, b.Splat(first, x.Shape), x, t.shown[i])
		}
	}
	for _, v := range op.Results {
		results = append(results, b.Full(v.Type, 0))
	}
	return results
}

func (t *threader) draw(b *ir.Builder, like array.Type) *ir.Value {
	drawn := b.Emit(ir.RandomBits, ir.RandomSpec{Type: like}, []*ir.Value{t.seed})
	t.seed = drawn[0]
	return drawn[1]
}

func (t *threader) branch(r *ir.Rewriter, op *ir.Op, selector *ir.Value) []*ir.Value {
	if slices.Contains(t.meets, op) {
		selector = t.agree(r.Builder, op, selector)
	}
	return ir.Threader{Rewriter: r, State: t}.Case(op, selector)
}

// loop ends a loop once anything has failed, since a check may be all that keeps it from running for ever.
// One that is sure to end keeps its condition, so that a GPU need not report back after each trip.
func (t *threader) loop(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	cond, carrier := op.Regions[0], ir.Threader{Rewriter: r, State: t}
	test := func(state []*ir.Value) *ir.Value {
		more := r.Inline(cond, state)[0]
		if !isCounted(op) {
			more = r.Apply(ir.And, more, t.sound(r.Builder))
		}
		if slices.Contains(t.meets, op) {
			more = t.agree(r.Builder, op, more)
		}
		return more
	}
	if slices.Contains(t.meets, op) || slices.ContainsFunc(cond.Ops, (*ir.Op).HasEffects) {
		return carrier.RotatedLoop(op, args, test)
	}
	return carrier.Loop(op, args, test)
}

// isCounted reports whether a loop's number of trips is known.
func isCounted(loop *ir.Op) bool { return counted.Of(loop).Trips() != counted.Unknown }
