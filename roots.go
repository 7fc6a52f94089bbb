package weft

import (
	"math"

	"github.com/weft/weft/internal/front/trace"
)

// Convergence tells how a solver has ended. Its tensors are scalars, and have no derivatives.
// A failure is no error, since other lanes of a map may have succeeded: test Converged, or [Assert] it.
type Convergence struct {
	// Converged says that the tolerance was met. If not, the solution is only the last iterate, and its derivatives are NaN.
	Converged Tensor
	// Steps counts the iterations, as an Int32.
	Steps Tensor
	// Residual is the greatest magnitude in the function's result or, for a fixed point, in the last step.
	Residual Tensor
}

// FindRoot returns an x for which fn(x) is zero, by Newton's method from a guess, with a line search.
// x is a tree of Float32s or of Float64s, and fn returns a tree like it. Each step forms and solves the
// whole Jacobian. It takes [WithTolerance] and [WithMaxSteps].
//
// The root has derivatives of any order in what fn captures, and none in the guess. They come from the implicit
// function theorem, and not from the steps. fn may not write a variable.
func FindRoot[X any](g *Graph, guess X, fn func(x X) X, options ...Option) (X, Convergence) {
	defer trace.Blame("FindRoot")
	e, start, unflatten := equationOf(g, "FindRoot", guess, fn)
	x, report := solvingOf(options, start.DType(), 100).newton(g, start, e.constant(g))
	return unflatten(e.differentiable(g, x, report.Converged, adjointOfRoot)), report
}

// FindRootBetween is [FindRoot] for a scalar, between two ends at which fn has opposite signs. At least one end is a
// tensor. It needs no derivative to converge, and does so for any continuous fn. If the signs are the same, the root is NaN.
func FindRootBetween(g *Graph, low, high Operand, fn func(x Tensor) Tensor, options ...Option) (Tensor, Convergence) {
	defer trace.Blame("FindRootBetween")
	ends := tensorsOf(agreeing("FindRootBetween", low, high))
	if ends[0].Rank() != 0 || ends[1].Rank() != 0 {
		invalid("the ends must be scalars, not %v and %v: solve many equations with Vmap", ends[0].v.Type(), ends[1].v.Type())
	}
	e, start, unflatten := equationOf(g, "FindRootBetween", ends[0], fn)
	onScalars := func(x Tensor) Tensor { return e.constant(g)(x.Reshape(1)).Reshape() }
	x, report := solvingOf(options, start.DType(), 1000).chandrupatla(g, start.Reshape(), ends[1].StopGradient(), onScalars)
	return unflatten(e.differentiable(g, x.Reshape(1), report.Converged, adjointOfRoot)), report
}

// FixedPoint applies fn to a guess until that no longer changes. It is otherwise like [FindRoot], but suits any
// number of unknowns, since it forms no Jacobian. A derivative is found by iteration too, under the same options,
// and is NaN if that does not converge.
func FixedPoint[X any](g *Graph, guess X, fn func(x X) X, options ...Option) (X, Convergence) {
	defer trace.Blame("FixedPoint")
	e, start, unflatten := equationOf(g, "FixedPoint", guess, fn)
	x, report := solvingOf(options, start.DType(), 1000).fixedPoint(g, e, start)
	return unflatten(x), report
}

// CustomRoot returns root, a zero of fn that you have found by any means, with the derivatives that [FindRoot]
// would give it. No derivative passes through the code that found it. That it is a zero is not checked.
func CustomRoot[X any](g *Graph, root X, fn func(x X) X, options ...Option) X {
	defer trace.Blame("CustomRoot")
	refuse(options)
	e, x, unflatten := equationOf(g, "CustomRoot", root, fn)
	return unflatten(e.differentiable(g, x, Scalar(true), adjointOfRoot))
}

// WithTolerance has a solver stop when the step of each element x is at most absolute + relative·|x|.
// If rounding errors keep a small element from that, it is held to the tolerance of the largest.
// By default both are 1e-5 for Float32 and 1e-10 for Float64.
func WithTolerance(relative, absolute float64) Option {
	valid := relative >= 0 && absolute >= 0 && !math.IsInf(relative+absolute, 0)
	return Option{box: named("WithTolerance", valid), solving: func(s *solving) { s.relative, s.absolute = relative, absolute }}
}

// WithMaxSteps limits the steps of a solver. The default is 100 for [FindRoot], and otherwise 1000.
func WithMaxSteps(n int) Option {
	return Option{box: named("WithMaxSteps", n > 0 && n <= math.MaxInt32), solving: func(s *solving) { s.steps = n }}
}

// solving holds the options of a solver.
type solving struct {
	relative, absolute float64
	steps              int
	isAdjoint          bool // It solves for a derivative.
}

func solvingOf(options []Option, dtype DType, steps int) solving {
	s := solving{relative: 1e-5, absolute: 1e-5, steps: steps}
	if dtype == Float64 {
		s.relative, s.absolute = 1e-10, 1e-10
	}
	for _, o := range options {
		o.require(o.solving != nil)
		o.solving(&s)
	}
	return s
}
