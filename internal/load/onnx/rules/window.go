package rules

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

// sliding holds the attributes that say how a window moves over the spatial axes.
type sliding struct {
	kernel, strides, dilations, pads []int
	autoPad                          string
}

func slidingOf(n *node) sliding {
	s := sliding{
		kernel: n.ints("kernel_shape"), strides: n.ints("strides"), dilations: n.ints("dilations"), pads: n.ints("pads"),
		autoPad: n.choice("auto_pad", "NOTSET", "", "VALID", "SAME_UPPER", "SAME_LOWER"),
	}
	for _, x := range slices.Concat(s.kernel, s.strides, s.dilations) {
		require(x > 0 && x <= math.MaxInt32, "kernel sizes, strides and dilations must be positive and below 2³¹, not %d", x)
	}
	for _, x := range s.pads {
		require(x >= 0 && x <= math.MaxInt32, "pads must be from 0 to 2³¹, not %d", x)
	}
	if s.autoPad == "VALID" {
		s.pads = nil
	}
	return s
}

func (s sliding) same() bool { return s.autoPad == "SAME_UPPER" || s.autoPad == "SAME_LOWER" }

// halves divides the padding that keeps a size between the two ends.
func (s sliding) halves(total int) (low, high int) {
	if s.autoPad == "SAME_UPPER" {
		return total / 2, total - total/2
	}
	return total - total/2, total / 2
}

func listOr(what string, list []int, n, otherwise int) []int {
	if len(list) == 0 {
		return ir.Repeat(otherwise, n)
	}
	require(len(list) == n, "%s has %d entries, not %d", what, len(list), n)
	return slices.Clone(list)
}

// explicit is the window of a size with the pads that the attributes list.
func (s sliding) explicit(size []int) ir.Window {
	n := len(size)
	require(len(s.kernel) == 0 || slices.Equal(s.kernel, size), "kernel_shape is %v, but the kernel is %v", s.kernel, size)
	pads := listOr("pads", s.pads, 2*n, 0)
	return ir.Window{
		Size: size, Stride: listOr("strides", s.strides, n, 1), Dilation: listOr("dilations", s.dilations, n, 1),
		Low: pads[:n:n], High: pads[n:], BaseDilation: ir.Repeat(1, n),
	}
}

// over is the window of a size on the spatial axes of x.
func (s sliding) over(c *dataflow.Context, x *ir.Value, size []int) ir.Window {
	require(x.Rank() == len(size)+2 && len(size) > 0, "a kernel of %v does not fit the input", size)
	w := s.explicit(size)
	for i := range size {
		if s.same() {
			w.Low[i], w.High[i] = s.halves(compose.SamePadding(c.InPhase(x, 2+i, w.Stride[i]), w.Stride[i], reach(w, i)))
		}
	}
	return w
}

// requireRoom requires a window to fit on a spatial axis of x, if that is open. A given length that is too short is pinned, and the rule then decides.
func requireRoom(c *dataflow.Context, x *ir.Value, w ir.Window, i int) {
	if length := c.Dim(x, 2+i); !length.IsConst() {
		c.Lengths().AtMost(open.Const(reach(w, i)-w.Low[i]-w.High[i]), length, "the window needs a length of %v, not %v")
	}
}

// reach is the length that a window covers on an axis.
func reach(w ir.Window, i int) int { return (w.Size[i]-1)*w.Dilation[i] + 1 }

// room is how far a window can move on an axis of a length.
func room(w ir.Window, i, length int) int { return w.Low[i] + length + w.High[i] - reach(w, i) }

// positions counts the places of a window along each of dims.
func positions(w ir.Window, dims []int) []int {
	counts := make([]int, len(dims))
	for i, dim := range dims {
		require(room(w, i, dim) >= 0, "the window is larger than the padded input on spatial axis %d", i)
		counts[i] = room(w, i, dim)/w.Stride[i] + 1
	}
	return counts
}
