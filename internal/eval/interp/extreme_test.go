package interp_test

import (
	"math"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func TestExtremeArguments(t *testing.T) {
	const least, logLeast = 0x1p-1074, -1074 * math.Ln2
	inf := math.Inf(1)
	for _, c := range []struct {
		kind ir.Kind
		args []float64
		want float64
	}{
		{ir.Log, []float64{least}, logLeast},
		{ir.Log, []float64{0x1p-1030}, -1030 * math.Ln2},
		{ir.Lgamma, []float64{least}, -logLeast},
		{ir.Lgamma, []float64{-least}, -logLeast},
		{ir.Pow, []float64{0x1p-1072, 0.25}, 0x1p-268},
		{ir.Pow, []float64{0x1p-1072, -0.75}, 0x1p804},
		{ir.Pow, []float64{-least, 1}, -least},
		{ir.Zeta, []float64{3, -least}, -inf},
		{ir.Zeta, []float64{2, -0x1p-100}, 0x1p200},
		{ir.Zeta, []float64{inf, 0}, inf},
		{ir.Zeta, []float64{inf, inf}, 0},
		{ir.Polygamma, []float64{0x1p53 - 1, 1}, inf},
		{ir.Polygamma, []float64{0x1p53, 1}, -inf},
	} {
		got := run(t, build(func(b *ir.Builder) values {
			var args values
			for _, x := range c.args {
				args = append(args, b.Scalar(array.Float64, x))
			}
			return values{b.Apply(c.kind, args...)}
		}))[0].Float(0)
		if got != c.want && !(math.Abs(got/c.want-1) < 1e-15) {
			t.Errorf("%v%v is %v, want %v", c.kind, c.args, got, c.want)
		}
	}
}

func TestComplexLogOfSubnormal(t *testing.T) {
	got := run(t, build(func(b *ir.Builder) values { return values{b.Apply(ir.Log, vector(b, complex(0, 0x1p-1074)))} }))
	if z := got[0].Complex(0); !(math.Abs(real(z)+1074*math.Ln2) < 1e-12) || imag(z) != math.Pi/2 {
		t.Errorf("got %v", z)
	}
}

func TestWideIntegersRoundOnce(t *testing.T) {
	for _, c := range []struct {
		from, to array.DType
		x        int64
		want     uint64
	}{
		{array.Int64, array.BFloat16, 0x20200000000001, 0x5a01},
		{array.Uint64, array.BFloat16, 0x20200000000001, 0x5a01},
		{array.Int64, array.BFloat16, -0x20200000000001, 0xda01},
		{array.Int64, array.BFloat16, 0x20200000000000, 0x5a00}, // a true tie
		{array.Int64, array.Float32, 0x7cce5d2a3485, 0x56f99cba},
		{array.Int64, array.Float32, math.MinInt64, 0xdf000000},
		{array.Uint64, array.Float32, -1, 0x5f800000},
	} {
		got := run(t, build(func(b *ir.Builder) values {
			return values{b.Convert(b.Constant(array.ScalarBits(c.from, uint64(c.x))), c.to)}
		}))[0].Bits(0)
		if got != c.want {
			t.Errorf("%v %#x as %v is %#x, want %#x", c.from, c.x, c.to, got, c.want)
		}
	}
}
