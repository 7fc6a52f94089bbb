package autodiff

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/counted"
)

// A schedule places the checkpoints of a loop of any length in a fixed number of slots.
//
// Write the number of a trip in base B. Its level is the number of zeros that it
// ends in, and the state before that trip goes to the slot for that level and the
// last digit that is not zero. So once the loop has reached trip t, the slots hold
// every trip that is t with one digit lowered and the later ones cleared.
//
// To go back from t to t-1, restart from t - B^level, which is among those, and run
// forward to t-1, storing by the same rule. Mostly the level is 0 and nothing runs.
// Each level repeats the loop at most once, so n trips cost under n·log_B(n) more.
// Trips past the top level share one slot, and restart from the beginning.
type schedule struct{ digitBits, levels int }

const (
	// reachBits covers the 16 million trips after which restarts begin.
	reachBits = 24
	// maxOpenDigitBits limits the slots that a loop clears although it may end at once.
	maxOpenDigitBits = 4
)

// slots counts those for trip 0, the levels and the top.
func (c schedule) slots() int { return c.levels*(1<<c.digitBits-1) + 2 }

// plan picks the schedule with the fewest levels that has room for the state, or else the smallest.
func plan(trips int, stateBytes, budget float64) (c schedule, slots int) {
	span, fewest := reachBits, reachBits/maxOpenDigitBits
	if trips != counted.Unknown {
		span, fewest = min(bits.Len(uint(trips)), reachBits), 1
	}
	for levels := fewest; ; levels++ {
		c.digitBits = (span + levels - 1) / levels
		c.levels = (span + c.digitBits - 1) / c.digitBits
		slots = c.slots()
		if trips != counted.Unknown {
			slots = min(slots, trips) // no trip has a slot past its own number
		}
		if c.digitBits == 1 || float64(slots)*stateBytes <= budget {
			return c, slots
		}
	}
}

// place gives the Int32 level of a trip, and the digit that it has there.
func (c schedule) place(d deriver, trip *ir.Value) (level, digit *ir.Value) {
	top := 1 << (c.levels * c.digitBits)
	low := d.Apply(ir.Or, d.Convert(d.Apply(ir.And, trip, d.like(trip, float64(top-1))), array.Int32), d.index(top))
	trailingZeros := d.sub(d.index(31), d.Apply(ir.LeadingZeros, d.Apply(ir.And, low, d.Neg(low))))
	level = d.Div(trailingZeros, d.index(c.digitBits))
	return level, d.Apply(ir.And, d.Apply(ir.ShiftRightLogical, low, d.Mul(level, float64(c.digitBits))), d.index(1<<c.digitBits-1))
}

func (c schedule) slot(d deriver, trip *ir.Value) *ir.Value {
	level, digit := c.place(d, trip)
	return d.Where(d.Ne(trip, 0), d.add(d.Mul(level, d.index(1<<c.digitBits-1)), digit), 0)
}

// restart gives the last trip before this one that has a checkpoint.
func (c schedule) restart(d deriver, trip *ir.Value) *ir.Value {
	level, _ := c.place(d, trip)
	distance := d.Apply(ir.ShiftLeft, d.index(1), d.Mul(level, float64(c.digitBits)))
	return d.Where(d.Lt(level, float64(c.levels)), d.sub(trip, d.Convert(distance, trip.DType)), 0)
}

// checkpointing keeps some of the states, and computes the others again.
func (l *loop) checkpointing() ([]*ir.Value, reversal) {
	n, body := l.size, l.body.Body
	kept := l.closure(l.store(func(*ir.Op) bool { return true }))
	c, slots := plan(l.trips, l.bytesPerLane(kept), l.budget)
	zero := l.index(0)
	if l.trips == counted.Unknown {
		zero = l.Scalar(array.Int64, 0)
	}
	final := l.While(slices.Concat(l.x[:n], one(zero), l.stacks(slots, only(l.x, kept))), l.condition, func(p []*ir.Value) []*ir.Value {
		stored := l.withRows(p[n+1:], c.slot(l.deriver, p[n]), only(p, kept))
		next := ir.NewRewriter(l.IR(), l.body, nil).Inline(body, slices.Concat(p[:n], l.captured()))
		return slices.Concat(next, one(l.Add(p[n], 1)), stored)
	})
	trips, checkpoints := final[n], final[n+1:]
	k := len(checkpoints)
	l.markSummed(only(l.op.Results, kept), checkpoints)

	// advance runs from a checkpoint up to a trip. It gives the state there, and then the new checkpoints.
	advance := func(from, to *ir.Value, checkpoints []*ir.Value) []*ir.Value {
		state := l.rows(checkpoints, c.slot(l.deriver, from))
		return l.While(slices.Concat(one(from), state, checkpoints),
			func(p []*ir.Value) *ir.Value { return l.Compare(ir.LT, p[0], to) },
			func(p []*ir.Value) []*ir.Value {
				next := part{f: l.body, outputs: only(body.Results, kept)}.emit(l.IR(), body.Params, l.inputsAt(p[0], kept, p[1:1+k]))
				trip := l.Add(p[0], 1)
				return slices.Concat(one(trip), next, l.withRows(p[1+k:], c.slot(l.deriver, trip), next))
			})[1:]
	}
	return final[:n], func(cts []*ir.Value, sums *cotangents) {
		l.finish(sums, l.While(slices.Concat(one(trips), checkpoints, l.start(cts, sums)),
			func(p []*ir.Value) *ir.Value { return l.Gt(p[0], 0) },
			func(p []*ir.Value) []*ir.Value {
				trip := l.Add(p[0], -1)
				var reached []*ir.Value
				if k > 0 {
					reached = advance(c.restart(l.deriver, p[0]), trip, p[1:1+k])
				}
				return slices.Concat(one(trip), reached[k:], l.retreat(p[1+k:], trip, l.inputsAt(trip, kept, reached[:k]), nil))
			})[1+k:])
	}
}

// closure marks the needed parts of the state, and those that it takes to compute them.
func (l *loop) closure(needed []bool) []bool {
	kept := l.withoutCounters(needed)
	for {
		outputs := slices.Concat(only(l.body.Body.Results, kept), only(l.body.Body.Params, kept))
		uses, _ := part{f: l.body, outputs: outputs}.needs(nil)
		more := l.withoutCounters(uses.of(l.body.Body.Params))
		if slices.Equal(more, kept) {
			return kept
		}
		kept = more
	}
}
