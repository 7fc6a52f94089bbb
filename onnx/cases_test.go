package onnx_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/npy"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/onnx"
)

var casesFolder = flag.String("cases", "", "a folder of cases to run in place of testdata/cases.tar.gz")

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// archivedCases are those that testdata/make_cases.py made with ONNX Runtime.
func archivedCases() fstest.MapFS { return readArchive("testdata/cases.tar.gz") }

func readArchive(path string) fstest.MapFS {
	archive := tar.NewReader(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(path))))))
	files := fstest.MapFS{}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		files[must(header, err).Name] = &fstest.MapFile{Data: must(io.ReadAll(archive))}
	}
}

func readArrays(files fs.FS, path string) map[string]*array.Array {
	data, err := fs.ReadFile(files, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return must(npy.ReadArchive(bytes.NewReader(must(data, err)), int64(len(data))))
}

func readInputs(files fs.FS, name string) map[string]weft.Tensor {
	in := map[string]weft.Tensor{}
	for name, a := range readArrays(files, name+"/inputs.npz") {
		in[name] = bridge.Tensor(a)
	}
	return in
}

func TestCases(t *testing.T) {
	var files fs.FS = archivedCases()
	if *casesFolder != "" {
		files = os.DirFS(*casesFolder)
	}
	folders := must(fs.ReadDir(files, "."))
	if len(folders) == 0 {
		t.Fatal("there are no cases")
	}
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) {
			t.Run("default", func(t *testing.T) { checkCase(t, files, folder.Name()) })
			t.Run("interpreted", func(t *testing.T) { checkCase(t, files, folder.Name(), weft.WithBackend(weft.Interpreter)) })
		})
	}
}

func checkCase(t *testing.T, files fs.FS, name string, options ...weft.Option) {
	var settings struct {
		Rtol, Atol float64
		Error      []string
	}
	must(0, json.Unmarshal(must(fs.ReadFile(files, name+"/case.json")), &settings))
	m, err := onnx.LoadFS(files, name+"/model.onnx", options...)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	out, err := m.Call(t.Context(), readInputs(files, name))
	if settings.Error != nil {
		wantError(t, err, weft.ErrAssertion, settings.Error...)
		return
	} else if err != nil {
		t.Fatal(err)
	}
	for port, want := range readArrays(files, name+"/expected.npz") {
		got := must(bridge.Array(out[port]))
		if !got.Equal(want.Type) {
			t.Fatalf("%s is %v, want %v", port, got.Type, want.Type)
		}
		if !slices.Equal(got.Strings, want.Strings) {
			t.Fatalf("%s is %q, want %q", port, got.Strings, want.Strings)
		}
		for i := range want.Len() - len(want.Strings) {
			x, y := got.Float(i), want.Float(i)
			near := !math.IsInf(y, 0) && math.Abs(x-y) <= settings.Atol+settings.Rtol*math.Abs(y) || math.IsNaN(x) && math.IsNaN(y)
			if got.Bits(i) != want.Bits(i) && (!near || !want.DType.Is(array.Float)) {
				t.Fatalf("element %d of %s is %v, want %v", i, port, x, y)
			}
		}
	}
}

var wantError = expect.Is
