package rules

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

// These ops read an image at places that are data.
func init() {
	define("GridSample", 2, gridSample)
	define("AffineGrid", 2, affineGrid)
	define("DeformConv", 5, deformConv)
	define("RoiAlign", 3, roiAlign)
}

// maxSampledAxes bounds the terms of a sample, which multiply from axis to axis.
const maxSampledAxes = 4

// tap is a whole coordinate near each place, as a float, and its share in the sample.
type tap struct{ at, weight *ir.Value }

func linearTaps(c *dataflow.Context, x *ir.Value) []tap {
	low := c.Apply(ir.Floor, x)
	t := c.Apply(ir.Sub, x, low)
	return []tap{{low, affine(c, t, -1, 1)}, {c.Add(low, 1), t}}
}

func cubicTaps(c *dataflow.Context, x *ir.Value) []tap {
	const a = -0.75
	near := func(d *ir.Value) *ir.Value {
		return c.Add(c.Apply(ir.Mul, affine(c, d, a+2, -a-3), c.Square(d)), 1)
	}
	far := func(d, rest *ir.Value) *ir.Value { return c.Scale(c.Apply(ir.Mul, d, c.Square(rest)), a) }
	pair := linearTaps(c, x)
	low, t, rest := pair[0].at, pair[1].weight, pair[0].weight
	return []tap{{c.Sub(low, 1), far(t, rest)}, {low, near(t)}, {pair[1].at, near(rest)}, {c.Add(low, 2), far(rest, t)}}
}

// sampler reads an image that is [leading..., spatial..., channels].
type sampler struct {
	image   *ir.Value
	leading []*ir.Value // Int32 indices
	// zeros says that the image is 0 past its edges, and not what it is at them.
	zeros   bool
	combine ir.Kind
}

// read combines the weighted elements at all combinations of each axis's taps.
func (s sampler) read(c *dataflow.Context, taps [][]tap) *ir.Value {
	require(s.image.Len() > 0 && len(taps) <= maxSampledAxes, "the image is empty, or has more than %d spatial axes", maxSampledAxes)
	var visit func(axis int, at []*ir.Value, weight, inside *ir.Value) *ir.Value
	visit = func(axis int, at []*ir.Value, weight, inside *ir.Value) (result *ir.Value) {
		if axis == len(taps) {
			return c.Mul(c.Where(c.ExpandDims(inside, -1), c.At(s.image, at), 0), c.ExpandDims(weight, -1))
		}
		for _, t := range taps[axis] {
			clamped, inside := c.Clamp(t.at, 0, c.Lengths().Scalar(t.at.DType, c.Dim(s.image, len(at)).Add(-1))), inside
			if s.zeros {
				inside = c.And(inside, c.Compare(ir.EQ, clamped, t.at))
			}
			term := visit(axis+1, append(slices.Clip(at), c.Convert(clamped, array.Int32)), c.Mul(weight, t.weight), inside)
			if result != nil {
				term = c.Apply(s.combine, result, term)
			}
			result = term
		}
		return result
	}
	return visit(0, s.leading, c.Scalar(s.image.DType, 1), c.Scalar(array.Bool, 1))
}

// countingOn is 0, 1, … n-1 on one of so many axes.
func countingOn(c *dataflow.Context, dtype array.DType, n, axis, rank int) *ir.Value {
	return c.Iota(array.Of(dtype, ir.With(ir.Repeat(1, rank), axis, n)...), axis)
}

// mirror reflects x between two bounds until it lies within them.
func mirror(c *dataflow.Context, x *ir.Value, low, high float64) *ir.Value {
	if low == high {
		return c.Full(x.Type, low)
	}
	phase := c.Do(ir.Rem, c.Abs(c.Sub(x, low)), 2*(high-low))
	return affine(c, c.Abs(c.Sub(phase, high-low)), -1, high)
}

