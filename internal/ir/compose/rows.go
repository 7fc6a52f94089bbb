package compose

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The functions here take the operands of an op with one more axis in front, such as that of lanes or trips.
// They give the sum of the op's results over those rows, and never hold a result for each.

// SumOfProducts is for a Dot or a Conv.
func (b Builder) SumOfProducts(op *ir.Op, x, y *ir.Value) *ir.Value {
	if spec, isConv := op.Attr.(ir.ConvSpec); isConv {
		return b.Op(ir.Conv, spec, b.rowsAsFeatures(x, spec.Input[1], spec.FeatureGroups), b.rowsAsFeatures(y, spec.Kernel[1], 1))
	}
	spec := op.Attr.(ir.DotSpec)
	return b.Op(ir.Dot, ir.DotSpec{
		LeftBatch: ir.ShiftAxes(spec.LeftBatch), LeftContract: slices.Insert(ir.ShiftAxes(spec.LeftContract), 0, 0),
		RightBatch: ir.ShiftAxes(spec.RightBatch), RightContract: slices.Insert(ir.ShiftAxes(spec.RightContract), 0, 0),
	}, x, y)
}

// rowsAsFeatures folds x's first axis into each group of the features along another.
func (b Builder) rowsAsFeatures(x *ir.Value, axis, groups int) *ir.Value {
	rows, shape := x.Shape[0], x.Shape[1:]
	x = b.Reshape(x, slices.Concat([]int{rows}, shape[:axis], []int{groups, shape[axis] / groups}, shape[axis+1:])...)
	return b.Reshape(b.MoveAxis(x, 0, axis+1), ir.With(shape, axis, rows*shape[axis])...)
}

// SumOfScatters is for a Scatter that adds. All rows add to one target.
func (b Builder) SumOfScatters(ix ir.Indexing, target, indices, updates *ir.Value) *ir.Value {
	return b.Emit(ir.Scatter, ir.ScatterSpec{Indexing: ix.Listed()}, []*ir.Value{target, indices, updates}, b.Combiner(ir.Add, target.DType))[0]
}

// Boxes gives SumOfScatters the places at which a DynamicUpdateSlice puts a box of these sizes in a larger array.
// Each start is a vector, with an element for each row.
func (b Builder) Boxes(shape, sizes []int, starts []*ir.Value) (ix ir.Indexing, indices *ir.Value) {
	dtype := array.Int32
	if slices.Max(shape) > math.MaxInt32 {
		dtype = array.Int64
	}
	ix.WindowAxes = ir.Axes(len(shape))
	var components []*ir.Value
	for axis, start := range starts {
		if room := shape[axis] - sizes[axis]; room > 0 {
			start = b.Apply(ir.Clamp, b.Full(start.Type, 0), start, b.Full(start.Type, float64(room)))
			components = append(components, b.Reshape(b.Convert(start, dtype), start.Len(), 1))
			ix.IndexedAxes = append(ix.IndexedAxes, axis)
		}
	}
	return ix, b.Concat(1, components...)
}
