package autodiff

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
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
	trips int            // or unknownTrips
	steps []*array.Array // for each part of the state that is a counter, what a trip adds
}

const unknownTrips = -1

func pullLoop(s *site) ([]*ir.Value, reversal) {
	l := &loop{site: s, size: len(s.op.Args), body: s.closed(s.op.Regions[1]), steps: stepsOf(s.op.Regions[1])}
	l.trips = tripsOf(s.op, l.steps)
	if l.trips == unknownTrips && s.op.CrossesLanes() { // Going back, lanes with different counts would meet on different trips.
		s.refuse("it reduces across lanes, and its number of trips is not a constant: use forward mode")
	}
	if l.trips == 0 {
		l.trips = unknownTrips // there is no stack of no rows to read from
	}
	l.joint = s.join(l.body, slices.Concat(s.wanted, s.active[l.size:]), s.wanted, l.size, l.worthDeferring())
	if l.trips != unknownTrips {
		atHand := slices.Concat(l.counters(), ir.Repeat(true, len(s.captured())))
		kept := l.withoutCounters(l.store(l.whenCheap(atHand, true)))
		perTrip := bytesOf(l.residuals) + bytesOf(only(s.x, kept))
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
		if l.trips == unknownTrips || !worth || cost > left {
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
			state[i] = l.add(l.x[i], l.mul(l.Convert(trip, step.DType), l.Constant(step)))
		}
	}
	return slices.Concat(state, l.captured())
}

// storing keeps the residuals of every trip.
func (l *loop) storing(kept []bool) ([]*ir.Value, reversal) {
	n := l.size
	stacks := l.stacks(l.trips, slices.Concat(l.residuals, only(l.x, kept)))
	final := l.While(slices.Concat(l.x[:n], one(l.index(0)), stacks), l.condition, func(p []*ir.Value) []*ir.Value {
		next, residuals := l.forward(l.Builder, slices.Concat(p[:n], l.captured()))
		return slices.Concat(next, one(l.plus(p[n], 1)), l.withRows(p[n+1:], p[n], slices.Concat(residuals, only(p, kept))))
	})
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
	grads, operands := l.backward(l.Builder, inputs, residuals, seeds, sums)
	changed := slices.Concat(l.wanted, summed)
	return slices.Concat(l.filled(only(grads, changed), only(l.x, changed)), l.withRows(stacks, trip, operands))
}

func (l *loop) finish(sums *cotangents, adjoints []*ir.Value) {
	grads, stacks := spread(adjoints, slices.Concat(l.wanted, l.summed()))
	sums.addAll(l.site.inputs, grads)
	sums.addProducts(l.products, l.site.inputs, stacks)
}

// stepsOf finds the integer scalars of the state to which each trip adds a constant.
func stepsOf(body *ir.Region) []*array.Array {
	steps := make([]*array.Array, len(body.Params))
	for i, next := range body.Results {
		if next.Is(ir.Add) && next.Rank() == 0 && next.DType.Is(array.Integer) {
			if at := slices.Index(next.Op.Args, body.Params[i]); at >= 0 {
				steps[i] = next.Op.Args[1-at].Literal()
			}
		}
	}
	return steps
}

// tripsOf counts the trips of a loop that takes a counter from one constant to another.
func tripsOf(loop *ir.Op, steps []*array.Array) int {
	cond := loop.Regions[0]
	if !cond.Results[0].Is(ir.Compare) {
		return unknownTrips
	}
	test := cond.Results[0].Op
	side := slices.IndexFunc(test.Args, func(v *ir.Value) bool { return slices.Contains(cond.Params, v) })
	if side < 0 {
		return unknownTrips
	}
	i, limit := test.Args[side].Index, test.Args[1-side].Splat()
	if steps[i] == nil || limit == nil || !isFill(loop.Args[i]) {
		return unknownTrips
	}
	direction, start, step := test.Attr.(ir.Comparison).Direction, loop.Args[i].Splat().Float(0), steps[i].Float(0)
	distance, rises := limit.Float(0)-start, (direction == ir.LT || direction == ir.LE) == (side == 0)
	trips := math.Ceil(distance / step)
	switch {
	case direction == ir.EQ || step == 0, direction == ir.NE && (trips < 0 || trips*step != distance), direction != ir.NE && rises != (step > 0):
		return unknownTrips
	case direction == ir.LE || direction == ir.GE:
		trips = math.Floor(distance/step) + 1
	}
	// The counter must not wrap around, and all this arithmetic must be exact.
	const exact = 1 << 50
	least, most := limit.DType.Limits()
	end := start + max(trips, 0)*step
	if trips > math.MaxInt32 || min(start, end) < max(float64(least), -exact) || max(start, end) > min(float64(most), exact) {
		return unknownTrips
	}
	return int(max(trips, 0))
}
