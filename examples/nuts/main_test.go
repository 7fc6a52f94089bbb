package main

import (
	"math"
	"testing"

	"github.com/weft/weft"
)

func TestDrawsAgreeWithTheExactPosterior(t *testing.T) {
	data := observe(30)
	s, err := weft.Jit(sample).Call(t.Context(), Run{data, weft.NewKey(7), 100, 200})
	if err != nil {
		t.Fatal(err)
	}
	means, deviations := data.exact()
	for i := range means {
		at := func(x weft.Tensor) float64 { return float64(weft.Data[float32](x)[i]) }
		if !(math.Abs(at(s.Mean)-means[i]) < 4*at(s.Error)) || at(s.Error) > deviations[i]/50 {
			t.Errorf("mean %d is %.4f ± %.4f, want %.4f", i, at(s.Mean), at(s.Error), means[i])
		}
		if !(math.Abs(at(s.Deviation)/deviations[i]-1) < 0.03) {
			t.Errorf("deviation %d is %.4f, want %.4f", i, at(s.Deviation), deviations[i])
		}
	}
	if steps := weft.Item[float32](s.Steps); steps < 3 || steps > 30 {
		t.Errorf("a draw takes %v steps", steps)
	}
}
