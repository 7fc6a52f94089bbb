package dataflow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Prefer lowers first if that neither cuts the program nor fails, and otherwise second. The two must compute the same.
func (c *Context) Prefer(first, second func() []Value) []Value {
	t := c.t
	r := t.step(branching)
	results := r.values
	if r.done || len(r.steps) == 0 && t.try(func() string { results = first(); return "" }) == "" {
		return r.finish(results)
	}
	t.within(r, func() { results = second() })
	return r.finish(results)
}

// MapRows runs body on each row of the tensors among values, as a tensor of one row, and joins the tensors that it gives.
// It is for use within the first form of Prefer: body must not cut, nor have an effect whose order matters.
func (c *Context) MapRows(values []Value, body func(row []Value) []Value) []Value {
	t, stacks := c.t, tensorsIn(values)
	if slices.ContainsFunc(stacks, func(x *ir.Value) bool { return x.Rank() == 0 }) {
		c.Invalid("a scalar has no rows")
	}
	count := t.lengths.Match(stacks, ir.Each(ir.Axes(len(stacks)), func(i int) open.Axis { return open.Axis{Of: i} })...)
	if !slices.ContainsFunc(stacks, func(x *ir.Value) bool { return !c.Dim(x, 0).Is(1) }) {
		return body(values)
	}
	var results []Value
	var rows []*ir.Value
	before, key, draws := slices.Clone(t.vars), array.Of(array.Uint32, 2), false
	region := t.enclose(func() {
		defer func(outer int) { t.toKey = outer }(t.toKey)
		t.Param(array.Of(array.Int32))
		params := ir.Each(stacks, func(x *ir.Value) *ir.Value {
			param := t.Param(array.Of(x.DType, x.Shape[1:]...))
			t.lengths.Declare(param, c.Dims(x)[1:])
			return param
		})
		own := t.Param(key)
		t.vars = append(slices.Clip(t.vars), own)
		t.toKey = len(t.vars)
		results = body(withTensors(values, ir.Each(params, func(x *ir.Value) *ir.Value { return c.ExpandDims(x, 0) })))
		draws = t.vars[len(before)] != Value(own)
		rows = ir.Each(tensorsIn(results), func(x *ir.Value) *ir.Value {
			if x.Rank() == 0 || !c.Dim(x, 0).Is(1) {
				c.Unsupported("it gives %v for one row", x.Type)
			}
			return t.lengths.Reshape(x, c.Dims(x)[1:])
		})
	})
	region.Results = rows
	c.requireOrderless(region, before)
	t.vars = before
	if draws {
		keys := c.SplitKey(c.RandomKey(), count.Bound())
		stacks = append(stacks, t.lengths.Resize(keys, ir.With(c.Dims(keys), 0, count)))
	} else {
		region.Params = region.Params[:1+len(stacks)]
	}
	return withTensors(results, t.Emit(ir.ParallelFor, ir.Lanes(count.Bound()), stacks, region))
}

// requireOrderless refuses a region that has effects, other than checks,
// or has changed variables that held something before it.
func (c *Context) requireOrderless(region *ir.Region, before []Value) {
	for i, old := range before {
		now := c.t.vars[i : i+1]
		if !isBlank(old) && (difference(before[i:i+1], now) != "" || !slices.Equal(tensorsIn(before[i:i+1]), tensorsIn(now))) {
			c.Unsupported("each of its rows writes a variable")
		}
	}
	for op := range region.WithCallees() {
		if op.Kind.Has(ir.Effectful) && !op.Fails() {
			c.Unsupported("each of its rows has an effect")
		}
	}
}
