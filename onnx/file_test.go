package onnx_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"testing/fstest"
	"unsafe"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/onnx"
)

// storing is a model whose output is its weight w, as float32.
func storing(w []byte) []byte {
	return model(21, w, node("Cast", "y", of("w"), attribute("to", integers(3, float32Type))), output("y"))
}

func bytesOf(xs ...float32) []byte { return array.From(xs, len(xs)).Data }

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func sparse(dims []int64, indexDims []int64, indices ...int64) []byte {
	values := tensorBody("w", float32Type, []int64{2}, floats(4, 5, 7))
	return field(15, field(1, values), field(2, tensorBody("", int64Type, indexDims, integers(7, indices...))), integers(3, dims...))
}

func TestReadsEachFormOfTensor(t *testing.T) {
	three := []int64{3}
	for name, c := range map[string]struct {
		weight []byte
		want   []float32
	}{
		"raw":                   {weight("w", float32Type, three, field(9, bytesOf(1, 2, 3))), []float32{1, 2, 3}},
		"partly packed":         {weight("w", float32Type, three, append(field(4, bytesOf(1, 2)), floats(4, 3)...)), []float32{1, 2, 3}},
		"int64":                 {weight("w", int64Type, three, integers(7, -1, 1<<40, 3)), []float32{-1, 1 << 40, 3}},
		"int8 in int32s":        {weight("w", 3, three, integers(5, -128, 0, 127)), []float32{-128, 0, 127}},
		"float16 in int32s":     {weight("w", 10, three, integers(5, 0x3c00, 0xc000, 0x3800)), []float32{1, -2, 0.5}},
		"any true byte":         {weight("w", 9, three, field(9, "\x00\x01\xff")), []float32{0, 1, 1}},
		"int4":                  {weight("w", int4Type, three, field(9, "\x78\x0f")), []float32{-8, 7, -1}},
		"uint2":                 {weight("w", 25, three, integers(5, 0b11_10_01)), []float32{1, 2, 3}},
		"sparse, flat":          {sparse([]int64{2, 2}, []int64{2}, 1, 2), []float32{0, 5, 7, 0}},
		"sparse, by coordinate": {sparse([]int64{2, 2}, []int64{2, 2}, 0, 0, 1, 1), []float32{5, 0, 0, 7}},
	} {
		t.Run(name, func(t *testing.T) { wantElements(t, result(t, must(load(storing(c.weight))), nil), c.want...) })
	}
}

func TestRefusesCorruptFilesCheaply(t *testing.T) {
	terabyte := []int64{1 << 19, 1 << 19}
	nested := output("y")
	for range 100 {
		nested = node("If", "y", of("c"), attribute("then_branch", field(6, nested)))
	}
	for _, c := range []struct {
		data []byte
		kind error
		want string
	}{
		{nil, weft.ErrInvalid, "no graph"},
		{[]byte("version https://git-lfs.github.com/spec/v1\n"), weft.ErrInvalid, "git lfs pull"},
		{[]byte("<!DOCTYPE html>"), weft.ErrInvalid, "not a valid ONNX model"},
		{[]byte("\x3a\xff\xff\xff\xff\xff\x7f"), weft.ErrInvalid, "cut short"},
		{storing(weight("w", float32Type, terabyte, field(9, "abcd"))), weft.ErrInvalid, "but holds 4"},
		{storing(weight("w", int64Type, terabyte, integers(7, 1))), weft.ErrInvalid, "holds at most"},
		{storing(weight("w", float32Type, terabyte, external("location", "m.onnx"))), weft.ErrInvalid, `"m.onnx", which has`},
		{storing(sparse(terabyte, []int64{2}, 1, 2)), weft.ErrLimit, "sparse"},
		{storing(sparse([]int64{2}, []int64{2}, 1, 2)), weft.ErrInvalid, "index 2"},
		{storing(weight("w", float32Type, []int64{1 << 62, 4}, nil)), weft.ErrInvalid, `"w"`},
		{storing(weight("w", float32Type, []int64{-1}, nil)), weft.ErrInvalid, "negative"},
		{storing(weight("w", int64Type, []int64{1}, integers(7, 1, 2))), weft.ErrInvalid, "holds 2 numbers"},
		{model(13, nested), weft.ErrLimit, "nested"},
	} {
		var err error
		if allocated := allocatedBy(func() { _, err = load(c.data) }); allocated > 1<<20 {
			t.Errorf("%v: refusing it allocated %d bytes", err, allocated)
		}
		wantError(t, err, c.kind, "m.onnx", c.want)
	}
	whole := storing(weight("w", float32Type, []int64{2}, floats(4, 1, 2)))
	for n := range len(whole) {
		_, err := load(whole[:n])
		wantError(t, err, weft.ErrInvalid)
	}
}

func save(t *testing.T, path string, data []byte) string {
	t.Helper()
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	must(0, os.WriteFile(path, data, 0o644))
	return path
}

