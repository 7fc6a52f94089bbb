// Command gaussianprocess fits a Gaussian process to 2,000 noisy points of a curve. It finds the kernel's
// parameters by the gradient of the marginal likelihood, through a Cholesky factorisation, and then predicts.
// Each step of the fit takes cubic time, so the whole takes some seconds.
package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/weft/weft"
)

// Problem is the data, and the logarithms of the kernel's variance, its length and the variance of the noise.
type Problem struct{ X, Y, Logs weft.Tensor }

// curve is what the points are drawn around.
func curve(x weft.Tensor) weft.Tensor { return x.Sin().Add(x.Mul(3).Cos().Mul(0.5)) }

func sample(n int) Problem {
	places, noise := weft.NewKey(0).Split()
	x := places.Uniform(weft.Float64, n).Mul(10).Sort(0)
	return Problem{x, curve(x).Add(noise.Normal(weft.Float64, n).Mul(0.2)), weft.From([]float64{0, 1, -2})}
}

// kernel is the exponential covariance of each of a with each of b.
func (p Problem) kernel(a, b weft.Tensor) weft.Tensor {
	distances := a.ExpandDims(1).Sub(b).Abs()
	return p.Logs.At(0).Sub(distances.Mul(p.Logs.At(1).Neg().Exp())).Exp()
}

// factor is the Cholesky factor of the covariance of the observations.
func (p Problem) factor() weft.Tensor {
	noise := weft.Eye(weft.Float64, p.X.Size()).Mul(p.Logs.At(2).Exp())
	return p.kernel(p.X, p.X).Add(noise).Cholesky()
}

// Score is the log marginal likelihood, and its gradient in the parameters.
type Score struct{ Value, Gradient weft.Tensor }

func score(g *weft.Graph, p Problem) Score {
	value, gradient := weft.ValueAndGrad(g, p.Logs, func(logs weft.Tensor) weft.Tensor {
		lower := Problem{p.X, p.Y, logs}.factor()
		misfit := lower.SolveLower(p.Y).Square().Add(math.Log(2 * math.Pi)).Mul(0.5)
		return misfit.Add(lower.Diagonal(0).Log()).Sum().Neg()
	})
	return Score{value, gradient}
}

// fit climbs the likelihood by Rprop, in which a parameter's stride grows while its gradient keeps its sign.
func fit(g *weft.Graph, p Problem) weft.Tensor {
	type State struct{ Logs, Stride, Direction weft.Tensor }
	start := State{p.Logs, weft.Full(weft.Float64, 0.5, 3), weft.ZerosLike(p.Logs)}
	return weft.For(g, 20, start, func(_ weft.Tensor, s State) State {
		direction := score(g, Problem{p.X, p.Y, s.Logs}).Gradient.Sign()
		stride := weft.Where(direction.Mul(s.Direction).Lt(0), s.Stride.Mul(0.5), s.Stride.Mul(1.2))
		return State{s.Logs.Add(direction.Mul(stride)), stride, direction}
	}).Logs
}

// Query asks for the curve at some places.
type Query struct {
	Problem Problem
	At      weft.Tensor
}

// Posterior is the distribution of the curve at each place.
type Posterior struct{ Mean, Deviation weft.Tensor }

func predict(_ *weft.Graph, q Query) Posterior {
	p := q.Problem
	lower := p.factor()
	whitened := lower.SolveLower(p.kernel(p.X, q.At))
	return Posterior{lower.SolveLower(p.Y).MatMul(whitened), p.Logs.At(0).Exp().Sub(whitened.Square().Sum(0)).Sqrt()}
}

func main() {
	ctx, problem := context.Background(), sample(2000)
	logs, err := weft.Jit(fit).Call(ctx, problem)
	if err != nil {
		log.Fatal(err)
	}
	problem.Logs = logs
	fmt.Printf("variance, length and noise variance: %.3f\n", logs.Exp())

	at := weft.Linspace(weft.Float64, 1, 9, 5)
	posterior, err := weft.Jit(predict).Call(ctx, Query{problem, at})
	if err != nil {
		log.Fatal(err)
	}
	for i := range at.Size() {
		fmt.Printf("at %.0f: %5.2f ± %.2f, truly %5.2f\n", at.At(i), posterior.Mean.At(i), posterior.Deviation.At(i), curve(at).At(i))
	}
}
