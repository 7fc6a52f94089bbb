package format

import (
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weft/weft/internal/base/array"
)

// Element is ONNX's number for an element type.
type Element int64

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

var elements = map[Element]struct {
	name   string
	dtype  array.DType
	list   list
	packed int // the bits of an integer that is narrower than a byte
}{
	1:  {dtype: array.Float32, list: floats},
	2:  {dtype: array.Uint8, list: int32s},
	3:  {dtype: array.Int8, list: int32s},
	4:  {dtype: array.Uint16, list: int32s},
	5:  {dtype: array.Int16, list: int32s},
	6:  {dtype: array.Int32, list: int32s},
	7:  {dtype: array.Int64, list: int64s},
	8:  {name: "string"},
	9:  {dtype: array.Bool, list: int32s},
	10: {dtype: array.Float16, list: int32s},
	11: {dtype: array.Float64, list: doubles},
	12: {dtype: array.Uint32, list: uint64s},
	13: {dtype: array.Uint64, list: uint64s},
	14: {dtype: array.Complex64, list: floats},
	15: {dtype: array.Complex128, list: doubles},
	16: {dtype: array.BFloat16, list: int32s},
	17: {name: "float8e4m3fn"},
	18: {name: "float8e4m3fnuz"},
	19: {name: "float8e5m2"},
	20: {name: "float8e5m2fnuz"},
	21: {name: "uint4", dtype: array.Uint8, list: int32s, packed: 4},
	22: {name: "int4", dtype: array.Int8, list: int32s, packed: 4},
	23: {name: "float4e2m1"},
	24: {name: "float8e8m0"},
	25: {name: "uint2", dtype: array.Uint8, list: int32s, packed: 2},
	26: {name: "int2", dtype: array.Int8, list: int32s, packed: 2},
}

// DType returns weft's type for e, if it has one.
func (e Element) DType() (array.DType, bool) {
	known := elements[e]
	return known.dtype, known.dtype != 0 && known.packed == 0
}

// Packed reports whether e is an integer narrower than a byte. Such a tensor is read as bytes.
func (e Element) Packed() bool { return elements[e].packed > 0 }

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
