package narrow

import (
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// This file packs narrow numbers into Int32 words, and takes them out again.

// blocks cuts an axis of v into blocks of a size, and moves the positions within a block to a new last axis.
func (n *narrower) blocks(v *ir.Value, axis, size int) *ir.Value {
	shape := slices.Insert(ir.With(v.Shape, axis, v.Shape[axis]/size), axis+1, size)
	return n.MoveAxis(n.Reshape(v, shape...), axis+1, v.Rank())
}

// perBlock takes one element of v for each block along an axis, and adds a last axis of length 1.
func (n *narrower) perBlock(v *ir.Value, axis, size int) *ir.Value {
	spec := ir.SliceSpec{Start: make([]int, v.Rank()), Limit: v.Shape, Stride: ir.With(ir.Repeat(1, v.Rank()), axis, size)}
	return n.withUnitAxis(n.Op(ir.Slice, spec, v))
}

func (n *narrower) withUnitAxis(v *ir.Value) *ir.Value {
	return n.Reshape(v, append(slices.Clip(v.Shape), 1)...)
}

// fields says how narrow numbers lie in a word. A word has so many lanes, and successive numbers go to successive lanes.
// One shift and one mask then give a word of successive numbers, as a LaneDot takes them.
type fields struct{ bits, lanes int }

func (f fields) perWord() int { return 32 / f.bits }

// shift is the position of a word's number i.
func (f fields) shift(i int) int { return i/f.lanes*f.bits + i%f.lanes*32/f.lanes }

// pack makes words of the low bits of the Int32s along the last axis of v.
func (n *narrower) pack(v *ir.Value, f fields) *ir.Value {
	last, per := v.Rank()-1, f.perWord()
	words := arith.CeilDiv(v.Shape[last], per)
	v = n.PadTo(n.with(ir.And, v, 1<<f.bits-1), ir.With(v.Shape, last, words*per))
	// Two short reductions are written out, where one of eight terms would be a loop.
	shape := slices.Concat(v.Shape[:last], []int{words, per / f.lanes, f.lanes})
	shifts := ir.Each(ir.Axes(per), func(i int) int32 { return int32(f.shift(i)) })
	spread := n.Broadcast(n.Constant(array.From(shifts, shape[last+1:]...)), shape, []int{last + 1, last + 2})
	v = n.Apply(ir.ShiftLeft, n.Reshape(v, shape...), spread)
	return n.Reduce(ir.Or, n.Reduce(ir.Or, v, last+2), last+1)
}

// field is number i of words, as an Int32.
func (n *narrower) field(words []*ir.Value, f fields, i int, isSigned bool) *ir.Value {
	word, shift := words[i/f.perWord()], f.shift(i%f.perWord())
	if isSigned {
		return n.with(ir.ShiftRightArithmetic, n.with(ir.ShiftLeft, word, 32-f.bits-shift), 32-f.bits)
	}
	return n.with(ir.And, n.with(ir.ShiftRightLogical, word, shift), 1<<f.bits-1)
}

// lanesOf gives words that have one of the numbers of words in each lane, in order. Numbers narrower than a lane have no sign.
func (n *narrower) lanesOf(words []*ir.Value, f fields) (spread []*ir.Value) {
	if f.perWord() == f.lanes {
		return words
	}
	mask := 0
	for i := range f.lanes {
		mask |= (1<<f.bits - 1) << f.shift(i)
	}
	for _, word := range words {
		for i := 0; i < f.perWord(); i += f.lanes {
			spread = append(spread, n.with(ir.And, n.with(ir.ShiftRightLogical, word, f.shift(i)), mask))
		}
	}
	return spread
}

// with applies a binary op to v and a number.
func (n *narrower) with(kind ir.Kind, v *ir.Value, number int) *ir.Value {
	return n.Apply(kind, v, n.Full(v.Type, float64(number)))
}

// toWord gives the bits of a number of at most 32 as an Int32.
func (n *narrower) toWord(v *ir.Value) *ir.Value {
	if v.DType.Is(array.Float) {
		v = n.Op(ir.Bitcast, ir.ElementType(bitsOf(v.DType)), v)
	}
	return n.Convert(v, array.Int32)
}

// fromWord undoes toWord.
func (n *narrower) fromWord(word *ir.Value, dtype array.DType) *ir.Value {
	if dtype.Is(array.Float) {
		return n.Op(ir.Bitcast, ir.ElementType(dtype), n.Convert(word, bitsOf(dtype)))
	}
	return n.Convert(word, dtype)
}

func bitsOf(float array.DType) array.DType {
	if float.IsHalf() {
		return array.Uint16
	}
	return array.Int32
}

// largestDivisor is the largest divisor of x that is at most limit.
func largestDivisor(x, limit int) int {
	d := min(x, limit)
	for x%d != 0 {
		d--
	}
	return d
}
