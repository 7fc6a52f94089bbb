package arm64

import "github.com/weft/weft/internal/machine/mir"

// Instructions with all operand fields zero. Those on integers are the 64-bit forms.
const (
	addImm  = 0x91000000
	subsImm = 0xF1000000
	addReg  = 0x8B000000
	subReg  = 0xCB000000
	subsReg = 0xEB000000
	andImm  = 0x92000000
	orrImm  = 0xB2000000
	eorImm  = 0xD2000000
	andReg  = 0x8A000000
	orrReg  = 0xAA000000
	eorReg  = 0xCA000000
	movn    = 0x92800000
	movz    = 0xD2800000
	movk    = 0xF2800000
	madd    = 0x9B000000
	udiv    = 0x9AC00800
	sdiv    = 0x9AC00C00
	csel    = 0x9A800000
	sbfm    = 0x93400000
	ubfm    = 0xD3400000
	rbit    = 0xDAC00000
	clz     = 0xDAC01000

	subtracts  = 1 << 30 // turns an addition into a subtraction, and back
	shiftRight = 1 << 22 // of the second register, in place of left

	adr    = 0x10000000
	jump   = 0x14000000
	jumpIf = 0x54000000
	cbz    = 0xB4000000
	cbnz   = 0xB5000000
	br     = 0xD61F0000
	ret    = 0xD65F03C0
	nop    = 0xD503201F

	loadLiteral = 0x9C000000 // of a whole vector
	ld1r        = 0x4D40C000
	ld1         = 0x0D400000 // one lane
	st1         = 0x0D000000
	postIndexed = 1 << 23
)

// Condition codes. Flipping the low bit negates one.
const (
	ifEqual    = 0
	ifBelow    = 3
	ifNegative = 4
	ifLess     = 11
	ifGreater  = 12
)

var conditions = [...]uint32{
	mir.Equal: ifEqual, mir.NotEqual: ifEqual ^ 1, mir.Less: ifLess, mir.NotLess: ifLess ^ 1,
	mir.Below: ifBelow, mir.NotBelow: ifBelow ^ 1,
}

// Vector instructions. Those on floats are for single precision, and the others for lanes of bytes.
const (
	vand  = 0x4E201C00
	vbic  = 0x4E601C00
	vorr  = 0x4EA01C00
	veor  = 0x6E201C00
	bsl   = 0x6E601C00
	bit   = 0x6EA01C00
	bif   = 0x6EE01C00
	vnot  = 0x6E205800
	vneg  = 0x6E20B800
	cmgt  = 0x4E203400
	cmeq  = 0x6E208C00
	umaxp = 0x6E20A400
	ushl  = 0x6E204400
	sshl  = 0x4E204400
	umull = 0x2E20C000
	xtn   = 0x0E212800
	zip1  = 0x4E003800
	zip2  = 0x4E007800
	uzp1  = 0x4E001800
	ext8  = 0x6E004000 // from byte 8
	rev64 = 0x4E200800
	rev32 = 0x6E200800

	smull    = 0x0E20C000
	sadalp   = 0x4E206800
	sdot     = 0x4E809400
	sdotLane = 0x4F80E000

	// Shifts by a constant.
	shl   = 0x4F005400
	ushr  = 0x6F000400
	sshr  = 0x4F000400
	usra  = 0x6F001400
	sri   = 0x6F004400
	uqshl = 0x6F007400
	ushll = 0x2F00A400
	sshll = 0x0F00A400

	moviZeros = 0x6F00E400
	moviOnes  = 0x6F07E7E0
	dup       = 0x4E000C00 // from an integer
	ins       = 0x4E001C00 // from an integer
	insLane   = 0x6E000400
	umov      = 0x0E003C00
	smov      = 0x4E002C00
	fmovToX   = 0x9E660000

	fmla        = 0x4E20CC00
	fmls        = 0x4EA0CC00
	fmlaLane    = 0x4F801000
	fmlsLane    = 0x4F805000
	fmulLane    = 0x4F809000
	fneg        = 0x6EA0F800
	fsqrt       = 0x6EA1F800
	fmin        = 0x4EA0F400
	fmax        = 0x4E20F400
	fcmeq       = 0x4E20E400
	fcmge       = 0x6E20E400
	fcmgt       = 0x6EA0E400
	fcvtl       = 0x0E217800 // from half precision
	fcvtn       = 0x0E216800
	fcvtzs      = 0x4EA1B800
	scvtf       = 0x4E21D800
	scvtfScalar = 0x9E220000

	double    = 1 << 22 // precision
	upperHalf = 1 << 30 // of the narrow operand, in an instruction that widens or narrows
)

var roundings = [...]uint32{mir.ToNearestEven: 0x4E218800, mir.Down: 0x4E219800, mir.Up: 0x4EA18800, mir.TowardZero: 0x4EA19800}

// binaryOps holds the instructions for the ops that are one instruction on their operands in order.
var binaryOps = [mir.Store]struct{ integer, float uint32 }{
	mir.VAdd: {0x4E208400, 0x4E20D400}, mir.VSub: {0x6E208400, 0x4EA0D400},
	mir.VMul: {0x4E209C00, 0x6E20DC00}, mir.VDiv: {float: 0x6E20FC00},
	mir.VMin: {integer: 0x4E206C00}, mir.VMax: {integer: 0x4E206400},
	mir.VMinU: {integer: 0x6E206C00}, mir.VMaxU: {integer: 0x6E206400},
	mir.VEq: {cmeq, fcmeq},
}

var bitwiseOps = [mir.Store]uint32{mir.VAnd: vand, mir.VOr: vorr, mir.VXor: veor, mir.VAndNot: vbic}
