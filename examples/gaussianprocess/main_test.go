package main

import (
	"math"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/testing/expect"
)

// kalman gives the log likelihood, and the curve's mean and variance at a place past the last point. With
// the exponential kernel the process is Markov, so a Kalman filter finds them exactly, with no matrix.
func kalman(p Problem, logs []float64, place float64) (likelihood, mean, variance float64) {
	prior, length, noise := math.Exp(logs[0]), math.Exp(logs[1]), math.Exp(logs[2])
	last := math.Inf(-1)
	advance := func(x float64) {
		decay := math.Exp((last - x) / length)
		mean, variance, last = decay*mean, decay*decay*(variance-prior)+prior, x
	}
	ys := weft.Data[float64](p.Y)
	for i, x := range weft.Data[float64](p.X) {
		advance(x)
		surprise, spread := ys[i]-mean, variance+noise
		likelihood -= (surprise*surprise/spread + math.Log(2*math.Pi*spread)) / 2
		mean, variance = mean+surprise*variance/spread, variance*noise/spread
	}
	advance(place)
	return likelihood, mean, variance
}

// kalmanSlope is a partial derivative of the filter's likelihood.
func kalmanSlope(p Problem, i int) float64 {
	const step = 1e-5
	moved := func(by float64) float64 {
		logs := slices.Clone(weft.Data[float64](p.Logs))
		logs[i] += by
		likelihood, _, _ := kalman(p, logs, 11)
		return likelihood
	}
	return (moved(step) - moved(-step)) / (2 * step)
}

func needsNative(t *testing.T) {
	t.Helper()
	if backend, why := weft.DefaultBackend(); backend != weft.Native {
		t.Skip(why)
	}
}

func TestAgreesWithKalmanFilter(t *testing.T) {
	needsNative(t)
	const place = 10.25
	p := sample(2000)
	got, err := weft.Jit(func(g *weft.Graph, p Problem) weft.Tensor {
		s, posterior := score(g, p), predict(g, Query{p, weft.From([]float64{place})})
		return weft.Concat(0, s.Value.Reshape(1), posterior.Mean, posterior.Deviation.Square(), s.Gradient)
	}).Call(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	likelihood, mean, variance := kalman(p, weft.Data[float64](p.Logs), place)
	for i, want := range []float64{likelihood, mean, variance, kalmanSlope(p, 0), kalmanSlope(p, 1), kalmanSlope(p, 2)} {
		if x := weft.Data[float64](got)[i]; !expect.Near(x, want, 1e-7*math.Abs(want)) {
			t.Errorf("result %d is %v, but the filter gives %v", i, x, want)
		}
	}
}

func TestFitFindsTheTop(t *testing.T) {
	needsNative(t)
	p := sample(100)
	logs, err := weft.Jit(fit).Call(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	found, _, _ := kalman(p, weft.Data[float64](logs), 11)
	const side = 21 // A grid covers each logarithm from -5 to 5.
	for i := range side * side * side {
		other := []float64{float64(i%side)/2 - 5, float64(i/side%side)/2 - 5, float64(i/side/side)/2 - 5}
		if likelihood, _, _ := kalman(p, other, 11); !(likelihood < found+0.1) {
			t.Fatalf("%v has the log likelihood %v, but %v has %v", logs, found, other, likelihood)
		}
	}
}
