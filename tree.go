package weft

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/ir"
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
	return ZipAll([]T{a, b}, func(xs []Tensor) Tensor { return fn(xs[0], xs[1]) })
}

// ZipAll is [Zip] for one tree or more: fn gets the matching tensor of each.
// Variables and frozen tensors are those of the first.
func ZipAll[T any](trees []T, fn func(xs []Tensor) Tensor) T {
	defer trace.Blame("ZipAll")
	if len(trees) == 0 {
		invalid("needs at least one tree")
	}
	flats := ir.Each(trees, tree.Flatten[T])
	for i, flat := range flats {
		if bytes.Equal(flat.Key, flats[0].Key) {
			continue
		}
		other := "in the second"
		if i > 1 {
			other = fmt.Sprintf("at index %d", i)
		}
		invalid("the trees must have the same structure and constants, but %s", tree.Difference(trees[0], trees[i], false, "in the first", other))
	}
	k := -1
	return MapLeaves(trees[0], func(leaf Leaf) Tensor {
		k++
		if leaf.Frozen {
			return leaf.Tensor
		}
		return fn(ir.Each(flats, func(flat *tree.Flat) Tensor { return Tensor{flat.Tensors[k]} }))
	})
}

// Select is [Where] for trees: it gives the tensors of a, frozen or not, if cond is true, and otherwise those of b.
// The trees must agree as the branches of a [Cond] do.
//
// cond is a bool scalar or, to choose row by row, has the first dimensions of every tensor.
func Select[T any](cond Tensor, a, b T) T {
	defer trace.Blame("Select")
	if cond.v.DType() != array.Bool {
		invalid("the condition must hold bools, not %v", cond.v.Type())
	}
	others := tree.ShapeOf(a).Match(b, "the trees must have the same structure, constants, dtypes and shapes", "in the first", "in the second")
	k := -1
	return MapLeaves(a, func(leaf Leaf) Tensor {
		k++
		x := leaf.Tensor
		for axis := range cond.Rank() {
			if axis >= x.Rank() || !trace.SameLength(cond.v, axis, x.v, axis) {
				invalid("the condition is %v, so every tensor must start with its dimensions, but %s is %v", cond.v.Type(), nameOf(leaf), x.v.Type())
			}
		}
		return Where(cond.ExpandDims(ir.Axes(x.Rank())[cond.Rank():]...), x, Tensor{others[k]})
	})
}

// Clone returns a copy of a tree that shares nothing with it: each tensor is cloned, frozen or not, and each
// variable is a new one. What is tied in the tree is tied in the copy.
//
// Variables are read as by [Snapshot], so a tree that has any can be cloned only by Go code.
func Clone[T any](t T) T {
	defer trace.Blame("Clone")
	flat := tree.Flatten(t)
	var originals, copies []*Var
	vars := ir.Each(flat.Vars, func(v *tree.Var) *tree.Var {
		original, made := (*Var)(unsafe.Pointer(v)), NewVar(Tensor{})
		if original.Initialized() {
			originals, copies = append(originals, original), append(copies, made)
		}
		return (*tree.Var)(unsafe.Pointer(made))
	})
	for i, value := range Snapshot(originals...) {
		copies[i].Set(value)
	}
	return tree.Isolate(t, ir.Each(flat.Tensors, func(v *trace.Value) *trace.Value { return Tensor{v}.Clone().v }), vars)
}

// Flatten joins the tensors of a tree that are not frozen into one vector, in the order of [Leaves].
// They must have one dtype. If there are none, the vector is an empty one of Float32.
//
// unflatten cuts any vector of that length into a tree like t, whose variables and frozen tensors it keeps.
func Flatten[T any](t T) (vector Tensor, unflatten func(vector Tensor) T) {
	defer trace.Blame("Flatten")
	like := tree.ShapeOf(t)
	leaves := slices.DeleteFunc(tensorLeaves(t), func(leaf Leaf) bool { return leaf.Frozen })
	parts := ir.Each(leaves, func(leaf Leaf) Tensor {
		if first := leaves[0]; leaf.Tensor.DType() != first.Tensor.DType() {
			invalid("the tensors must have one dtype, but %s is %v and %s is %v: Cast or freeze one", first.Path, first.Tensor.v.Type(), leaf.Path, leaf.Tensor.v.Type())
		}
		return leaf.Tensor.Reshape(leaf.Tensor.Size())
	})
	vector = Zeros(Float32, 0)
	if len(parts) > 0 {
		vector = Concat(0, parts...)
	}
	length := vector.Size()
	return vector, func(vector Tensor) T {
		defer trace.Blame("Flatten")
		if typ := vector.v.Type(); !slices.Equal(typ.Shape, []int{length}) {
			invalid("the tree is made from a vector of %d elements, not from %v", length, typ)
		}
		end := 0
		return Map(like.With(like.Tensors), func(x Tensor) Tensor {
			typ := x.v.Type()
			end += typ.Len()
			return vector.Slice(0, end-typ.Len(), end).Reshape(typ.Shape...)
		})
	}
}
