package vectorize

import (
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

// Range is a part of a variable's steps: Length of them, from a multiple of Length.
// The last part of all may be shorter, but none is empty.
type Range struct {
	From   mir.Value
	Length int
}

// All is the range of all of v's steps.
func (e *Emitter) All(v *kir.Atom) Range { return Range{e.Int(0), v.Steps()} }

// End is the step after the last of r that must run.
func (e *Emitter) End(v *kir.Atom, r Range) mir.Value {
	end := e.Imm(mir.Add, r.From, r.Length)
	if v.Steps()%r.Length != 0 {
		end = e.Imm(mir.Min, end, v.Steps())
	}
	if v.Limit != nil {
		end = e.Op(mir.Min, end, e.Steps(v))
	}
	return end
}

// A Step is the body of a loop that carries registers.
type Step func(state []mir.Value) []mir.Value

// Stateless is a Step that carries nothing.
func Stateless(body func()) Step {
	return func([]mir.Value) []mir.Value { body(); return nil }
}

// Over loops over a range of v, one step at a time.
func (e *Emitter) Over(v *kir.Atom, r Range, init []mir.Value, body Step) []mir.Value {
	span := mir.Span{From: r.From, To: e.End(v, r), Step: 1, Trips: r.Length, NotEmpty: v.Limit == nil}
	if loads := e.transposable(v, r.Length); loads != nil {
		span, init = e.overBlocks(v, span, loads, init, body)
	}
	return e.For(span, init, func(i mir.Value, state []mir.Value) []mir.Value {
		e.Scope(func() {
			e.Bind(v, i)
			state = body(state)
		})
		return state
	})
}

// OverAll nests loops over all steps of vars.
func (e *Emitter) OverAll(vars []*kir.Atom, init []mir.Value, body Step) []mir.Value {
	if len(vars) == 0 {
		return body(init)
	}
	return e.Over(vars[0], e.All(vars[0]), init, func(state []mir.Value) []mir.Value { return e.OverAll(vars[1:], state, body) })
}

// Across loops over a range of v with lanes running along it, that many at a time,
// and fewer at the very end. Unless the range is all of v, lanes divides its length, or else
// that length divides the steps of v, which has no limit.
func (e *Emitter) Across(v *kir.Atom, r Range, lanes int, init []mir.Value, body Step) []mir.Value {
	return e.AcrossBy(v, r, lanes, e.perRegister(false), init, body)
}

// group runs body for that many lanes along v. If they are masked, some may lie past its limit.
func (e *Emitter) group(v *kir.Atom, first mir.Value, lanes int, masked bool, state []mir.Value, body Step) []mir.Value {
	e.Scope(func() {
		e.Bind(v, first)
		e.lanes, e.across = lanes, e.On(v)
		below := func() Value { return e.apply(mir.VLt, mir.I32, e.Positions(), e.Repeat(e.Steps(v), false)) }
		if masked {
			e.live = below()
		}
		if v.Limit != nil && e.hasWhile { // a lane past the limit holds garbage, on which a loop may never end
			e.active = below()
		}
		state = body(state)
	})
	return state
}

// AcrossBy is Across with the number of lanes by which it nears a limit.
func (e *Emitter) AcrossBy(v *kir.Atom, r Range, lanes, tailLanes int, init []mir.Value, body Step) []mir.Value {
	if v.IsOpen() {
		return e.acrossOpen(v, r, lanes, tailLanes, init, body)
	}
	group := func(first mir.Value, lanes int, state []mir.Value) []mir.Value {
		return e.group(v, first, lanes, false, state, body)
	}
	if rest := r.Length % lanes; rest > 0 && r.Length < v.Steps() { // Each range has a tail of its own.
		tail := e.Imm(mir.Add, r.From, r.Length-rest)
		span := mir.Span{From: r.From, To: tail, Step: lanes, Trips: r.Length / lanes, NotEmpty: r.Length > rest}
		return group(tail, rest, e.For(span, init, func(i mir.Value, state []mir.Value) []mir.Value { return group(i, lanes, state) }))
	}
	end, rest := e.End(v, r), v.Steps()%lanes
	whole := v.Steps() - rest
	span := mir.Span{From: r.From, To: end, Step: lanes, Trips: min(r.Length, whole) / lanes, NotEmpty: v.Limit == nil}
	if rest > 0 {
		span.To, span.NotEmpty = e.Imm(mir.Min, end, whole), span.NotEmpty && whole%r.Length != 0
	}
	state := e.For(span, init, func(i mir.Value, state []mir.Value) []mir.Value { return group(i, lanes, state) })
	if rest == 0 {
		return state
	}
	tail := func() []mir.Value { return group(e.Int(whole), rest, state) }
	if known, ok := e.Known(end); ok && known > whole {
		return tail()
	}
	return e.If(e.Test(end, mir.NotLess, e.Int(whole+1)), tail, func() []mir.Value { return state })
}

// Lanes is the number of lanes being computed.
func (e *Emitter) Lanes() int { return e.lanes }

// WithLanes runs body as if there were only so many lanes. It must Supply all that depends on which they are.
func (e *Emitter) WithLanes(lanes int, body func()) {
	e.Scope(func() {
		e.lanes = lanes
		body()
	})
}

// Current is the value of v; in the first lane, if lanes run along it.
func (e *Emitter) Current(v *kir.Atom) mir.Value { return e.atom(v) }

// Positions is the value, as an I32, of the variable that lanes run along.
func (e *Emitter) Positions() Value {
	return e.apply(mir.VAdd, mir.I32, e.Repeat(e.atom(e.across.Var), false), e.laneSteps(1, false))
}
