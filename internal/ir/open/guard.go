package open

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Guard is a condition on given symbols: that Size is not negative or, with Zero, that it is 0.
type Guard struct {
	Size Size
	Zero bool
}

// Guards are the conditions under which a program is right.
type Guards []Guard

// Detour reports whether values fail a guard. It then extends the program's key to that of the next program to try.
// The keys so form a decision tree, in which a pinned length is found in one step.
func (guards Guards) Detour(key []byte, values []int64) (_ []byte, failed bool) {
	for i, g := range guards {
		switch value := g.Size.Eval(values, nil); {
		case g.Zero && value != 0:
			return binary.AppendVarint(binary.AppendUvarint(key, uint64(i)), value), true
		case value < 0:
			return binary.AppendVarint(binary.AppendUvarint(key, uint64(i)), 0), true
		}
	}
	return key, false
}

const (
	leastBound = 16
	mostOpen   = 1 << 30 // Lengths are Int32s in the IR.
)

// AppendBounds appends the bound for each of the values of given symbols, which is 0 if that is to be a constant.
//
// Bounds double. The lengths 0 and 1 stay static, since they decide what is empty and what broadcasts.
// A length that is just short of another takes that one's bound, so that lengths which grow together,
// as a decoder's past and its mask do, change their bounds in the same call.
func AppendBounds(bounds, values []int64) []int64 {
	for _, value := range values {
		longest := value
		for _, other := range values {
			if other > longest && value >= other-other/8 {
				longest = other
			}
		}
		if value < 2 || longest > min(mostOpen, math.MaxInt) {
			bounds = append(bounds, 0)
		} else {
			bounds = append(bounds, max(int64(1)<<bits.Len64(uint64(longest-1)), leastBound))
		}
	}
	return bounds
}

// AppendKey appends what tells apart the tables of these values and bounds, before any guard.
func AppendKey(key []byte, values, bounds []int64) []byte {
	for i, bound := range bounds {
		key = binary.AppendVarint(key, bound)
		if bound == 0 {
			key = binary.AppendVarint(key, values[i])
		}
	}
	return key
}
