package weft

import "math"

// The iterations behind roots.go. They work on vectors or scalars, and know nothing of derivatives.

func maxNorm(x Tensor) Tensor { return x.Abs().Max() }

// tolerance is the largest step from x that counts as none.
func (s solving) tolerance(x Tensor) Tensor { return maxNorm(x).Mul(s.relative).Add(s.absolute) }

// progress is the state of a solver's loop.
type progress[S any] struct {
	State S
	Convergence
	Stuck Tensor
}

// iterate takes steps until one has converged or is stuck.
func iterate[S any](g *Graph, limit int, start progress[S], step func(S) progress[S]) (S, Convergence) {
	start.Steps = Scalar[int32](0)
	end := While(g, start, func(p progress[S]) Tensor {
		return p.Converged.Or(p.Stuck).Not().And(p.Steps.Lt(limit))
	}, func(p progress[S]) progress[S] {
		next := step(p.State)
		next.Steps = p.Steps.Add(1)
		return next
	})
	return end.State, end.Convergence
}

func progressOf[S any](state S, residual, converged, stuck Tensor) progress[S] {
	return progress[S]{state, Convergence{Converged: converged, Residual: residual}, stuck}
}

// repeat applies fn until x no longer changes.
func (s solving) repeat(g *Graph, guess Tensor, fn func(Tensor) Tensor) (Tensor, Convergence) {
	no := Scalar(false)
	return iterate(g, s.steps, progressOf(guess, Zeros(guess.DType()), no, no), func(x Tensor) progress[Tensor] {
		next := fn(x)
		change := maxNorm(next.Sub(x))
		return progressOf(next, change, change.IsFinite().And(change.Le(s.tolerance(next))), change.IsNaN())
	})
}

// sample is a point and the function's value there.
type sample struct{ X, Y Tensor }

func sampleAt(x Tensor, fn func(Tensor) Tensor) sample { return sample{x, fn(x)} }

// newton halves each step until it brings x nearer to the root, or no longer moves it. The distance is the step
// that the same Jacobian would take next. Unlike the residual, that does not depend on how the equations are scaled.
// This is Deuflhard's natural monotonicity test.
func (s solving) newton(g *Graph, guess Tensor, fn func(Tensor) Tensor) (Tensor, Convergence) {
	const sufficient = 1e-4
	type trial struct {
		At              sample
		Scale, Distance Tensor
	}
	first := sampleAt(guess, fn)
	residual := maxNorm(first.Y)
	end, report := iterate(g, s.steps, progressOf(first, residual, residual.Eq(0), residual.IsFinite().Not()), func(now sample) progress[sample] {
		slopes := Jacobian(g, now.X, fn)
		step := solveSquare(slopes, now.Y)
		isUsable := slopes.IsFinite().All().And(step.IsFinite().All())
		step = Where(isUsable, step, 0)
		distance := maxNorm(step)

		try := func(scale Tensor) trial {
			at := sampleAt(now.X.Sub(step.Mul(scale)), fn)
			return trial{at, scale, maxNorm(solveSquare(slopes, at.Y))}
		}
		helps := func(t trial) Tensor { return t.Distance.Lt(distance.Mul(Sub(1, t.Scale.Mul(sufficient)))) }
		full := try(Ones(guess.DType()))

		// A step is also small beside a pole. But a full step divides the distance by more than e near a root of any order,
		// and by less near a pole. At the level of rounding errors it does not help at all.
		isSettled := full.Distance.Le(distance.Div(math.E)).Or(helps(full).Not().And(full.Distance.IsFinite()))
		converged := isUsable.And(isSettled).And(distance.Le(s.tolerance(now.X)))
		last := While(g, full, func(t trial) Tensor {
			return converged.Or(helps(t)).Not().And(t.At.X.Ne(now.X).Any()).And(t.Scale.Gt(0))
		}, func(t trial) trial { return try(t.Scale.Mul(0.5)) })

		next := Select(helps(last), last.At, now)
		residual := maxNorm(next.Y)
		return progressOf(next, residual, converged.Or(residual.Eq(0)), helps(last).Not())
	})
	return end.X, report
}

// bracket holds the newest sample, the one whose sign is opposite, and the one that was dropped last.
type bracket struct{ New, Opposite, Old sample }

func (b bracket) best() sample {
	return Select(b.New.Y.Abs().Lt(b.Opposite.Y.Abs()), b.New, b.Opposite)
}

// fraction is how far to go from New towards Opposite: by inverse quadratic interpolation if that is monotonic, and otherwise half.
func (b bracket) fraction() Tensor {
	p, q, r := b.New, b.Opposite, b.Old
	xi, phi := p.X.Sub(q.X).Div(r.X.Sub(q.X)), p.Y.Sub(q.Y).Div(r.Y.Sub(q.Y))
	isMonotonic := phi.Square().Lt(xi).And(Sub(1, phi).Square().Lt(Sub(1, xi)))
	weight := func(at, other sample) Tensor { return p.Y.Div(at.Y.Sub(p.Y)).Mul(other.Y.Div(at.Y.Sub(other.Y))) }
	return Where(isMonotonic, weight(q, r).Add(r.X.Sub(p.X).Div(q.X.Sub(p.X)).Mul(weight(r, q))), 0.5)
}

// chandrupatla narrows a bracket by Chandrupatla's method (1997).
func (s solving) chandrupatla(g *Graph, low, high Tensor, fn func(Tensor) Tensor) (Tensor, Convergence) {
	assess := func(b bracket) progress[bracket] {
		best, middle := b.best(), b.New.X.Mul(0.5).Add(b.Opposite.X.Mul(0.5))
		isNarrow := b.New.X.Sub(b.Opposite.X).Abs().Le(s.tolerance(best.X)).Or(middle.Eq(b.New.X)).Or(middle.Eq(b.Opposite.X))
		straddles := b.New.Y.Sign().Mul(b.Opposite.Y.Sign()).Lt(0).And(middle.IsFinite())
		return progressOf(b, best.Y.Abs(), best.Y.Eq(0).Or(straddles.And(isNarrow)), straddles.Not())
	}
	first := sampleAt(low, fn)
	start := assess(bracket{first, sampleAt(high, fn), first})
	end, report := iterate(g, s.steps, start, func(b bracket) progress[bracket] {
		// The next point keeps half a tolerance from both ends, so that the far end moves too.
		a, c := b.New.X, b.Opposite.X
		margin := s.tolerance(b.best().X).Div(a.Sub(c).Abs()).Mul(0.5)
		between := func(t Tensor) Tensor { return a.Mul(Sub(1, t)).Add(c.Mul(t)) }
		x := between(b.fraction().Clamp(margin, Sub(1, margin)))
		isInside := x.Gt(a.Minimum(c)).And(x.Lt(a.Maximum(c)))
		next := sampleAt(Where(isInside, x, between(Full(x.DType(), 0.5))), fn)
		return assess(Select(next.Y.Sign().Eq(b.New.Y.Sign()), bracket{next, b.Opposite, b.New}, bracket{next, b.New, b.Opposite}))
	})
	// The sign also changes at a pole. There the residual has grown from the start, and still grew in the last step.
	isPole := report.Residual.Gt(start.Residual).And(end.New.Y.Abs().Gt(end.Old.Y.Abs()))
	report.Converged = report.Converged.And(isPole.Not())
	return Where(start.Stuck.And(start.Converged.Not()), math.NaN(), end.best().X), report
}
