package elementwise

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/kernel/kir"
	"github.com/weft/weft/internal/kernel/kir/expr"
)

func convert(from, to array.DType, x value) value {
	t := TypeOf(to)
	switch {
	case from == to:
		return x
	case to == array.Bool:
		return x.Ne(0)
	case from == array.Bool:
		return x.Select(1, expr.Of(x.B, x.B.Const(t, 0)))
	case from.Is(array.Float) && to.Is(array.Float):
		return floatToFloat(to, x)
	case from.Is(array.Float):
		return floatToInt(to, x)
	case to.Is(array.Float):
		return intToFloat(from, to, x)
	case from.Is(array.Unsigned) && t == kir.I64:
		return x.Cast(kir.ZeroExtend, t)
	}
	return wrap(to, x.Convert(t))
}

func bitcast(from, to array.DType, x value) value {
	switch {
	case from == to:
		return x
	case from.Size() != to.Size():
		return value{}
	case to == array.Bool, from == array.Bool:
		return convert(from, to, x)
	case to.Is(array.Float):
		return fromBits(to, bitsOf(from, x))
	}
	return wrap(to, bitsOf(from, x))
}

// bitsOf is the element in memory, as an integer.
func bitsOf(d array.DType, x value) value { return encode(d, x).Bits() }

// fromBits is the float of dtype d in x's low bits.
func fromBits(d array.DType, x value) value { return decode(d, x).AsFloat() }

// round rounds the result of an op, in d's register type, to d.
func round(d array.DType, x value) value {
	switch d {
	case array.Float16:
		return decode(d, encode(d, x))
	case array.BFloat16:
		const quiet, kept uint64 = 0x00400000, 0xffff0000
		return x.IsNaN().Select(x.Bits().Or(quiet), nudgeToEven(x.Bits(), 16)).And(kept).AsFloat()
	}
	return x
}

// nudgeToEven adds to x so that clearing its low bits rounds it to nearest even.
func nudgeToEven(x value, low int) value {
	return x.Add(x.ShrU(low).And(1)).Add(uint64(1)<<(low-1) - 1)
}

// roundToOdd clears x's low bits, and sets the next if any was set. A later
// rounding that drops two more bits then gives what it would have given for x.
func roundToOdd(x value, low int) value {
	mask := uint64(1)<<low - 1
	return x.Or(x.And(mask).Add(mask)).And(^mask)
}

func floatToFloat(to array.DType, x value) value {
	if to.IsHalf() && x.Type() == kir.F64 {
		x = roundToOdd(x.Bits(), 40).AsFloat() // 13 bits, which a float32 holds even where bfloat16 is subnormal
	}
	return round(to, x.Convert(TypeOf(to)))
}

// floatToInt truncates and saturates, and gives 0 for NaN.
func floatToInt(to array.DType, x value) value {
	if code := quantize(to, x); code.Node != nil {
		return code
	}
	t, half := TypeOf(to), math.Ldexp(1, width(to)-1)
	least, most := to.Limits()
	if to.Is(array.Signed) {
		x = x.Eq(x).Select(x, 0)
	}
	x = x.Binary(kir.Max, least)
	switch {
	case to.Size() < 4, to == array.Int32 && x.Type() == kir.F64:
		return x.AtMost(float64(most)).Convert(t)
	case to.Is(array.Signed):
		return x.Lt(half).Select(x.Convert(t), most)
	}
	lower := x.Lt(half)
	rest := lower.Select(x, x.Sub(half)).Convert(t)
	return x.Lt(2*half).Select(lower.Select(rest, rest.Xor(rest.SignBit())), most)
}

// intToFloat rounds once.
func intToFloat(from, to array.DType, x value) value {
	if f := dequantize(x); f.Node != nil && to == array.Float32 && (from.Size() < 4 || from == array.Int32) {
		return f
	}
	if from.Size() >= 4 && fits(x, 0, math.MaxInt32) || from == array.Int64 && fits(x, math.MinInt32, math.MaxInt32) {
		from, x = array.Int32, x.Convert(kir.I32)
	}
	switch {
	case to == array.Float64:
		return intToFloat64(from, x)
	case from.Size() == 8:
		exact := x.ShrU(53).Eq(0)
		if from.Is(array.Signed) {
			exact = x.Add(int64(1) << 53).ShrU(54).Eq(0)
		}
		return floatToFloat(to, intToFloat64(from, exact.Select(x, roundToOdd(x, 11))))
	case from.Size() == 4 && to == array.BFloat16:
		return floatToFloat(to, intToFloat64(from, x))
	case from == array.Uint32:
		return round(to, x.ShrU(16).Convert(kir.F32).FMA(0x1p16, x.And(0xffff).Convert(kir.F32)))
	}
	return round(to, x.Convert(kir.F32))
}

func intToFloat64(from array.DType, x value) value {
	switch {
	case from.Size() == 8:
		// Each half of x becomes the mantissa of a float, and their offsets cancel exactly.
		highBits, offset := math.Float64bits(0x1p84), 0x1p84+0x1p52
		if from.Is(array.Signed) {
			highBits, offset = highBits|1<<31, offset+0x1p63
		}
		low := x.And(uint64(math.MaxUint32)).Or(math.Float64bits(0x1p52)).AsFloat()
		return x.ShrU(32).Xor(highBits).AsFloat().Sub(offset).Add(low)
	case from == array.Uint32 && !nonNegative(x):
		return x.Xor(x.SignBit()).Convert(kir.F64).Add(0x1p31)
	}
	return x.Convert(kir.F64)
}
