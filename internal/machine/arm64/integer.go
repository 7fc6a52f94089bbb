package arm64

import "github.com/weft/weft/internal/machine/mir"

var (
	onRegisters = [mir.VConst]uint32{
		mir.Add: addReg, mir.Sub: subReg, mir.And: andReg, mir.Or: orrReg, mir.Xor: eorReg,
		mir.Mul: madd | uint32(zero)<<10, mir.DivU: udiv,
	}
	onBitmasks = [mir.VConst]uint32{mir.And: andImm, mir.Or: orrImm, mir.Xor: eorImm}
)

// takesConstant reports whether one instruction does an op of two integers, of which x is the second.
func takesConstant(op mir.Op, x int64) bool {
	switch op {
	case mir.Add, mir.Sub:
		return isImmediate(int(x))
	case mir.And, mir.Or, mir.Xor:
		_, ok := bitmask(uint64(x))
		return ok
	default:
		return op == mir.Shl || op == mir.Shr || op == mir.Sar
	}
}

func (e *encoder) integer(in *mir.Instr, dst, a, b, c reg) {
	switch in.Op {
	case mir.PoolAddress:
		e.addressOf(dst, e.pool+int(in.Imm))
	case mir.TrailingZeros:
		e.op(rbit, dst, a, 0)
		e.op(clz, dst, dst, 0)
	case mir.First:
		e.extract(dst, a, in.Lane.Size(), 0)
	case mir.SignBits:
		e.signBits(dst, a)
	case addShifted:
		e.op(addReg|uint32(in.Imm)<<10, dst, a, b)
	case multiplyAdd:
		e.op(madd|uint32(c)<<10, dst, a, b)
	case mir.Min, mir.Max:
		condition := uint32(ifLess)
		if in.Op == mir.Max {
			condition = ifGreater
		}
		e.op(subsReg, zero, a, b)
		e.op(csel|condition<<12, dst, a, b)
	default:
		if in.Args[1] == 0 {
			e.integerImm(in.Op, dst, a, in.Imm)
		} else {
			e.op(known(onRegisters[in.Op]), dst, a, b)
		}
	}
}

// integerImm encodes an op that takesConstant.
func (e *encoder) integerImm(op mir.Op, dst, a reg, x int64) {
	count := uint32(x) & 63
	switch op {
	case mir.Add:
		e.add(dst, a, int(x))
	case mir.Sub:
		e.add(dst, a, int(-x))
	case mir.Shl:
		e.op(ubfm|-count&63<<16|(63-count)<<10, dst, a, 0)
	case mir.Shr:
		e.op(ubfm|count<<16|63<<10, dst, a, 0)
	case mir.Sar:
		e.op(sbfm|count<<16|63<<10, dst, a, 0)
	default:
		mask, _ := bitmask(uint64(x))
		e.op(known(onBitmasks[op])|mask, dst, a, 0)
	}
}

// signBits brings neighbouring signs together: in each half of the vector, and then the halves.
func (e *encoder) signBits(dst, a reg) {
	e.op(ushr|right(4, 31), scratch, a, 0)
	e.op(usra|right(8, 31), scratch, scratch, 0)
	e.op(xtn|sized(4), scratch, scratch, 0)
	e.op(fmovToX, dst, scratch, 0)
	e.op(orrReg|shiftRight|30<<10, dst, dst, dst)
	e.integerImm(mir.And, dst, dst, 0b1111)
}

// known returns an opcode from a table, which must have one.
func known(opcode uint32) uint32 {
	if opcode == 0 {
		panic("arm64: no instruction for an op")
	}
	return opcode
}
