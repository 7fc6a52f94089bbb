package main

import (
	"fmt"
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/model"
)

// narrows reports whether data of one dtype is converted for a port of another:
// NumPy's 64-bit defaults within their family, and float32 for the bfloat16 that NumPy lacks.
func narrows(from, to array.DType) bool {
	switch from {
	case array.Int64, array.Uint64:
		return to.Is(array.Integer) && to.Size() < from.Size()
	case array.Float64:
		return to.Is(array.Float) && to != from
	case array.Float32:
		return to == array.BFloat16
	case array.Complex128:
		return to == array.Complex64
	default:
		return false
	}
}

// convert gives array i the port's dtype, and notes that.
func (in *inputs) convert(i int, port model.Port) error {
	from := in.arrays[i]
	to := array.New(array.Of(port.DType, from.Shape...))
	note := fmt.Sprintf("input %q was converted from %v to %v", port.Name, from.DType, to.DType)
	if to.DType.Is(array.Integer) {
		for k := range from.Len() {
			to.SetBits(k, from.Bits(k))
			if to.Float(k) != from.Float(k) { // exact: any value that fits is below 2³²
				return fmt.Errorf("input %q is %v, and its element %s does not fit the model's %v", port.Name, from.DType, formatElement(from, k), to.DType)
			}
		}
	} else {
		overflows := 0
		for k := range from.Len() {
			to.SetComplex(k, from.Complex(k))
			if infiniteParts(to.Complex(k)) > infiniteParts(from.Complex(k)) {
				overflows++
			}
		}
		if overflows > 0 {
			note += fmt.Sprintf("; %d of its elements overflowed to infinity", overflows)
		}
	}
	in.arrays[i], in.notes = to, append(in.notes, note)
	return nil
}

func infiniteParts(z complex128) (count int) {
	for _, part := range [...]float64{real(z), imag(z)} {
		if math.IsInf(part, 0) {
			count++
		}
	}
	return count
}
