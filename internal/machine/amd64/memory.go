package amd64

import (
	"math"
	"math/bits"

	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/run/abi"
)

func (e *encoder) memory(in *mir.Instr, dst uint8, args [3]operand) {
	at := operand{mode: indirect, base: args[0].base, disp: in.Disp}
	if in.Scale != 0 {
		at.index, at.scale = args[1].base, in.Scale
	}
	switch in.Op {
	case mir.Load:
		e.loadInteger(int(in.Size), dst, at)
	case mir.Store:
		e.storeInteger(int(in.Size), args[2].base, at)
	case mir.Prefetch:
		e.op(4, prefetch, 1+uint8(in.Imm), at)
	default:
		e.vectors.access(in, dst, at, args)
	}
}

func (e *encoder) access(in *mir.Instr, dst uint8, at operand, args [3]operand) {
	size, count, src := int(in.Size), int(in.Count), args[2].base
	switch in.Op {
	case mir.VLoad:
		e.loadBytes(dst, at, size*count)
	case mir.VStore:
		e.storeBytes(src, at, size*count)
	case mir.VLoadSplat:
		e.vex(vpbroadcast[size], dst, 0, at)
	case mir.VLoadBlocks:
		e.vex(vmovupsLoad|short, dst, 0, at)
		if count != 1 {
			e.vex(vinsertf128, dst, dst, at.plus(int(in.Imm)), 1)
		}
	case mir.VLoadEvery:
		e.loadEvery(dst, at, size, in.Lane.Size(), int(in.Imm), count)
	case mir.VStoreEvery:
		e.storeEvery(src, at, size, in.Lane.Size(), int(in.Imm), count)
	default:
		e.storeVector(word(abi.Temp), args[1])
		e.loadLanes(dst, size, in.Lane.Size(), count, e.gatherer(in, args[0].base))
	}
}

func (e *encoder) loadInteger(size int, dst uint8, at operand) {
	e.op(max(size, 4), [...]uint16{1: movzxB, 2: movzxW, 4: movLoad, 8: movLoad}[size], dst, at)
}

func (e *encoder) storeInteger(size int, src uint8, at operand) {
	e.op(size, [...]uint16{1: movByte, 2: movStore, 4: movStore, 8: movStore}[size], src, at)
}

// pieces calls visit for the aligned pieces, of 8 bytes down to 1, that make up the first n < 16 bytes.
func pieces(n int, visit func(offset, size int)) {
	for offset := 0; offset < n; {
		size := 1 << (bits.Len(uint(n-offset)) - 1)
		visit(offset, size)
		offset += size
	}
}

func (e *encoder) loadBytes(dst uint8, at operand, n int) {
	switch {
	case n == VectorBytes:
		e.vex(vmovupsLoad, dst, 0, at)
	case n == 16:
		e.vex(vmovupsLoad|short, dst, 0, at)
	case n == 8:
		e.vex(vmovdLoad|w1, dst, 0, at)
	case n == 4:
		e.vex(vmovdLoad, dst, 0, at)
	case n%4 == 0:
		e.vex(vmovupsLoad, scratch, 0, here(e.laneMasks-n))
		e.vex(vmaskmovLoad, dst, scratch, at)
	default:
		e.vex(vpxor|short, dst, dst, reg(dst))
		pieces(n, func(offset, size int) { e.vex(vpinsr[size], dst, dst, at.plus(offset), byte(offset/size)) })
	}
}

// storeBytes stores a part of a vector piece by piece, as a masked store is slow on some processors.
func (e *encoder) storeBytes(src uint8, at operand, n int) {
	if n == VectorBytes {
		e.vex(vmovupsStore, src, 0, at)
		return
	}
	if n >= 16 {
		e.vex(vmovupsStore|short, src, 0, at)
		at, n = at.plus(16), n-16
		if n > 0 {
			e.vex(vextractf128, src, 0, reg(scratch), 1)
			src = scratch
		}
	}
	pieces(n, func(offset, size int) { e.storePiece(src, offset, size, at.plus(offset)) })
}

// storePiece stores size bytes from an offset in the low half of src.
func (e *encoder) storePiece(src uint8, offset, size int, at operand) {
	switch {
	case offset == 0 && size == 4:
		e.vex(vmovdStore, src, 0, at)
	case offset == 0 && size == 8:
		e.vex(vmovdStore|w1, src, 0, at)
	default:
		e.vex(vpextr[size], src, 0, at, byte(offset/size))
	}
}

// stepper returns a function that gives at, then each place stride bytes further.
func (e *encoder) stepper(at operand, stride, count int) func(i int) operand {
	if max(stride, -stride) <= math.MaxInt32/2/count {
		return func(i int) operand { return at.plus(i * stride) }
	}
	e.op(8, lea, rax, at)
	return func(i int) operand {
		if i > 0 {
			e.op(8, lea, rax, mem(rax, stride))
		}
		return mem(rax, 0)
	}
}

// loadLanes fills count lanes of dst with broadcasts and blends, which beat the
// gather instructions on Zen and on Intel processors with current microcode.
func (e *encoder) loadLanes(dst uint8, size, laneSize, count int, place func(i int) operand) {
	e.vex(vpbroadcast[size], dst, 0, place(0))
	for i := 1; i < count; i++ {
		e.vex(vpbroadcast[size], scratch, 0, place(i))
		e.blendLane(dst, laneSize, i)
	}
}

func (e *encoder) loadEvery(dst uint8, at operand, size, laneSize, stride, count int) {
	e.loadLanes(dst, size, laneSize, count, e.stepper(at, stride, count))
}

// gatherer returns a function that gives the place of each lane of a VGather, whose indices are in the temporary space.
func (e *encoder) gatherer(in *mir.Instr, base uint8) func(i int) operand {
	return func(i int) operand {
		e.op(8, movsxd, rax, word(abi.Temp).plus(4*(i+int(in.Imm))))
		return operand{mode: indirect, base: base, index: rax, scale: in.Size, disp: in.Disp}
	}
}

func (e *encoder) storeEvery(src uint8, at operand, size, laneSize, stride, count int) {
	place := e.stepper(at, stride, count)
	for i := range count {
		if i*laneSize == 16 {
			e.vex(vextractf128, src, 0, reg(scratch), 1)
			src = scratch
		}
		e.storePiece(src, i*laneSize%16, size, place(i))
	}
}
