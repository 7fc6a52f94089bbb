package tensorfile_test

import (
	"bytes"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/expect"
	"github.com/weft/weft/tensorfile"
)

const tiny = "testdata/tiny.gguf"

var compared = flag.String("gguf", tiny, "compare this F.gguf with the F.safetensors that testdata/make_gguf.py writes for it")

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func written(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.gguf")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func sameBits(a, b weft.Tensor) bool {
	bytesOf := func(x weft.Tensor) []byte { return weft.Data[uint8](x.Bitcast(weft.Uint8)) }
	return a.DType() == b.DType() && slices.Equal(a.Shape(), b.Shape()) && bytes.Equal(bytesOf(a), bytesOf(b))
}

func TestGGUFHasThePeersValues(t *testing.T) {
	file := must(tensorfile.ReadGGUF(*compared))
	peer := must(tensorfile.Read(strings.TrimSuffix(*compared, ".gguf") + ".safetensors"))
	if n := len(file.Tensors) + len(file.Quantized); n != len(peer) {
		t.Fatalf("read %d tensors, want %d", n, len(peer))
	}
	dequantize := weft.Jit(func(_ *weft.Graph, q weft.Quantized) weft.Tensor { return q.Dequantize() })
	for name, want := range peer {
		got := file.Tensors[name]
		switch {
		case got.IsZero():
			got = must(dequantize.Call(t.Context(), file.Quantized[name]))
		case got.DType() == weft.BFloat16: // NumPy has no such type.
			got = got.Cast(weft.Float32)
		}
		if !sameBits(got, want) {
			t.Errorf("%s is %+v, want %+v", name, got, want)
		}
	}
}

func TestFourBitTypesStayInFourBits(t *testing.T) {
	file := must(tensorfile.ReadGGUF(tiny))
	for _, name := range []string{"Q4_0", "Q4_1", "Q4_K"} {
		q := file.Quantized[name]
		if shape := q.Shape(); 2*q.Codes.Size() != shape[0]*shape[1] {
			t.Errorf("%s has %d bytes of codes for the shape %v", name, q.Codes.Size(), shape)
		}
	}
}

func TestMetadataOfBothVersions(t *testing.T) {
	want := map[string]any{
		"general.architecture": "tiny", "general.alignment": uint32(64),
		"uint8": uint8(200), "uint8s": []uint8{1, 200}, "int8": int8(-100), "int8s": []int8{1, -100},
		"uint16": uint16(60000), "uint16s": []uint16{1, 60000}, "int16": int16(-30000), "int16s": []int16{1, -30000},
		"uint32": uint32(4e9), "uint32s": []uint32{1, 4e9}, "int32": int32(-2e9), "int32s": []int32{1, -2e9},
		"uint64": uint64(1<<63 + 1), "uint64s": []uint64{1, 1<<63 + 1}, "int64": int64(-1<<62 - 1), "int64s": []int64{1, -1<<62 - 1},
		"float32": float32(0.25), "float32s": []float32{1, 0.25}, "float64": 0.1, "float64s": []float64{1, 0.1},
		"bool": true, "bools": []bool{false, true}, "strings": []string{"Ġthe", "", "線"},
		"nested": []any{[]int32{1, 2}, []string{"a"}, []any{[]float32{0.5}, []bool{true}}},
	}
	content := must(os.ReadFile(tiny))
	for _, version := range []byte{2, 3} { // Little-endian files differ in nothing else.
		content[4] = version
		if diff := cmp.Diff(want, must(tensorfile.ReadGGUF(written(t, content))).Metadata); diff != "" {
			t.Errorf("version %d: %s", version, diff)
		}
	}
}

func TestQuantizedWeightsLoadFromEitherFormat(t *testing.T) {
	file, tree := must(tensorfile.ReadGGUF(tiny)), map[string]any{}
	for name, x := range file.Tensors {
		tree[name] = x
	}
	for name, q := range file.Quantized {
		tree[name] = q
	}
	path := filepath.Join(t.TempDir(), "model.safetensors")
	if err := tensorfile.Save(path, tree); err != nil {
		t.Fatal(err)
	}
	like := weft.MapLeaves(tree, func(leaf weft.Leaf) weft.Tensor { return weft.ZerosLike(leaf.Tensor) })
	for _, path := range []string{path, tiny} {
		loaded := weft.Leaves(must(tensorfile.Load(path, like)))
		for i, want := range weft.Leaves(tree) {
			if !sameBits(loaded[i].Tensor, want.Tensor) {
				t.Errorf("%s: %s has changed", path, want.Path)
			}
		}
	}
	without := file.Quantized["Q4_1"]
	without.Offsets = weft.Tensor{}
	like["Q4_1"] = without
	_, err := tensorfile.Load(path, like)
	expect.IsFault(t, err, weft.ErrInvalid, `"Q4_1.Offsets", which the tree lacks`)
}

func TestErrorsNameTheGGUFFile(t *testing.T) {
	content := must(os.ReadFile(tiny))
	short := written(t, content[:len(content)/2])
	_, err := tensorfile.ReadGGUF(short)
	expect.IsFault(t, err, weft.ErrInvalid, short, "truncated")
	_, err = tensorfile.Read(short)
	expect.IsFault(t, err, weft.ErrInvalid, short, "truncated")
	_, err = tensorfile.ReadGGUF("testdata/tiny.safetensors")
	expect.IsFault(t, err, weft.ErrInvalid, "tiny.safetensors: not a GGUF file")
	_, err = tensorfile.ReadGGUF("testdata")
	expect.IsFault(t, err, weft.ErrInvalid, "testdata is a folder")
	_, err = tensorfile.ReadGGUF(short + ".old")
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}

	// Only the names matter here, so the data may shift.
	renamed := bytes.Replace(content, []byte("\x08\x00\x00\x00\x00\x00\x00\x00bfloat16"), []byte("\x0a\x00\x00\x00\x00\x00\x00\x00Q4_0.Codes"), 1)
	_, err = tensorfile.Read(written(t, renamed))
	expect.IsFault(t, err, weft.ErrInvalid, `"Q4_0.Codes" names both`)
}
