package syntax

import (
	"encoding/binary"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// Dense is a constant tensor.
type Dense struct {
	Type *Type
	// Data has the whole shape or, for a splat, rank 0. It is nil if Type is
	// Foreign, or if the file does not hold the elements.
	Data *array.Array
	// Missing says why the file does not hold the elements.
	Missing string
}

// Elided is the Missing of a constant that MLIR's printer left out.
const Elided = "its elements were elided when the program was printed; print it again with all constants, or save it as bytecode"

// SetRaw takes the elements from MLIR's raw form: little-endian, with one element
// for a splat, and with a bit or a byte for each boolean. It does not keep raw.
func (d *Dense) SetRaw(raw []byte) {
	if d.Type.Kind == Foreign {
		return
	}
	if !d.Type.Static() {
		fault.Raise(fault.ErrInvalid, "a constant cannot have the type %v", d.Type)
	}
	t := d.Type.Array()
	switch {
	case len(raw) == t.Bytes():
	case t.DType == array.Bool && len(raw) == (t.Len()+7)/8:
		d.Data = array.New(t)
		for i := range d.Data.Data {
			d.Data.Data[i] = raw[i/8] >> (i % 8) & 1
		}
		return
	case len(raw) == t.DType.Size():
		t.Shape = nil
	default:
		fault.Raise(fault.ErrInvalid, "a constant of type %v cannot have %d bytes", d.Type, len(raw))
	}
	d.Data = array.New(t)
	copy(d.Data.Data, raw)
	SwapIfBigEndian(d.Data)
	if t.DType == array.Bool {
		for i, x := range d.Data.Data {
			d.Data.Data[i] = min(x, 1)
		}
	}
}

// BigEndian tells whether this machine's byte order is not MLIR's.
var BigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// SwapIfBigEndian converts a's elements between MLIR's byte order and the machine's.
func SwapIfBigEndian(a *array.Array) {
	if BigEndian {
		for number := range slices.Chunk(a.Data, a.DType.Real().Size()) {
			slices.Reverse(number)
		}
	}
}
