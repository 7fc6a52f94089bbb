package codehash

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/npy"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/testing/irtest"
	"github.com/weft/weft/onnx"
	"github.com/weft/weft/stablehlo"
	"github.com/weft/weft/tensorflow"
)

const root = "../../.."

func corpus(t *testing.T) []entry {
	return slices.Concat(goPrograms(), randomPrograms(), stablehloModels(), tensorflowModels(t), onnxModels())
}

func randomPrograms() (entries []entry) {
	const seeds = 12
	const moves = irtest.Views | irtest.Joins | irtest.DynamicSlices | irtest.Arithmetic
	floats := []array.DType{array.Float32, array.Float64}
	for _, family := range []struct {
		name      string
		config    irtest.Config
		treatment batch.Treatment
	}{
		{"all", irtest.Config{}, batch.Auto},
		{"straight", irtest.Config{Families: irtest.All &^ irtest.Control, Ops: 12}, batch.Auto},
		{"complex", irtest.Config{Complex: true, Ops: 5}, batch.Auto},
		{"buffers", irtest.Config{Families: moves | irtest.Scatters | irtest.Loops | irtest.Branches, MaxElements: 2000}, batch.Auto},
		{"rows", irtest.Config{Families: moves | irtest.Reductions | irtest.Cumulatives, MaxElements: 30000, DTypes: floats}, batch.Auto},
		{"products", irtest.Config{Families: irtest.Dots | irtest.Convs | irtest.Views, MaxElements: 20000, DTypes: floats}, batch.Auto},
		{"lanes", irtest.Config{Mapped: true, MaxElements: 150, Ops: 5}, batch.Lanes},
		{"packed", irtest.Config{Mapped: true, MaxElements: 1500, Ops: 5}, batch.Pack},
		{"masked", irtest.Config{Mapped: true, Ops: 5}, batch.Mask},
		{"checks", irtest.Config{Mapped: true, Checks: true, Families: moves | irtest.Loops | irtest.Branches, Ops: 3, MaxElements: 40}, batch.Auto},
	} {
		e := entry{name: "random/" + family.name, options: compiler.Options{Treatment: family.treatment}}
		for seed := range uint64(seeds) {
			f, _ := irtest.Random(seed, family.config)
			e.funcs = append(e.funcs, f)
		}
		entries = append(entries, e)
	}
	narrow := entry{name: "random/narrow"}
	for seed := range uint64(2 * seeds) {
		f, _ := irtest.Narrow(seed)
		narrow.funcs = append(narrow.funcs, f)
	}
	return append(entries, narrow)
}

func stablehloModels() (entries []entry) {
	for _, name := range []string{"complex.1.13.0.mlirbc", "expansions.mlir", "network.1.13.0.mlirbc", "rare.1.13.0.mlirbc", "real.1.13.0.mlirbc"} {
		m := must(stablehlo.Load(filepath.Join(root, "internal/load/stablehlo/testdata", name)))
		in := map[string]weft.Tensor{}
		for _, port := range m.Inputs() {
			in[port.Name] = weft.Zeros(port.DType, port.Shape...)
		}
		entries = appendModel(entries, "stablehlo/"+name, m, in)
	}
	return entries
}

func tensorflowModels(t *testing.T) (entries []entry) {
	cases := must(zip.OpenReader(filepath.Join(root, "tensorflow/testdata/cases.zip")))
	t.Cleanup(func() { _ = cases.Close() })
	for _, folder := range must(fs.ReadDir(cases, ".")) {
		name := folder.Name()
		var settings struct{ Fetch []string }
		must(0, json.Unmarshal(must(fs.ReadFile(cases, name+"/case.json")), &settings))
		var options []weft.Option
		if len(settings.Fetch) > 0 {
			options = []weft.Option{tensorflow.WithFetches(settings.Fetch...), tensorflow.WithInit("init")}
		}
		entries = appendModel(entries, "tensorflow/"+name, must(tensorflow.LoadFS(cases, name+"/model", options...)), inputsOf(cases, name))
	}
	return entries
}

func onnxModels() (entries []entry) {
	archive := tar.NewReader(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(filepath.Join(root, "onnx/testdata/cases.tar.gz")))))))
	cases := fstest.MapFS{}
	for header, err := archive.Next(); !errors.Is(err, io.EOF); header, err = archive.Next() {
		cases[must(header, err).Name] = &fstest.MapFile{Data: must(io.ReadAll(archive))}
	}
	for _, folder := range must(fs.ReadDir(cases, ".")) {
		name := folder.Name()
		entries = appendModel(entries, "onnx/"+name, must(onnx.LoadFS(cases, name+"/model.onnx")), inputsOf(cases, name))
	}
	return entries
}

func inputsOf(cases fs.FS, name string) map[string]weft.Tensor {
	in := map[string]weft.Tensor{}
	data, err := fs.ReadFile(cases, name+"/inputs.npz")
	if errors.Is(err, fs.ErrNotExist) {
		return in
	}
	for name, a := range must(npy.ReadArchive(bytes.NewReader(must(data, err)), int64(len(data)))) {
		in[name] = bridge.Tensor(a)
	}
	return in
}

// appendModel leaves out a model whose shapes depend on its data, since that is no single program.
func appendModel(entries []entry, name string, m *weft.Model, in map[string]weft.Tensor) []entry {
	defer m.Close()
	f, err := bridge.Trace(m, in)
	if errors.Is(err, weft.ErrUnsupported) {
		return entries
	}
	return append(entries, entry{name: name, funcs: []*ir.Func{must(f, err)}})
}
