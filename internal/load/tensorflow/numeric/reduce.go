package numeric

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	for name, monoid := range map[string]ir.Kind{"Sum": ir.Add, "Prod": ir.Mul, "Max": ir.Max, "Min": ir.Min, "All": ir.And, "Any": ir.Or} {
		reduction(name, func(b calc, x value, axes []int) value { return b.Reduce(monoid, x, axes...) })
	}
	reduction("Mean", func(b calc, x value, axes []int) value {
		if x.DType.Is(array.Integer) && x.DType != array.Uint64 {
			x = b.Convert(x, array.Int64)
		}
		count := open.Product(ir.Pick(b.dims(x), axes))
		if x.DType.Is(array.Integer) {
			count = b.Lengths().Max(count, open.Const(1))
		}
		return b.Div(b.sum(x, axes...), b.limit(count, x))
	})
	reduction("EuclideanNorm", func(b calc, x value, axes []int) value {
		squares := b.sum(b.Mul(x, b.Conj(x)), axes...)
		if x.DType.Is(array.Integer) {
			squares = b.Convert(squares, array.Float64)
		}
		return b.Sqrt(squares)
	})
	plain("L2Loss", widened(func(s site, in values) value { return s.Mul(s.all(ir.Add, s.Square(in[0])), 0.5) }))
	for name, monoid := range map[string]ir.Kind{"ArgMax": ir.Max, "ArgMin": ir.Min} {
		define(name, func(n *node.Node) single {
			dtype := n.DType("output_type")
			return func(s site, in values) value {
				axis := s.axis(in[1], in[0].Rank())
				compose.RequireCount(dtype, max(in[0].Shape[axis]-1, 0))
				if length := s.dim(in[0], axis); !length.IsConst() {
					s.Lengths().AtMost(open.Const(1), length, "an empty axis has no greatest or least element: it needs %v, and has %v")
				}
				return s.Convert(s.Arg(monoid, in[0], axis), dtype)
			}
		})
	}
	for name, monoid := range map[string]ir.Kind{"Cumsum": ir.Add, "Cumprod": ir.Mul} {
		running(name, ir.Identity(monoid, array.Float64).Float(0), func(b calc, x value, axis int, reverse bool) value {
			return b.Op(ir.Cumulative, ir.CumulativeSpec{Monoid: monoid, Axis: axis, Reverse: reverse}, x)
		})
	}
	running("CumulativeLogsumexp", math.Inf(-1), func(b calc, x value, axis int, reverse bool) value {
		for distance := 1; distance < x.Shape[axis]; distance *= 2 {
			x = b.LogAddExp(x, b.delayed(x, axis, distance, reverse, math.Inf(-1)))
		}
		return x
	})
	for name, log := range map[string]bool{"Softmax": false, "LogSoftmax": true} {
		plain(name, func(s site, in values) value { return s.Softmax(in[0], -1, log) })
	}
	plainSeveral("SoftmaxCrossEntropyWithLogits", func(s site, in values) values {
		pair := s.Together(s.Widen(in[0]), s.Widen(in[1]))
		requireRank(pair[0], 2, "the logits")
		logs := s.Softmax(pair[0], 1, true)
		return s.convertAll(in[0].DType, s.Neg(s.sum(s.Mul(pair[1], logs), 1)), s.Sub(s.Softmax(pair[0], 1, false), pair[1]))
	})
	plainSeveral("SparseSoftmaxCrossEntropyWithLogits", func(s site, in values) values {
		logits := s.Widen(in[0])
		requireRank(logits, 2, "the logits")
		s.Fix(logits, 1)
		labels := s.conform(in[1], s.dims(logits)[:1], "the labels")
		s.checkIndices("the label", labels, logits.Shape[1])
		hot := s.OneHot(labels, array.Bool, logits.Shape[1])
		loss := s.Neg(s.sum(s.Where(hot, s.Softmax(logits, 1, true), 0), 1))
		return s.convertAll(in[0].DType, loss, s.Sub(s.Softmax(logits, 1, false), s.Convert(hot, logits.DType)))
	})
}

func reduction(name string, reduce func(b calc, x value, axes []int) value) {
	define(name, func(n *node.Node) single {
		keep := n.Bool("keep_dims")
		return func(s site, in values) value {
			x, axes := in[0], compose.Axes(s.ints(in[1]), in[0].Rank())
			if len(axes) == 0 && name != "EuclideanNorm" {
				return x
			}
			slices.Sort(axes)
			var common []open.Size
			if name == "Max" && slices.Equal(axes, []int{0}) {
				common = s.c.CommonRow(x)
			}
			if common != nil {
				x = s.Lengths().Vector(x.DType, common)
			} else {
				x = s.Convert(reduce(s.calc, s.Widen(x), axes), x.DType)
			}
			if keep {
				return s.ExpandDims(x, axes...)
			}
			return x
		}
	})
}

// running defines a scan from its inclusive form and its identity.
func running(name string, identity float64, scan func(b calc, x value, axis int, reverse bool) value) {
	define(name, func(n *node.Node) single {
		exclusive, reverse := n.Bool("exclusive"), n.Bool("reverse")
		return widened(func(s site, in values) value {
			x, axis := in[0], s.axis(in[1], in[0].Rank())
			if exclusive && x.Len() > 0 {
				x = s.delayed(x, axis, 1, reverse, identity)
			}
			return scan(s.calc, x, axis, reverse)
		})
	})
}

// delayed moves x towards the end of an axis, or if reverse towards its start, and fills the gap.
func (b calc) delayed(x value, axis, distance int, reverse bool, fill float64) value {
	if reverse {
		distance = -distance
	}
	return b.PadAxis(x, axis, distance, -distance, b.Scalar(x.DType, fill))
}
