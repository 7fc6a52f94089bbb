package onnx

import (
	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/load/onnx"
)

// LoadMapped is [Load], but on Linux it maps large files instead of reading them, so that a weight takes memory
// only where it is used. It maps external data, and the model's own file for weights of 16 bits or fewer.
//
// Such a file must not be written to or truncated while the model, or any tensor or function that has its
// weights, is in use: results would be wrong, or the process would crash. It may be deleted, or replaced by a rename.
func LoadMapped(path string, options ...weft.Option) (*weft.Model, error) {
	results, options := bridge.Results(options)
	source, err := onnx.LoadMapped(path, results...)
	return newModel(source, err, options)
}
