package weft

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
)

func (t Tensor) fold(name string, monoid ir.Kind, class array.Class, axes []int) Tensor {
	return t.openOp(name, func(b builder, x node) node {
		compose.Require(x.DType, class)
		return b.Fold(monoid, x, axes)
	})
}

func (t Tensor) running(name string, monoid ir.Kind, class array.Class, axis int) Tensor {
	return t.openOp(name, func(b builder, x node) node {
		compose.Require(x.DType, class)
		return b.Running(monoid, x, axis)
	})
}

// Sum adds along axes. As in every reduction, those axes are dropped
// ([Tensor.KeepAxes] keeps them), and none given means all.
func (t Tensor) Sum(axes ...int) Tensor { return t.fold("Sum", ir.Add, array.Number, axes) }

// Prod multiplies along axes.
func (t Tensor) Prod(axes ...int) Tensor { return t.fold("Prod", ir.Mul, array.Number, axes) }

// Max returns the greatest element along axes.
func (t Tensor) Max(axes ...int) Tensor { return t.fold("Max", ir.Max, ordered, axes) }

// Min returns the least element along axes.
func (t Tensor) Min(axes ...int) Tensor { return t.fold("Min", ir.Min, ordered, axes) }

// Any returns whether some bool along axes is true.
func (t Tensor) Any(axes ...int) Tensor { return t.fold("Any", ir.Or, array.Boolean, axes) }

// All returns whether every bool along axes is true.
func (t Tensor) All(axes ...int) Tensor { return t.fold("All", ir.And, array.Boolean, axes) }

// Mean averages floats or complex numbers along axes.
func (t Tensor) Mean(axes ...int) Tensor {
	return t.openOp("Mean", func(b builder, x node) node { return b.Mean(x, axes) })
}

// Variance returns the mean square distance from the mean along axes.
func (t Tensor) Variance(axes ...int) Tensor {
	return t.openOp("Variance", func(b builder, x node) node { return b.Variance(x, axes) })
}

// LogSumExp returns Log(Sum(Exp(t))) along axes, without overflow.
func (t Tensor) LogSumExp(axes ...int) Tensor {
	return t.openOp("LogSumExp", func(b builder, x node) node { return b.LogSumExp(x, axes) })
}

// KeepAxes applies a reduction, such as Tensor.Mean, along axes, and keeps them with length 1.
// So the result broadcasts against t. No axes means all.
func (t Tensor) KeepAxes(reduce func(t Tensor, axes ...int) Tensor, axes ...int) Tensor {
	defer trace.Blame("KeepAxes")
	if reduce == nil {
		invalid("the reduction is nil")
	}
	axes = compose.AxesOrAll(axes, t.Rank())
	reduced := reduce(t, slices.Clone(axes)...)
	if want := t.Rank() - len(axes); reduced.Rank() != want {
		invalid("the reduction must drop its axes, and so give rank %d, not %d", want, reduced.Rank())
	}
	return reduced.ExpandDims(axes...)
}

// Softmax returns Exp(t), scaled to add up to 1 along an axis.
func (t Tensor) Softmax(axis int) Tensor {
	return t.openOp("Softmax", func(b builder, x node) node { return b.Softmax(x, axis, false) })
}

// LogSoftmax returns the logarithm of Softmax, without underflow.
func (t Tensor) LogSoftmax(axis int) Tensor {
	return t.openOp("LogSoftmax", func(b builder, x node) node { return b.Softmax(x, axis, true) })
}

// ArgMax returns the first position of the greatest element along an axis, as Int32.
func (t Tensor) ArgMax(axis int) Tensor {
	return t.openOp("ArgMax", func(b builder, x node) node { return b.Arg(ir.Max, x, axis) })
}

// ArgMin returns the first position of the least element along an axis, as Int32.
func (t Tensor) ArgMin(axis int) Tensor {
	return t.openOp("ArgMin", func(b builder, x node) node { return b.Arg(ir.Min, x, axis) })
}

// CumSum returns the running sum along an axis.
func (t Tensor) CumSum(axis int) Tensor { return t.running("CumSum", ir.Add, array.Number, axis) }

// CumProd returns the running product along an axis.
func (t Tensor) CumProd(axis int) Tensor { return t.running("CumProd", ir.Mul, array.Number, axis) }

// CumMax returns the running maximum along an axis.
func (t Tensor) CumMax(axis int) Tensor { return t.running("CumMax", ir.Max, realNumber, axis) }

// CumMin returns the running minimum along an axis.
func (t Tensor) CumMin(axis int) Tensor { return t.running("CumMin", ir.Min, realNumber, axis) }

// Sort orders the elements along an axis, ascending, with NaN last.
func (t Tensor) Sort(axis int) Tensor {
	return t.openOp("Sort", func(b builder, x node) node { return b.Sort(axis, x)[0] })
}

// ArgSort returns the Int32 positions that would sort an axis. Equal elements keep their order.
func (t Tensor) ArgSort(axis int) Tensor {
	return t.openOp("ArgSort", func(b builder, x node) node { return b.ArgSort(x, axis) })
}

// SearchLeft returns, for each key, the first Int32 position at which it could be inserted into t and keep
// that in order. This is the number of elements that are less. t is a vector in the order of [Tensor.Sort],
// which is not checked. It may also be a stack of such rows, and keys then has its rank and a row of keys for each.
func (t Tensor) SearchLeft(keys Operand) Tensor { return t.search("SearchLeft", ir.LT, keys) }

// SearchRight is like SearchLeft, but returns the last such position: the number of elements that are less or equal.
func (t Tensor) SearchRight(keys Operand) Tensor { return t.search("SearchRight", ir.LE, keys) }

func (t Tensor) search(name string, passes ir.Direction, keys Operand) Tensor {
	return applyOpen(name, agreeing(name, t, keys), func(b builder, x []node) node { return b.SearchSorted(passes, x[0], x[1]) })
}

// TopK returns the k greatest elements along the last axis, descending, and their Int32 positions.
func (t Tensor) TopK(k int) (values, positions Tensor) {
	both := applyAllOpen("TopK", valuesOf(t), func(b builder, x []node) []node {
		if last := x[0].Rank() - 1; b.AnyOpen(x...) {
			b.Lengths().AtMost(open.Const(k), b.Lengths().Dim(x[0], last), "k is %v, but the axis has %v elements")
		}
		return b.Emit(ir.TopK, ir.TopKSpec{K: k}, x)
	})
	return both[0], both[1]
}
