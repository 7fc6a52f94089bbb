package narrow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// A weight that is no constant cannot be repacked once. It can stay narrow all the same if its codes lie side by side
// along the sum, since the words that hold them are then read as they are.

// storedFields is how codes of so many bits lie in memory.
func storedFields(bits int) fields { return fields{bits: bits, lanes: 32 / bits} }

// storedWords gives the words in memory that hold right's codes, in blocks of a size, or nil if they do not lie so.
func (p product) storedWords(codes *ir.Value, bits, size int) *ir.Value {
	last := codes.Rank() - 1
	if bits > 8 || p.packedAxis(rightSide) != last || size%storedFields(bits).perWord() != 0 {
		return nil
	}
	if bits == 8 && p.left.Len() == p.terms() {
		return nil // one row reads bytes faster as an ordinary reduction
	}
	source := codes
	for source.Is(ir.Reshape) {
		source = source.Op.Args[0]
	}
	if bits == 4 {
		source = pairedIn(source)
	}
	if source == nil || source.DType.Size() != 1 || source.Op != nil && source.Op.Kind.Has(ir.View) && !source.Is(ir.Reshape) {
		return nil
	}
	return p.Op(ir.Words, nil, p.Reshape(source, append(ir.With(codes.Shape, last, codes.Shape[last]/size), size*bits/8)...))
}

// pairedIn returns the bytes whose low and then high halves are the elements of v, or nil.
func pairedIn(v *ir.Value) *ir.Value {
	if !v.Is(ir.And) || v.DType != array.Uint8 || !v.Op.Args[0].Is(ir.ShiftRightLogical) {
		return nil
	}
	mask, both, shifts, last := v.Op.Args[1].Splat(), v.Op.Args[0].Op.Args[0], v.Op.Args[0].Op.Args[1], v.Rank()-1
	if mask == nil || mask.Int(0) != 15 || !isRepeated(both) || !isRepeated(shifts) {
		return nil
	}
	axesOf := func(broadcast *ir.Value) []int { return broadcast.Op.Attr.(ir.BroadcastSpec).Axes }
	amounts, source := shifts.Op.Args[0].Literal(), both.Op.Args[0]
	if amounts == nil || !slices.Equal(amounts.Data, []byte{0, 4}) || !slices.Equal(axesOf(shifts), []int{last}) ||
		2*source.Len() != v.Len() || !slices.IsSorted(axesOf(both)) || slices.Contains(axesOf(both), last) {
		return nil
	}
	return source
}

// inLaneOrder reorders the left codes along the last axis, to meet those that lanesOf takes from stored words.
func (n *narrower) inLaneOrder(codes *ir.Value, f fields) *ir.Value {
	last := codes.Rank() - 1
	shape := slices.Concat(codes.Shape[:last], []int{codes.Shape[last] / f.perWord(), f.lanes, f.perWord() / f.lanes})
	return n.Reshape(n.MoveAxis(n.Reshape(codes, shape...), last+2, last+1), codes.Shape...)
}
