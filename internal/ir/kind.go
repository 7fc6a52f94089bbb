package ir

import "github.com/weft/weft/internal/base/array"

// Kind names an operation. Unless its comment says otherwise, operands and
// meaning are those of the StableHLO or CHLO op of the same name. Comments give
// the type of Op.Attr, where it is not nil.
type Kind uint8

// Elementwise ops. All operands have the result's shape, in Select and Clamp too.
const (
	Abs Kind = iota + 1
	Neg
	Not
	Sign
	Floor
	Ceil
	RoundEven
	RoundAway
	Sqrt
	Rsqrt
	Cbrt
	Exp
	Exp2
	Expm1
	Log
	Log2
	Log1p
	Logistic
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Asinh
	Acosh
	Atanh
	Erf
	Erfc
	ErfInv
	Lgamma
	Digamma
	BesselI1e
	IsFinite
	Popcount
	LeadingZeros
	Real
	Imag
	Convert         // ElementType
	ReducePrecision // Precision
	Add
	Sub
	Mul
	Div
	Rem
	Pow
	Max
	Min
	And
	Or
	Xor
	ShiftLeft
	ShiftRightLogical
	ShiftRightArithmetic
	Atan2
	NextAfter
	Zeta
	Polygamma
	Complex
	Compare // Comparison
	FMA     // x·y + z, rounded once
	Select
	Clamp

	lastElementwise = Clamp
)

// All other ops.
const (
	Constant           Kind = iota + lastElementwise + 1 // Literal
	Iota                                                 // IotaSpec
	Bitcast                                              // ElementType; a change of width adds or drops a last axis
	Broadcast                                            // BroadcastSpec
	Reshape                                              // Shape
	Transpose                                            // Permutation
	Reverse                                              // AxisList
	Slice                                                // SliceSpec
	Pad                                                  // PadSpec
	Concat                                               // Axis
	DynamicSlice                                         // Shape
	DynamicUpdateSlice                                   //
	Gather                                               // GatherSpec
	Scatter                                              // ScatterSpec; updates apply in row-major order
	Reduce                                               // AxisList; the initial values apply once, first
	ReduceWindow                                         // Window
	SelectAndScatter                                     // Window, without dilations
	Sort                                                 // Axis; always stable
	TopK                                                 // TopKSpec; floats are in total order, and ties go to the lower index
	Dot                                                  // DotSpec; both operands have the result's element type
	Conv                                                 // ConvSpec; likewise
	FFT                                                  // FFTSpec
	Cholesky                                             // CholeskySpec
	TriangularSolve                                      // SolveSpec
	RandomBits                                           // RandomSpec
	Linalg                                               // LinalgSpec
	While                                                // regions: the condition and the body

	// Cumulative (CumulativeSpec) gives the inclusive running results of a monoid along an axis.
	Cumulative
	// Case runs one of its regions, which have no parameters. An Int32 operand
	// out of range picks the last. A Bool picks region 0 if false and 1 if true.
	Case
	// Call (*Func) applies a function.
	Call
	// ParallelFor (Lanes) runs its region once for each lane
	// and stacks the results on a new first axis. The region's parameters are the
	// lane's Int32 index and then, for each operand, its slice on the first axis.
	ParallelFor
	// Extent (Axis) gives its first operand a run-time length along the
	// axis: the second operand, an Int32 scalar from 0 to the static dimension,
	// which remains the bound for strides and buffers. With a third operand, a
	// scalar, elements past the length take that value. Without one they are
	// undefined, and so is whatever is computed from them, even by a Select that
	// does not pick them; back ends skip that work. Lanes of a ParallelFor whose
	// operand is such an Extent on axis 0 do not run past the length.
	Extent
	// Compact takes a Bool vector and an Int32 length n. It gives the positions
	// below n that are true, in order, at the front of an Int32 vector whose other
	// elements are undefined, and their count.
	Compact
	// HostCall (*Host) calls Go. Only it, Replicate and Collective have effects.
	HostCall
	// Barrier gives its operand. No pass sees through it, so what is computed from
	// it again is not merged with the first time. It is gone before the back end.
	Barrier
	// AcrossLanes gives one result to all lanes of the innermost ParallelFor that reach
	// it together: through the same branches, on the same trips. Without a region it is
	// the sum of their operand. With one, its first operand is the lane's index, and the
	// region runs once, on a Bool vector that marks those lanes and each further operand
	// stacked, with zeros for other lanes. The region captures nothing that differs
	// between lanes, and has no AcrossLanes outside a map of its own.
	AcrossLanes
	// Replicate (ReplicateSpec) has the operands, region and results of a ParallelFor, with a replica
	// for each lane. Replicas run at the same time, each on its device. It cannot be nested.
	Replicate
	// Collective (CollectiveSpec) exchanges its operand within groups of the enclosing Replicate's replicas.
	// The members of a group must all reach it: an op with the same place, spec and type.
	Collective
	// Unpad takes an array and an Int32 scalar for each of its axes: a length from 0 to the dimension. It gives a
	// vector of as many elements as the array. The box of those lengths is at its front, dense and in row-major
	// order, and the rest is undefined.
	Unpad
	// Repad (Shape) undoes Unpad. It takes a vector and a length for each axis of its result, and reads the box of
	// those lengths from the front of the vector. The rest of the result is undefined, and all of it is if the
	// vector is too short.
	Repad

	firstLate
)

// Ops that only the last passes before native code make. Neither the interpreter nor any transform takes them.
const (
	// WordDot (DotSpec) is a Dot whose operands have one more axis at the end, so that their elements are short vectors of words.
	// Its region is given the words of a left and of a right element, and returns the term that they add to the sum.
	// One term so stands for several multiplications of narrow numbers, which the region unpacks.
	WordDot Kind = iota + firstLate
	// WordConv (ConvSpec) is to a Conv what WordDot is to a Dot.
	WordConv
	// LaneDot (LaneForm) takes three Int32 scalars. It adds to the third the products of the narrow integers in the first two.
	LaneDot
	// Words gives the bytes of its operand as Int32s. The last axis shrinks to fit.
	Words
	// InMemory gives its operand, which is stored in the order of its axes and not computed where it is read.
	// A pass so chooses a layout. The interpreter does take this op.
	InMemory
	// Folded (*Recipe) is a constant that is computed once, when code is generated.
	Folded

	numKinds
)

type definition struct {
	name    string
	regions int // or variadic
	args    int // or variadic
	accepts array.Class
	infer   func(*Op) []array.Type
}

const variadic = -1

var definitions [numKinds]definition

func (k Kind) String() string { return definitions[k].name }

// Elementwise reports whether each element of the result depends only on the
// operands' elements at the same index.
func (k Kind) Elementwise() bool { return k <= lastElementwise }

// Arity is the number of operands of an elementwise op.
func (k Kind) Arity() int { return definitions[k].args }

// Accepts is the class of element types that an elementwise op computes on.
func (k Kind) Accepts() array.Class { return definitions[k].accepts }

// Kinds lists all ops that a program may have, so that a test can look for gaps in a table of rules.
func Kinds() []Kind {
	kinds := make([]Kind, 0, numKinds)
	for k := Abs; k < firstLate; k++ {
		kinds = append(kinds, k)
	}
	return kinds
}

func define(kind Kind, name string, args, regions int, infer func(*Op) []array.Type) {
	definitions[kind] = definition{name: name, args: args, regions: regions, infer: infer}
}
