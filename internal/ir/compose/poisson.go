package compose

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// RejectionMean is the mean from which Poisson and binomial numbers are drawn by rejection, and not by counting events.
const RejectionMean = 10

// Poisson draws counts of a signed type, with the shape of rate. It gives -1 if the rate is negative
// or NaN, or if the type cannot hold the count.
func (b Builder) Poisson(key, rate *ir.Value, dtype array.DType) *ir.Value {
	Require(rate.DType, array.Float)
	if !dtype.Is(array.Signed) {
		fail("the counts must be signed integers, not %v", dtype)
	}
	limit := math.Ldexp(1, 8*dtype.Size()-1)
	mean := b.inFloat64(b.StopGradient(rate))
	isFew, isMany := mean.Ge(0).And(mean.Lt(RejectionMean)), mean.Ge(RejectionMean).And(mean.IsFinite())
	count := b.countEvents(key, mean.Unless(isFew.Not(), -1)).Unless(isMany, b.rejectCounts(key, mean, isMany))
	return count.Unless(count.Ge(limit), -1).Convert(dtype).Value
}

// countEvents counts the exponential waits that fit into a time, which is Knuth's method. A negative time gives -1.
func (b Builder) countEvents(key *ir.Value, time Expr) Expr {
	return b.Expr(b.While([]*ir.Value{key, time.Value, time.Full(-1).Value},
		func(p []*ir.Value) *ir.Value { return b.anyOf(b.Expr(p[1]).Ge(0)) },
		func(p []*ir.Value) []*ir.Value {
			next, used := b.SplitKeyInTwo(p[0])
			left := b.Expr(p[1])
			return []*ir.Value{next, left.Add(b.openUniform(used, array.Float32, time.Shape).Log()).Value, b.Add(p[2], left.Ge(0).Convert(time.DType))}
		})[2])
}

// rejectCounts makes attempts for all elements until each has had one accepted, and keeps the last that was.
// That, and the rate that stands in for those that are not wanted, make the counts JAX's.
func (b Builder) rejectCounts(key *ir.Value, rate, wanted Expr) Expr {
	const standIn = 1e5
	rate = rate.Unless(wanted.Not(), standIn)
	needed := b.anyOf(wanted)
	return b.Expr(b.While([]*ir.Value{key, rate.Full(-1).Value},
		func(p []*ir.Value) *ir.Value { return b.And(needed, b.anyOf(b.Expr(p[1]).Lt(0))) },
		func(p []*ir.Value) []*ir.Value {
			keys := b.SplitKey(p[0], 3)
			uniform := func(i int) Expr { return b.openUniform(b.Row(keys, i), array.Float32, rate.Shape) }
			k, accepted := PoissonAttempt(rate, uniform(1), uniform(2))
			return []*ir.Value{b.Row(keys, 0), b.Where(accepted.Value, k, p[1])}
		})[1])
}

// PoissonAttempt is one round of Hörmann's transformed rejection, PTRS (1993), on two uniform numbers.
// The rate is at least RejectionMean.
func PoissonAttempt(rate, u, v Expr) (k, accepted Expr) {
	b := rate.Sqrt().Mul(2.53).Add(0.931)
	a := b.Mul(0.02483).Sub(0.059)
	scale, box := b.Like(1.1328).Div(b.Sub(3.4)).Add(1.1239), b.Like(3.6224).Div(b.Sub(2)).SubtractFrom(0.9277)
	offset, margin, slope := RejectionHat(a, b, u)
	k = offset.Add(rate).Add(0.43).Apply(ir.Floor)
	inBox := margin.Ge(0.07).And(box.Ge(v))
	hopeless := k.Lt(0).Or(margin.Lt(0.013).And(v.Gt(margin)))
	under := logPoisson(rate, k.Max(0)).Ge(v.Mul(scale).Div(slope).Log())
	return k, inBox.Or(under.And(hopeless.Not()))
}

// RejectionHat is the dominating distribution of transformed rejection. It gives a candidate less the centre,
// u's distance from the ends of its range, and the slope of the transformation.
func RejectionHat(a, b, u Expr) (offset, margin, slope Expr) {
	u = u.Sub(0.5)
	margin = u.Abs().SubtractFrom(0.5)
	return a.Add(a).Div(margin).Add(b).Mul(u), margin, a.Div(margin.Square()).Add(b)
}

// logPoisson is the logarithm of the probability of k. For a large k the terms of the definition cancel, so it uses Stirling's series.
func logPoisson(rate, k Expr) Expr {
	const large = 1e4
	definition := k.Mul(rate.Log()).Sub(rate).Sub(k.Min(large).Add(1).Apply(ir.Lgamma))
	big := k.Max(large)
	excess := big.Sub(rate)
	stirling := excess.Sub(excess.Div(rate).Log1p().Mul(big)).Sub(big.Mul(2 * math.Pi).Log().Mul(0.5)).Sub(big.Like(1.0 / 12).Div(big))
	return definition.Unless(k.Ge(large), stirling)
}
