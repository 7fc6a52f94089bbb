package regalloc

import (
	"slices"

	"github.com/weft/weft/internal/machine/mir"
)

const none = -1

// holders says which value each register of each class holds.
type holders [2][32]mir.Value

type allocator struct {
	*liveness
	machine *Machine
	holder  holders
	where   []int8 // by value: its register, or none
	hint    []int8 // by value: the register that would save a move
	spilled []bool // by value: whether it needs its slot
	pinned  [2]uint32

	at     int32 // the position being allocated
	loop   *span // the innermost around it
	steps  []Step
	labels int32
}

func (a *allocator) class(v mir.Value) mir.Class { return a.Instrs[v].Class }

// memory is where v is when it has no register. Until assignSlots, a slot is named by its value.
func (a *allocator) memory(v mir.Value) Loc {
	if a.Instrs[v].Op.IsFloating() {
		return Loc{Home, a.class(v), int32(v)}
	}
	return Loc{Slot, a.class(v), int32(v)}
}

func (a *allocator) locate(v mir.Value) Loc {
	if a.where[v] == none {
		return a.memory(v)
	}
	return Loc{Register, a.class(v), int32(a.where[v])}
}

func (a *allocator) assign(v mir.Value, r int8) {
	a.holder[a.class(v)][r], a.where[v] = v, r
}

func (a *allocator) release(v mir.Value) {
	if r := a.where[v]; r != none {
		a.holder[a.class(v)][r], a.where[v] = 0, none
	}
}

func (a *allocator) evict(v mir.Value) {
	a.spilled[v] = true
	a.release(v)
}

// expire frees the registers of values that are not needed beyond a position.
func (a *allocator) expire(position int32) {
	for class := range a.holder {
		for _, v := range a.holder[class] {
			if v != 0 && a.end[v] <= position {
				a.release(v)
			}
		}
	}
}

func (a *allocator) restore(state holders) {
	for class := range a.holder {
		for _, v := range a.holder[class] {
			a.where[v] = none
		}
	}
	a.holder = state
	for class := range state {
		for r, v := range state[class] {
			if v != 0 {
				a.where[v] = int8(r)
			}
		}
	}
}

// vacant returns a free register, preferring the hinted one, or none.
func (a *allocator) vacant(class mir.Class, hint int8) int8 {
	if hint != none && a.holder[class][hint] == 0 {
		return hint
	}
	for _, r := range a.machine.Registers[class] {
		if a.holder[class][r] == 0 {
			return int8(r)
		}
	}
	return none
}

// distance estimates how soon v is needed again.
func (a *allocator) distance(v mir.Value) int32 {
	const outsideLoop = 1 << 24
	next := a.usesAfter(v, a.at)
	if len(next) > 0 && (a.loop == nil || next[0].position <= a.loop.end) {
		return next[0].position - a.at
	}
	if a.loop != nil {
		if again := a.usesAfter(v, a.loop.start); len(again) > len(next) {
			return a.loop.end - a.at + again[0].position - a.loop.start
		}
	}
	if len(next) > 0 {
		return outsideLoop + next[0].position - a.at
	}
	return 2 * outsideLoop
}

// obtain returns a free register, evicting a value if it must.
func (a *allocator) obtain(class mir.Class, hint int8) int8 {
	if r := a.vacant(class, hint); r != none {
		return r
	}
	best, furthest := int8(none), int32(-1)
	for _, r := range a.machine.Registers[class] {
		if a.pinned[class]&(1<<r) != 0 {
			continue
		}
		v := a.holder[class][r]
		d := a.distance(v)
		if a.spilled[v] || a.Instrs[v].Op.IsFloating() {
			d *= 2 // it costs no further store
		}
		if d > furthest {
			best, furthest = int8(r), d
		}
	}
	a.evict(a.holder[class][best])
	return best
}

func (a *allocator) move(dst, src Loc) {
	if dst != src {
		a.steps = append(a.steps, Step{Kind: Move, Dst: dst, Args: [3]Loc{src}})
	}
}

