// Package stablehlo loads StableHLO programs, such as those that JAX exports,
// and writes weft's own functions as StableHLO for XLA to run.
//
// A loaded model's inputs are named arg0, arg1… and its results out0, out1….
package stablehlo

import (
	"io"
	"io/fs"
	"os"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/emit/export"
	"github.com/weft/weft/internal/load/stablehlo"
)

// Load reads a model from StableHLO text, a portable artifact or a serialised
// jax.export object, which it tells apart by content. The options are those of
// [weft.Jit], and [weft.WithResults].
// If the model uses what weft does not support, the error is a
// [weft.ErrUnsupported] that lists every such operation with its place.
func Load(path string, options ...weft.Option) (*weft.Model, error) {
	return load(os.ReadFile, path, options)
}

// LoadFS is [Load] for a file in fsys, such as an [embed.FS].
func LoadFS(fsys fs.FS, path string, options ...weft.Option) (*weft.Model, error) {
	if fsys == nil {
		return nil, fault.New(fault.ErrInvalid, "LoadFS needs a file system, not nil")
	}
	return load(func(path string) ([]byte, error) { return fs.ReadFile(fsys, path) }, path, options)
}

func load(read func(string) ([]byte, error), path string, options []weft.Option) (_ *weft.Model, err error) {
	defer fault.Catch(&err)
	data, err := read(path)
	if err != nil {
		return nil, err
	}
	results, options := bridge.Results(options)
	source, err := stablehlo.Parse(path, data, results...)
	if err != nil {
		return nil, err
	}
	return bridge.NewModel(source, options...)
}

// Export writes f, for arguments with the shapes and dtypes of like, as StableHLO
// text that XLA accepts. Transforms in f, such as [weft.Vmap], are applied.
//
// The parameters of the function main are the tensors of In, in the order of
// [weft.Leaves], and then the variables that f uses. Its results are the tensors
// of Out, and then the new values of the variables that f writes. A function
// that calls Go, asserts or prints is a [weft.ErrUnsupported].
func Export[In, Out any](w io.Writer, f *weft.Func[In, Out], like In) error { return write(w, f, like) }

// ExportModel is [Export] for a loaded model, whose inputs and results keep their order. An input whose
// elements decide a shape is a [weft.ErrUnsupported]: fix it, in a function that calls [weft.Model.Apply].
func ExportModel(w io.Writer, m *weft.Model, like map[string]weft.Tensor) error {
	return write(w, m, like)
}

func write[In any](w io.Writer, function any, like In) (err error) {
	defer fault.Catch(&err)
	f, err := bridge.Trace(function, like)
	if err != nil {
		return err
	}
	text, err := export.StableHLO(f)
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, text)
	return err
}
