package mir

import "slices"

// Unbounded is the trip count of a loop that may run for any time.
const Unbounded = -1

// unpolledLimit is the most instructions that a loop may run without polling.
const unpolledLimit = 1 << 18

func (b *Builder) openBlock(c *Control, parent *Block, inLoop bool) *Block {
	b.current = &Block{Owner: c, parent: parent, depth: parent.depth + 1, inLoop: inLoop, open: true}
	return b.current
}

func (b *Builder) closeControl(op Op, c *Control, cost int) []Value {
	c.Blocks[0].open, c.Blocks[1].open = false, false
	b.current = c.Blocks[0].parent
	c.Self = b.Emit(Instr{Op: op, Control: c})
	b.current.cost += cost
	for i, v := range c.Blocks[0].Yields {
		c.Results = append(c.Results, b.define(Instr{Op: Result, Class: b.Instrs[v].Class, Imm: int64(i), Control: c}, b.current))
	}
	return c.Results
}

// If is a branch. A side that is nil does nothing.
func (b *Builder) If(cond Cond, then, otherwise func() []Value) []Value {
	c, parent := &Control{Cond: cond}, b.current
	for i, side := range []func() []Value{then, otherwise} {
		c.Blocks[i] = b.openBlock(c, parent, false)
		if side != nil {
			c.Blocks[i].Yields = side()
		}
		c.Blocks[i].open = false
	}
	return b.closeControl(If, c, max(c.Blocks[0].cost, c.Blocks[1].cost))
}

// When runs body if cond holds.
func (b *Builder) When(cond Cond, body func()) {
	b.If(cond, func() []Value { body(); return nil }, nil)
}

// Loop runs head, which says whether to go on and gives the results if not, and
// then body, which gives the next state. Unless trips bounds it to a short time, the loop polls.
func (b *Builder) Loop(init []Value, trips int, head func(state []Value) (Cond, []Value), body func() []Value) []Value {
	c, parent := &Control{Init: init}, b.current
	c.Blocks[0] = b.openBlock(c, parent, true)
	for i, v := range init {
		c.Params = append(c.Params, b.define(Instr{Op: Param, Class: b.Instrs[v].Class, Imm: int64(i), Control: c}, b.current))
	}
	c.Cond, c.Blocks[0].Yields = head(slices.Clip(c.Params))
	c.Blocks[1] = b.openBlock(c, parent, true)
	c.Blocks[1].Yields = body()

	cost := c.Blocks[0].cost + c.Blocks[1].cost + 2
	if trips != Unbounded && trips <= unpolledLimit/cost {
		return b.closeControl(Loop, c, cost*trips)
	}
	b.place(Instr{Op: Poll, Imm: int64(min(cost, unpolledLimit*8))}, c.Blocks[0])
	return b.closeControl(Loop, c, 0)
}

// Span is the values of a counter: From, From+Step and so on, below To. There are at most Trips.
type Span struct {
	From, To    Value
	Step, Trips int
	NotEmpty    bool // a promise that saves a test
}

// Count is the span from 0 up to n.
func (b *Builder) Count(n, step int) Span {
	return Span{From: b.Int(0), To: b.Int(n), Step: step, Trips: (n + step - 1) / step}
}

// For runs body over a span, and returns the last state.
func (b *Builder) For(s Span, init []Value, body func(i Value, state []Value) []Value) []Value {
	from, knownFrom := b.Known(s.From)
	to, knownTo := b.Known(s.To)
	if knownFrom && knownTo {
		s.Trips, s.NotEmpty = (to-from+s.Step-1)/s.Step, true
	}
	if s.Trips <= 0 {
		return init
	}
	loop := func() []Value {
		if s.Trips == 1 {
			return body(s.From, init)
		}
		var next []Value
		return b.Loop(append(slices.Clip(init), s.From), s.Trips, func(params []Value) (Cond, []Value) {
			i := params[len(init)]
			state := slices.Clip(body(i, params[:len(init):len(init)]))
			// The counter is not shared with the body's arithmetic, so that it can be stepped in place.
			next = append(state, b.Emit(Instr{Op: Add, Args: [3]Value{i}, Imm: int64(s.Step)}))
			return b.Test(next[len(init)], Less, s.To), state
		}, func() []Value { return next })
	}
	if s.NotEmpty {
		return loop()
	}
	return b.If(b.Test(s.From, Less, s.To), loop, func() []Value { return init })
}

// Each is For without state.
func (b *Builder) Each(s Span, body func(i Value)) {
	b.For(s, nil, func(i Value, _ []Value) []Value { body(i); return nil })
}

// Charge burns the fuel for the current block so far, which then counts as free.
func (b *Builder) Charge() {
	b.Emit(Instr{Op: Poll, Imm: int64(min(b.current.cost, unpolledLimit*8))})
	b.current.cost = 0
}
