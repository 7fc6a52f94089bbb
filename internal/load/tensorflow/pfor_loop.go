package tensorflow

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/lists"
)

// pfor writes a loop with its test in the middle of a trip, and with a flag as its condition:
//
//	while more {
//		going = test(state)                     // a Bool for each row, or one for all
//		more = any(going)
//		done, state = partition(state, going)   // unless there is one for all
//		results.scatter(done)
//		if more { state = body(state) }
//	}
//
// That hides the number of trips, and in TF1 the last trip leaves a state of another rank. So the loop is rotated:
// it runs the trip with more taken for true for as long as it would be, and then once with more taken for false.

// vectorisedLoop is such a loop.
type vectorisedLoop struct {
	*vertex
	trip  *body
	order []*vertex // of the trip
	more  edge
	// rotates says that the test may be computed twice, as it is for the partitions of a rotated loop.
	rotates bool
	// rows is nil unless the rows leave the loop one by one.
	rows *departures
	// These are variants of the trip. test gives only more.
	test, onward, last *body
}

// vectorisedLoop recognises a While or a frame, or gives nil.
func (l *library) vectorisedLoop(v *vertex, test, trip *body) *vectorisedLoop {
	if loop, examined := l.loops[v]; examined {
		return loop
	}
	l.loops[v] = nil
	if len(test.results) != 1 || len(test.targets) > 0 || len(trip.params) != len(v.inputs) || len(trip.results) > len(v.inputs) {
		return nil
	}
	flag := slices.Index(test.params, test.results[0].source().vertex)
	if flag < 0 || flag >= len(trip.results) || !v.inputs[flag].source().spells(1) {
		return nil
	}
	loop := &vectorisedLoop{vertex: v, trip: trip, order: sorted(trip.roots()), more: trip.results[flag].source()}
	l.spend(len(loop.order))
	loop.rows = loop.findDepartures()
	if loop.rows == nil && !loop.more.is("Reshape") {
		return nil
	}
	loop.rotates = !slices.ContainsFunc(sorted([]*vertex{loop.more.vertex}), func(v *vertex) bool { return !l.isRepeatable(v) })
	inPlace := map[*vertex]conversion{}
	if loop.rows != nil {
		for _, store := range loop.rows.stores {
			if store.is("TensorListScatterIntoExistingList") {
				inPlace[store.vertex] = (*scope).scatterWithin
			}
		}
	}
	loop.test = &body{params: trip.params, results: []edge{loop.more}, name: trip.name, source: trip.source}
	loop.onward, loop.last = loop.variant(1, inPlace), loop.variant(0, inPlace)
	if loop.rows != nil && l.rowwise {
		loop.rows.prepare(loop)
	}
	l.loops[v] = loop
	return loop
}

// variant is the trip with more taken for 0 or 1, and with other conversions for some more vertices.
func (l *vectorisedLoop) variant(more int, others map[*vertex]conversion) *body {
	b := &body{params: l.trip.params, results: l.trip.results, targets: l.trip.targets, name: l.trip.name, source: l.trip.source}
	b.assumed, b.overrides = condition{choice{l.more, 2}, more}, maps.Clone(others)
	b.overrides[l.more.vertex] = func(s *scope, _ *vertex, _ []value) []value {
		return []value{s.constant(array.Scalar(array.Bool, float64(more)))}
	}
	for _, v := range l.order {
		if (v.is("If") || v.is("StatelessIf")) && v.inputs[0].source() == l.more {
			b.overrides[v] = func(s *scope, v *vertex, in []value) []value {
				return s.function(v.Func([]string{"else_branch", "then_branch"}[more]))(s.graph, s.tensors(in[1:]))
			}
		}
	}
	return b
}

// buildLoop adds a While or a frame, as plain does unless pfor has written it.
// Its inputs are the state and then, in TF1, what does not change. Its outputs are the state.
func (s *scope) buildLoop(v *vertex, test, trip *body, in []value, plain func(s *scope) []value) []value {
	l := s.vectorisedLoop(v, test, trip)
	if l == nil || slices.ContainsFunc(in[:len(trip.results)], func(x value) bool { return x.reference }) {
		return plain(s)
	}
	asWritten := plain
	if l.rotates {
		asWritten = func(s *scope) []value { return l.run(s, in, l.onward, l.last) }
	}
	if l.rows == nil || l.rows.onward == nil {
		return asWritten(s)
	}
	return s.preferMap(v, func(s *scope) []value { return l.asMap(s, in) }, asWritten)
}

// run repeats one variant of the trip while the test holds, and then gives the results of another.
func (l *vectorisedLoop) run(s *scope, in []value, onward, last *body) []value {
	state, constants := in[:len(l.trip.results)], in[len(l.trip.results):]
	partOf := func(b *body) part {
		return func(g *dataflow.Graph, state []value) []value {
			return s.within(g).tensors(s.inline(g, b, slices.Concat(state, constants)))
		}
	}
	return partOf(last)(s.graph, s.loop(l.vertex, state, partOf(l.test), partOf(onward)))
}

func (s *scope) scatterWithin(v *vertex, in []value) []value {
	return s.emit(v, lists.ScatterWithin, s.tensors(in))
}
