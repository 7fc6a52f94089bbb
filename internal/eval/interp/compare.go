package interp

import (
	"cmp"
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func compare(c ir.Comparison, dtype array.DType) kernel {
	switch {
	case dtype.Is(array.Complex):
		return eachElement(func(out *array.Array, args elementwiseArgs, i int) {
			out.Data[i] = bit(relateComplex(c.Direction, args[0].Complex(i), args[1].Complex(i)))
		})
	case dtype == array.Int32:
		return compareAs[int32](c.Direction)
	case dtype == array.Float32 && !c.TotalOrder:
		return compareAs[float32](c.Direction)
	case dtype.Is(array.Float) && !c.TotalOrder:
		return eachElement(func(out *array.Array, args elementwiseArgs, i int) {
			out.Data[i] = bit(relate(c.Direction, args[0].Float(i), args[1].Float(i)))
		})
	default:
		key := orderKey(dtype)
		return eachElement(func(out *array.Array, args elementwiseArgs, i int) {
			out.Data[i] = bit(relate(c.Direction, key(args[0], i), key(args[1], i)))
		})
	}
}

func compareAs[T number](direction ir.Direction) kernel {
	return func(out *array.Array, args elementwiseArgs) {
		ys := array.View[T](args[1])
		for i, x := range array.View[T](args[0]) {
			out.Data[i] = bit(relate(direction, x, ys[i]))
		}
	}
}

func relate[T cmp.Ordered](direction ir.Direction, x, y T) bool {
	switch direction {
	case ir.EQ:
		return x == y
	case ir.NE:
		return x != y
	case ir.LT:
		return x < y
	case ir.LE:
		return x <= y
	case ir.GT:
		return x > y
	default:
		return x >= y
	}
}

// relateComplex orders by the real part, and then by the imaginary part.
func relateComplex(direction ir.Direction, x, y complex128) bool {
	if real(x) == real(y) {
		return relate(direction, imag(x), imag(y))
	}
	return relate(direction, real(x), real(y))
}

// orderKey returns a function that maps real elements to integers in the same
// order, which for floats is the total order.
func orderKey(dtype array.DType) func(x *array.Array, i int) int64 {
	switch {
	case dtype.Is(array.Float):
		sign := signBit(dtype)
		return func(x *array.Array, i int) int64 {
			bits := x.Bits(i)
			if bits&sign != 0 {
				return -1 - int64(bits&^sign)
			}
			return int64(bits)
		}
	case dtype == array.Uint64:
		return func(x *array.Array, i int) int64 { return x.Int(i) ^ math.MinInt64 }
	default:
		return (*array.Array).Int
	}
}

func signBit(dtype array.DType) uint64 { return 1 << (8*dtype.Size() - 1) }
