package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

// Run emits a branch or a loop, and supplies its results.
func (e *Emitter) Run(c *kir.Control) {
	for _, n := range e.captures(c) {
		e.Eval(n)
	}
	results := e.used(c.Results)
	var values []Value
	switch {
	case c.Kind == kir.Reduce:
		values = []Value{e.reduce(c)}
	case c.Kind == kir.Fold:
		values = e.fold(c, results)
	case c.Kind == kir.While && e.across.Node(c.Cond):
		values = e.divergentLoop(c, results)
	case c.Kind == kir.While:
		values = e.uniformLoop(c, results)
	case e.across.Node(c.Cond):
		values = e.divergentBranch(c, results)
	default:
		side := func(nodes []*kir.Node) func() []mir.Value {
			return func() (regs []mir.Value) {
				e.Scope(func() { regs = e.evalAs(results, nodes) })
				return regs
			}
		}
		values = e.takeAs(results, e.If(e.holds(c.Cond), side(c.Next), side(c.Else)))
	}
	for i, n := range results {
		e.Supply(n, values[i])
	}
}

// holds tests a Bool that is the same in all lanes.
func (e *Emitter) holds(n *kir.Node) mir.Cond {
	mask, inverted := e.test(n)
	if inverted {
		return e.Any(mask).Not()
	}
	return e.Any(mask)
}

func (e *Emitter) used(nodes []*kir.Node) []*kir.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *kir.Node) bool { return !e.Nest.Used[n.ID] })
}

// evalAs evaluates the source of each of some parameters or results, in that one's form.
func (e *Emitter) evalAs(numbered, sources []*kir.Node) (regs []mir.Value) {
	for _, n := range numbered {
		regs = e.flatten(regs, e.Eval(sources[n.Bits]), e.formOf(n))
	}
	return regs
}

func (e *Emitter) takeAs(nodes []*kir.Node, regs []mir.Value) []Value {
	values := make([]Value, len(nodes))
	for i, n := range nodes {
		values[i] = e.take(&regs, e.formOf(n))
	}
	return values
}

// supplyAll binds nodes to the registers at the front of regs, and returns the others.
func (e *Emitter) supplyAll(nodes []*kir.Node, regs []mir.Value) []mir.Value {
	for _, n := range nodes {
		e.Supply(n, e.take(&regs, e.formOf(n)))
	}
	return regs
}

// trip emits the body of a loop whose parameters are bound, and returns their next values.
func (e *Emitter) trip(c *kir.Control, params []*kir.Node) []mir.Value {
	next := e.evalAs(params, c.Next)
	e.stores(c.Stores)
	return next
}

func (e *Emitter) fold(c *kir.Control, results []*kir.Node) (values []Value) {
	params := e.used(c.Params)
	last := e.OverAll(c.Vars, e.evalAs(params, c.Init), func(state []mir.Value) (next []mir.Value) {
		e.Scope(func() {
			e.supplyAll(params, state)
			next = e.trip(c, params)
		})
		return next
	})
	e.Scope(func() {
		e.supplyAll(params, last)
		values = e.takeAs(results, e.evalAs(results, c.Params))
	})
	return values
}

func (e *Emitter) uniformLoop(c *kir.Control, results []*kir.Node) (values []Value) {
	params := e.used(c.Params)
	init := e.evalAs(params, c.Init)
	e.Scope(func() {
		values = e.takeAs(results, e.Loop(init, mir.Unbounded, func(state []mir.Value) (mir.Cond, []mir.Value) {
			e.supplyAll(params, state)
			return e.holds(c.Cond), e.evalAs(results, c.Params)
		}, func() []mir.Value { return e.trip(c, params) }))
	})
	return values
}

// divergentLoop runs until its last lane is done. A lane that is done computes on,
// unseen, but for the results, which it keeps. A parameter that is the same in all
// running lanes stays uniform, and then its result is carried beside it.
func (e *Emitter) divergentLoop(c *kir.Control, results []*kir.Node) (values []Value) {
	params, maskForm := e.used(c.Params), form{wide: e.wideMasks}
	beside := slices.DeleteFunc(slices.Clone(results), func(r *kir.Node) bool { return e.across.Node(c.Params[r.Bits]) })
	// Lanes that ran on would gather from all over memory.
	holdAll := e.gathers(c, e.across)
	init := e.flatten(slices.Concat(e.evalAs(params, c.Init), e.evalAs(beside, c.Init)), e.within(e.ones()), maskForm)

	head := func(state []mir.Value) (mir.Cond, []mir.Value) {
		state = e.supplyAll(beside, e.supplyAll(params, state))
		running, op := e.take(&state, maskForm), mir.VAnd
		e.active = running // the condition may hold a loop, which a lane that is done might never leave
		mask, inverted := e.test(c.Cond)
		if inverted {
			op = mir.VAndNot
		}
		e.active = e.logic(op, running, mask)
		sources := slices.Clone(c.Params)
		for _, r := range beside {
			sources[r.Bits] = r
		}
		return e.Any(e.active), e.evalAs(results, sources)
	}
	body := func() (next []mir.Value) {
		for _, n := range slices.Concat(params, beside) {
			value := e.Eval(c.Next[n.Bits])
			if e.across.Node(n) && (holdAll || e.Nest.Used[c.Results[n.Bits].ID]) {
				value = e.choose(n.Type, e.active, value, e.Eval(n))
			}
			next = e.flatten(next, value, e.formOf(n))
		}
		return e.flatten(next, e.active, maskForm)
	}
	e.Scope(func() { values = e.takeAs(results, e.Loop(init, mir.Unbounded, head, body)) })
	return values
}

// divergentBranch runs each side if some lane takes it. A side that is cheap runs regardless.
func (e *Emitter) divergentBranch(c *kir.Control, results []*kir.Node) []Value {
	cond := e.Eval(c.Cond)
	masks := [2]Value{cond, e.logic(mir.VXor, cond, e.ones())}
	sides, order := [2][]*kir.Node{c.Next, c.Else}, [2]int{0, 1}
	if e.isCheap(c, c.Else) {
		order = [2]int{1, 0}
	}
	var merged []mir.Value
	for _, r := range results {
		merged = e.flatten(merged, e.constant(e.isWide(r.Type), 0), e.formOf(r))
	}
	for k, side := range order {
		merge := func() (regs []mir.Value) {
			for i, old := range e.takeAs(results, merged) {
				value := e.Eval(sides[side][results[i].Bits])
				if k > 0 {
					value = e.choose(results[i].Type, masks[side], value, old)
				}
				regs = e.flatten(regs, value, e.formOf(results[i]))
			}
			return regs
		}
		if e.isCheap(c, sides[side]) {
			merged = merge()
			continue
		}
		taking := e.within(masks[side])
		merged = e.If(e.Any(taking), func() (regs []mir.Value) {
			e.Scope(func() { e.active = taking; regs = merge() })
			return regs
		}, func() []mir.Value { return merged })
	}
	return e.takeAs(results, merged)
}
