package decompose

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// randomBits gives XLA's bits. The state is a key and then a counter.
func (l *lowering) randomBits(spec ir.RandomSpec, state tensor) []number {
	generate := threefryBits
	if spec.Philox {
		generate = philoxBits
	}
	next, bits := generate(state, spec.Type)
	out := bitcast(bits.Convert(compose.UnsignedOfSize(spec.Type.DType.Size())), spec.Type.DType)
	return []number{{re: stack(0, next...)}, {re: out}}
}

// counters returns first, first+1, … as a vector of n.
func counters(first tensor, n int) tensor {
	return first.Add(first.Wrap(first.Builder.Iota(array.Of(first.DType, n), 0)))
}

// words splits a Uint64 into its low and its high half.
func words(x tensor) (low, high tensor) {
	return x.Convert(array.Uint32), x.ShiftRight(32).Convert(array.Uint32)
}

func joinWords(low, high tensor) tensor {
	return high.Convert(array.Uint64).ShiftLeft(32).Or(low.Convert(array.Uint64))
}

// interleave takes slices along an axis from xs in turn, until there are n.
func interleave(axis, n int, xs ...tensor) tensor {
	shape := ir.With(xs[0].Shape, axis, xs[0].Shape[axis]*len(xs))
	return stack(axis+1, xs...).Reshape(shape...).Slice(axis, 0, n)
}

// threefryBits returns the next state, and elements of at least 32 bits.
func threefryBits(state tensor, t array.Type) (next []tensor, bits tensor) {
	key, counter := component(state, 0), component(state, 1)
	blocks, axis := t.Shape, -1
	if t.DType.Size() < 8 && t.Rank() > 0 {
		// The two words of a block are neighbours on the first even axis, or else on the longest.
		axis = slices.IndexFunc(t.Shape, func(dim int) bool { return dim%2 == 0 })
		if axis < 0 {
			axis = slices.Index(t.Shape, slices.Max(t.Shape))
		}
		blocks = ir.With(t.Shape, axis, arith.CeilDiv(t.Shape[axis], 2))
	}
	n := array.Count(blocks)
	k0, k1 := words(key)
	c0, c1 := words(counters(counter, n).Reshape(blocks...))
	low, high := compose.Threefry(k0, k1, c0, c1)
	next = []tensor{key, counter.Add(n)}
	if axis < 0 {
		return next, joinWords(low, high)
	}
	return next, interleave(axis, t.Shape[axis], low, high)
}

// philoxBits is like threefryBits. In a state of two words, the key is also the counter's high half.
func philoxBits(state tensor, t array.Type) (next []tensor, bits tensor) {
	key, low, high := component(state, 0), component(state, 1), component(state, 2%state.Len())
	carried := func(sum tensor) tensor { return high.Add(sum.Lt(low).Convert(array.Uint64)) }
	n := arith.CeilDiv(t.Len(), 16/max(t.DType.Size(), 4))
	lows, end := counters(low, n), low.Add(n)
	outputs := philox(key, lows, carried(lows))
	if t.DType.Size() == 8 {
		outputs = []tensor{joinWords(outputs[0], outputs[1]), joinWords(outputs[2], outputs[3])}
	}
	return []tensor{key, end, carried(end)}[:state.Len()], interleave(0, t.Len(), outputs...).Reshape(t.Shape...)
}

// philox is Philox-4x32 with 10 rounds.
func philox(key, low, high tensor) []tensor {
	const multiplier0, multiplier1, step0, step1 float64 = 0xd2511f53, 0xcd9e8d57, 0x9e3779b9, 0xbb67ae85
	k0, k1 := words(key)
	x0, x1 := words(low)
	x2, x3 := words(high)
	for range 10 {
		low0, high0 := words(x0.Convert(array.Uint64).Mul(multiplier0))
		low1, high1 := words(x2.Convert(array.Uint64).Mul(multiplier1))
		x0, x1, x2, x3 = high1.Xor(x1).Xor(k0), low1, high0.Xor(x3).Xor(k1), low0
		k0, k1 = k0.Add(step0), k1.Add(step1)
	}
	return []tensor{x0, x1, x2, x3}
}
