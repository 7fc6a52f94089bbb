package amd64

import (
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/regalloc"
	"github.com/weft/weft/internal/run/abi"
)

// encoder writes one function.
type encoder struct {
	*Image
	*regalloc.Code
	vectors                vectorEncoder
	pool, spillBase, pause int
	polls                  []int // the sites of the jumps that are taken when fuel runs out
}

// vectorEncoder writes what depends on the width of vectors. An encoder is the one for 256 bits.
type vectorEncoder interface {
	loadVector(dst uint8, src operand)
	storeVector(dst, src operand)
	testMasks(a uint8, b operand)
	toInteger(in *mir.Instr, dst, a uint8)
	vector(in *mir.Instr, dst uint8, args [3]operand)
	access(in *mir.Instr, dst uint8, at operand, args [3]operand)
	leave()
}

// add writes the function after its constants.
func (e *encoder) add(spillBase, vectorBytes int) (entry, frameBytes int) {
	e.align(vectorBytes)
	e.pool, e.spillBase = len(e.code), (spillBase+vectorBytes-1)&^(vectorBytes-1)
	e.bytes(e.Pool...)
	e.align(64) // instructions and data do not share a cache line
	entry = len(e.code)
	e.function()
	return entry, e.spillBase + e.SpillBytes
}

func (e *encoder) function() {
	type reference struct{ site, label int }
	var references []reference
	labels := make([]int, e.Labels)
	for i := range e.Steps {
		switch s := &e.Steps[i]; s.Kind {
		case regalloc.Exec:
			e.instruction(&e.Instrs[s.Instr], s)
		case regalloc.Move:
			e.move(s.Dst, s.Args[0])
		case regalloc.Top:
			e.align(32)
			fallthrough
		case regalloc.Label:
			labels[s.Label] = len(e.code)
		case regalloc.Jump:
			references = append(references, reference{e.jump(always, 0), int(s.Label)})
		case regalloc.Branch:
			e.test(s)
			references = append(references, reference{e.jump(conditions[s.Cond.Relation], 0), int(s.Label)})
		}
	}
	e.vectors.leave()
	e.op(4, indirectJump, 4, word(abi.Link))
	for _, r := range references {
		e.patch(r.site, labels[r.label])
	}
	for _, site := range e.polls {
		e.patch(site, len(e.code))
		e.op(8, lea, rax, here(site+4))
		e.jump(always, e.pause)
	}
}

func (e *encoder) test(s *regalloc.Step) {
	a, b := uint8(s.Args[0].N), e.operand(s.Args[1])
	switch {
	case s.Cond.Relation >= mir.Any:
		e.vectors.testMasks(a, b)
	case s.Cond.B == 0:
		e.arithmeticImm(cmpN, reg(a), int(s.Cond.Imm))
	default:
		e.op(8, cmp, a, b)
	}
}

// operand is the register or memory at l, which is no integer constant.
func (e *encoder) operand(l regalloc.Loc) operand {
	switch l.Place {
	case regalloc.Slot:
		return mem(frame, e.spillBase+int(l.N))
	case regalloc.Temp:
		return word(abi.Temp)
	case regalloc.Home:
		in := &e.Instrs[l.N]
		if in.Op == mir.Word {
			return word(int(in.Imm))
		}
		return here(e.pool + int(in.Imm))
	default:
		return reg(uint8(l.N))
	}
}

func (e *encoder) move(dst, src regalloc.Loc) {
	to := e.operand(dst)
	if dst.Class == mir.Vector {
		if to.mode == direct {
			e.vectors.loadVector(to.base, e.operand(src))
		} else {
			e.vectors.storeVector(to, e.operand(src))
		}
		return
	}
	via := to.base
	if to.mode != direct {
		via = rax
	}
	switch {
	case src.Place == regalloc.Home && e.Instrs[src.N].Op == mir.Int:
		e.constant(via, e.Instrs[src.N].Imm)
	case src.Place == regalloc.Register && to.mode != direct:
		via = uint8(src.N)
	default:
		e.op(8, movLoad, via, e.operand(src))
	}
	if to.mode != direct {
		e.op(8, movStore, via, to)
	}
}

func (e *encoder) instruction(in *mir.Instr, s *regalloc.Step) {
	dst := uint8(s.Dst.N)
	args := [3]operand{e.operand(s.Args[0]), e.operand(s.Args[1]), e.operand(s.Args[2])}
	switch in.Op {
	case mir.Load, mir.VLoad, mir.VLoadSplat, mir.VLoadEvery, mir.VGather, mir.VLoadBlocks,
		mir.Store, mir.VStore, mir.VStoreEvery, mir.Prefetch:
		e.memory(in, dst, args)
	case mir.SetWord:
		e.op(8, movStore, args[0].base, word(int(in.Imm)))
	case mir.Call:
		e.op(8, lea, rax, here(0))
		site := len(e.code) - 4
		e.op(8, movStore, rax, word(abi.Link))
		e.jump(always, int(in.Imm))
		e.patch(site, len(e.code))
	case mir.Yield:
		e.yield(int(in.Imm))
	case mir.Poll:
		e.arithmeticImm(subN, word(abi.Fuel), int(in.Imm))
		e.polls = append(e.polls, e.jump(ifSigned, 0))
	default:
		if in.Class == mir.Vector {
			e.vectors.vector(in, dst, args)
		} else {
			e.integer(in, dst, args[0].base, args[1].base)
		}
	}
}
