package fuse

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/ir"
)

const (
	// UnrolledTerms is the most terms of a reduction that are written out rather than looped over.
	UnrolledTerms = 4
	// UnrolledElements is the most elements of a Pad, Concat or Cumulative that are computed one by one.
	UnrolledElements = 8
	// RankedRow is the longest row that is sorted by counting, for each key, the keys below it.
	RankedRow = 64
)

// IsView reports whether each element of op's result is an element of its first operand.
// That also holds for an Extent without a fill.
func IsView(op *ir.Op) bool {
	return op.Kind.Has(ir.View) || op.Kind == ir.InMemory || op.Kind == ir.Extent && len(op.Args) == 2
}

// IsPointwise reports whether op works on elements one by one.
func IsPointwise(op *ir.Op) bool { return op.Kind.Elementwise() || op.Kind == ir.Bitcast }

// Terms is the number of terms in each element of a Reduction.
func Terms(op *ir.Op) int {
	switch attr := op.Attr.(type) {
	case ir.Window:
		return array.Count(attr.Size)
	case ir.DotSpec:
		return array.Count(ir.Pick(op.Args[0].Shape, attr.LeftContract))
	case ir.ConvSpec:
		_, filter := op.Factors()
		return array.Count(filter.Shape[:filter.Rank()-1])
	default:
		return array.Count(ir.Pick(op.Args[0].Shape, op.Axes()))
	}
}

// sides is how many results use each element of a Contraction's right operand, and of its left.
func sides(op *ir.Op) (rows, columns int) {
	x, y := op.Factors()
	out := op.Results[0]
	if d, ok := op.Attr.(ir.DotSpec); ok {
		left, right := d.FreeAxes(x.Rank(), y.Rank())
		return array.Count(ir.Pick(x.Shape, left)), array.Count(ir.Pick(y.Shape, right))
	}
	last := out.Rank() - 1
	return array.Count(out.Shape[:last]), out.Shape[last] / op.Attr.(ir.ConvSpec).FeatureGroups
}

// IsProduct reports whether op is a Contraction that gains from register tiles.
func IsProduct(op *ir.Op) bool {
	if !op.Kind.Has(ir.Contraction) || !op.Results[0].DType.Is(array.Float) && op.Results[0].DType != array.Int32 {
		return false
	}
	rows, columns := sides(op)
	if op.HasWords() {
		return columns > 1
	}
	if rows <= tuning.FewRows && Terms(op) >= tuning.LongSum && runsAlongTerms(op) {
		return false // transposing the larger operand would cost more than the product
	}
	if y := op.Args[1]; rows == 1 && op.Kind == ir.Dot {
		return !runsAlongTerms(op) && y.Bytes() > tuning.StreamedMatrix && y.Shape[y.Rank()-1]*y.DType.Size() >= tuning.StreamedRow && Terms(op) >= tuning.LongSum
	}
	return rows > 1 && columns > 1 && Terms(op) > UnrolledTerms && rows*columns*Terms(op) >= tuning.MinProductWork
}

// runsAlongTerms reports whether a reduction's terms, not its results, lie side by side in memory.
func runsAlongTerms(op *ir.Op) bool {
	minor := func(x *ir.Value) int {
		axis := x.Rank() - 1
		for axis > 0 && x.Shape[axis] == 1 {
			axis--
		}
		return axis
	}
	switch attr := op.Attr.(type) {
	case ir.AxisList:
		return slices.Contains(attr, minor(op.Args[0]))
	case ir.DotSpec:
		if op.Args[0].Len() > op.Args[1].Len() {
			return slices.Contains(attr.LeftContract, minor(op.Args[0]))
		}
		return slices.Contains(attr.RightContract, minor(op.Args[1]))
	default:
		return false
	}
}

// FixedStarts gives the clamped starts of a DynamicUpdateSlice that replaces most of its operand
// at a constant place, or nil. It is cheaper to make that anew than to update it.
func FixedStarts(op *ir.Op) []int {
	x, update := op.Args[0], op.Args[1]
	if 2*update.Len() < x.Len() {
		return nil
	}
	starts := make([]int, x.Rank())
	for axis, start := range op.Args[2:] {
		literal := start.Literal()
		if literal == nil {
			return nil
		}
		starts[axis] = int(min(max(literal.Float(0), 0), float64(x.Shape[axis]-update.Shape[axis])))
	}
	return starts
}

// Targets lists the operands that op would rather update in place.
func Targets(op *ir.Op) []*ir.Value {
	if op.Kind == ir.Scatter || op.Kind == ir.DynamicUpdateSlice && FixedStarts(op) == nil {
		return op.Args[:len(op.Results)]
	}
	return nil
}

// SortsByKey reports whether a Sort orders its first operand as unsigned integers.
func SortsByKey(op *ir.Op) bool {
	key, r := op.Args[0], op.Regions[0]
	test := r.Results[0]
	return key.DType.Is(array.Unsigned) && key.DType.Size() >= 4 && test.Is(ir.Compare) &&
		test.Op.Attr.(ir.Comparison).Direction == ir.LT && slices.Equal(test.Op.Args, r.Params[:2])
}
