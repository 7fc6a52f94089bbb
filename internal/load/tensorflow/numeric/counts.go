package numeric

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
)

// Poisson and binomial numbers. Each output is a lane of a map, with a stream of its own and a loop that
// runs until it accepts a number. Small means count events, and large ones use Hörmann's transformed rejection.

func init() {
	sampling("RandomPoisson RandomPoissonV2", "StatelessRandomPoisson", "", counting(poisson))
	sampling("", "StatelessRandomBinomial", "", counting(binomial))
}

// Binomial draws from a generator's Uint64 key and counter, and says by how many elements TensorFlow then advances that.
func Binomial(c *dataflow.Context, state *ir.Value, dtype array.DType, shape, counts, probabilities *ir.Value) (_ *ir.Value, elements int) {
	s := at(c)
	t := array.Of(dtype, s.sizes(shape)...)
	batches := s.Together(counts, probabilities)[0].Len()
	return counting(binomial)(s, state, t, values{counts, probabilities}), 50 * (t.Len() + 3*batches)
}

// lane is one output that is being drawn.
type lane struct {
	calc
	state, number value
	highest       float64 // of the output's type
}

// batched broadcasts a distribution's parameters to the last axes of a shape, and flattens them.
func (b calc) batched(shape []int, parameters values) values {
	parameters = b.Together(parameters...)
	ending := parameters[0].Shape
	require(len(ending) <= len(shape) && slices.Equal(shape[len(shape)-len(ending):], ending), "the shape %v must end with %v", shape, ending)
	return ir.Each(parameters, b.flat)
}

// counting makes a distribution of a function from scalar parameters to a Float64. The lanes run through
// the samples of one parameter before those of the next.
func counting(draw func(l lane, parameters values) value) distribution {
	return func(s site, state value, t array.Type, args values) value {
		compose.Require(t.DType, array.Float|array.Signed)
		parameters := s.batched(t.Shape, ir.Each(args, s.c.Stop))
		if t.Len() == 0 {
			return s.Full(t, 0)
		}
		compose.RequireCount(array.Int32, t.Len())
		samples, highest := t.Len()/parameters[0].Len(), finite(ir.Identity(ir.Min, t.DType)).Float(0)
		body := s.Region([]array.Type{array.Of(array.Int32)}, func(p values) values {
			own := ir.Each(parameters, func(x value) value { return s.At(x, values{s.Div(p[0], samples)}) })
			return values{draw(lane{s.calc, state, p[0], highest}, own)}
		})
		drawn := s.Emit(ir.ParallelFor, ir.Lanes(t.Len()), nil, body)[0]
		if t.DType.Is(array.Integer) {
			s.c.Check(s.Le(drawn, highest), "its parameters give no number that %s holds", t.DType)
		}
		return s.firstOf(s.Transpose(s.Reshape(drawn, parameters[0].Len(), samples), 1, 0), t)
	}
}

// An attempt takes two uniform numbers, the number of earlier attempts and what the last has left.
type attempt func(u, v, trip, carried value) (accepted, result, next value)

// until makes attempts, if wanted, until one is accepted. The streams of two lanes start a stride of blocks apart.
// It gives NaN if none is, which takes a parameter that is NaN or too large. TensorFlow would not stop then.
func (l lane) until(wanted value, stride int, start float64, try attempt) value {
	first := l.Mul(l.Convert(l.number, array.Uint64), stride)
	scalar := func(x float64) value { return l.Scalar(array.Float64, x) }
	return l.While(values{wanted, l.Scalar(array.Int32, 0), scalar(math.NaN()), scalar(start)}, func(p values) value {
		return l.And(p[0], l.Lt(p[1], reserved))
	}, func(p values) values {
		block := l.uniform(l.skipped(l.state, l.Add(first, l.Convert(p[1], array.Uint64))), array.Of(array.Float64, 2))
		accepted, result, next := try(l.Item(block, 0, 1), l.Item(block, 0, 0), l.Convert(p[1], array.Float64), p[3])
		return values{l.Not(accepted), l.Add(p[1], 1), l.Where(accepted, result, math.NaN()), next}
	})[2]
}

// events counts the uniform numbers that a running total takes in before the one at which it is over.
func (l lane) events(wanted value, stride int, start float64, add func(total, u value) value, over func(total value) value) value {
	return l.until(wanted, stride, start, func(u, v, trip, total value) (_, _, _ value) {
		once := add(total, u)
		twice := add(once, v)
		return l.Or(over(once), over(twice)), l.Add(l.Add(trip, trip), l.Convert(l.Not(over(once)), array.Float64)), twice
	})
}

