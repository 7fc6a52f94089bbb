package vectorize

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

func (e *Emitter) reduce(c *kir.Control) Value {
	if e.across.Var == nil {
		if choice := e.chooseWithin(c); choice.Var != nil {
			return e.reduceAcross(c, choice)
		}
	}
	f := e.formOf(c.Results[0])
	last := e.OverAll(c.Vars, e.flatten(nil, e.Eval(c.Init[0]), f), func(state []mir.Value) []mir.Value {
		e.prefetchRows(c)
		return e.flatten(nil, e.accumulate(c, e.take(&state, f)), f)
	})
	return e.take(&last, f)
}

// prefetchRows asks for the lines that a Reduce will soon need, where it goes down
// the columns of a large array. Hardware does not foresee jumps from row to row.
func (e *Emitter) prefetchRows(c *kir.Control) {
	const rowsAhead = 4
	if len(c.Vars) == 0 || e.across.Var == nil {
		return
	}
	for _, n := range e.inside(c) {
		if n.Op != kir.Load || n.Index.Scale(e.across.Var) != 1 || !e.isBound(n.Index) {
			continue
		}
		size := e.Nest.Buffers[n.Buffer].Size
		stride := n.Index.Scale(c.Vars[len(c.Vars)-1]) * size
		if low, high := n.Index.Range(); (high-low)*size >= e.cpu.PrefetchColumns && stride > e.lanes*size {
			for offset := 0; offset < e.lanes*size; offset += array.Alignment {
				e.Access(mir.Instr{Op: mir.Prefetch}, e.Address(n.Buffer, n.Index).Plus(rowsAhead*stride+offset))
			}
		}
	}
}

// accumulate combines a running total with the term at the current values of the variables.
func (e *Emitter) accumulate(c *kir.Control, total Value) Value {
	isProduct := c.Term.Op == kir.Mul && c.Term.Type.IsFloat() || c.Term.Op == kir.LaneDot
	if !isProduct || !isSum(c) {
		return e.combine(c, total, e.Eval(c.Term))
	}
	for _, n := range Summands(c.Term) {
		total = e.AddTo(total, n)
	}
	return total
}

// Summands takes apart a chain of multiply-adds, the innermost first. Each multiply-add stands for its product alone.
func Summands(n *kir.Node) []*kir.Node {
	switch {
	case isZero(n):
		return nil
	case n.Op == kir.FMA, n.Op == kir.LaneDot:
		return append(Summands(n.Args[2]), n)
	}
	return []*kir.Node{n}
}

func isZero(n *kir.Node) bool { return n.Op == kir.Const && n.Bits == 0 }

// Operands lists what AddTo evaluates for a summand.
func Operands(summand *kir.Node) []*kir.Node {
	if summand.Op == kir.FMA || summand.Op == kir.LaneDot || summand.Op == kir.Mul && summand.Type.IsFloat() {
		return summand.Args[:2]
	}
	return []*kir.Node{summand}
}

// AddTo adds one of the Summands to a total.
func (e *Emitter) AddTo(total Value, summand *kir.Node) Value {
	lane, operands := LaneOf(summand.Type), Operands(summand)
	switch {
	case len(operands) == 1:
		return e.apply(mir.VAdd, lane, total, e.Eval(summand))
	case summand.Op == kir.LaneDot:
		return e.applyImm(mir.VDot, lane, int(summand.Bits), e.Eval(operands[0]), e.Eval(operands[1]), total)
	}
	return e.apply(mir.VFMA, lane, e.Eval(operands[0]), e.Eval(operands[1]), total)
}

func isSum(c *kir.Control) bool {
	combiner := c.Next[0]
	return combiner.Op == kir.Add && slices.Contains(combiner.Operands(), c.Params[0]) && slices.Contains(combiner.Operands(), c.Params[1])
}

func (e *Emitter) combine(c *kir.Control, x, y Value) (result Value) {
	e.Scope(func() {
		e.Supply(c.Params[0], x)
		e.Supply(c.Params[1], y)
		result = e.resize(e.Eval(c.Next[0]), e.isWide(c.Term.Type))
	})
	return result
}

// reduceAcross runs lanes along one of the Reduce's own variables, and at the end combines them.
func (e *Emitter) reduceAcross(c *kir.Control, choice Choice) (result Value) {
	wide := e.isWide(c.Term.Type)
	per := e.perRegister(wide)
	totals := slices.Repeat(e.Eval(c.Init[0]).Regs, (min(choice.Lanes, choice.Var.Steps())+per-1)/per)
	others := slices.DeleteFunc(slices.Clone(c.Vars), func(v *kir.Atom) bool { return v == choice.Var })
	step := func(state []mir.Value) []mir.Value {
		next := e.flatten(nil, e.accumulate(c, Value{Regs: state[:e.registers(wide)], Wide: wide}), form{wide: wide})
		if e.live.Regs != nil { // which also leaves out the lanes past the variable's last step
			for i, mask := range e.resize(e.live, wide).Regs {
				next[i] = e.Vec(mir.VSelect, intLane(wide), mask, next[i], state[i])
			}
		} else if last := len(next) - 1; e.lanesIn(last, wide) < per {
			next[last] = e.Vec(mir.VSelect, intLane(wide), e.firstLanes(e.lanesIn(last, wide), wide), next[last], state[last])
		}
		return append(next, state[len(next):]...)
	}
	totals = e.OverAll(others, totals, func(state []mir.Value) []mir.Value {
		return e.Across(choice.Var, e.All(choice.Var), choice.Lanes, state, step)
	})

	e.Scope(func() {
		e.lanes = per
		pair := func(x, y mir.Value) mir.Value {
			return e.combine(c, Value{Regs: []mir.Value{x}, Wide: wide}, Value{Regs: []mir.Value{y}, Wide: wide}).Regs[0]
		}
		for len(totals) > 1 {
			totals = append(slices.Clip(totals[2:]), pair(totals[0], totals[1]))
		}
		total := totals[0]
		for bytes := e.VectorBytes / 2; bytes >= laneSize(wide); bytes /= 2 {
			total = pair(total, e.VecImm(mir.VSwap, mir.I32, bytes, total))
		}
		result = uniform(total, wide)
	})
	return result
}
