package tree

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/front/trace"
)

// Rebuild returns a copy of like, a tree that Flatten accepts, with other leaves,
// given in the order of Flat. The copy shares only what is in unexported fields.
func Rebuild[T any](like T, tensors []*trace.Value, vars []*Var) T {
	r := rebuilder{tensors: tensors, vars: vars}
	r.detach(For[T]().plan, unsafe.Pointer(&like))
	return like
}

// Isolate is Rebuild for a tree that a program may keep: it copies what is in unexported fields too.
// A program is found by the values there, so it must not see them change.
func Isolate[T any](like T, tensors []*trace.Value, vars []*Var) T {
	r := rebuilder{tensors: tensors, vars: vars, isolates: true}
	r.detach(For[T]().plan, unsafe.Pointer(&like))
	return like
}

// comparedByAddress lists the standard packages whose values never change, and whose pointers mean more than what they point to.
var comparedByAddress = []string{"errors", "net/netip", "time"}

type rebuilder struct {
	isolates bool
	tensors  []*trace.Value // those not yet placed
	vars     []*Var
	copies   map[pointer]unsafe.Pointer
	buffers  buffers
}

// detach turns the shallow copy at an address into a deep one, with the new leaves.
func (r *rebuilder) detach(p *plan, at unsafe.Pointer) {
	switch p.kind {
	case tensorKind:
		if leaf := (**trace.Value)(at); *leaf != nil {
			*leaf, r.tensors = r.tensors[0], r.tensors[1:]
		}
	case varKind, reflect.Pointer:
		if address := (*unsafe.Pointer)(at); *address != nil && !r.shares(p) {
			*address = r.copyOf(pointer{*address, p})
		}
	case reflect.Struct:
		for _, field := range p.fields {
			if !field.hidden || r.isolates {
				r.detach(field.plan, unsafe.Add(at, field.offset))
			}
		}
	case reflect.Array:
		r.detachElements(p.elem, at, p.typ.Len())
	case reflect.Slice, reflect.Map, reflect.Interface:
		if v := valueAt(p, at); !v.IsNil() {
			v.Set(r.copyContainer(p, v))
		}
	default:
	}
}

func (r *rebuilder) shares(p *plan) bool {
	return r.isolates && p.kind == reflect.Pointer && p.elem.kind == reflect.Struct && slices.Contains(comparedByAddress, p.elem.typ.PkgPath())
}

func (r *rebuilder) detachElements(elem *plan, first unsafe.Pointer, n int) {
	for i := range n {
		r.detach(elem, unsafe.Add(first, uintptr(i)*elem.size))
	}
}

func (r *rebuilder) copyOf(p pointer) unsafe.Pointer {
	if known, tied := r.copies[p]; tied {
		return known
	}
	var made unsafe.Pointer
	if p.plan.kind == varKind {
		made, r.vars = unsafe.Pointer(r.vars[0]), r.vars[1:]
	} else {
		made = r.copyValue(p.plan.elem, valueAt(p.plan.elem, p.address)).Addr().UnsafePointer()
	}
	if r.copies == nil {
		r.copies = map[pointer]unsafe.Pointer{}
	}
	r.copies[p] = made
	return made
}

func (r *rebuilder) copyValue(p *plan, v reflect.Value) reflect.Value {
	made := reflect.New(p.typ)
	made.Elem().Set(v)
	r.detach(p, made.UnsafePointer())
	return made.Elem()
}

func (r *rebuilder) copyContainer(p *plan, v reflect.Value) reflect.Value {
	switch p.kind {
	case reflect.Slice:
		made := reflect.MakeSlice(p.typ, v.Len(), v.Len())
		reflect.Copy(made, v)
		r.detachElements(p.elem, made.UnsafePointer(), v.Len())
		return made
	case reflect.Map:
		made := reflect.MakeMapWithSize(p.typ, v.Len())
		keys, values := r.buffers.entries(p, v)
		for _, i := range keys.order {
			r.detach(p.elem, values.at(i))
			made.SetMapIndex(keys.values.Index(i), values.values.Index(i))
		}
		return made
	default:
		return r.copyValue(planOf(v.Elem().Type()), v.Elem())
	}
}
