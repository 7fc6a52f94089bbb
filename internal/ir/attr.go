package ir

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
)

// Attr is the part of an op that is fixed when it is compiled. Each Kind takes one type of Attr, or none.
type Attr interface{ isAttr() }

// The attributes that are a single number or list.
type (
	// Axis is the axis along which a Concat, a Sort or an Extent works.
	Axis int
	// AxisList holds the axes of a Reverse or a Reduce.
	AxisList []int
	// Permutation holds the operand's axis for each axis of a Transpose's result.
	Permutation []int
	// Shape is the shape of a Reshape's or a DynamicSlice's result.
	Shape []int
	// ElementType is the element type of a Convert's or a Bitcast's result.
	ElementType array.DType
	// Lanes is the number of lanes of a ParallelFor.
	Lanes int
)

// Literal holds the elements of a Constant, which are never modified.
type Literal struct{ Array *array.Array }

// TopKSpec configures TopK.
type TopKSpec struct{ K int }

// CholeskySpec configures Cholesky. Lower says which triangle is read and written.
type CholeskySpec struct{ Lower bool }

// Direction is the relation that a Compare tests.
type Direction uint8

// The relations.
const (
	EQ Direction = iota
	NE
	LT
	LE
	GT
	GE
)

func (d Direction) String() string { return [...]string{"EQ", "NE", "LT", "LE", "GT", "GE"}[d] }

// Mirrored is the relation that holds with the operands swapped.
func (d Direction) Mirrored() Direction {
	return [...]Direction{EQ: EQ, NE: NE, LT: GT, LE: GE, GT: LT, GE: LE}[d]
}

// Comparison configures Compare. TotalOrder orders floats as IEEE 754's totalOrder does.
type Comparison struct {
	Direction  Direction
	TotalOrder bool
}

// Precision configures ReducePrecision.
type Precision struct{ ExponentBits, MantissaBits int }

// IotaSpec configures Iota.
type IotaSpec struct {
	Type array.Type
	Axis int
}

// BroadcastSpec configures Broadcast. Axes holds the result's axis for each axis of the operand.
type BroadcastSpec struct {
	Shape, Axes []int
	// Stored marks an array that a model's file holds as one repeated number. It is a weight like any other.
	Stored bool
}

// SliceSpec configures Slice.
type SliceSpec struct{ Start, Limit, Stride []int }

// PadSpec configures Pad. Low and High may be negative.
type PadSpec struct{ Low, High, Interior []int }

// OnlySurrounds reports whether the padding neither crops nor goes between elements.
func (p PadSpec) OnlySurrounds() bool {
	return !slices.ContainsFunc(slices.Concat(p.Low, p.High), func(x int) bool { return x < 0 }) &&
		!slices.ContainsFunc(p.Interior, func(x int) bool { return x > 0 })
}

// Indexing relates the axes of a Gather's or Scatter's operand, its indices,
// and its windows: the result of the one, the updates of the other.
type Indexing struct {
	WindowAxes       []int // axes of the windows that run within a window (offset_dims, update_window_dims)
	CollapsedAxes    []int // axes of the operand that a window lacks (collapsed_slice_dims, inserted_window_dims)
	OperandBatchAxes []int
	IndexBatchAxes   []int
	IndexedAxes      []int // the operand's axis for each component of an index
	VectorAxis       int   // the axis of the indices that holds components; their rank, if implicit
}

// GatherSpec configures Gather.
type GatherSpec struct {
	Indexing
	Sizes []int
}

// ScatterSpec configures Scatter. Its operands are n targets, the indices and n
// updates. As in XLA, a window that is partly out of range is dropped whole.
type ScatterSpec struct {
	Indexing
	Unique bool // a promise that no element is updated twice
}

// Window describes a sliding window. Every slice has one entry for each axis that it slides on.
type Window struct {
	Size, Stride           []int
	Low, High              []int // padding, which may be negative
	BaseDilation, Dilation []int
}

// DotSpec configures Dot. The result's axes are the batch axes, then the left
// operand's free axes, then the right's.
type DotSpec struct{ LeftBatch, RightBatch, LeftContract, RightContract []int }

// ConvSpec configures Conv. Window.Size repeats the kernel's spatial dimensions.
type ConvSpec struct {
	Window
	// Input and Output list the batch axis, the feature axis and then the spatial
	// axes. Kernel lists the output feature, the input feature and the spatial axes.
	Input, Kernel, Output      []int
	FeatureGroups, BatchGroups int
}

// CumulativeSpec configures Cumulative. Monoid is Add, Mul, Max or Min.
type CumulativeSpec struct {
	Monoid  Kind
	Axis    int
	Reverse bool
}

// FFTSpec configures FFT, over the last len(Lengths) axes. Real means that the
// signal is real: the operand of a forward transform, the result of an inverse.
type FFTSpec struct {
	Lengths       []int
	Inverse, Real bool
	// Split means that a complex operand or result is two real ones. Only the passes before native code have that form.
	Split bool
}

// SolveSpec configures TriangularSolve. Conjugate applies only with Transpose.
type SolveSpec struct{ Left, Lower, UnitDiagonal, Transpose, Conjugate bool }

// RandomSpec configures RandomBits. Its operand and first result are a Uint64 state.
type RandomSpec struct {
	Philox bool // otherwise Threefry
	Type   array.Type
}

// Routine is a matrix factorisation.
type Routine uint8

// The factorisations. Each takes matrices [..., m, n]; k is min(m, n).
const (
	// LU gives the packed factors, and Int32 pivots [..., k] counted from 0.
	LU Routine = iota
	// QR gives R with the Householder vectors below it, and their scales [..., k].
	QR
	// HouseholderProduct takes those vectors and scales, and gives the first n columns of Q.
	HouseholderProduct
	// Eigh gives the eigenvectors, in columns, and the ascending real eigenvalues [..., n].
	Eigh
	// SVD gives the descending real singular values [..., k] and, with Vectors, U and Vᴴ.
	SVD
	// Eig gives the complex eigenvalues [..., n] in no set order, or NaN if they are not found. With Vectors the right
	// eigenvectors follow, in columns of length 1 whose largest element is positive, and with Full the left ones too.
	Eig
)

// LinalgSpec configures Linalg.
type LinalgSpec struct {
	Routine Routine
	Lower   bool // Eigh reads the lower triangle
	Vectors bool // SVD gives U and Vᴴ
	Full    bool // which are square, not [m, k] and [k, n]
}
