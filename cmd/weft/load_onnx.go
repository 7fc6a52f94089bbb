package main

import (
	"slices"

	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/load/onnx"
)

func init() { loaders[kindONNX] = loadONNX }

// loadONNX makes an input of each initializer that may be overridden, and is given.
func loadONNX(r loadRequest) (model.Source, error) {
	source, err := onnx.LoadMapped(r.path, r.fetch...)
	if err != nil {
		return nil, err
	}
	overrider, fed := source.(model.Overrider), portNames(r.feeds)
	given := slices.DeleteFunc(portNames(overrider.Overridable()), func(name string) bool { return !slices.Contains(fed, name) })
	if len(given) == 0 {
		return source, nil
	}
	return overrider.Override(given)
}
