package onnx

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/load/onnx"
)

// Save writes to path a copy of the model at original, with other values for some of its weights.
// They have the names, dtypes and shapes that [weft.Model.Weights] gives, and must be initializers of the main graph.
// All else in the file is kept. The file at path, which may be the original, is replaced whole or not at all.
//
// The copy is a single file, even if the original has external data. If it would pass ONNX's limit of 2 GiB,
// the data goes in a new file beside it, whose name is that of path with a random part and ".data" added.
func Save(path, original string, weights map[string]weft.Tensor) error {
	arrays := map[string]*array.Array{}
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		a, err := bridge.Array(weights[name])
		if err != nil {
			return fmt.Errorf("weight %q: %w", name, err)
		}
		arrays[name] = a
	}
	return onnx.Save(path, original, arrays, onnx.LargestFile)
}
