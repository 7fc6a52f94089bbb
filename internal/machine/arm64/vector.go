package arm64

import (
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/regalloc"
)

// on fits an instruction on floats, or one on integers, to a type of lane.
func on(l mir.Lane, opcode uint32) uint32 {
	switch l {
	case mir.F32:
		return opcode
	case mir.F64:
		return opcode | double
	default:
		return opcode | sized(l.Size())
	}
}

// byLane is the fields of a multiplication by one lane of its second factor.
func byLane(in *mir.Instr) uint32 {
	word := uint32(factorLane(in) * in.Lane.Size() / 4)
	return word>>1<<11 | word&1<<21
}

func (e *encoder) vector(in *mir.Instr, dst, a, b, c reg) {
	switch l := in.Lane; {
	case in.Op == mir.VMul && factorLane(in) >= 0:
		e.op(on(l, fmulLane)|byLane(in), dst, a, b)
	case in.Op < mir.Store && bitwiseOps[in.Op] != 0:
		e.op(bitwiseOps[in.Op], dst, a, b)
	case in.Op < mir.Store && l.IsFloat() && binaryOps[in.Op].float != 0:
		e.op(on(l, binaryOps[in.Op].float), dst, a, b)
	case in.Op < mir.Store && !l.IsFloat() && binaryOps[in.Op].integer != 0:
		e.op(on(l, binaryOps[in.Op].integer), dst, a, b)
	default:
		e.arithmetic(in, dst, a, b, c)
	}
}

// arithmetic encodes the ops that are in no table.
func (e *encoder) arithmetic(in *mir.Instr, dst, a, b, c reg) {
	switch l := in.Lane; in.Op {
	case mir.VSplat:
		e.op(dup|lane(l.Size(), 0), dst, a, 0)
	case mir.VSqrt:
		e.op(on(l, fsqrt), dst, a, 0)
	case mir.VRound:
		e.op(on(l, roundings[in.Imm]), dst, a, 0)
	case mir.VNe:
		e.op(on(l, fcmeq), dst, a, b)
		e.op(vnot, dst, dst, 0)
	case mir.VLt:
		if l.IsFloat() {
			e.op(on(l, fcmgt), dst, b, a)
		} else {
			e.op(on(l, cmgt), dst, b, a)
		}
	case mir.VLe:
		e.op(on(l, fcmge), dst, b, a)
	case mir.VMin:
		e.chooseIfGreater(l, dst, b, a, a, b)
	case mir.VMax:
		e.chooseIfGreater(l, dst, a, b, a, b)
	case floatMin:
		e.op(on(l, fmin), dst, a, b)
	case floatMax:
		e.op(on(l, fmax), dst, a, b)
	case mir.VSelect:
		e.choose(dst, a, b, c)
	case mir.VShl, mir.VShr, mir.VSar:
		e.shift(in, dst, a, b)
	case rotateLeft:
		e.rotate(l.Size(), dst, a, int(in.Imm))
	case mir.VMulWide:
		e.op(xtn|sized(4), scratch, a, 0)
		e.op(xtn|sized(4), dst, b, 0)
		e.op(umull|sized(4), dst, scratch, dst)
	case mir.VDiv:
		e.divideLanes(sdiv, dst, a, b)
	case mir.VDivU:
		e.divideLanes(udiv, dst, a, b)
	case mir.VConvert:
		e.convert(in, dst, a)
	default:
		e.rearrange(in, dst, a, b)
	}
}

// fma relies on regalloc.Machine.KeepsFactors. One of args may be in memory.
// An addend that is absent is the constant at offset Disp of the pool.
func (e *encoder) fma(in *mir.Instr, dst reg, args [3]regalloc.Loc) {
	a, b := e.inRegister(args[0], scratch), e.inRegister(args[1], scratch)
	if args[2].Place == regalloc.Nowhere {
		e.fetchVector(dst, int(in.Disp))
		args[2] = regalloc.Loc{Place: regalloc.Register, Class: mir.Vector, N: int32(dst)}
	}
	subtract := in.Imm & mir.NegateProduct / mir.NegateProduct
	if in.Imm&mir.NegateAddend == 0 {
		e.fetch(dst, args[2])
	} else {
		// A factor that is also the addend may be in the result's register. It is negated with it.
		if (a == dst) != (b == dst) {
			subtract ^= 1
		}
		e.op(on(in.Lane, fneg), dst, e.inRegister(args[2], dst), 0)
	}
	if factorLane(in) >= 0 {
		e.op(on(in.Lane, [...]uint32{fmlaLane, fmlsLane}[subtract])|byLane(in), dst, a, b)
	} else {
		e.op(on(in.Lane, [...]uint32{fmla, fmls}[subtract]), dst, a, b)
	}
}

// choose sets dst to mask ? x : y, with the instruction that overwrites the right operand.
func (e *encoder) choose(dst, mask, x, y reg) {
	switch dst {
	case y:
		e.op(bit, dst, x, mask)
	case x:
		e.op(bif, dst, y, mask)
	default:
		e.copyVector(dst, mask)
		e.op(bsl, dst, x, y)
	}
}

