package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func (l *lowering) dot(op *ir.Op, args []*val) *val {
	x, y, d := args[0], args[1], op.Attr.(ir.DotSpec)
	if x.stacked() && y.stacked() {
		return l.local(l.Op(ir.Dot, ir.DotSpec{
			LeftBatch: prepend(0, ir.ShiftAxes(d.LeftBatch)), LeftContract: ir.ShiftAxes(d.LeftContract),
			RightBatch: prepend(0, ir.ShiftAxes(d.RightBatch)), RightContract: ir.ShiftAxes(d.RightContract),
		}, l.rows(x), l.rows(y)))
	}
	// The lanes become more rows of one product, so the stacked operand goes on the left.
	swap := y.stacked()
	if swap {
		x, y = y, x
		d = d.Swapped()
	}
	free, _ := d.FreeAxes(len(x.shape()), len(y.shape()))
	d.LeftBatch, d.LeftContract = ir.ShiftAxes(d.LeftBatch), ir.ShiftAxes(d.LeftContract)
	product := l.Op(ir.Dot, d, l.rows(x), y.data)
	axes, lane := ir.Axes(product.Rank()), len(d.LeftBatch)
	first, second := axes[lane+1:][:len(free)], axes[lane+1:][len(free):]
	if swap {
		first, second = second, first
	}
	return l.local(l.Transpose(product, slices.Concat([]int{lane}, axes[:lane], first, second)...))
}

// conv makes the lanes more images if only the input is stacked, more output
// features if only the kernel is, and more groups if both are.
func (l *lowering) conv(op *ir.Op, args []*val) *val {
	x, k, c := args[0], args[1], op.Attr.(ir.ConvSpec)
	shape, n := op.Results[0].Shape, l.frame.size
	switch {
	case !k.stacked():
		images := l.mergeLanes(l.rows(x), c.Input[0], c.BatchGroups)
		if l.frame.count != nil && c.BatchGroups == 1 {
			perLane := l.Scalar(array.Int32, float64(x.shape()[c.Input[0]]))
			images = l.Op(ir.Extent, ir.Axis(c.Input[0]), images, l.Apply(ir.Mul, l.frame.count, perLane))
		}
		return l.splitLanes(l.Op(ir.Conv, c, images, k.data), c.Output[0], 1, shape)
	case !x.stacked():
		groups := c.FeatureGroups * c.BatchGroups
		return l.splitLanes(l.Op(ir.Conv, c, x.data, l.mergeLanes(l.rows(k), c.Kernel[0], groups)), c.Output[1], groups, shape)
	}
	grouped := c.Input[1]
	if c.BatchGroups > 1 {
		grouped, c.BatchGroups = c.Input[0], c.BatchGroups*n
	} else {
		c.FeatureGroups *= n
	}
	output := l.Op(ir.Conv, c, l.mergeLanes(l.rows(x), grouped, 1), l.mergeLanes(l.rows(k), c.Kernel[0], 1))
	return l.splitLanes(output, c.Output[1], 1, shape)
}

// mergeLanes folds x's lane axis into another, which comes to run through groups, then lanes, then its own elements.
func (l *lowering) mergeLanes(x *ir.Value, axis, groups int) *ir.Value {
	n, shape := l.frame.size, x.Shape[1:]
	if groups == 1 {
		x = l.MoveAxis(x, 0, axis)
	} else {
		x = l.Reshape(x, slices.Concat([]int{n}, shape[:axis], []int{groups, shape[axis] / groups}, shape[axis+1:])...)
		x = l.MoveAxis(x, 0, axis+1)
	}
	return l.Reshape(x, ir.With(shape, axis, n*shape[axis])...)
}

// splitLanes undoes mergeLanes, for a value of this shape in each lane.
func (l *lowering) splitLanes(x *ir.Value, axis, groups int, shape []int) *val {
	n := l.frame.size
	if groups == 1 {
		return l.bare(l.MoveAxis(l.Reshape(x, slices.Insert(slices.Clone(shape), axis, n)...), axis, 0))
	}
	x = l.Reshape(x, slices.Concat(shape[:axis], []int{groups, n, shape[axis] / groups}, shape[axis+1:])...)
	return l.bare(l.Reshape(l.MoveAxis(x, axis+1, 0), prepend(n, shape)...))
}

// triangularSolve makes the lanes more right-hand sides if they share the coefficients.
func (l *lowering) triangularSolve(op *ir.Op, args []*val) []*val {
	a, b := args[0], args[1]
	if a.stacked() {
		return l.onLastAxes(op, args)
	}
	axis := len(b.shape()) - 2
	if op.Attr.(ir.SolveSpec).Left {
		axis++
	}
	return []*val{l.splitLanes(l.Op(op.Kind, op.Attr, a.data, l.mergeLanes(l.rows(b), axis, 1)), axis, 1, b.shape())}
}
