package numeric

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	define("BiasAdd BiasAddV1", func(n *node.Node) single {
		f := formatOf(n)
		return func(s site, in values) value { return s.Add(in[0], s.perChannel(f, in[1], in[0])) }
	})
	define("BiasAddGrad", func(n *node.Node) single {
		f := formatOf(n)
		return func(s site, in values) value { return s.channelSums(f, in[0]) }
	})
	defineSeveral("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", batchNorm)
	defineSeveral("FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3", batchNormGrad)
	define("BatchNormWithGlobalNormalization", func(n *node.Node) single {
		epsilon, scaled := n.Float("variance_epsilon"), n.Bool("scale_after_normalization")
		return func(s site, in values) value {
			scale := in[4]
			if !scaled {
				scale = s.Full(scale.Type, 1)
			}
			return s.normalise(format{}, epsilon, in[0], scale, in[3], in[1], in[2])
		}
	})
	define("LRN", func(n *node.Node) single {
		lrn := localResponse(n)
		return widened(func(s site, in values) value { return lrn(s.calc, in) })
	})
	define("LRNGrad", func(n *node.Node) single {
		lrn := localResponse(n)
		return widened(func(s site, in values) value { return s.pull(in[0], lrn, in[1]) })
	})
}

// perChannel repeats a vector over all of x but its channels.
func (b calc) perChannel(f format, vector, x value) value {
	require(x.Rank() > 0, "a scalar has no channels")
	axis := f.channels(x.Rank())
	b.Fix(x, axis)
	requireShape(vector, x.Shape[axis:axis+1], "a vector of one value for each channel")
	return b.Lengths().Broadcast(vector, b.dims(x), []int{axis})
}

func (b calc) channelSums(f format, x value) value {
	require(x.Rank() > 0, "a scalar has no channels")
	return b.sum(x, ir.OtherAxes(x.Rank(), []int{f.channels(x.Rank())})...)
}

// population is the number of elements in each channel.
func (f format) population(x value) int { return x.Len() / max(x.Shape[f.channels(x.Rank())], 1) }

// normalise applies batch normalisation with known statistics, as one scale and one shift.
func (b calc) normalise(f format, epsilon float64, x, scale, offset, mean, variance value) value {
	factor := b.Mul(scale, b.Apply(ir.Rsqrt, b.Add(variance, epsilon)))
	y := b.Mul(b.Convert(x, scale.DType), b.perChannel(f, factor, x))
	return b.Convert(b.Add(y, b.perChannel(f, b.Sub(offset, b.Mul(mean, factor)), x)), x.DType)
}

func batchNorm(n *node.Node) several {
	f, epsilon, training, weight := formatOf(n), n.Float("epsilon"), n.Bool("is_training"), n.Float("exponential_avg_factor")
	outputs := n.NumOutputs()
	return func(s site, in values) values {
		scale, offset, oldMean, oldVariance := in[1], in[2], in[3], in[4]
		unused := s.Scalar(scale.DType, 0)
		if !training {
			y := s.normalise(f, epsilon, in[0], scale, offset, oldMean, oldVariance)
			return values{y, oldMean, oldVariance, oldMean, oldVariance, unused}[:outputs]
		}
		s.Lengths().PinShapes("it takes statistics over that axis", in[0])
		x := s.Convert(in[0], scale.DType)
		mean := s.channelSums(f, x)
		count := f.population(x)
		mean = s.Div(mean, count)
		centred := s.Sub(x, s.perChannel(f, mean, x))
		variance := s.Div(s.channelSums(f, s.Square(centred)), count)
		y := s.normalise(f, epsilon, centred, scale, offset, s.Full(mean.Type, 0), variance)
		running := func(old, fresh value) value {
			if weight == 1 { // The old statistics may then be empty.
				return fresh
			}
			return s.Add(s.Mul(old, 1-weight), s.Mul(fresh, weight))
		}
		unbiased := s.Mul(variance, float64(count)/float64(max(count-1, 1)))
		return values{s.Convert(y, in[0].DType), running(oldMean, mean), running(oldVariance, unbiased), mean, variance, unused}[:outputs]
	}
}

func batchNormGrad(n *node.Node) several {
	f, epsilon, training := formatOf(n), n.Float("epsilon"), n.Bool("is_training")
	return func(s site, in values) values {
		requireShape(in[0], in[1].Shape, "the gradient")
		scale, mean, variance := in[2], in[3], in[4]
		dy, x := s.Convert(in[0], scale.DType), s.Convert(in[1], scale.DType)
		spread := func(vector value) value { return s.perChannel(f, vector, x) }
		inverse := s.Apply(ir.Rsqrt, s.Add(variance, epsilon))
		standard := s.Mul(s.Sub(x, spread(mean)), spread(inverse))
		dScale, dOffset := s.channelSums(f, s.Mul(dy, standard)), s.channelSums(f, dy)
		if count := f.population(x); training {
			dy = s.Sub(s.Sub(dy, spread(s.Div(dOffset, count))), s.Mul(standard, spread(s.Div(dScale, count))))
		}
		unused := s.full(scale.DType, 0, 0)
		return values{s.Convert(s.Mul(dy, spread(s.Mul(scale, inverse))), in[0].DType), dScale, dOffset, unused, unused}
	}
}

func localResponse(n *node.Node) func(b calc, in values) value {
	radius, bias, alpha, beta := n.Int("depth_radius"), n.Float("bias"), n.Float("alpha"), n.Float("beta")
	require(radius >= 0, "the radius must not be negative")
	return func(b calc, in values) value {
		x := in[0]
		requireRank(x, 4, "the input")
		w := sliding{size: []int{1, 1, 1, 2*min(radius, x.Shape[3]) + 1}, strides: []int{1, 1, 1, 1}, padding: "SAME"}
		norm := b.Add(b.Mul(b.Slide(ir.Add, b.Square(x), w.whole(b, x)), alpha), bias)
		return b.Mul(x, b.Do(ir.Pow, norm, -beta))
	}
}
