package runner

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/variable"
)

// kept is one tensor of a conversation's state. It lies at the start of each axis of a variable, which is its room.
type kept struct {
	shape []int
	room  *variable.Cell // nil until the shape is known
}

// keep takes a dense array, which nothing else may use from now on.
func keep(a *array.Array) kept { return kept{a.Shape, variable.Holding(a)} }

// moveTo gives k a room of a shape, unless it has one.
func (k *kept) moveTo(shape []int) {
	if !slices.Equal(k.room.Type().Shape, shape) {
		k.room = variable.Holding(k.copyIn(shape))
	}
}

// copyIn returns a new array of a shape that starts with k's elements. The rest is 0.
func (k *kept) copyIn(shape []int) *array.Array {
	from := k.room.Held()
	to := array.New(array.Of(from.DType, shape...))
	if array.Count(k.shape) > 0 {
		copyBox(to.Data, from.Data, to.Shape, from.Shape, k.shape)
	}
	return to
}

// copyBox copies the first elements along each axis, from an array of one shape to an array of another.
func copyBox(to, from []byte, toShape, fromShape, box []int) {
	if len(box) == 0 {
		copy(to, from)
		return
	}
	toRow, fromRow := len(to)/toShape[0], len(from)/fromShape[0]
	if slices.Equal(box[1:], toShape[1:]) && slices.Equal(box[1:], fromShape[1:]) {
		copy(to, from[:box[0]*fromRow])
		return
	}
	for i := range box[0] {
		copyBox(to[i*toRow:][:toRow], from[i*fromRow:][:fromRow], toShape[1:], fromShape[1:], box[1:])
	}
}

// capacityFor is the room for a growing axis with a bound. A power of two is its own. The sum of the bounds of a past
// and of a few new positions is rounded up, so that calls with one such position or with several agree on the room.
func capacityFor(bound int) int {
	step := max(1<<bits.Len(uint(bound))/8, 16)
	return arith.RoundUp(bound, step)
}
