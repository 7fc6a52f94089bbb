package amd64

import (
	"encoding/binary"
	"math"

	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/machine/regalloc"
)

const wideBytes = 64

var wideMachine = func() regalloc.Machine {
	m := machine
	m.Registers[mir.Vector] = nil
	for r := range uint8(wideScratch) {
		m.Registers[mir.Vector] = append(m.Registers[mir.Vector], r)
	}
	return m
}()

// Wide adds functions on 512-bit vectors, with AVX-512 F, BW, DQ and VL, to an Image.
// A mask is a vector, as it is in AVX2, and is in a mask register only within one op.
type Wide struct {
	*Image
	// Offsets of what its functions share, or 0 before the first.
	widePause, masks int
}

// VectorBytes is the width of a vector register.
func (*Wide) VectorBytes() int { return wideBytes }

// VectorRegisters is the number of vector registers that code may keep values in.
func (*Wide) VectorRegisters() int { return len(wideMachine.Registers[mir.Vector]) }

// Add is like Image.Add.
func (w *Wide) Add(f *mir.Func, spillBase int) (entry, frameBytes int) {
	if w.widePause == 0 {
		w.align(8)
		w.masks = len(w.code)
		for n := range wideBytes {
			w.code = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(w.code, 1<<n-1), math.MaxUint64<<n)
		}
		w.widePause = w.writePause(&wideMachine, wideBytes, w.evex)
	}
	e := &encoder{Image: w.Image, Code: regalloc.Allocate(f, &wideMachine, wideBytes), pause: w.widePause}
	e.vectors = wideEncoder{e, w.masks}
	return e.add(spillBase, wideBytes)
}

// wideEncoder writes a function's ops on vectors of 512 bits.
type wideEncoder struct {
	*encoder
	masks int
}

func (e wideEncoder) loadVector(dst uint8, src operand) {
	if src != reg(dst) {
		e.evex(vmovupsLoad, dst, 0, src)
	}
}

func (e wideEncoder) storeVector(dst, src operand) { e.evex(vmovupsStore, e.inRegister(src), 0, dst) }

func (e wideEncoder) inRegister(o operand) uint8 {
	if o.mode == direct {
		return o.base
	}
	e.loadVector(wideScratch, o)
	return wideScratch
}

func (e wideEncoder) testMasks(a uint8, b operand) {
	e.evex(vptestmd, maskScratch, a, b)
	e.vex(kortestw, maskScratch, 0, reg(maskScratch))
}

func (e wideEncoder) toInteger(in *mir.Instr, dst, a uint8) {
	if in.Op == mir.First {
		e.evex(wideIf(in.Lane, vmovdStore), a, 0, reg(dst))
		return
	}
	e.evex(vpmovd2m, maskScratch, 0, reg(a))
	e.vex(kmovwStore, dst, 0, reg(maskScratch))
}

// leave clears the upper halves, which would slow narrower code.
func (e wideEncoder) leave() { e.bytes(0xC5, 0xF8, 0x77) }

func (e wideEncoder) vector(in *mir.Instr, dst uint8, args [3]operand) {
	a, b := args[0], args[1]
	sized := func(op vexOp) vexOp { return wideIf(in.Lane, op) }
	switch in.Op {
	case mir.VSplat:
		e.evex(sized(vpbroadcastr), dst, 0, a)
	case mir.VFMA:
		op, v, rm := e.fmaForm(in, dst, a, b, args[2])
		e.evex(op, dst, v, rm)
	case mir.VDot:
		e.dot(in, dst, args, dotWidth{e.evex, 0, wideScratch})
	case mir.VSqrt:
		e.evex(sized(doubleIf(in.Lane, vsqrtps)), dst, 0, a)
	case mir.VRound:
		e.evex(sized(vroundps+vexOp(in.Lane&1)), dst, 0, a, byte(in.Imm)|roundQuietly)
	case mir.VEq, mir.VNe, mir.VLt, mir.VLe:
		e.compare(in, dst, a, b)
	case mir.VSelect:
		e.choose(dst, args)
	case mir.VPermute:
		e.permute(in, dst, args)
	case mir.VAndNot:
		e.binary(in, dst, b, a)
	case mir.VShl, mir.VShr, mir.VSar:
		if in.Args[1] != 0 {
			e.binary(in, dst, a, b)
			break
		}
		op, number := shiftByImm(in)
		e.evex(sized(op), number, dst, a, byte(in.Imm))
	case mir.VDiv, mir.VDivU:
		if in.Lane.IsFloat() {
			e.binary(in, dst, a, b)
		} else {
			e.loadVector(dst, e.divideLanes(in.Op == mir.VDiv, a, b, wideBytes))
		}
	case mir.VConvert:
		if in.From == mir.I64 && in.Lane == mir.I32 {
			e.evex(vpmovqd, a.base, 0, reg(dst))
		} else {
			e.evex(wideIf(in.From, wideConversions[in.From][in.Lane]), dst, 0, a)
		}
	case mir.VExtend, mir.VPack, mir.VFromHalf, mir.VToHalf, mir.VHigh, mir.VJoin, mir.VZip, mir.VSwap:
		e.rearrange(in, dst, a, b)
	default:
		e.binary(in, dst, a, b)
	}
}

