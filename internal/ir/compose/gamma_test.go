package compose_test

import (
	"math"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// The slopes are differences of mpmath's incomplete gamma function, to 60 digits, over the density.
// The points lie on both sides of each change of method.
func TestGammaSlope(t *testing.T) {
	for _, c := range []struct{ a, x, want float64 }{
		{1e-05, 1e-200, 4.59939819383128e-193},
		{0.01, 1.52, 68.61266017069062},
		{0.5, 1.9, 2.4624878885902652},
		{0.5, 2.1, 2.5591890967196873},
		{1.0, 30.0, 4.010702785322668},
		{3.0, 4.6, 1.299063483220963},
		{50.0, 20.0, 0.6128432204439115},
		{9999.0, 9999.0, 1.0000166685001906},
		{9999.0, 10001.0, 1.0001166735007572},
		{10000.0, 10400.0, 1.0197555369295166},
		{10000.0, 8000.0, 0.8925890569776512},
		{10000.0, 11001.0, 1.0484763438037763},
	} {
		b := compose.On(ir.NewBuilder())
		f := b.Finish("", compose.GammaSlope(b.Expr(b.Scalar(array.Float64, c.a)), b.Expr(b.Scalar(array.Float64, c.x))).Value)
		results, err := interp.Run(t.Context(), f, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := results[0].Float(0); !(math.Abs(got/c.want-1) < 1e-12) {
			t.Errorf("at a = %v and x = %v: got %v, want %v", c.a, c.x, got, c.want)
		}
	}
}
