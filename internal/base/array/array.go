// Package array holds dense row-major arrays and their types.
package array

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/base/memory"
)

// Limits on any array, which keep size arithmetic far from overflow.
const (
	MaxRank  = limit.Rank
	MaxBytes = limit.ArrayBytes
)

// Open stands in the declared shape of a model's input or result for a dimension that the inputs decide.
const Open = -1

// Type is an element type and a shape. A Shape is shared freely and never modified.
type Type struct {
	DType DType
	Shape []int
}

// Of returns the type with these elements and dimensions.
func Of(dtype DType, shape ...int) Type { return Type{dtype, shape} }

// Rank is the number of axes.
func (t Type) Rank() int { return len(t.Shape) }

// Len is the number of elements.
func (t Type) Len() int { return Count(t.Shape) }

// Bytes is the size of an array of this type.
func (t Type) Bytes() int { return t.Len() * t.DType.Size() }

// Equal reports whether the two types are the same.
func (t Type) Equal(u Type) bool { return t.DType == u.DType && slices.Equal(t.Shape, u.Shape) }

// String spells the type as in float32[2,3].
func (t Type) String() string {
	return t.DType.String() + strings.ReplaceAll(fmt.Sprint(t.Shape), " ", ",")
}

// Check reports a negative dimension, or a rank or size past the limits.
func (t Type) Check() *fault.Error {
	if t.Rank() > MaxRank {
		return fault.New(fault.ErrLimit, "rank %d is above the limit of %d", t.Rank(), MaxRank)
	}
	size := max(t.DType.Size(), 1)
	for _, dim := range t.Shape {
		if dim < 0 {
			return fault.New(fault.ErrInvalid, "%v has a negative dimension", t)
		}
		if dim > MaxBytes/size {
			return fault.New(fault.ErrLimit, "%v is larger than the limit of %d bytes", t, MaxBytes)
		}
		size *= max(dim, 1)
	}
	return nil
}

// Count is the number of elements in a shape.
func Count(shape []int) int {
	count := 1
	for _, dim := range shape {
		count *= dim
	}
	return count
}

// Strides gives the distance, in elements, between neighbours along each axis.
func Strides(shape []int) []int {
	strides := make([]int, len(shape))
	for axis, stride := len(shape)-1, 1; axis >= 0; axis-- {
		strides[axis] = stride
		stride *= shape[axis]
	}
	return strides
}

// Array is a dense row-major array, in the machine's byte order.
type Array struct {
	Type
	Data []byte
	// Strings takes the place of Data in an array of strings that is spelled out.
	Strings []string
}

// Element lists the Go types that are also element types.
type Element interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 |
		float32 | float64 | complex64 | complex128
}

// Alignment is the size of a cache line, to which Alloc aligns.
const Alignment = memory.Alignment

// Alloc returns size zeroed bytes, aligned to a cache line if they fill one. It raises
// a fault if they could never fit in memory.
func Alloc(size int) []byte { return memory.Alloc(checked(size)) }

func checked(size int) int {
	if err := memory.Check(size); err != nil {
		fault.Raise(fault.ErrLimit, "%v", err)
	}
	return size
}

// Uncleared returns an array for a program to fill. Until then its elements may be anything.
func Uncleared(t Type) *Array {
	return &Array{Type: t, Data: memory.AllocUncleared(checked(t.Bytes()))}
}

// New returns an array of zeros.
func New(t Type) *Array { return &Array{Type: t, Data: Alloc(t.Bytes())} }

// From returns an array that shares data, whose length must fit the shape.
func From[T Element](data []T, shape ...int) *Array {
	return &Array{Type: Type{DTypeOf[T](), shape}, Data: bytesOf(data)}
}

// Clone returns a copy that shares no elements with a.
func (a *Array) Clone() *Array {
	if a.Strings != nil {
		return FromStrings(slices.Clone(a.Strings), a.Shape...)
	}
	clone := New(a.Type)
	copy(clone.Data, a.Data)
	return clone
}

// View reinterprets a's bytes as a slice of T.
func View[T Element](a *Array) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(a.Data))), len(a.Data)/int(unsafe.Sizeof(zero)))
}

func bytesOf[T Element](data []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*int(unsafe.Sizeof(zero)))
}

// DTypeOf is the element type that T stands for.
func DTypeOf[T Element]() DType {
	var zero T
	switch any(zero).(type) {
	case bool:
		return Bool
	case int8:
		return Int8
	case int16:
		return Int16
	case int32:
		return Int32
	case int64:
		return Int64
	case uint8:
		return Uint8
	case uint16:
		return Uint16
	case uint32:
		return Uint32
	case uint64:
		return Uint64
	case float32:
		return Float32
	case float64:
		return Float64
	case complex64:
		return Complex64
	default:
		return Complex128
	}
}
