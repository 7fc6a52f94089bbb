package rules

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("Slice", 5, slice)
	define("Pad", 4, pad)
	define("CenterCropPad", 2, centerCropPad)
	define("Trilu", 2, trilu)
}

// axesOrFirst resolves the axes to which n values apply; none stands for the first n.
func axesOrFirst(axes []int, n, rank int) []int {
	if len(axes) == 0 {
		axes = ir.Axes(n)
	}
	require(len(axes) == n, "has %d axes for %d values", len(axes), n)
	return compose.Axes(axes, rank)
}

func slice(n *node) dataflow.Lowering {
	givenStarts, givenEnds, givenAxes := n.movedSizes("starts", 10, 1), n.movedSizes("ends", 10, 2), n.movedInts("axes", 10, 3)
	require(n.has("starts") || n.hasInput(1), "the starts are missing")
	return func(c *dataflow.Context) {
		x, starts, ends, steps := c.In(0), givenStarts(c), givenEnds(c), optionalInts(c, 4)
		if len(steps) == 0 {
			steps = ir.Repeat(1, len(starts))
		}
		require(len(ends) == len(starts) && len(steps) == len(starts), "starts, ends and steps differ in length")
		for i, axis := range axesOrFirst(givenAxes(c), len(starts), x.Rank()) {
			lengths, start, end := c.Lengths(), starts[i], ends[i]
			require(steps[i] != 0, "a step is 0")
			if steps[i] < 0 {
				start = lengths.Max(lengths.FromEnd(start, c.Dim(x, axis)), open.Size{})
				if end.IsComputed() {
					lengths.Pin("it slices backwards", end)
				}
				if end.IsConst() && end.Bound() >= math.MaxInt32 { // exporters write this for "to the end", whatever the direction
					end = open.Const(-2).Minus(c.Dim(x, axis))
				}
			}
			x = lengths.Range(x, axis, start, end, steps[i])
		}
		c.Return(x)
	}
}

var borders = map[string]compose.Border{"reflect": compose.Reflect, "edge": compose.Edge, "wrap": compose.Wrap}

func pad(n *node) dataflow.Lowering {
	mode, given, value := n.choice("mode", "constant", "reflect", "edge", "wrap"), n.movedSizes("pads", 11, 1), 0.0
	if n.Opset < 11 {
		value = n.float("value", 0)
	}
	return func(c *dataflow.Context) {
		x, pads, axes := c.In(0), given(c), optionalInts(c, 3)
		if len(axes) == 0 {
			axes = ir.Axes(x.Rank())
		}
		require(len(pads) == 2*len(axes), "has %d pads for %d axes", len(pads), len(axes))
		spec := ir.PadSpec{Low: make([]int, x.Rank()), High: make([]int, x.Rank()), Interior: make([]int, x.Rank())}
		fill := c.Scalar(x.DType, value)
		if given := c.Optional(2); given != nil && given.Len() > 0 {
			fill = scalar(c, given)
		}
		for i, axis := range compose.Axes(axes, x.Rank()) {
			low, high := pads[i], pads[len(axes)+i]
			if mode != "constant" {
				c.Lengths().Pin("it pads by that much with the elements themselves", low, high)
			}
			if low.IsConst() && high.IsConst() {
				spec.Low[axis], spec.High[axis] = low.Bound(), high.Bound()
			} else {
				x = c.Lengths().Pad(x, axis, low, high, fill)
			}
		}
		if padded := c.Op(ir.Pad, spec, x, fill); mode == "constant" {
			c.Return(padded)
			return
		}
		for axis := range x.Rank() {
			low, high := spec.Low[axis], spec.High[axis]
			if low < 0 || high < 0 {
				x = c.PadAxis(x, axis, min(low, 0), min(high, 0), fill)
			}
			x = c.Extend(x, axis, max(low, 0), max(high, 0), borders[mode])
		}
		c.Return(x)
	}
}

func centerCropPad(n *node) dataflow.Lowering {
	axes := n.ints("axes")
	return func(c *dataflow.Context) {
		x, shape := c.In(0), c.Ints(c.In(1))
		require(len(axes) > 0 || len(shape) == x.Rank(), "has %d dimensions for rank %d", len(shape), x.Rank())
		for i, axis := range axesOrFirst(axes, len(shape), x.Rank()) {
			more := shape[i] - x.Shape[axis]
			x = c.PadAxis(x, axis, more/2, more-more/2, c.Scalar(x.DType, 0))
		}
		c.Return(x)
	}
}

func trilu(n *node) dataflow.Lowering {
	relation := ir.LE
	if n.flag("upper", true) {
		relation = ir.GE
	}
	return func(c *dataflow.Context) {
		x := c.In(0)
		require(x.Rank() >= 2, "needs matrices")
		k := c.Index32(optionalScalar(c, 1, array.Int32, 0))
		c.Return(c.Where(c.Test(relation, c.Diagonals(x.Shape[x.Rank()-2], x.Shape[x.Rank()-1]), k), x, 0))
	}
}
