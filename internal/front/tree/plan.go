// Package tree takes apart and rebuilds nests of structs, slices, arrays, maps,
// pointers and interfaces that hold tensors and variables. Whatever else is in
// them is a constant.
//
// A tensor is a struct whose one field is a *trace.Value, and a variable is a
// pointer to a struct whose one field is a *variable.Cell: weft.Tensor and *weft.Var.
package tree

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/variable"
)

// Var has the layout of weft.Var.
type Var struct{ Cell *variable.Cell }

// The kinds of leaf, which continue reflect's.
const (
	tensorKind = reflect.UnsafePointer + 1 + iota
	varKind
	varCopyKind
)

// plan is what walking needs to know about a type, worked out once.
type plan struct {
	id        int
	typ       reflect.Type
	kind      reflect.Kind
	size      uintptr
	key, elem *plan
	fields    []field
	named     bool // a map from strings to tensors
}

type field struct {
	*plan
	offset uintptr
	name   string // empty for an embedded struct, whose fields count as its parent's
	hidden bool   // unexported
	frozen bool
}

var (
	plans     sync.Map // of finished plans, by reflect.Type
	planning  sync.Mutex
	allPlans  = map[reflect.Type]*plan{}
	valueType = reflect.TypeFor[*trace.Value]()
	cellType  = reflect.TypeFor[*variable.Cell]()
)

func planOf(t reflect.Type) *plan {
	if p, found := plans.Load(t); found {
		return p.(*plan)
	}
	planning.Lock()
	defer planning.Unlock()
	p := makePlan(t)
	plans.Store(t, p)
	return p
}

func makePlan(t reflect.Type) *plan {
	if p := allPlans[t]; p != nil {
		return p
	}
	p := &plan{id: len(allPlans) + 1, typ: t, kind: t.Kind(), size: t.Size()}
	allPlans[t] = p
	switch {
	case wraps(t, valueType):
		p.kind = tensorKind
	case wraps(t, cellType):
		p.kind = varCopyKind
	case p.kind == reflect.Pointer && wraps(t.Elem(), cellType):
		p.kind = varKind
	case p.kind == reflect.Struct:
		for f := range t.Fields() {
			p.fields = append(p.fields, makeField(f))
		}
	case p.kind == reflect.Map:
		p.key, p.elem = makePlan(t.Key()), makePlan(t.Elem())
		p.named = p.key.kind == reflect.String && p.elem.kind == tensorKind
	case p.kind == reflect.Pointer || p.kind == reflect.Slice || p.kind == reflect.Array:
		p.elem = makePlan(t.Elem())
	}
	return p
}

func wraps(t, inner reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 1 && t.Field(0).Type == inner
}

func makeField(f reflect.StructField) field {
	tag := strings.Split(f.Tag.Get("weft"), ",")
	made := field{plan: makePlan(f.Type), offset: f.Offset, name: tag[0], frozen: slices.Contains(tag[1:], "frozen")}
	promoted := f.Anonymous && made.kind == reflect.Struct
	made.hidden = !f.IsExported() && !promoted
	if made.name == "" && !promoted {
		made.name = f.Name
	}
	return made
}
