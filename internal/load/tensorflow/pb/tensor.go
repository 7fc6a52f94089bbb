package pb

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// Decode gives the tensor's type and its stored elements, which share its memory where they can.
// If all are stored, stored has type t. Otherwise it is a vector of at least one, and
// the last stands for the rest: so a small file never makes a large array here.
func (x *Tensor) Decode() (t array.Type, stored *array.Array) {
	t = TypeOf(x.GetDtype(), x.GetTensorShape())
	if t.DType == array.String {
		return t, x.strings(t)
	}
	data := x.GetTensorContent()
	if len(data) == 0 {
		data = x.listed(t.DType)
	} else if len(data) != t.Bytes() {
		fault.Raise(fault.ErrInvalid, "a constant of type %v holds %d bytes, not %d", t, len(data), t.Bytes())
	}
	size := t.DType.Size()
	if len(data)%size != 0 || len(data) > max(t.Bytes(), size) {
		fault.Raise(fault.ErrInvalid, "a constant of type %v holds too many values", t)
	}
	switch {
	case t.Len() == 0:
		return t, array.New(t)
	case len(data) == 0:
		data = array.Alloc(size)
	}
	stored = &array.Array{Type: t, Data: data}
	if len(data) < t.Bytes() {
		stored.Type = array.Of(t.DType, len(data)/size)
	}
	if uintptr(unsafe.Pointer(&data[0]))%uintptr(min(size, 8)) != 0 {
		stored = stored.Clone()
	}
	if t.DType == array.Bool && slices.Max(data) > 1 {
		fault.Raise(fault.ErrInvalid, "a constant of type %v holds a value that is neither true nor false", t)
	}
	return t, stored
}

func (x *Tensor) strings(t array.Type) *array.Array {
	listed := x.GetStringVal()
	if len(x.GetTensorContent()) > 0 {
		listed = unpacked(x.GetTensorContent(), t.Len())
	}
	if len(listed) > max(t.Len(), 1) {
		fault.Raise(fault.ErrInvalid, "a constant of type %v holds too many values", t)
	}
	// A short list is filled up at once if that costs little, so that names and keys are known at load.
	const mostAdded = 1 << 16
	if t.Len() > len(listed)+mostAdded {
		t = array.Of(t.DType, max(len(listed), 1))
	}
	stored, last := array.NewSpelled(t), ""
	for i := range stored.Strings {
		if i < len(listed) {
			last = string(listed[i])
		}
		stored.Strings[i] = last
	}
	return stored
}

// unpacked reads n strings that are stored as their lengths, in varints, and then their bytes.
func unpacked(data []byte, n int) (strings [][]byte) {
	var lengths []uint64
	for len(lengths) < n {
		length, size := binary.Uvarint(data)
		if size <= 0 {
			fault.Raise(fault.ErrInvalid, "a constant holds fewer than its %d strings", n)
		}
		lengths, data = append(lengths, length), data[size:]
	}
	for _, length := range lengths {
		if length > uint64(len(data)) {
			fault.Raise(fault.ErrInvalid, "a constant holds fewer bytes than its strings have")
		}
		strings, data = append(strings, data[:length]), data[length:]
	}
	return strings
}

// Dense gives all of the tensor's elements.
func (x *Tensor) Dense() *array.Array {
	t, stored := x.Decode()
	if stored.Len() == t.Len() {
		return stored
	}
	dense := array.NewSpelled(t)
	for i := range t.Len() {
		dense.CopyElement(i, stored, min(i, stored.Len()-1))
	}
	return dense
}

// listed gives the bytes of the list that goes with the type.
func (x *Tensor) listed(dtype array.DType) []byte {
	switch dtype {
	case array.Bool:
		return array.From(x.GetBoolVal()).Data
	case array.Int32:
		return array.From(x.GetIntVal()).Data
	case array.Int64:
		return array.From(x.GetInt64Val()).Data
	case array.Uint32:
		return array.From(x.GetUint32Val()).Data
	case array.Uint64:
		return array.From(x.GetUint64Val()).Data
	case array.Float32:
		return array.From(x.GetFloatVal()).Data
	case array.Float64:
		return array.From(x.GetDoubleVal()).Data
	case array.Complex64:
		return array.From(x.GetScomplexVal()).Data
	case array.Complex128:
		return array.From(x.GetDcomplexVal()).Data
	case array.Float16, array.BFloat16:
		return narrowed(x.GetHalfVal(), dtype)
	default:
		return narrowed(x.GetIntVal(), dtype)
	}
}

func narrowed(values []int32, dtype array.DType) []byte {
	a := array.New(array.Of(dtype, len(values)))
	for i, value := range values {
		a.SetBits(i, uint64(value))
	}
	return a.Data
}
