// Package tensorfile saves and loads trees of tensors, such as a model with its
// optimiser's state, as safetensors files. A tensor's name is its [weft.Leaf] path.
// It also reads GGUF files, with their metadata and quantised weights.
package tensorfile

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/atomicfile"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/gguf"
	"github.com/weft/weft/internal/base/safetensors"
	"github.com/weft/weft/internal/bridge"
)

// Save writes the tensors of a tree, and the values that its variables have at one
// moment. The file is replaced whole or not at all: a crash never harms the old one.
// Complex tensors are unsupported.
func Save[T any](path string, tree T) (err error) {
	defer fault.Catch(&err)
	leaves := leavesOf(tree)
	var vars []*weft.Var
	for _, leaf := range leaves {
		if leaf.Var != nil {
			vars = append(vars, leaf.Var)
		}
	}
	values, arrays := weft.Snapshot(vars...), map[string]*array.Array{}
	for _, leaf := range leaves {
		if leaf.Var != nil {
			leaf.Tensor, values = values[0], values[1:]
		}
		if arrays[leaf.Path], err = bridge.Array(leaf.Tensor); err != nil {
			return err
		}
	}
	return atomicfile.Write(context.Background(), path, func(w io.Writer) error { return safetensors.Write(w, arrays) })
}

// Read returns all tensors of a safetensors or GGUF file, by name. A quantised tensor "w" of the
// latter comes as the leaves of a [weft.Quantized]: "w.Codes", "w.Scales" and perhaps "w.Offsets".
func Read(path string) (map[string]weft.Tensor, error) {
	if gguf.Detect(path) {
		return readLeavesOfGGUF(path)
	}
	arrays, err := safetensors.ReadFile(path)
	if err != nil {
		return nil, err
	}
	tensors := make(map[string]weft.Tensor, len(arrays))
	for name, a := range arrays {
		tensors[name] = bridge.Tensor(a)
	}
	return tensors, nil
}

// Load returns a copy of like with the file's tensors, and sets like's variables. The file
// must have exactly its names, dtypes and shapes. After an error no variable has changed.
func Load[T any](path string, like T) (loaded T, err error) {
	defer fault.Catch(&err)
	tensors, err := Read(path)
	if err != nil {
		return loaded, err
	}
	leaves, extra := leavesOf(like), maps.Clone(tensors)
	for _, leaf := range leaves {
		got, want := tensors[leaf.Path], leaf.Tensor
		if leaf.Var.Initialized() {
			want = leaf.Var.Value()
		}
		switch delete(extra, leaf.Path); {
		case got.IsZero():
			return loaded, fault.New(weft.ErrInvalid, "%s has no tensor %q", path, leaf.Path)
		case !want.IsZero() && (got.DType() != want.DType() || !slices.Equal(got.Shape(), want.Shape())):
			return loaded, fault.New(weft.ErrInvalid, "%s: %q is %v%v, but the tree has %v%v", path, leaf.Path, got.DType(), got.Shape(), want.DType(), want.Shape())
		}
	}
	if len(extra) > 0 {
		return loaded, fault.New(weft.ErrInvalid, "%s has %q, which the tree lacks: to load part of a file, use Read", path, slices.Min(slices.Collect(maps.Keys(extra))))
	}
	for _, leaf := range leaves {
		if leaf.Var != nil {
			leaf.Var.Set(tensors[leaf.Path])
		}
	}
	return weft.MapLeaves(like, func(leaf weft.Leaf) weft.Tensor { return tensors[leaf.Path] }), nil
}

func leavesOf[T any](tree T) []weft.Leaf {
	leaves, seen := weft.Leaves(tree), map[string]bool{}
	for _, leaf := range leaves {
		if seen[leaf.Path] {
			fault.Raise(weft.ErrInvalid, "two leaves of the tree have the path %q", leaf.Path)
		}
		seen[leaf.Path] = true
	}
	return leaves
}
