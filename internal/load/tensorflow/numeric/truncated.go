package numeric

import (
	"math"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// Normal numbers within given bounds, by Robert's method (1995). All outputs of an op share one stream.
// TensorFlow starts it anew for each of its threads, so these are the numbers that it draws on one.

// mostRejected is the number of candidates in a row after which a draw fails.
const mostRejected = 1000

func init() {
	sampling("", "StatelessParameterizedTruncatedNormal", "", func(s site, state value, t array.Type, args values) value {
		parameters := s.batched(t.Shape, args)
		samples := t.Len() / max(parameters[0].Len(), 1)
		return s.firstOf(s.Transpose(s.boundedNormal(state, parameters, samples), 1, 0), t)
	})
	define("ParameterizedTruncatedNormal", func(n *node.Node) single {
		const batchOfAlike = 100
		next := streamOf(n)
		return func(s site, in values) value {
			t := array.Of(in[1].DType, s.sizes(in[0])...)
			require(t.Rank() > 0, "the shape must have an axis")
			batches, samples := t.Shape[0], array.Count(t.Shape[1:])
			if in[1].Len() == 1 && in[2].Len() == 1 && in[3].Rank() == 0 && in[4].Rank() == 0 {
				batches, samples = arith.CeilDiv(t.Len(), batchOfAlike), batchOfAlike
			}
			parameters := ir.Each(in[1:], func(x value) value { return s.BroadcastTo(x, []int{batches}) })
			return s.firstOf(s.boundedNormal(next(s, batches*(samples+3)*mostRejected/2), parameters, samples), t)
		}
	})
}

// boundedNormal draws a row of samples for each mean, deviation, lower bound and upper bound.
func (s site) boundedNormal(state value, parameters values, samples int) value {
	dtype := parameters[0].DType
	if dtype != working(dtype) {
		s.c.Unsupported("it draws in %v, where only float32 and float64 are supported", dtype)
	}
	if samples == 0 || parameters[0].Len() == 0 {
		return s.full(dtype, 0, parameters[0].Len(), samples)
	}
	fixed := ir.Each(parameters, s.c.Stop)
	mean, deviation, low, high := fixed[0], fixed[1], fixed[2], fixed[3]
	bounded := s.Or(s.Apply(ir.IsFinite, low), s.Apply(ir.IsFinite, high))
	s.c.Check(s.And(s.And(s.Gt(deviation, 0), s.Lt(low, high)), bounded),
		"the deviations %v must be positive, and the bounds %v and %v in order and not both infinite", deviation, low, high)

	// A range that is below the mean, or endless below, is mirrored.
	mirrored := s.Or(s.Eq(low, math.Inf(-1)), s.Lt(high, mean))
	deviation = s.Where(mirrored, s.Neg(deviation), deviation)
	standard := func(x value) value { return s.Div(s.Sub(x, mean), deviation) }
	z, complete := s.standardWithin(state, standard(s.Where(mirrored, high, low)), standard(s.Where(mirrored, low, high)), samples)
	s.c.Check(complete, "it has rejected %d candidates in a row", mostRejected)
	y := s.Add(s.Mul(z, s.leading(deviation, z.Shape)), s.leading(mean, z.Shape))
	return s.c.Steer(y, boundedTangent, ir.Each(parameters, func(x value) value { return s.leading(x, y.Shape) })...)
}

// standardWithin fills one row after another. Each trip tries a run of blocks, and leaves the stream after the last that it needed.
func (b calc) standardWithin(state, lows, highs value, samples int) (z, complete value) {
	const mostBlocks = 512
	rows, blocks := lows.Len(), min(2*samples, mostBlocks)
	zero := b.Scalar(array.Int32, 0)
	end := b.While(values{zero, zero, zero, b.full(lows.DType, 0, rows, samples), state}, func(p values) value {
		return b.And(b.Lt(p[0], rows), b.Lt(p[2], mostRejected))
	}, func(p values) values {
		row, filled, rejected := p[0], p[1], p[2]
		z, accepted := b.candidates(p[4], b.At(lows, values{row}), b.At(highs, values{row}), blocks)
		count := b.Add(b.Running(ir.Add, b.Convert(accepted, array.Int32), 0), filled)
		all := b.scatter(0, p[3], z, row, b.Where(accepted, b.Sub(count, 1), samples))
		total, skipped := b.Item(count, 0, z.Len()-1), b.sum(b.Convert(b.Lt(count, samples), array.Int32), 0)
		used := b.Min(b.Add(b.Div(skipped, z.Len()/blocks), 1), blocks)
		full := b.Ge(total, samples)
		return values{
			b.Add(row, b.Convert(full, array.Int32)), b.Where(full, 0, total), b.Where(b.Gt(total, filled), 0, b.Add(rejected, z.Len()/2)),
			all, b.skipped(p[4], b.Convert(used, array.Uint64)),
		}
	})
	return end[3], b.Eq(end[0], rows)
}

// candidates proposes normal, uniform or exponential numbers, whichever suit the bounds, from an even number of blocks.
// Each has the place of the last word that it takes, and the other places are not accepted.
func (b calc) candidates(state, low, high value, blocks int) (z, accepted value) {
	const wide = 1.3 // deviations on one side of the mean, from which normal proposals are the best
	group := 16 / low.DType.Size()
	u := b.uniform(state, array.Of(low.DType, blocks*group))
	isSecond := func(distance int) value { return b.Ne(b.And(b.iota(u.Len()), distance), 0) }
	first := func(distance int) value { return b.delayed(u, 0, distance, false, 0.5) }

	normal := b.normal(state, u.Type)
	takesNormal := b.Or(b.And(b.Lt(low, -wide), b.Ge(high, 0)), b.And(b.Gt(high, wide), b.Le(low, 0)))
	normalPasses := b.And(b.Ge(normal, low), b.Le(normal, high))

	root, width := b.Sqrt(b.Add(b.Square(low), 4)), b.Sub(high, low)
	rate := b.Mul(b.Add(low, root), 0.5)
	takesFlat := b.Lt(width, b.Div(b.Exp(b.Add(b.Mul(b.Mul(low, b.Sub(low, root)), 0.25), 0.5)), rate))
	flat := b.Add(b.Mul(first(group), width), low)
	flatPasses := b.And(isSecond(group), b.Le(u, b.Exp(b.Mul(b.Sub(b.Square(b.Max(low, 0)), b.Square(flat)), 0.5))))

	tail := b.Sub(low, b.Div(b.Log(first(1)), rate))
	distance := b.Where(b.Lt(low, rate), b.Sub(rate, tail), b.Sub(low, rate))
	tailPasses := b.And(isSecond(1), b.And(b.Le(u, b.Exp(b.Mul(b.Square(distance), -0.5))), b.Lt(tail, high)))

	return b.Where(takesNormal, normal, b.Where(takesFlat, flat, tail)), b.Where(takesNormal, normalPasses, b.Where(takesFlat, flatPasses, tailPasses))
}

// boundedTangent is TensorFlow's: a bound moves a sample so as to keep its quantile, and the mean and the deviation move it as if there were no bounds.
func boundedTangent(builder compose.Builder, x values, y value, dx values) value {
	b := calc{builder}
	standard := func(v value) value { return b.Div(b.Sub(v, x[0]), x[1]) }
	z, low, high := standard(y), standard(x[2]), standard(x[3])
	// The upper tail is mirrored, since erfc would lose it.
	scale := b.Where(b.Gt(low, 0), b.FullLike(y, 1/math.Sqrt2), -1/math.Sqrt2)
	mass := func(v value) value {
		return b.Sub(b.Apply(ir.Erfc, b.Mul(v, scale)), b.Apply(ir.Erfc, b.Mul(low, scale)))
	}
	quantile := b.Clamp(b.Div(mass(z), mass(high)), 0, 1)
	pull := func(bound, share value) value {
		return b.Exp(b.Add(b.Mul(b.Sub(b.Square(z), b.Square(bound)), 0.5), b.Log(share)))
	}
	return b.Add(b.Add(dx[0], b.Mul(dx[1], z)), b.Add(b.Mul(dx[2], pull(low, b.Sub(1, quantile))), b.Mul(dx[3], pull(high, quantile))))
}
