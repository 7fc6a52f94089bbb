package arm64

import (
	"bytes"
	"slices"

	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/regalloc"
	"github.com/weft/weft/internal/run/abi"
)

// encoder writes one function.
type encoder struct {
	*Image
	*regalloc.Code
	pool, spillBase int
	far             bool  // the function is too long for conditional branches to span
	holdsFuel       bool  // in its register, as no other code runs meanwhile
	polls           []int // the sites of the branches that are taken when fuel runs out
}

// function writes the code, and reports whether all its branches reach.
func (e *encoder) function() (reached bool) {
	type reference struct{ site, label int }
	var references []reference
	labels := make([]int, e.Labels)
	e.label()
	e.polls = nil
	e.holdsFuel = !slices.ContainsFunc(e.Instrs, func(in mir.Instr) bool { return in.Op == mir.Call || in.Op == mir.Yield })
	if e.holdsFuel {
		e.access(loadInteger(8), fuel, word(abi.Fuel))
	}
	for i := range e.Steps {
		switch s := &e.Steps[i]; s.Kind {
		case regalloc.Exec:
			e.instruction(&e.Instrs[s.Instr], s)
		case regalloc.Move:
			e.move(s.Dst, s.Args[0])
		case regalloc.Top:
			e.align(16)
			fallthrough
		case regalloc.Label:
			labels[s.Label] = e.label()
		case regalloc.Jump:
			references = append(references, reference{e.here(), int(s.Label)})
			e.emit(jump)
		case regalloc.Branch:
			references = append(references, reference{e.branch(e.test(s)), int(s.Label)})
		}
	}
	if e.holdsFuel {
		e.access(storeInteger(8), fuel, word(abi.Fuel))
	}
	e.resume(abi.Link)

	reached = true
	for _, r := range references {
		reached = e.patch(r.site, labels[r.label]) && reached
	}
	for _, site := range e.polls {
		reached = e.patch(site, e.here()) && reached
		e.addressOf(temp, site+4)
		e.jumpTo(e.pause)
	}
	return reached
}

// branch emits a conditional branch, and returns the site to patch.
func (e *encoder) branch(instruction uint32) (site int) {
	if e.far {
		negation := uint32(cbz ^ cbnz)
		if instruction&^0xF == jumpIf {
			negation = 1
		}
		e.emit(instruction ^ negation | near(8))
		instruction = jump
	}
	e.emit(instruction)
	return e.here() - 4
}

// test emits a comparison, and returns the branch that is taken if it holds.
func (e *encoder) test(s *regalloc.Step) uint32 {
	a, b, relation := reg(s.Args[0].N), reg(s.Args[1].N), s.Cond.Relation
	switch {
	case relation >= mir.Any:
		if a != b {
			e.op(vand, scratch, a, b)
			a = scratch
		}
		e.op(umaxp|sized(4), scratch, a, a)
		e.op(fmovToX, temp, scratch, 0)
		return [...]uint32{cbnz, cbz}[relation-mir.Any] | uint32(temp)
	case s.Cond.B != 0:
		e.op(subsReg, zero, a, b)
	case s.Cond.Imm == 0 && relation <= mir.NotEqual:
		return [...]uint32{mir.Equal: cbz, mir.NotEqual: cbnz}[relation] | uint32(a)
	default:
		e.subtractTesting(zero, a, int(s.Cond.Imm))
	}
	return jumpIf | conditions[relation]
}

// subtractTesting sets dst to a - x, and the flags to match.
func (e *encoder) subtractTesting(dst, a reg, x int) {
	if instruction, ok := immediate(subsImm, x); ok {
		e.op(instruction, dst, a, 0)
		return
	}
	e.constant(temp, int64(x))
	e.op(subsReg, dst, a, temp)
}

// inFrame is the address of a slot or of the temporary space.
func (e *encoder) inFrame(l regalloc.Loc) place {
	if l.Place == regalloc.Temp {
		return word(abi.Temp)
	}
	return place{frame, e.spillBase + int(l.N)}
}

