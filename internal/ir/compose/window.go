package compose

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Sliding says how a window moves over the spatial axes. Each list is empty, for the
// default, or has one entry for all axes, or one for each.
type Sliding struct {
	Stride   []int
	Dilation []int
	Padding  []int
	Same     bool
	Groups   int
}

func perAxis(what string, list []int, n, otherwise int) []int {
	switch len(list) {
	case 0:
		return ir.Repeat(otherwise, n)
	case 1:
		return ir.Repeat(list[0], n)
	case n:
	default:
		fail("%s has %d entries for %d spatial axes", what, len(list), n)
	}
	return slices.Clone(list)
}

// spatial lists the dimensions of a [batch, spatial..., features] tensor that a window slides on.
func spatial(x *ir.Value) []int {
	if x.Rank() < 3 {
		fail("the input must be [batch, spatial..., features]")
	}
	return x.Shape[1 : x.Rank()-1]
}

func (b Builder) sliding(x *ir.Value, s Sliding, size []int) ir.Window {
	n := len(spatial(x))
	w := ir.Window{
		Size: perAxis("the size", size, n, 1), Stride: perAxis("Stride", s.Stride, n, 1),
		Low: perAxis("Padding", s.Padding, n, 0), High: perAxis("Padding", s.Padding, n, 0),
		BaseDilation: ir.Repeat(1, n), Dilation: perAxis("Dilation", s.Dilation, n, 1),
	}
	switch {
	case slices.Min(w.Stride) < 1:
		fail("sizes and strides must be positive, not %v and %v", w.Size, w.Stride)
	case s.Same && len(s.Padding) > 0:
		fail("Same excludes Padding")
	}
	if s.Same {
		for i := range n {
			total := SamePadding(b.InPhase(x, 1+i, w.Stride[i]), w.Stride[i], (w.Size[i]-1)*w.Dilation[i]+1)
			w.Low[i], w.High[i] = total/2, total-total/2
		}
	}
	return w
}

// InPhase is the length of an axis or, if that is open, a number that is no less and has the same remainder by a stride.
// Padding that depends only on that remainder can so be worked out in ints. Each remainder then has a program of its own.
func (b Builder) InPhase(x *ir.Value, axis, stride int) int {
	lengths := b.Lengths()
	length, step := lengths.Dim(x, axis), open.Const(stride)
	if length.IsConst() {
		return x.Shape[axis]
	}
	return arith.RoundUp(x.Shape[axis], stride) + lengths.Decide("its padding depends on the length", length.Minus(lengths.Div(length, step).Times(step)))
}

// SamePadding is the padding, at both ends together, with which a window that covers reach elements has ceil(dim / stride) positions.
func SamePadding(dim, stride, reach int) int {
	return max((arith.CeilDiv(dim, stride)-1)*stride+reach-dim, 0)
}

// Conv correlates x, [batch, spatial..., in], with a kernel, [spatial..., in/groups, out].
func (b Builder) Conv(x, kernel *ir.Value, s Sliding) *ir.Value {
	Require(x.DType, array.Number)
	n := len(spatial(x))
	if kernel.Rank() != x.Rank() {
		fail("the kernel must be [spatial..., in, out], with the input's rank")
	}
	layout := slices.Concat([]int{0, n + 1}, span(1, n))
	return b.Op(ir.Conv, ir.ConvSpec{
		Window: b.sliding(x, s, kernel.Shape[:n]),
		Input:  layout, Kernel: slices.Concat([]int{n + 1, n}, ir.Axes(n)), Output: layout,
		FeatureGroups: cmp.Or(s.Groups, 1), BatchGroups: 1,
	}, x, kernel)
}

// Pool reduces each window of x, [batch, spatial..., features], with a monoid. The stride defaults to the size.
func (b Builder) Pool(monoid ir.Kind, x *ir.Value, size []int, s Sliding) *ir.Value {
	Require(x.DType, array.Integer|array.Float)
	if len(size) == 0 || s.Groups != 0 {
		fail("pooling needs a size, and takes no Groups")
	}
	if len(s.Stride) == 0 {
		s.Stride = size
	}
	w := b.sliding(x, s, size)
	around := func(list []int, end int) []int { return slices.Concat([]int{end}, list, []int{end}) }
	w = ir.Window{
		Size: around(w.Size, 1), Stride: around(w.Stride, 1), Low: around(w.Low, 0), High: around(w.High, 0),
		BaseDilation: around(w.BaseDilation, 1), Dilation: around(w.Dilation, 1),
	}
	return b.Slide(monoid, x, w)
}

// MeanPool averages each window over the elements that are not padding.
func (b Builder) MeanPool(x *ir.Value, size []int, s Sliding) *ir.Value {
	Require(x.DType, array.Float)
	sums := b.Pool(ir.Add, b.Widen(x), size, s)
	one := open.Const(1)
	ones := b.Lengths().Splat(b.Scalar(sums.DType, 1), ir.With(ir.With(b.Lengths().Dims(x), 0, one), x.Rank()-1, one))
	return b.Convert(b.Div(sums, b.Pool(ir.Add, ones, size, s)), x.DType)
}
