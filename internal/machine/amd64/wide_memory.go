package amd64

import (
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/run/abi"
)

// maskFirst sets maskScratch to its first n < 64 bits.
func (e wideEncoder) maskFirst(n int) { e.vex(kmovqLoad, maskScratch, 0, here(e.masks+16*n)) }

// maskFrom sets it to all the others.
func (e wideEncoder) maskFrom(n int) { e.vex(kmovqLoad, maskScratch, 0, here(e.masks+16*n+8)) }

func (e wideEncoder) access(in *mir.Instr, dst uint8, at operand, args [3]operand) {
	size, count, src := int(in.Size), int(in.Count), args[2].base
	switch in.Op {
	case mir.VLoad:
		e.transfer([3]vexOp{vmovupsLoad, vmovdLoad, vmovdqu8Load}, zeroing, dst, at, size*count)
	case mir.VStore:
		e.transfer([3]vexOp{vmovupsStore, vmovdStore, vmovdqu8Store}, merging, src, at, size*count)
	case mir.VLoadSplat:
		e.broadcast(unmasked, dst, at, size)
	case mir.VLoadBlocks:
		e.evex(vmovupsLoad|short, dst, 0, at)
		for i := 1; i < wideBytes/16 && i != count; i++ {
			e.evexOn(16, unmasked, vinsertf128, dst, dst, at.plus(i*int(in.Imm)), byte(i))
		}
	case mir.VLoadEvery:
		e.loadLanes(in, dst, e.stepper(at, int(in.Imm), count))
	case mir.VStoreEvery:
		place, from := e.stepper(at, int(in.Imm), count), src
		for i := range count {
			offset := i * in.Lane.Size()
			if offset%16 == 0 && i > 0 {
				e.evex(vextractf128, src, 0, reg(wideScratch), byte(offset/16))
				from = wideScratch
			}
			e.evexOn(size, unmasked, vpextr[size], from, 0, place(i), byte(offset%16/size))
		}
	default:
		e.storeVector(word(abi.Temp), args[1])
		e.loadLanes(in, dst, e.gatherer(in, args[0].base))
	}
}

// transfer loads or stores n bytes, with the opcode for a whole vector, for one lane, or for masked bytes.
func (e wideEncoder) transfer(ops [3]vexOp, m masking, r uint8, at operand, n int) {
	switch n {
	case wideBytes:
		e.evex(ops[0], r, 0, at)
	case 32:
		e.evex(ops[0]|half, r, 0, at)
	case 16:
		e.evex(ops[0]|short, r, 0, at)
	case 8:
		e.evexOn(n, unmasked, ops[1]|w1, r, 0, at)
	case 4:
		e.evexOn(n, unmasked, ops[1], r, 0, at)
	default:
		e.maskFirst(n)
		e.evexOn(wideBytes, m, ops[2], r, 0, at)
	}
}

func (e wideEncoder) broadcast(m masking, dst uint8, at operand, size int) {
	op := vpbroadcast[size]
	if size == 8 {
		op |= w1
	}
	e.evexOn(size, m, op, dst, 0, at)
}

// loadLanes broadcasts each element but the first over the lanes from its own on.
func (e wideEncoder) loadLanes(in *mir.Instr, dst uint8, place func(i int) operand) {
	size := int(in.Size)
	e.broadcast(unmasked, dst, place(0), size)
	for i := 1; i < int(in.Count); i++ {
		e.maskFrom(i * in.Lane.Size() / size)
		e.broadcast(merging, dst, place(i), size)
	}
}
