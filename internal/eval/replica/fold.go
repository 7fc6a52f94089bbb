package replica

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// blockBytes of a sum stay in the first cache while all terms are added and it is handed out.
const blockBytes = 8 << 10

// fold combines the n terms into out, from left to right. They may be longer than out.
func fold(monoid ir.Kind, dtype array.DType, out []byte, n int, term func(j int) []byte) {
	if n == 1 {
		copy(out, term(0))
	}
	for j, sum := 1, term(0); j < n; j, sum = j+1, out {
		combine(monoid, dtype.Real(), out, sum[:len(out)], term(j)[:len(out)])
	}
}

func combine(monoid ir.Kind, dtype array.DType, out, x, y []byte) {
	if dtype == array.Bool && monoid == ir.Add {
		monoid = ir.Or
	}
	switch monoid {
	case ir.And, ir.Or, ir.Xor:
		combineBits(monoid, out, x, y)
		return
	}
	switch dtype {
	case array.Float32:
		combineAs[float32](monoid, out, x, y)
	case array.Float64:
		combineAs[float64](monoid, out, x, y)
	case array.Int8:
		combineAs[int8](monoid, out, x, y)
	case array.Int16:
		combineAs[int16](monoid, out, x, y)
	case array.Int32:
		combineAs[int32](monoid, out, x, y)
	case array.Int64:
		combineAs[int64](monoid, out, x, y)
	case array.Bool, array.Uint8:
		combineAs[uint8](monoid, out, x, y)
	case array.Uint16:
		combineAs[uint16](monoid, out, x, y)
	case array.Uint32:
		combineAs[uint32](monoid, out, x, y)
	case array.Uint64:
		combineAs[uint64](monoid, out, x, y)
	default:
		t := array.Type{DType: dtype}
		combineHalves(monoid, &array.Array{Type: t, Data: out}, &array.Array{Type: t, Data: x}, &array.Array{Type: t, Data: y})
	}
}

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func view[T number](data []byte) []T { return array.View[T](&array.Array{Data: data}) }

func combineAs[T number](monoid ir.Kind, outBytes, xBytes, yBytes []byte) {
	out, x, y := view[T](outBytes), view[T](xBytes), view[T](yBytes)
	for ; monoid == ir.Add && len(out) >= 8; out, x, y = out[8:], x[8:], y[8:] {
		z, a, b := (*[8]T)(out), (*[8]T)(x), (*[8]T)(y)
		z[0], z[1], z[2], z[3] = a[0]+b[0], a[1]+b[1], a[2]+b[2], a[3]+b[3]
		z[4], z[5], z[6], z[7] = a[4]+b[4], a[5]+b[5], a[6]+b[6], a[7]+b[7]
	}
	for i := range out {
		out[i] = apply(monoid, x[i], y[i])
	}
}

func apply[T number](monoid ir.Kind, x, y T) T {
	switch monoid {
	case ir.Add:
		return x + y
	case ir.Mul:
		return x * y
	case ir.Max:
		return max(x, y)
	default:
		return min(x, y)
	}
}

func combineHalves(monoid ir.Kind, out, x, y *array.Array) {
	for i := range len(out.Data) / 2 {
		out.SetFloat(i, apply(monoid, x.Float(i), y.Float(i)))
	}
}

func combineBits(monoid ir.Kind, out, x, y []byte) {
	for i := range out {
		switch monoid {
		case ir.And:
			out[i] = x[i] & y[i]
		case ir.Or:
			out[i] = x[i] | y[i]
		default:
			out[i] = x[i] ^ y[i]
		}
	}
}
