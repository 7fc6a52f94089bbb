package narrow

import (
	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Bounds on the terms in a block of integers. The code for a block is written out, and its sum must be exact in float32.
const (
	leastIntegerBlock = 16
	mostIntegerBlock  = 128
)

// inBlocks gives the product of symmetric codes and a quantised weight, whose parts are constant in blocks along the sum, or nil.
//
// For a block with codes a and w, scales s and t and the weight's offset m, Σ (a·s)(w·t + m) = s·t·Σ aw + m·s·Σ a.
// An element of each operand is a block: its codes, its scale, and then what is needed for the last of those terms.
func (p product) inBlocks(x, y *quantised) *ir.Value {
	size := p.integerBlock(x, y)
	if size == 0 {
		return nil
	}
	inNibbles := p.rangeOf(y.codes).width() <= nibbles.width()
	m := p.methodFor(x, y, true, inNibbles)
	weights := p.weightWords(y, m, size)
	if weights == nil {
		return nil
	}
	x, y = p.recoded(x, m.left), p.recoded(y, m.right)

	leftAxis, rightAxis := p.packedAxis(leftSide), p.packedAxis(rightSide)
	ofLeft := func(v *ir.Value) *ir.Value { return p.perBlock(v, leftAxis, size) }
	ofRight := func(v *ir.Value) *ir.Value { return p.perBlock(v, rightAxis, size) }
	codes := p.blocks(p.Convert(x.codes, array.Int8), leftAxis, size)
	sums := p.withUnitAxis(p.Reduce(ir.Add, p.Convert(codes, array.Int32), codes.Rank()-1))
	leftScale, rightScale := p.scale(x.scales, ofLeft, sums.Shape), p.scale(y.scales, ofRight, ofRight(y.codes).Shape)
	if !p.isConstant(p.right) {
		codes = p.inLaneOrder(codes, m.fields)
	}
	left := []*ir.Value{p.leftWords(m, codes), p.toWord(leftScale)}
	right := []*ir.Value{weights, p.toWord(rightScale)}
	leftCodes, rightCodes := left[0].Shape[p.left.Rank()], right[0].Shape[p.right.Rank()]

	// One shift for the whole weight costs nothing: its part of the sum is where the sum starts.
	shift := p.shiftRange(y)
	hasOffset := y.offsets != nil || shift.width() > 0 || shift.magnitude() > bytes.high
	if hasOffset {
		offset := p.Apply(ir.Mul, p.sum(y.shifts, ofRight, rightScale.Type), rightScale)
		right = append(right, p.toWord(p.Apply(ir.Add, offset, p.sum(y.offsets, ofRight, rightScale.Type))))
		left = append(left, p.toWord(p.Apply(ir.Mul, p.Convert(sums, array.Float32), leftScale)))
	} else if shift.low != 0 {
		left = append(left, p.with(ir.Mul, sums, shift.low))
	}
	return p.emit(p.Concat(p.left.Rank(), left...), p.Concat(p.right.Rank(), right...), func(left, right []*ir.Value) *ir.Value {
		float := func(word *ir.Value) *ir.Value { return p.fromWord(word, array.Float32) }
		start := p.Scalar(array.Int32, 0)
		if !hasOffset && shift.low != 0 {
			start = left[leftCodes+1]
		}
		total := p.Convert(p.dot(m, left[:leftCodes], right[:rightCodes], start), array.Float32)
		scale := p.Apply(ir.Mul, float(left[leftCodes]), float(right[rightCodes]))
		if !hasOffset {
			return p.Apply(ir.Mul, total, scale)
		}
		return p.Apply(ir.FMA, total, scale, p.Apply(ir.Mul, float(left[leftCodes+1]), float(right[rightCodes+1])))
	})
}

// weightWords gives the words of y's codes, recoded for a method, in blocks of a size. It is nil if they would have to be repacked on every call.
func (p product) weightWords(y *quantised, m method, size int) *ir.Value {
	if p.isConstant(p.right) {
		return p.pack(p.blocks(p.recoded(y, m.right).codes, p.packedAxis(rightSide), size), m.fields)
	}
	const signs = -0x7f7f7f80 // the top bit of each byte
	words := p.storedWords(y.codes, m.fields.bits, size)
	switch by := p.move(y, m.right); {
	case words == nil || by == 0:
		return words
	case m.fields.bits == 8 && (by == 128 || by == -128):
		return p.with(ir.Xor, words, signs)
	}
	return nil
}

// integerBlock is the number of terms in a block, or 0 if inBlocks does not apply.
func (p product) integerBlock(x, y *quantised) int {
	isSymmetric := x.offsets == nil && p.shiftRange(x).width() == 0 && p.centred(x).within(signedBytes)
	if p.result.DType != array.Float32 || !isSymmetric {
		return 0
	}
	size := p.length()
	for s, q := range []*quantised{leftSide: x, rightSide: y} {
		for _, part := range q.coarse() {
			size = arith.GCD(size, p.runsOf(part)[p.packedAxis(side(s))])
		}
	}
	if size%leastIntegerBlock != 0 {
		return 0
	}
	return leastIntegerBlock * largestDivisor(size/leastIntegerBlock, mostIntegerBlock/leastIntegerBlock)
}
