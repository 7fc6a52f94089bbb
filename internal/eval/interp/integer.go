package interp

import (
	"math/bits"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The functions here take integers and bools as Array.Int gives them. Only the
// low bits of their results count.

func unaryInteger(kind ir.Kind, dtype array.DType) func(int64) int64 {
	unused := 64 - 8*dtype.Size()
	switch kind {
	case ir.Abs:
		return func(x int64) int64 { return max(x, -x) }
	case ir.Neg:
		return func(x int64) int64 { return -x }
	case ir.Sign:
		return func(x int64) int64 { return min(max(x, -1), 1) }
	case ir.Not:
		if dtype == array.Bool {
			return func(x int64) int64 { return 1 - x }
		}
		return func(x int64) int64 { return ^x }
	case ir.Popcount:
		return func(x int64) int64 { return int64(bits.OnesCount64(uint64(x) << unused)) }
	case ir.LeadingZeros:
		return func(x int64) int64 { return int64(min(bits.LeadingZeros64(uint64(x)<<unused), 64-unused)) }
	default:
		return nil
	}
}

func binaryInteger(kind ir.Kind, dtype array.DType) func(x, y int64) int64 {
	unused := 64 - 8*dtype.Size()
	switch {
	case kind == ir.Add && dtype == array.Bool:
		return anyInteger[ir.Or]
	case kind == ir.ShiftRightLogical:
		return func(x, y int64) int64 { return int64(uint64(x) << unused >> unused >> uint64(y)) }
	case kind == ir.ShiftRightArithmetic:
		return func(x, y int64) int64 { return x << unused >> unused >> uint64(y) }
	case anyInteger[kind] != nil:
		return anyInteger[kind]
	case dtype.Is(array.Signed):
		return signedOrUnsigned[int64](kind)
	default:
		return signedOrUnsigned[uint64](kind)
	}
}

var anyInteger = map[ir.Kind]func(x, y int64) int64{
	ir.Add:       func(x, y int64) int64 { return x + y },
	ir.Sub:       func(x, y int64) int64 { return x - y },
	ir.Mul:       func(x, y int64) int64 { return x * y },
	ir.And:       func(x, y int64) int64 { return x & y },
	ir.Or:        func(x, y int64) int64 { return x | y },
	ir.Xor:       func(x, y int64) int64 { return x ^ y },
	ir.ShiftLeft: func(x, y int64) int64 { return x << uint64(y) },
}

// signedOrUnsigned returns an op that reads its operands as T.
func signedOrUnsigned[T int64 | uint64](kind ir.Kind) func(x, y int64) int64 {
	switch kind {
	case ir.Max:
		return func(x, y int64) int64 { return int64(max(T(x), T(y))) }
	case ir.Min:
		return func(x, y int64) int64 { return int64(min(T(x), T(y))) }
	case ir.Div:
		return func(x, y int64) int64 {
			if y == 0 {
				return -1
			}
			return int64(T(x) / T(y))
		}
	case ir.Rem:
		return func(x, y int64) int64 {
			if y == 0 {
				return x
			}
			return int64(T(x) % T(y))
		}
	case ir.Pow:
		return integerPower[T]
	default:
		return nil
	}
}

// integerPower wraps on overflow. A negative exponent gives 0, unless the base is 1 or -1.
func integerPower[T int64 | uint64](base, exponent int64) int64 {
	if T(exponent) < 0 && base != 1 && base != -1 {
		return 0
	}
	power := int64(1)
	for rest := uint64(exponent); rest != 0; rest, base = rest>>1, base*base {
		if rest&1 != 0 {
			power *= base
		}
	}
	return power
}
