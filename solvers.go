package weft

import "math"

// The iterations behind roots.go. They work on vectors or scalars, and know nothing of derivatives.

// Rounding errors in the large elements can keep a small one from meeting its own tolerance. So a solver also
// stops if all meet that of the largest, and this many steps have brought little or no progress.
const patience = 10

func maxNorm(x Tensor) Tensor { return x.Abs().Max() }

// tolerance is the largest step from x that counts as none, for its largest element.
func (s solving) tolerance(x Tensor) Tensor { return maxNorm(x).Mul(s.relative).Add(s.absolute) }

// shares gives each element's own tolerance, as a share of that of the largest.
func (s solving) shares(x Tensor) Tensor {
	const least = 1e-20 // An element that is 0 has no tolerance, if there is no absolute one.
	if x.Size() == 1 {
		return Ones(x.DType(), 1)
	}
	shares := x.Abs().Mul(s.relative).Add(s.absolute).Div(s.tolerance(x))
	return Where(shares.Gt(least), shares, least)
}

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
	type approach struct{ X, Least, Idle Tensor }
	no, first := Scalar(false), approach{guess, Full(guess.DType(), math.Inf(1)), Scalar[int32](0)}
	end, report := iterate(g, s.steps, progressOf(first, Zeros(guess.DType()), no, no), func(now approach) progress[approach] {
		x := fn(now.X)
		step := x.Sub(now.X)
		change, weighted := maxNorm(step), maxNorm(step.Div(s.shares(x)))
		isNear := s.isNear(x, change)
		next := Select(isNear, approach{x, weighted.Minimum(now.Least), Where(weighted.Lt(now.Least), 0, now.Idle.Add(1))}, approach{x, first.Least, first.Idle})
		return progressOf(next, change, isNear.And(weighted.Le(s.tolerance(x)).Or(next.Idle.Ge(patience))), change.IsNaN())
	})
	return end.X, report
}

// isNear reports whether a step of this length is within the tolerance of x's largest element.
func (s solving) isNear(x, length Tensor) Tensor {
	return length.IsFinite().And(length.Le(s.tolerance(x)))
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
	type approach struct {
		At         sample
		Step, Idle Tensor
	}
	first := sampleAt(guess, fn)
	residual := maxNorm(first.Y)
	start := progressOf(approach{first, ZerosLike(guess), Scalar[int32](0)}, residual, residual.Eq(0), residual.IsFinite().Not())
	end, report := iterate(g, s.steps, start, func(now approach) progress[approach] {
		x := now.At.X
		slopes := Jacobian(g, x, fn)
		step := solveSquare(slopes, now.At.Y)
		isUsable := slopes.IsFinite().All().And(step.IsFinite().All())
		step = Where(isUsable, step, 0)

		// Once the large elements have settled, each element is measured by its own tolerance.
		isNear := isUsable.And(s.isNear(x, maxNorm(step)))
		shares := Where(isNear, s.shares(x), 1)
		length := func(step Tensor) Tensor { return maxNorm(step.Div(shares)) }
		distance, tolerance := length(step), s.tolerance(x)

		try := func(scale Tensor) trial {
			at := sampleAt(x.Sub(step.Mul(scale)), fn)
			return trial{at, scale, length(solveSquare(slopes, at.Y))}
		}
		helps := func(t trial) Tensor { return t.Distance.Lt(distance.Mul(Sub(1, t.Scale.Mul(sufficient)))) }
		full := try(Ones(guess.DType()))
		isNear = isNear.And(full.Distance.IsFinite())

		// A step is also small beside a pole. But a full step divides the distance by more than e near a root of any order.
		// Near a pole it helps less, and the steps grow. At the level of rounding errors it helps little or not at all.
		isFast := full.Distance.Le(distance.Div(math.E))
		isIdle := isNear.And(isFast.Not()).And(helps(full).Not().Or(distance.Le(length(now.Step))))
		idle := now.Idle.Add(isIdle.Cast(Int32))
		converged := isNear.And(isFast.Or(isIdle)).And(distance.Le(tolerance).Or(idle.Ge(patience)))
		last := While(g, full, func(t trial) Tensor {
			isNegligible := isNear.And(distance.Mul(t.Scale).Le(tolerance))
			return converged.Or(helps(t)).Or(isNegligible).Not().And(t.At.X.Ne(x).Any()).And(t.Scale.Gt(0))
		}, func(t trial) trial { return try(t.Scale.Mul(0.5)) })

		next, isStuck := Select(helps(last), last.At, now.At), helps(last).Not()
		residual := maxNorm(next.Y)
		return progressOf(approach{next, step, idle}, residual, converged.Or(isNear.And(isStuck)).Or(residual.Eq(0)), isStuck)
	})
	return end.At.X, report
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
