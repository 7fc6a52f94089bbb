package main

import (
	"math"
	"math/rand/v2"

	"github.com/weft/weft"
)

// The model is a line with Gaussian noise of unknown variance v. The priors are conjugate, so the posterior has a closed form:
// v is inverse gamma, and given v the offset and the slope are normal, with mean 0 and variance v/priorPrecision.
const priorShape, priorScale, priorPrecision = 2, 1, 0.1

// Data holds the observations.
type Data struct{ X, Y weft.Tensor }

// observe makes noisy points on a line. They lie to one side of 0, so that the offset and the slope are correlated.
func observe(n int) Data {
	random := rand.New(rand.NewPCG(1, 2))
	xs, ys := make([]float32, n), make([]float32, n)
	for i := range xs {
		xs[i] = 3 * random.Float32()
		ys[i] = 1 + 2*xs[i] + 0.7*float32(random.NormFloat64())
	}
	return Data{weft.From(xs), weft.From(ys)}
}

// logPosterior is the logarithm of the density of the offset, the slope and log v, but for a constant.
func (d Data) logPosterior(position weft.Tensor) weft.Tensor {
	offset, slope, logVariance := position.At(0), position.At(1), position.At(2)
	misses := d.Y.Sub(d.X.Mul(slope).Add(offset))
	squares := misses.Square().Sum().Add(offset.Square().Add(slope.Square()).Mul(priorPrecision))
	return squares.Div(-2).Sub(priorScale).Div(logVariance.Exp()).Sub(logVariance.Mul(priorShape + float64(d.X.Size()+2)/2))
}

// exact returns the posterior means and standard deviations of the offset, the slope and v.
func (d Data) exact() (means, deviations [3]float64) {
	var n, sx, sy, sxx, sxy, syy float64
	ys := weft.Data[float32](d.Y)
	for i, x := range weft.Data[float32](d.X) {
		x, y := float64(x), float64(ys[i])
		n, sx, sy, sxx, sxy, syy = n+1, sx+x, sy+y, sxx+x*x, sxy+x*y, syy+y*y
	}
	p, q := n+priorPrecision, sxx+priorPrecision
	determinant := p*q - sx*sx
	offset, slope := (q*sy-sx*sxy)/determinant, (p*sxy-sx*sy)/determinant
	shape, scale := priorShape+n/2, priorScale+(syy-offset*sy-slope*sxy)/2
	v := scale / (shape - 1)
	return [3]float64{offset, slope, v}, [3]float64{math.Sqrt(v * q / determinant), math.Sqrt(v * p / determinant), v / math.Sqrt(shape-2)}
}
