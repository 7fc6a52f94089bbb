package array

import "math"

// Bits returns the bits of element i, zero-extended. It does not apply to Complex128.
func (a *Array) Bits(i int) uint64 {
	switch a.DType.Size() {
	case 1:
		return uint64(a.Data[i])
	case 2:
		return uint64(View[uint16](a)[i])
	case 4:
		return uint64(View[uint32](a)[i])
	default:
		return View[uint64](a)[i]
	}
}

// SetBits stores the low bits as element i. It does not apply to Complex128.
func (a *Array) SetBits(i int, bits uint64) {
	switch a.DType.Size() {
	case 1:
		a.Data[i] = uint8(bits)
	case 2:
		View[uint16](a)[i] = uint16(bits)
	case 4:
		View[uint32](a)[i] = uint32(bits)
	default:
		View[uint64](a)[i] = bits
	}
}

// Int returns element i of a Bool or integer array. A Uint64 of 2⁶³ or more wraps.
func (a *Array) Int(i int) int64 {
	if a.DType.Is(Signed) {
		unused := 64 - 8*a.DType.Size()
		return int64(a.Bits(i)) << unused >> unused
	}
	return int64(a.Bits(i))
}

// Float returns element i as a float64; of a complex element, the real part.
func (a *Array) Float(i int) float64 {
	switch a.DType {
	case Float16:
		return float16Format.decode(View[uint16](a)[i])
	case BFloat16:
		return bfloat16Format.decode(View[uint16](a)[i])
	case Float32:
		return float64(View[float32](a)[i])
	case Float64:
		return View[float64](a)[i]
	case Complex64, Complex128:
		return real(a.Complex(i))
	case Uint64:
		return float64(a.Bits(i))
	default:
		return float64(a.Int(i))
	}
}

// SetFloat stores x as element i. Floats round to nearest even. Integers
// truncate and saturate, and NaN gives 0. A Bool is whether x is not zero.
func (a *Array) SetFloat(i int, x float64) {
	switch a.DType {
	case Float16:
		View[uint16](a)[i] = float16Format.encode(x)
	case BFloat16:
		View[uint16](a)[i] = bfloat16Format.encode(x)
	case Float32:
		View[float32](a)[i] = float32(x)
	case Float64:
		View[float64](a)[i] = x
	case Complex64, Complex128:
		a.SetComplex(i, complex(x, 0))
	case Bool:
		View[bool](a)[i] = x != 0
	default:
		a.SetBits(i, saturate(x, a.DType))
	}
}

func saturate(x float64, d DType) uint64 {
	least, most := d.Limits()
	switch {
	case math.IsNaN(x):
		return 0
	case x <= float64(least):
		return uint64(least)
	case x >= float64(most):
		return most
	case x < 0:
		return uint64(int64(x))
	default:
		return uint64(x)
	}
}

// Limits returns the least and the greatest value of an integer type or Bool.
func (d DType) Limits() (least int64, most uint64) {
	bits := 8 * d.Size()
	switch {
	case d == Bool:
		return 0, 1
	case d.Is(Signed):
		return -1 << (bits - 1), 1<<(bits-1) - 1
	default:
		return 0, math.MaxUint64 >> (64 - bits)
	}
}

// Complex returns element i as a complex128.
func (a *Array) Complex(i int) complex128 {
	switch a.DType {
	case Complex64:
		return complex128(View[complex64](a)[i])
	case Complex128:
		return View[complex128](a)[i]
	default:
		return complex(a.Float(i), 0)
	}
}

// SetComplex stores z as element i; in an array of reals, its real part.
func (a *Array) SetComplex(i int, z complex128) {
	switch a.DType {
	case Complex64:
		View[complex64](a)[i] = complex64(z)
	case Complex128:
		View[complex128](a)[i] = z
	default:
		a.SetFloat(i, real(z))
	}
}

// Scalar returns x, converted as SetFloat does, as an array of rank 0.
func Scalar(dtype DType, x float64) *Array {
	a := New(Of(dtype))
	a.SetFloat(0, x)
	return a
}

// ScalarBits returns the array of rank 0 whose element has the low bits of bits.
func ScalarBits(dtype DType, bits uint64) *Array {
	a := New(Of(dtype))
	a.SetBits(0, bits)
	return a
}
