package rules

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("MaxPool", 1, maxPool)
	define("AveragePool", 1, averagePool)
	define("LpPool", 1, lpPool)
	define("GlobalAveragePool", 1, plain(globalPool(mean)))
	define("GlobalMaxPool", 1, plain(globalPool(firstMax)))
	define("GlobalLpPool", 1, func(n *node) dataflow.Lowering { return globalPool(norm(n.count("p", 2))) })
	define("MaxUnpool", 3, maxUnpool)
	define("MaxRoiPool", 2, maxRoiPool)
}

func globalPool(r reduction) dataflow.Lowering {
	return func(c *dataflow.Context) {
		x := c.In(0)
		require(x.Rank() >= 2, "needs a batch axis and a channel axis")
		returnAs(c, x, c.ExpandDims(r(c, wide(c, x), axesFrom(x, 2)), axesFrom(x, 2)...))
	}
}

// pooling gives the window on all axes of x, and how much of each axis's High is there only for ceil_mode.
func pooling(n *node) func(c *dataflow.Context, x *ir.Value) (w ir.Window, overhang []int) {
	n.need("kernel_shape")
	s, ceil := slidingOf(n), n.flag("ceil_mode", false)
	return func(c *dataflow.Context, x *ir.Value) (ir.Window, []int) {
		w, overhang := s.over(c, x, s.kernel), make([]int, len(s.kernel))
		for i, dim := range x.Shape[2:] {
			if !c.Dim(x, 2+i).IsComputed() { // A length from data that is too short gives an empty result, or is pinned below.
				requireRoom(c, x, w, i)
			}
			if ceil {
				dim = c.InPhase(x, 2+i, w.Stride[i])
			}
			space, stride := room(w, i, dim), w.Stride[i]
			// A last window that does not fit is kept if it starts inside the input.
			if last := arith.CeilDiv(space, stride) * stride; ceil && space > -stride && last < w.Low[i]+dim {
				overhang[i] = last - space
				w.High[i] += overhang[i]
			}
		}
		all := func(list []int, first int) []int { return slices.Concat([]int{first, first}, list) }
		return ir.Window{
			Size: all(w.Size, 1), Stride: all(w.Stride, 1), Low: all(w.Low, 0), High: all(w.High, 0),
			BaseDilation: all(w.BaseDilation, 1), Dilation: all(w.Dilation, 1),
		}, all(overhang, 0)
	}
}

func maxPool(n *node) dataflow.Lowering {
	window, columnMajor, locates := pooling(n), n.option("storage_order", 0, 1) == 1, n.gives(1)
	return func(c *dataflow.Context) {
		x := c.In(0)
		w, _ := window(c, x)
		if !locates {
			c.Return(c.Slide(ir.Max, x, w))
			return
		}
		c.Fix(x, axesFrom(x, 0)...)
		pair := []array.Type{array.Of(x.DType), array.Of(array.Int64)}
		first := c.Region(slices.Concat(pair, pair), func(p []*ir.Value) []*ir.Value {
			earlier := c.Apply(ir.And, c.Compare(ir.EQ, p[2], p[0]), c.Compare(ir.LT, p[3], p[1]))
			wins := c.Apply(ir.Or, c.Compare(ir.GT, p[2], p[0]), earlier)
			return []*ir.Value{c.Apply(ir.Select, wins, p[2], p[0]), c.Apply(ir.Select, wins, p[3], p[1])}
		})
		flat := c.Reshape(counting(c, array.Int64, x.Len()), x.Shape...)
		args := []*ir.Value{x, flat, c.Constant(ir.Identity(ir.Max, x.DType)), c.Integer(array.Int64, math.MaxInt64)}
		at := c.Emit(ir.ReduceWindow, w, args, first)[1]
		if columnMajor {
			at = toColumnMajor(c, at, x.Shape[2:])
		}
		c.Return(c.Slide(ir.Max, x, w), at)
	}
}

// toColumnMajor turns flat positions into those that count the spatial axes in reverse.
func toColumnMajor(c *dataflow.Context, flat *ir.Value, dims []int) *ir.Value {
	result, stride := c.Apply(ir.Sub, flat, c.Do(ir.Rem, flat, float64(max(array.Count(dims), 1)))), 1
	for axis, at := range c.Unravel(flat, dims) {
		result, stride = c.Apply(ir.Add, result, c.Scale(at, float64(stride))), stride*dims[axis]
	}
	return result
}

