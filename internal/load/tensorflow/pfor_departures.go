package tensorflow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/lists"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// departures is the part of a vectorised loop's trip that takes out the rows that are done, and stores their results.
// This file finds it, and builds such a loop as a map of the loop for one row, which has no need of it.
type departures struct {
	// stacked lists the parts of the state that are tensors with a row for each example. The first numbers the rows.
	stacked []int
	stores  []store
	// skips has conversions under which the one row stays, and nothing is stored.
	skips map[*vertex]conversion
	// unknown says that the trip has a partition or a store of another form.
	unknown bool
	// These are the trip for one row, and what gives the stores their results. They are nil if the loop is no map.
	onward, last *body
}

// store is a scatter into a TensorArray or a list. For a list in the state, it is a loop that does so for each of its elements.
type store struct {
	*vertex
	data edge
	// These are places in the state: of the list or the flow that takes the results, and of a TensorArray's handle or the list that is split.
	into, handle, list int
}

const nowhere = -1

// position is the place in the state that e comes straight from, or nowhere.
func (l *vectorisedLoop) position(e edge) int { return slices.Index(l.trip.params, e.source().vertex) }

// findDepartures is nil unless the loop goes on while any row does, and partitions its state by that.
func (l *vectorisedLoop) findDepartures() *departures {
	if !l.more.is("Any") {
		return nil
	}
	isSides := func(e edge) bool {
		e = e.source()
		return isCondition(e.vertex) && e.inputs[0].source() == l.more.inputs[0].source()
	}
	isSplit := func(v *vertex) bool { return isPartition(v) && v.outputs == 2 && isSides(v.inputs[1]) }
	d := &departures{skips: map[*vertex]conversion{}}
	for _, v := range l.order {
		done := func(i int) bool { return v.inputs[i].source().output == 0 && isSplit(v.inputs[i].source().vertex) }
		switch {
		case isSplit(v):
			d.stacked, d.skips[v] = append(d.stacked, l.position(v.inputs[0])), handOn(0)
		case v.is("TensorListScatterIntoExistingList") && done(2):
			d.add(l, store{v, v.inputs[1], l.position(v.inputs[0]), nowhere, nowhere}, handOn(0))
		case v.is("TensorArrayScatterV3") && done(1):
			d.add(l, store{v, v.inputs[2], l.position(v.inputs[3]), l.position(v.inputs[0]), nowhere}, handOn(3))
		case (v.is("While") || v.is("StatelessWhile")) && slices.ContainsFunc(v.inputs, isSides):
			d.addList(l, v)
		case slices.ContainsFunc(v.inputs, isSides):
			d.unknown = true
		}
	}
	if len(d.stacked) == 0 {
		return nil
	}
	return d
}

func (d *departures) add(l *vectorisedLoop, s store, skip conversion) {
	d.stores, d.skips[s.vertex] = append(d.stores, s), skip
	d.unknown = d.unknown || s.into == nowhere || s.into >= len(l.trip.results) || l.trip.results[s.into].source().vertex != s.vertex ||
		s.is("TensorArrayScatterV3") && s.handle == nowhere
}

// addList takes the loop that partitions each element of a list. Its state ends in the new list and the list of
// results, and the old list is among what it captures after them.
func (d *departures) addList(l *vectorisedLoop, v *vertex) {
	const newList, results = 3, 4
	types := v.GetAttr()["T"].GetList().GetType()
	old := results + 1 + slices.Index(types[min(results+1, len(types)):], pb.DataType_DT_VARIANT)
	if old == results || len(types) != len(v.inputs) || !v.inputs[newList].is("TensorListReserve") || l.position(v.inputs[old]) == nowhere {
		d.unknown = true
		return
	}
	d.add(l, store{v, v.inputs[old], l.position(v.inputs[results]), nowhere, l.position(v.inputs[old])},
		func(_ *scope, _ *vertex, in []value) []value { return ir.With(in, newList, in[old]) })
}

// prepare makes the variants of the trip for one row.
func (d *departures) prepare(l *vectorisedLoop) {
	if d.unknown || slices.Contains(d.stacked, nowhere) || len(d.stores) == 0 {
		return
	}
	d.onward, d.last = l.variant(1, d.skips), l.variant(0, d.skips)
	d.last.results, d.last.targets = ir.Each(d.stores, func(s store) edge { return s.data }), nil
}

// asMap builds the loop for each row alone, and stores all results at once.
func (l *vectorisedLoop) asMap(s *scope, in []value) []value {
	d := l.rows
	rows := ir.Pick(in, d.stacked)
	for _, store := range d.stores {
		if store.list != nowhere {
			rows = append(rows, s.compute(store.vertex, lists.ByRow, in[store.list]))
		}
	}
	results := s.mapRows(l.vertex, rows, func(s *scope, row []value) []value {
		state := slices.Clone(in)
		for i, at := range d.stacked {
			state[at] = row[i]
		}
		row = row[len(d.stacked):]
		for _, store := range d.stores {
			if store.list != nowhere {
				state[store.list], row = s.compute(store.vertex, lists.WithRow, in[store.list], row[0]), row[1:]
			}
		}
		results := l.run(s, state, d.onward, d.last)
		for i, store := range d.stores {
			if store.list != nowhere {
				results[i] = s.compute(store.vertex, lists.ByRow, results[i])
			}
		}
		return results
	})
	// The final state has no rows left. pfor reads nothing of it but the lengths of lists.
	lost := s.compute(l.vertex, func(c *dataflow.Context) { c.Unsupported("the state of a vectorised loop is used after it") })
	out := ir.Repeat(lost, len(l.trip.results))
	for i, store := range d.stores {
		out[store.into] = store.all(s, in, results[i])
		if store.list != nowhere {
			out[store.list] = s.compute(store.vertex, lists.WithoutRows, in[store.list])
		}
	}
	return out
}

// all stores the results of all rows, in their order.
func (st store) all(s *scope, state []value, results value) value {
	if st.list != nowhere {
		return s.compute(st.vertex, lists.Nested, state[st.list], results)
	}
	places := s.compute(st.vertex, func(c *dataflow.Context) { c.Return(c.Lengths().Iota(array.Int32, c.Dims(c.In(0))[:1], 0)) }, results)
	if st.handle == nowhere {
		return s.scatterWithin(st.vertex, []value{state[st.into], results, places})[0]
	}
	return s.convert(st.vertex, []value{state[st.handle], places, results, state[st.into]})[0]
}
