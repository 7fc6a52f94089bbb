package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// The cotangent of a captured value is a sum over lanes or trips, and for a weight
// each term is a product far larger than its operands. So the region hands out the
// operands, and one product after it contracts over the lanes or trips as well.

// A product is a term of a capture's cotangent that is computed outside its region.
type product struct {
	input int      // the capture, among the region's inputs
	op    *ir.Op   // a Dot, a Conv, or a Scatter or DynamicUpdateSlice that adds to zeros
	views []*ir.Op // what is then done to it, last first
}

func operandsOf(op *ir.Op) []*ir.Value {
	if op.Kind == ir.Dot || op.Kind == ir.Conv {
		return op.Args
	}
	return op.Args[1:]
}

// shrinks reports whether n sets of op's operands are smaller than one result.
func shrinks(op *ir.Op, n int) bool { return float64(n)*bytesOf(operandsOf(op)) < bytesOf(op.Results) }

// worthDeferringInMap takes every Conv, since one for each lane would be a slow grouped one.
func worthDeferringInMap(op *ir.Op) bool { return op.Kind == ir.Conv || shrinks(op, 1) }

// deferral collects the products of one region.
type deferral struct {
	deriver
	firstCapture int
	worth        func(op *ir.Op) bool
	products     []product
}

// maxVisits bounds the search in one term, whose parts may be shared many times over.
const maxVisits = 256

// remainder takes the products out of a term for an input, and returns the rest.
func (q *deferral) remainder(input int, term *ir.Value) *ir.Value {
	visits := 0
	var visit func(v *ir.Value, views []*ir.Op) *ir.Value
	visit = func(v *ir.Value, views []*ir.Op) *ir.Value {
		op := v.Op
		visits++
		if op == nil || visits > maxVisits {
			return v
		}
		switch {
		case isZero(v):
			return nil
		case op.Kind == ir.Add:
			if x, y := visit(op.Args[0], views), visit(op.Args[1], views); x != op.Args[0] || y != op.Args[1] {
				return q.add(x, y)
			}
		case isLinearView(op):
			if x := visit(op.Args[0], append(slices.Clip(views), op)); x != op.Args[0] {
				return q.view(op, x)
			}
		case (op.Kind == ir.Dot || op.Kind == ir.Conv || isUpdateOfZeros(v) && v.Len() > op.Args[1].Len()) && q.worth(op):
			q.products = append(q.products, product{input, op, views})
			return nil
		case isScatterAdd(v) && q.worth(op):
			q.products = append(q.products, product{input, op, views})
			return visit(op.Args[0], views)
		}
		return v
	}
	return visit(term, nil)
}

func isLinearView(op *ir.Op) bool {
	switch op.Kind {
	case ir.Reshape, ir.Transpose, ir.Reverse, ir.Slice, ir.Neg:
		return true
	case ir.Convert:
		return op.Args[0].DType.Is(array.Inexact)
	default:
		return op.Kind == ir.Pad && isZero(op.Args[1])
	}
}

// view applies an op that isLinearView, perhaps of another function, to x.
func (d deriver) view(op *ir.Op, x *ir.Value) *ir.Value {
	switch {
	case x == nil:
		return nil
	case op.Kind == ir.Pad:
		return d.Op(ir.Pad, op.Attr, x, d.Scalar(x.DType, 0))
	default:
		return d.Op(op.Kind, op.Attr, x)
	}
}

// addProducts emits each product, summed over the first axis that its operands
// have gained, and adds it to the cotangent of its input.
func (c *cotangents) addProducts(products []product, inputs, stacked []*ir.Value) {
	for _, p := range products {
		n := len(operandsOf(p.op))
		term := c.summedOverRows(p.op, stacked[:n])
		for _, op := range slices.Backward(p.views) {
			term = c.view(op, term)
		}
		c.addAll(inputs[p.input:], one(term))
		stacked = stacked[n:]
	}
}

func (d deriver) summedOverRows(op *ir.Op, args []*ir.Value) *ir.Value {
	result := op.Results[0]
	switch op.Kind {
	case ir.Dot:
		spec := op.Attr.(ir.DotSpec)
		return d.Op(ir.Dot, ir.DotSpec{
			LeftBatch: shift(spec.LeftBatch), LeftContract: prepend(0, shift(spec.LeftContract)),
			RightBatch: shift(spec.RightBatch), RightContract: prepend(0, shift(spec.RightContract)),
		}, args...)
	case ir.Conv:
		spec := op.Attr.(ir.ConvSpec)
		return d.Op(ir.Conv, spec, d.rowsAsFeatures(args[0], spec.Input[1], spec.FeatureGroups), d.rowsAsFeatures(args[1], spec.Kernel[1], 1))
	case ir.Scatter:
		ix := op.Attr.(ir.ScatterSpec).Indexing
		ix.WindowAxes, ix.IndexBatchAxes, ix.VectorAxis = shift(ix.WindowAxes), shift(ix.IndexBatchAxes), ix.VectorAxis+1
		return d.scatterAdd(ir.ScatterSpec{Indexing: ix}, d.like(result, 0), args[0], args[1])
	}
	ix := ir.Indexing{WindowAxes: shift(ir.Axes(result.Rank())), VectorAxis: 1}
	var components []*ir.Value
	for axis, start := range args[1:] {
		if room := result.Shape[axis] - op.Args[1].Shape[axis]; room > 0 {
			start = d.Apply(ir.Clamp, d.like(start, 0), start, d.like(start, float64(room)))
			components = append(components, d.Reshape(d.Convert(start, indexType(result.Len())), start.Len(), 1))
			ix.IndexedAxes = append(ix.IndexedAxes, axis)
		}
	}
	return d.scatterAdd(ir.ScatterSpec{Indexing: ix}, d.like(result, 0), d.Concat(1, components...), args[0])
}

// rowsAsFeatures folds x's first axis into each group of the features along another.
func (d deriver) rowsAsFeatures(x *ir.Value, axis, groups int) *ir.Value {
	rows, shape := x.Shape[0], x.Shape[1:]
	x = d.MoveAxis(d.splitAxis(x, axis+1, groups), 0, axis+1)
	return d.Reshape(x, ir.With(shape, axis, rows*shape[axis])...)
}
