package onnx_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/onnx"
)

const largeWeight = 1 << 20 // elements

// saveLarge writes a model whose weight w lies at an offset of a large file.
func saveLarge(t *testing.T, element int64, offset int, stored []byte) (modelPath, dataPath string) {
	t.Helper()
	folder := t.TempDir()
	w := weight("w", element, []int64{largeWeight}, external("location", "w.bin", "offset", fmt.Sprint(offset)))
	return save(t, filepath.Join(folder, "m.onnx"), storing(w)), save(t, filepath.Join(folder, "w.bin"), append(make([]byte, offset, 4*largeWeight), stored...))
}

func TestOnlyAlignedAndVerbatimWeightsAreMapped(t *testing.T) {
	const uint8Element, boolElement, uint4Element = 2, 9, 21
	halves, bytesOf51 := bytes.Repeat(bytesOf(0.5), largeWeight), bytes.Repeat([]byte{0x33}, largeWeight)
	for _, c := range []struct {
		element int64
		offset  int
		stored  []byte
		want    float32
		mapped  bool
	}{
		{float32Type, 4, halves, 0.5, true},
		{float32Type, 2, halves, 0.5, false},
		{uint8Element, 3, bytesOf51, 0x33, true},
		{boolElement, 0, bytesOf51, 1, false},
		{uint4Element, 0, bytesOf51, 3, true},
	} {
		modelPath, dataPath := saveLarge(t, c.element, c.offset, c.stored)
		m := must(onnx.LoadMapped(modelPath))
		if runtime.GOOS == "linux" && (runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64") {
			if got := bytes.Contains(must(os.ReadFile("/proc/self/maps")), []byte(dataPath)); got != c.mapped {
				t.Errorf("element %d at offset %d: mapped is %t", c.element, c.offset, got)
			}
		}
		if got := result(t, m, nil); !slices.Equal(got, slices.Repeat([]float32{c.want}, largeWeight)) {
			t.Errorf("element %d at offset %d: got %v…, want %v", c.element, c.offset, got[:4], c.want)
		}
	}
}

func TestNarrowWeightsAreMappedFromTheModelsOwnFile(t *testing.T) {
	path := save(t, filepath.Join(t.TempDir(), "m.onnx"), storing(filled("w", uint8Type, 7, largeWeight)))
	isMapped := func() bool { return bytes.Contains(must(os.ReadFile("/proc/self/maps")), []byte(path)) }
	canMap := runtime.GOOS == "linux" && (runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64")
	read := must(onnx.Load(path))
	if canMap && isMapped() {
		t.Error("Load has mapped the file")
	}
	mapped := must(onnx.LoadMapped(path))
	if canMap && !isMapped() {
		t.Error("LoadMapped has not mapped the file")
	}
	for _, m := range []*weft.Model{read, mapped} {
		wantElements(t, result(t, m, nil)[largeWeight-2:], 7, 7)
	}
}

func TestAMappedWeightOutlivesItsModelAndItsFile(t *testing.T) {
	modelPath, dataPath := saveLarge(t, float32Type, 0, bytes.Repeat(bytesOf(0.5), largeWeight))
	m := must(onnx.LoadMapped(modelPath))
	w := weft.Data[float32](must(m.Weights(nil))["w"])
	m.Close()
	must(0, os.Rename(save(t, dataPath+".new", nil), dataPath))
	for range 3 {
		runtime.GC()
	}
	wantElements(t, w[largeWeight-2:], 0.5, 0.5)
}

func TestLoadNeedsItsFilesNoLonger(t *testing.T) {
	modelPath, dataPath := saveLarge(t, float32Type, 0, bytes.Repeat(bytesOf(0.5), largeWeight))
	m := must(onnx.Load(modelPath))
	save(t, dataPath, bytesOf(7))
	wantElements(t, result(t, m, nil)[:2], 0.5, 0.5)
}
