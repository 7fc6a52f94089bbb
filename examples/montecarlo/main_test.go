package main

import (
	"math"
	"testing"

	"github.com/weft/weft"
)

func TestPriceAgreesWithBlackScholes(t *testing.T) {
	q, err := weft.Jit(price).Call(t.Context(), Order{weft.Scalar[float32](100), weft.NewKey(7)})
	if err != nil {
		t.Fatal(err)
	}
	european, spread := float64(weft.Item[float32](q.Price.European)), float64(weft.Item[float32](q.Error.European))
	if exact := blackScholes(100); !(math.Abs(european-exact) <= 3*spread) || spread > 0.3 {
		t.Errorf("got %.2f ± %.2f, want %.2f", european, spread, exact)
	}
}
