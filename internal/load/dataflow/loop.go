package dataflow

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

const (
	// compileAttempts is the number of trips before which a loop is tried as a While. The first
	// trip often settles what the others keep, such as the shape of a variable.
	compileAttempts = 2
	// mostUnrolled bounds the trips of one loop that go into one program.
	mostUnrolled = 512
	// mostValues is the size of a program past which no loop is unrolled further, however deep they nest.
	mostValues = 1 << 18
)

// Loop runs body for as long as the one element of cond's result is true. It becomes a While if
// the types of the state stay the same and nothing in it cuts. Otherwise it is unrolled for as
// long as the condition is known. Failing that it becomes a While with open lengths, or else the program is cut on each trip.
func (c *Context) Loop(state []Value, cond func(state []Value) *ir.Value, body func(state []Value) []Value) []Value {
	return c.LoopUpTo(nil, state, cond, body)
}

// LoopUpTo is Loop, with an integer that the number of trips does not exceed, or nil. That helps to bound a state that grows.
func (c *Context) LoopUpTo(trips *ir.Value, state []Value, cond func(state []Value) *ir.Value, body func(state []Value) []Value) []Value {
	t := c.t
	r := t.step(looping)
	if r.done {
		return r.finish(r.values)
	}
	if len(r.steps) == 0 && r.at == 0 { // It may also have been cut between two trips.
		r.values = slices.Clone(state)
	}
	objection := "it is cut"
	for unrolled := 0; ; unrolled++ {
		resumed := len(r.steps) > 0
		if !resumed && r.at < compileAttempts {
			objection = t.try(func() (why string) { state, why = c.compileLoop(r.values, cond, body); return why })
			if objection == "" {
				return r.finish(state)
			}
		}
		before, more, final := t.withVars(r.values), false, r.values
		t.within(r, func() {
			if r.at < compileAttempts && t.Interceptor != nil && c.resistsUnrolling(r.values, cond, body) {
				if whole, ok := c.guessLoop(r.values, t.boundOf(trips), cond, body); ok {
					final = whole
					return
				}
			}
			pred := c.Once(func() []Value { return []Value{c.predicate(cond(slices.Clone(r.values)))} })[0].(*ir.Value)
			if unrolled >= mostUnrolled || unrolled > 0 && t.NumValues() > mostValues {
				pred = t.opaque(pred)
			}
			more = c.demand(pred, func() string { return "its trips cannot be compiled as one, since " + objection }).Int(0) != 0
			if more {
				state = body(slices.Clone(r.values))
			}
		})
		if !more {
			return r.finish(final)
		}
		if resumed { // A counter must not make each trip a program of its own.
			state = t.takeVars(t.obscureChanges(before, t.withVars(state)))
		}
		r.values, r.at = state, min(r.at+1, compileAttempts)
		if resumed { // Nor must a length that is computed from the last trip's.
			t.pinComputed("the loop is cut on each trip", tensorsIn(state))
		}
	}
}

// resistsUnrolling reports whether a loop's condition depends on data or on an open length, or its next trip cuts.
func (c *Context) resistsUnrolling(state []Value, cond func([]Value) *ir.Value, body func([]Value) []Value) bool {
	return c.Once(func() []Value {
		unknown := false
		asked, _ := c.t.attempt(false, func() bool {
			compared := c.t.lengths.Compared
			pred := c.t.known(c.predicate(cond(slices.Clone(state))))
			if unknown = pred == nil || c.t.lengths.Compared > compared; !unknown && pred.Int(0) != 0 {
				body(slices.Clone(state))
			}
			return false
		})
		return []Value{unknown || asked != nil}
	})[0].(bool)
}

// boundOf is the greatest value of an integer that is a constant or a length, and otherwise 0.
func (t *tracer) boundOf(x *ir.Value) int {
	if x == nil {
		return 0
	}
	sizes := t.lengths.Spelled(x)
	if a := t.known(x); a != nil {
		sizes = open.Literal(a)
	}
	if sizes == nil || sizes[0].Bound() >= math.MaxInt32 {
		return 0
	}
	return max(sizes[0].Bound(), 0)
}

func (c *Context) predicate(x *ir.Value) *ir.Value {
	if x.Len() != 1 || x.DType != array.Bool {
		c.Invalid("the condition is %v, where one bool is needed", x.Type)
	}
	return c.Reshape(x)
}

