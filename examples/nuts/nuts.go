package main

import (
	"math"

	"github.com/weft/weft"
)

// This is the No-U-Turn Sampler (Hoffman and Gelman, 2014) for one chain, with multinomial sampling (Betancourt, 2017).
// It builds its trees with a loop in place of recursion (Phan et al., 2019).

const (
	maxDepth      = 10   // A trajectory doubles at most this often.
	maxEnergyGain = 1000 // Beyond this the integrator has diverged.
)

// Point is a place in phase space, with the logarithm of the density there and its gradient.
type Point struct{ Position, Momentum, LogDensity, Gradient weft.Tensor }

func (p Point) energy() weft.Tensor { return p.Momentum.Square().Sum().Div(2).Sub(p.LogDensity) }

// Tree sums up a stretch of a trajectory.
type Tree struct {
	Proposal         Point
	LogWeight        weft.Tensor // of all its points together
	Momentum         weft.Tensor // their sum
	Steps, Accepted  weft.Tensor // their number, and the sum of their probabilities of acceptance
	Turned, Diverged weft.Tensor
}

func (t Tree) canGrow() weft.Tensor { return t.Turned.Or(t.Diverged).Not() }

// join adds the next stretch, and takes its proposal on a condition.
func (t Tree) join(next Tree, takes weft.Tensor) Tree {
	return Tree{
		Proposal:  weft.Select(takes, next.Proposal, t.Proposal),
		LogWeight: t.LogWeight.LogAddExp(next.LogWeight),
		Momentum:  t.Momentum.Add(next.Momentum),
		Steps:     t.Steps.Add(next.Steps),
		Accepted:  t.Accepted.Add(next.Accepted),
		Turned:    next.Turned,
		Diverged:  next.Diverged,
	}
}

// treeAt is a tree in which no step has been taken.
func treeAt(p Point, logWeight float32, momentum weft.Tensor) Tree {
	no := weft.Scalar(false)
	return Tree{p, weft.Scalar(logWeight), momentum, weft.Scalar[int32](0), weft.Scalar[float32](0), no, no}
}

// turns tells whether a stretch has begun to come back, from the momenta at its ends and the sum of all. Each may be a stack.
func turns(first, last, sum weft.Tensor) weft.Tensor {
	return first.Mul(sum).Sum(-1).Le(0).Or(last.Mul(sum).Sum(-1).Le(0))
}

// Sampler explores a density over vectors.
type Sampler struct {
	g          *weft.Graph
	logDensity func(position weft.Tensor) weft.Tensor
}

func (s Sampler) at(position weft.Tensor) Point {
	logDensity, gradient := weft.ValueAndGrad(s.g, position, s.logDensity)
	return Point{position, weft.ZerosLike(position), logDensity, gradient}
}

func (s Sampler) leapfrog(p Point, step weft.Tensor) Point {
	halfway := p.Momentum.Add(p.Gradient.Mul(step.Div(2)))
	next := s.at(p.Position.Add(halfway.Mul(step)))
	next.Momentum = halfway.Add(next.Gradient.Mul(step.Div(2)))
	return next
}

// leaf is the tree of one new point, in a trajectory that started with some energy.
func leaf(p Point, energy weft.Tensor) Tree {
	logWeight := energy.Sub(p.energy())
	logWeight = weft.Where(logWeight.IsNaN(), math.Inf(-1), logWeight)
	return Tree{p, logWeight, p.Momentum, weft.Scalar[int32](1), logWeight.Minimum(0).Exp(), weft.Scalar(false), logWeight.Lt(-maxEnergyGain)}
}

