package amd64

import (
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/run/abi"
)

// This file chooses the forms of instructions that are alike at both widths.

// Immediates.
const (
	roundQuietly   = 8
	swapPairs      = 0b01_00_11_10
	swapNeighbours = 0b10_11_00_01
)

// wideIf sets an opcode's W bit for 64-bit lanes.
func wideIf(lane mir.Lane, op vexOp) vexOp {
	if lane.Size() == 8 {
		return op | w1
	}
	return op
}

// doubleIf turns a single-precision opcode into its twin for F64 lanes.
func doubleIf(lane mir.Lane, op vexOp) vexOp {
	if lane == mir.F64 {
		return op | p66
	}
	return op
}

// binaryForm gives an op's opcode and its operands, with any that is in memory last if the op allows.
func binaryForm(in *mir.Instr, a, b operand) (vexOp, operand, operand) {
	op := &binaryOps[in.Op]
	if op.commutative && a.mode != direct {
		a, b = b, a
	}
	opcode := op.opcodes[in.Lane]
	if byte(opcode) == 0 && opcode&map0F3A != map0F38 {
		panic("amd64: no instruction for an op on these lanes")
	}
	return opcode, a, b
}

// shiftByImm gives the opcode of a shift, and the number that stands in place of a register.
func shiftByImm(in *mir.Instr) (vexOp, uint8) {
	return p66 | map0F | 0x72 + vexOp(in.Lane&1), [...]uint8{6, 2, 4}[in.Op-mir.VShl]
}

func extendOpcode(in *mir.Instr) vexOp { return [...]vexOp{vpmovzx[in.Size], vpmovsx[in.Size]}[in.Imm] }

// comparisons holds the predicates for EQ, NE, LT and LE, and for the same with the operands swapped.
type comparisons [2][4]byte

var floatPredicates = comparisons{{0x00, 0x04, 0x11, 0x12}, {0x00, 0x04, 0x1E, 0x1D}}

// form gives a comparison's predicate and its operands, with a register first.
func (c *comparisons) form(in *mir.Instr, a, b operand) (byte, operand, operand) {
	if a.mode != direct {
		return c[1][in.Op-mir.VEq], b, a
	}
	return c[0][in.Op-mir.VEq], a, b
}

// fmaForm picks the form that overwrites dst, and gives its other operands.
func (e *encoder) fmaForm(in *mir.Instr, dst uint8, a, b, c operand) (vexOp, uint8, operand) {
	form := func(op vexOp) vexOp { return wideIf(in.Lane, op+2*vexOp(in.Imm)) }
	if b == reg(dst) || a.mode != direct {
		a, b = b, a
	}
	switch {
	case c == reg(dst) || a != reg(dst):
		e.vectors.loadVector(dst, c)
		return form(vfmadd231), a.base, b
	case b.mode == direct:
		return form(vfmadd213), b.base, c
	default:
		return form(vfmadd132), c.base, b
	}
}

// divideLanes divides 64-bit integers one by one, and returns the place of the quotients.
func (e *encoder) divideLanes(signed bool, a, b operand, vectorBytes int) operand {
	dividends, divisors := word(abi.Temp), word(abi.Temp).plus(vectorBytes)
	e.vectors.storeVector(dividends, a)
	e.vectors.storeVector(divisors, b)
	for at := 0; at < vectorBytes; at += 8 {
		e.op(8, movLoad, rax, dividends.plus(at))
		e.divide(signed, divisors.plus(at))
		e.op(8, movStore, rax, dividends.plus(at))
	}
	return dividends
}
