package dataflow

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// emitWhile emits a loop and returns its final state. If its trips can be counted it gets the plain
// form that differentiation and the optimiser know as a scan, and its counters end up known.
func (t *tracer) emitWhile(initial []*ir.Value, test, trip *ir.Region) []*ir.Value {
	counters := make(map[*ir.Value]counter)
	for i, x := range initial {
		if c, ok := t.counterOf(x, trip.Params[i], trip.Results[i]); ok {
			counters[test.Params[i]] = c
		}
	}
	trips, counted := t.tripsWhile(test.Results[0], counters)
	if !counted || trips > math.MaxInt32 || slices.ContainsFunc(test.Ops, (*ir.Op).HasEffects) {
		return t.Emit(ir.While, nil, initial, test, trip)
	}
	source := &ir.Func{NumValues: t.NumValues()}
	final := t.For(int(trips), initial, func(_ *ir.Value, state []*ir.Value) []*ir.Value {
		w := ir.NewRewriter(t.Builder, source, nil)
		captures := (&ir.Op{Regions: []*ir.Region{trip}}).Captures()
		w.Bind(captures, captures)
		return w.Inline(trip, state)
	})
	final = slices.Clone(final) // they are the loop's own results
	for i, x := range initial {
		if c, ok := counters[test.Params[i]]; ok {
			end := array.New(x.Type)
			setInt(end, 0, c.start+trips*c.step)
			final[i] = t.Constant(end)
		}
	}
	return final
}

// counter is an integer that each trip adds a constant to.
type counter struct{ start, step int64 }

// mostCounted keeps the arithmetic on counters from overflowing.
const mostCounted = 1 << 31

// integer gives the one element of x, if it is a known signed integer.
func (t *tracer) integer(x *ir.Value) (int64, bool) {
	if x.Len() != 1 || !x.DType.Is(array.Signed) || x.DType.Size() < 4 || t.known(x) == nil {
		return 0, false
	}
	return t.known(x).Int(0), true
}

func unshaped(x *ir.Value) *ir.Value {
	for x.Is(ir.Reshape) {
		x = x.Op.Args[0]
	}
	return x
}

func (t *tracer) counterOf(initial, param, next *ir.Value) (counter, bool) {
	start, known := t.integer(initial)
	if next = unshaped(next); !known || !next.Is(ir.Add) || max(start, -start) >= mostCounted || start == math.MinInt64 {
		return counter{}, false
	}
	for side, arg := range next.Op.Args {
		if step, known := t.integer(next.Op.Args[1-side]); known && unshaped(arg) == param && step > 0 && step < mostCounted {
			return counter{start, step}, true
		}
	}
	return counter{}, false
}

// forever is the count of a condition that sets no limit.
const forever = math.MaxInt64

// tripsWhile counts the trips before pred is false, if it is made of upper limits on counters.
func (t *tracer) tripsWhile(pred *ir.Value, counters map[*ir.Value]counter) (int64, bool) {
	pred = unshaped(pred)
	if a := t.known(pred); a != nil {
		return a.Int(0) * forever, true
	}
	if pred.Is(ir.And) {
		left, leftCounted := t.tripsWhile(pred.Op.Args[0], counters)
		right, rightCounted := t.tripsWhile(pred.Op.Args[1], counters)
		return min(left, right), leftCounted && rightCounted
	}
	if !pred.Is(ir.Compare) {
		return 0, false
	}
	low, high, direction := pred.Op.Args[0], pred.Op.Args[1], pred.Op.Attr.(ir.Comparison).Direction
	if direction == ir.GT || direction == ir.GE {
		low, high = high, low
	}
	c, isCounter := counters[unshaped(low)]
	limit, known := t.integer(high)
	if !isCounter || !known || direction == ir.EQ || direction == ir.NE {
		return 0, false
	}
	if limit = min(max(limit, -mostCounted), math.MaxInt64/2); direction == ir.LE || direction == ir.GE {
		limit++
	}
	trips := max(limit-c.start+c.step-1, 0) / c.step
	_, most := low.DType.Limits()
	return trips, c.start+trips*c.step <= int64(most)
}
