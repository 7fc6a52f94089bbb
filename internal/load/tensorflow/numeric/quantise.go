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
			return l.fake(s.calc, in[0], s.Scalar(array.Float32, least), s.Scalar(array.Float32, most))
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
		return func(s site, in values) value { return l.fake(s.calc, in[0], in[1], in[2]) }
	})
	defineSeveral("FakeQuantWithMinMaxVarsGradient FakeQuantWithMinMaxVarsPerChannelGradient", func(n *node.Node) several {
		l := levelsOf(n)
		return func(s site, in values) values { return l.gradients(s.calc, in[0], in[1], in[2], in[3]) }
	})
	define("QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4", quantiseAndBack)
	defineSeveral("QuantizeAndDequantizeV4Grad", func(n *node.Node) several {
		axis := n.Int("axis")
		return func(s site, in values) values {
			dy, x := in[0], in[1]
			inside := s.And(s.Ge(x, s.rangeEnd(in[2], x, axis)), s.Le(x, s.rangeEnd(in[3], x, axis)))
			return values{s.Where(inside, dy, 0), s.Full(in[2].Type, 0), s.Full(in[3].Type, 0)}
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

// fake rounds x to the nearest level. As in TensorFlow, its derivative is that of the clamp alone.
func (l levels) fake(b calc, x, least, most value) value {
	low, high, step, unset := l.nudge(b, least, most)
	inverse := b.Div(l.most-l.least, b.Sub(most, least))
	clamped := b.Where(b.Lt(x, low), low, b.Where(b.Gt(x, high), high, x))
	zero := b.Floor(b.Add(b.roundedProduct(b.Neg(low), inverse), 0.5))
	level := b.Floor(b.Add(b.Sub(b.roundedProduct(b.Sub(clamped, low), inverse), zero), 0.5))
	return b.Where(unset, 0, b.straightThrough(b.Mul(level, step), clamped))
}

// straightThrough has the value of rounded, and the derivative of exact.
func (b calc) straightThrough(rounded, exact value) value {
	return b.Add(b.StopGradient(rounded), b.Where(b.Apply(ir.IsFinite, exact), b.Sub(exact, b.StopGradient(exact)), 0))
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

func quantiseAndBack(n *node.Node) single {
	signed, narrow, given, axis := n.Bool("signed_input"), n.Bool("narrow_range"), n.Bool("range_given"), n.Int("axis")
	halfUp := n.Defines("round_mode") && n.Choice("round_mode", "HALF_TO_EVEN", "HALF_UP") == "HALF_UP"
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
		return s.straightThrough(s.Mul(rounded, s.rangeEnd(step, x, axis)), x)
	}
}
