package weft_test

import (
	"context"
	"fmt"
	"math"

	"github.com/weft/weft"
)

func ExampleTensor_LogAddExp() {
	fmt.Printf("%.3f\n", weft.From([]float32{1000, 0}).LogAddExp(1000))
	// Output: [1000.693 1000.000]
}

func ExampleTensor_PopCount() {
	fmt.Println(weft.From([]int8{0, 7, -1}).PopCount())
	// Output: [0 3 8]
}

func ExampleTensor_Digamma() {
	fmt.Printf("%.4f\n", weft.Scalar(1.0).Digamma())
	// Output: -0.5772
}

func ExampleTensor_SearchLeft() {
	edges, keys := weft.From([]float32{1, 2, 2, 5}), weft.From([]float32{0, 2, 3, 9})
	fmt.Println(edges.SearchLeft(keys), edges.SearchRight(keys))
	// Output: [0 1 3 4] [0 3 3 4]
}

func ExampleTensor_KeepAxes() {
	x := weft.From([]float32{1, 3, 2, 2}, 2, 2)
	fmt.Printf("%.2f\n", x.Div(x.KeepAxes(weft.Tensor.Sum, 1)))
	// Output:
	// [[0.25 0.75]
	//  [0.50 0.50]]
}

// Discounted returns add up the rewards that are still to come.
func ExampleWithReverse() {
	g, rewards := weft.Eager(context.Background()), weft.From([]float32{1, 0, 8})
	_, returns := weft.Scan(g, weft.Scalar[float32](0), rewards, func(later, reward weft.Tensor) (weft.Tensor, weft.Tensor) {
		now := reward.Add(later.Mul(0.5))
		return now, now
	}, weft.WithReverse())
	fmt.Println(returns)
	// Output: [3 4 8]
}

// The mean of the distribution is its shape, so the mean of the draws has a slope of about 1.
func ExampleKey_Gamma() {
	estimate := weft.Jit(func(g *weft.Graph, shape weft.Tensor) weft.Tensor {
		mean, slope := weft.ValueAndGrad(g, shape, func(a weft.Tensor) weft.Tensor { return weft.NewKey(1).Gamma(weft.Float32, a, 10000).Mean() })
		return weft.Stack(0, mean, slope)
	})
	both, err := estimate.Call(context.Background(), weft.Scalar[float32](2.5))
	fmt.Printf("%.1f %v\n", both, err)
	// Output: [2.5 1.0] <nil>
}

// With such small concentrations, a draw from the Dirichlet distribution lies in a corner.
func ExampleKey_LogGamma() {
	fmt.Printf("%.2f\n", weft.NewKey(1).LogGamma(weft.Float32, 1e-6, 3).Softmax(0).Sort(0))
	// Output: [0.00 0.00 1.00]
}

func ExampleKey_Beta() {
	fmt.Printf("%.2f\n", weft.NewKey(1).Beta(weft.Float32, 3e6, 1e6, 3))
	// Output: [0.75 0.75 0.75]
}

func ExampleKey_Poisson() {
	fmt.Println(weft.NewKey(1).Poisson(weft.Int32, weft.From([]float32{0, 4, 100})))
	// Output: [0 3 91]
}

// So far out, the draws stay close to the bound.
func ExampleKey_TruncatedNormal() {
	fmt.Printf("%.0f\n", weft.NewKey(1).TruncatedNormal(weft.Float32, 50, math.Inf(1), 3))
	// Output: [50 50 50]
}

// The circle x² + y² = 25 meets the line y = x + 1.
func ExampleFindRoot() {
	type Point struct{ X, Y weft.Tensor }
	g := weft.Eager(context.Background())
	root, report := weft.FindRoot(g, Point{weft.Scalar(1.0), weft.Scalar(1.0)}, func(p Point) Point {
		return Point{p.X.Square().Add(p.Y.Square()).Sub(25), p.Y.Sub(p.X).Sub(1)}
	})
	fmt.Printf("%.6f %.6f %v\n", root.X, root.Y, report.Converged)
	// Output: 3.000000 4.000000 true
}

// Kepler's equation gives the eccentric anomaly of an orbit, here with its slope in the eccentricity.
func ExampleFindRootBetween() {
	g := weft.Eager(context.Background())
	anomaly, slope := weft.ValueAndGrad(g, weft.Scalar(0.5), func(eccentricity weft.Tensor) weft.Tensor {
		root, report := weft.FindRootBetween(g, weft.Scalar(0.0), math.Pi, func(x weft.Tensor) weft.Tensor {
			return x.Sub(x.Sin().Mul(eccentricity)).Sub(1)
		})
		weft.Assert(g, report.Converged, "no anomaly after %v steps", report.Steps)
		return root
	})
	fmt.Printf("%.4f %.4f\n", anomaly, slope)
	// Output: 1.4987 1.0347
}

func ExampleFixedPoint() {
	x, report := weft.FixedPoint(weft.Eager(context.Background()), weft.Scalar(1.0), weft.Tensor.Cos)
	fmt.Printf("%.6f %v\n", x, report.Converged)
	// Output: 0.739085 true
}

// A root that Go code has found gets its derivative from the equation.
func ExampleCustomRoot() {
	g := weft.Eager(context.Background())
	fmt.Println(weft.Grad(g, weft.Scalar(4.0), func(a weft.Tensor) weft.Tensor {
		root := weft.HostCall(g, a, a, func(_ context.Context, a weft.Tensor) (weft.Tensor, error) {
			return weft.Scalar(math.Sqrt(weft.Item[float64](a))), nil
		})
		return weft.CustomRoot(g, root, func(x weft.Tensor) weft.Tensor { return x.Square().Sub(a) })
	}))
	// Output: 0.25
}