func TestWeightsAreReadOnceAndAligned(t *testing.T) {
	const n = 1 << 20
	folder, data := t.TempDir(), make([]byte, 4*n)
	save(t, filepath.Join(folder, "w.bin"), data)
	for name, stored := range map[string][]byte{"raw": field(9, data), "list": field(4, data), "external": external("location", "w.bin")} {
		path := save(t, filepath.Join(folder, name), storing(weight("w", float32Type, []int64{n}, stored)))
		var m *weft.Model
		if allocated := allocatedBy(func() { m = must(onnx.Load(path)) }); allocated > 4*n*11/10 {
			t.Errorf("%s: loading %d bytes of weights allocated %d", name, 4*n, allocated)
		}
		if w := weft.Data[float32](must(m.Weights(nil))["w"]); uintptr(unsafe.Pointer(&w[0]))%array.Alignment != 0 {
			t.Errorf("%s: the weight is not aligned", name)
		}
	}
}

func referring(location string, more ...string) []byte {
	return storing(weight("w", float32Type, []int64{2}, external(append(more, "location", location)...)))
}

func TestExternalData(t *testing.T) {
	files := fstest.MapFS{"a/data/w.bin": {Data: bytesOf(1, 2, 3, 4)}, "secret": {Data: bytesOf(8, 9)}}
	from := func(data []byte) (*weft.Model, error) {
		files["a/m.onnx"] = &fstest.MapFile{Data: data}
		return onnx.LoadFS(files, "a/m.onnx")
	}
	wantElements(t, result(t, must(from(referring("./data/w.bin", "offset", "4", "length", "8"))), nil), 2, 3)

	var zipped bytes.Buffer // whose files can only be read in order
	w := zip.NewWriter(&zipped)
	must(0, w.AddFS(files))
	must(0, w.Close())
	m := must(onnx.LoadFS(must(zip.NewReader(bytes.NewReader(zipped.Bytes()), int64(zipped.Len()))), "a/m.onnx"))
	wantElements(t, result(t, m, nil), 2, 3)

	for _, location := range []string{"../secret", "data/../../secret", `..\secret`, "/secret", ""} {
		_, err := from(referring(location))
		wantError(t, err, weft.ErrInvalid, "inside the model's folder")
	}
	for _, entry := range [][]string{{"offset", "12"}, {"offset", "-4"}, {"offset", "9223372036854775807"}, {"length", "4"}} {
		_, err := from(referring("data/w.bin", entry...))
		wantError(t, err, weft.ErrInvalid, `"w"`)
	}
	_, err := from(referring("absent.bin"))
	wantError(t, err, fs.ErrNotExist, "absent.bin")

	var overlapping, tied, apart []byte
	for i := range 200 {
		name := fmt.Sprint("w", i)
		files["a/"+name] = &fstest.MapFile{Data: bytesOf(float32(i))}
		overlapping = append(overlapping, weight(name, float32Type, nil, external("location", "data/w.bin", "offset", fmt.Sprint(i%12)))...)
		tied = append(tied, weight(name, float32Type, nil, external("location", "data/w.bin"))...)
		apart = append(apart, weight(name, float32Type, nil, external("location", name))...)
	}
	sum := slices.Concat(node("Add", "y", of("w1", "w199")), output("y"))
	_, err = from(model(13, overlapping, sum))
	wantError(t, err, weft.ErrInvalid, "overlap")
	wantElements(t, result(t, must(from(model(13, tied, sum))), nil), 2)
	wantElements(t, result(t, must(from(model(13, apart, sum))), nil), 200)
}

func TestLinksToExternalData(t *testing.T) {
	root := t.TempDir()
	at := func(name string) string { return filepath.Join(root, filepath.FromSlash(name)) }
	link := func(name, target string) {
		must(0, os.MkdirAll(filepath.Dir(at(name)), 0o755))
		err := os.Symlink(at(target), at(name))
		if err == nil {
			_, err = os.Lstat(at(name)) // Wine reports success, and makes none
		}
		if err != nil {
			t.Skip("this system makes no links:", err)
		}
	}
	save(t, at("outside/w.bin"), bytesOf(8, 9))
	save(t, at("a/w.bin"), bytesOf(1, 2))
	link("a/inner", "a/w.bin")
	link("a/file", "outside/w.bin")
	link("a/folder", "outside")
	wantElements(t, result(t, must(onnx.Load(save(t, at("a/m.onnx"), referring("inner")))), nil), 1, 2)
	for _, location := range []string{"file", "folder/w.bin"} {
		_, err := onnx.Load(save(t, at("a/m.onnx"), referring(location)))
		wantError(t, err, weft.ErrInvalid, "leaves the model's folder")
		_, err = onnx.LoadFS(os.DirFS(root), "a/m.onnx")
		wantError(t, err, weft.ErrInvalid, "link")
	}

	// A model hub's cache holds links to one folder of blobs.
	save(t, at("blobs/1"), referring("m.data"))
	save(t, at("blobs/2"), bytesOf(3, 4))
	link("snapshot/m.onnx", "blobs/1")
	link("snapshot/m.data", "blobs/2")
	wantElements(t, result(t, must(onnx.Load(at("snapshot/m.onnx"))), nil), 3, 4)
}

func TestRefusesWhatIsNoFile(t *testing.T) {
	_, err := onnx.Load(filepath.Join(t.TempDir(), "absent.onnx"))
	wantError(t, err, fs.ErrNotExist, "absent.onnx")
	_, err = onnx.LoadFS(nil, "m.onnx")
	wantError(t, err, weft.ErrInvalid, "nil")
	if _, err = onnx.Load(t.TempDir()); err == nil {
		t.Error("a folder was accepted")
	}
}
