package kir

import (
	"fmt"
	"math"

	"github.com/weft/weft/internal/base/array"
)

// Compute gives the bits of n's value from the bits of its operands. n is neither a leaf nor a LaneDot.
func (n *Node) Compute(x, y, z uint64) uint64 {
	from := n.Args[0].Type
	switch n.Op {
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case AndNot:
		return x &^ y
	case Select:
		return pick(x != 0, y, z)
	case Neg:
		return x ^ from.signBit()
	case Bitcast, ZeroExtend:
		return x
	case Convert:
		return convert(from, n.Type, x)
	case FromHalf:
		return fromHalf(x)
	case ToHalf:
		return toHalf(x)
	}
	if from.IsFloat() {
		return computeFloat(n.Op, from, x, y, z)
	}
	return computeInt(n.Op, from, x, y) & from.ones()
}

func (t Type) ones() uint64    { return math.MaxUint64 >> (64 - t.Bits()) }
func (t Type) signBit() uint64 { return 1 << (t.Bits() - 1) }

func (t Type) signed(bits uint64) int64 {
	if t == I32 {
		return int64(int32(bits))
	}
	return int64(bits)
}

func (t Type) decode(bits uint64) float64 {
	if t == F32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (t Type) encode(x float64) uint64 {
	if t == F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func pick(cond bool, x, y uint64) uint64 {
	if cond {
		return x
	}
	return y
}

func computeInt(op Op, t Type, x, y uint64) uint64 {
	i, j := t.signed(x), t.signed(y)
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div, DivU:
		if y == 0 { // in a branch that is never taken
			return 0
		}
		return pick(op == Div, uint64(i/j), x/y)
	case MulWide:
		return uint64(uint32(x)) * uint64(uint32(y))
	case Min:
		return uint64(min(i, j))
	case Max:
		return uint64(max(i, j))
	case MinU:
		return min(x, y)
	case MaxU:
		return max(x, y)
	case Shl:
		return x << y
	case ShrU:
		return x >> y
	case ShrS:
		return uint64(i >> y)
	}
	return compare(op, t, i, j)
}

// computeFloat works in float64. That is more than twice as precise as float32,
// so rounding a second time changes the result of no op but FMA.
func computeFloat(op Op, t Type, x, y, z uint64) uint64 {
	f, g := t.decode(x), t.decode(y)
	switch op {
	case Add:
		return t.encode(f + g)
	case Sub:
		return t.encode(f - g)
	case Mul:
		return t.encode(f * g)
	case Div:
		return t.encode(f / g)
	case FMA:
		if t == F32 {
			return t.encode(addToOdd(f*g, t.decode(z)))
		}
		return t.encode(math.FMA(f, g, t.decode(z)))
	case Sqrt:
		return t.encode(math.Sqrt(f))
	case Floor:
		return t.encode(math.Floor(f))
	case Ceil:
		return t.encode(math.Ceil(f))
	case Trunc:
		return t.encode(math.Trunc(f))
	case RoundEven:
		return t.encode(math.RoundToEven(f))
	case Min:
		return pick(f < g, x, y)
	case Max:
		return pick(f > g, x, y)
	}
	return compare(op, t, f, g)
}

func compare[T int64 | float64](op Op, t Type, x, y T) uint64 {
	switch op {
	case Eq:
		return pick(x == y, 1, 0)
	case Ne:
		return pick(x != y, 1, 0)
	case Lt:
		return pick(x < y, 1, 0)
	case Le:
		return pick(x <= y, 1, 0)
	}
	panic(fmt.Sprintf("kir: op %d does not apply to %v", op, t))
}

// addToOdd gives an inexact sum an odd last bit, so that it rounds to a
// narrower type as the exact sum would.
func addToOdd(x, y float64) float64 {
	sum := x + y
	bits := math.Float64bits(sum)
	if bits&1 != 0 || math.IsInf(sum, 0) || math.IsNaN(sum) {
		return sum
	}
	part := sum - x
	lost := (x - (sum - part)) + (y - part)
	if lost == 0 {
		return sum
	}
	return math.Float64frombits(pick((lost > 0) == (sum > 0), bits+1, bits-1))
}

func convert(from, to Type, x uint64) uint64 {
	switch {
	case from.IsFloat() && to.IsFloat():
		return to.encode(from.decode(x))
	case from.IsFloat():
		if f := from.decode(x); math.Abs(f) < float64(to.signBit()) {
			return uint64(int64(f)) & to.ones()
		}
		return to.signBit()
	case to == F32: // Go's own conversion rounds some int64s wrongly on 386
		i := from.signed(x)
		return to.encode(addToOdd(float64(i&^math.MaxUint32), float64(uint32(i))))
	case to == F64:
		return math.Float64bits(float64(from.signed(x)))
	}
	return uint64(from.signed(x)) & to.ones()
}

// fromHalf and toHalf keep a NaN's sign and payload.
func fromHalf(x uint64) uint64 {
	if x&0x7fff > 0x7c00 {
		return x&0x8000<<16 | 0x7f800000 | x&0x3ff<<13
	}
	return F32.encode(array.ScalarBits(array.Float16, x).Float(0))
}

func toHalf(x uint64) uint64 {
	if x&0x7fffffff > 0x7f800000 {
		payload := x >> 13 & 0x3ff
		return x>>16&0x8000 | 0x7c00 | pick(payload != 0, payload, 0x200)
	}
	return array.Scalar(array.Float16, F32.decode(x)).Bits(0)
}
