package live

import (
	"bytes"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// fewestTerms is the size below which a sum or a Pad is written out element by element, and so has no loop to end early.
const fewestTerms = 9

// tail says that all elements of a value are fill, from the end of a prefix on. The fill may be of a narrower type.
type tail struct {
	start prefix // nil if nothing is known
	fill  *ir.Value
}

// tailOf finds the tail that a filled Extent has left along an axis of v. It looks through what package legalize puts in between.
func tailOf(v *ir.Value, axis int) tail {
	op := v.Op
	if op == nil || v.Shape[axis] <= 1 || v.Len() == 0 {
		return tail{}
	}
	switch op.Kind {
	case ir.Extent:
		if len(op.Args) == 3 && op.Axis() == axis {
			return tail{lengthOf(op), op.Args[2]}
		}
		if t := tailOf(op.Args[0], axis); t.start != nil && (len(op.Args) == 2 || isSame(t.fill, op.Args[2])) {
			return t
		}
	case ir.Convert:
		if op.Args[0].DType.IsHalf() && v.DType == array.Float32 {
			return tailOf(op.Args[0], axis)
		}
	case ir.Transpose:
		return tailOf(op.Args[0], op.Permutation()[axis])
	case ir.Broadcast:
		if from := slices.Index(op.Attr.(ir.BroadcastSpec).Axes, axis); from >= 0 {
			return tailOf(op.Args[0], from)
		}
	case ir.Slice:
		t, spec := tailOf(op.Args[0], axis), op.Attr.(ir.SliceSpec)
		return tail{t.start.times(1, -spec.Start[axis]).over(spec.Stride[axis]), t.fill}
	case ir.Reshape:
		return tailOfReshape(v, axis)
	case ir.Reduce:
		t := tailOf(op.Args[0], ir.OtherAxes(op.Args[0].Rank(), op.Axes())[axis])
		if monoid, ok := op.Regions[0].Monoid(); ok && t.isNeutral(monoid, v.DType) && isNeutral(op.Args[1], monoid, v.DType) {
			return t
		}
	case ir.Dot:
		if d := op.Attr.(ir.DotSpec); axis < len(d.LeftBatch) {
			return zerosOfBoth(op, d.LeftBatch[axis], d.RightBatch[axis])
		}
	}
	return tail{}
}

// tailOfReshape handles an axis that is one of the operand's, or the first part of one.
func tailOfReshape(v *ir.Value, axis int) tail {
	x := v.Op.Args[0]
	for from, dim := range x.Shape {
		if array.Count(x.Shape[:from]) == array.Count(v.Shape[:axis]) && dim%v.Shape[axis] == 0 {
			t := tailOf(x, from)
			return tail{t.start.over(dim / v.Shape[axis]), t.fill}
		}
	}
	return tail{}
}

func isSame(x, y *ir.Value) bool {
	a, b := x.Literal(), y.Literal()
	return x == y || a != nil && b != nil && a.DType == b.DType && bytes.Equal(a.Data, b.Data)
}

// isNeutral reports whether a scalar changes nothing in a reduction of that type, but perhaps the sign of a zero.
func isNeutral(fill *ir.Value, monoid ir.Kind, dtype array.DType) bool {
	if literal := fill.Literal(); literal != nil && dtype.Is(array.Float) {
		return literal.Float(0) == ir.Identity(monoid, dtype).Float(0)
	}
	return fill.IsIdentity(monoid)
}

func (t tail) isNeutral(monoid ir.Kind, dtype array.DType) bool {
	return t.start != nil && isNeutral(t.fill, monoid, dtype)
}

// zerosOfBoth is the tail of zeros that a Dot's operands have in common, along an axis of each. Zeros in one would not hide a NaN in the other.
func zerosOfBoth(dot *ir.Op, left, right int) tail {
	x, y, dtype := tailOf(dot.Args[0], left), tailOf(dot.Args[1], right), dot.Results[0].DType
	if dot.Kind != ir.Dot || !x.isNeutral(ir.Add, dtype) || !y.isNeutral(ir.Add, dtype) {
		return tail{}
	}
	return tail{x.start.join(y.start), x.fill}
}

// trimReduce leaves out the terms that change nothing, and gives the prefixes of the operands.
func trimReduce(op *ir.Op, found *prefixes) []prefix {
	x, reduced := op.Args[0], slices.Sorted(slices.Values(op.Axes()))
	found.terms = make([]prefix, len(reduced))
	if monoid, ok := op.Regions[0].Monoid(); ok && array.Count(ir.Pick(x.Shape, reduced)) >= fewestTerms {
		for i, axis := range reduced {
			if t := tailOf(x, axis); t.isNeutral(monoid, x.DType) {
				found.terms[i] = t.start
			}
		}
	}
	return ir.Pick(slices.Concat(found.results, found.terms), ir.Inverse(slices.Concat(ir.OtherAxes(x.Rank(), reduced), reduced)))
}

// trimDot leaves out the terms that are zero, and gives the prefixes of the operands.
func trimDot(op *ir.Op, found *prefixes) [][]prefix {
	d := op.Attr.(ir.DotSpec)
	x, y := op.Factors()
	found.terms = make([]prefix, len(d.LeftContract))
	if array.Count(ir.Pick(x.Shape, d.LeftContract)) >= fewestTerms {
		for i, left := range d.LeftContract {
			found.terms[i] = zerosOfBoth(op, left, d.RightContract[i]).start
		}
	}
	leftFree, rightFree := d.FreeAxes(x.Rank(), y.Rank())
	batch, free := found.results[:len(d.LeftBatch)], found.results[len(d.LeftBatch):]
	return [][]prefix{
		ir.Pick(slices.Concat(batch, free[:len(leftFree)], found.terms), ir.Inverse(slices.Concat(d.LeftBatch, leftFree, d.LeftContract))),
		ir.Pick(slices.Concat(batch, free[len(leftFree):], found.terms), ir.Inverse(slices.Concat(d.RightBatch, rightFree, d.RightContract))),
	}
}

// trimPad takes over the tails of its operand that hold its own fill or are undefined, and gives the prefixes of the operand.
func trimPad(op *ir.Op, found *prefixes) []prefix {
	x, spec := op.Args[0], op.Attr.(ir.PadSpec)
	isPlain := op.Results[0].Len() >= fewestTerms && spec.OnlySurrounds()
	in, piece := make([]prefix, x.Rank()), defined(x, make([]prefix, x.Rank()))
	for axis := range in {
		if t := tailOf(x, axis); t.start != nil && isSame(t.fill, op.Args[1]) {
			piece[axis] = t.start
		}
		if isPlain && piece[axis] != nil && x.Shape[axis] > 1 {
			in[axis], found.piece = piece[axis], piece
		} else {
			in[axis], piece[axis] = found.results[axis].times(1, -spec.Low[axis]).over(spec.Interior[axis]+1), nil
		}
	}
	return in
}