// poisson is Knuth's product of uniform numbers, or Hörmann's PTRS (1993).
func poisson(l lane, parameters values) value {
	rate := l.Convert(parameters[0], array.Float64)
	small, endless := l.Lt(rate, compose.RejectionMean), l.Eq(rate, math.Inf(1))
	floor := l.Exp(l.Neg(rate))
	few := l.events(small, reserved, 1, func(total, u value) value { return l.Mul(total, u) }, func(total value) value { return l.Le(total, floor) })

	many := l.until(l.And(l.Ge(rate, compose.RejectionMean), l.Not(endless)), reserved, 0, func(u, v, _, unused value) (_, _, _ value) {
		k, accepted := compose.PoissonAttempt(l.Expr(rate), l.Expr(u), l.Expr(v))
		return l.And(l.Le(k, l.highest), accepted), k.Value, unused
	})
	return l.Where(small, few, l.Where(endless, rate, many))
}

// binomial counts the rarer outcome: as a sum of geometric waits, or by Hörmann's BTRS (1993).
func binomial(l lane, parameters values) value {
	const waitStride = 42
	compose.Require(parameters[1].DType, array.Float)
	flipped := l.Gt(parameters[1], 0.5)
	rarer := l.Where(flipped, l.Sub(1, parameters[1]), parameters[1])
	mean := l.Mul(parameters[0], rarer) // TensorFlow chooses the method in the parameters' own type.
	n, p := l.Convert(parameters[0], array.Float64), l.Convert(rarer, array.Float64)
	never := l.Or(l.Le(n, 0), l.Le(p, 0))
	small, logFailure := l.Lt(mean, compose.RejectionMean), l.Apply(ir.Log1p, l.Neg(p))
	few := l.events(l.And(small, l.Not(never)), waitStride, 0,
		func(total, u value) value { return l.Add(total, l.Apply(ir.Ceil, l.Div(l.Log(u), logFailure))) },
		func(total value) value { return l.Gt(total, n) })
	k := l.Where(small, few, l.manySuccesses(l.And(l.Ge(mean, compose.RejectionMean), l.Not(never)), n, p))
	k = l.Where(never, 0, k)
	return l.Where(l.And(flipped, l.Not(l.Le(n, 0))), l.Sub(n, k), k)
}

func (l lane) manySuccesses(wanted, n, p value) value {
	deviation, odds := l.Sqrt(l.Mul(l.Mul(n, p), l.Sub(1, p))), l.Div(p, l.Sub(1, p))
	b := l.Add(l.Mul(deviation, 2.53), 1.15)
	a := l.Add(l.Sub(l.Mul(b, 0.0248), 0.0873), l.Mul(p, 0.01))
	scale, box := l.Mul(l.Add(l.Div(5.1, b), 2.83), deviation), l.Sub(0.92, l.Div(4.2, b))
	centre, mode := l.Add(l.Mul(n, p), 0.5), l.Floor(l.Mul(l.Add(n, 1), p))
	failures := func(k value) value { return l.Add(l.Sub(n, k), 1) }
	// weight is the part of the logarithm of k's probability that does not cancel against the mode's.
	weight := func(k value) value {
		stirling := l.Mul(l.Add(k, 0.5), l.Log(l.Div(l.Mul(odds, failures(k)), l.Add(k, 1))))
		return l.Sub(stirling, l.Add(l.stirlingError(k), l.stirlingError(l.Sub(n, k))))
	}
	atMode := weight(mode)
	return l.until(wanted, reserved, 0, func(u, v, _, unused value) (_, _, _ value) {
		offset, margin, slope := compose.RejectionHat(l.Expr(a), l.Expr(b), l.Expr(u))
		k := l.Floor(l.Add(offset, centre))
		inBox := l.And(l.Ge(margin, 0.07), l.Le(v, box))
		logRatio := l.Add(l.Sub(weight(k), atMode), l.Mul(l.Add(n, 1), l.Log(l.Div(failures(mode), failures(k)))))
		under := l.Le(l.Log(l.Div(l.Mul(v, scale), slope)), logRatio)
		return l.Or(inBox, l.And(under, l.And(l.Ge(k, 0), l.Le(k, n)))), k, unused
	})
}

// stirlingError is ln k! less Stirling's formula for Γ(k+1).
func (b calc) stirlingError(k value) value {
	const lastExact = 9
	z := b.Add(b.Floor(k), 1)
	formula := b.Add(b.Sub(b.Mul(b.Sub(z, 0.5), b.Log(z)), z), math.Log(2*math.Pi)/2)
	inverse := b.Div(1, b.Add(k, 1))
	square := b.Square(inverse)
	series := b.Mul(inverse, b.Sub(1.0/12, b.Mul(square, b.Sub(1.0/360, b.Mul(square, 1.0/1260)))))
	return b.Where(b.Le(k, lastExact), b.Sub(b.Apply(ir.Lgamma, z), formula), series)
}
