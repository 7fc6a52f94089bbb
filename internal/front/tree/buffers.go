package tree

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"
)

// buffer gives addresses to values that have none: those in maps and interfaces.
type buffer struct {
	values reflect.Value // a slice
	size   uintptr
	order  []int // of a map's keys
}

func (b *buffer) at(i int) unsafe.Pointer {
	return unsafe.Add(b.values.UnsafePointer(), uintptr(i)*b.size)
}

// buffers keeps free buffers for each type of element.
type buffers struct {
	free map[*plan][]*buffer
	iter reflect.MapIter
}

func (bs *buffers) take(p *plan, n int) *buffer {
	var b *buffer
	if free := bs.free[p]; len(free) > 0 {
		b, bs.free[p] = free[len(free)-1], free[:len(free)-1]
	} else {
		b = &buffer{values: reflect.New(reflect.SliceOf(p.typ)).Elem(), size: p.size}
	}
	b.values.Grow(n)
	b.values.SetLen(n)
	return b
}

func (bs *buffers) put(p *plan, b *buffer) {
	b.values.Clear()
	b.values.SetLen(0)
	if bs.free == nil {
		bs.free = map[*plan][]*buffer{}
	}
	bs.free[p] = append(bs.free[p], b)
}

// entries copies out a map, and lists the positions of its keys in sorted order.
func (bs *buffers) entries(p *plan, m reflect.Value) (keys, values *buffer) {
	keys, values = bs.take(p.key, m.Len()), bs.take(p.elem, m.Len())
	keys.order = keys.order[:0]
	bs.iter.Reset(m)
	for i := 0; bs.iter.Next(); i++ {
		keys.values.Index(i).SetIterKey(&bs.iter)
		values.values.Index(i).SetIterValue(&bs.iter)
		keys.order = append(keys.order, i)
	}
	bs.iter.Reset(reflect.Value{})
	compare := orderOf(p.key.typ)
	slices.SortFunc(keys.order, func(i, j int) int { return compare(keys.values.Index(i), keys.values.Index(j)) })
	return keys, values
}

// orderOf returns the order of a type of map key, or nil if it has none.
func orderOf(t reflect.Type) func(a, b reflect.Value) int {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) }
	case reflect.Int <= kind && kind <= reflect.Int64:
		return func(a, b reflect.Value) int { return cmp.Compare(a.Int(), b.Int()) }
	case reflect.Uint <= kind && kind <= reflect.Uintptr:
		return func(a, b reflect.Value) int { return cmp.Compare(a.Uint(), b.Uint()) }
	default:
		return nil
	}
}
