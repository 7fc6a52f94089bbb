package syntax

import "github.com/weft/weft/internal/base/array"

// Attr is an attribute: an int64, a float64, a bool (true for a unit), a string
// (also for a symbol or the case of an enum), a List, a Dict, a *Dense, a *Type, a *Mesh, a *Sharding,
// a *MeshGroups or Opaque.
type Attr any

// List is an array of attributes.
type List []Attr

// Dict holds attributes by name.
type Dict map[string]Attr

// Opaque is an attribute that weft skips.
type Opaque struct{}

// maxListed bounds a list of integers that is given as a splat.
const maxListed = 1 << 10

// Has reports whether op has an attribute.
func (op *Op) Has(name string) bool { return op.Attrs[name] != nil }

// Get returns an attribute that op must have, and with type T.
func Get[T any](op *Op, name string) T {
	value, ok := op.Attrs[name].(T)
	if !ok {
		op.malformed(name)
	}
	return value
}

// GetOr is Get for an attribute that has a default.
func GetOr[T any](op *Op, name string, absent T) T {
	if !op.Has(name) {
		return absent
	}
	return Get[T](op, name)
}

func (op *Op) malformed(name string) {
	if !op.Has(name) {
		op.Fail("the attribute %s is missing", name)
	}
	op.Fail("the attribute %s is malformed", name)
}

// Narrow converts an integer that op uses as an axis or a size.
func (op *Op) Narrow(what string, x int64) int {
	if x > array.MaxBytes || x < -array.MaxBytes {
		op.Fail("%d is out of range for %s", x, what)
	}
	return int(x)
}

// Int returns an integer attribute that op must have.
func (op *Op) Int(name string) int { return op.Narrow(name, Get[int64](op, name)) }

// IntOr is Int for an attribute that has a default.
func (op *Op) IntOr(name string, absent int) int {
	return op.Narrow(name, GetOr(op, name, int64(absent)))
}

// Flag returns a boolean attribute, which is false if absent.
func (op *Op) Flag(name string) bool {
	if x, ok := op.Attrs[name].(int64); ok {
		return x != 0
	}
	return GetOr(op, name, false)
}

// Ints returns the integers of a list, a matrix or a dense attribute, in row-major
// order. Booleans count as 0 and 1, and an absent attribute is empty.
func (op *Op) Ints(name string) []int {
	if !op.Has(name) {
		return nil
	}
	return op.appendInts(nil, name, op.Attrs[name], 0)
}

func (op *Op) appendInts(ints []int, name string, attr Attr, depth int) []int {
	if len(ints) > maxListed || depth > 2 {
		op.malformed(name)
	}
	switch attr := attr.(type) {
	case int64:
		return append(ints, op.Narrow(name, attr))
	case bool:
		if attr {
			return append(ints, 1)
		}
		return append(ints, 0)
	case List:
		if len(attr) <= maxListed {
			for _, item := range attr {
				ints = op.appendInts(ints, name, item, depth+1)
			}
			return ints
		}
	case *Dense:
		if attr.Data != nil && attr.Data.DType.Is(array.Integer|array.Boolean) && attr.Type.Array().Len() <= maxListed {
			for i := range attr.Type.Array().Len() {
				ints = append(ints, op.Narrow(name, attr.Data.Int(i%attr.Data.Len())))
			}
			return ints
		}
	}
	op.malformed(name)
	return nil
}
