package autodiff

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/counted"
)

func init() { rules[ir.While] = rule{push: pushLoop, pull: pullLoop} }

func pushLoop(s *site) (results, tangents []*ir.Value) {
	state := slices.Concat(s.x[:len(s.wanted)], s.filled(only(s.dx, s.wanted), only(s.x, s.wanted)))
	return s.parted(s.While(state, s.condition, func(p []*ir.Value) []*ir.Value {
		state, tangents := s.parted(p)
		return s.pushRegion(s.op.Regions[1], state, tangents)
	}))
}

// condition emits the loop's condition, on a state that may have further parts.
func (s *site) condition(state []*ir.Value) *ir.Value {
	return s.source.Inline(s.op.Regions[0], state[:len(s.op.Args)])[0]
}

// loop is a While that is being reversed.
type loop struct {
	*site
	*joint
	size  int // of the state
	body  *ir.Func
	trips int            // or counted.Unknown
	steps []*array.Array // for each part of the state that is a counter, what a trip adds
}

func pullLoop(s *site) ([]*ir.Value, reversal) {
	l := &loop{site: s, size: len(s.op.Args), body: s.closed(s.op.Regions[1]), steps: stepsOf(s.op)}
	l.trips = counted.Unknown
	if trips := counted.Of(s.op).Trips(); trips <= math.MaxInt32 {
		l.trips = int(trips)
	}
	if l.trips == counted.Unknown && s.op.CrossesLanes() { // Going back, lanes with different counts would meet on different trips.
		s.refuse("it reduces across lanes, and its number of trips is not a constant: use forward mode")
	}
	if l.trips == 0 {
		l.trips = counted.Unknown // there is no stack of no rows to read from
	}
	l.joint = s.join(l.body, slices.Concat(s.wanted, s.active[l.size:]), s.wanted, s.varying(s.op.Regions[1].Params, s.inputs[l.size:]), l.size, l.worthDeferring())
	if l.trips != counted.Unknown {
		atHand := slices.Concat(l.counters(), ir.Repeat(true, len(s.captured())))
		kept := l.withoutCounters(l.store(l.whenCheap(atHand, true)))
		perTrip := bytesOf(l.residuals) + l.bytesPerLane(kept)
		if float64(l.trips)*perTrip <= s.budget || !repeatable(l.body.Body) {
			return l.storing(kept)
		}
	}
	return l.checkpointing()
}

// worthDeferring trades a small product on each trip for one large one, while the budget lasts.
func (l *loop) worthDeferring() func(*ir.Op) bool {
	left := l.budget
	return func(op *ir.Op) bool {
		worth := shrinks(op, l.trips)
		if op.Kind == ir.Dot || op.Kind == ir.Conv {
			worth = shrinks(op, 1) || l.inMap && worthDeferringInMap(op)
		}
		cost := float64(l.trips) * bytesOf(operandsOf(op))
		if l.trips == counted.Unknown || !worth || cost > left {
			return false
		}
		left -= cost
		return true
	}
}

// repeatable reports whether r gives the same results without its effects.
func repeatable(r *ir.Region) bool {
	for op := range r.All() {
		if op.Kind == ir.HostCall && len(op.Results) > 0 || op.Kind == ir.Call && !repeatable(op.Callee().Body) {
			return false
		}
	}
	return true
}

func (l *loop) counters() []bool {
	return ir.Each(l.steps, func(step *array.Array) bool { return step != nil })
}

// withoutCounters marks the parts of the state that are needed, and do not follow from the trip's number.
func (l *loop) withoutCounters(needed []bool) []bool {
	kept := make([]bool, l.size)
	for i := range kept {
		kept[i] = needed[i] && l.steps[i] == nil
	}
	return kept
}

// inputsAt gives the body's inputs on a trip, from the kept parts of the state. The other parts are nil.
func (l *loop) inputsAt(trip *ir.Value, kept []bool, values []*ir.Value) []*ir.Value {
	state, _ := spread(values, kept)
	for i, step := range l.steps {
		if step != nil {
			state[i] = l.add(l.x[i], l.Mul(l.Convert(trip, step.DType), l.Constant(step)))
		}
	}
	return slices.Concat(state, l.captured())
}

// storing keeps the residuals of every trip.
func (l *loop) storing(kept []bool) ([]*ir.Value, reversal) {
	n := l.size
	stacks := l.stacks(l.trips, slices.Concat(l.residuals, only(l.x, kept)))
	final := l.While(slices.Concat(l.x[:n], one(l.index(0)), stacks), l.condition, func(p []*ir.Value) []*ir.Value {
		next, residuals := l.forward(l.IR(), slices.Concat(p[:n], l.captured()))
		return slices.Concat(next, one(l.Add(p[n], 1)), l.withRows(p[n+1:], p[n], slices.Concat(residuals, only(p, kept))))
	})
	l.markSummed(only(l.op.Results, kept), final[n+1+len(l.residuals):])
	return final[:n], func(cts []*ir.Value, sums *cotangents) {
		l.finish(sums, l.For(l.trips, l.start(cts, sums), func(i *ir.Value, adjoints []*ir.Value) []*ir.Value {
			trip := l.sub(l.index(l.trips-1), i)
			rows := l.rows(final[n+1:], trip)
			return l.retreat(adjoints, trip, l.inputsAt(trip, kept, rows[len(l.residuals):]), rows[:len(l.residuals)])
		}))
	}
}

// start gives the adjoints, which a backward loop carries: the cotangents of the
// state, the sums for the captures, and stacks for the operands of deferred products.
func (l *loop) start(cts []*ir.Value, sums *cotangents) []*ir.Value {
	captures := only(l.site.inputs[l.size:], l.summed())
	return slices.Concat(
		l.filled(only(cts, l.wanted), only(l.x, l.wanted)),
		l.filled(ir.Each(captures, sums.take), captures),
		l.stacks(l.trips, l.operands))
}

// retreat takes the adjoints back over one trip.
func (l *loop) retreat(adjoints []*ir.Value, trip *ir.Value, inputs, residuals []*ir.Value) []*ir.Value {
	seeds, summed := adjoints[:len(l.seeds)], l.summed()
	sums, stacks := spread(adjoints[len(seeds):], summed)
	grads, operands := l.backward(l.IR(), inputs, residuals, seeds, sums)
	changed := slices.Concat(l.wanted, summed)
	return slices.Concat(l.filled(only(grads, changed), only(l.x, changed)), l.withRows(stacks, trip, operands))
}

func (l *loop) finish(sums *cotangents, adjoints []*ir.Value) {
	grads, stacks := spread(adjoints, slices.Concat(l.wanted, l.summed()))
	sums.addAll(l.site.inputs, grads)
	sums.addProducts(l.products, l.site.inputs, stacks)
}

// stepsOf gives what a trip adds to each part of the state that is an integer counter, and nil for the others.
func stepsOf(loop *ir.Op) []*array.Array {
	steps := make([]*array.Array, len(loop.Args))
	for i, x := range loop.Args {
		if step := counted.Of(loop).Step(i); step != 0 && x.Rank() == 0 {
			steps[i] = array.ScalarBits(x.DType, uint64(step))
		}
	}
	return steps
}
