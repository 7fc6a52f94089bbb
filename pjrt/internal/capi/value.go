package capi

import (
	"maps"
	"math"
	"slices"
	"unsafe"
)

// namedValue is an option or an attribute. They come in arrays, so its size is fixed.
type namedValue struct {
	header
	name  span[byte]
	kind  int32
	value uint64 // a number, or the address of count elements
	count int
}

const (
	stringValue = iota
	intValue
	intsValue
	floatValue
	boolValue
)

// decodeValues keeps the strings, integers and lists of integers.
func decodeValues(listed []namedValue) map[string]any {
	values := map[string]any{}
	for i := range listed {
		v := &listed[i]
		switch name := string(v.name.slice()); v.kind {
		case stringValue:
			values[name] = string(unsafe.Slice(*(**byte)(unsafe.Pointer(&v.value)), v.count))
		case intValue:
			values[name] = int64(v.value)
		case intsValue:
			values[name] = slices.Clone(unsafe.Slice(*(**int64)(unsafe.Pointer(&v.value)), v.count))
		}
	}
	return values
}

// encodeValues takes strings, int64s, []int64s, float32s and bools. The result holds
// addresses within values, which must be kept alive.
func encodeValues(values map[string]any) []namedValue {
	var listed []namedValue
	for _, name := range slices.Sorted(maps.Keys(values)) {
		v := namedValue{header: header{size: unsafe.Sizeof(namedValue{})}, name: spanOf([]byte(name)), count: 1}
		switch x := values[name].(type) {
		case string:
			v.kind, v.value, v.count = stringValue, uint64(uintptr(unsafe.Pointer(unsafe.StringData(x)))), len(x)
		case int64:
			v.kind, v.value = intValue, uint64(x)
		case []int64:
			v.kind, v.value, v.count = intsValue, uint64(uintptr(unsafe.Pointer(unsafe.SliceData(x)))), len(x)
		case float32:
			v.kind, v.value = floatValue, uint64(math.Float32bits(x))
		case bool:
			v.kind = boolValue
			if x {
				v.value = 1
			}
		}
		listed = append(listed, v)
	}
	return listed
}
