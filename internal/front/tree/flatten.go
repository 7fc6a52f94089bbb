package tree

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/front/trace"
)

// Flat is a tree taken apart. Filling it again reuses its memory.
type Flat struct {
	// Key is equal for two trees of one type when they differ only in their Tensors and Vars.
	Key []byte
	// Nils tells, for each empty slice or map, whether it is nil. Only a trace can depend on that.
	Nils []byte
	// Tensors and Vars list the leaves that are present. What two pointers share is listed once.
	Tensors []*trace.Value
	Vars    []*Var

	notes   *[]Note // if they are wanted; path is kept only then
	path    []string
	depth   int
	hidden  int // how many unexported fields enclose the walk
	frozen  int
	seen    map[pointer]int
	buffers buffers
	names   []string // of the last map of tensors, sorted
}

type pointer struct {
	address unsafe.Pointer
	plan    *plan
}

// Walker flattens trees of one type.
type Walker[T any] struct {
	plan  *plan
	plain int // the number of tensors, if the type is plain
}

// For returns the Walker of T.
func For[T any]() Walker[T] {
	w := Walker[T]{plan: planOf(reflect.TypeFor[T]())}
	if w.plan.isPlain() {
		w.plain = int(w.plan.size / unsafe.Sizeof(uintptr(0)))
	}
	return w
}

// Flatten fills f, which is new or Reset, from a tree. Once f is warm it allocates nothing.
func (w Walker[T]) Flatten(f *Flat, tree *T) { f.walkRoot(w.plan, unsafe.Pointer(tree)) }

// Flatten takes a tree apart.
func Flatten[T any](tree T) *Flat {
	f := new(Flat)
	For[T]().Flatten(f, &tree)
	return f
}

// Reset empties f, and lets go of the leaves.
func (f *Flat) Reset() {
	f.Key, f.Nils = f.Key[:0], f.Nils[:0]
	Empty(&f.Tensors)
	Empty(&f.Vars)
	if len(f.seen) > 0 {
		clear(f.seen)
	}
}

// Empty truncates a slice, and lets go of what its elements point to. For the few
// elements of most calls it is several times as fast as clear.
func Empty[T any](s *[]T) {
	var zero T
	for i := len(*s) - 1; i >= 0; i-- {
		(*s)[i] = zero
	}
	*s = (*s)[:0]
}

func (f *Flat) walkRoot(p *plan, at unsafe.Pointer) {
	complaint := f.walk(p, at)
	if complaint == "" {
		return
	}
	if f.notes == nil { // again, to learn the path
		(&Flat{notes: new([]Note)}).walkRoot(p, at)
	}
	where := "the tree"
	if len(f.path) > 0 {
		where = "the tree, at " + joinPath(f.path[:min(len(f.path), 8)]) + ","
	}
	fault.Raise(fault.ErrInvalid, "%s %s", where, complaint)
}

func (f *Flat) number(n int) { f.Key = binary.AppendUvarint(f.Key, uint64(n)) }

func (f *Flat) text(s string) {
	f.number(len(s))
	f.Key = append(f.Key, s...)
}

// walk adds the value at an address. It returns a complaint if that cannot be part of a tree.
func (f *Flat) walk(p *plan, at unsafe.Pointer) string {
	switch p.kind {
	case tensorKind, varKind:
		return f.leaf(p, at)
	case reflect.Struct:
		return f.walkFields(p, at)
	case reflect.Array:
		return f.walkElements(p.elem, at, p.typ.Len())
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		f.depth++
		if f.depth > limit.CallDepth {
			return "has a cycle, or nests too deeply"
		}
		complaint := f.walkReference(p, at)
		f.depth--
		return complaint
	case varCopyKind:
		return "holds a Var by value: use a *Var"
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return fmt.Sprintf("holds a %v, which is neither a tensor nor a constant: capture it instead", p.typ)
	case reflect.String:
		f.text(*(*string)(at))
	default:
		f.Key = append(f.Key, unsafe.Slice((*byte)(at), p.size)...)
	}
	if f.notes != nil {
		f.note(Note{Text: fmt.Sprintf("the constant %#v", valueAt(p, at))})
	}
	return ""
}

func (f *Flat) leaf(p *plan, at unsafe.Pointer) string {
	address := *(*unsafe.Pointer)(at)
	switch {
	case f.hidden > 0:
		return fmt.Sprintf("holds a %v in an unexported field: export the field", p.typ)
	case address == nil:
		f.absent()
	case p.kind == tensorKind:
		f.Key = append(f.Key, 1)
		f.Tensors = append(f.Tensors, (*trace.Value)(address))
		if f.notes != nil {
			f.note(Note{Text: "a tensor", Tensor: (*trace.Value)(address)})
		}
	case !f.tied(pointer{address, p}):
		f.Vars = append(f.Vars, (*Var)(address))
		f.remember(pointer{address, p})
		f.note(Note{Text: "a variable", Var: (*Var)(address)})
	}
	return ""
}

func (f *Flat) absent() {
	f.Key = append(f.Key, 0)
	f.note(Note{Text: "absent"})
}

// tied adds a pointer to the key, and reports whether it has been walked before.
func (f *Flat) tied(p pointer) bool {
	earlier := f.seen[p]
	f.number(1 + earlier)
	if earlier > 0 {
		f.note(Note{Text: "a repeat of an earlier pointer"})
	}
	return earlier > 0
}

