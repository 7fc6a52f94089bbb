package dataflow

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// firstCapacity is the number of rows that stacks start with, if the trips cannot be counted.
const firstCapacity = 16

// Collect is a Loop whose body is told the number of its trip, as an Int32 scalar, and also
// gives rows, which are stacked. It makes at most the given trips, unless that is negative.
// A nil cond always holds. There are no stacks if it makes no trip and only a trip could tell their types.
func (c *Context) Collect(trips int, state []Value, cond func(state []Value) *ir.Value,
	body func(i *ir.Value, state []Value) (next []Value, rows []*ir.Value),
) (final []Value, stacks []*ir.Value) {
	l := &collector{Context: c, cond: cond, body: body}
	if trips < 0 || trips > math.MaxInt32 {
		trips = math.MaxInt32
	}
	state = slices.Concat([]Value{c.Scalar(array.Int32, 0), Blank{}}, state)
	if trips == 0 {
		return state[2:], l.noRows(state)
	}
	results := c.Once(func() []Value {
		if cond == nil {
			return l.run(state, open.Const(trips))
		}
		if len(c.t.record.steps) == 0 { // It has not begun to run in parts.
			if whole := l.runIfCounted(state, trips); whole != nil {
				return whole
			}
		}
		return l.runInParts(state, trips)
	})
	buffers, written := results[1].(Tuple)
	if !written {
		return results[2:], l.noRows(state)
	}
	for _, buffer := range Tensors(buffers.Items) {
		if cond != nil {
			buffer = c.SliceAxis(buffer, 0, 0, l.count(results))
		}
		stacks = append(stacks, buffer)
	}
	return results[2:], stacks
}

// CollectOpen is Collect for as many trips as an open length. It does nothing and reports false
// unless the loop compiles as one, and cond is sure to hold on every trip.
func (c *Context) CollectOpen(trips open.Size, state []Value, cond func(state []Value) *ir.Value,
	body func(i *ir.Value, state []Value) (next []Value, rows []*ir.Value),
) (final []Value, stacks []*ir.Value, ok bool) {
	results := c.Once(func() (results []Value) {
		if trips.IsConst() || trips.IsComputed() || !trips.IsBounded() || c.Lengths().Transformable {
			return nil
		}
		if some, _ := c.Lengths().Less(open.Size{}, trips); !some || c.t.try(func() string {
			l := &collector{Context: c, cond: cond, body: body}
			results = l.run(slices.Concat([]Value{c.Scalar(array.Int32, 0), Blank{}}, state), trips)
			if cond == nil {
				return ""
			}
			// What is known after such a loop is what no trip changes.
			if holds := c.t.known(cond(results[2:])); holds == nil || holds.Int(0) == 0 {
				return "it may end early"
			}
			return ""
		}) != "" {
			return nil
		}
		return results
	})
	if len(results) == 0 {
		return nil, nil, false
	}
	return results[2:], Tensors(results[1].(Tuple).Items), true
}

// collector runs a loop whose state starts with the count of trips and a Tuple of stacks.
type collector struct {
	*Context
	cond func([]Value) *ir.Value
	body func(*ir.Value, []Value) ([]Value, []*ir.Value)
}

// run makes trips until the condition fails or the stacks are full.
func (l *collector) run(state []Value, capacity open.Size) []Value {
	return l.Loop(state, func(state []Value) *ir.Value {
		more := l.Compare(ir.LT, state[0].(*ir.Value), l.Lengths().Scalar(array.Int32, capacity))
		if l.cond != nil {
			more = l.Apply(ir.And, more, l.predicate(l.cond(state[2:])))
		}
		return more
	}, func(state []Value) []Value {
		i := state[0].(*ir.Value)
		next, rows := l.body(i, state[2:])
		l.t.pinComputed(stacksRows, rows)
		old, _ := state[1].(Tuple)
		stacks := make([]Value, len(rows))
		for k, row := range rows {
			blank := l.Lengths().Splat(l.Scalar(row.DType, 0), slices.Insert(l.Dims(row), 0, capacity))
			stack := blank
			if old.Items != nil {
				stack = old.Items[k].(*ir.Value)
			}
			if pair := []*ir.Value{stack, blank}; !l.Lengths().SameShapes(pair[:1], pair[1:]) {
				l.Lengths().PinShapes(stacksRows, pair...)
			}
			if !stack.Equal(blank.Type) {
				l.Invalid("the rows to stack differ from trip to trip: %v and %v", array.Of(stack.DType, stack.Shape[1:]...), row.Type)
			}
			stacks[k] = l.SetWindow(stack, l.ExpandDims(row, 0), []*ir.Value{i})
		}
		return slices.Concat([]Value{l.Add(i, 1), Tuple{Items: stacks}}, next)
	})
}

const stacksRows = "it stacks the results of its trips"

// runIfCounted is run, if that takes no cut and leaves no doubt about the size of the stacks. Otherwise it is nil.
func (l *collector) runIfCounted(state []Value, trips int) (results []Value) {
	if l.t.try(func() string {
		results = l.run(state, open.Const(trips))
		stacks, _ := results[1].(Tuple)
		if count, known := l.t.integer(results[0].(*ir.Value)); len(stacks.Items) > 0 && (!known || count < int64(trips)) {
			return "the stacks may be too large"
		}
		return ""
	}) != "" {
		return nil
	}
	return results
}

// runInParts doubles the stacks whenever they are full.
func (l *collector) runInParts(state []Value, trips int) []Value {
	for capacity := min(firstCapacity, trips); ; {
		state = l.run(state, open.Const(capacity))
		if capacity == trips || l.count(state) < capacity {
			return state
		}
		more := min(capacity, trips-capacity)
		state[1] = mapLeaves(state[1:2], func(v Value) Value {
			stack := v.(*ir.Value)
			return l.PadAxis(stack, 0, 0, more, l.Scalar(stack.DType, 0))
		})[0]
		capacity += more
	}
}

func (l *collector) count(state []Value) int {
	return int(l.demand(state[0].(*ir.Value), func() string { return "the size of its result is the number of its trips" }).Int(0))
}

// noRows gives the stacks of a loop that makes no trip.
func (l *collector) noRows(state []Value) []*ir.Value {
	return Tensors(l.Once(func() (stacks []Value) {
		var rows []*ir.Value
		lengths, earlier := l.Lengths(), l.Lengths().Earlier()
		asked, err := l.t.attempt(false, func() bool { // Only the types are wanted, so all is undone.
			_, rows = l.body(l.t.opaque(state[0].(*ir.Value)), slices.Clone(state[2:]))
			l.t.pinComputed(stacksRows, rows)
			return false
		})
		if asked != nil {
			lengths.Pin(stacksRows, earlier(asked.sizes)...)
		}
		if asked != nil || err != nil {
			return nil
		}
		for _, row := range rows {
			stacks = append(stacks, lengths.Splat(l.Scalar(row.DType, 0), slices.Insert(l.Dims(row), 0, open.Size{})))
		}
		return stacks
	}))
}
