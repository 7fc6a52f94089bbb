package irtest

import (
	"fmt"
	"math"

	"github.com/weft/weft/internal/base/array"
)

// Compare reports the first difference between two lists of results. Integers,
// Bools and 16-bit floats must be equal. Wider floats may differ by 1024 ε plus
// 4 ε of their size, which is less than any two exact values of Random differ by.
// Zeros of either sign are alike, and so are NaNs.
func Compare(got, want []*array.Array) error {
	if len(got) != len(want) {
		return fmt.Errorf("got %d results, want %d", len(got), len(want))
	}
	for i, w := range want {
		g := got[i]
		if !g.Equal(w.Type) {
			return fmt.Errorf("result %d is %v, want %v", i, g.Type, w.Type)
		}
		first, wrong := 0, 0
		for j := w.Len() - 1; j >= 0; j-- {
			if !alike(g, w, j) {
				first, wrong = j, wrong+1
			}
		}
		if wrong > 0 {
			return fmt.Errorf("result %d, %v: element %d is %v, want %v (%d of %d differ)",
				i, w.Type, first, element(g, first), element(w, first), wrong, w.Len())
		}
	}
	return nil
}

func alike(got, want *array.Array, i int) bool {
	if !want.DType.Is(array.Inexact) {
		return got.Bits(i) == want.Bits(i)
	}
	g, w, eps := got.Complex(i), want.Complex(i), epsilon(want.DType)
	return near(real(g), real(w), eps) && near(imag(g), imag(w), eps)
}

func near(got, want, eps float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) ||
		!math.IsInf(want, 0) && math.Abs(got-want) <= eps*(2*maxError+4*math.Abs(want))
}

func epsilon(dtype array.DType) float64 {
	switch dtype.Real() {
	case array.Float32:
		return 0x1p-23
	case array.Float64:
		return 0x1p-52
	default:
		return 0
	}
}

func element(a *array.Array, i int) any {
	switch {
	case a.DType.Is(array.Complex):
		return a.Complex(i)
	case a.DType.Is(array.Float):
		return a.Float(i)
	case a.DType.Is(array.Unsigned):
		return a.Bits(i)
	default:
		return a.Int(i)
	}
}