func (f *Flat) remember(p pointer) {
	if f.seen == nil {
		f.seen = map[pointer]int{}
	}
	f.seen[p] = len(f.seen) + 1
}

func (f *Flat) walkReference(p *plan, at unsafe.Pointer) string {
	if p.named && f.notes == nil && f.hidden == 0 {
		if m := *(*map[string]*trace.Value)(at); len(m) > 0 {
			f.walkNamed(m)
			return ""
		}
	}
	v := valueAt(p, at)
	switch {
	case p.kind == reflect.Slice || p.kind == reflect.Map:
		f.number(v.Len())
		if v.Len() == 0 {
			f.Nils = append(f.Nils, byte(count(v.IsNil())))
		}
		if f.notes != nil {
			f.note(Note{Text: fmt.Sprint("of length ", v.Len())})
		}
		if p.kind == reflect.Map {
			return f.walkMap(p, v)
		}
		return f.walkElements(p.elem, v.UnsafePointer(), v.Len())
	case v.IsNil():
		f.absent()
		return ""
	case p.kind == reflect.Interface:
		return f.walkInterface(v.Elem())
	default:
		return f.walkPointer(pointer{v.UnsafePointer(), p})
	}
}

func (f *Flat) walkPointer(p pointer) string {
	if f.hidden == 0 && f.tied(p) {
		return ""
	}
	if f.hidden > 0 {
		f.number(1)
	}
	leaves := len(f.Tensors)
	complaint := f.walk(p.plan.elem, p.address)
	if len(f.Tensors) > leaves { // constants are keyed by value alone
		f.remember(p)
	}
	return complaint
}

func (f *Flat) walkInterface(v reflect.Value) string {
	p := planOf(v.Type())
	f.number(p.id)
	if f.notes != nil {
		f.note(Note{Text: "a " + p.typ.String()})
	}
	addressable := f.buffers.take(p, 1)
	defer f.buffers.put(p, addressable)
	addressable.values.Index(0).Set(v)
	return f.walk(p, addressable.at(0))
}

func (f *Flat) walkFields(p *plan, at unsafe.Pointer) string {
	for i := range p.fields {
		field := &p.fields[i]
		f.hidden, f.frozen = f.hidden+count(field.hidden), f.frozen+count(field.frozen)
		if complaint := f.walkChild(field.name, field.plan, unsafe.Add(at, field.offset)); complaint != "" {
			return complaint
		}
		f.hidden, f.frozen = f.hidden-count(field.hidden), f.frozen-count(field.frozen)
	}
	return ""
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (f *Flat) walkElements(elem *plan, first unsafe.Pointer, n int) string {
	for i := range n {
		var name string
		if f.notes != nil {
			name = strconv.Itoa(i)
		}
		if complaint := f.walkChild(name, elem, unsafe.Add(first, uintptr(i)*elem.size)); complaint != "" {
			return complaint
		}
	}
	return ""
}

func (f *Flat) walkMap(p *plan, m reflect.Value) string {
	if orderOf(p.key.typ) == nil {
		return fmt.Sprintf("holds a %v, but the keys of a map must be strings or integers", p.typ)
	}
	keys, values := f.buffers.entries(p, m)
	defer f.buffers.put(p.key, keys)
	defer f.buffers.put(p.elem, values)
	for _, i := range keys.order {
		var name string
		if f.notes != nil {
			name = fmt.Sprint(keys.values.Index(i))
		}
		f.walk(p.key, keys.at(i))
		if complaint := f.walkChild(name, p.elem, values.at(i)); complaint != "" {
			return complaint
		}
	}
	return ""
}

// walkNamed is walkMap without reflection, for the arguments and results of models.
// Looking up the names that it met last is much faster than ranging and sorting.
func (f *Flat) walkNamed(m map[string]*trace.Value) {
	key, tensors := len(f.Key), len(f.Tensors)
	if len(f.names) == len(m) && f.addNamed(m) {
		return
	}
	f.Key, f.Tensors, f.names = f.Key[:key], f.Tensors[:tensors], f.names[:0]
	for name := range m {
		f.names = append(f.names, name)
	}
	slices.Sort(f.names)
	f.addNamed(m)
}

// addNamed adds m's tensors in the order of f.names, and reports whether it has them all.
func (f *Flat) addNamed(m map[string]*trace.Value) bool {
	f.number(len(m))
	for _, name := range f.names {
		tensor, found := m[name]
		if !found {
			return false
		}
		f.text(name)
		f.Key = append(f.Key, byte(count(tensor != nil)))
		if tensor != nil {
			f.Tensors = append(f.Tensors, tensor)
		}
	}
	return true
}

func (f *Flat) walkChild(name string, p *plan, at unsafe.Pointer) string {
	if f.notes == nil {
		return f.walk(p, at)
	}
	f.path = append(f.path, name)
	complaint := f.walk(p, at)
	if complaint == "" {
		f.path = f.path[:len(f.path)-1]
	}
	return complaint
}

// valueAt gives access to a value, be it in an unexported field.
func valueAt(p *plan, at unsafe.Pointer) reflect.Value { return reflect.NewAt(p.typ, at).Elem() }
