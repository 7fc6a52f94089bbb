package arm64

import (
	"encoding/binary"
	"math/bits"

	"github.com/weft/weft/internal/base/fault"
)

// reg is the number of a register, of the class that the instruction implies.
type reg uint32

type assembler struct {
	code []byte
	last accessed
}

func (a *assembler) here() int { return len(a.code) }

// label is here, for a place that is jumped to.
func (a *assembler) label() int {
	a.last = accessed{}
	return a.here()
}

func (a *assembler) emit(instruction uint32) {
	a.code = binary.LittleEndian.AppendUint32(a.code, instruction)
}

// op emits an instruction with registers in the three usual fields.
func (a *assembler) op(opcode uint32, d, n, m reg) { a.emit(opcode | uint32(d|n<<5|m<<16)) }

func (a *assembler) align(bytes int) {
	for a.here()%bytes != 0 {
		a.emit(nop)
	}
}

func log2(size int) uint32 { return uint32(bits.TrailingZeros(uint(size))) }

// fits reports whether x is a signed number of that many bits.
func fits(x, width int) bool { return x >= -1<<(width-1) && x < 1<<(width-1) }

// The widths, in bits, of the distance in bytes that an instruction can span.
const (
	nearWidth = 21 // a conditional branch, an address or a literal
	jumpWidth = 28
)

// near is the field of an instruction for a near distance.
func near(distance int) uint32 { return uint32(distance>>2) & (1<<19 - 1) << 5 }

// patch aims the branch or ADR at site, and reports whether it reaches.
func (a *assembler) patch(site, target int) bool {
	instruction, distance := binary.LittleEndian.Uint32(a.code[site:]), target-site
	switch {
	case instruction == jump && !fits(distance, jumpWidth):
		panic(fault.New(fault.ErrLimit, "the program needs more than 128 MiB of machine code"))
	case instruction == jump:
		instruction |= uint32(distance>>2) & (1<<26 - 1)
	case fits(distance, nearWidth):
		instruction |= near(distance)
	default:
		return false
	}
	binary.LittleEndian.PutUint32(a.code[site:], instruction)
	return true
}

func (a *assembler) jumpTo(target int) {
	a.emit(jump)
	a.patch(a.here()-4, target)
}

// addressOf puts in dst the address of an offset in the code, which is a multiple of 4.
func (a *assembler) addressOf(dst reg, offset int) {
	distance := offset - a.here()
	if fits(distance, nearWidth) {
		a.emit(adr | near(distance) | uint32(dst))
		return
	}
	// ADRP would tie the code to a page boundary.
	a.emit(adr | uint32(dst))
	a.add(dst, dst, distance)
}

// constant sets dst to x.
func (a *assembler) constant(dst reg, x int64) {
	var zeros, ones int
	for shift := 0; shift < 64; shift += 16 {
		switch uint16(x >> shift) {
		case 0:
			zeros++
		case 0xFFFF:
			ones++
		}
	}
	if mask, ok := bitmask(uint64(x)); ok && max(zeros, ones) < 3 {
		a.op(orrImm|mask, dst, zero, 0)
		return
	}
	opcode, background := uint32(movz), uint16(0)
	if ones > zeros {
		opcode, background = movn, 0xFFFF
	}
	flip := background
	for i := range uint32(4) {
		if part := uint16(x >> (16 * i)); part != background || i == 0 && max(zeros, ones) == 4 {
			a.emit(opcode | i<<21 | uint32(part^flip)<<5 | uint32(dst))
			opcode, flip = movk, 0
		}
	}
}

// bitmask gives the fields of a logical instruction for x, if x repeats a rotated run of ones.
func bitmask(x uint64) (fields uint32, ok bool) {
	if x == 0 || ^x == 0 {
		return 0, false
	}
	period := 64
	for period > 2 && bits.RotateLeft64(x, period/2) == x {
		period /= 2
	}
	start := bits.TrailingZeros64(x &^ bits.RotateLeft64(x, 1))
	run := bits.RotateLeft64(x, -start) << (64 - period) >> (64 - period)
	if run&(run+1) != 0 {
		return 0, false
	}
	return uint32(period>>6<<22 | -start&(period-1)<<16 | (-2*period|(bits.Len64(run)-1))&63<<10), true
}

// immediate gives the instruction that adds or subtracts x as opcode does, if there is one.
func immediate(opcode uint32, x int) (instruction uint32, ok bool) {
	if x < 0 {
		opcode, x = opcode^subtracts, -x
	}
	switch {
	case x>>12 == 0:
		return opcode | uint32(x)<<10, true
	case x>>24 == 0 && x&0xFFF == 0:
		return opcode | 1<<22 | uint32(x>>12)<<10, true
	}
	return 0, false
}

func isImmediate(x int) bool {
	_, ok := immediate(addImm, x)
	return ok
}

