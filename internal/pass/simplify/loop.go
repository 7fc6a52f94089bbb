package simplify

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The budget for unrolling a loop.
const (
	maxUnrolledTrips = 16
	maxUnrolledOps   = 640
)

// A habit is what every trip does to one value of a loop's state.
type habit uint8

const (
	varies      habit = iota
	stays             // it never changes
	counts            // a constant is added to this integer scalar
	accumulates       // floats are added to it
)

const unknownTrips = -1

// assumptions records what was known of a loop before its body was simplified.
type assumptions struct {
	habits map[*ir.Value]habit // by the body's parameter
	trips  int64
}

// revealedMore reports whether another round would know more about a loop.
func (r *round) revealedMore() bool {
	if len(r.loops) == 0 {
		return false
	}
	for op := range r.f.Body.All() {
		assumed, isLoop := r.loops[op]
		if !isLoop {
			continue
		}
		body := op.Regions[1]
		if unrollable(body, assumed.trips) {
			return true
		}
		for i, p := range body.Params {
			if now := habitOf(op, i); now != varies && now != assumed.habits[p] {
				return true
			}
		}
	}
	return false
}

func habitOf(loop *ir.Op, i int) habit {
	body := loop.Regions[1]
	param, next := body.Params[i], body.Results[i]
	switch {
	case next == param || next == loop.Args[i]:
		return stays
	case stepOf(body, i) != 0:
		return counts
	case param.DType.Is(array.Float) && addsTo(next, param, 4):
		return accumulates
	default:
		return varies
	}
}

// stepOf is the constant that a trip adds to an integer scalar of the state, and otherwise 0.
func stepOf(body *ir.Region, i int) int64 {
	if next := body.Results[i]; next.Is(ir.Add) && next.Rank() == 0 && next.DType.Is(array.Integer) {
		if at := slices.Index(next.Op.Args, body.Params[i]); at >= 0 {
			step, _ := integerOf(next.Op.Args[1-at])
			return step
		}
	}
	return 0
}

// addsTo reports whether term is a term of the sum, at most depth ops down.
func addsTo(sum, term *ir.Value, depth int) bool {
	switch {
	case sum == term || depth == 0:
		return sum == term
	case sum.Is(ir.Add):
		return addsTo(sum.Op.Args[0], term, depth-1) || addsTo(sum.Op.Args[1], term, depth-1)
	default:
		return sum.Is(ir.Scatter) && sums(sum.Op) && addsTo(sum.Op.Args[0], term, depth-1)
	}
}

// counter is a value of the state that climbs, without overflow, until the loop ends.
type counter struct {
	index  int
	step   int64
	bounds interval // inside the body; empty if that never runs
	trips  int64
}

// findCounter looks for a counter that test, the condition's result or a conjunct of it, holds below a limit.
func (s *simplifier) findCounter(test *ir.Value, cond, oldBody *ir.Region, args []*ir.Value, depth int) *counter {
	if test.Is(ir.And) && depth < 3 {
		for _, conjunct := range test.Op.Args {
			if c := s.findCounter(conjunct, cond, oldBody, args, depth+1); c != nil {
				c.trips = unknownTrips
				return c
			}
		}
	}
	if !test.Is(ir.Compare) {
		return nil
	}
	direction, x, limit := test.Op.Attr.(ir.Comparison).Direction, test.Op.Args[0], test.Op.Args[1]
	if direction == ir.GT || direction == ir.GE {
		x, limit = limit, x
	}
	i := slices.Index(cond.Params, x)
	if i < 0 || direction == ir.EQ || direction == ir.NE {
		return nil
	}
	start, end, step := s.bounds(args[i]), s.bounds(limit), stepOf(oldBody, i)
	if step <= 0 || x.DType == array.Uint64 && (start == unbounded || end == unbounded) || end.high == unbounded.low {
		return nil
	}
	c := &counter{index: i, step: step, bounds: interval{start.low, end.high}, trips: unknownTrips}
	if direction == ir.LT || direction == ir.GT {
		c.bounds.high--
	}
	if c.bounds.high > anyOf(x.DType).high-step {
		return nil
	}
	switch {
	case c.bounds.high < c.bounds.low:
		c.trips = 0
	case start.low == start.high && end.low == end.high && c.bounds.magnitude() < 1<<61:
		c.trips = (c.bounds.high-c.bounds.low)/step + 1
		c.bounds.high = c.bounds.low + (c.trips-1)*step
	}
	return c
}

