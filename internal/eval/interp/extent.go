package interp

import (
	"math"

	"github.com/weft/weft/internal/base/array"
)

// garbage returns an array of undefined elements. They are conspicuous, so
// that a test notices a program that depends on them.
func garbage(t array.Type) *array.Array {
	element := array.New(array.Of(t.DType))
	switch {
	case t.DType.Is(array.Inexact):
		element.SetComplex(0, complex(math.NaN(), math.NaN()))
	case t.DType == array.Bool:
		element.SetBits(0, 1)
	default:
		element.SetBits(0, 0x5a5a5a5a5a5a5a5a)
	}
	return broadcast(element, t.Shape, nil)
}

// extent overwrites x past a length. The operands are that length and perhaps a fill.
func extent(axis int, x *array.Array, operands []*array.Array) slot {
	result := slot{Array: x, owned: true}
	length := clampedIndex(operands[0], 0, x.Shape[axis])
	excess := x.Shape[axis] - length
	fill := garbage(array.Of(x.DType))
	if len(operands) > 1 {
		fill = operands[1]
	} else if axis == 0 {
		result.undefinedRows = excess
	}
	tail := viewOf(x)
	tail.narrow(axis, length, excess, 1)
	tail.assign(broadcastView(fill, tail.shape, nil))
	return result
}

func compact(mask, length *array.Array) []*array.Array {
	positions := garbage(array.Type{DType: array.Int32, Shape: mask.Shape})
	count := 0
	for i, set := range mask.Data[:clampedIndex(length, 0, mask.Len())] {
		if set != 0 {
			positions.SetBits(count, uint64(i))
			count++
		}
	}
	return []*array.Array{positions, array.ScalarBits(array.Int32, uint64(count))}
}

// liveBox returns the part of x that lengths select, and the same elements at the front of a vector.
func liveBox(x, vector *array.Array, lengths []*array.Array) (padded, dense view) {
	padded = viewOf(x)
	for axis, length := range lengths {
		padded.shape[axis] = clampedIndex(length, 0, x.Shape[axis])
	}
	return padded, view{vector, 0, padded.shape, array.Strides(padded.shape)}
}

func unpad(t array.Type, x *array.Array, lengths []*array.Array) *array.Array {
	result := garbage(t)
	padded, dense := liveBox(x, result, lengths)
	dense.assign(padded)
	return result
}

func repad(t array.Type, vector *array.Array, lengths []*array.Array) *array.Array {
	result := garbage(t)
	if padded, dense := liveBox(result, vector, lengths); array.Count(dense.shape) <= vector.Len() {
		padded.assign(dense)
	}
	return result
}
