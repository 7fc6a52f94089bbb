// Package kir is the kernel IR: a loop nest over scalar expressions, whose loads
// and stores go through index maps. It knows no tensors and no instruction set.
//
// Expressions form a hash-consed graph with no order of their own. The
// vectoriser emits a node when it is first needed.
package kir

import "math"

// Type is the type of a scalar. Integers have no sign; ops have.
type Type uint8

// The scalar types.
const (
	Bool Type = iota
	I32
	I64
	F32
	F64
)

func (t Type) String() string { return [...]string{"bool", "i32", "i64", "f32", "f64"}[t] }

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t >= F32 }

// Bits is the width of t.
func (t Type) Bits() int { return [...]int{1, 32, 64, 32, 64}[t] }

// Int is the integer type as wide as t.
func (t Type) Int() Type { return [...]Type{Bool, I32, I64, I32, I64}[t] }

// Op is what a node computes. Float arithmetic is IEEE 754's, rounds to nearest
// even, keeps subnormals, and is never contracted or reordered. No op traps.
type Op uint8

// Leaves.
const (
	Const      Op = iota // Bits
	Param                // number Bits of Control
	Result               // number Bits of Control
	Load                 // Buffer[Index]
	IndexValue           // Index, as an I32 or I64
)

// Ops on operands of the result's type.
const (
	Add       Op = iota + IndexValue + 1 // integers wrap
	Sub                                  //
	Mul                                  //
	Div                                  // floats; or I64, signed, lane by lane, with a divisor that is neither 0 nor -1
	DivU                                 // I64, unsigned, lane by lane, with a divisor that is not 0
	MulWide                              // I64: the product of the operands' low 32 bits, unsigned
	FMA                                  // floats: a*b + c, rounded once
	Neg                                  // floats: flips the sign bit, and costs nothing as an operand of FMA
	Sqrt                                 // floats
	Floor                                //
	Ceil                                 //
	Trunc                                //
	RoundEven                            //
	Min                                  // a < b ? a : b, so b if either is NaN; integers are signed
	Max                                  // a > b ? a : b, likewise
	MinU                                 // integers
	MaxU                                 //
	And                                  // any type, on the bits
	Or                                   //
	Xor                                  //
	AndNot                               // a &^ b
	Shl                                  // integers; the count is unsigned, and from the width up gives 0
	ShrU                                 //
	ShrS                                 // from the width up gives the sign
)

// Ops that change type.
const (
	Eq      Op = iota + ShrS + 1 // any type; false for NaN
	Ne                           // true for NaN
	Lt                           // floats and signed integers; false for NaN
	Le                           //
	Select                       // a ? b : c
	Bitcast                      // between an integer and a float of one width
	// Convert goes between any two of I32, I64, F32 and F64. Integers are signed
	// and narrow by truncation. A float truncates toward zero, and gives an
	// unspecified integer if that is out of range. Between I64 and floats it works lane by lane.
	Convert
	ZeroExtend // I32 to I64
	FromHalf   // the float16 in an I32's low bits, as an F32
	ToHalf     // an F32 rounded to float16, as zero-extended bits
	// LaneDot adds to c the products of the narrow integers in a and b, which are I32s. Bits is an isa.Dot.
	LaneDot
)

// Node is a scalar expression.
type Node struct {
	ID      int // dense, and above the IDs of Args
	Op      Op
	Type    Type
	Args    [3]*Node // nil after the last
	Bits    uint64   // of a Const, zero-extended; a Bool is 0 or 1
	Buffer  int      // into Builder.Buffers
	Index   *Index
	Control *Control
}

// Operands lists n's arguments.
func (n *Node) Operands() []*Node {
	count := 0
	for count < len(n.Args) && n.Args[count] != nil {
		count++
	}
	return n.Args[:count]
}

// Float is the value of a float Const.
func (n *Node) Float() float64 {
	if n.Type == F32 {
		return float64(math.Float32frombits(uint32(n.Bits)))
	}
	return math.Float64frombits(n.Bits)
}

// Int is the signed value of an integer Const.
func (n *Node) Int() int64 {
	if n.Type == I32 {
		return int64(int32(n.Bits))
	}
	return int64(n.Bits)
}

// Element is how a scalar lies in memory.
type Element struct {
	Type   Type
	Size   int  // in bytes; below 4 for a Bool and for narrow I32s
	Signed bool // a narrow I32 is sign-extended when loaded
}

// Buffer is an array that a kernel reads or writes.
type Buffer struct {
	Element
	// Table holds the elements' bits if the kernel carries them itself.
	Table []uint64
	// Partial means that the array may end early, so that only the elements which the nest names may be read.
	Partial bool
}
