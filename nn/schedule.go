package nn

import (
	"math"

	"github.com/weft/weft"
)

// Schedule gives a learning rate for the number of updates made so far, which is 0 at the first, as [State.Steps] is.
// It can be the Rate of [SGD] or [AdamW]. The schedules of this package take any integers, and give Float64.
type Schedule func(steps weft.Tensor) weft.Tensor

// LinearSchedule goes in a straight line from one rate to another over n steps, and stays there. From 0 it is a warm-up.
func LinearSchedule(from, to float64, n int) Schedule {
	progress := progressOver("LinearSchedule", n)
	return func(steps weft.Tensor) weft.Tensor { return between(from, to, progress(steps).Minimum(1)) }
}

// CosineSchedule goes along half a cosine wave from one rate to another over n steps, and stays there.
func CosineSchedule(from, to float64, n int) Schedule {
	progress := progressOver("CosineSchedule", n)
	return func(steps weft.Tensor) weft.Tensor {
		return between(from, to, weft.Sub(1, progress(steps).Minimum(1).Mul(math.Pi).Cos()).Mul(0.5))
	}
}

// ExponentialSchedule starts from a rate, and changes it smoothly by a factor in every n steps.
func ExponentialSchedule(from, factor float64, n int) Schedule {
	require(factor > 0, "ExponentialSchedule", "the factor is %v, but must be positive", factor)
	progress := progressOver("ExponentialSchedule", n)
	return func(steps weft.Tensor) weft.Tensor { return weft.Pow(factor, progress(steps)).Mul(from) }
}

// Then follows s for the first n steps, and then next, whose steps count from 0 again.
// In a chain of calls each n counts from the very start.
func (s Schedule) Then(n int, next Schedule) Schedule {
	require(n >= 0, "Then", "the number of steps is %d, but must not be negative", n)
	return func(steps weft.Tensor) weft.Tensor {
		steps = steps.Cast(weft.Int64)
		return weft.Where(steps.Lt(n), s(steps).Cast(weft.Float64), next(steps.Sub(n).Maximum(0)).Cast(weft.Float64))
	}
}

// progressOver returns what gives the steps as a share of n.
func progressOver(op string, n int) func(steps weft.Tensor) weft.Tensor {
	require(n > 0, op, "the number of steps is %d, but must be positive", n)
	return func(steps weft.Tensor) weft.Tensor { return steps.Cast(weft.Float64).Div(n) }
}

// between interpolates, and is exact at both ends.
func between(from, to float64, share weft.Tensor) weft.Tensor {
	return weft.Sub(1, share).Mul(from).Add(share.Mul(to))
}
