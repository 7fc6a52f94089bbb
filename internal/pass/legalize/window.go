package legalize

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func isPadded(w ir.Window) bool {
	for axis := range w.Size {
		if w.Low[axis] != 0 || w.High[axis] != 0 || w.BaseDilation[axis] != 1 {
			return true
		}
	}
	return false
}

func unpadded(w ir.Window) ir.Window {
	n := len(w.Size)
	w.Low, w.High, w.BaseDilation = make([]int, n), make([]int, n), ir.Repeat(1, n)
	return w
}

// pad applies the padding and base dilation of a window that slides on those axes, or on all if they are nil.
func (l *lowering) pad(x, fill *ir.Value, w ir.Window, axes []int) *ir.Value {
	if !isPadded(w) {
		return x
	}
	spec := ir.PadSpec{Low: make([]int, x.Rank()), High: make([]int, x.Rank()), Interior: make([]int, x.Rank())}
	if axes == nil {
		axes = ir.Axes(x.Rank())
	}
	for i, axis := range axes {
		spec.Low[axis], spec.High[axis], spec.Interior[axis] = w.Low[i], w.High[i], w.BaseDilation[i]-1
	}
	return l.Op(ir.Pad, spec, x, fill)
}

func (l *lowering) conv(op *ir.Op, x, kernel *ir.Value) *ir.Value {
	if isEmpty(kernel) {
		return l.Full(op.Results[0].Type, 0)
	}
	old, dtype := op.Attr.(ir.ConvSpec), x.DType
	c := old.WithChannelsLast()
	if array.Count(c.Size) > array.Count(ir.Pick(op.Results[0].Shape, old.Output[2:])) {
		// The gradient of a filter sums over positions, and is best left in the layout that it has.
		x, c.Window = l.pad(x, l.Scalar(dtype, 0), c.Window, old.Input[2:]), unpadded(c.Window)
	}
	x = l.widen(l.Transpose(x, relayout(old.Input, c.Input)...))
	kernel = l.widen(l.Transpose(kernel, relayout(old.Kernel, c.Kernel)...))
	if groups := c.BatchGroups; groups > 1 {
		// Each group of images becomes a group of features.
		last := x.Rank() - 1
		shape := ir.With(x.Shape, 0, x.Shape[0]/groups)
		x = l.MoveAxis(l.Reshape(x, slices.Concat([]int{groups}, shape)...), 0, last)
		x = l.Reshape(x, ir.With(shape, last, groups*shape[last])...)
		c.FeatureGroups, c.BatchGroups = groups, 1
	}
	x = l.pad(x, l.Scalar(x.DType, 0), c.Window, c.Input[2:])
	c.Window = unpadded(c.Window)
	return l.restore(l.Convert(l.Op(ir.Conv, c, x, kernel), dtype), relayout(c.Output, old.Output))
}

// relayout is the permutation between two of ConvSpec's lists of axes.
func relayout(from, to []int) []int { return ir.Pick(from, ir.Inverse(to)) }

// reduceWindow pads with what changes nothing, since the initial value applies once to each window.
func (l *lowering) reduceWindow(op *ir.Op, args []*ir.Value) []*ir.Value {
	w := op.Attr.(ir.Window)
	monoid, ok := op.Regions[0].Monoid()
	axis, reverse, running := w.Running(args[0].Shape)
	switch {
	case running && args[0].Shape[axis] > maxRunningTerms && isElementwise(op.Regions[0]) && (!ok || !isHalf(args[0])):
		return l.running(op.Regions[0], args, axis, reverse)
	case ok:
		x, initial := l.widenFor(monoid, args[0]), l.widenFor(monoid, args[1])
		x = l.pad(x, l.neutral(monoid, initial), w, nil)
		result := l.Emit(ir.ReduceWindow, unpadded(w), []*ir.Value{x, initial}, l.Combiner(monoid, x.DType))[0]
		return []*ir.Value{l.Convert(result, args[0].DType)}
	case isPadded(w):
		return l.maskedWindow(w, args, op.Regions[0])
	default:
		return l.Copy(op, args)
	}
}

// maskedWindow pads for a combiner that has no known identity. One more operand tells elements from padding.
func (l *lowering) maskedWindow(w ir.Window, args []*ir.Value, old *ir.Region) []*ir.Value {
	n := len(args) / 2
	yes := l.Scalar(array.Bool, 1)
	var inputs []*ir.Value
	for i, x := range args[:n] {
		inputs = append(inputs, l.pad(x, args[n+i], w, nil))
	}
	inputs = append(inputs, l.pad(l.Splat(yes, args[0].Shape), l.Scalar(array.Bool, 0), w, nil))
	initial := slices.Concat(args[n:], []*ir.Value{yes})
	combiner := l.Region(slices.Repeat(ir.Types(initial), 2), func(p []*ir.Value) []*ir.Value {
		left, hasLeft, right, hasRight := p[:n], p[n], p[n+1:2*n+1], p[2*n+1]
		results := l.Inline(old, slices.Concat(left, right))
		for i, both := range results {
			results[i] = l.Apply(ir.Select, hasRight, l.Apply(ir.Select, hasLeft, both, right[i]), left[i])
		}
		return append(results, l.Apply(ir.Or, hasLeft, hasRight))
	})
	return l.Emit(ir.ReduceWindow, unpadded(w), slices.Concat(inputs, initial), combiner)[:n]
}
