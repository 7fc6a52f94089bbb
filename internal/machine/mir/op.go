// Package mir is the machine IR: SSA over 64-bit integers and SIMD registers,
// with structured loops and branches. Its ops are those that both AVX2 and NEON
// do in one or a few instructions.
package mir

// Op is an operation. Comments name Args as a, b and c. An integer op whose b is
// absent uses Imm in its place. Ops on memory address a + b·Scale + Disp, where b may be absent.
type Op uint8

// Ops that give an integer.
const (
	Int           Op = iota + 1 // Imm
	Word                        // word Imm of the frame, which does not change while the function runs
	PoolAddress                 // of the constant at offset Imm of the pool
	Add                         //
	Sub                         //
	Mul                         //
	And                         //
	Or                          //
	Xor                         //
	Shl                         // by Imm
	Shr                         // by Imm, unsigned
	Sar                         // by Imm, signed
	Min                         // signed
	Max                         //
	DivU                        //
	TrailingZeros               //
	Load                        // Size bytes, zero-extended
	First                       // the first lane of vector a, zero-extended
	SignBits                    // bit i is the sign of 32-bit lane i of vector a
)

// Ops that give a vector, whose lanes are of type Lane.
const (
	VConst      Op = iota + SignBits + 1 // at offset Imm of the pool
	VSplat                               // integer a in every lane
	VLoad                                // Count elements of Size bytes, packed; no other byte is touched
	VLoadSplat                           // Size bytes, repeated
	VLoadEvery                           // Count lanes, Imm bytes apart; an element narrower than a lane is repeated in it
	VGather                              // likewise, at a + Disp + Size·(32-bit lane i+Imm of vector b)
	VLoadBlocks                          // 16 bytes for each such part of the vector, Imm bytes apart; if Count is not 0, only for so many
	VAdd
	VSub
	VMul // not of I64
	VDiv // floats, and I64
	VDivU
	VMulWide // the unsigned product of the low halves of 64-bit lanes
	VFMA     // a·b + c; Imm holds NegateProduct and NegateAddend
	VDot     // c plus sums of products of the narrow parts of a and b; of I32; Imm is an isa.Dot; an absent c is zero
	VSqrt
	VRound // Imm is a rounding mode
	VMin   // a < b ? a : b; not of I64
	VMax
	VMinU
	VMaxU
	VAnd
	VOr
	VXor
	VAndNot // a &^ b
	VShl    // by the lanes of b, or by Imm; from the width up gives 0
	VShr
	VSar // not of I64; from the width up gives the sign
	VEq  // all ones or all zeros in each lane
	VNe  // floats
	VLt
	VLe     // floats
	VSelect // mask a ? b : c
	// VConvert turns lanes of type From into Lane. When they widen it reads the
	// low half of a, and when they narrow it fills the low half of the result.
	VConvert
	VExtend   // the packed elements of Size bytes at the front of a, to lanes; with sign if Imm is 1
	VPack     // the low Size bytes of each 32-bit lane, packed at the front
	VFromHalf // packed float16 to F32
	VToHalf   // and back
	VHigh     // the high half of a, as the low half
	VJoin     // the low half of a, then the low half of b
	VZip      // within each 16 bytes, the lanes of the low (Imm 0) or high (Imm 1) halves of a and b in turn
	// VPermute gives each 32-bit lane the lane of b that a numbers, modulo their count. A present c continues b.
	// Only some targets have it: see Permuted.
	VPermute
	VSwap // each group of Imm bytes trades places with its neighbour
)

// Ops that give nothing, and structure.
const (
	Store       Op = iota + VSwap + 1 // the low Size bytes of c
	VStore                            // Count packed elements of Size bytes from c
	VStoreEvery                       // the low Size bytes of Count lanes of c, Imm bytes apart
	Prefetch                          // a hint, which never faults; Imm may be FarAhead
	SetWord                           // word Imm of the frame becomes a
	Call                              // the kernel at offset Imm of the code
	Yield                             // return to the driver with request Imm
	Poll                              // burn Imm fuel, and return to the driver if there is none
	If
	Loop
	Param  // number Imm of the Loop that owns the block
	Result // number Imm of Control
)

// Permuted is how many registers of a width one VPermute can read. NEON has none, as its gathers are short.
func Permuted(vectorBytes int) int { return vectorBytes / 32 }

// Lane is the type of a vector's lanes.
type Lane uint8

// The lane types.
const (
	I32 Lane = iota
	I64
	F32
	F64
)

// Size is the number of bytes in a lane.
func (l Lane) Size() int { return 4 << (l & 1) }

// IsFloat reports whether l is F32 or F64.
func (l Lane) IsFloat() bool { return l >= F32 }

// The flags of VFMA.
const (
	NegateAddend = 1 << iota
	NegateProduct
)

// FarAhead keeps a Prefetch out of the first-level cache.
const FarAhead = 1

// The modes of VRound.
const (
	ToNearestEven = iota
	Down
	Up
	TowardZero
)

// Class is a register file.
type Class uint8

// The register files.
const (
	Integer Class = iota
	Vector
)

// Value names an instruction and its result. The zero Value is absent.
type Value int32

// Instr is an instruction.
type Instr struct {
	Op          Op
	Class       Class
	Lane, From  Lane
	Size, Count uint8
	Scale       uint8
	Args        [3]Value
	Disp        int32
	Imm         int64
	Control     *Control
}

// HasEffect reports whether the instruction matters although nothing uses it.
func (op Op) HasEffect() bool { return op >= Store && op <= Yield }

// HasResult reports whether the instruction defines a value.
func (op Op) HasResult() bool { return op < Store || op >= Param }

// IsFloating reports whether a value has no place in the code, as it can be fetched anywhere.
func (op Op) IsFloating() bool { return op == Int || op == Word || op == VConst }

// Relation is the test of a branch.
type Relation uint8

// The relations, in pairs that negate each other.
const (
	Equal Relation = iota
	NotEqual
	Less // signed
	NotLess
	Below // unsigned
	NotBelow
	Any // some lane is set in both masks A and B
	None
)

// Cond tests A against B or, if that is absent, against Imm.
type Cond struct {
	Relation Relation
	A, B     Value
	Imm      int32
}

// Not is the opposite test.
func (c Cond) Not() Cond {
	c.Relation ^= 1
	return c
}

// Control holds the parts of an If or a Loop.
//
// An If runs Blocks[0] if Cond holds and Blocks[1] if not, and its results are
// that block's Yields. A Loop starts Params at Init, runs Blocks[0], and ends
// with that block's Yields unless Cond holds; then it runs Blocks[1], whose
// Yields are the next Params.
type Control struct {
	Self    Value
	Cond    Cond
	Blocks  [2]*Block
	Init    []Value
	Params  []Value
	Results []Value
}

// Block is a list of instructions.
type Block struct {
	Code   []Value
	Yields []Value
	Owner  *Control // nil for a function's body

	parent *Block
	depth  int
	inLoop bool
	open   bool
	cost   int // instructions run since the last Poll, at most
}

// Func is a kernel or a program's schedule.
type Func struct {
	Name string
	// VectorBytes is the width of the target's vector registers.
	VectorBytes int

	Instrs []Instr
	Blocks []*Block // the one that holds each instruction; nil if it floats
	Body   *Block
	Pool   []byte
}
