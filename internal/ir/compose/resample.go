package compose

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Tap is an element along an axis, and its share in a result.
type Tap struct {
	At     int
	Weight float64
}

// maxSpelledTaps is the most taps that get a term of their own. More are summed by a reduction.
const maxSpelledTaps = 8

// Pick takes the elements at positions along an axis. Where they repeat each element alike it needs no gather.
func (b Builder) Pick(x *ir.Value, axis int, positions []int) *ir.Value {
	n := x.Shape[axis]
	if x.Len() == 0 || len(positions) == 0 {
		return b.Lengths().Splat(b.Scalar(x.DType, 0), ir.With(b.Lengths().Dims(x), axis, open.Const(len(positions))))
	}
	at, regular := make([]int32, len(positions)), len(positions)%n == 0
	for i, position := range positions {
		at[i] = int32(min(max(position, 0), n-1))
		regular = regular && int(at[i]) == i/(len(positions)/n)
	}
	if regular {
		return b.Stretch(x, axis, len(positions)/n)
	}
	return b.Take(x, axis, b.Constant(array.From(at, len(at))))
}

// Resample gives an axis of floats one element for each list of taps: their weighted sum.
// All lists have the same length, and taps past the ends take the elements there.
func (b Builder) Resample(x *ir.Value, axis int, taps [][]Tap) *ir.Value {
	Require(x.DType, array.Float)
	if len(taps) == 0 {
		return b.Pick(x, axis, nil)
	}
	// terms weighs some of each list, one tap after another.
	terms := func(first, count int) *ir.Value {
		at, weights := make([]int, count*len(taps)), array.New(array.Of(x.DType, count*len(taps)))
		for i := range at {
			tap := taps[i%len(taps)][first+i/len(taps)]
			at[i] = tap.At
			weights.SetFloat(i, tap.Weight)
		}
		picked := b.Pick(x, axis, at)
		return b.Apply(ir.Mul, picked, b.Broadcast(b.Constant(weights), picked.Shape, []int{axis}))
	}
	count := len(taps[0])
	if count > maxSpelledTaps {
		shape := append(append(x.Shape[:axis:axis], count, len(taps)), x.Shape[axis+1:]...)
		return b.Reduce(ir.Add, b.Reshape(terms(0, count), shape...), axis)
	}
	sum := terms(0, 1)
	for k := 1; k < count; k++ {
		sum = b.Apply(ir.Add, sum, terms(k, 1))
	}
	return sum
}

// Cubic is Keys's interpolation kernel with the parameter a, at a distance that is not negative.
func Cubic(a, x float64) float64 {
	switch {
	case x <= 1:
		return ((a+2)*x-(a+3))*x*x + 1
	case x < 2:
		return a * (((x-5)*x+8)*x - 4)
	default:
		return 0
	}
}
