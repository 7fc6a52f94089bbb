package ir

import "slices"

// State is what a rewrite carries through a function beside the function's own values,
// such as the contents of variables, or whether a check has failed.
type State interface {
	// Values lists the state at the point of the program that the rewrite has reached.
	Values() []*Value
	// SetValues replaces it with as many values, of the same types.
	SetValues([]*Value)
}

// Threader copies loops and branches so that they also carry a State, after their own values.
// The Rewriter's rule may change the state wherever it is applied.
type Threader struct {
	*Rewriter
	State State
}

// Carry follows values with the state.
func (t Threader) Carry(values []*Value) []*Value { return slices.Concat(values, t.State.Values()) }

// Resume undoes Carry: it takes the state from the end of values, and returns the rest.
func (t Threader) Resume(values []*Value) []*Value {
	own := len(values) - len(t.State.Values())
	t.State.SetValues(values[own:])
	return values[:own:own]
}

// Case copies a Case. Each branch starts from the present state.
func (t Threader) Case(op *Op, selector *Value) []*Value {
	before := t.State.Values()
	branches := Each(op.Regions, func(old *Region) *Region {
		t.State.SetValues(before)
		t.Open()
		return t.Close(t.Carry(t.Inline(old, nil))...)
	})
	return t.Resume(t.Emit(Case, nil, []*Value{selector}, branches...))
}

// Loop copies a While. test emits the condition for the loop's own values, and must not change the state.
func (t Threader) Loop(op *Op, args []*Value, test func([]*Value) *Value) []*Value {
	return t.Resume(t.While(t.Carry(args),
		func(p []*Value) *Value { return test(t.Resume(p)) },
		func(p []*Value) []*Value { return t.Carry(t.Inline(op.Regions[1], t.Resume(p))) }))
}

// RotatedLoop is Loop for a test that changes the state, which the condition of a While cannot pass on.
// The test runs before the loop and at the end of each trip, and the loop carries its answer.
func (t Threader) RotatedLoop(op *Op, args []*Value, test func([]*Value) *Value) []*Value {
	n := len(args)
	tested := func(own []*Value) []*Value { return t.Carry(append(slices.Clip(own), test(own))) }
	return t.Resume(t.While(tested(args),
		func(p []*Value) *Value { return p[n] },
		func(p []*Value) []*Value { return tested(t.Inline(op.Regions[1], t.Resume(p)[:n])) }))[:n]
}
