package narrow

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass/legalize"
)

// inIntegers gives the product of operands whose shifts and scales are constant along the sum, or nil.
//
// With codes a and w and shifts s and t, Σ (a+s)(w+t) = Σ aw + s·Σ (w+t) + t·Σ a. That also holds where Int32 wraps.
func (p product) inIntegers(x, y *quantised) *ir.Value {
	if !p.hasFixedParts(x, leftSide) || !p.hasFixedParts(y, rightSide) {
		return nil
	}
	isFloat := p.result.DType == array.Float32
	if isFloat && float64(p.centred(x).magnitude())*float64(p.centred(y).magnitude())*float64(p.terms()) > math.MaxInt32 {
		return nil
	}
	var total *ir.Value
	if p.groups() > 1 && p.length() == 1 {
		x, y, total = p.depthwise(x, y)
	} else {
		x, y, total = p.ofWords(x, y)
	}
	ofLeft := func(v *ir.Value) *ir.Value { return p.spread(p.once(v, leftSide), leftSide) }
	ofRight := func(v *ir.Value) *ir.Value { return p.spread(p.once(v, rightSide), rightSide) }
	if x.shifts != nil {
		centred := p.Apply(ir.Add, y.codes, p.sum(y.shifts, func(v *ir.Value) *ir.Value { return v }, y.codes.Type))
		columns := p.sumAlong(centred, rightSide)
		total = p.Apply(ir.Add, total, p.Apply(ir.Mul, p.sum(x.shifts, ofLeft, total.Type), columns))
	}
	if y.shifts != nil {
		total = p.Apply(ir.Add, total, p.Apply(ir.Mul, p.sum(y.shifts, ofRight, total.Type), p.rowSums(x.codes)))
	}
	if !isFloat {
		return total
	}
	sums := p.Convert(total, array.Float32)
	scale := p.Apply(ir.Mul, p.scale(x.scales, ofLeft, total.Shape), p.scale(y.scales, ofRight, total.Shape))
	result := p.Apply(ir.Mul, sums, scale)
	p.rescaled[result] = x.scales != nil && y.scales != nil
	return result
}

func (p product) hasFixedParts(q *quantised, s side) bool {
	return q.offsets == nil && p.centred(q) != unknown && !slices.ContainsFunc(q.coarse(), func(v *ir.Value) bool { return !p.isFixed(v, s) })
}

// ofWords multiplies the codes, several at a time. It also returns the operands as it has recoded them.
func (p product) ofWords(x, y *quantised) (_, _ *quantised, total *ir.Value) {
	_, isDot := p.attr.(ir.DotSpec)
	inNibbles := isDot && p.isConstant(y.codes) && p.rangeOf(y.codes).width() <= nibbles.width() && p.length()%8 == 0
	m := p.methodFor(x, y, false, inNibbles)
	x, y = p.recoded(x, m.left), p.recoded(y, m.right)

	size := m.fields.perWord()
	narrowed := p.Convert(x.codes, m.left.dtype())
	left := p.leftWords(m, p.blocks(p.filled(narrowed, p.packedAxis(leftSide), size), p.packedAxis(leftSide), size))
	right := p.pack(p.blocks(p.filled(y.codes, p.packedAxis(rightSide), size), p.packedAxis(rightSide), size), m.fields)
	return x, y, p.emit(left, right, func(left, right []*ir.Value) *ir.Value { return p.dot(m, left, right, p.Scalar(array.Int32, 0)) })
}

// filled pads each group's part of the packed axis with zeros, to a multiple of size.
func (p product) filled(v *ir.Value, axis, size int) *ir.Value {
	length, whole := p.length(), arith.RoundUp(p.length(), size)
	if length == whole {
		return v
	}
	groups := v.Shape[axis] / length
	grouped := p.Reshape(v, slices.Insert(ir.With(v.Shape, axis, groups), axis+1, length)...)
	return p.Reshape(p.PadTo(grouped, ir.With(grouped.Shape, axis+1, whole)), ir.With(v.Shape, axis, groups*whole)...)
}

// depthwise is ofWords for a Conv whose groups have one channel each, so that there are no neighbours to pack.
func (p product) depthwise(x, y *quantised) (_, _ *quantised, total *ir.Value) {
	x, y = p.recoded(x, bytes), p.recoded(y, signedBytes)
	left, right := p.withUnitAxis(p.Convert(x.codes, array.Uint8)), p.withUnitAxis(p.Convert(y.codes, array.Int8))
	return x, y, p.emit(left, right, func(left, right []*ir.Value) *ir.Value {
		a, w := p.Convert(left[0], array.Int32), p.Convert(right[0], array.Int32)
		if !p.level.HasDot(isa.Shorts) {
			return p.Apply(ir.Mul, a, w)
		}
		// The high half of a is zero, so this is a·w, which it gives faster than a 32-bit multiplication does.
		return p.Op(ir.LaneDot, ir.LaneForm(isa.Shorts), a, w, p.Scalar(array.Int32, 0))
	})
}

// sumAlong adds up a value that has an operand's shape along the summed axes, and spreads that to the result.
func (p product) sumAlong(v *ir.Value, s side) *ir.Value {
	return p.spread(legalize.Sum(p.Rewriter, v, p.summed(s)), s)
}

// rowSums gives, in the shape of the result, the sum of the left codes that go into each element.
func (p product) rowSums(codes *ir.Value) *ir.Value {
	c, isConv := p.attr.(ir.ConvSpec)
	if !isConv {
		return p.sumAlong(codes, leftSide)
	}
	last, groups := codes.Rank()-1, c.FeatureGroups
	byPixel := legalize.Sum(p.Rewriter, p.blocks(codes, last, p.length()), []int{last + 1})
	around := func(list []int, x int) []int { return slices.Concat([]int{x}, list, []int{x}) }
	sums := p.Slide(ir.Add, byPixel, ir.Window{
		Size: around(c.Size, 1), Stride: around(c.Stride, 1), Low: around(c.Low, 0), High: around(c.High, 0),
		BaseDilation: around(c.BaseDilation, 1), Dilation: around(c.Dilation, 1),
	})
	shape := append(slices.Clip(sums.Shape), p.result.Shape[last]/groups)
	return p.Reshape(p.Broadcast(sums, shape, ir.Axes(last+1)), p.result.Shape...)
}
