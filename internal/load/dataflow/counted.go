package dataflow

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/counted"
)

// emitWhile emits a loop and returns its final state. If its trips can be counted it gets the plain
// form that differentiation and the optimiser know as a scan, and its counters end up known.
func (t *tracer) emitWhile(initial []*ir.Value, test, trip *ir.Region) (final []*ir.Value) {
	defer t.lengths.Suspend()() // The regions hide their padding already.
	defer func() { t.lengths.Carry(final, initial[:len(final)]) }()
	loop := counted.Loop{Initial: initial, Cond: test, Body: trip, Constant: t.known}
	trips := loop.Trips()
	if trips == counted.Unknown || trips > math.MaxInt32 || slices.ContainsFunc(test.Ops, (*ir.Op).HasEffects) {
		return t.Emit(ir.While, nil, initial, test, trip)
	}
	source := &ir.Func{NumValues: t.NumValues()}
	final = t.For(int(trips), initial, func(_ *ir.Value, state []*ir.Value) []*ir.Value {
		w := ir.NewRewriter(t.Builder, source, nil)
		captures := (&ir.Op{Regions: []*ir.Region{trip}}).Captures()
		w.Bind(captures, captures)
		return w.Inline(trip, state)
	})
	final = slices.Clone(final) // they are the loop's own results
	for i, x := range initial {
		if step := loop.Step(i); step != 0 && t.known(x) != nil {
			end := array.New(x.Type)
			setInt(end, 0, t.known(x).Int(0)+trips*step)
			final[i] = t.Constant(end)
		}
	}
	return final
}

// integer gives the one element of x, if it is a known signed integer.
func (t *tracer) integer(x *ir.Value) (int64, bool) {
	if x.Len() != 1 || !x.DType.Is(array.Signed) || x.DType.Size() < 4 || t.known(x) == nil {
		return 0, false
	}
	return t.known(x).Int(0), true
}