// unrollable reports whether the trips are so few and light that they are better fused into one expression.
func unrollable(body *ir.Region, trips int64) bool {
	if trips == 0 || trips == 1 {
		return true
	}
	if trips == unknownTrips || trips > maxUnrolledTrips || int(trips)*len(body.Ops) > maxUnrolledOps {
		return false
	}
	return all(body.Ops, func(op *ir.Op) bool {
		isCheapView := op.Kind.Has(ir.View) && op.Kind != ir.Gather
		return isCheapView || op.Kind.Elementwise() || op.Kind == ir.Constant || op.Kind == ir.Iota || op.Kind == ir.Bitcast
	})
}

// while builds a loop with the same state as op. What no longer needs to be state is left unused, for sweep.
func (s *simplifier) while(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	oldCond, oldBody := op.Regions[0], op.Regions[1]
	habits := make([]habit, len(args))
	for i := range habits {
		habits[i] = habitOf(op, i)
	}
	s.open(loopScope)
	cond := s.close(r.Inline(oldCond, s.assume(s.params(oldCond), habits, args)))
	count := s.findCounter(cond.Results[0], cond, oldBody, args, 0)

	assumed := assumptions{habits: make(map[*ir.Value]habit, len(args)), trips: unknownTrips}
	switch {
	case !all(cond.Ops, (*ir.Op).Speculable):
	case isSplatOf(cond.Results[0], 0):
		assumed.trips = 0
	case count != nil:
		assumed.trips = count.trips
	}
	if unrollable(oldBody, assumed.trips) {
		for range assumed.trips {
			args = r.Inline(oldBody, args)
		}
		return args
	}

	s.open(loopScope)
	params := s.params(oldBody)
	state := s.assume(slices.Clone(params), habits, args)
	if count != nil && count.bounds.low <= count.bounds.high {
		s.follow(count, state, oldBody, args)
	}
	next := r.Inline(oldBody, state)
	for i, habit := range habits {
		assumed.habits[params[i]] = habit
		if habit == stays {
			next[i] = params[i]
		}
	}
	results := s.emit(ir.While, nil, args, cond, s.close(next))
	if len(results) > 0 {
		s.loops[results[0].Op] = assumed
	}
	if count == nil {
		return results // Using args instead could make a loop that never ends look dead.
	}
	return s.assume(slices.Clone(results), habits, args)
}

// assume applies habits to state, the values that args have become after some trips.
func (s *simplifier) assume(state []*ir.Value, habits []habit, args []*ir.Value) []*ir.Value {
	for i, habit := range habits {
		switch habit {
		case stays:
			state[i] = args[i]
		case accumulates:
			s.of(state[i]).noMinusZero = s.of(args[i]).noMinusZero
		}
	}
	return state
}

// follow bounds the counter in a body's state, and computes from it the others that keep in step with it.
func (s *simplifier) follow(c *counter, state []*ir.Value, oldBody *ir.Region, args []*ir.Value) {
	leader, start := state[c.index], args[c.index]
	s.of(leader).bounds = c.bounds
	for i, arg := range args {
		if i != c.index && arg.Equal(start.Type) && stepOf(oldBody, i) == c.step && (arg == start || arg.Splat() != nil && start.Splat() != nil) {
			state[i] = s.op(ir.Add, nil, leader, s.op(ir.Sub, nil, arg, start))
		}
	}
}