var wideConversions = func() [4][4]vexOp {
	all := conversions
	all[mir.I64][mir.F32], all[mir.I64][mir.F64] = all[mir.I32][mir.F32], all[mir.I32][mir.F64]
	all[mir.F32][mir.I64], all[mir.F64][mir.I64] = p66|map0F|0x7A, p66|map0F|0x7A
	return all
}()

func (e wideEncoder) binary(in *mir.Instr, dst uint8, a, b operand) {
	op, a, b := binaryForm(in, a, b)
	e.evex(wideIf(in.Lane, op), dst, e.inRegister(a), b)
}

func (e wideEncoder) compare(in *mir.Instr, dst uint8, a, b operand) {
	op, predicates := doubleIf(in.Lane, vcmpps), &floatPredicates
	if !in.Lane.IsFloat() {
		op, predicates = vpcmpd, &comparisons{{0, 4, 1, 2}, {0, 4, 6, 5}}
	}
	predicate, a, b := predicates.form(in, a, b)
	e.evex(wideIf(in.Lane, op), maskScratch, a.base, b, predicate)
	e.evex(wideIf(in.Lane, vpmovm2d), dst, 0, reg(maskScratch))
}

// choose is a bitwise args[0] ? args[1] : args[2]. The instruction takes any function of
// three operands as a truth table, and overwrites the first of them.
func (e wideEncoder) choose(dst uint8, args [3]operand) {
	first := 0
	for i, arg := range args {
		if arg == reg(dst) || arg.mode != direct && args[first] != reg(dst) {
			first = i
		}
	}
	e.loadVector(dst, args[first])
	second, third := (first+1)%3, (first+2)%3
	if args[second].mode != direct {
		second, third = third, second
	}
	var column [3]byte
	column[first], column[second], column[third] = 0xF0, 0xCC, 0xAA
	e.evex(vpternlogd, dst, args[second].base, args[third], column[0]&column[1]|column[2]&^column[0])
}

// permute picks the form by which operand it may overwrite. All are in registers.
func (e wideEncoder) permute(in *mir.Instr, dst uint8, args [3]operand) {
	index, low, high := args[0], args[1], args[2]
	switch {
	case in.Args[2] == 0:
		e.evex(vpermd, dst, index.base, low)
	case low == reg(dst):
		e.evex(vpermt2d, dst, index.base, high)
	default:
		if high == reg(dst) {
			e.loadVector(wideScratch, high)
			high = reg(wideScratch)
		}
		e.loadVector(dst, index)
		e.evex(vpermi2d, dst, low.base, high)
	}
}

func (e wideEncoder) rearrange(in *mir.Instr, dst uint8, a, b operand) {
	switch in.Op {
	case mir.VExtend:
		e.evex(extendOpcode(in), dst, 0, a)
	case mir.VPack:
		e.evex([...]vexOp{1: vpmovdb, 2: vpmovdw}[in.Size], a.base, 0, reg(dst))
	case mir.VFromHalf:
		e.evex(vcvtph2ps, dst, 0, a)
	case mir.VToHalf:
		e.evex(vcvtps2ph, a.base, 0, reg(dst), mir.ToNearestEven)
	case mir.VHigh:
		e.evex(vextractf64x4, a.base, 0, reg(dst), 1)
	case mir.VZip:
		e.evex(wideIf(in.Lane, doubleIf(in.Lane, vunpcklps))+vexOp(in.Imm), dst, a.base, b)
	case mir.VJoin:
		e.evex(vinsertf64x4, dst, a.base, b, 1)
	case mir.VSwap:
		order := byte(swapPairs)
		if in.Imm == 4 || in.Imm == 16 {
			order = swapNeighbours
		}
		if in.Imm >= 16 {
			e.evex(vshuff64x2, dst, a.base, a, order)
		} else {
			e.evex(vpshufd, dst, 0, a, order)
		}
	}
}
