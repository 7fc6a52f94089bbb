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
		case v.IsZeros():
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
		return op.Kind == ir.Pad && op.Args[1].IsZeros()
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
	switch result := op.Results[0]; op.Kind {
	case ir.Scatter:
		return d.SumOfScatters(op.Attr.(ir.ScatterSpec).Indexing, d.like(result, 0), args[0], args[1])
	case ir.DynamicUpdateSlice:
		ix, indices := d.Boxes(result.Shape, op.Args[1].Shape, args[1:])
		return d.SumOfScatters(ix, d.like(result, 0), indices, args[0])
	default:
		return d.SumOfProducts(op, args[0], args[1])
	}
}
