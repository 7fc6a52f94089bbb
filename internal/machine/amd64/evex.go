package amd64

// The registers that only code on 512 bits has a use for.
const (
	wideScratch = 31
	maskScratch = 1 // k1
)

// half marks an EVEX opcode as on 256 bits. Without it or short, it is on 512.
const half vexOp = 1 << 14

// Opcodes that AVX2 lacks. Those on mask registers are VEX, and the rest EVEX.
const (
	kmovqLoad  = map0F | short | w1 | 0x90
	kmovwStore = map0F | short | 0x93
	kortestw   = map0F | short | 0x98

	vmovdqu8Load  = pF2 | map0F | 0x6F
	vmovdqu8Store = pF2 | map0F | 0x7F
	vpbroadcastr  = p66 | map0F38 | 0x7C // from an integer register
	vpcmpd        = p66 | map0F3A | 0x1F
	vptestmd      = p66 | map0F38 | 0x27
	vpmovm2d      = pF3 | map0F38 | 0x38
	vpmovd2m      = pF3 | map0F38 | 0x39
	vpternlogd    = p66 | map0F3A | 0x25
	vpermi2d      = p66 | map0F38 | 0x76
	vpermt2d      = p66 | map0F38 | 0x7E
	vpmovdb       = pF3 | map0F38 | 0x31
	vpmovdw       = pF3 | map0F38 | 0x33
	vpmovqd       = pF3 | map0F38 | 0x35
	vinsertf64x4  = p66 | map0F3A | w1 | 0x1A
	vextractf64x4 = p66 | map0F3A | w1 | 0x1B
	vshuff64x2    = p66 | map0F3A | w1 | 0x23
)

// masking is what an instruction does with the lanes that maskScratch leaves out.
type masking byte

const (
	unmasked masking = 0
	merging  masking = maskScratch
	zeroing  masking = maskScratch | 0x80
)

// evex writes an EVEX instruction. If rm is in memory, it is a whole vector.
func (a *assembler) evex(op vexOp, r, v uint8, rm operand, imm ...byte) {
	a.evexOn(16<<lengthOf(op), unmasked, op, r, v, rm, imm...)
}

// evexOn writes an EVEX instruction whose operand in memory, if any, has that many bytes.
func (a *assembler) evexOn(bytes int, m masking, op vexOp, r, v uint8, rm operand, imm ...byte) {
	x := rm.index >> 3
	if rm.mode == direct {
		x = rm.base >> 4
	}
	high := r>>3&1<<3 | x<<2 | rm.base>>3&1<<1 | r>>4
	a.bytes(0x62, ^high<<4|byte(op>>8&3), byte(op>>12&1)<<7|^v&15<<3|4|byte(op>>10&3), byte(m)|lengthOf(op)<<5|^v>>4&1<<3, byte(op))
	a.scaledModRM(r, rm, len(imm), int32(bytes))
	a.bytes(imm...)
}

func lengthOf(op vexOp) byte {
	switch {
	case op&short != 0:
		return 0
	case op&half != 0:
		return 1
	default:
		return 2
	}
}