// operands brings args into registers, but for at most one vector if mayReadMemory.
func (a *allocator) operands(args [3]mir.Value, mayReadMemory bool) (locs [3]Loc) {
	for _, v := range args {
		if v != 0 && a.where[v] != none {
			a.pinned[a.class(v)] |= 1 << a.where[v]
		}
	}
	for i, v := range slices.Backward(args[:]) {
		if v == 0 {
			continue
		}
		class := a.class(v)
		if a.where[v] == none {
			if mayReadMemory && class == mir.Vector && !slices.Contains(args[:i], v) && !a.worthLoading(v) {
				locs[i], mayReadMemory = a.memory(v), false
				continue
			}
			a.assign(v, a.obtain(class, a.hint[v]))
			a.move(a.locate(v), a.memory(v))
			a.pinned[class] |= 1 << a.where[v]
		}
		locs[i] = a.locate(v)
	}
	a.pinned = [2]uint32{}
	return locs
}

// worthLoading reports whether a vector that could be read from memory is better off in a register.
func (a *allocator) worthLoading(v mir.Value) bool {
	const soon = 8
	return a.end[v] > a.at && a.vacant(mir.Vector, none) != none && a.distance(v) <= soon
}

// defineIn records that v has just been computed into register r.
func (a *allocator) defineIn(v mir.Value, r int8) {
	a.assign(v, r)
	a.steps = append(a.steps, Step{Kind: spillIfNeeded, Dst: a.memory(v), Args: [3]Loc{a.locate(v)}})
}

func (a *allocator) block(b *mir.Block) {
	for _, v := range b.Code {
		a.at++
		switch in := &a.Instrs[v]; in.Op {
		case mir.If:
			a.branch(in.Control)
		case mir.Loop:
			a.repeat(in.Control)
		default:
			a.instruction(v, in)
		}
	}
	a.at++
}

func (a *allocator) instruction(v mir.Value, in *mir.Instr) {
	if in.Op == mir.Call || in.Op == mir.Yield {
		for class := range a.holder {
			for _, held := range a.holder[class] {
				a.evict(held)
			}
		}
	}
	step := Step{Kind: Exec, Instr: v, Args: a.operands(in.Args, a.machine.ReadsMemory(in.Op))}
	keepsFactors := (in.Op == mir.VFMA || in.Op == mir.VDot) && a.machine.KeepsFactors != nil && a.machine.KeepsFactors(in)
	for _, arg := range in.Args {
		if keepsFactors && arg != in.Args[2] && a.where[arg] != none {
			a.pinned[mir.Vector] |= 1 << a.where[arg]
		} else if a.end[arg] <= a.at {
			a.release(arg)
		}
	}
	if !in.Op.HasResult() {
		a.steps = append(a.steps, step)
		return
	}
	r := a.obtain(in.Class, a.preferred(v, in, step.Args))
	a.pinned[mir.Vector] = 0
	for _, arg := range in.Args {
		if a.end[arg] <= a.at {
			a.release(arg)
		}
	}
	step.Dst = Loc{Register, in.Class, int32(r)}
	a.steps = append(a.steps, step)
	a.defineIn(v, r)
}

// preferred is the best register for v: the hinted one, or that of an operand
// that has just died. A multiply-add overwrites an operand, and at best its addend.
func (a *allocator) preferred(v mir.Value, in *mir.Instr, args [3]Loc) int8 {
	isFree := func(l Loc) bool { return l.Place == Register && l.Class == in.Class && a.holder[l.Class][l.N] == 0 }
	hinted := Loc{Register, in.Class, int32(a.hint[v])}
	overwrites := in.Op == mir.VFMA || in.Op == mir.VDot && in.Args[2] != 0
	if a.hint[v] != none && isFree(hinted) && (!overwrites || slices.Contains(args[:], hinted)) {
		return a.hint[v]
	}
	for _, i := range [3]int{2, 0, 1} {
		if isFree(args[i]) {
			return int8(args[i].N)
		}
	}
	return a.hint[v]
}
