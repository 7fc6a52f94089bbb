package simplify

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/counted"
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
	case param.Rank() == 0 && counted.Of(loop).Step(i) != 0:
		return counts
	case param.DType.Is(array.Float) && addsTo(next, param, 4):
		return accumulates
	default:
		return varies
	}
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

// unrollable reports whether the trips are so few and light that they are better fused into one expression.
func unrollable(body *ir.Region, trips int64) bool {
	if trips == 0 || trips == 1 {
		return true
	}
	if trips == counted.Unknown || trips > maxUnrolledTrips || int(trips)*len(body.Ops) > maxUnrolledOps {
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
	loop := counted.Loop{Initial: args, Cond: cond, Body: oldBody, Bounds: func(v *ir.Value) (low, high int64) {
		return s.bounds(v).low, s.bounds(v).high
	}}
	count := loop.Count()

	assumed := assumptions{habits: make(map[*ir.Value]habit, len(args)), trips: counted.Unknown}
	if count != nil && all(cond.Ops, (*ir.Op).Speculable) {
		assumed.trips = count.Trips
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
	if count != nil && count.Low <= count.High {
		s.follow(loop, count, state)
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
func (s *simplifier) follow(loop counted.Loop, c *counted.Count, state []*ir.Value) {
	leader, start := state[c.Index], loop.Initial[c.Index]
	s.of(leader).bounds = interval{c.Low, c.High}
	for i, arg := range loop.Initial {
		knownDistance := arg == start || arg.Splat() != nil && start.Splat() != nil
		if i != c.Index && knownDistance && arg.Equal(start.Type) && loop.Step(i) == c.Step {
			state[i] = s.op(ir.Add, nil, leader, s.op(ir.Sub, nil, arg, start))
		}
	}
}
