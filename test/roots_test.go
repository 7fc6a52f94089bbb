package test

import (
	"math"
	"testing"

	"github.com/weft/weft"
)

// cubeRoots are the ways to find the cube root of a captured scalar.
var cubeRoots = map[string]func(g *graph, a tensor) tensor{
	"FindRoot": func(g *graph, a tensor) tensor {
		return solution(weft.FindRoot(g, a, func(x tensor) tensor { return x.Square().Mul(x).Sub(a) }))
	},
	"FindRootBetween": func(g *graph, a tensor) tensor {
		return solution(weft.FindRootBetween(g, 0, a.Add(1), func(x tensor) tensor { return x.Square().Mul(x).Sub(a) }, weft.WithTolerance(0, 0)))
	},
	"FixedPoint": func(g *graph, a tensor) tensor {
		return solution(weft.FixedPoint(g, a, func(x tensor) tensor { return a.Div(x).Sqrt() }, weft.WithTolerance(1e-14, 0)))
	},
	"CustomRoot": func(g *graph, a tensor) tensor {
		return weft.CustomRoot(g, a.Cbrt(), func(x tensor) tensor { return x.Square().Mul(x).Sub(a) })
	},
}

func solution[X any](x X, _ weft.Convergence) X { return x }

type scalarFunc = func(tensor) tensor

func forwardSlope(g *graph, fn scalarFunc) scalarFunc {
	return func(x tensor) tensor { return second(weft.JVP(g, x, weft.Ones(x.DType(), x.Shape()...), fn)) }
}

func reverseSlope(g *graph, fn scalarFunc) scalarFunc {
	return func(x tensor) tensor { return weft.Grad(g, x, func(x tensor) tensor { return fn(x).Sum() }) }
}

// comesTo checks fn's result against want, every way.
func comesTo[In any](t *testing.T, in In, want tensor, fn func(*graph, In) tensor) {
	t.Helper()
	everyWay(t, fn, func(t *testing.T, call func(In) (tensor, error)) {
		got, err := call(in)
		check(t, err)
		near(t, got, want, false)
	})
}

func TestImplicitDerivativesOfEveryOrder(t *testing.T) {
	a := weft.From([]float64{0.3, 2, 27})
	power := func(p, factor float64) tensor { return a.Pow(p).Mul(factor) }
	y, dy, ddy := power(1.0/3, 1), power(-2.0/3, 1.0/3), power(-5.0/3, -2.0/9)
	for name, root := range cubeRoots {
		t.Run(name, func(t *testing.T) {
			comesTo(t, a, weft.Stack(0, y, dy, dy, dy, dy, ddy, ddy, ddy), func(g *graph, a tensor) tensor {
				one := func(a tensor) tensor { return root(g, a) }
				mapped := func(fn scalarFunc) scalarFunc { return func(a tensor) tensor { return weft.Vmap(g, a, fn) } }
				return each(a, mapped(one), mapped(forwardSlope(g, one)), mapped(reverseSlope(g, one)),
					forwardSlope(g, mapped(one)), reverseSlope(g, mapped(one)),
					mapped(forwardSlope(g, reverseSlope(g, one))), mapped(reverseSlope(g, forwardSlope(g, one))), reverseSlope(g, reverseSlope(g, mapped(one))))
			})
		})
	}
}

// x = M·x + b has the solution that Solve gives. M is not symmetric, and is shared by the lanes.
func TestImplicitDerivativesOfASystem(t *testing.T) {
	in := pair{weft.From([]float64{0.1, 0.5, -0.2, 0, 0.3, 0.1, 0.4, -0.1, 0.2}, 3, 3), weft.From([]float64{1, 2, 3, -4, 0, 1e-3}, 2, 3)}
	derivatives := func(solve func(g *graph, m, b tensor) tensor) func(*graph, pair) tensor {
		return func(g *graph, in pair) tensor {
			loss := func(p pair) tensor {
				return weft.Vmap(g, p.B, func(b tensor) tensor { return solve(g, p.A, b) }).Sin().Sum().Mul(1e-20)
			}
			grads, _ := weft.Flatten(weft.Grad(g, in, loss))
			return weft.Concat(0, grads, second(weft.JVP(g, in, in, loss)).Reshape(1)).Mul(1e20)
		}
	}
	want := derivatives(func(_ *graph, m, b tensor) tensor { return weft.Eye(weft.Float64, 3).Sub(m).Solve(b) })(weft.Eager(ctx), in)
	comesTo(t, in, want, derivatives(func(g *graph, m, b tensor) tensor {
		return solution(weft.FixedPoint(g, b, func(x tensor) tensor { return m.MatMul(x).Add(b) }, weft.WithTolerance(1e-14, 0)))
	}))
	comesTo(t, in, want, derivatives(func(g *graph, m, b tensor) tensor {
		join := func(p pair) tensor { return weft.Concat(0, p.A.Reshape(1), p.B) }
		split := func(x tensor) pair { return pair{x.At(0), x.Slice(0, 1, 3)} }
		return join(solution(weft.FindRoot(g, split(b), func(p pair) pair { return split(m.MatMul(join(p)).Add(b).Sub(join(p))) })))
	}))
}

