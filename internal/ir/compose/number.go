package compose

import (
	"math"
	"reflect"

	"github.com/weft/weft/internal/base/array"
)

// Number converts a Go number or bool to a scalar. A float may be rounded; any other loss is a fault.
func Number(x any, dtype array.DType) *array.Array {
	a := array.New(array.Of(dtype))
	var fits bool
	switch v := reflect.ValueOf(x); {
	case v.Kind() == reflect.Bool:
		fits = dtype == array.Bool
		if v.Bool() {
			a.SetFloat(0, 1)
		}
	case v.CanInt() && dtype.Is(array.Integer):
		least, most := dtype.Limits()
		a.SetBits(0, uint64(v.Int()))
		fits = v.Int() >= least && (v.Int() < 0 || uint64(v.Int()) <= most)
	case v.CanUint() && dtype.Is(array.Integer):
		_, most := dtype.Limits()
		a.SetBits(0, v.Uint())
		fits = v.Uint() <= most
	case v.CanInt():
		fits = setReal(a, float64(v.Int()))
	case v.CanUint():
		fits = setReal(a, float64(v.Uint()))
	case v.CanFloat():
		fits = setReal(a, v.Float())
	case v.CanComplex():
		a.SetComplex(0, v.Complex())
		fits = dtype.Is(array.Complex)
	default:
		fail("an operand must be a Tensor, a Go number or a bool, not %T", x)
	}
	if !fits {
		fail("the Go value %v does not fit %v: convert the tensor with Cast", x, dtype)
	}
	return a
}

func setReal(a *array.Array, x float64) (fits bool) {
	a.SetFloat(0, x)
	if a.DType.Is(array.Inexact) {
		return math.IsInf(x, 0) || !math.IsInf(a.Float(0), 0)
	}
	if a.DType == array.String { // Zero is the handle of the empty string.
		return x == 0
	}
	_, most := a.DType.Limits()
	return a.DType != array.Bool && a.Float(0) == x && x < float64(most)+1
}
