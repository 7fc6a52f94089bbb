package narrow

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// maximumOfCodes gives a ReduceWindow that takes the maximum of dequantised values by that of their codes, or nil.
// Dequantising with one positive scale keeps the order, so the result is the same, and only bytes need be stored.
func (n *narrower) maximumOfCodes(op *ir.Op, x, initial *ir.Value) *ir.Value {
	isLowest := func(v *ir.Value) bool { return v.Splat() != nil && math.IsInf(v.Splat().Float(0), -1) }
	if monoid, ok := op.Regions[0].Monoid(); !ok || monoid != ir.Max || x.DType != array.Float32 || x.Len() == 0 || !isLowest(initial) {
		return nil
	}
	w := op.Attr.(ir.Window)
	var pad *ir.Op
	if x.Is(ir.Pad) && isLowest(x.Op.Args[1]) && leavesNoWindowEmpty(x.Op, w) {
		pad, x = x.Op, x.Op.Args[0]
	}
	q := n.quantised(x)
	if q == nil || len(q.scales) != 1 || q.offsets != nil || n.centred(q) == unknown || !n.isUniform(q) {
		return nil
	}
	if scale := q.scales[0].Splat(); scale == nil || !(scale.Float(0) > 0) || math.IsInf(scale.Float(0), 0) {
		return nil
	}
	codes := q.codes
	if pad != nil {
		codes = n.Op(ir.Pad, pad.Attr, codes, n.Constant(ir.Identity(ir.Max, codes.DType)))
	}
	codes = n.Convert(n.Slide(ir.Max, codes, w), array.Int32)
	spread := func(v *ir.Value) *ir.Value { return n.Splat(n.first(v), codes.Shape) }
	centred := n.Convert(n.Apply(ir.Add, codes, n.sum(q.shifts, spread, codes.Type)), array.Float32)
	return n.Apply(ir.Mul, centred, n.Full(centred.Type, q.scales[0].Splat().Float(0)))
}

// leavesNoWindowEmpty reports whether each window on a Pad's result holds an element of its operand.
func leavesNoWindowEmpty(pad *ir.Op, w ir.Window) bool {
	spec := pad.Attr.(ir.PadSpec)
	return pad.Args[0].Len() > 0 && !slices.ContainsFunc(ir.Axes(len(w.Size)), func(axis int) bool {
		low, high := spec.Low[axis], spec.High[axis]
		return min(low, high) < 0 || max(low, high) >= w.Size[axis] || spec.Interior[axis] > 0 || w.Dilation[axis] > 1
	})
}