// chooseIfGreater sets dst to p > q ? x : y. FMIN and FMAX treat NaNs and zeros otherwise.
func (e *encoder) chooseIfGreater(l mir.Lane, dst, p, q, x, y reg) {
	mask := dst
	if dst == x || dst == y {
		mask = scratch
	}
	e.op(on(l, fcmgt), mask, p, q)
	e.choose(dst, mask, x, y)
}

func (e *encoder) shift(in *mir.Instr, dst, a, counts reg) {
	size, count := in.Lane.Size(), int(min(in.Imm, 64))
	switch width := 8 * size; {
	case in.Args[1] != 0:
		// The instructions read a signed byte of each count, so counts saturate at 127 first.
		e.op(uqshl|left(size, width-7), scratch, counts, 0)
		e.op(ushr|right(size, width-7), scratch, scratch, 0)
		if in.Op != mir.VShl {
			e.op(vneg|sized(size), scratch, scratch, 0)
		}
		if in.Op == mir.VSar {
			e.op(sshl|sized(size), dst, a, scratch)
		} else {
			e.op(ushl|sized(size), dst, a, scratch)
		}
	case count == 0:
		e.copyVector(dst, a)
	case in.Op == mir.VSar:
		e.op(sshr|right(size, min(count, width)), dst, a, 0)
	case count >= width:
		e.op(moviZeros, dst, 0, 0)
	case in.Op == mir.VShr:
		e.op(ushr|right(size, count), dst, a, 0)
	default:
		e.op(shl|left(size, count), dst, a, 0)
	}
}

func (e *encoder) rotate(size int, dst, a reg, count int) {
	rotated := dst
	if dst == a {
		rotated = scratch
	}
	e.op(shl|left(size, count), rotated, a, 0)
	e.op(sri|right(size, 8*size-count), rotated, a, 0)
	e.copyVector(dst, rotated)
}

// divideLanes needs no care for idle lanes, as division never traps.
func (e *encoder) divideLanes(opcode uint32, dst, a, b reg) {
	for i := range 2 {
		e.extract(temp, a, 8, i)
		e.extract(temp2, b, 8, i)
		e.op(opcode, temp, temp, temp2)
		e.op(ins|lane(8, i), dst, temp, 0)
	}
}

func (e *encoder) convert(in *mir.Instr, dst, a reg) {
	from, to := in.From, in.Lane
	if from.Size() < to.Size() {
		if from == mir.F32 {
			e.op(fcvtl|double|halfOf(in), dst, a, 0)
		} else {
			e.op(sshll|left(4, 0)|halfOf(in), dst, a, 0)
		}
		from, a = [...]mir.Lane{mir.I32: mir.I64, mir.F32: mir.F64}[from], dst
	}
	switch {
	case from == mir.I64 && to == mir.F32: // by way of F64 it would round twice
		e.extract(temp, a, 8, 0)
		e.extract(temp2, a, 8, 1)
		e.op(scvtfScalar, dst, temp, 0)
		e.op(scvtfScalar, scratch, temp2, 0)
		e.op(insLane|lane(4, 1), dst, scratch, 0)
		return
	case from.IsFloat() && !to.IsFloat():
		e.op(on(from, fcvtzs), dst, a, 0)
		a = dst
	case to.IsFloat() && !from.IsFloat():
		e.op(on(to, scvtf), dst, a, 0)
	}
	if from.Size() > to.Size() {
		e.op([...]uint32{mir.I32: xtn | sized(4), mir.F32: fcvtn | double}[to], dst, a, 0)
	}
}

func (e *encoder) rearrange(in *mir.Instr, dst, a, b reg) {
	switch in.Op {
	case mir.VExtend:
		for size, half := int(in.Size), halfOf(in); size < in.Lane.Size(); size *= 2 {
			e.op([...]uint32{ushll, sshll}[in.Imm]|left(size, 0)|half, dst, a, 0)
			a, half = dst, 0
		}
	case mir.VPack:
		for size := 2; size >= int(in.Size); size /= 2 {
			e.op(xtn|sized(size), dst, a, 0)
			a = dst
		}
	case mir.VFromHalf:
		e.op(fcvtl, dst, a, 0)
	case mir.VToHalf:
		e.op(fcvtn, dst, a, 0)
	case mir.VHigh:
		e.op(ext8, dst, a, a)
	case mir.VJoin:
		e.op(zip1|sized(8), dst, a, b)
	case lowWords:
		e.op(uzp1|sized(4), dst, a, b)
	case splitPairs:
		e.op(rev32|sized(2), scratch, a, 0)
		e.op(uzp1|sized(2), dst, a, scratch)
	case mir.VZip:
		e.op([...]uint32{zip1, zip2}[in.Imm]|sized(in.Lane.Size()), dst, a, b)
	case mir.VSwap:
		if in.Imm == 8 {
			e.op(ext8, dst, a, a)
		} else {
			e.op(rev64|sized(4), dst, a, 0)
		}
	default:
		panic("arm64: no instruction for an op on these lanes")
	}
}
