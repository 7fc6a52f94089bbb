package amd64

import "github.com/weft/weft/internal/machine/mir"

// Registers with a fixed job. The rest, but for the stack pointer, are allocated.
const (
	rax     = 0 // scratch
	rdx     = 2 // allocated, but division needs it
	rsp     = 4
	rbp     = 5
	frame   = 15
	scratch = 15 // a vector register
)

// Integer opcodes.
const (
	movLoad      = 0x8B
	movStore     = 0x89
	movByte      = 0x88
	movsxd       = 0x63
	movzxB       = 0x0FB6
	movzxW       = 0x0FB7
	lea          = 0x8D
	cmp          = 0x3B
	imul         = 0x0FAF
	imulImm      = 0x69
	cmovl        = 0x0F4C
	cmovg        = 0x0F4F
	shiftImm     = 0xC1
	unary        = 0xF7   // with 6 for div and 7 for idiv
	indirectJump = 0xFF   // with 4
	prefetch     = 0x0F18 // with 1 or 2, the level of the cache
	tzcnt        = 0x0FBC // after 0xF3
	ret          = 0xC3
)

// The numbers of the classic operations; the opcode of the register form is 8·n + 3.
const (
	addN, orN, andN, subN, xorN, cmpN = 0, 1, 4, 5, 6, 7
)

// Condition codes.
const (
	always   = -1
	ifSigned = 8
)

var conditions = [...]int{
	mir.Equal: 4, mir.NotEqual: 5, mir.Less: 12, mir.NotLess: 13, mir.Below: 2, mir.NotBelow: 3, mir.Any: 5, mir.None: 4,
}

// Vector opcodes.
const (
	vmovupsLoad  = map0F | 0x10
	vmovupsStore = map0F | 0x11
	vmovaps      = map0F | 0x28
	vmovdLoad    = p66 | map0F | short | 0x6E
	vmovdStore   = p66 | map0F | short | 0x7E
	vmaskmovLoad = p66 | map0F38 | 0x2C
	vmovmskps    = map0F | 0x50
	vtestps      = p66 | map0F38 | 0x0E
	vpxor        = p66 | map0F | 0xEF
	vpblendd     = p66 | map0F3A | 0x02
	vblendvps    = p66 | map0F3A | 0x4A
	vpshufd      = p66 | map0F | 0x70
	vpshufb      = p66 | map0F38      // opcode 0
	vpermq       = p66 | map0F3A | w1 // opcode 0
	vpermd       = p66 | map0F38 | 0x36
	vperm2f128   = p66 | map0F3A | 0x06
	vinsertf128  = p66 | map0F3A | 0x18
	vextractf128 = p66 | map0F3A | 0x19
	vpunpckldq   = p66 | map0F | short | 0x62
	vpunpcklqdq  = p66 | map0F | short | 0x6C
	vunpcklps    = map0F | 0x14
	vcvtph2ps    = p66 | map0F38 | 0x13
	vcvtps2ph    = p66 | map0F3A | 0x1D
	vfmadd132    = p66 | map0F38 | 0x98
	vfmadd213    = p66 | map0F38 | 0xA8
	vfmadd231    = p66 | map0F38 | 0xB8
	vcvtsi2ss    = pF3 | map0F | short | w1 | 0x2A
	vcvtsi2sd    = pF2 | map0F | short | w1 | 0x2A
	vcvttss2si   = pF3 | map0F | short | w1 | 0x2C
	vcvttsd2si   = pF2 | map0F | short | w1 | 0x2C
	vpcmpgtd     = p66 | map0F | 0x66
	vpcmpgtq     = p66 | map0F38 | 0x37
	vcmpps       = map0F | 0xC2
	vroundps     = p66 | map0F3A | 0x08
	vsqrtps      = map0F | 0x51
)

// By the size of an element.
var (
	vpbroadcast = [9]vexOp{1: p66 | map0F38 | 0x78, 2: p66 | map0F38 | 0x79, 4: p66 | map0F38 | 0x18, 8: p66 | map0F38 | 0x19}
	vpinsr      = [9]vexOp{1: p66 | map0F3A | short | 0x20, 2: p66 | map0F | short | 0xC4, 4: p66 | map0F3A | short | 0x22, 8: p66 | map0F3A | short | w1 | 0x22}
	vpextr      = [9]vexOp{1: p66 | map0F3A | short | 0x14, 2: p66 | map0F3A | short | 0x15, 4: p66 | map0F3A | short | 0x16, 8: p66 | map0F3A | short | w1 | 0x16}
	vpmovzx     = [5]vexOp{1: p66 | map0F38 | 0x31, 2: p66 | map0F38 | 0x33, 4: p66 | map0F38 | 0x35}
	vpmovsx     = [5]vexOp{1: p66 | map0F38 | 0x21, 2: p66 | map0F38 | 0x23, 4: p66 | map0F38 | 0x25}
)

// binaryOp is an op of two vector operands: its opcode for each mir.Lane.
type binaryOp struct {
	opcodes     [4]vexOp
	commutative bool
}

func byLane(i32, i64, float vexOp) [4]vexOp {
	return [4]vexOp{mir.I32: p66 | i32, mir.I64: p66 | i64, mir.F32: map0F | float, mir.F64: p66 | map0F | float}
}

var binaryOps = [mir.Store]binaryOp{
	mir.VAdd:     {byLane(map0F|0xFE, map0F|0xD4, 0x58), true},
	mir.VSub:     {byLane(map0F|0xFA, map0F|0xFB, 0x5C), false},
	mir.VMul:     {byLane(map0F38|0x40, 0, 0x59), true},
	mir.VDiv:     {byLane(0, 0, 0x5E), false},
	mir.VMulWide: {byLane(0, map0F|0xF4, 0), true},
	mir.VMin:     {byLane(map0F38|0x39, 0, 0x5D), false},
	mir.VMax:     {byLane(map0F38|0x3D, 0, 0x5F), false},
	mir.VMinU:    {byLane(map0F38|0x3B, 0, 0), true},
	mir.VMaxU:    {byLane(map0F38|0x3F, 0, 0), true},
	mir.VAnd:     {byLane(map0F|0xDB, map0F|0xDB, 0x54), true},
	mir.VAndNot:  {byLane(map0F|0xDF, map0F|0xDF, 0x55), false},
	mir.VOr:      {byLane(map0F|0xEB, map0F|0xEB, 0x56), true},
	mir.VXor:     {byLane(map0F|0xEF, map0F|0xEF, 0x57), true},
	mir.VShl:     {byLane(map0F38|0x47, map0F38|w1|0x47, 0), false},
	mir.VShr:     {byLane(map0F38|0x45, map0F38|w1|0x45, 0), false},
	mir.VSar:     {byLane(map0F38|0x46, 0, 0), false},
	mir.VEq:      {byLane(map0F|0x76, map0F38|0x29, 0), true},
}

// conversions holds the opcode from one mir.Lane to another, where there is one.
var conversions = [4][4]vexOp{
	mir.I32: {mir.I64: vpmovsx[4], mir.F32: map0F | 0x5B, mir.F64: pF3 | map0F | 0xE6},
	mir.F32: {mir.I32: pF3 | map0F | 0x5B, mir.F64: map0F | 0x5A},
	mir.F64: {mir.I32: p66 | map0F | 0xE6, mir.F32: p66 | map0F | 0x5A},
}