func gridSample(n *node) dataflow.Lowering {
	mode := n.choice("mode", "linear", "bilinear", "nearest", "cubic", "bicubic")
	padding, margin := n.choice("padding_mode", "zeros", "border", "reflection"), 0.5
	if n.flag("align_corners", false) {
		margin = 0
	}
	return func(c *dataflow.Context) {
		x := wide(c, inexact(c, c.In(0)))
		last := x.Rank() - 1
		grid := c.Convert(ranked(c, 1, x.Rank()), x.DType)
		require(last >= 2 && grid.Shape[0] == x.Shape[0] && grid.Shape[last] == last-1, "the grid does not fit the input")
		taps, folded := make([][]tap, last-1), make([][]tap, last-1)
		folds := padding != "zeros" && strings.HasSuffix(mode, "linear") && c.Varies(grid)
		for i, dim := range x.Shape[2:] {
			low, high := -margin, float64(dim-1)+margin
			at := affine(c, c.Add(c.Item(grid, last, last-2-i), 1), (high-low)/2, low)
			switch mode {
			case "nearest":
				taps[i] = []tap{{c.Apply(ir.RoundEven, at), c.Scalar(x.DType, 1)}}
			case "cubic", "bicubic":
				taps[i] = cubicTaps(c, at)
			default:
				taps[i] = linearTaps(c, at)
			}
			for k, t := range taps[i] {
				if padding == "reflection" {
					taps[i][k].at = mirror(c, t.at, low, high)
				}
			}
			if folds { // PyTorch brings the place itself into the image, which decides the slope at a whole coordinate.
				if padding == "reflection" {
					at = mirror(c, at, low, high)
				}
				folded[i] = linearTaps(c, c.Steer(c.Clamp(at, 0, float64(dim-1)), strictlyWithin(0, float64(dim-1)), at))
			}
		}
		s := sampler{c.MoveAxis(x, 1, last), []*ir.Value{countingOn(c, array.Int32, x.Shape[0], 0, last)}, padding == "zeros", ir.Add}
		y := s.read(c, taps)
		if folds {
			y = c.Like(y, s.read(c, folded))
		}
		returnAs(c, c.In(0), c.MoveAxis(y, last, 1))
	}
}

func affineGrid(n *node) dataflow.Lowering {
	aligned := n.flag("align_corners", false)
	return func(c *dataflow.Context) {
		size := c.Ints(c.In(1))
		require(len(size) == 4 || len(size) == 5, "the size must have 4 or 5 entries")
		dims := size[2:]
		theta := wide(c, shaped(c.In(0), "theta", size[0], len(dims), len(dims)+1))
		grid := array.Of(theta.DType, dims...)
		var point []*ir.Value
		for axis, dim := range slices.Backward(dims) {
			step, first := 2/float64(dim), 1/float64(dim)-1
			if aligned {
				step, first = 2/float64(max(dim-1, 1)), -1
			}
			point = append(point, affine(c, c.Iota(grid, axis), step, first))
		}
		points := c.Join(-1, append(point, c.Full(grid, 1)), true)
		returnAs(c, c.In(0), c.MoveAxis(dot(c, points, len(dims), theta, 2), len(dims), 0))
	}
}

func deformConv(n *node) dataflow.Lowering {
	s, groups, offsetGroups := slidingOf(n), n.count("group", 1), n.count("offset_group", 1)
	return func(c *dataflow.Context) {
		x, kernel := wide(c, c.In(0)), wide(c, c.In(1))
		w := s.over(c, x, spatialSize(kernel))
		batch, channels, rank, size := x.Shape[0], x.Shape[1], len(w.Size), array.Count(w.Size)
		require(channels%offsetGroups == 0 && channels == groups*kernel.Shape[1] && kernel.Shape[0]%groups == 0, "the channels do not fit the groups")
		places := positions(w, x.Shape[2:])
		// Samples are [batch, offset group, kernel..., places..., channels of the group].
		grid := array.Of(x.DType, slices.Concat([]int{batch, offsetGroups}, w.Size, places)...)
		offsets := shaped(c.In(2), "the offsets", slices.Concat([]int{batch, offsetGroups * size * rank}, places)...)
		offsets = c.Reshape(wide(c, offsets), slices.Insert(slices.Clone(grid.Shape), 2+rank, rank)...)
		taps := make([][]tap, rank)
		for i := range taps {
			at := c.Apply(ir.Add, c.Scale(c.Iota(grid, 2+i), float64(w.Dilation[i])), affine(c, c.Iota(grid, 2+rank+i), float64(w.Stride[i]), -float64(w.Low[i])))
			taps[i] = linearTaps(c, c.Apply(ir.Add, at, c.Item(offsets, 2+rank, i)))
		}
		image := c.Reshape(x, slices.Concat([]int{batch, offsetGroups, channels / offsetGroups}, x.Shape[2:])...)
		leading := []*ir.Value{countingOn(c, array.Int32, batch, 0, grid.Rank()), countingOn(c, array.Int32, offsetGroups, 1, grid.Rank())}
		samples := sampler{c.MoveAxis(image, 2, 2+rank), leading, true, ir.Add}.read(c, taps)
		if mask := shaped(c.Optional(4), "the mask", slices.Concat([]int{batch, offsetGroups * size}, places)...); mask != nil {
			samples = onto(c, ir.Mul, samples, c.ExpandDims(c.Reshape(mask, grid.Shape...), -1))
		}
		terms := kernel.Shape[1] * size
		columns := c.Reshape(c.MoveAxis(samples, grid.Rank(), 2), slices.Concat([]int{batch, groups * terms}, places)...)
		kernel = c.Reshape(kernel, slices.Concat([]int{kernel.Shape[0], terms}, ir.Repeat(1, rank))...)
		returnAs(c, c.In(0), addBias(c, conv(c, columns, kernel, sliding{}.explicit(ir.Repeat(1, rank)), groups), c.Optional(3)))
	}
}