func averagePool(n *node) dataflow.Lowering {
	window, countsPads := pooling(n), n.flag("count_include_pad", false)
	return func(c *dataflow.Context) {
		x := wide(c, c.In(0))
		w, overhang := window(c, x)
		sums := c.Slide(ir.Add, x, w)
		if c.AnyOpen(x) && !open.AllConst(c.Dims(x)[2:]) {
			returnAs(c, c.In(0), c.Div(sums, countedTerms(c, x, w, overhang, countsPads)))
			return
		}
		terms := c.Scalar(x.DType, 1)
		for axis := 2; axis < x.Rank(); axis++ {
			first, end := w.Low[axis], w.Low[axis]+x.Shape[axis]
			if countsPads {
				first, end = 0, end+w.High[axis]-overhang[axis]
			}
			counts := make([]float64, tabled(float64(sums.Shape[axis])))
			for i := range counts {
				start, gap := i*w.Stride[axis], w.Dilation[axis]
				counts[i] = float64(max(min(arith.CeilDiv(max(end-start, 0), gap), w.Size[axis])-arith.CeilDiv(max(first-start, 0), gap), 1))
			}
			terms = c.Mul(c.ExpandDims(terms, -1), c.Constant(arrayOf(x.DType, counts)))
		}
		returnAs(c, c.In(0), c.Div(sums, terms))
	}
}

// countedTerms is the number of terms in each window's mean, by pooling ones. It serves where lengths are open, and so have no table.
func countedTerms(c *dataflow.Context, x *ir.Value, w ir.Window, overhang []int, countsPads bool) *ir.Value {
	one := c.Scalar(x.DType, 1)
	ones := c.Lengths().Splat(one, slices.Concat(open.Consts(1, 1), c.Dims(x)[2:]))
	if countsPads {
		pads := ir.PadSpec{Low: w.Low, High: slices.Clone(w.High), Interior: make([]int, x.Rank())}
		for axis, more := range overhang {
			pads.High[axis] -= more
		}
		ones, w.Low, w.High = c.Op(ir.Pad, pads, ones, one), pads.Interior, overhang
	}
	return c.Max(c.Slide(ir.Add, ones, w), 1)
}

func lpPool(n *node) dataflow.Lowering {
	window, p := pooling(n), n.count("p", 2)
	return func(c *dataflow.Context) {
		x := wide(c, c.In(0))
		w, _ := window(c, x)
		returnAs(c, c.In(0), root(c, c.Slide(ir.Add, absPower(c, x, p), w), p))
	}
}

func maxUnpool(n *node) dataflow.Lowering {
	n.need("kernel_shape")
	s := slidingOf(n)
	return func(c *dataflow.Context) {
		x, at := c.In(0), shaped(c.In(1), "the indices", c.In(0).Shape...)
		w, shape := s.over(c, x, s.kernel), slices.Clone(x.Shape)
		for i, dim := range x.Shape[2:] {
			shape[2+i] = (dim-1)*w.Stride[i] + w.Size[i] - w.Low[i] - w.High[i]
		}
		wanted := listOr("output_shape", optionalInts(c, 2), x.Rank(), 0)
		y := zeros(c, x.DType, shape...)
		checkRange(c, "index", at, 0, y.Len()-1)
		y = c.Reshape(c.ScatterAt(0, c.Reshape(y, y.Len()), x, []*ir.Value{at}), shape...)
		for axis, length := range wanted {
			if c.Optional(2) != nil {
				require(length >= shape[axis], "output_shape %v is smaller than %v", wanted, shape)
				y = padTo(c, y, axis, length, 0)
			}
		}
		c.Return(y)
	}
}

func maxRoiPool(n *node) dataflow.Lowering {
	size, scale := n.ints("pooled_shape"), n.float("spatial_scale", 1)
	require(len(size) == 2 && slices.Min(size) > 0, "pooled_shape must be two positive numbers")
	return func(c *dataflow.Context) {
		x, count := wide(c, ranked(c, 0, 4)), ranked(c, 1, 2).Shape[0]
		boxes := wide(c, shaped(c.In(1), "the boxes", count, 5))
		owners := c.Convert(c.Item(boxes, 1, 0), array.Int32)
		checkRange(c, "batch index", owners, 0, x.Shape[0]-1)
		corners := c.Reshape(c.Apply(ir.RoundAway, c.Scale(boxes, scale)), count, 1, 1, 1, 1, 5)
		y, filled := c.TakeInRange(x, 0, owners), c.Scalar(array.Bool, 1)
		for i, bins := range size { // y gains an axis of bins before this spatial axis, which is then reduced
			start := c.Item(corners, 5, 2-i)
			bin := c.Div(c.Max(c.Add(c.Apply(ir.Sub, c.Item(corners, 5, 4-i), start), 1), 1), float64(bins))
			k, at := countingOn(c, x.DType, bins, 2+i, 5), c.Sub(countingOn(c, x.DType, x.Shape[2+i], 3+i, 5), start)
			inside := c.Apply(ir.And,
				c.Ge(at, c.Apply(ir.Floor, c.Mul(k, bin))), c.Lt(at, c.Apply(ir.Ceil, c.Mul(c.Add(k, 1), bin))))
			y = c.Reduce(ir.Max, c.Where(inside, c.ExpandDims(y, 2+i), math.Inf(-1)), 3+i)
			filled = c.And(filled, c.Reduce(ir.Or, inside, 3+i))
		}
		returnAs(c, c.In(0), c.Where(filled, y, 0))
	}
}
