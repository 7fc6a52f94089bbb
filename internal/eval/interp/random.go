package interp

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The generators are those of Salmon and others, "Parallel random numbers: as
// easy as 1, 2, 3", with XLA's use of the state and order of the outputs. The
// state is a key and a counter. A type narrower than 32 bits takes a word's low bits.

func randomBits(spec ir.RandomSpec, state *array.Array) []*array.Array {
	state, out := state.Clone(), array.New(spec.Type)
	if spec.Philox {
		fillPhilox(out, array.View[uint64](state))
	} else {
		fillThreefry(out, array.View[uint64](state))
	}
	return []*array.Array{state, out}
}

func fillThreefry(out *array.Array, state []uint64) {
	if out.DType.Size() == 8 || out.Rank() == 0 {
		for i := range out.Len() {
			out.SetBits(i, threefry(state[0], state[1]))
			state[1]++
		}
		return
	}
	// The two words of a block are neighbours on the first even axis, or else on the longest.
	axis := slices.IndexFunc(out.Shape, func(dim int) bool { return dim%2 == 0 })
	if axis < 0 {
		axis = slices.Index(out.Shape, slices.Max(out.Shape))
	}
	strides := array.Strides(out.Shape)
	for _, index := range indices(ir.With(out.Shape, axis, ceilDiv(out.Shape[axis], 2))) {
		block, at := threefry(state[0], state[1]), inner(index, strides)+index[axis]*strides[axis]
		state[1]++
		out.SetBits(at, block)
		if 2*index[axis]+1 < out.Shape[axis] {
			out.SetBits(at+strides[axis], block>>32)
		}
	}
}

// threefry is Threefry-2x32 with 20 rounds. The first word of each pair is the low half.
func threefry(key, counter uint64) uint64 {
	keys := [3]uint32{uint32(key), uint32(key >> 32), uint32(key) ^ uint32(key>>32) ^ 0x1bd11bda}
	rotations := [2][4]int{{13, 15, 26, 6}, {17, 29, 16, 24}}
	x, y := uint32(counter)+keys[0], uint32(counter>>32)+keys[1]
	for group := range uint32(5) {
		for _, distance := range rotations[group%2] {
			x += y
			y = bits.RotateLeft32(y, distance) ^ x
		}
		x, y = x+keys[(group+1)%3], y+keys[(group+2)%3]+group+1
	}
	return uint64(y)<<32 | uint64(x)
}

func fillPhilox(out *array.Array, state []uint64) {
	// In a state of two words, the key is also the counter's high half.
	low, high := state[1], state[2%len(state)]
	width := max(out.DType.Size()/4, 1) // in words
	for first := 0; first < out.Len(); first += 4 / width {
		block := philox(state[0], low, high)
		for i := range min(4/width, out.Len()-first) {
			out.SetBits(first+i, uint64(block[(i+1)*width-1])<<32|uint64(block[i*width]))
		}
		low++
		if low == 0 {
			high++
		}
	}
	copy(state[1:], []uint64{low, high})
}

// philox is Philox-4x32 with 10 rounds.
func philox(key, low, high uint64) [4]uint32 {
	x := [4]uint32{uint32(low), uint32(low >> 32), uint32(high), uint32(high >> 32)}
	k0, k1 := uint32(key), uint32(key>>32)
	for range 10 {
		high0, low0 := bits.Mul32(x[0], 0xd2511f53)
		high1, low1 := bits.Mul32(x[2], 0xcd9e8d57)
		x = [4]uint32{high1 ^ x[1] ^ k0, low1, high0 ^ x[3] ^ k1, low0}
		k0, k1 = k0+0x9e3779b9, k1+0xbb67ae85
	}
	return x
}
