package weft

import (
	"strconv"

	"github.com/weft/weft/internal/base/array"
)

// DType is the type of a tensor's elements.
type DType uint8

// The element types. Float16 and BFloat16 have no Go type: [Tensor.Cast] converts them.
const (
	Bool       = DType(array.Bool)
	Int8       = DType(array.Int8)
	Int16      = DType(array.Int16)
	Int32      = DType(array.Int32)
	Int64      = DType(array.Int64)
	Uint8      = DType(array.Uint8)
	Uint16     = DType(array.Uint16)
	Uint32     = DType(array.Uint32)
	Uint64     = DType(array.Uint64)
	Float16    = DType(array.Float16)
	BFloat16   = DType(array.BFloat16)
	Float32    = DType(array.Float32)
	Float64    = DType(array.Float64)
	Complex64  = DType(array.Complex64)
	Complex128 = DType(array.Complex128)
	String     = DType(array.String) // see [FromStrings]
)

// Element lists the Go types that a tensor can hold.
type Element interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 |
		float32 | float64 | complex64 | complex128
}

func (d DType) valid() bool { return Bool <= d && d <= String }

// String is the type's name, as in Go.
func (d DType) String() string {
	if !d.valid() {
		return "DType(" + strconv.Itoa(int(d)) + ")"
	}
	return array.DType(d).String()
}

func (d DType) checked() array.DType {
	if !d.valid() {
		invalid("%v is no element type", d)
	}
	if d == String {
		invalid("strings are no numbers: make a tensor of them with FromStrings")
	}
	return array.DType(d)
}
