package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/load/stablehlo"
	"github.com/weft/weft/internal/load/tensorflow"
)

// The kinds of model, as messages name them.
const (
	kindStableHLO  = "a StableHLO program"
	kindSavedModel = "a TensorFlow SavedModel"
	kindGraphDef   = "a TensorFlow GraphDef"
	kindONNX       = "an ONNX model"
)

// modelFlags say which part of a model to load.
type modelFlags struct {
	signature, init string
	fetch           []string
	// initializer compiles what runs once, at load.
	initializer model.Compiler
	// What build has been told of a GraphDef in other ways: feeds, whose DType may be 0, and fetches.
	alsoFed    []model.Port
	configured []string
	// For inspect, unless nil: what to tell of the kind of model, and of a TensorFlow file before it is loaded.
	onKind       func(kind string)
	onTensorFlow func(kind string, file *tensorflow.File, options *tensorflow.Options)
}

// loadRequest is a model to load, of a known kind.
type loadRequest struct {
	modelFlags
	kind string
	path string // of a SavedModel, its folder
	// feeds names the inputs that were given, in order, each with the dtype of its file.
	feeds []model.Port
}

// loaders has an entry for each kind of model but StableHLO. Each adds itself.
var loaders = map[string]func(loadRequest) (model.Source, error){}

// headSize is how much of a file tells its kind.
const headSize = 1 << 16

// loadModel parses the model at path, whose kind it tells by content. given holds the inputs.
func loadModel(path string, flags modelFlags, given map[string]*array.Array) (model.Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var content bytes.Buffer
	kind, err := kindOf(file, &content)
	if err == nil {
		err = flags.suit(kind)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if flags.onKind != nil {
		flags.onKind(kind)
	}
	if kind == kindStableHLO {
		if info, err := file.Stat(); err == nil {
			content.Grow(int(info.Size()))
		}
		if _, err := content.ReadFrom(file); err != nil {
			return nil, err
		}
		return stablehlo.Parse(path, content.Bytes(), flags.fetch...)
	}
	request := loadRequest{modelFlags: flags, kind: kind, path: path}
	if kind == kindSavedModel && content.Len() > 0 {
		request.path = filepath.Dir(path)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		request.feeds = append(request.feeds, model.Port{Name: name, Type: array.Of(given[name].DType), AnyRank: true})
	}
	for _, feed := range flags.alsoFed {
		if i := slices.IndexFunc(request.feeds, func(p model.Port) bool { return p.Name == feed.Name }); i < 0 {
			request.feeds = append(request.feeds, feed)
		} else if feed.DType != 0 {
			request.feeds[i].DType = feed.DType
		}
	}
	if kind == kindGraphDef {
		request.fetch = slices.Concat(request.fetch, flags.configured)
	}
	if loaders[kind] == nil {
		return nil, refusal(kind)
	}
	return loaders[kind](request)
}

// suit refuses the flags that do not apply to a kind of model.
func (f modelFlags) suit(kind string) error {
	switch {
	case f.signature != "" && kind != kindSavedModel:
		return fmt.Errorf("--signature is for %s, and this is %s", kindSavedModel, kind)
	case f.init != "" && kind != kindGraphDef:
		return fmt.Errorf("--init is for %s, and this is %s", kindGraphDef, kind)
	}
	return nil
}

func refusal(kind string) error {
	return fmt.Errorf("this is %s; weft reads StableHLO, ONNX, and TensorFlow's SavedModels and GraphDefs", kind)
}

// kindOf tells what kind of model a file or folder is. It leaves what it has read in head.
func kindOf(file *os.File, head *bytes.Buffer) (string, error) {
	if info, err := file.Stat(); err == nil && info.IsDir() {
		for _, name := range []string{"saved_model.pb", "saved_model.pbtxt"} {
			if _, err := os.Stat(filepath.Join(file.Name(), name)); err == nil {
				return kindSavedModel, nil
			}
		}
		return "", refusal("a folder with no saved_model.pb")
	}
	if _, err := head.ReadFrom(io.LimitReader(file, headSize)); err != nil {
		return "", err
	}
	start := head.Bytes()
	if len(bytes.TrimSpace(start)) == 0 && len(start) < headSize {
		return "", errors.New("the file is empty")
	}
	if bytes.HasPrefix(start, []byte("version https://git-lfs.")) {
		return "", errors.New("this is a Git LFS pointer, not the model; fetch the model with git lfs pull")
	}
	for _, known := range fileKinds {
		if !regexp.MustCompile(`(?s)^` + known.start).Match(start) {
			continue
		}
		if !slices.Contains([]string{kindSavedModel, kindGraphDef, kindONNX}, known.kind) {
			return "", refusal(known.kind)
		}
		return known.kind, nil
	}
	return kindStableHLO, nil
}

// fileKinds lists the files that are not StableHLO, by
// how they start. The first match counts. In a pattern, \x{fffd} is any byte
// above 0x7f that is not part of a UTF-8 sequence.
var fileKinds = []struct{ start, kind string }{
	{`\x{fffd}NUMPY`, "a NumPy array (.npy), which belongs after --input"},
	{`PK\x03\x04.{26}[^\x00]*\.npy`, "a NumPy archive (.npz), which belongs after --inputs"},
	{`PK\x03\x04`, "a zip archive, such as a .keras file, from which model.export(folder) makes a SavedModel, or a PyTorch file, for which there is torch.onnx.export"},
	{`\x{fffd}HDF\r\n`, "an HDF5 file, such as a Keras .h5 model, from which model.export(folder) makes a SavedModel"},
	{`.{1,4}\x00{4}\{"`, "a safetensors file, which holds tensors but no program, and belongs after --inputs"},
	{`.{4}TFL3`, "a TensorFlow Lite model"},
	{`\x1f\x{fffd}\x08`, "a gzip file"},
	// Protocol buffers have no magic number, but their first fields are telling:
	// schema version 1 and a graph; an IR version; a node with a name and an op.
	{`\x08\x01\x12`, kindSavedModel},
	{`\x08[\x02-\x1f][\x12\x1a\x22\x28\x32\x3a\x42]`, kindONNX},
	{`\n.{1,5}\n.{1,2}[[:graph:]]+\x12`, kindGraphDef},
	{`(\s|#[^\n]*\n)*(node|library|versions)\s*:?\s*[{<[]`, kindGraphDef},
	{`(\s|#[^\n]*\n)*(saved_model_schema_version|meta_graphs)\b`, kindSavedModel},
	{`\s*HloModule\s`, "XLA's HLO text, which JAX's lower(...).compile().as_text() gives where lower(...).as_text() is wanted"},
}
