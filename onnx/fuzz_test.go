package onnx_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	front "github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/onnx"
)

// survive checks that data gives either a refusal or a valid program.
func survive(t *testing.T, data []byte) {
	t.Helper()
	source, err := onnx.LoadFS(fstest.MapFS{"m": {Data: data}}, "m")
	if err == nil {
		var types []array.Type
		for _, port := range source.Inputs() {
			shape := slices.Clone(port.Shape)
			for i, dim := range shape {
				shape[i] = (dim + 9) % 9
			}
			types = append(types, array.Of(port.DType, shape...))
		}
		var f *ir.Func
		if f, err = front.Specialize(source, types); err == nil {
			if err := ir.Verify(f); err != nil {
				t.Errorf("the program is invalid: %v, from %q", err, data)
			}
		}
	}
	if errors.Is(err, weft.ErrInternal) {
		t.Errorf("%v, from %q", err, data)
	}
}

func archivedModels() (models [][]byte) {
	files := archivedCases()
	for _, name := range must(fs.Glob(files, "*/model.onnx")) {
		models = append(models, files[name].Data)
	}
	return models
}

func FuzzLoad(f *testing.F) {
	for _, data := range archivedModels() {
		f.Add(data)
	}
	f.Fuzz(survive)
}

func TestSurvivesDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, data := range archivedModels() {
		for range 25 {
			damaged := slices.Clone(data)
			damaged[random.IntN(len(data))] = byte(random.IntN(1 << random.IntN(9)))
			survive(t, damaged)
		}
	}
}
