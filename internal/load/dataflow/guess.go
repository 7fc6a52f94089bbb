package dataflow

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// A loop that is cut on each trip is slow, and its pieces multiply with the lengths in it. So it is first compiled whole,
// with a guess at the bound of each length that has none. A last variable says whether all guesses have been right.
// The program is cut once, after the loop, to ask that. Only if one was wrong does the loop run again, trip by trip.

// capacityFor is the guess for a model with inputs of these dimensions. Sizes from data are mostly those of boxes within them.
func capacityFor(dims []int) int {
	const least = 64
	longest := slices.Max(append(dims, least))
	return longest + min(longest/2, math.MaxInt32-longest)
}

// guessLoop runs a loop whole, and reports whether it could. It is for a loop that compileLoop has objected to.
func (c *Context) guessLoop(state []Value, most int, cond func([]Value) *ir.Value, body func([]Value) []Value) (_ []Value, ok bool) {
	t := c.t
	outcome := c.Once(func() (outcome []Value) {
		vars := slices.Clone(t.vars)
		t.try(func() (objection string) {
			outcome, objection = c.compileOnGuesses(state, most, cond, body)
			return objection
		})
		t.vars = vars
		return outcome
	})
	if len(outcome) == 0 {
		return nil, false
	}
	if right, guessed := outcome[0].(*ir.Value); guessed && c.demand(right, func() string { return "it guesses at the bounds of its lengths" }).Int(0) == 0 {
		return nil, false
	}
	return t.takeVars(outcome[1:]), true
}

// compileOnGuesses gives the Bool that must yet be asked, or nil, and then the loop's state and the variables.
func (c *Context) compileOnGuesses(state []Value, most int, cond func([]Value) *ir.Value, body func([]Value) []Value) (_ []Value, objection string) {
	t := c.t
	outermost := t.lengths.Guess == nil && !t.lengths.Transformable
	sure, emitted := c.Scalar(array.Bool, 1), len(t.region.Ops)
	if outermost {
		last := len(t.vars)
		t.vars = append(slices.Clip(t.vars), sure)
		t.toGuess = last + 1
		t.lengths.Guess = func(right *ir.Value) {
			if t.Current() != t.region {
				c.Unsupported("it needs a bound within a loop of its own")
			}
			t.vars[last] = t.Apply(ir.And, t.vars[last].(*ir.Value), right)
		}
		defer func() { t.lengths.Guess = nil }()
	}
	final, objection := c.compileVarying(state, most, cond, body)
	if objection != "" {
		return nil, objection
	}
	if !outermost {
		return slices.Concat([]Value{nil}, t.withVars(final)), ""
	}
	right := t.vars[len(t.vars)-1]
	if t.vars = t.vars[:len(t.vars)-1]; right == Value(sure) {
		right = nil
	}
	for op := range (&ir.Region{Ops: t.region.Ops[emitted:]}).WithCallees() {
		if right != nil && op.Kind == ir.HostCall && !op.Fails() && !op.HasRole(ir.RoleDraw) {
			return nil, "its effects cannot happen twice"
		}
	}
	return slices.Concat([]Value{right}, t.withVars(final)), ""
}

// guessesHold is nil unless a loop is being compiled on guesses. After a wrong one, loops must end and checks must pass.
func (t *tracer) guessesHold() *ir.Value {
	if t.lengths.Guess == nil {
		return nil
	}
	return t.vars[t.toGuess-1].(*ir.Value)
}

// StackDepth is the room to give a stack that has no limit, in a program that cannot be cut to make more. It is 0 unless that guess is needed.
func (c *Context) StackDepth() int { return c.t.stackDepth }
