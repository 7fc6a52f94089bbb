package dataflow

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// This file lets lengths differ from branch to branch, and from trip to trip. Across the edge of a
// region such an axis is static, with room for any of them, and its length goes beside it as a scalar.

// varying is such an axis of one of the tensors in a list of values.
type varying struct {
	tensor, axis, room int
	// leader is the first of the axes that always have the same length as this one. They share a symbol.
	leader int
}

func (t *tracer) lengthOf(v varying, values []Value) open.Size {
	return t.lengths.Dim(tensorsIn(values)[v.tensor], v.axis)
}

// regroup takes axes from their leaders where they differ from those in any of lists. It reports whether it did.
func (t *tracer) regroup(axes []varying, lists ...[]Value) (changed bool) {
	before := slices.Clone(axes)
	for i, v := range before {
		axes[i].leader = slices.IndexFunc(before, func(other varying) bool {
			return other.leader == v.leader && !slices.ContainsFunc(lists, func(list []Value) bool { return !t.lengthOf(v, list).Same(t.lengthOf(other, list)) })
		})
	}
	return !slices.Equal(axes, before)
}

// varyingAxes lists the axes in which lists differ, with room for the longest. It reports whether they differ in nothing else.
func (t *tracer) varyingAxes(lists ...[]Value) (axes []varying, ok bool) {
	first := tensorsIn(lists[0])
	for _, list := range lists[1:] {
		others := tensorsIn(list)
		if !slices.EqualFunc(first, others, func(x, y *ir.Value) bool { return x.DType == y.DType && x.Rank() == y.Rank() }) ||
			difference(lists[0], withTensors(list, first)) != "" {
			return nil, false
		}
	}
	variables := len(tensorsIn(t.vars))
	for k, x := range first {
		for axis, length := range t.lengths.Dims(x) {
			v, differs := varying{tensor: k, axis: axis, room: 2}, false
			for _, list := range lists {
				other := t.lengths.Dim(tensorsIn(list)[k], axis)
				v.room, differs = max(v.room, other.Bound()), differs || !other.Same(length)
			}
			if differs && k >= len(first)-variables {
				return nil, false
			} else if differs {
				axes = append(axes, v)
			}
		}
	}
	t.regroup(axes, lists...)
	return axes, t.Interceptor != nil
}

// boxed gives the varying axes their rooms, and puts their lengths before the values.
func (t *tracer) boxed(values []Value, axes []varying) []Value {
	tensors, lengths := tensorsIn(values), make([]Value, len(axes))
	for i, v := range axes {
		x, length := tensors[v.tensor], t.lengthOf(v, values)
		switch {
		case v.leader == i:
			lengths[i] = t.opaque(t.lengths.Scalar(array.Int32, t.lengths.Capped("it changes the length of a tensor", length, v.room)))
		case !length.Same(t.lengthOf(axes[v.leader], values)):
			fault.Raise(fault.ErrUnsupported, "two lengths are equal on some trips only")
		}
		tensors[v.tensor] = t.lengths.Resize(t.lengths.Hinted(x), ir.With(t.lengths.Dims(x), v.axis, open.Const(v.room)))
	}
	return slices.Concat(lengths, withTensors(values, tensors))
}

// unboxed undoes boxed.
func (t *tracer) unboxed(values []Value, axes []varying) []Value {
	scalars, values := values[:len(axes)], values[len(axes):]
	tensors, lengths := tensorsIn(values), make([]open.Size, len(axes))
	for i, v := range axes {
		if v.leader == i { // The symbol belongs to the region that is being traced, so it is made of a value of its own.
			lengths[i] = t.lengths.Count(t.distinct(scalars[i].(*ir.Value)), v.room)
		}
		x := tensors[v.tensor]
		tensors[v.tensor] = t.lengths.Resize(x, ir.With(t.lengths.Dims(x), v.axis, lengths[v.leader]))
	}
	return withTensors(values, tensors)
}

// mostRoomBytes bounds the memory that a tensor may take on a guess.
const mostRoomBytes = 1 << 30

// compileVarying is compileLoop for a state whose lengths may change. There are no more trips than most, unless that is 0.
func (c *Context) compileVarying(state []Value, most int, cond func([]Value) *ir.Value, body func([]Value) []Value) (_ []Value, objection string) {
	t := c.t
	var axes []varying
	trip := func(boxed []Value) (start, end []Value) {
		vars := slices.Clone(t.vars)
		t.enclose(func() {
			own := t.unboxed(boxed, axes)
			start = t.withVars(own)
			end = t.withVars(body(own))
		})
		t.vars = vars
		return start, end
	}
	start, end := trip(state)
	for filled := true; filled; { // A list that the first trip fills must be there before it.
		if start, filled = fillBlanks(t.Builder, start, end); filled {
			state = t.takeVars(start)
			start, end = trip(state)
		}
	}
	axes, ok := t.varyingAxes(start, end)
	if !ok {
		return nil, "its state changes in more than lengths"
	}
	if len(axes) == 0 {
		return c.compileLoop(state, cond, body)
	}
	// A second trip, from any lengths within the first's, shows which of them go on growing.
	for again := true; again; again = t.regroup(axes, end) {
		start, end = trip(t.boxed(state, axes))
		if _, ok := t.varyingAxes(start, end); !ok {
			return nil, "its state changes in more than lengths"
		}
	}
	for i, v := range axes {
		x := tensorsIn(end)[v.tensor]
		if growth := x.Shape[v.axis] - v.room; growth > 0 {
			trips := cmp.Or(most, t.lengths.Capacity)
			axes[i].room = v.room + growth*min(trips, mostRoomBytes/max(x.Bytes()/x.Shape[v.axis], 1)/growth)
		}
	}
	final, objection := c.compileLoop(t.boxed(state, axes),
		func(boxed []Value) *ir.Value { return cond(t.unboxed(boxed, axes)) },
		func(boxed []Value) []Value { return t.boxed(body(t.unboxed(boxed, axes)), axes) })
	if objection != "" {
		return nil, objection
	}
	return t.unboxed(final, axes), ""
}
