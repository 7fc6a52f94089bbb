package onnx

import (
	"os"

	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/load/onnx/format"
)

// LoadMapped is Load, but maps external data where it can. Those files must not change while any of the weights is in use.
func LoadMapped(path string) (model.Source, error) {
	file, err := format.RandomAccess(os.Open(path))
	if err != nil {
		return nil, err
	}
	return load(path, file, format.Mapping(format.Beside(path)))
}
