package array

// DType is an element type.
type DType uint8

// The element types. The zero DType is invalid.
const (
	Bool DType = iota + 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float16
	BFloat16
	Float32
	Float64
	Complex64
	Complex128
	String
)

// Class is a set of families of element types.
type Class uint8

// The families, and their usual unions.
const (
	Boolean Class = 1 << iota
	Signed
	Unsigned
	Float
	Complex
	Text

	Integer = Signed | Unsigned
	Inexact = Float | Complex
	Number  = Integer | Inexact
	Any     = Boolean | Number // all that a program computes with; it only moves strings
)

var dtypes = [...]struct {
	name  string
	size  int
	class Class
}{
	0:          {name: "invalid"},
	Bool:       {"bool", 1, Boolean},
	Int8:       {"int8", 1, Signed},
	Int16:      {"int16", 2, Signed},
	Int32:      {"int32", 4, Signed},
	Int64:      {"int64", 8, Signed},
	Uint8:      {"uint8", 1, Unsigned},
	Uint16:     {"uint16", 2, Unsigned},
	Uint32:     {"uint32", 4, Unsigned},
	Uint64:     {"uint64", 8, Unsigned},
	Float16:    {"float16", 2, Float},
	BFloat16:   {"bfloat16", 2, Float},
	Float32:    {"float32", 4, Float},
	Float64:    {"float64", 8, Float},
	Complex64:  {"complex64", 8, Complex},
	Complex128: {"complex128", 16, Complex},
	String:     {"string", 4, Text},
}

// DTypes lists the element types of a class, in the order of their declaration.
func DTypes(class Class) []DType {
	var all []DType
	for d := Bool; d <= String; d++ {
		if d.Is(class) {
			all = append(all, d)
		}
	}
	return all
}

func (d DType) String() string { return dtypes[d].name }

// Size is the number of bytes in an element. A Bool is one byte, 0 or 1. The size of a String is that of its handle.
func (d DType) Size() int { return dtypes[d].size }

// Is reports whether d belongs to the class.
func (d DType) Is(class Class) bool { return dtypes[d].class&class != 0 }

// IsHalf reports whether d is one of the two 16-bit floats.
func (d DType) IsHalf() bool { return d == Float16 || d == BFloat16 }

// Complex is the least complex type that holds a float or a complex type.
func (d DType) Complex() DType {
	if d.Real() == Float64 {
		return Complex128
	}
	return Complex64
}

// Real is the type of a complex type's parts, and any other type itself.
func (d DType) Real() DType {
	switch d {
	case Complex64:
		return Float32
	case Complex128:
		return Float64
	default:
		return d
	}
}