func TestSolversOnHardProblems(t *testing.T) {
	newton := func(guess float64, fn scalarFunc) func(*graph) (tensor, weft.Convergence) {
		return func(g *graph) (tensor, weft.Convergence) { return weft.FindRoot(g, weft.Scalar(guess), fn) }
	}
	between := func(low, high float64, fn scalarFunc) func(*graph) (tensor, weft.Convergence) {
		return func(g *graph) (tensor, weft.Convergence) { return weft.FindRootBetween(g, weft.Scalar(low), high, fn) }
	}
	fixed := func(fn scalarFunc) func(*graph) (tensor, weft.Convergence) {
		return func(g *graph) (tensor, weft.Convergence) { return weft.FixedPoint(g, weft.Scalar(1.0), fn) }
	}
	fails := math.NaN()
	for name, c := range map[string]struct {
		solve func(*graph) (tensor, weft.Convergence)
		want  float64
	}{
		"a full step diverges":     {newton(10, tensor.Atan), 0},
		"a full step overflows":    {newton(-50, func(x tensor) tensor { return x.Exp().Sub(2) }), math.Ln2},
		"a guess beside a pole":    {newton(1e-20, func(x tensor) tensor { return x.Log().Sub(1) }), math.E},
		"a double root":            {newton(3, func(x tensor) tensor { return x.Sub(1).Square() }), 1},
		"a singular guess is root": {newton(0, tensor.Square), 0},
		"no root":                  {newton(3, func(x tensor) tensor { return x.Square().Add(1) }), fails},
		"an infinite slope":        {newton(0, func(x tensor) tensor { return x.Sqrt().Add(1) }), fails},
		"a NaN":                    {newton(-1, tensor.Log), fails},
		"reversed ends":            {between(2, 0, tensor.Cos), math.Pi / 2},
		"a root at an end":         {between(1, 5, tensor.Log), 1},
		"an infinite value":        {between(0, 1e100, tensor.Log), 1},
		"tiny values at the ends":  {between(-20, 21, func(x tensor) tensor { return x.Sub(0.1).Mul(x.Square().Neg().Exp()) }), 0.1},
		"equal signs":              {between(2, 3, tensor.Log), fails},
		"a pole":                   {between(1, 2, tensor.Tan), fails},
		"an attracting point":      {fixed(tensor.Cos), 0.7390851332151607},
		"a cycle":                  {fixed(tensor.Neg), fails},
		"an overflow":              {fixed(tensor.Exp), fails},
	} {
		t.Run(name, func(t *testing.T) {
			got := must(weft.Jit(func(g *graph, _ none) pair {
				x, report := c.solve(g)
				return pair{x, report.Converged}
			}).Call(ctx, none{}))
			if converged := weft.Item[bool](got.B); converged == math.IsNaN(c.want) || converged && !(math.Abs(weft.Item[float64](got.A)-c.want) < 1e-9) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

// The outer steps give the inner equation roots that lie almost halfway between two floats.
func TestNestedRootsOfAVariable(t *testing.T) {
	v := weft.NewVar(f32(4))
	comesTo(t, f32(1), floats(16, 8), func(g *graph, guess tensor) tensor {
		square, slopes := weft.GradVars(g, []*weft.Var{v}, func() tensor {
			return solution(weft.FindRoot(g, guess, func(x tensor) tensor {
				return solution(weft.FindRoot(g, guess, func(y tensor) tensor { return y.Square().Sub(x) })).Sub(v.Read(g))
			}))
		})
		return weft.Stack(0, square, slopes[0])
	})
}

// The equations differ in scale, so a line search on the residual would crawl along the valley.
func TestNewtonFollowsRosenbrocksValley(t *testing.T) {
	comesTo(t, floats(-1.2, 1), floats(1, 1), func(g *graph, guess tensor) tensor {
		return solution(weft.FindRoot(g, guess, reverseSlope(g, func(p tensor) tensor {
			return p.At(0).Sub(1).Square().Add(p.At(1).Sub(p.At(0).Square()).Square().Mul(100))
		})))
	})
}

// The small unknown lies within the tolerance of the large one from the start.
func TestUnknownsOfDifferentScales(t *testing.T) {
	small := func(x tensor) tensor { return x.At(1) }
	with := func(large, small tensor) tensor { return weft.Stack(0, large, small) }
	const dottie = 0.7390851332151607
	comesTo(t, weft.From([]float64{1e12, 10}), weft.From([]float64{0.1, 3, dottie, 2}), func(g *graph, guess tensor) tensor {
		large := guess.At(0)
		root := func(fn scalarFunc) tensor {
			return small(solution(weft.FindRoot(g, guess, func(x tensor) tensor { return with(x.At(0).Sub(large), fn(small(x))) })))
		}
		point := func(fn scalarFunc) tensor {
			return solution(weft.FixedPoint(g, guess, func(x tensor) tensor { return with(large, fn(small(x))) }, weft.WithTolerance(1e-14, 0)))
		}
		slope := weft.Grad(g, small(guess), func(b tensor) tensor {
			return point(func(x tensor) tensor { return x.Mul(0.5).Add(b) }).MatMul(with(large, weft.Scalar(1.0)).StopGradient())
		})
		return weft.Stack(0, root(func(x tensor) tensor { return x.Pow(3).Sub(0.001) }), root(func(x tensor) tensor { return x.Sub(3).Atan() }), small(point(tensor.Cos)), slope)
	})
}

// Half of the unknowns are 0, and rounding errors in the others move them by far more than their own tolerance.
func TestSolversStopAtRoundingErrors(t *testing.T) {
	const n = 8
	key := weft.NewKey(1)
	m, wants := key.FoldIn(0).Normal(weft.Float32, n, n).Mul(0.2), key.FoldIn(1).Normal(weft.Float32, 50, n/2).Pad(1, 0, n/2, 0)
	wants = weft.Concat(0, wants, wants.Mul(1e5))
	allRight := weft.Jit(func(g *graph, wants tensor) tensor {
		return weft.Vmap(g, wants, func(want tensor) tensor {
			b := want.Sub(m.MatMul(want))
			fn := func(x tensor) tensor { return m.MatMul(x).Add(b) }
			isRight := func(x tensor, report weft.Convergence) tensor {
				return report.Converged.And(x.Sub(want).Abs().Max().Lt(want.Abs().Max().Mul(1e-4).Add(1e-4)))
			}
			return isRight(weft.FixedPoint(g, b, fn)).And(isRight(weft.FindRoot(g, b, func(x tensor) tensor { return fn(x).Sub(x) })))
		}).All()
	})
	if !weft.Item[bool](must(allRight.Call(ctx, wants))) {
		t.Error("a solver did not converge to the solution")
	}
}

func TestAFailureToConvergeStaysInItsLane(t *testing.T) {
	gives(t, floats(4, -4, 0.25), "{[true false true] [0.25 NaN 1]}", func(g *graph, a tensor) pair {
		return weft.Vmap(g, a, func(a tensor) pair {
			result, slope := weft.ValueAndGrad(g, a, func(a tensor) pair {
				x, report := weft.FindRoot(g, f32(1), func(x tensor) tensor { return x.Square().Sub(a) })
				return pair{x, report.Converged}
			})
			return pair{result.B, slope}
		})
	})
	gives(t, f32(8), "{false 3 1}", func(g *graph, x tensor) weft.Convergence {
		_, report := weft.FixedPoint(g, x, func(x tensor) tensor { return x.Div(2) }, weft.WithMaxSteps(3))
		return report
	})
	// The guess is a fixed point, but one that repels, so the iteration for the derivative diverges.
	gives(t, f32(-1), "NaN", func(g *graph, b tensor) tensor {
		return weft.Grad(g, b, func(b tensor) tensor {
			return solution(weft.FixedPoint(g, f32(1), func(x tensor) tensor { return x.Mul(2).Add(b) }))
		})
	})
}

func TestSolversRefuseBadInput(t *testing.T) {
	g, v := weft.Eager(ctx), weft.NewVar(f32(0))
	for want, fn := range map[string]func(){
		"float32 or float64": func() { weft.FindRoot(g, i32(1), tensor.Neg) },
		"no unknowns":        func() { weft.FixedPoint(g, floats(), tensor.Neg) },
		"like its argument":  func() { weft.FindRoot(g, floats(1, 2), func(x tensor) tensor { return x.Sum() }) },
		"must be scalars":    func() { weft.FindRootBetween(g, floats(1, 2), 3, tensor.Neg) },
		"is nil":             func() { weft.CustomRoot(g, f32(1), nil) },
		"WithTolerance":      func() { weft.FindRoot(g, f32(1), tensor.Neg, weft.WithTolerance(-1, 0)) },
		"WithReverse":        func() { weft.FindRoot(g, f32(1), tensor.Neg, weft.WithReverse()) },
		"write a variable":   func() { weft.FixedPoint(g, f32(1), func(x tensor) tensor { v.Assign(g, x); return x }) },
	} {
		blames(t, panicOf(fn), weft.ErrInvalid, want)
	}
}
