package tensorflow

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/load/beside"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// File is a parsed SavedModel or GraphDef.
type File struct {
	name   string
	folder fs.FS // of a SavedModel
	beside beside.Opener
	saved  *pb.SavedModel
	graph  *pb.Graph
}

// Open reads a SavedModel's folder or graph file, or a GraphDef. Either may be binary or text.
func Open(name string) (*File, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return openFolder(name, os.DirFS(name), beside.OnDisk(filepath.Join(name, "saved_model.pb")))
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	f, err := Parse(name, data, os.DirFS(filepath.Dir(name)))
	f.beside = beside.OnDisk(name)
	return f, err
}

// OpenFS is Open within fsys.
func OpenFS(fsys fs.FS, name string) (*File, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		folder, err := fs.Sub(fsys, name)
		if err != nil {
			return nil, err
		}
		return openFolder(name, folder, beside.In(folder, "."))
	}
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	folder, err := fs.Sub(fsys, path.Dir(name))
	if err != nil {
		return nil, err
	}
	return Parse(name, data, folder)
}

func openFolder(name string, folder fs.FS, open beside.Opener) (*File, error) {
	for _, file := range []string{"saved_model.pb", "saved_model.pbtxt"} {
		data, err := fs.ReadFile(folder, file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		f := &File{name: name, folder: folder, beside: open, saved: &pb.SavedModel{}}
		return f, f.try(func() { f.parse(file, data) })
	}
	what := "a folder with no saved_model.pb, so it is no SavedModel"
	if inner, _ := fs.Glob(folder, "*/saved_model.pb"); len(inner) > 0 {
		what += "; did you mean its folder " + path.Dir(inner[len(inner)-1]) + "?"
	} else if indices, _ := fs.Glob(folder, "*.index"); len(indices) > 0 {
		what = checkpointAlone
	}
	return nil, &fault.Error{Kind: fault.ErrInvalid, Pos: fault.Pos{File: name}, Message: "this is " + what}
}

var savedModelStart = regexp.MustCompile(`^(\x08\x01|(\s|#[^\n]*\n)*(saved_model_schema_version|meta_graphs)\b)`)

// Parse reads the content of a file, which lies in folder.
func Parse(name string, data []byte, folder fs.FS) (*File, error) {
	f := &File{name: name, folder: folder, beside: beside.In(folder, ".")}
	if savedModelStart.Match(head(data)) || path.Base(filepath.ToSlash(name)) == "saved_model.pb" {
		f.saved = &pb.SavedModel{}
	} else {
		f.graph = &pb.Graph{}
	}
	return f, f.try(func() { f.parse("the file", data) })
}

func head(data []byte) []byte { return data[:min(len(data), 1<<16)] }

func (f *File) parse(what string, data []byte) {
	refuseOtherKinds(what, data)
	var message proto.Message = f.graph
	kind := "GraphDef"
	if f.saved != nil {
		message, kind = f.saved, "SavedModel"
	}
	if isText(head(data)) {
		if err := (prototext.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: limit.Nesting}).Unmarshal(data, message); err != nil {
			fault.Raise(fault.ErrInvalid, "%s is truncated, or is no %s in text form: %v", what, kind, err)
		}
	} else if (proto.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: limit.Nesting}).Unmarshal(data, message) != nil {
		fault.Raise(fault.ErrInvalid, "%s is truncated or corrupt, or is no %s; copy or export the model again", what, kind)
	}
	if len(f.graph.GetNode()) == 0 && len(f.saved.GetMetaGraphs()) == 0 {
		fault.Raise(fault.ErrInvalid, "%s holds no graph: it is truncated, or is no %s", what, kind)
	}
}

// isText looks for control characters, of which a binary message has one within its first few bytes.
func isText(start []byte) bool {
	return !bytes.ContainsFunc(start, func(r rune) bool { return r < ' ' && r != '\n' && r != '\r' && r != '\t' }) &&
		utf8.Valid(start[:min(len(start), 4)])
}

const (
	checkpointAlone = "a TensorFlow checkpoint, which holds weights but no graph; restore it in TensorFlow and write a SavedModel with tf.saved_model.save"
	exportKeras     = "; load it with keras.saving.load_model, and write a SavedModel with model.export(folder)"
)

// refuseOtherKinds says what a file is that users give in place of a graph.
func refuseOtherKinds(what string, data []byte) {
	var kind string
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		kind = "empty; copy or export the model again"
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		kind = "a zip archive, such as a .keras model" + exportKeras
	case bytes.HasPrefix(data, []byte("\x89HDF\r\n")):
		kind = "an HDF5 file, such as a Keras .h5 model" + exportKeras
	case bytes.HasPrefix(data, []byte("\x1f\x8b\x08")):
		kind = "compressed with gzip; unpack it first"
	case bytes.HasPrefix(data, []byte("version https://git-lfs.")):
		kind = "a Git LFS pointer, not the model; fetch the model with git lfs pull"
	case len(data) >= 8 && string(data[4:8]) == "TFL3":
		kind = "a TensorFlow Lite model; use the SavedModel that it was converted from"
	case bytes.HasSuffix(data, []byte("\x57\xfb\x80\x8b\x24\x75\x47\xdb")):
		kind = "the index of " + checkpointAlone
	case len(data) > 2 && data[0] == 0x08 && data[1] > 1 && data[1] < 0x20:
		kind = "an ONNX model, it seems, which package onnx loads"
	default:
		return
	}
	fault.Raise(fault.ErrInvalid, "%s is %s", what, kind)
}
