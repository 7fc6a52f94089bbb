package tree

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/trace"
)

// Note describes one part of a tree.
type Note struct {
	Path   string
	Text   string
	Tensor *trace.Value
	Var    *Var
	Frozen bool
}

func (f *Flat) note(n Note) {
	if f.notes != nil {
		n.Path, n.Frozen = joinPath(f.path), f.frozen > 0
		*f.notes = append(*f.notes, n)
	}
}

func joinPath(names []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" }), ".")
}

// Describe lists the leaves, constants and lengths of a tree, in the order of Flat.
func Describe[T any](tree T) []Note {
	var notes []Note
	For[T]().Flatten(&Flat{notes: &notes}, &tree)
	return notes
}

// Name is the note's path or, at the root, a word for it.
func (n Note) Name() string {
	if n.Path == "" {
		return "the value"
	}
	return n.Path
}

// Shape is a tree with its leaves at hand, to which others can be compared.
type Shape[T any] struct {
	*Flat
	like T
}

// ShapeOf takes a tree apart.
func ShapeOf[T any](tree T) *Shape[T] {
	flat := Flatten(tree)
	// A copy, since the user may go on to modify the tree's maps and slices.
	return &Shape[T]{flat, Rebuild(tree, flat.Tensors, flat.Vars)}
}

// With returns the tree with other tensors.
func (s *Shape[T]) With(tensors []*trace.Value) T { return Rebuild(s.like, tensors, s.Vars) }

// Match returns the tensors of other, which must differ from s in their elements
// alone. Otherwise it raises a fault that opens with rule, and calls the trees before and after.
func (s *Shape[T]) Match(other T, rule, before, after string) []*trace.Value {
	flat := Flatten(other)
	if !bytes.Equal(s.Key, flat.Key) || !slices.Equal(s.Vars, flat.Vars) || !slices.EqualFunc(s.Tensors, flat.Tensors, trace.SameType) {
		fault.Raise(fault.ErrInvalid, "%s, but %s", rule, Difference(s.like, other, true, before, after))
	}
	return flat.Tensors
}

// Difference says where two trees first differ: in structure and constants and, if
// strict, in the types of their tensors and the identity of their variables.
func Difference[T any](a, b T, strict bool, inA, inB string) string {
	notesA, notesB := Describe(a), Describe(b)
	for i := range min(len(notesA), len(notesB)) {
		x, y := notesA[i], notesB[i]
		if strict && x.Tensor != nil && y.Tensor != nil {
			x.Text, y.Text = x.Tensor.Type().String(), y.Tensor.Type().String()
		}
		if strict && x.Var != nil && y.Var != nil && x.Var != y.Var {
			y.Text = "another"
		}
		switch {
		case x.Path != y.Path:
			return fmt.Sprintf("%s is %s %s, and %s is %s %s", x.Name(), x.Text, inA, y.Name(), y.Text, inB)
		case x.Text != y.Text:
			return fmt.Sprintf("%s is %s %s and %s %s", x.Name(), x.Text, inA, y.Text, inB)
		}
	}
	return "their pointers are tied differently"
}
