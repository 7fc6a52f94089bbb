package numeric

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// The size of a decoded image comes from data, and may be another in each call. So the program itself computes
// the taps of the two resizes that follow decoding in practice. They are those of resize.go.

func (b calc) sizedByData(x value) bool {
	return x.Rank() == 4 && (b.dim(x, 1).IsComputed() || b.dim(x, 2).IsComputed())
}

// resizeOpen resamples the height and then the width.
func (b calc) resizeOpen(x value, size []int, resample func(b calc, x value, axis, to int) value) value {
	for axis, to := range size {
		b.Lengths().AtMost(open.Const(1), b.dim(x, axis+1), "an image needs at least %v pixel on each axis, not %v")
		x = resample(b, x, axis+1, to)
	}
	return x
}

// places gives the position of each output among the inputs, but for the half pixel that bilinear takes off.
func (g grid) places(b calc, x value, axis, to int) value {
	from, steps := b.Convert(b.Lengths().Scalar(array.Int32, b.dim(x, axis)), array.Float32), to
	if g.corners && to > 1 {
		from, steps = b.Sub(from, 1), to-1
	}
	places := b.Iota(array.Of(array.Float32, to), 0)
	if g.centres {
		places = b.Add(places, 0.5)
	}
	return b.Mul(places, b.Div(from, steps))
}

// pixels takes those at whole places, which it clamps into the image.
func (b calc) pixels(x value, axis int, places value) value {
	last := b.Sub(b.Lengths().Scalar(array.Int32, b.dim(x, axis)), 1)
	return b.TakeInRange(x, axis, b.Max(b.Min(b.Convert(places, array.Int32), last), 0))
}

func (g grid) openNearest(b calc, x value, axis, to int) value {
	places := g.places(b, x, axis, to)
	if g.corners {
		places = b.Apply(ir.RoundAway, places)
	}
	return b.pixels(x, axis, places)
}

func (g grid) openBilinear(b calc, x value, axis, to int) value {
	places := g.places(b, x, axis, to)
	if g.centres {
		places = b.Sub(places, 0.5)
	}
	before := b.Floor(places)
	// Only the pixels that are taken are converted, since the image may have far more.
	low, high := b.Convert(b.pixels(x, axis, before), array.Float32), b.Convert(b.pixels(x, axis, b.Add(before, 1)), array.Float32)
	fraction := b.Reshape(b.Sub(places, before), append([]int{to}, ir.Repeat(1, x.Rank()-axis-1)...)...)
	return b.Add(low, b.Mul(b.Sub(high, low), fraction))
}
