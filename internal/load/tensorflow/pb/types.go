package pb

import (
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// refOffset is added to a type to make that of a reference variable.
const refOffset = DataType_DT_FLOAT_REF - DataType_DT_FLOAT

var dtypes = map[DataType]array.DType{
	DataType_DT_BOOL: array.Bool, DataType_DT_STRING: array.String,
	DataType_DT_INT8: array.Int8, DataType_DT_INT16: array.Int16, DataType_DT_INT32: array.Int32, DataType_DT_INT64: array.Int64,
	DataType_DT_UINT8: array.Uint8, DataType_DT_UINT16: array.Uint16, DataType_DT_UINT32: array.Uint32, DataType_DT_UINT64: array.Uint64,
	DataType_DT_HALF: array.Float16, DataType_DT_BFLOAT16: array.BFloat16, DataType_DT_FLOAT: array.Float32, DataType_DT_DOUBLE: array.Float64,
	DataType_DT_COMPLEX64: array.Complex64, DataType_DT_COMPLEX128: array.Complex128,
}

// DataTypeOf undoes DataType.DType.
func DataTypeOf(dtype array.DType) DataType {
	for x, own := range dtypes {
		if own == dtype {
			return x
		}
	}
	return DataType_DT_INVALID
}

// Base is the type that a reference refers to, and any other type itself.
func (x DataType) Base() DataType {
	if x > refOffset {
		return x - refOffset
	}
	return x
}

// Supported reports whether weft has tensors of this type.
func (x DataType) Supported() bool { return dtypes[x.Base()] != 0 }

// DType is weft's element type for x. It raises a fault if there is none.
func (x DataType) DType() array.DType {
	if x == DataType_DT_INVALID {
		fault.Raise(fault.ErrInvalid, "an element type is missing")
	}
	if !x.Supported() {
		fault.Raise(fault.ErrUnsupported, "tensors of type %s are not supported", x.Name())
	}
	return dtypes[x.Base()]
}

// Name spells the type as in "string".
func (x DataType) Name() string { return strings.ToLower(strings.TrimPrefix(x.Base().String(), "DT_")) }

// Dims lists the dimensions, with -1 for one that is unknown. An absent Shape is a scalar's.
func (x *Shape) Dims() (dims []int, rankKnown bool) {
	if x.GetUnknownRank() {
		return nil, false
	}
	if len(x.GetDim()) > array.MaxRank {
		fault.Raise(fault.ErrLimit, "rank %d is above the limit of %d", len(x.GetDim()), array.MaxRank)
	}
	dims = make([]int, len(x.GetDim()))
	for i, dim := range x.GetDim() {
		if dim.GetSize() > array.MaxBytes {
			fault.Raise(fault.ErrLimit, "a dimension of %d is above the limit", dim.GetSize())
		}
		dims[i] = int(max(dim.GetSize(), -1))
	}
	return dims, true
}

// TypeOf is the type of stored data, whose shape must be known in full.
func TypeOf(dtype DataType, shape *Shape) array.Type {
	dims, rankKnown := shape.Dims()
	if !rankKnown {
		fault.Raise(fault.ErrInvalid, "a stored tensor has no shape")
	}
	t := array.Of(dtype.DType(), dims...)
	if err := t.Check(); err != nil {
		panic(err)
	}
	return t
}