// add sets dst to src + x. It may overwrite temp, or temp2 if src is temp.
func (a *assembler) add(dst, src reg, x int) {
	instruction, ok := immediate(addImm, x)
	switch {
	case x == 0 && dst == src:
	case ok:
		a.op(instruction, dst, src, 0)
	case x > -1<<24 && x < 1<<24:
		a.add(dst, src, x-x%4096)
		a.add(dst, dst, x%4096)
	default:
		via := temp
		if src == temp {
			via = temp2
		}
		a.constant(via, int64(x))
		a.op(addReg, dst, src, via)
	}
}

// place is an address in memory.
type place struct {
	base reg
	disp int
}

func (p place) plus(bytes int) place { return place{p.base, p.disp + bytes} }

// transfer is a load or a store of one register.
type transfer struct {
	opcode uint32 // of the form with an unscaled offset
	size   int
}

const (
	loads      = 1 << 22
	ofVector   = 1 << 26
	scaledForm = 1 << 24
	indexForm  = 0x00206800
)

func storeInteger(size int) transfer { return transfer{0x38000000 | log2(size)<<30, size} }
func loadInteger(size int) transfer  { return transfer{storeInteger(size).opcode | loads, size} }
func loadVector(size int) transfer   { return transfer{storeVector(size).opcode | loads, size} }

func storeVector(size int) transfer {
	return transfer{0x38000000 | ofVector | log2(size)<<30 | log2(size)>>2<<23, size}
}

var prefetch = transfer{0xF8800000, 8}

func (t transfer) scales(disp int) bool { return disp >= 0 && disp%t.size == 0 && disp/t.size < 1<<12 }

func (t transfer) reaches(disp int) bool { return t.scales(disp) || fits(disp, 9) }

// access loads or stores r. It may overwrite temp.
func (a *assembler) access(t transfer, r reg, at place) {
	if !t.reaches(at.disp) {
		rest := at.disp & 0xFFF
		if !t.reaches(rest) {
			rest = 0
		}
		a.add(temp, at.base, at.disp-rest)
		at = place{temp, rest}
	}
	if a.pair(t, r, at) {
		return
	}
	if t.scales(at.disp) {
		a.op(t.opcode|scaledForm|uint32(at.disp/t.size)<<10, r, at.base, 0)
	} else {
		a.op(t.opcode|uint32(at.disp)&0x1FF<<12, r, at.base, 0)
	}
	a.last = accessed{t, r, at, a.here()}
}

// accessed is a load or store that ends at an offset in the code.
type accessed struct {
	transfer
	r   reg
	at  place
	end int
}

func pairReaches(disp, size int) bool { return disp%size == 0 && fits(disp/size, 7) }

// pair makes the last instruction do this access too, if it is one of the same kind just below.
func (a *assembler) pair(t transfer, r reg, at place) bool {
	first, isLoad := a.last, t.opcode&loads != 0
	if first.end != a.here() || first.transfer != t || first.at.plus(t.size) != at ||
		!pairReaches(first.at.disp, t.size) || isLoad && first.r == r {
		return false
	}
	var opcode uint32
	switch t {
	case loadVector(VectorBytes), storeVector(VectorBytes):
		opcode = 0xAD000000
	case loadInteger(8), storeInteger(8):
		if isLoad && first.r == at.base {
			return false
		}
		opcode = 0xA9000000
	default:
		return false
	}
	a.code, a.last = a.code[:a.here()-4], accessed{}
	a.op(opcode|t.opcode&loads|uint32(first.at.disp/t.size)&0x7F<<15|uint32(r)<<10, first.r, at.base, 0)
	return true
}

// accessIndexed loads or stores r at base + index·scale, where scale is 1 or the size.
func (a *assembler) accessIndexed(t transfer, r, base, index reg, scale int) {
	if scale > 1 {
		t.opcode |= 1 << 12
	}
	a.op(t.opcode|indexForm, r, base, index)
}

// pointer returns a register that holds the address: temp, unless there is one already.
func (a *assembler) pointer(at place) reg {
	if at.disp == 0 {
		return at.base
	}
	a.add(temp, at.base, at.disp)
	return temp
}

// inMemory is the fields of LD1 or ST1 for lane i, of size bytes.
func inMemory(size, i int) uint32 {
	offset := uint32(size * i)
	return offset>>3<<30 | offset&7<<10 | [...]uint32{1: 0, 2: 0x4000, 4: 0x8000, 8: 0x8400}[size]
}

// lane is the field of an instruction that copies to or from lane i, of size bytes.
func lane(size, i int) uint32 { return uint32((2*i+1)*size) << 16 }

// extract sets dst to a lane of src, zero-extended.
func (a *assembler) extract(dst, src reg, size, i int) {
	a.op(umov|uint32(size/8)<<30|lane(size, i), dst, src, 0)
}

func (a *assembler) copyVector(dst, src reg) {
	if dst != src {
		a.op(vorr, dst, src, src)
	}
}

// sized is the field of a vector instruction for integer lanes of size bytes.
func sized(size int) uint32 { return log2(size) << 22 }

// left and right are the fields of a shift of lanes of size bytes.
func left(size, count int) uint32  { return uint32(8*size+count) << 16 }
func right(size, count int) uint32 { return uint32(16*size-count) << 16 }