// fetch copies the value at src to a register.
func (e *encoder) fetch(dst reg, src regalloc.Loc) {
	switch isVector := src.Class == mir.Vector; {
	case src.Place == regalloc.Home:
		e.fetchFloating(dst, &e.Instrs[src.N])
	case src.Place == regalloc.Register && isVector:
		e.copyVector(dst, reg(src.N))
	case src.Place == regalloc.Register:
		e.op(orrReg, dst, zero, reg(src.N))
	case isVector:
		e.access(loadVector(VectorBytes), dst, e.inFrame(src))
	default:
		e.access(loadInteger(8), dst, e.inFrame(src))
	}
}

func (e *encoder) fetchFloating(dst reg, in *mir.Instr) {
	switch in.Op {
	case mir.Int:
		e.constant(dst, in.Imm)
	case mir.Word:
		e.access(loadInteger(8), dst, word(int(in.Imm)))
	default:
		e.fetchVector(dst, int(in.Imm))
	}
}

// fetchVector sets dst to the constant at an offset of the pool.
func (e *encoder) fetchVector(dst reg, pooled int) {
	isAll := func(b byte) bool { return bytes.Count(e.Pool[pooled:][:VectorBytes], []byte{b}) == VectorBytes }
	switch offset := e.pool + pooled; {
	case isAll(0):
		e.op(moviZeros, dst, 0, 0)
	case isAll(0xFF):
		e.op(moviOnes, dst, 0, 0)
	case fits(offset-e.here(), nearWidth):
		e.op(loadLiteral|near(offset-e.here()), dst, 0, 0)
	default:
		e.addressOf(temp, offset)
		e.access(loadVector(VectorBytes), dst, place{base: temp})
	}
}

// inRegister returns l's register, or else fetches it into spare.
func (e *encoder) inRegister(l regalloc.Loc, spare reg) reg {
	if l.Place == regalloc.Register {
		return reg(l.N)
	}
	e.fetch(spare, l)
	return spare
}

func (e *encoder) move(dst, src regalloc.Loc) {
	switch {
	case dst.Place == regalloc.Register:
		e.fetch(reg(dst.N), src)
	case dst.Class == mir.Vector:
		e.access(storeVector(VectorBytes), e.inRegister(src, scratch), e.inFrame(dst))
	default:
		e.access(storeInteger(8), e.inRegister(src, temp2), e.inFrame(dst))
	}
}

func (e *encoder) instruction(in *mir.Instr, s *regalloc.Step) {
	dst, a, b, c := reg(s.Dst.N), reg(s.Args[0].N), reg(s.Args[1].N), reg(s.Args[2].N)
	switch {
	case isAccess(in.Op) && in.Op.HasResult():
		e.memory(in, dst, a, b)
	case isAccess(in.Op):
		e.memory(in, c, a, b)
	case in.Op == mir.SetWord:
		e.access(storeInteger(8), a, word(int(in.Imm)))
	case in.Op == mir.Call:
		e.leave(abi.Link, func() { e.jumpTo(int(in.Imm)) })
	case in.Op == mir.Yield:
		e.yield(int(in.Imm))
	case in.Op == mir.Poll:
		e.poll(int(in.Imm))
	case in.Op == mir.VFMA:
		e.fma(in, dst, s.Args)
	case in.Op == mir.VDot:
		e.dot(in, dst, s.Args)
	case in.Class == mir.Vector:
		e.vector(in, dst, a, b, c)
	default:
		e.integer(in, dst, a, b, c)
	}
}

func (e *encoder) poll(cost int) {
	if !e.holdsFuel {
		e.access(loadInteger(8), fuel, word(abi.Fuel))
	}
	e.subtractTesting(fuel, fuel, cost)
	if !e.holdsFuel {
		e.access(storeInteger(8), fuel, word(abi.Fuel))
	}
	e.polls = append(e.polls, e.branch(jumpIf|ifNegative))
}
