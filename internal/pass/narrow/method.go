package narrow

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/ir"
)

// method is a way to multiply two operands' codes exactly, with the instructions of one target.
type method struct {
	form isa.Dot
	// left and right are the ranges that the codes must be moved into.
	left, right interval
	// fields is how right's codes are packed. Left's are as wide as a lane.
	fields fields
	// pairs is how many BytePairs may be added up in 16 bits.
	pairs int
}

// methodFor chooses for two operands. One operand of MixedBytes and BytePairs has no sign:
// right if leftHasSign, and otherwise left. With inNibbles, right's codes are packed in four bits.
func (n *narrower) methodFor(left, right *quantised, leftHasSign, inNibbles bool) method {
	m := method{left: bytes, right: signedBytes, fields: fields{bits: 8, lanes: 4}}
	if leftHasSign {
		m.left, m.right = signedBytes, bytes
	}
	if n.level.HasDot(isa.SignedBytes) {
		m.form, m.left, m.right = isa.SignedBytes, signedBytes, signedBytes
	}
	if inNibbles {
		m.right, m.fields.bits = nibbles, 4
	}
	// The instruction behind BytePairs saturates, so the ranges must prove that it cannot.
	m.pairs = math.MaxInt16 / (2 * max(n.reach(left, m.left)*n.reach(right, m.right), 1))
	switch {
	case n.level.HasDot(isa.SignedBytes):
	case n.level.HasDot(isa.MixedBytes):
		m.form = isa.MixedBytes
	case m.pairs > 0:
		m.form = isa.BytePairs
	default:
		m.form, m.right, m.fields.lanes = isa.Shorts, bytes, 2
	}
	return m
}

// reach bounds the magnitude of q's codes, once they are recoded into a range.
func (n *narrower) reach(q *quantised, into interval) int {
	return n.rangeOf(q.codes).moved(n.move(q, into)).magnitude()
}

// leftWords packs left's codes, which are bytes in blocks along the last axis.
func (n *narrower) leftWords(m method, codes *ir.Value) *ir.Value {
	if m.form == isa.Shorts {
		codes = n.Convert(codes, array.Int16)
	}
	return n.Op(ir.Words, nil, codes)
}

// dot adds to total the products of the codes in the words of a left and a right element.
func (n *narrower) dot(m method, left, right []*ir.Value, total *ir.Value) *ir.Value {
	right = n.lanesOf(right, m.fields)
	if m.form != isa.SignedBytes && m.left == signedBytes {
		left, right = right, left
	}
	chain := func(total *ir.Value, words []int) *ir.Value {
		for _, i := range words {
			total = n.Op(ir.LaneDot, ir.LaneForm(m.form), left[i], right[i], total)
		}
		return total
	}
	if m.form != isa.BytePairs {
		return chain(total, ir.Axes(len(left)))
	}
	const ones = 1<<16 | 1
	for words := range slices.Chunk(ir.Axes(len(left)), m.pairs) {
		total = n.Op(ir.LaneDot, ir.LaneForm(isa.Shorts), chain(n.Scalar(array.Int32, 0), words), n.Scalar(array.Int32, ones), total)
	}
	return total
}
