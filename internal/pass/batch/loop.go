package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// loopState is a While's state before the first trip. A stacked part keeps its
// rows for the whole loop, whichever lanes remain.
type loopState struct {
	values  []*val
	changed []int // the parts that the new loop carries
}

// with returns the state whose changed parts are data.
func (s loopState) with(data []*ir.Value) []*val {
	values := slices.Clone(s.values)
	for j, i := range s.changed {
		values[i] = values[i].updated(data[j])
	}
	return values
}

func (l *lowering) loop(op *ir.Op, args []*val) []*val {
	if l.divergent(op) {
		if l.staysMap(op) {
			return l.inLanes(op)
		}
		if results := l.checkedLoop(op, args); results != nil {
			return results
		}
	}
	state := loopState{values: l.handedTo(op.Results, op.Args, args)}
	for i, param := range op.Regions[1].Params {
		if passesThrough(op, i) {
			continue
		}
		state.changed = append(state.changed, i)
		if l.hasRows(param) {
			args[i] = l.buffer(args[i], l.inPlace[op.Results[i]])
		}
	}
	if l.divergent(op) {
		return l.divergentLoop(op, state)
	}
	return state.with(l.While(dataOf(ir.Pick(args, state.changed)),
		func(p []*ir.Value) *ir.Value { return l.region(op.Regions[0], state.with(p))[0].data },
		func(p []*ir.Value) []*ir.Value {
			current := state.with(p)
			return l.storeAll(ir.Pick(current, state.changed), ir.Pick(l.trip(op, current), state.changed))
		}))
}

// trip batches a loop's body, and gives the next state.
func (l *lowering) trip(op *ir.Op, state []*val) []*val {
	body := op.Regions[1]
	return l.handedTo(op.Results, body.Results, l.region(body, state))
}

// storeAll stores each value over its target, or in place of an invariant one.
func (l *lowering) storeAll(targets, values []*val) []*ir.Value {
	data := dataOf(values)
	for i, target := range targets {
		if target.stacked() {
			data[i] = l.store(target, values[i])
		}
	}
	return data
}

// divergentLoop emits a loop that goes on while any lane does. It carries the
// state, the lanes that remain, and, for state that is invariant among those,
// each lane's last value.
func (l *lowering) divergentLoop(op *ir.Op, state loopState) []*val {
	cond := op.Regions[0]
	shared := slices.DeleteFunc(slices.Clone(state.changed), func(i int) bool { return l.stacked[cond.Params[i]] })
	recorded := slices.DeleteFunc(slices.Clone(shared), func(i int) bool { return !l.used[op.Results[i]] })
	records := ir.Each(ir.Pick(state.values, recorded), func(v *val) *val { return l.buffer(v, false) })
	remaining := l.choose(l.rows(l.region(cond, state.values)[0]))

	firstRecord := len(state.changed)
	firstLane := firstRecord + len(records)
	final := l.While(slices.Concat(dataOf(ir.Pick(state.values, state.changed)), dataOf(records), remaining),
		func(p []*ir.Value) *ir.Value { return l.notEmpty(p[firstLane:]) },
		func(p []*ir.Value) []*ir.Value {
			defer l.enter(p[firstLane:])()
			current := state.with(p)
			next := l.trip(op, current)
			more := l.rows(l.region(cond, next)[0])
			return slices.Concat(
				l.storeAll(ir.Pick(current, state.changed), ir.Pick(next, state.changed)),
				l.record(updated(records, p[firstRecord:]), ir.Pick(next, recorded), more),
				l.narrow(more))
		})

	results := state.with(final)
	for _, i := range shared {
		results[i] = l.blank(op.Results[i])
	}
	for j, i := range recorded {
		results[i] = records[j].updated(final[firstRecord+j])
	}
	return results
}

// record stores invariant values for the lanes that do not go on. Small ones
// are stored for all, which is cheaper than finding those lanes.
func (l *lowering) record(records, values []*val, more *ir.Value) []*ir.Value {
	if slices.ContainsFunc(values, func(v *val) bool { return array.Count(v.shape()) > smallArray }) {
		defer l.enter(l.choose(l.Apply(ir.Not, more)))()
	}
	return l.storeAll(records, values)
}
