package onnx_test

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/bridge"
	importer "github.com/weft/weft/internal/load/onnx"
	"github.com/weft/weft/onnx"
)

func littleEndian(xs ...float32) []byte { return must(binary.Append(nil, binary.LittleEndian, xs)) }

// folderOf writes files, and returns the path of m.onnx among them.
func folderOf(t *testing.T, files map[string][]byte) string {
	folder := t.TempDir()
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, "m.onnx")
}

func filesBeside(path string) int { return len(must(os.ReadDir(filepath.Dir(path)))) }

func TestSaveChangesOnlyTheWeights(t *testing.T) {
	unknown := field(1000, "kept")
	file := func(list, raw, sparse []byte) []byte {
		pair := func(name string, data []byte) []byte {
			return weight(name, float32Type, []int64{2}, slices.Concat(field(12, "a description"), unknown, data))
		}
		return slices.Concat(unknown, model(17, unknown, pair("list", list), pair("raw", raw), pair("same", floats(4, 100, 200)), sparse,
			node("Sum", "y", of("list", "raw", "same", "sparse", "raw"), unknown), output("y")), field(14, field(1, "key"), field(2, "value")))
	}
	sparse := field(15, field(1, tensorBody("sparse", float32Type, []int64{1}, floats(4, 9))),
		field(2, tensorBody("", int64Type, []int64{1}, integers(7, 1))), integers(3, 2))
	before := file(floats(4, 1, 2), field(9, littleEndian(3, 4)), sparse)
	path := folderOf(t, map[string][]byte{"m.onnx": before})
	saves := func(weights tensors, want []byte) {
		t.Helper()
		if err := onnx.Save(path, path, weights); err != nil || !bytes.Equal(must(os.ReadFile(path)), want) || filesBeside(path) != 1 {
			t.Fatalf("got the error %v, and\n%q, want\n%q", err, must(os.ReadFile(path)), want)
		}
	}
	saves(nil, before)
	dense := field(5, integers(1, 2), integers(2, float32Type), field(8, "sparse"), field(9, littleEndian(0.5, 0.5)))
	saves(tensors{"list": weft.From([]float32{5, 6}), "raw": weft.From([]float32{10, 20}), "sparse": weft.Scalar[float32](0.5).BroadcastTo(2)},
		file(field(9, littleEndian(5, 6)), field(9, littleEndian(10, 20)), dense))
	wantElements(t, result(t, must(onnx.Load(path)), nil), 125.5, 246.5)
}

// The weights a, b and c are tied in the original's file of data, and d is in a Constant.
func TestSaveTakesExternalDataAlong(t *testing.T) {
	const n = 2048
	stored := func(name, offset string) []byte {
		return tensorBody(name, float32Type, []int64{n}, external("location", "w.bin", "offset", offset))
	}
	files := map[string][]byte{
		"m.onnx": model(17, field(5, stored("a", "0")), field(5, stored("b", "0")), field(5, stored("c", "0")),
			node("Constant", "d", nil, attribute("value", field(5, stored("", "8192")))), node("Sum", "y", of("a", "b", "c", "d"), nil), output("y")),
		"w.bin": slices.Concat(bytes.Repeat(littleEndian(1), n), bytes.Repeat(littleEndian(10), n)),
	}
	weights := map[string]*array.Array{"b": must(bridge.Array(weft.Scalar[float32](100).BroadcastTo(n)))}
	for largest, wantFiles := range map[int64]int{importer.LargestFile: 1, 4000: 2} {
		original, path := folderOf(t, files), folderOf(t, nil)
		if err := importer.Save(path, original, weights, largest); err != nil || filesBeside(path) != wantFiles {
			t.Fatalf("got the error %v and %d files, want %d", err, filesBeside(path), wantFiles)
		}
		wantElements(t, result(t, must(onnx.Load(path)), nil), slices.Repeat([]float32{112}, n)...)
		for _, data := range must(filepath.Glob(path + ".*.data")) {
			if size := must(os.Stat(data)).Size(); size != 3*4*n {
				t.Errorf("the data has %d bytes, so a and c are no longer tied", size)
			}
		}
	}

	// The data can be written, but the model cannot replace a folder.
	original := folderOf(t, files)
	blocked := filepath.Join(filepath.Dir(original), "folder")
	if err := os.Mkdir(blocked, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := importer.Save(blocked, original, weights, 4000); err == nil || filesBeside(original) != 3 {
		t.Errorf("got the error %v and %d files", err, filesBeside(original))
	}
	wantError(t, importer.Save(original, original, weights, 100), weft.ErrLimit, "only 100")
}

func TestSaveRefuses(t *testing.T) {
	pair := weft.From([]float32{1, 2})
	good := model(21, weight("w", float32Type, []int64{2}, floats(4, 1, 2)), weight("codes", int4Type, []int64{2}, field(9, "!")),
		node("Constant", "c", nil, attribute("value", field(5, tensorBody("c", float32Type, []int64{2}, floats(4, 1, 2))))),
		node("Add", "y", of("w", "c")), output("y"))
	elsewhere := func(location string) []byte {
		return model(17, weight("y", float32Type, []int64{2}, external("location", location)), output("y"))
	}
	for want, c := range map[string]struct {
		file    []byte
		weights tensors
		kind    error
	}{
		`no initializer "weight0"`:                       {good, tensors{"w": pair, "weight0": pair}, weft.ErrInvalid},
		`"w" is float32[2] in the model, not float64[2]`: {good, tensors{"w": pair.Cast(weft.Float64)}, weft.ErrInvalid},
		`"w" is float32[2] in the model, not float32[1,`: {good, tensors{"w": pair.Reshape(1, 2)}, weft.ErrInvalid},
		`"codes" has the element type int4`:              {good, tensors{"codes": pair}, weft.ErrUnsupported},
		`weight "w"`:                                     {good, tensors{"w": {}}, weft.ErrInvalid},
		"cut short":                                      {good[:40], nil, weft.ErrInvalid},
		"inside the model's folder":                      {elsewhere("../w.bin"), nil, weft.ErrInvalid},
		"needs 8 bytes":                                  {elsewhere("out.onnx"), nil, weft.ErrInvalid},
		"absent.bin":                                     {elsewhere("absent.bin"), nil, fs.ErrNotExist},
	} {
		original := folderOf(t, map[string][]byte{"m.onnx": c.file, "out.onnx": []byte("old")})
		path := filepath.Join(filepath.Dir(original), "out.onnx")
		wantError(t, onnx.Save(path, original, c.weights), c.kind, want)
		if string(must(os.ReadFile(path))) != "old" || filesBeside(path) != 2 {
			t.Errorf("%s: the folder has changed", want)
		}
	}
}
