package vectorize

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/machine/mir"
)

// Value is a node's value in all lanes. A Bool is a mask, with lanes of either width.
type Value struct {
	Regs    []mir.Value
	Wide    bool // lanes have 64 bits
	Uniform bool // one register holds the one value, repeated
}

var laneTypes = [...]mir.Lane{kir.Bool: mir.I32, kir.I32: mir.I32, kir.I64: mir.I64, kir.F32: mir.F32, kir.F64: mir.F64}

// LaneOf is the type of the lanes that hold values of type t.
func LaneOf(t kir.Type) mir.Lane { return laneTypes[t] }

func laneSize(wide bool) int {
	if wide {
		return 8
	}
	return 4
}

func intLane(wide bool) mir.Lane {
	if wide {
		return mir.I64
	}
	return mir.I32
}

func (e *Emitter) perRegister(wide bool) int { return e.VectorBytes / laneSize(wide) }

func (e *Emitter) registers(wide bool) int {
	return (e.lanes + e.perRegister(wide) - 1) / e.perRegister(wide)
}

// lanesIn is the number of lanes in register i of a value.
func (e *Emitter) lanesIn(i int, wide bool) int {
	return min(e.perRegister(wide), e.lanes-i*e.perRegister(wide))
}

// isWide reports the width in which values of type t cross loops and branches.
func (e *Emitter) isWide(t kir.Type) bool { return t.Bits() == 64 || t == kir.Bool && e.wideMasks }

func uniform(r mir.Value, wide bool) Value {
	return Value{Regs: []mir.Value{r}, Wide: wide, Uniform: true}
}

func (e *Emitter) constant(wide bool, bits uint64) Value {
	return uniform(e.Splat(laneSize(wide), bits), wide)
}

func (e *Emitter) ones() Value { return e.constant(false, math.MaxUint64) }

// Reg is register i of v.
func (v Value) Reg(i int) mir.Value {
	if v.Uniform {
		return v.Regs[0]
	}
	return v.Regs[i]
}

// build makes a value that differs by lane, register by register.
func (e *Emitter) build(wide bool, register func(i int) mir.Value) Value {
	v := Value{Regs: make([]mir.Value, e.registers(wide)), Wide: wide}
	for i := range v.Regs {
		v.Regs[i] = register(i)
	}
	return v
}

// like makes a value that is uniform if all of args are.
func (e *Emitter) like(args []Value, wide bool, register func(i int) mir.Value) Value {
	if slices.ContainsFunc(args, func(v Value) bool { return !v.Uniform }) {
		return e.build(wide, register)
	}
	return uniform(register(0), wide)
}

// apply emits an op on values whose lanes are as wide as its own.
func (e *Emitter) apply(op mir.Op, lane mir.Lane, args ...Value) Value {
	return e.applyImm(op, lane, 0, args...)
}

func (e *Emitter) applyImm(op mir.Op, lane mir.Lane, imm int, args ...Value) Value {
	return e.like(args, lane.Size() == 8, func(i int) mir.Value {
		in := mir.Instr{Op: op, Lane: lane, Imm: int64(imm)}
		for k, arg := range args {
			in.Args[k] = arg.Reg(i)
		}
		return e.Pure(in)
	})
}

// widen applies an instruction that makes 64-bit lanes of the low half of a register.
func (e *Emitter) widen(x Value, in mir.Instr) Value {
	return e.like([]Value{x}, true, func(i int) mir.Value {
		in.Args[0] = x.Reg(i / 2)
		if i%2 == 1 {
			in.Args[0] = e.Vec(mir.VHigh, mir.I32, in.Args[0])
		}
		return e.Pure(in)
	})
}

// narrow applies an instruction that fills the low half of a register from 64-bit lanes.
func (e *Emitter) narrow(x Value, in mir.Instr) Value {
	half := func(i int) mir.Value {
		in.Args[0] = x.Reg(i)
		return e.Pure(in)
	}
	return e.like([]Value{x}, false, func(i int) mir.Value {
		if !x.Uniform && 2*i+1 == len(x.Regs) {
			return half(2 * i)
		}
		return e.Vec(mir.VJoin, mir.I32, half(2*i), half(2*i+1))
	})
}

func (e *Emitter) convert(x Value, from, to mir.Lane) Value {
	in := mir.Instr{Op: mir.VConvert, From: from, Lane: to}
	switch {
	case from.Size() < to.Size():
		return e.widen(x, in)
	case from.Size() > to.Size():
		return e.narrow(x, in)
	}
	return e.like([]Value{x}, x.Wide, func(i int) mir.Value {
		in.Args[0] = x.Reg(i)
		return e.Pure(in)
	})
}

// resize gives a mask lanes of another width. Other values have the right one already.
func (e *Emitter) resize(mask Value, wide bool) Value {
	if mask.Uniform || mask.Wide == wide {
		mask.Wide = wide
		return mask
	}
	return e.convert(mask, intLane(mask.Wide), intLane(wide))
}

// logic emits a bitwise op on masks.
func (e *Emitter) logic(op mir.Op, x, y Value) Value {
	wide := x.Wide
	if x.Uniform {
		wide = y.Wide
	}
	return e.apply(op, intLane(wide), e.resize(x, wide), e.resize(y, wide))
}

// choose is mask ? x : y.
func (e *Emitter) choose(t kir.Type, mask, x, y Value) Value {
	wide := t.Bits() == 64 || t == kir.Bool && mask.Wide
	return e.apply(mir.VSelect, intLane(wide), e.resize(mask, wide), e.resize(x, wide), e.resize(y, wide))
}

// firstLanes is a register's mask of its first n lanes.
func (e *Emitter) firstLanes(n int, wide bool) mir.Value {
	return e.VConst(laneSize(wide), func(i int) uint64 {
		if i < n {
			return math.MaxUint64
		}
		return 0
	})
}

// Any tests whether a mask is set in some lane.
func (e *Emitter) Any(mask Value) mir.Cond {
	last := len(mask.Regs) - 1
	all := mask.Regs[last]
	if n := e.lanesIn(last, mask.Wide); !mask.Uniform && n < e.perRegister(mask.Wide) {
		all = e.Vec(mir.VAnd, mir.I32, all, e.firstLanes(n, mask.Wide))
	}
	for _, r := range mask.Regs[:last] {
		all = e.Vec(mir.VOr, mir.I32, all, r)
	}
	return mir.Cond{Relation: mir.Any, A: all, B: all}
}

// within joins a mask with that of the active lanes.
func (e *Emitter) within(mask Value) Value {
	if e.active.Regs == nil {
		return mask
	}
	return e.logic(mir.VAnd, mask, e.active)
}

// form is the layout of a value that crosses a loop's or a branch's edge.
type form struct{ wide, uniform bool }

func (e *Emitter) formOf(n *kir.Node) form { return form{e.isWide(n.Type), !e.across.Node(n)} }

// flatten appends the registers of v, in a form.
func (e *Emitter) flatten(regs []mir.Value, v Value, f form) []mir.Value {
	v = e.resize(v, f.wide)
	if f.uniform {
		return append(regs, v.Regs[0])
	}
	for i := range e.registers(f.wide) {
		regs = append(regs, v.Reg(i))
	}
	return regs
}

// take undoes flatten, for the value at the front of *regs.
func (e *Emitter) take(regs *[]mir.Value, f form) Value {
	n := 1
	if !f.uniform {
		n = e.registers(f.wide)
	}
	v := Value{Regs: (*regs)[:n:n], Wide: f.wide, Uniform: f.uniform}
	*regs = (*regs)[n:]
	return v
}
