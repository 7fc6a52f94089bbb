package interp_test

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/stablehlo/translate"
)

func TestResultsAreXLAs(t *testing.T) {
	text, err := os.ReadFile("testdata/xla.mlir")
	if err != nil {
		t.Fatal(err)
	}
	cases := strings.Split(string(text), "// case ")[1:]
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	for _, c := range cases {
		name, module, _ := strings.Cut(c, "\n")
		t.Run(name, func(t *testing.T) {
			f, err := translate.ParseFunc(module)
			if err != nil {
				t.Fatal(err)
			}
			results := run(t, f)
			for i, want := range results[len(results)/2:] {
				expect(t, f.Body.Results[i], results[i], want)
			}
		})
	}
}

// expect allows float64 parts to differ in their last few digits, and nothing else.
func expect(t *testing.T, v *ir.Value, got, want *array.Array) {
	t.Helper()
	if !got.Equal(want.Type) {
		t.Fatalf("result of %v is %v, want %v", v.Op.Kind, got.Type, want.Type)
	}
	for i := range want.Len() {
		g, w := got.Complex(i), want.Complex(i)
		var same bool
		switch {
		case want.DType.Real() == array.Float64:
			size := math.Abs(real(w)) + math.Abs(imag(w))
			same = near(real(g), real(w), size) && near(imag(g), imag(w), size)
		case want.DType.Is(array.Inexact):
			same = near(real(g), real(w), 0) && near(imag(g), imag(w), 0)
		default:
			same = got.Bits(i) == want.Bits(i)
		}
		if !same {
			t.Errorf("value %d, of %v: element %d is %v, want %v", v.ID, v.Op.Kind, i, g, w)
		}
	}
}

func near(got, want, size float64) bool {
	if math.IsInf(size, 0) || math.IsNaN(size) {
		size = math.Abs(want)
	}
	return got == want || math.IsNaN(got) && math.IsNaN(want) || !math.IsInf(want, 0) && math.Abs(got-want) <= 1e-13*size
}
