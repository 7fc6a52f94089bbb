package format

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weft/weft/internal/base/array"
)

// Element is ONNX's number for an element type.
type Element int64

// Float is float32.
const Float Element = 1

// list is a field of a tensor that holds its elements as numbers.
type list struct {
	number   protowire.Number
	encoding protowire.Type
}

var (
	floats  = list{4, protowire.Fixed32Type}
	int32s  = list{5, protowire.VarintType}
	int64s  = list{7, protowire.VarintType}
	doubles = list{10, protowire.Fixed64Type}
	uint64s = list{11, protowire.VarintType}
)

// Float8 is the layout of an 8-bit float, whose exponent has the bits between the sign and the mantissa.
type Float8 struct {
	Mantissa, Bias int
	// Infinite says that the greatest exponent is for infinities and NaNs, as in IEEE 754.
	Infinite bool
	// UnsignedZero says that the only NaN has the place of -0. If neither is set, a NaN has all its bits but the sign set.
	UnsignedZero bool
}

var elements = map[Element]struct {
	name   string
	dtype  array.DType
	list   list
	packed int    // the bits of an integer that is narrower than a byte
	signed bool   // of such an integer
	float8 Float8 // the zero value for other types
}{
	1:  {dtype: array.Float32, list: floats},
	2:  {dtype: array.Uint8, list: int32s},
	3:  {dtype: array.Int8, list: int32s},
	4:  {dtype: array.Uint16, list: int32s},
	5:  {dtype: array.Int16, list: int32s},
	6:  {dtype: array.Int32, list: int32s},
	7:  {dtype: array.Int64, list: int64s},
	8:  {dtype: array.String},
	9:  {dtype: array.Bool, list: int32s},
	10: {dtype: array.Float16, list: int32s},
	11: {dtype: array.Float64, list: doubles},
	12: {dtype: array.Uint32, list: uint64s},
	13: {dtype: array.Uint64, list: uint64s},
	14: {dtype: array.Complex64, list: floats},
	15: {dtype: array.Complex128, list: doubles},
	16: {dtype: array.BFloat16, list: int32s},
	17: {name: "float8e4m3fn", dtype: array.Uint8, list: int32s, float8: Float8{Mantissa: 3, Bias: 7}},
	18: {name: "float8e4m3fnuz", dtype: array.Uint8, list: int32s, float8: Float8{Mantissa: 3, Bias: 8, UnsignedZero: true}},
	19: {name: "float8e5m2", dtype: array.Uint8, list: int32s, float8: Float8{Mantissa: 2, Bias: 15, Infinite: true}},
	20: {name: "float8e5m2fnuz", dtype: array.Uint8, list: int32s, float8: Float8{Mantissa: 2, Bias: 16, UnsignedZero: true}},
	21: {name: "uint4", dtype: array.Uint8, list: int32s, packed: 4},
	22: {name: "int4", dtype: array.Uint8, list: int32s, packed: 4, signed: true},
	23: {name: "float4e2m1"},
	24: {name: "float8e8m0"},
	25: {name: "uint2", dtype: array.Uint8, list: int32s, packed: 2},
	26: {name: "int2", dtype: array.Uint8, list: int32s, packed: 2, signed: true},
}

// DType returns weft's type for e, if it has one.
func (e Element) DType() (array.DType, bool) {
	known := elements[e]
	return known.dtype, known.dtype != 0 && !e.Encoded()
}

// Encoded reports whether weft has no type for e, but keeps a tensor of it as the vector of bytes that the file holds.
func (e Element) Encoded() bool { return elements[e].packed > 0 || elements[e].float8 != Float8{} }

// Packed describes an integer that is narrower than a byte. For any other type, bits is 0.
func (e Element) Packed() (bits int, signed bool) { return elements[e].packed, elements[e].signed }

// Float8 returns the layout of e, if it is an 8-bit float.
func (e Element) Float8() (Float8, bool) { return elements[e].float8, elements[e].float8 != Float8{} }

func (e Element) String() string {
	switch known, found := elements[e]; {
	case !found:
		return fmt.Sprintf("number %d", int64(e))
	case known.name != "":
		return known.name
	default:
		return known.dtype.String()
	}
}
