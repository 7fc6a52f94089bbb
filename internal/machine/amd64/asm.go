package amd64

import (
	"encoding/binary"
	"math/bits"
)

// operand is a register, or memory at base + index·scale + disp.
type operand struct {
	mode        mode
	base, index uint8
	scale       uint8 // 0 if there is no index
	disp        int32
}

type mode uint8

const (
	direct mode = iota
	indirect
	relative // disp is an offset in the code
)

func reg(r uint8) operand { return operand{base: r} }

func mem(base uint8, disp int) operand { return operand{mode: indirect, base: base, disp: int32(disp)} }

func (o operand) plus(bytes int) operand {
	o.disp += int32(bytes)
	return o
}

// assembler writes instructions. Its methods take the r/m operand last.
type assembler struct{ code []byte }

func (a *assembler) bytes(b ...byte) { a.code = append(a.code, b...) }

func (a *assembler) int32(x int) { a.code = binary.LittleEndian.AppendUint32(a.code, uint32(x)) }

// modRM writes the operand bytes of an instruction that has trailing bytes of immediate after them.
func (a *assembler) modRM(r uint8, rm operand, trailing int) { a.scaledModRM(r, rm, trailing, 1) }

// scaledModRM is modRM for an instruction whose short displacements count in units of that many bytes.
func (a *assembler) scaledModRM(r uint8, rm operand, trailing int, unit int32) {
	r = r & 7 << 3
	switch rm.mode {
	case direct:
		a.bytes(0xC0 | r | rm.base&7)
		return
	case relative:
		a.bytes(r | 5)
		a.int32(int(rm.disp) - (len(a.code) + 4 + trailing))
		return
	}
	var mod byte = 0x80
	if rm.disp == 0 && rm.base&7 != rbp {
		mod = 0
	} else if rm.disp == int32(int8(rm.disp/unit))*unit {
		mod = 0x40
	}
	switch {
	case rm.scale != 0:
		a.bytes(mod|r|4, byte(bits.TrailingZeros8(rm.scale))<<6|rm.index&7<<3|rm.base&7)
	case rm.base&7 == rsp:
		a.bytes(mod|r|4, 0x24)
	default:
		a.bytes(mod | r | rm.base&7)
	}
	switch mod {
	case 0x40:
		a.bytes(byte(rm.disp / unit))
	case 0x80:
		a.int32(int(rm.disp))
	}
}

// extension holds the R, X and B bits of a REX prefix.
func extension(r uint8, rm operand) byte { return r>>3<<2 | rm.index>>3<<1 | rm.base>>3 }

// op writes an integer instruction on size bytes. An opcode above 0xFF starts with 0x0F.
func (a *assembler) op(size int, opcode uint16, r uint8, rm operand) {
	if size == 2 {
		a.bytes(0x66)
	}
	rex := extension(r, rm)
	if size == 8 {
		rex |= 8
	}
	if rex != 0 || size == 1 {
		a.bytes(0x40 | rex)
	}
	if opcode > 0xFF {
		a.bytes(byte(opcode >> 8))
	}
	a.bytes(byte(opcode))
	a.modRM(r, rm, 0)
}

// arithmeticImm writes one of the eight classic operations, by its number, with an immediate.
func (a *assembler) arithmeticImm(number uint8, rm operand, imm int) {
	if imm == int(int8(imm)) {
		a.op(8, 0x83, number, rm)
		a.bytes(byte(imm))
	} else {
		a.op(8, 0x81, number, rm)
		a.int32(imm)
	}
}

// constant loads x and leaves the flags alone.
func (a *assembler) constant(r uint8, x int64) {
	switch x {
	case int64(uint32(x)):
		if r >= 8 {
			a.bytes(0x41)
		}
		a.bytes(0xB8 | r&7)
		a.int32(int(x))
	case int64(int32(x)):
		a.op(8, 0xC7, 0, reg(r))
		a.int32(int(x))
	default:
		a.bytes(0x48|r>>3, 0xB8|r&7)
		a.code = binary.LittleEndian.AppendUint64(a.code, uint64(x))
	}
}

// vexOp is a VEX opcode: its last byte, its map, its implied prefix and the W bit.
type vexOp uint16

const (
	map0F   vexOp = 1 << 8
	map0F38 vexOp = 2 << 8
	map0F3A vexOp = 3 << 8
	p66     vexOp = 1 << 10
	pF3     vexOp = 2 << 10
	pF2     vexOp = 3 << 10
	w1      vexOp = 1 << 12
	short   vexOp = 1 << 13 // on 128 bits, not 256
)

// vex writes a VEX instruction with operands r, v (0 if unused) and rm.
func (a *assembler) vex(op vexOp, r, v uint8, rm operand, imm ...byte) {
	last := ^v&15<<3 | byte(op>>10&3)
	if op&short == 0 {
		last |= 4
	}
	ext, opMap := extension(r, rm), byte(op>>8&3)
	if ext&3 == 0 && opMap == 1 && op&w1 == 0 {
		a.bytes(0xC5, ^ext&4<<5|last, byte(op))
	} else {
		a.bytes(0xC4, ^ext<<5|opMap, byte(op>>12&1)<<7|last, byte(op))
	}
	a.modRM(r, rm, len(imm))
	a.bytes(imm...)
}

// jump writes a jump, on a condition code or always, and returns where its distance lies.
func (a *assembler) jump(condition int, target int) int {
	if condition == always {
		a.bytes(0xE9)
	} else {
		a.bytes(0x0F, 0x80|byte(condition))
	}
	a.int32(target - (len(a.code) + 4))
	return len(a.code) - 4
}

// patch aims the distance at site at target.
func (a *assembler) patch(site, target int) {
	binary.LittleEndian.PutUint32(a.code[site:], uint32(target-(site+4)))
}

// align pads with no-ops to a multiple of n bytes.
func (a *assembler) align(n int) {
	nops := [...]string{
		"\x90", "\x66\x90", "\x0F\x1F\x00", "\x0F\x1F\x40\x00", "\x0F\x1F\x44\x00\x00", "\x66\x0F\x1F\x44\x00\x00",
		"\x0F\x1F\x80\x00\x00\x00\x00", "\x0F\x1F\x84\x00\x00\x00\x00\x00",
	}
	for gap := -len(a.code) & (n - 1); gap > 0; gap -= len(nops) {
		a.code = append(a.code, nops[min(gap, len(nops))-1]...)
	}
}
