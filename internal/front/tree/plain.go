package tree

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/front/trace"
)

// isPlain reports whether a type is a tensor, or structs and arrays of nothing
// but tensors in sight. In memory it is then a list of them, in the order of Flatten.
func (p *plan) isPlain() bool {
	switch p.kind {
	case reflect.Struct:
		return p.size > 0 && !slices.ContainsFunc(p.fields, func(f field) bool { return f.hidden || !f.isPlain() })
	case reflect.Array:
		return p.size > 0 && p.elem.isPlain()
	default:
		return p.kind == tensorKind
	}
}

// Plain returns a tree's tensors in place, absent ones too, if its type holds nothing else, and otherwise nil.
func (w Walker[T]) Plain(tree *T) []*trace.Value {
	if w.plain == 0 {
		return nil
	}
	return unsafe.Slice((**trace.Value)(unsafe.Pointer(tree)), w.plain)
}

// Unwrap returns the value within a tensor, whose type this layer cannot name.
func Unwrap[Tensor any](t Tensor) *trace.Value { return For[Tensor]().Plain(&t)[0] }

// Wrap undoes Unwrap.
func Wrap[Tensor any](v *trace.Value) (t Tensor) {
	For[Tensor]().Plain(&t)[0] = v
	return t
}