// extend takes n steps from an end of a trajectory, or fewer if a subtree turns or diverges. It returns their tree and the new end.
//
// The subtrees that end at point i start at the numbers which are i with some of its trailing ones cleared.
// Each of those has a different number of ones, so that number is the row in which its first point is kept.
func (s Sampler) extend(key weft.Key, from Point, n, step, energy weft.Tensor) (Tree, Point) {
	type state struct {
		Tree           Tree
		End            Point
		Firsts, Before weft.Tensor // the momentum of a subtree's first point, and the sum of those before it
	}
	rows, blank := weft.Iota(weft.Int32, maxDepth), weft.Zeros(weft.Float32, maxDepth, from.Position.Size())
	start := state{treeAt(from, float32(math.Inf(-1)), weft.ZerosLike(from.Momentum)), from, blank, blank}
	end := weft.While(s.g, start, func(now state) weft.Tensor { return now.Tree.Steps.Lt(n).And(now.Tree.canGrow()) }, func(now state) state {
		i, p := now.Tree.Steps, s.leapfrog(now.End, step)
		next := leaf(p, energy)
		share := next.LogWeight.Sub(now.Tree.LogWeight).Sigmoid()
		tree := now.Tree.join(next, key.FoldIn(i).Bernoulli(share))

		firsts, before := now.Firsts.SetAt(p.Momentum, i.PopCount()), now.Before.SetAt(now.Tree.Momentum, i.PopCount())
		endsHere := rows.Ge(i.And(i.Add(1)).PopCount()).And(rows.Lt(i.PopCount()))
		tree.Turned = turns(firsts, p.Momentum, tree.Momentum.Sub(before)).And(endsHere).Any()
		return state{tree, p, firsts, before}
	})
	return end.Tree, end.End
}

// transition doubles a trajectory in random directions until it turns. The tree's proposal is the chain's next point.
func (s Sampler) transition(key weft.Key, from Point, step weft.Tensor) Tree {
	type state struct {
		Tree        Tree
		Back, Front Point
		Key         weft.Key
	}
	kick, key := key.Split()
	from.Momentum = kick.Normal(weft.Float32, from.Position.Size())
	start := state{treeAt(from, 0, from.Momentum), from, from, key}
	return weft.While(s.g, start, func(now state) weft.Tensor { return now.Tree.Steps.Lt(1<<maxDepth - 1).And(now.Tree.canGrow()) }, func(now state) state {
		forwards := now.Key.FoldIn(0).Bernoulli(0.5)
		half, end := s.extend(now.Key.FoldIn(1), weft.Select(forwards, now.Front, now.Back),
			now.Tree.Steps.Add(1), weft.Where(forwards, step, step.Neg()), from.energy())
		back, front := weft.Select(forwards, now.Back, end), weft.Select(forwards, end, now.Front)

		// Favouring the new half moves the chain further, and leaves the distribution the same.
		takes := now.Key.FoldIn(2).Bernoulli(half.LogWeight.Sub(now.Tree.LogWeight).Exp())
		tree := now.Tree.join(half, takes.And(half.canGrow()))
		tree.Turned = tree.Turned.Or(turns(back.Momentum, front.Momentum, tree.Momentum))
		return state{tree, back, front, now.Key.FoldIn(3)}
	}).Tree
}

// warmUp runs n transitions, and tunes their step by dual averaging. It returns the last point and the step.
func (s Sampler) warmUp(key weft.Key, from Point, n int) (Point, weft.Tensor) {
	const targetAcceptance, shrinkage, delay, forgetting = 0.8, 0.05, 10, 0.75
	type state struct {
		Point                           Point
		LogStep, MeanLogStep, Shortfall weft.Tensor
	}
	zero := weft.Scalar[float32](0)
	end := weft.For(s.g, n, state{from, zero, zero, zero}, func(i weft.Tensor, now state) state {
		tree, t := s.transition(key.FoldIn(i), now.Point, now.LogStep.Exp()), i.Add(1).Cast(weft.Float32)
		shortfall := now.Shortfall.Add(targetAcceptance).Sub(tree.Accepted.Div(tree.Steps.Cast(weft.Float32)))
		logStep := shortfall.Div(t.Add(delay)).Mul(t.Sqrt()).Div(-shrinkage)
		return state{tree.Proposal, logStep, now.MeanLogStep.Add(logStep.Sub(now.MeanLogStep).Div(t.Pow(forgetting))), shortfall}
	})
	return end.Point, end.MeanLogStep.Exp()
}

// Draw is one sample of a chain, with the steps that it took.
type Draw struct{ Position, Steps, Diverged weft.Tensor }

// chain warms up from a position, and then stacks its draws.
func (s Sampler) chain(key weft.Key, position weft.Tensor, warmUps, draws int) Draw {
	first, second := key.Split()
	start, step := s.warmUp(first, s.at(position), warmUps)
	_, stacked := weft.Scan(s.g, start, second.Keys(draws), func(p Point, key weft.Key) (Point, Draw) {
		tree := s.transition(key, p, step)
		return tree.Proposal, Draw{tree.Proposal.Position, tree.Steps, tree.Diverged}
	})
	return stacked
}
