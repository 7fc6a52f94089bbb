package tensorfile_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft"
	_ "github.com/weft/weft/internal/testing/verify"
	"github.com/weft/weft/tensorfile"
)

type (
	named = map[string]weft.Tensor
	model struct {
		Count  *weft.Var
		Layers []weft.Tensor `weft:"layers"`
	}
)

func newModel(x float32) model {
	return model{weft.NewVar(weft.Scalar(int32(x))), []weft.Tensor{weft.Full(weft.BFloat16, x, 2), weft.Scalar(x)}}
}

func saved(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.safetensors")
	if err := tensorfile.Save(path, newModel(3)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRoundTrip(t *testing.T) { holdsThrees(t, saved(t)) }

// The first release wrote this file. It must never be written again.
func TestAFileOfVersion1StillOpens(t *testing.T) { holdsThrees(t, "testdata/version1.safetensors") }

// holdsThrees checks that a file has newModel(3).
func holdsThrees(t *testing.T, path string) {
	t.Helper()
	loaded, err := tensorfile.Load(path, newModel(0))
	if got := fmt.Sprint(loaded.Count.Value(), loaded.Layers, err); got != "3 [[3 3] 3] <nil>" {
		t.Errorf("loaded %s", got)
	}
	if got := fmt.Sprint(tensorfile.Read(path)); got != "map[Count:3 layers.0:[3 3] layers.1:3] <nil>" {
		t.Errorf("read %s", got)
	}
}

func TestAFileMustMatchItsTree(t *testing.T) {
	path := saved(t)
	for want, change := range map[string]func(*model){
		`has no tensor "layers.2"`:                              func(m *model) { m.Layers = append(m.Layers, m.Layers[0]) },
		`has "layers.1", which the tree lacks`:                  func(m *model) { m.Layers = m.Layers[:1] },
		`"layers.1" is float32[], but the tree has bfloat16[2]`: func(m *model) { m.Layers[1] = m.Layers[0] },
	} {
		like := newModel(0)
		change(&like)
		if _, err := tensorfile.Load(path, like); !errors.Is(err, weft.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if weft.Item[int32](like.Count.Value()) != 0 {
			t.Error("a load that failed set a variable")
		}
	}
	if _, err := tensorfile.Load(path+".old", newModel(0)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestAFailedSaveKeepsTheOldFile(t *testing.T) {
	path, one := saved(t), weft.Scalar(1.0)
	for want, tree := range map[string]any{
		"complex128":     named{"z": weft.Scalar(1i)},
		"reserves":       named{"__metadata__": one},
		`the path "a.b"`: map[string]any{"a.b": one, "a": named{"b": one}},
		"func":           []any{func() {}},
	} {
		if err := tensorfile.Save(path, tree); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if _, err := tensorfile.Load(path, newModel(0)); err != nil {
			t.Error(err)
		}
	}
}
