package dataflow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Branch runs the branch that the one element of selector picks. A Bool picks the first if it
// is false and the second if it is true. An integer that is out of range picks the last.
func (c *Context) Branch(selector *ir.Value, branches ...func() []Value) []Value {
	t := c.t
	r := t.step(branching)
	results, objection := r.values, ""
	if r.done {
		return r.finish(results)
	}
	c.single(selector)
	if len(branches) == 0 {
		c.Invalid("it has no branches")
	}
	if !selector.DType.Is(array.Boolean | array.Integer) {
		c.Invalid("%s is %v, but must be a bool or an integer", c.operand(selector), selector.Type)
	}
	if len(r.steps) == 0 && t.known(selector) == nil {
		objection = t.try(func() (why string) { results, why = c.compileBranch(selector, branches); return why })
		if objection == "" {
			return r.finish(results)
		}
	}
	t.within(r, func() {
		choice := c.demand(selector, func() string { return "its branches cannot be compiled as one, since " + objection })
		results = branches[min(uint64(choice.Int(0)), uint64(len(branches)-1))]()
	})
	return r.finish(results)
}

// compileBranch emits a Case, unless it has an objection. The variables count among the results.
func (c *Context) compileBranch(selector *ir.Value, branches []func() []Value) (_ []Value, objection string) {
	t, before := c.t, c.t.vars
	regions, ends := make([]*ir.Region, len(branches)), make([][]Value, len(branches))
	for i, branch := range branches {
		t.vars = slices.Clone(before)
		regions[i] = t.enclose(func() { ends[i] = t.withVars(branch()) })
	}
	for _, end := range ends[1:] {
		ends[0], _ = fillBlanks(t.Builder, ends[0], end)
	}
	for i, end := range ends {
		ends[i], _ = fillBlanks(t.Builder, end, ends[0])
	}
	axes, onlyLengths := t.varyingAxes(ends...)
	if !onlyLengths {
		axes = nil
	}
	for i, region := range regions {
		t.Reopen(region)
		ends[i] = t.boxed(ends[i], axes)
		t.Close()
	}
	tensors := make([][]*ir.Value, len(ends))
	for i, end := range ends {
		if how := t.differingLengths(ends[0], end); how != "" {
			return nil, "they give " + how
		}
		tensors[i] = tensorsIn(end)
	}

	results := slices.Clone(tensors[0])
	var differing []int
	for k, x := range results {
		switch {
		case slices.ContainsFunc(tensors, func(other []*ir.Value) bool { return !t.same(x, other[k]) }), len(branches) == 1:
			differing = append(differing, k)
		case !slices.ContainsFunc(tensors, func(other []*ir.Value) bool { return other[k] != x }):
		case t.lengths.Spelled(x) != nil: // equal, but made within the branches
			results[k] = t.lengths.Tensor(x.Type, t.lengths.Spelled(x))
		default:
			results[k] = c.Constant(t.evaluate(x))
		}
	}
	for i, region := range regions {
		region.Results = ir.Pick(tensors[i], differing)
	}
	selector = c.Reshape(selector)
	if selector.DType != array.Bool {
		selector = c.Index32(selector)
	}
	for i, x := range c.Emit(ir.Case, nil, []*ir.Value{selector}, regions...) {
		results[differing[i]] = x
	}
	return t.unboxed(t.takeVars(withTensors(ends[0], results)), axes), ""
}

// withVars appends the values of the variables.
func (t *tracer) withVars(values []Value) []Value { return slices.Concat(values, t.vars) }

// takeVars undoes withVars.
func (t *tracer) takeVars(values []Value) []Value {
	n := len(values) - len(t.vars)
	t.vars = slices.Clone(values[n:])
	return values[:n:n]
}
