package vectorize

import (
	"math"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

// StepsWithin emits the number of steps that a variable with a limit takes, given the limit's length and the values of the nest's Lead.
func StepsWithin(b *mir.Builder, v *kir.Atom, length mir.Value, lead func(*kir.Atom) mir.Value) mir.Value {
	for _, m := range v.Limit.Maps {
		length = b.Imm(mir.Add, b.Imm(mir.Mul, length, m.Scale), m.Offset+m.Divisor-1)
		if m.Skip != 0 {
			length = b.Op(mir.Sub, length, b.Imm(mir.Mul, lead(m.Lead), m.Skip))
		}
		if m.Offset < 0 || m.Skip != 0 {
			length = b.Imm(mir.Max, length, 0)
		}
		length = b.Quotient(length, m.Divisor, math.MaxInt)
	}
	return b.Imm(mir.Min, length, v.Steps())
}

// readLengths loads the lengths of the nest's limits once, ahead of its loops.
func (e *Emitter) readLengths() {
	for _, v := range e.Nest.Atoms {
		if v.Limit == nil || e.lengths[v.Limit.Length] != 0 {
			continue
		}
		if n := v.Limit.Length; n.Op == kir.Load && n.Index.IsConst() && e.Nest.Used[n.ID] {
			e.lengths[n] = e.Load(4, e.Address(n.Buffer, n.Index))
		}
	}
}

// Steps is the number of steps that v takes.
func (e *Emitter) Steps(v *kir.Atom) mir.Value {
	if v.Limit == nil {
		return e.Int(v.Steps())
	}
	length, found := e.lengths[v.Limit.Length]
	if !found {
		length = e.Integer(v.Limit.Length)
	}
	return StepsWithin(e.Builder, v, length, e.atom)
}

// WholeSteps is the part of a span in which a whole Step fits, and the place where that part ends.
func (e *Emitter) WholeSteps(s mir.Span) (whole mir.Span, end mir.Value) {
	steps := e.Quotient(e.Imm(mir.Max, e.Op(mir.Sub, s.To, s.From), 0), s.Step, (s.Trips+1)*s.Step)
	s.To, s.NotEmpty = e.Op(mir.Add, s.From, e.Imm(mir.Mul, steps, s.Step)), false
	return s, s.To
}

// acrossOpen is Across for a variable whose limit is not Sparse. After the whole groups come groups of tail lanes.
// If the limit is exact, single steps follow those. Otherwise the last of them has idle lanes, which read zeros.
func (e *Emitter) acrossOpen(v *kir.Atom, r Range, lanes, tail int, state []mir.Value, body Step) []mir.Value {
	if lanes < v.Steps() {
		tail = arith.GCD(lanes, tail)
	}
	from, end := r.From, e.End(v, r)
	groups := func(lanes int, masked bool) func(mir.Value, []mir.Value) []mir.Value {
		return func(first mir.Value, state []mir.Value) []mir.Value {
			return e.group(v, first, lanes, masked, state, body)
		}
	}
	whole := func(lanes, most int) {
		var span mir.Span
		span, from = e.WholeSteps(mir.Span{From: from, To: end, Step: lanes, Trips: most / lanes})
		state = e.For(span, state, groups(lanes, false))
	}
	most := min(r.Length, v.Steps())
	if lanes > tail && lanes <= most {
		whole(lanes, most)
		most = lanes
	}
	if v.Is(kir.Exact) {
		whole(tail, most)
		return e.For(mir.Span{From: from, To: end, Step: 1, Trips: tail - 1}, state, groups(1, false))
	}
	rest := v.Steps() % tail
	last := v.Steps() - rest
	state = e.For(mir.Span{From: from, To: e.Imm(mir.Min, end, last), Step: tail, Trips: most / tail}, state, groups(tail, true))
	if rest == 0 {
		return state
	}
	return e.If(e.Test(e.Imm(mir.Max, from, last), mir.Less, end),
		func() []mir.Value { return groups(rest, true)(e.Int(last), state) }, func() []mir.Value { return state })
}

// cleared zeroes the lanes of loaded floats that lie past the limit. Garbage may be subnormal, which is very slow to multiply.
func (e *Emitter) cleared(t kir.Type, v Value) Value {
	if e.live.Regs == nil || v.Uniform || !t.IsFloat() {
		return v
	}
	return e.apply(mir.VAnd, intLane(v.Wide), v, e.resize(e.live, v.Wide))
}

// isGuarding reports whether some lanes may lie past a Guarded limit. Loads then gather, with no offset in those lanes.
func (e *Emitter) isGuarding() bool { return e.live.Regs != nil && e.across.Var.Is(kir.Guarded) }
