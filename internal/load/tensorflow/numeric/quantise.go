package numeric

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// These ops imitate quantisation in floats, for models that were trained to bear it.

func init() {
	define("FakeQuantWithMinMaxArgs", func(n *node.Node) single {
		l, least, most := levelsOf(n), n.Float("min"), n.Float("max")
		return func(s site, in values) value {
			return l.fake(s, in[0], s.Scalar(array.Float32, least), s.Scalar(array.Float32, most))
		}
	})
	define("FakeQuantWithMinMaxArgsGradient", func(n *node.Node) single {
		l, least, most := levelsOf(n), n.Float("min"), n.Float("max")
		return func(s site, in values) value {
			return l.gradients(s.calc, in[0], in[1], s.Scalar(array.Float32, least), s.Scalar(array.Float32, most))[0]
		}
	})
	define("FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel", func(n *node.Node) single {
		l := levelsOf(n)
		return func(s site, in values) value { return l.fake(s, in[0], in[1], in[2]) }
	})
	defineSeveral("FakeQuantWithMinMaxVarsGradient FakeQuantWithMinMaxVarsPerChannelGradient", func(n *node.Node) several {
		l := levelsOf(n)
		return func(s site, in values) values { return l.gradients(s.calc, in[0], in[1], in[2], in[3]) }
	})
	define("QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4", quantiseAndBack)
	defineSeveral("QuantizeAndDequantizeV4Grad", func(n *node.Node) several {
		axis := n.Int("axis")
		return func(s site, in values) values {
			return values{s.Where(s.inRange(in[1], in[2], in[3], axis), in[0], 0), s.Full(in[2].Type, 0), s.Full(in[3].Type, 0)}
		}
	})
}

// levels is a range of integers.
type levels struct{ least, most int }

func levelsOf(n *node.Node) levels {
	width := n.Int("num_bits")
	require(width >= 2 && width <= 16, "num_bits must be from 2 to 16, not %d", width)
	if n.Bool("narrow_range") {
		return levels{1, 1<<width - 1}
	}
	return levels{0, 1<<width - 1}
}

// nudge moves a range so that zero is one of its levels. unset marks a range from 0 to 0.
func (l levels) nudge(b calc, least, most value) (low, high, step, unset value) {
	step = b.Div(b.Sub(most, least), l.most-l.least)
	zero := b.Apply(ir.RoundAway, b.Clamp(b.Sub(l.least, b.Div(least, step)), l.least, l.most))
	return b.roundedProduct(b.Sub(l.least, zero), step), b.roundedProduct(b.Sub(l.most, zero), step), step, b.And(b.Eq(least, 0), b.Eq(most, 0))
}

// fake rounds x to the nearest level. Its derivative is that of x within the range, and that of the nearer end outside it.
func (l levels) fake(s site, x, least, most value) value {
	low, high, step, unset := l.nudge(s.calc, least, most)
	inverse := s.Div(l.most-l.least, s.Sub(most, least))
	below, above := s.Lt(x, low), s.Gt(x, high)
	clamped := s.Where(below, low, s.Where(above, high, x))
	zero := s.Floor(s.Add(s.roundedProduct(s.Neg(low), inverse), 0.5))
	level := s.Floor(s.Add(s.Sub(s.roundedProduct(s.Sub(clamped, low), inverse), zero), 0.5))
	return s.c.Like(s.Where(unset, 0, s.Mul(level, step)), s.Where(unset, x, s.Where(below, least, s.Where(above, most, x))))
}

func (l levels) gradients(b calc, dy, x, least, most value) values {
	low, high, _, unset := l.nudge(b, least, most)
	below, above := b.And(b.Not(unset), b.Lt(x, low)), b.And(b.Not(unset), b.Gt(x, high))
	others := ir.Axes(max(x.Rank()-least.Rank(), 0))
	return values{b.Where(b.Or(below, above), 0, dy), b.sum(b.Where(below, dy, 0), others...), b.sum(b.Where(above, dy, 0), others...)}
}

// rangeEnd repeats a scalar over x, or with an axis other than -1 a vector.
func (s site) rangeEnd(end, x value, axis int) value {
	if axis == -1 {
		return s.scalar(end)
	}
	return s.along(end, x.Shape, compose.Axis(axis, x.Rank()))
}

func (s site) inRange(x, least, most value, axis int) value {
	return s.And(s.Ge(x, s.rangeEnd(least, x, axis)), s.Le(x, s.rangeEnd(most, x, axis)))
}

func quantiseAndBack(n *node.Node) single {
	signed, narrow, given, axis := n.Bool("signed_input"), n.Bool("narrow_range"), n.Bool("range_given"), n.Int("axis")
	halfUp := n.Defines("round_mode") && n.Choice("round_mode", "HALF_TO_EVEN", "HALF_UP") == "HALF_UP"
	masks := n.GetOp() == "QuantizeAndDequantizeV4" // The earlier versions pass the whole gradient on.
	var width int
	if n.Defines("num_bits") {
		width = n.Int("num_bits")
	}
	return func(s site, in values) value {
		x, width := in[0], width
		if len(in) > 3 {
			width = s.int(in[3])
		}
		require(width > 0 && width < 62, "num_bits is out of range: %d", width)
		lowest, highest := 0.0, math.Ldexp(1, width)-1
		if signed {
			lowest, highest = -math.Ldexp(1, width-1), math.Ldexp(1, width-1)-1
			if narrow {
				lowest++
			}
		}
		least, most := in[1], in[2]
		if !given {
			others := slices.DeleteFunc(ir.Axes(x.Rank()), func(i int) bool { return i == axis })
			least, most = s.Reduce(ir.Min, x, others...), s.Reduce(ir.Max, x, others...)
		}
		// The end that needs the coarser step decides it, and the other end moves out.
		fit := func(level float64, end value) value {
			return s.Where(s.Gt(s.Mul(end, level), 0), s.Div(level, end), math.MaxFloat32)
		}
		byLeast := s.Lt(fit(lowest, least), fit(highest, most))
		scale := s.Min(fit(lowest, least), fit(highest, most))
		step := s.Where(byLeast, s.Div(least, lowest), s.Div(most, highest))
		least, most = s.Where(byLeast, least, s.Mul(step, lowest)), s.Where(byLeast, s.Mul(step, highest), most)
		if given {
			x = s.Max(s.Min(x, s.rangeEnd(most, x, axis)), s.rangeEnd(least, x, axis))
		}
		level := s.Mul(x, s.rangeEnd(scale, x, axis))
		rounded := s.Apply(ir.RoundEven, level)
		if halfUp {
			rounded = s.Where(s.Eq(s.Sub(level, rounded), 0.5), s.Add(rounded, 1), rounded)
		}
		model := in[0]
		switch {
		case masks && in[1].Len() == least.Len() && in[2].Len() == most.Len():
			model = s.Where(s.inRange(model, s.flat(in[1]), s.flat(in[2]), axis), model, 0)
		case masks: // Only the gradient reads a range that is not given.
			model = s.refuseGradient(model, "its range does not fit its input")
		}
		return s.c.Like(s.Mul(rounded, s.rangeEnd(step, x, axis)), model)
	}
}
