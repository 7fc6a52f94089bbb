package amd64

import (
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/run/abi"
)

func (e *encoder) loadVector(dst uint8, src operand) {
	if src.mode != direct {
		e.vex(vmovupsLoad, dst, 0, src)
	} else if src.base != dst {
		e.vex(vmovaps, dst, 0, src)
	}
}

func (e *encoder) storeVector(dst, src operand) { e.vex(vmovupsStore, e.inRegister(src), 0, dst) }

func (e *encoder) testMasks(a uint8, b operand) { e.vex(vtestps, a, 0, b) }

func (e *encoder) toInteger(in *mir.Instr, dst, a uint8) {
	if in.Op == mir.First {
		e.vex(wideIf(in.Lane, vmovdStore), a, 0, reg(dst))
	} else {
		e.vex(vmovmskps, dst, 0, reg(a))
	}
}

func (*encoder) leave() {}

// inRegister returns o's register, loading it into the scratch one if it is in memory.
func (e *encoder) inRegister(o operand) uint8 {
	if o.mode == direct {
		return o.base
	}
	e.loadVector(scratch, o)
	return scratch
}

// vector encodes an op on registers. One of args may be in memory.
func (e *encoder) vector(in *mir.Instr, dst uint8, args [3]operand) {
	a, b := args[0], args[1]
	switch in.Op {
	case mir.VSplat:
		e.vex(wideIf(in.Lane, vmovdLoad), dst, 0, a)
		e.vex(vpbroadcast[in.Lane.Size()], dst, 0, reg(dst))
	case mir.VFMA:
		op, v, rm := e.fmaForm(in, dst, a, b, args[2])
		e.vex(op, dst, v, rm)
	case mir.VDot:
		e.dot(in, dst, args, dotWidth{e.vex, half, scratch})
	case mir.VSqrt:
		e.vex(doubleIf(in.Lane, vsqrtps), dst, 0, a)
	case mir.VRound:
		e.vex(vroundps+vexOp(in.Lane&1), dst, 0, a, byte(in.Imm)|roundQuietly)
	case mir.VEq, mir.VNe, mir.VLt, mir.VLe:
		e.compare(in, dst, a, b)
	case mir.VSelect:
		e.vex(vblendvps, dst, e.inRegister(args[2]), b, e.inRegister(a)<<4)
	case mir.VPermute:
		e.vex(vpermd, dst, a.base, b)
	case mir.VAndNot:
		e.binary(in, dst, b, a)
	case mir.VShl, mir.VShr, mir.VSar:
		if in.Args[1] != 0 {
			e.binary(in, dst, a, b)
			break
		}
		op, number := shiftByImm(in)
		e.vex(op, number, dst, reg(e.inRegister(a)), byte(in.Imm))
	case mir.VDiv, mir.VDivU:
		if in.Lane.IsFloat() {
			e.binary(in, dst, a, b)
		} else {
			e.loadEvery(dst, e.divideLanes(in.Op == mir.VDiv, a, b, VectorBytes), 8, 8, 8, VectorBytes/8)
		}
	case mir.VConvert:
		e.convert(in.From, in.Lane, dst, a)
	case mir.VExtend, mir.VPack, mir.VFromHalf, mir.VToHalf, mir.VHigh, mir.VJoin, mir.VZip, mir.VSwap:
		e.rearrange(in, dst, a, b)
	default:
		e.binary(in, dst, a, b)
	}
}

func (e *encoder) binary(in *mir.Instr, dst uint8, a, b operand) {
	op, a, b := binaryForm(in, a, b)
	e.vex(op, dst, e.inRegister(a), b)
}

func (e *encoder) compare(in *mir.Instr, dst uint8, a, b operand) {
	switch {
	case in.Lane.IsFloat():
		predicate, a, b := floatPredicates.form(in, a, b)
		e.vex(doubleIf(in.Lane, vcmpps), dst, a.base, b, predicate)
	case in.Op == mir.VEq:
		e.binary(in, dst, a, b)
	case in.Lane == mir.I32:
		e.vex(vpcmpgtd, dst, e.inRegister(b), a)
	default:
		e.vex(vpcmpgtq, dst, e.inRegister(b), a)
	}
}

func (e *encoder) convert(from, to mir.Lane, dst uint8, a operand) {
	if opcode := conversions[from][to]; opcode != 0 {
		e.vex(opcode, dst, 0, a)
		return
	}
	if to == mir.I32 { // from I64: the even halves, to the front
		e.vex(vpshufd, dst, 0, a, 0b10_00_10_00)
		e.vex(vpermq, dst, 0, reg(dst), 0b10_00_10_00)
		return
	}
	lanes := word(abi.Temp)
	e.vex(vmovupsStore, a.base, 0, lanes)
	for i := range VectorBytes / 8 {
		lane := lanes.plus(i * from.Size())
		if from == mir.I64 {
			e.vex(vpxor|short, scratch, scratch, reg(scratch))
			e.vex([...]vexOp{mir.F32: vcvtsi2ss, mir.F64: vcvtsi2sd}[to], scratch, scratch, lane)
		} else {
			e.vex([...]vexOp{mir.F32: vcvttss2si, mir.F64: vcvttsd2si}[from], rax, 0, lane)
			e.vex(vmovdLoad|w1, scratch, 0, reg(rax))
		}
		e.vex(vpbroadcast[to.Size()], scratch, 0, reg(scratch))
		e.blendLane(dst, to.Size(), i)
	}
}

// blendLane copies lane i of the scratch register into dst; for lane 0, all lanes.
func (e *encoder) blendLane(dst uint8, laneSize, i int) {
	if i == 0 {
		e.loadVector(dst, reg(scratch))
		return
	}
	words := laneSize / 4
	e.vex(vpblendd, dst, dst, reg(scratch), byte((1<<words-1)<<(i*words)))
}

func (e *encoder) rearrange(in *mir.Instr, dst uint8, a, b operand) {
	switch in.Op {
	case mir.VExtend:
		e.vex(extendOpcode(in), dst, 0, a)
	case mir.VPack:
		e.vex(vpshufb, dst, a.base, here(e.packBytes+int(in.Size-1)*VectorBytes))
		e.vex(vextractf128, dst, 0, reg(scratch), 1)
		e.vex([...]vexOp{1: vpunpckldq, 2: vpunpcklqdq}[in.Size], dst, dst, reg(scratch))
	case mir.VFromHalf:
		e.vex(vcvtph2ps, dst, 0, a)
	case mir.VToHalf:
		e.vex(vcvtps2ph, a.base, 0, reg(dst), mir.ToNearestEven)
	case mir.VHigh:
		e.vex(vextractf128, a.base, 0, reg(dst), 1)
	case mir.VZip:
		e.vex(doubleIf(in.Lane, vunpcklps)+vexOp(in.Imm), dst, a.base, b)
	case mir.VJoin:
		e.vex(vinsertf128, dst, a.base, b, 1)
	default:
		switch in.Imm {
		case 16:
			e.vex(vperm2f128, dst, a.base, a, 1)
		case 8:
			e.vex(vpshufd, dst, 0, a, swapPairs)
		default:
			e.vex(vpshufd, dst, 0, a, swapNeighbours)
		}
	}
}
