package main

import (
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/load/onnx"
)

func init() {
	loaders[kindONNX] = func(r loadRequest) (model.Source, error) { return onnx.LoadMapped(r.path) }
}
