package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// TypeKind tells the forms of Type apart.
type TypeKind uint8

// The forms.
const (
	Foreign TypeKind = iota // a type that weft cannot compute with
	Element
	Tensor
	Tuple
	Token
	Function
	Unknown // the result of an op whose syntax is unknown
)

// maxParts bounds the size of a tuple type, which aliases could make exponential.
const maxParts = 1 << 14

// Type is an MLIR type. It is never modified.
type Type struct {
	Kind    TypeKind
	DType   array.DType // of an Element or a Tensor
	Shape   []int       // of a Tensor; a dimension may be array.Open
	Parts   []*Type     // of a Tuple, or a Function's parameters
	Results []*Type     // of a Function
	Name    string      // of a Foreign type

	size int // the number of types inside a Tuple, at any depth
}

var elementNames = [...]string{
	array.Bool: "i1", array.Int8: "i8", array.Int16: "i16", array.Int32: "i32", array.Int64: "i64",
	array.Uint8: "ui8", array.Uint16: "ui16", array.Uint32: "ui32", array.Uint64: "ui64",
	array.Float16: "f16", array.BFloat16: "bf16", array.Float32: "f32", array.Float64: "f64",
	array.Complex64: "complex<f32>", array.Complex128: "complex<f64>",
}

// ElementNamed returns the element type that MLIR spells so, or else a Foreign type.
func ElementNamed(name string) *Type {
	switch name {
	case "index":
		name = "i64"
	case "si8", "si16", "si32", "si64":
		name = name[1:]
	}
	if i := slices.Index(elementNames[:], name); i > 0 {
		return &Type{Kind: Element, DType: array.DType(i)}
	}
	return &Type{Name: name}
}

// ComplexOf returns the complex type with such parts.
func ComplexOf(part *Type) *Type { return ElementNamed("complex<" + part.brief() + ">") }

// TensorOf returns a tensor type, which is Foreign if its elements are.
func TensorOf(element *Type, shape []int) *Type {
	if element.Kind != Element {
		return &Type{Name: element.brief()}
	}
	least := array.Type{DType: element.DType, Shape: shape}
	if slices.Contains(shape, array.Open) {
		least.Shape = slices.DeleteFunc(slices.Clone(shape), func(dim int) bool { return dim == array.Open })
	}
	if len(shape) > array.MaxRank {
		fault.Raise(fault.ErrLimit, "rank %d is above the limit of %d", len(shape), array.MaxRank)
	}
	if err := least.Check(); err != nil {
		panic(err)
	}
	return &Type{Kind: Tensor, DType: element.DType, Shape: shape}
}

// TupleOf returns a tuple type, which is Foreign if a part is.
func TupleOf(parts []*Type) *Type {
	tuple := &Type{Kind: Tuple, Parts: parts}
	for _, part := range parts {
		if !part.Supported() {
			return &Type{Name: part.brief()}
		}
		tuple.size += 1 + part.size
		if tuple.size > maxParts {
			fault.Raise(fault.ErrLimit, "a tuple has more than %d parts", maxParts)
		}
	}
	return tuple
}

// Supported reports whether a value may have type t.
func (t *Type) Supported() bool { return t.Kind == Tensor || t.Kind == Tuple || t.Kind == Token }

// Array is a Tensor's element type and shape.
func (t *Type) Array() array.Type { return array.Type{DType: t.DType, Shape: t.Shape} }

// Static reports whether t is a Tensor with no open dimension.
func (t *Type) Static() bool { return t.Kind == Tensor && !slices.Contains(t.Shape, array.Open) }

// AppendLeaves appends the tensors in t, in order.
func (t *Type) AppendLeaves(leaves []array.Type) []array.Type {
	switch t.Kind {
	case Tensor:
		return append(leaves, t.Array())
	case Tuple:
		for _, part := range t.Parts {
			leaves = part.AppendLeaves(leaves)
		}
	}
	return leaves
}

// Leaves lists the tensors in the types of values, in order.
func Leaves(values []*Value) []array.Type {
	leaves := make([]array.Type, 0, len(values))
	for _, v := range values {
		leaves = v.Type.AppendLeaves(leaves)
	}
	return leaves
}

// Equal reports whether two types of values are the same.
func (t *Type) Equal(u *Type) bool {
	return t.Kind == u.Kind && t.Array().Equal(u.Array()) && (t.Kind != Tuple || slices.EqualFunc(t.Parts, u.Parts, (*Type).Equal))
}

func (t *Type) String() string {
	if t.Kind != Tuple {
		return t.brief()
	}
	parts := make([]string, len(t.Parts))
	for i, part := range t.Parts {
		parts[i] = part.String()
	}
	return "tuple<" + strings.Join(parts, ", ") + ">"
}

// brief spells t without the types inside it.
func (t *Type) brief() string {
	switch t.Kind {
	case Element:
		return elementNames[t.DType]
	case Tensor:
		return Spell(t.Array())
	case Tuple:
		return "tuple"
	case Token:
		return "!stablehlo.token"
	case Function:
		return "function"
	default:
		return t.Name
	}
}

// Spell writes a tensor type as MLIR does.
func Spell(t array.Type) string {
	text := []byte("tensor<")
	for _, dim := range t.Shape {
		if dim == array.Open {
			text = append(text, '?')
		} else {
			text = strconv.AppendInt(text, int64(dim), 10)
		}
		text = append(text, 'x')
	}
	return string(text) + elementNames[t.DType] + ">"
}