// obscureChanges makes opaque the tensors of after that differ from those of before.
func (t *tracer) obscureChanges(before, after []Value) []Value {
	if len(before) != len(after) {
		return mapLeaves(after, func(v Value) Value {
			if x, ok := v.(*ir.Value); ok {
				return t.opaque(x)
			}
			return v
		})
	}
	after = slices.Clone(after)
	for i, v := range after {
		switch v := v.(type) {
		case *ir.Value:
			if old, ok := before[i].(*ir.Value); !ok || !old.Equal(v.Type) || !t.same(old, v) {
				after[i] = t.opaque(v)
			}
		case Tuple:
			old, _ := before[i].(Tuple)
			after[i] = Tuple{v.Tag, t.obscureChanges(old.Items, v.Items)}
		}
	}
	return after
}

// whileLoop is a loop on its way to becoming a While. Its state includes the variables.
type whileLoop struct {
	*Context
	initial []Value
	carried []int // the tensors of the state that a trip changes
}

// compileLoop emits a While, unless it has an objection. It starts from the guess that a trip
// changes nothing, so that what a trip only passes on stays as well known as it is outside.
func (c *Context) compileLoop(state []Value, cond func([]Value) *ir.Value, body func([]Value) []Value) (_ []Value, objection string) {
	t, l := c.t, &whileLoop{Context: c, initial: c.t.withVars(state)}
	var trip *ir.Region
	for settled := false; !settled; {
		var start, end []Value
		trip = t.enclose(func() {
			start = l.enter()
			end = t.withVars(body(t.takeVars(slices.Clone(start))))
			end, _ = fillBlanks(t.Builder, end, start)
		})
		var filled bool
		l.initial, filled = fillBlanks(t.Builder, l.initial, end)
		if filled {
			l.carried = nil // the tensors have other positions now
			continue
		}
		if how := t.differingLengths(start, end); how != "" {
			return nil, "its state is by turns " + how
		}
		settled = l.carryChanges(tensorsIn(start), tensorsIn(end))
		trip.Results = ir.Pick(tensorsIn(end), l.carried)
	}

	var pred *ir.Value
	var writes bool
	test := t.enclose(func() {
		start := t.takeVars(l.enter())
		before := slices.Clone(t.vars)
		pred = c.predicate(cond(start))
		if hold := t.guessesHold(); hold != nil {
			pred = c.Apply(ir.And, pred, hold)
		}
		writes = difference(before, t.vars) != "" || !slices.Equal(tensorsIn(before), tensorsIn(t.vars))
	})
	if writes {
		return c.compileRotated(t.takeVars(l.initial), cond, body)
	}
	test.Results = []*ir.Value{pred}
	final := t.emitWhile(ir.Pick(tensorsIn(l.initial), l.carried), test, trip)
	return t.takeVars(withTensors(l.initial, l.with(final))), ""
}

// compileRotated is for a condition that writes variables, which that of a While cannot pass
// on. It runs before the loop and at the end of each trip, and its answer is carried.
func (c *Context) compileRotated(state []Value, cond func([]Value) *ir.Value, body func([]Value) []Value) (_ []Value, objection string) {
	tested := func(state []Value) []Value { return slices.Concat([]Value{cond(slices.Clone(state))}, state) }
	final, objection := c.compileLoop(tested(state),
		func(state []Value) *ir.Value { return state[0].(*ir.Value) },
		func(state []Value) []Value { return tested(body(state[1:])) })
	if objection != "" {
		return nil, objection
	}
	return final[1:], ""
}

// enter gives the state within a region, with a parameter for each tensor that is carried.
func (l *whileLoop) enter() []Value {
	carried := ir.Pick(tensorsIn(l.initial), l.carried)
	params := l.Params(ir.Types(carried))
	l.t.lengths.Carry(params, carried)
	return withTensors(l.initial, l.with(params))
}

// with lists the tensors of the state, with values in place of those that are carried.
func (l *whileLoop) with(values []*ir.Value) []*ir.Value {
	tensors := tensorsIn(l.initial)
	for i, k := range l.carried {
		tensors[k] = values[i]
	}
	return tensors
}

// carryChanges adds to the carried tensors, and reports whether there was nothing to add.
func (l *whileLoop) carryChanges(start, end []*ir.Value) (settled bool) {
	known := l.carried
	for k := range start {
		if !l.t.same(start[k], end[k]) && !slices.Contains(known, k) {
			l.carried = append(l.carried, k)
		}
	}
	return len(l.carried) == len(known)
}
