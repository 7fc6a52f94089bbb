package onnx

import (
	"os"

	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/load/beside"
	"github.com/weft/weft/internal/load/onnx/format"
)

// LoadMapped is Load, but maps weights where it can. Their files must not change while any of the weights is in use.
func LoadMapped(path string, results ...string) (model.Source, error) {
	file, err := format.RandomAccess(os.Open(path))
	if err != nil {
		return nil, err
	}
	return load(path, file.Mappable(), format.Mapping(format.External(beside.OnDisk(path))), results)
}
