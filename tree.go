package weft

import (
	"bytes"
	"unsafe"

	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
)

// Leaf is a tensor or a variable in a tree.
type Leaf struct {
	// Path joins with dots the field names, indices and map keys that lead here, as in
	// "Layers.0.W". The struct tag `weft:"name"` renames a field, and an embedded struct adds no name.
	Path string
	// One of Tensor and Var is set.
	Tensor Tensor
	Var    *Var
	// Frozen says that the leaf is within a field tagged `weft:",frozen"`, which [Map] and [Zip] leave alone.
	Frozen bool
}

// Leaves lists the tensors and variables of a tree in a stable order: fields as
// declared, and maps by key. What two pointers share is listed once.
func Leaves[T any](t T) []Leaf {
	defer trace.Blame("Leaves")
	var leaves []Leaf
	for _, note := range tree.Describe(t) {
		if note.Tensor != nil || note.Var != nil {
			leaves = append(leaves, Leaf{Path: note.Path, Tensor: Tensor{note.Tensor}, Var: (*Var)(unsafe.Pointer(note.Var)), Frozen: note.Frozen})
		}
	}
	return leaves
}

// MapLeaves returns a copy of a tree in which every tensor, frozen or not, is
// replaced by what fn returns for it. Variables and constants stay.
func MapLeaves[T any](t T, fn func(Leaf) Tensor) T {
	defer trace.Blame("MapLeaves")
	var values []*trace.Value
	var vars []*tree.Var
	for _, leaf := range Leaves(t) {
		if leaf.Var != nil {
			vars = append(vars, (*tree.Var)(unsafe.Pointer(leaf.Var)))
		} else {
			values = append(values, fn(leaf).v)
		}
	}
	return tree.Rebuild(t, values, vars)
}

// Map returns a copy of a tree with fn applied to each tensor that is not frozen.
func Map[T any](t T, fn func(Tensor) Tensor) T {
	return MapLeaves(t, func(leaf Leaf) Tensor {
		if leaf.Frozen {
			return leaf.Tensor
		}
		return fn(leaf.Tensor)
	})
}

// Zip is like Map over a, but also gives fn the matching tensor of b, a tree with
// the same structure and constants.
func Zip[T any](a, b T, fn func(x, y Tensor) Tensor) T {
	defer trace.Blame("Zip")
	other := tree.Flatten(b)
	if !bytes.Equal(tree.Flatten(a).Key, other.Key) {
		invalid("the trees must have the same structure and constants, but %s", tree.Difference(a, b, false, "in the first", "in the second"))
	}
	i := -1
	return MapLeaves(a, func(leaf Leaf) Tensor {
		i++
		if leaf.Frozen {
			return leaf.Tensor
		}
		return fn(leaf.Tensor, Tensor{other.Tensors[i]})
	})
}
