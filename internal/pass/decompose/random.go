package decompose

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// randomBits gives XLA's bits. The state is a key and then a counter.
func (l *lowering) randomBits(spec ir.RandomSpec, state tensor) []number {
	generate := threefryBits
	if spec.Philox {
		generate = philoxBits
	}
	next, bits := generate(state, spec.Type)
	out := bits.convert(unsigned(spec.Type.DType.Size())).bitcast(spec.Type.DType)
	return []number{{re: stack(0, next...)}, {re: out}}
}

// counters returns first, first+1, … as a vector of n.
func counters(first tensor, n int) tensor {
	return first.add(first.with(first.b.Iota(array.Of(first.DType, n), 0)))
}

// words splits a Uint64 into its low and its high half.
func (x tensor) words() (low, high tensor) {
	return x.convert(array.Uint32), x.shiftRight(32).convert(array.Uint32)
}

func joinWords(low, high tensor) tensor {
	return high.convert(array.Uint64).shiftLeft(32).or(low.convert(array.Uint64))
}

// interleave takes slices along an axis from xs in turn, until there are n.
func interleave(axis, n int, xs ...tensor) tensor {
	shape := ir.With(xs[0].Shape, axis, xs[0].Shape[axis]*len(xs))
	return stack(axis+1, xs...).reshape(shape...).slice(axis, 0, n)
}

// threefryBits returns the next state, and elements of at least 32 bits.
func threefryBits(state tensor, t array.Type) (next []tensor, bits tensor) {
	key, counter := state.component(0), state.component(1)
	blocks, axis := t.Shape, -1
	if t.DType.Size() < 8 && t.Rank() > 0 {
		// The two words of a block are neighbours on the first even axis, or else on the longest.
		if axis = slices.IndexFunc(t.Shape, func(dim int) bool { return dim%2 == 0 }); axis < 0 {
			axis = slices.Index(t.Shape, slices.Max(t.Shape))
		}
		blocks = ir.With(t.Shape, axis, arith.CeilDiv(t.Shape[axis], 2))
	}
	n := array.Count(blocks)
	low, high := threefry(key, counters(counter, n).reshape(blocks...))
	next = []tensor{key, counter.add(n)}
	if axis < 0 {
		return next, joinWords(low, high)
	}
	return next, interleave(axis, t.Shape[axis], low, high)
}

// threefry is Threefry-2x32 with 20 rounds.
func threefry(key, counter tensor) (x, y tensor) {
	k0, k1 := key.words()
	keys := []tensor{k0, k1, k0.xor(k1).xor(0x1bd11bda)}
	rotations := [...]int{13, 15, 26, 6, 17, 29, 16, 24}
	x, y = counter.words()
	x, y = x.add(k0), y.add(k1)
	for round := range 20 {
		distance := rotations[round%len(rotations)]
		x = x.add(y)
		y = y.shiftLeft(distance).or(y.shiftRight(32 - distance)).xor(x)
		if injection := round/4 + 1; round%4 == 3 {
			x, y = x.add(keys[injection%3]), y.add(keys[(injection+1)%3].add(injection))
		}
	}
	return x, y
}

// philoxBits is like threefryBits. In a state of two words, the key is also the counter's high half.
func philoxBits(state tensor, t array.Type) (next []tensor, bits tensor) {
	key, low, high := state.component(0), state.component(1), state.component(2%state.Len())
	carried := func(sum tensor) tensor { return high.add(sum.lt(low).convert(array.Uint64)) }
	n := arith.CeilDiv(t.Len(), 16/max(t.DType.Size(), 4))
	lows, end := counters(low, n), low.add(n)
	outputs := philox(key, lows, carried(lows))
	if t.DType.Size() == 8 {
		outputs = []tensor{joinWords(outputs[0], outputs[1]), joinWords(outputs[2], outputs[3])}
	}
	return []tensor{key, end, carried(end)}[:state.Len()], interleave(0, t.Len(), outputs...).reshape(t.Shape...)
}

// philox is Philox-4x32 with 10 rounds.
func philox(key, low, high tensor) []tensor {
	const multiplier0, multiplier1, step0, step1 float64 = 0xd2511f53, 0xcd9e8d57, 0x9e3779b9, 0xbb67ae85
	k0, k1 := key.words()
	x0, x1 := low.words()
	x2, x3 := high.words()
	for range 10 {
		low0, high0 := x0.convert(array.Uint64).mul(multiplier0).words()
		low1, high1 := x2.convert(array.Uint64).mul(multiplier1).words()
		x0, x1, x2, x3 = high1.xor(x1).xor(k0), low1, high0.xor(x3).xor(k1), low0
		k0, k1 = k0.add(step0), k1.add(step1)
	}
	return []tensor{x0, x1, x2, x3}
}
