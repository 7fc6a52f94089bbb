// Package onnx loads ONNX models, such as those that PyTorch exports and model hubs serve, and saves them with new weights.
//
// A loaded model's inputs and results have the names that the file gives them. Open
// dimensions may differ from call to call. The supported ops are listed in docs/onnx.md.
package onnx

import (
	"io/fs"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/load/onnx"
)

// Load reads a model, and any external data, which must lie inside the model's folder.
// The options are those of [weft.Jit], and [weft.WithResults].
// If the model uses what weft does not support,
// the error is a [weft.ErrUnsupported] that lists every such operation.
//
// The model needs its files no longer. On Linux it keeps large weights in a nameless
// temporary file of its own, so that they are resident only where they are used.
func Load(path string, options ...weft.Option) (*weft.Model, error) {
	results, options := bridge.Results(options)
	source, err := onnx.Load(path, results...)
	return newModel(source, err, options)
}

// LoadFS is [Load] for a file in fsys, such as an [embed.FS]. It follows no link to external data.
func LoadFS(fsys fs.FS, path string, options ...weft.Option) (*weft.Model, error) {
	if fsys == nil {
		return nil, fault.New(fault.ErrInvalid, "LoadFS needs a file system, not nil")
	}
	results, options := bridge.Results(options)
	source, err := onnx.LoadFS(fsys, path, results...)
	return newModel(source, err, options)
}

func newModel(source model.Source, err error, options []weft.Option) (*weft.Model, error) {
	if err != nil {
		return nil, err
	}
	return bridge.NewModel(source, options...)
}
