// Package limit states how large and how deep a program or a file may be. Each limit is far above
// what real models need, and keeps a small file from costing much. docs/robustness.md lists them.
package limit

import "math"

// Sizes of tensors.
const (
	Rank = 32
	// ArrayBytes keeps the arithmetic on any array's size far from overflow.
	ArrayBytes = min(1<<46, math.MaxInt)
	// ModelTensorBytes bounds what an op of a loaded model gives, even if it is fused and never stored.
	ModelTensorBytes = min(1<<38, math.MaxInt)
	// ShapeOperandBytes bounds a tensor that must be computed in order to compile the rest.
	ShapeOperandBytes = 1 << 27
	// SparseBytes bounds what all sparse tensors of an ONNX model expand to.
	SparseBytes = 1 << 30
	// ForestTableBytes bounds each table that a tree ensemble is laid out in.
	ForestTableBytes = 1 << 30
	// NpyHeaderBytes is far above the header of any array of numbers.
	NpyHeaderBytes = 1 << 20
)

// Counts. Calls are written out first, since functions that each call the next one twice make a small file vast.
const (
	// Ops bounds any program, and the nodes and edges of a TensorFlow graph.
	Ops = 1 << 22
	// Nodes bounds an ONNX graph, and the inputs or outputs of a TensorFlow node.
	Nodes = 1 << 20
	// Sequence bounds the tensors of an ONNX sequence.
	Sequence = 1 << 16
)

// Sizes of what TensorFlow's ops make of strings.
const (
	// MadeElements bounds the crosses, n-grams or padded features of one op, which a few short strings can make vast.
	MadeElements = 1 << 27
	// ImagePixels bounds a decoded image.
	ImagePixels = 1 << 26
	// ImageSide and RawBytes are the room for an image, and for the bytes of a string, in a program that cannot be cut.
	ImageSide = 1 << 12
	RawBytes  = 1 << 20
)

// Depths, which bound Go's stack.
const (
	// Nesting bounds brackets and messages within each other, in a file.
	Nesting = 200
	// CallDepth bounds calls, loops and branches within each other, and the nesting of a Go value.
	CallDepth = 1000
	// GraphDepth is CallDepth for a TensorFlow graph, in which the work grows faster than the depth.
	GraphDepth = 512
	// Waiting bounds a chain of ONNX nodes that are listed before their inputs, or lie within functions and graphs.
	Waiting = 1 << 15
)

// TokensPerString is the room for the pieces of a split string in a program that cannot be cut, such as a built one.
const TokensPerString = 4096
