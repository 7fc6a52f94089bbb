package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// A reversal emits the backward pass of one op: it adds to the cotangents of the op's inputs.
type reversal func(cts []*ir.Value, sums *cotangents)

// tape is a function that has been emitted, with the way back through its active ops.
type tape struct {
	deriver
	f       *ir.Func
	active  marks
	results []*ir.Value
	steps   []step
}

type step struct {
	op   *ir.Op
	back reversal
}

func (d deriver) restore(pos fault.Pos) { d.Pos = pos }

// vjp emits a prepared function. pullback emits its arguments' cotangents, given its results'.
func (d deriver) vjp(f *ir.Func, args []*ir.Value, wrt, wanted []bool) (results []*ir.Value, pullback func([]*ir.Value) []*ir.Value) {
	d.stacked = nil
	t := d.record(f, args, wrt, wanted)
	return t.results, func(cts []*ir.Value) []*ir.Value { return t.reverse(cts, t.cotangents()) }
}

// record emits the forward pass of a prepared function.
func (d deriver) record(f *ir.Func, args []*ir.Value, wrt, wanted []bool) *tape {
	defer d.restore(d.Pos)
	t := &tape{deriver: d, f: f, active: activity(f, wrt, wanted)}
	source := ir.NewRewriter(d.IR(), f, nil)
	source.Bind(f.Body.Params, args)
	for _, op := range f.Body.Ops {
		if !t.active.any(op.Results) {
			source.Visit(op)
			continue
		}
		d.Pos = op.Pos
		y, back := d.site(source, f, op, t.active).pull()
		source.Bind(op.Results, y)
		t.steps = append(t.steps, step{op, back})
	}
	for _, op := range f.Body.Ops {
		d.markSummed(op.Results, source.LookupAll(op.Results))
	}
	t.results = source.LookupAll(f.Body.Results)
	return t
}

func (t *tape) cotangents() *cotangents {
	return &cotangents{deriver: t.deriver, active: t.active, sums: make([]*ir.Value, t.f.NumValues)}
}

// reverse emits the backward pass, and gives the parameters' cotangents.
func (t *tape) reverse(cts []*ir.Value, sums *cotangents) []*ir.Value {
	defer t.restore(t.Pos)
	sums.addAll(t.f.Body.Results, cts)
	for _, step := range slices.Backward(t.steps) {
		if cts := ir.Each(step.op.Results, sums.take); slices.Contains(present(cts), true) {
			t.Pos = step.op.Pos
			step.back(cts, sums)
		}
	}
	return ir.Each(t.f.Body.Params, sums.take)
}

func (s *site) pull() ([]*ir.Value, reversal) {
	rule := &rules[s.op.Kind]
	if rule.pull != nil {
		return rule.pull(s)
	}
	if f := s.expanded(); f != nil {
		return s.through(f)
	}
	s.y = s.primal()
	return s.y, func(cts []*ir.Value, sums *cotangents) {
		var inputs []*ir.Value
		if rule.transpose != nil {
			inputs = rule.transpose(s, cts[0])
		}
		if inputs == nil {
			inputs = s.transposedJVP(cts)
		}
		sums.addAll(s.inputs, inputs)
	}
}

// through differentiates f, applied to s.x, in place of the op.
func (s *site) through(f *ir.Func) ([]*ir.Value, reversal) {
	y, pullback := s.vjp(f, s.x, s.active, s.wanted)
	return y, func(cts []*ir.Value, sums *cotangents) { sums.addAll(s.inputs, pullback(cts)) }
}

// transposedJVP emits the op's forward rule on placeholders. What does not depend
// on them stays, as coefficients. The rest is taken out again and transposed.
func (s *site) transposedJVP(cts []*ir.Value) []*ir.Value {
	sums := map[*ir.Value]*ir.Value{} // has a key for each linear value
	isLinear := func(v *ir.Value) bool { _, found := sums[v]; return found }
	s.dx = s.eachActive(func(i int) *ir.Value {
		placeholder := &ir.Value{Type: s.x[i].Type}
		sums[placeholder] = nil
		return placeholder
	})
	region := s.Current()
	start := len(region.Ops)
	dy := s.jvp()
	var linearOps []*ir.Op
	coefficients := slices.DeleteFunc(region.Ops[start:], func(op *ir.Op) bool {
		if !slices.ContainsFunc(op.Args, isLinear) {
			return false
		}
		linearOps, sums[op.Results[0]] = append(linearOps, op), nil
		return true
	})
	region.Ops = region.Ops[:start+len(coefficients)]

	add := func(values, terms []*ir.Value) {
		for i, term := range terms {
			if term != nil && i < len(values) && isLinear(values[i]) {
				sums[values[i]] = s.accumulate(sums[values[i]], term)
			}
		}
	}
	add(dy, cts)
	for _, op := range slices.Backward(linearOps) {
		if ct := sums[op.Results[0]]; ct != nil {
			add(op.Args, rules[op.Kind].transpose(&site{deriver: s.deriver, op: op, x: op.Args, active: ir.Each(op.Args, isLinear)}, ct))
		}
	}
	return ir.Each(s.dx, func(dx *ir.Value) *ir.Value { return sums[dx] })
}
