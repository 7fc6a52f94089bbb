package legalize

import (
	"math"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Register tiles multiply floats alone. Quantised models multiply small integers, whose
// sums float32 holds exactly for some hundreds of terms, so those are summed in blocks of floats.
const (
	exactInFloat     = 1 << 24
	fewestExactTerms = 64
	mostExactBlocks  = 32
	// smallProduct is the most multiplications for which the conversions would not pay.
	smallProduct = 1 << 12
)

// exactSlices says how to slice an integer product's operands, along one axis of each, so that
// float32 sums each slice exactly. The length is 0 if there is no way that is worth it.
func exactSlices(op *ir.Op) (left, right, length int) {
	x, y := op.Args[0], op.Args[1]
	if x.DType != array.Int32 || isEmpty(x) || isEmpty(y) {
		return 0, 0, 0
	}
	var terms int
	isGrouped := false
	switch spec := op.Attr.(type) {
	case ir.DotSpec:
		if len(spec.LeftContract) == 0 {
			return 0, 0, 0
		}
		left, right, terms = spec.LeftContract[0], spec.RightContract[0], termsOf(x, spec.LeftContract)
	case ir.ConvSpec:
		left, right, terms = spec.Input[1], spec.Kernel[1], y.Len()/y.Shape[spec.Kernel[0]]
		isGrouped = spec.FeatureGroups > 1
	}
	exact, steps := int(exactInFloat/max(magnitude(x)*magnitude(y), 1)), y.Shape[right]
	switch {
	case float64(terms)*float64(op.Results[0].Len()) <= smallProduct:
		return 0, 0, 0
	case terms <= exact:
		return left, right, x.Shape[left]
	case isGrouped || exact < max(fewestExactTerms, terms/steps) || terms > mostExactBlocks*exact:
		return 0, 0, 0
	}
	return left, right, arith.CeilDiv(steps, arith.CeilDiv(steps, exact/(terms/steps)))
}

// magnitude bounds the absolute values of an integer's elements.
func magnitude(v *ir.Value) float64 {
	const depth = 8
	low, high := bounds(v, depth)
	return max(-low, high)
}

func bounds(v *ir.Value, depth int) (low, high float64) {
	least, most := 0.0, math.Exp2(float64(8*v.DType.Size()))-1
	if v.DType.Is(array.Signed) {
		least, most = -(most+1)/2, (most-1)/2
	}
	if v.Op == nil || depth == 0 {
		return least, most
	}
	args := v.Op.Args
	switch kind := v.Op.Kind; {
	case kind == ir.Constant:
		if v.Len() != 1 {
			return least, most
		}
		return v.Literal().Float(0), v.Literal().Float(0)
	case kind == ir.Convert, kind.Has(ir.StaticView):
		if !args[0].DType.Is(array.Integer) {
			return least, most
		}
		low, high = bounds(args[0], depth-1)
	case kind == ir.Add, kind == ir.Sub:
		low, high = bounds(args[0], depth-1)
		otherLow, otherHigh := bounds(args[1], depth-1)
		if v.Op.Kind == ir.Sub {
			otherLow, otherHigh = -otherHigh, -otherLow
		}
		low, high = low+otherLow, high+otherHigh
	default:
		return least, most
	}
	if low < least || high > most { // it may wrap
		return least, most
	}
	return low, high
}

// inFloats emits an integer Dot or Conv as a sum of float32 ones, or returns nil if it cannot.
func (l *lowering) inFloats(op *ir.Op, x, y *ir.Value) (total *ir.Value) {
	left, right, length := exactSlices(op)
	if length == 0 {
		return nil
	}
	for start := 0; start < x.Shape[left]; start += length {
		slice := func(v *ir.Value, axis int) *ir.Value {
			return l.Convert(l.SliceAxis(v, axis, start, min(start+length, v.Shape[axis])), array.Float32)
		}
		part := l.Convert(l.lower(op, []*ir.Value{slice(x, left), slice(y, right)})[0], x.DType)
		if total != nil {
			part = l.Apply(ir.Add, total, part)
		}
		total = part
	}
	return total
}

func sumsInFloats(op *ir.Op) bool {
	_, _, length := exactSlices(op)
	return length > 0
}
