package amd64

import (
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/run/abi"
)

var (
	classicNumbers = [mir.VConst]uint8{mir.Add: addN, mir.Sub: subN, mir.And: andN, mir.Or: orN, mir.Xor: xorN}
	shiftNumbers   = [mir.VConst]uint8{mir.Shl: 4, mir.Shr: 5, mir.Sar: 7}
)

func (e *encoder) copyInteger(dst, src uint8) {
	if dst != src {
		e.op(8, movLoad, dst, reg(src))
	}
}

func (e *encoder) integer(in *mir.Instr, dst, a, b uint8) {
	switch in.Op {
	case mir.PoolAddress:
		e.op(8, lea, dst, here(e.pool+int(in.Imm)))
	case mir.TrailingZeros:
		e.bytes(0xF3)
		e.op(8, tzcnt, dst, reg(a))
	case mir.First, mir.SignBits:
		e.vectors.toInteger(in, dst, a)
	case mir.DivU:
		e.op(8, movStore, b, word(abi.Temp))
		e.copyInteger(rax, a)
		e.divide(false, word(abi.Temp))
		e.copyInteger(dst, rax)
	default:
		if in.Args[1] == 0 {
			e.integerImm(in.Op, dst, a, int(in.Imm))
		} else {
			e.integerPair(in.Op, dst, a, b)
		}
	}
}

func (e *encoder) integerImm(op mir.Op, dst, a uint8, imm int) {
	switch {
	case op == mir.Add && dst != a:
		e.op(8, lea, dst, mem(a, imm))
	case op == mir.Mul:
		e.op(8, imulImm, dst, reg(a))
		e.int32(imm)
	case shiftNumbers[op] != 0:
		e.copyInteger(dst, a)
		e.op(8, shiftImm, shiftNumbers[op], reg(dst))
		e.bytes(byte(imm))
	default:
		e.copyInteger(dst, a)
		e.arithmeticImm(classicNumbers[op], reg(dst), imm)
	}
}

func (e *encoder) integerPair(op mir.Op, dst, a, b uint8) {
	if dst == b && op == mir.Sub {
		e.copyInteger(rax, b)
		b = rax
	} else if dst == b {
		a, b = b, a
	}
	if op == mir.Add && dst != a {
		e.op(8, lea, dst, operand{mode: indirect, base: a, index: b, scale: 1})
		return
	}
	e.copyInteger(dst, a)
	switch op {
	case mir.Mul:
		e.op(8, imul, dst, reg(b))
	case mir.Min:
		e.op(8, cmp, dst, reg(b))
		e.op(8, cmovg, dst, reg(b))
	case mir.Max:
		e.op(8, cmp, dst, reg(b))
		e.op(8, cmovl, dst, reg(b))
	default:
		e.op(8, uint16(8*classicNumbers[op]+3), dst, reg(b))
	}
}

// divide divides RAX by a value in the first 128 bytes of the temporary space, and keeps RDX.
// A divisor that would trap, as one in an idle lane may, is replaced by 1.
func (e *encoder) divide(signed bool, divisor operand) {
	kept := word(abi.Temp + 16)
	e.op(8, movStore, rdx, kept)
	e.op(8, movLoad, rdx, divisor)
	number, trapping := uint8(6), 1
	if signed {
		number, trapping = 7, 2
		e.arithmeticImm(addN, reg(rdx), 1)
	}
	e.arithmeticImm(cmpN, reg(rdx), trapping)
	site := e.jump(conditions[mir.NotBelow], 0)
	e.op(8, 0xC7, 0, divisor)
	e.int32(1)
	e.patch(site, len(e.code))
	if signed {
		e.bytes(0x48, 0x99) // CQO
	} else {
		e.constant(rdx, 0)
	}
	e.op(8, unary, number, divisor)
	e.op(8, movLoad, rdx, kept)
}
