package tensorflow

import (
	"errors"
	"io"
	"io/fs"
	"path"

	"google.golang.org/protobuf/proto"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/load/beside"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// assets reads the files that a graph names, all from the model's own folder.
type assets struct {
	open   beside.Opener
	folder string            // in which a file is looked for if the graph places it outside
	paths  map[string]string // by the node that TensorFlow's loader feeds with each
	named  map[string]string // how the graph has named each file that was looked for
}

const assetsFolder = "assets"

// assets is for one graph of a SavedModel, or for a GraphDef if g is nil.
func (f *File) assets(g *pb.MetaGraph) *assets {
	a := &assets{open: f.beside, paths: map[string]string{}, named: map[string]string{}}
	if g != nil {
		a.folder = assetsFolder
	}
	add := func(asset *pb.MetaGraph_Asset) {
		a.paths[parseTensorName(asset.GetTensorInfo().GetName()).node] = assetsFolder + "/" + asset.GetFilename()
	}
	for _, packed := range g.GetCollectionDef()["saved_model_assets"].GetAnyList().GetValue() { // as TF1 lists them
		asset := &pb.MetaGraph_Asset{}
		if proto.Unmarshal(packed.GetValue(), asset) != nil {
			fault.Raise(fault.ErrInvalid, "the SavedModel's list of assets is corrupt")
		}
		add(asset)
	}
	for _, asset := range g.GetAssetFileDef() {
		add(asset)
	}
	return a
}

// asset gives the path that stands in place of a node, if there is one.
func (s *scope) asset(v *vertex) (_ []value, ok bool) {
	name, listed := s.assets.paths[v.GetName()]
	if !listed || len(s.calls) > 0 {
		return nil, false
	}
	return []value{s.constant(array.FromStrings([]string{name}))}, true
}

// read gives the content of a file. One outside the model's folder is never opened: the user must bring it in.
func (a *assets) read(name string) string {
	local, inside := beside.Local(name)
	if !inside {
		local, inside = beside.Local(path.Join(a.folder, path.Base(local)))
		if other := a.named[local]; !inside || other != "" && other != name {
			fault.Raise(fault.ErrInvalid, "the file %q is outside the model's folder, and has no name of its own to stand under within it", name)
		}
		a.named[local] = name
	}
	file, err := a.open(local)
	if errors.Is(err, fs.ErrNotExist) {
		fault.Raise(err, "the model needs the file %q, and reads only from its own folder: copy the file to %s in that folder", name, local)
	}
	var data []byte
	if err == nil {
		defer func() { _ = file.Close() }() // it is only read
		data, err = io.ReadAll(file)
	}
	if err != nil {
		fault.Raise(err, "the file %q cannot be read: %v", name, err)
	}
	return string(data)
}
