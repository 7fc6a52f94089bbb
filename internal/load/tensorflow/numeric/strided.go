package numeric

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// This file reads the begins, ends and strides of a strided slice.

// masks has a bit for each entry of a strided slice.
type masks struct{ begin, end, ellipsis, newAxis, shrink int64 }

func masksOf(n *node.Node) masks {
	m := masks{n.Int64("begin_mask"), n.Int64("end_mask"), n.Int64("ellipsis_mask"), n.Int64("new_axis_mask"), n.Int64("shrink_axis_mask")}
	require(m.ellipsis&(m.ellipsis-1) == 0, "a slice may have only one ellipsis")
	m.newAxis &^= m.ellipsis
	return m
}

func has(mask int64, i int) bool { return mask>>i&1 != 0 }

// A subscript is what a strided slice does to one axis: x[index], or else x[begin:end:step].
type subscript struct {
	index      value
	begin, end open.Size
	step       int
}

func (sub subscript) isOpen() bool { return !sub.begin.IsConst() || !sub.end.IsConst() }

// wholeAxis is x[::step].
func wholeAxis(step int) subscript {
	if step < 0 {
		return subscript{begin: open.Const(math.MaxInt), end: open.Const(math.MinInt), step: step}
	}
	return subscript{end: open.Const(math.MaxInt), step: step}
}

// newAxis is the source of an axis of the result that the input does not have.
const newAxis = -1

// subscripts gives one for each axis of the input, and for each axis of the result the one that it comes from.
func (s site) subscripts(m masks, shape []int, spec values) (subscripts []subscript, sources []int) {
	requireRank(spec[0], 1, "the begins")
	requireShape(spec[1], spec[0].Shape, "the ends")
	requireShape(spec[2], spec[0].Shape, "the strides")
	begins, ends, steps := s.components(spec[0]), s.components(spec[1]), s.ints(spec[2])
	var bounds values
	covered := 0
	for i := range steps {
		if has(m.ellipsis|m.newAxis, i) {
			continue
		}
		covered++
		if !has(m.begin|m.shrink, i) {
			bounds = append(bounds, begins[i])
		}
		if !has(m.end|m.shrink, i) {
			bounds = append(bounds, ends[i])
		}
	}
	require(covered <= len(shape), "%d indices are too many for the shape %v", covered, shape)
	settled := s.settle(bounds)

	keep := func(sub subscript, axes int) {
		for range axes {
			subscripts, sources = append(subscripts, sub), append(sources, len(subscripts))
		}
	}
	for i, step := range steps {
		switch {
		case has(m.ellipsis, i):
			keep(wholeAxis(1), len(shape)-covered)
		case has(m.newAxis, i):
			sources = append(sources, newAxis)
		case has(m.shrink, i):
			require(step > 0, "an index cannot have a stride of %d", step)
			subscripts = append(subscripts, subscript{index: begins[i]})
		default:
			require(step != 0, "a stride must not be zero")
			sub := wholeAxis(step)
			if !has(m.begin, i) {
				sub.begin, settled = settled[0], settled[1:]
			}
			if !has(m.end, i) {
				sub.end, settled = settled[0], settled[1:]
			}
			keep(sub, 1)
		}
	}
	keep(wholeAxis(1), len(shape)-len(subscripts))
	return subscripts, sources
}

// box resolves a strided slice of a static shape. Indices stay run-time values, but bounds decide the shape.
func (s site) box(m masks, shape []int, spec values) box {
	subscripts, sources := s.subscripts(m, shape, spec)
	return s.boxOf(shape, subscripts, sources)
}

func (s site) boxOf(shape []int, subscripts []subscript, sources []int) (b box) {
	for axis, sub := range subscripts {
		if sub.index != nil {
			b.runs = append(b.runs, s.runAt(sub.index, shape[axis]))
			continue
		}
		s.Lengths().Pin("it needs fixed ends for the slice", sub.begin, sub.end)
		b.runs = append(b.runs, runBetween(sub.begin.Bound(), sub.end.Bound(), sub.step, shape[axis]))
	}
	b.shape = ir.Each(sources, func(axis int) int {
		if axis == newAxis {
			return 1
		}
		return b.runs[axis].count
	})
	return b
}

// stridedSlice first narrows the axes whose lengths or ends are open. The box then takes those whole.
func (s site) stridedSlice(m masks, x value, spec values) value {
	subscripts, sources := s.subscripts(m, x.Shape, spec)
	for axis, sub := range subscripts {
		switch length := s.dim(x, axis); {
		case length.IsConst() && !sub.isOpen():
			continue
		case sub.index == nil:
			x = s.Lengths().Range(x, axis, sub.begin, sub.end, sub.step)
		default:
			x = s.stretchOf(x, axis, s.Lengths().FromEnd(s.numbers(sub.index)[0], length), open.Const(1))
		}
		subscripts[axis] = wholeAxis(1)
	}
	return s.cutOut(x, s.boxOf(x.Shape, subscripts, sources))
}

// unslice puts a slice back among zeros of a true shape, by padding it. It pins the lengths unless all steps are 1.
func (s site) unslice(slice value, shape []open.Size, subscripts []subscript, sources []int) value {
	lengths := s.Lengths()
	low, high, counts := make([]open.Size, len(shape)), make([]open.Size, len(shape)), ir.Repeat(open.Const(1), len(shape))
	for axis, sub := range subscripts {
		length := shape[axis]
		switch {
		case sub.index != nil:
			low[axis] = lengths.FromEnd(s.numbers(sub.index)[0], length)
			lengths.AtMost(open.Size{}, low[axis], "the index must be at least %v, not %v")
			lengths.AtMost(low[axis], length.Add(-1), "the index is %v, and can be at most %v")
		case sub.step == 1:
			low[axis] = lengths.Position(sub.begin, length)
			counts[axis] = lengths.Max(lengths.Position(sub.end, length).Minus(low[axis]), open.Size{})
		default:
			ends := slices.Concat(ir.Each(subscripts, func(sub subscript) []open.Size { return []open.Size{sub.begin, sub.end} })...)
			lengths.Pin("it needs fixed lengths for a slice with steps", slices.Concat(shape, s.dims(slice), ends)...)
		}
		high[axis] = length.Minus(low[axis]).Minus(counts[axis])
	}
	slice = s.conform(slice, ir.Each(sources, func(axis int) open.Size {
		if axis == newAxis {
			return open.Const(1)
		}
		return counts[axis]
	}), "the gradient")
	return s.padBy(lengths.Reshape(slice, counts), low, high, s.Scalar(slice.DType, 0))
}
