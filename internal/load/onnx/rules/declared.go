package rules

import (
	"slices"

	"github.com/weft/weft/internal/load/onnx/format"
)

// DeclaredDims gives the shape of the node's output as far as the graph's inputs declare it, or nil.
// Shapes are otherwise known only in a call. It follows the ops that commonly stand before a forest, so that a load can check the forest's features.
func (u Use) DeclaredDims() []format.Dim {
	if len(u.Dims) == 0 {
		return nil
	}
	switch u.Op {
	case "Identity", "Cast", "Scaler", "Imputer", "Normalizer", "Binarizer":
		return u.Dims[0]
	case "Concat":
		return u.joinedDims()
	}
	return nil
}

// joinedDims serves a Concat along the last axis.
func (u Use) joinedDims() []format.Dim {
	last, axis := len(u.Dims[0])-1, u.Attributes["axis"]
	if last < 0 || axis == nil || len(axis.Ints) != 1 || axis.Ints[0] != -1 && axis.Ints[0] != int64(last) {
		return nil
	}
	var width int64
	for _, dims := range u.Dims {
		if len(dims) != last+1 || dims[last].Size <= 0 {
			return nil
		}
		width += dims[last].Size
	}
	return append(slices.Clone(u.Dims[0][:last]), format.Dim{Size: width})
}