// maxRoiSamples bounds the samples along one side of a bin, whose number a box's size decides.
const maxRoiSamples = 1 << 12

func roiAlign(n *node) dataflow.Lowering {
	size, scale := []int{n.count("output_height", 1), n.count("output_width", 1)}, n.float("spatial_scale", 1)
	ratio, combine := n.int("sampling_ratio", 0), map[string]ir.Kind{"avg": ir.Add, "max": ir.Max}[n.choice("mode", "avg", "max")]
	shifted := n.Opset >= 16 && n.choice("coordinate_transformation_mode", "half_pixel", "output_half_pixel") == "half_pixel"
	return func(c *dataflow.Context) {
		x, owners := wide(c, ranked(c, 0, 4)), ranked(c, 2, 1)
		c.Fix(x, 1)
		boxes := c.Scale(c.Reshape(wide(c, sized(c, c.In(1), "the boxes", c.Dim(owners, 0), open.Const(4))), owners.Len(), 1, 1, 4), scale)
		checkSizes(c, "batch index", owners, open.Size{}, c.Dim(x, 0).Add(-1))
		var start, bin, samples [2]*ir.Value // each [boxes, 1, 1]
		for i := range 2 {
			start[i] = c.Item(boxes, 3, 1-i)
			length := c.Apply(ir.Sub, c.Item(boxes, 3, 3-i), start[i])
			if shifted {
				start[i] = c.Sub(start[i], 0.5)
			} else {
				length = c.Max(length, 1)
			}
			bin[i] = c.Div(length, float64(size[i]))
			samples[i] = c.FullLike(length, float64(ratio))
			if ratio <= 0 {
				samples[i] = c.Max(c.Apply(ir.Ceil, bin[i]), 0)
			}
			c.Check(c.Le(samples[i], maxRoiSamples), "a box needs more than %d samples across a bin", maxRoiSamples)
		}
		s := sampler{c.MoveAxis(x, 1, 3), []*ir.Value{c.Reshape(c.Convert(owners, array.Int32), owners.Len(), 1, 1)}, false, combine}
		counts := c.Apply(ir.Mul, samples[0], samples[1])
		most := c.Reduce(ir.Max, counts, 0, 1, 2)
		// Trip k takes sample k of every bin that has so many.
		y := c.While([]*ir.Value{c.Scalar(x.DType, 0), zerosOf(c, x.DType, slices.Concat(c.Dims(owners), open.Consts(size[0], size[1], x.Shape[1]))...)},
			func(state []*ir.Value) *ir.Value { return c.Compare(ir.LT, state[0], most) },
			func(state []*ir.Value) []*ir.Value {
				k, taps, inside := state[0], make([][]tap, 2), c.Scalar(array.Bool, 1)
				for i, within := range []*ir.Value{c.Apply(ir.Floor, c.Div(k, samples[1])), c.Do(ir.Rem, k, samples[1])} {
					at := c.Add(countingOn(c, x.DType, size[i], 1+i, 3), c.Apply(ir.Div, c.Add(within, 0.5), samples[i]))
					at, dim := c.Add(start[i], c.Mul(at, bin[i])), c.Count(x.DType, x, []int{2 + i})
					inside = c.And(inside, c.Apply(ir.And, c.Ge(at, -1), c.Le(at, dim)))
					taps[i] = linearTaps(c, c.Clamp(at, 0, c.Sub(dim, 1)))
				}
				value := c.Where(c.ExpandDims(inside, -1), s.read(c, taps), 0)
				value = c.Where(c.Eq(k, 0), value, c.Apply(combine, state[1], value))
				return []*ir.Value{c.Add(k, 1), c.Where(c.ExpandDims(c.Lt(k, counts), -1), value, state[1])}
			})[1]
		if combine == ir.Add {
			y = onto(c, ir.Div, y, c.ExpandDims(c.Max(counts, 1), -1))
		}
		returnAs(c, c.In(0), c.MoveAxis(y, 3, 1))
	}
}
