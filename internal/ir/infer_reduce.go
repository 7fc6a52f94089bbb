package ir

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
)

func init() {
	define(Reduce, "reduce", variadic, 1, inferReduce)
	define(ReduceWindow, "reduce_window", variadic, 1, inferReduceWindow)
	define(SelectAndScatter, "select_and_scatter", 3, 2, inferSelectAndScatter)
	define(Cumulative, "cumulative", 1, 0, inferCumulative)
	define(Sort, "sort", variadic, 1, inferSort)
	define(TopK, "top_k", 1, 0, inferTopK)
}

var predicate = one(array.Bool, nil)

// requireCombiner checks that r takes two scalars for each of values, and gives one.
func (op *Op) requireCombiner(r *Region, values []*Value) {
	scalars := withShape(values, nil)
	op.requireRegion("the combiner", r, slices.Concat(scalars, scalars), scalars)
}

// reducedInputs checks the operands of a reduction, and returns those that are no initial value.
func (op *Op) reducedInputs() []*Value {
	n := len(op.Args) / 2
	op.require(n > 0 && len(op.Args)%2 == 0, "needs inputs, and an initial value for each")
	inputs := op.Args[:n]
	op.requireSameShapes(inputs)
	op.requireTypes("the initial values", op.Args[n:], withShape(inputs, nil))
	op.requireCombiner(op.Regions[0], inputs)
	return inputs
}

func inferReduce(op *Op) []array.Type {
	inputs, axes := op.reducedInputs(), op.Axes()
	op.requireAxes("the axes", inputs[0].Rank(), axes...)
	return withShape(inputs, Pick(inputs[0].Shape, OtherAxes(inputs[0].Rank(), axes)))
}

// slide checks w and returns the number of its positions along each of dims.
func (op *Op) slide(w Window, dims []int) []int {
	op.requireLengths("the window", len(dims), w.Size, w.Stride, w.Low, w.High, w.BaseDilation, w.Dilation)
	positions := make([]int, len(dims))
	for i, dim := range dims {
		op.require(min(w.Size[i], w.Stride[i], w.BaseDilation[i], w.Dilation[i]) > 0,
			"window sizes, strides and dilations must be positive")
		if room := w.Low[i] + op.dilated(dim, w.BaseDilation[i]) + w.High[i] - op.dilated(w.Size[i], w.Dilation[i]); room >= 0 {
			positions[i] = room/w.Stride[i] + 1
		}
	}
	return positions
}

func inferReduceWindow(op *Op) []array.Type {
	inputs := op.reducedInputs()
	return withShape(inputs, op.slide(op.Attr.(Window), inputs[0].Shape))
}

func inferSelectAndScatter(op *Op) []array.Type {
	x, w := op.Args[0], op.Attr.(Window)
	scalar := array.Of(x.DType)
	op.requireTypes("the source and the initial value", op.Args[1:], []array.Type{array.Of(x.DType, op.slide(w, x.Shape)...), scalar})
	op.require(array.Count(w.BaseDilation) == 1 && array.Count(w.Dilation) == 1, "the window cannot be dilated")
	op.requireRegion("the selector", op.Regions[0], Repeat(scalar, 2), predicate)
	op.requireCombiner(op.Regions[1], op.Args[:1])
	return one(x.DType, x.Shape)
}

func inferCumulative(op *Op) []array.Type {
	spec := op.Attr.(CumulativeSpec)
	op.requireAxes("the axis", op.Args[0].Rank(), spec.Axis)
	op.require(slices.Contains([]Kind{Add, Mul, Max, Min}, spec.Monoid), "the monoid must be add, multiply, maximum or minimum")
	return Types(op.Args)
}

func inferSort(op *Op) []array.Type {
	op.require(len(op.Args) > 0, "needs an operand")
	op.requireSameShapes(op.Args)
	op.requireAxes("the axis", op.Args[0].Rank(), op.Axis())
	var pairs []array.Type
	for _, scalar := range withShape(op.Args, nil) {
		pairs = append(pairs, scalar, scalar)
	}
	op.requireRegion("the comparator", op.Regions[0], pairs, predicate)
	return Types(op.Args)
}

func inferTopK(op *Op) []array.Type {
	x, k := op.Args[0], op.Attr.(TopKSpec).K
	op.requireClass(x, array.Any&^array.Complex)
	if x.Rank() == 0 || k < 0 || k > x.Shape[x.Rank()-1] {
		op.fail("the last axis does not have %d elements", k)
	}
	op.requirePositions(x.Shape[x.Rank()-1])
	shape := With(x.Shape, x.Rank()-1, k)
	return []array.Type{{DType: x.DType, Shape: shape}, {DType: array.Int32, Shape: shape}}
}
