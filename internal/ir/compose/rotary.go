package compose

import "github.com/weft/weft/internal/ir"

// RotatePairs turns pairs of the first elements along the last axis of x, as a rotary embedding does. cos and sin have
// an entry for each pair on their last axis, and otherwise broadcast to x. A pair is two neighbours if interleaved is
// set, and otherwise has an element from each half. The result has at least 32 bits.
func (b Builder) RotatePairs(x, cos, sin *ir.Value, interleaved bool) *ir.Value {
	last := x.Rank() - 1
	b.Fix(x, last)
	b.Fix(cos, cos.Rank()-1)
	pairs, x := cos.Shape[cos.Rank()-1], b.Widen(x)
	first, second, side := b.SliceAxis(x, last, 0, pairs), b.SliceAxis(x, last, pairs, 2*pairs), last
	if interleaved && pairs > 0 {
		first, second, side = b.Strided(x, last, 0, 2*pairs, 2), b.Strided(x, last, 1, 2*pairs, 2), last+1
	}
	by := func(x, factor *ir.Value) *ir.Value {
		return b.Apply(ir.Mul, x, b.BroadcastLike(b.Convert(factor, x.DType), x))
	}
	turned := b.Join(side, []*ir.Value{
		b.Apply(ir.Sub, by(first, cos), by(second, sin)), b.Apply(ir.Add, by(first, sin), by(second, cos)),
	}, interleaved)
	return b.Concat(last, b.Reshape(turned, ir.With(x.Shape, last, 2*pairs)...), b.SliceAxis(x, last, 2*pairs, x.Shape[last]))
}
