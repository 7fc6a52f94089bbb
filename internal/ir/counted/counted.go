// Package counted is the analysis of counted loops. It finds a While's induction variables, the one
// that the condition holds within a limit, and the number of trips.
package counted

import (
	"cmp"
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Unknown is the number of trips of a loop that cannot be counted.
const Unknown = -1

// Loop is a While, or the parts of one that is being built.
type Loop struct {
	Initial    []*ir.Value
	Cond, Body *ir.Region
	// Constant, unless nil, gives the element of a value that is known, or nil. The default sees constants and their broadcasts.
	Constant func(*ir.Value) *array.Array
	// Bounds, unless nil, gives the least and the greatest value of an integer. The default is a constant, or else its type's range.
	// For a Uint64 that may be 2⁶³ or more, the least is negative.
	Bounds func(*ir.Value) (low, high int64)
}

// Of returns the Loop that a While is.
func Of(while *ir.Op) Loop {
	return Loop{Initial: while.Args, Cond: while.Regions[0], Body: while.Regions[1]}
}

// Count describes a loop that is sure to end, since a counter reaches its limit without wrapping around.
type Count struct {
	// Index is the counter's position in the state, or -1 if the condition is always false.
	Index int
	Step  int64
	// Low and High bound the counter within the body. Low is above High if the body never runs.
	Low, High int64
	// Trips is the exact number, or Unknown.
	Trips int64
}

// Step is the constant that each trip adds to an integer of the state, and 0 for any other part of the state.
func (l Loop) Step(i int) int64 {
	param, next := l.Body.Params[i], unshaped(l.Body.Results[i])
	if param.Len() != 1 || !param.DType.Is(array.Integer) || !next.Is(ir.Add) && !next.Is(ir.Sub) {
		return 0
	}
	for side, operand := range next.Op.Args {
		other := l.constant(next.Op.Args[1-side])
		switch {
		case other == nil || unshaped(operand) != param:
		case next.Is(ir.Add):
			return other.Int(0)
		case side == 0:
			return -other.Int(0)
		}
	}
	return 0
}

// Count finds the counter that ends the loop, or returns nil if there is none.
func (l Loop) Count() *Count {
	const mostNesting = 8 // of conjunctions, which may share their operands
	return l.countWhile(l.Cond.Results[0], mostNesting)
}

// Trips is the exact number of trips, or Unknown.
func (l Loop) Trips() int64 {
	if c := l.Count(); c != nil {
		return c.Trips
	}
	return Unknown
}

// countWhile is Count for a loop that runs while pred holds.
func (l Loop) countWhile(pred *ir.Value, depth int) *Count {
	pred = unshaped(pred)
	if known := l.constant(pred); known != nil && known.Int(0) == 0 {
		return &Count{Index: -1, Low: 1, High: 0}
	}
	if pred.Is(ir.And) && depth > 0 {
		return l.countBoth(pred.Op.Args[0], pred.Op.Args[1], depth-1)
	}
	if !pred.Is(ir.Compare) {
		return nil
	}
	x, y, direction := pred.Op.Args[0], pred.Op.Args[1], pred.Op.Attr.(ir.Comparison).Direction
	return cmp.Or(l.countTo(x, direction, y), l.countTo(y, direction.Mirrored(), x))
}

// countBoth is countWhile for a conjunction, which ends with the first of its operands to fail.
func (l Loop) countBoth(p, q *ir.Value, depth int) *Count {
	first, second := l.countWhile(p, depth), l.countWhile(q, depth)
	switch {
	case l.isTrue(p):
		return second
	case l.isTrue(q):
		return first
	case first != nil && second != nil && first.Trips != Unknown && second.Trips != Unknown:
		if second.Trips < first.Trips {
			return second
		}
		return first
	}
	c := cmp.Or(first, second)
	if c != nil && c.Trips != 0 {
		c.Trips = Unknown
	}
	return c
}

// countTo is countWhile for the comparison of a counter with a limit.
func (l Loop) countTo(counter *ir.Value, direction ir.Direction, limit *ir.Value) *Count {
	i := slices.Index(l.Cond.Params, unshaped(counter))
	if i < 0 {
		return nil
	}
	step := l.Step(i)
	if step == 0 || step == math.MinInt64 {
		return nil
	}
	start, end, room := l.bounds(l.Initial[i]), l.bounds(limit), rangeOf(counter.DType)
	if room.low == 0 && min(start.low, end.low) < 0 {
		return nil
	}
	var c *Count
	if step > 0 {
		c = climb(start, step, direction, end, room.high)
	} else if c = climb(start.flipped(), -step, direction.Mirrored(), end.flipped(), ^room.low); c != nil {
		c.Low, c.High = ^c.High, ^c.Low
	}
	if c != nil {
		c.Index, c.Step = i, step
	}
	return c
}

// climb counts for a positive step. It returns nil if the counter might pass most, the greatest value of its type.
func climb(start interval, step int64, direction ir.Direction, end interval, most int64) *Count {
	exact := start.low == start.high && end.low == end.high
	if direction == ir.NE && exact && start.low <= end.low && uint64(end.low-start.low)%uint64(step) == 0 {
		direction = ir.LT // The counter hits the limit.
	}
	if direction != ir.LT && direction != ir.LE {
		return nil
	}
	if start.low > end.high || start.low == end.high && direction == ir.LT {
		return &Count{Low: 1, High: 0}
	}
	c := &Count{Low: start.low, High: end.high, Trips: Unknown}
	if direction == ir.LT {
		c.High--
	}
	if exact {
		steps := uint64(c.High-c.Low) / uint64(step)
		c.High = c.Low + int64(steps)*step
		c.Trips = int64(min(steps, math.MaxInt64-1)) + 1
	}
	if c.High > most-step {
		return nil
	}
	return c
}

// interval is an inclusive range of integers.
type interval struct{ low, high int64 }

// flipped maps each x to -x-1, which reverses the order of all int64s without overflow.
func (i interval) flipped() interval { return interval{^i.high, ^i.low} }

// rangeOf is the range of an integer type, as far as an int64 reaches.
func rangeOf(dtype array.DType) interval {
	least, most := dtype.Limits()
	return interval{least, int64(min(most, math.MaxInt64))}
}

func (l Loop) bounds(v *ir.Value) interval {
	if l.Bounds != nil {
		low, high := l.Bounds(v)
		return interval{low, high}
	}
	if known := l.constant(v); known != nil {
		return interval{known.Int(0), known.Int(0)}
	}
	if v.DType == array.Uint64 {
		return interval{math.MinInt64, math.MaxInt64}
	}
	return rangeOf(v.DType)
}

func (l Loop) constant(v *ir.Value) *array.Array {
	if l.Constant != nil {
		return l.Constant(v)
	}
	return v.Splat()
}

func (l Loop) isTrue(pred *ir.Value) bool {
	known := l.constant(pred)
	return known != nil && known.Int(0) != 0
}

// unshaped sees through the reshapes that importers put around a single element.
func unshaped(v *ir.Value) *ir.Value {
	for v.Is(ir.Reshape) {
		v = v.Op.Args[0]
	}
	return v
}
