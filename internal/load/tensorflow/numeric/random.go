package numeric

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// Random ops draw from Philox-4x32 in the order of TensorFlow's CPU kernels. A generator is
// the IR's state: Uint64 words for the key and for the low and the high half of the counter.

// reserved is the number of blocks that TensorFlow sets aside for each output, where a draw may be rejected.
const reserved = 256

// The numbers of TensorFlow's generators.
const philox, threefry, automatic = 1, 2, 3

// A distribution takes the inputs that remain once the shape and the generator are taken.
type distribution func(s site, state value, t array.Type, args values) value

func init() {
	sampling("RandomUniform", "StatelessRandomUniform", "StatelessRandomUniformV2", func(s site, state value, t array.Type, _ values) value {
		return s.uniform(state, t)
	})
	sampling("RandomStandardNormal", "StatelessRandomNormal", "StatelessRandomNormalV2", func(s site, state value, t array.Type, _ values) value {
		return s.normal(state, t)
	})
	sampling("TruncatedNormal", "StatelessTruncatedNormal", "StatelessTruncatedNormalV2", truncatedNormal)
	sampling("RandomUniformInt", "StatelessRandomUniformInt", "StatelessRandomUniformIntV2", uniformIntegers)
	sampling("", "StatelessRandomUniformFullInt", "StatelessRandomUniformFullIntV2", func(s site, state value, t array.Type, _ values) value {
		compose.Require(t.DType, array.Integer)
		return s.Convert(s.words(state, t.DType.Size(), t.Shape...), t.DType)
	})
	sampling("RandomGamma", "StatelessRandomGammaV2", "StatelessRandomGammaV3", gamma)
	plainSeveral("StatelessRandomGetKeyCounter", func(s site, in values) values { return s.splitInto(s.seeded(in[0]), 0, []int{1, 2}) })
	plainSeveral("StatelessRandomGetKeyCounterAlg", func(s site, in values) values {
		return append(s.splitInto(s.seeded(in[0]), 0, []int{1, 2}), s.Scalar(array.Int32, philox))
	})
	plain("StatelessRandomGetAlg", func(s site, _ values) value { return s.Scalar(array.Int32, philox) })

	define("Multinomial", func(n *node.Node) single {
		next, dtype := streamOf(n), n.DType("output_dtype")
		return func(s site, in values) value {
			requireRank(in[0], 2, "the logits")
			samples := s.count(in[1])
			blocks := in[0].Shape[0] * ((samples + 3) / 4 * 4) * 2 * reserved
			return s.Convert(s.categorical(next(s, blocks), in[0], samples), dtype)
		}
	})
	typed("StatelessMultinomial", "output_dtype", func(s site, in values) value {
		requireRank(in[0], 2, "the logits")
		return s.categorical(s.seeded(in[2]), in[0], s.count(in[1]))
	})
	define("RandomShuffle", func(n *node.Node) single {
		next := streamOf(n)
		return func(s site, in values) value {
			return s.shuffle(in[0], func(draws int) value { return next(s, (draws+3)/4) })
		}
	})
	plain("StatelessShuffle", func(s site, in values) value {
		return s.shuffle(in[0], func(int) value { return s.keyed(in[1:]) })
	})
}

// sampling defines the three forms of a distribution: with hidden state, with a seed, and with a key and a counter.
func sampling(stateful, seeded, keyed string, draw distribution) {
	define(stateful, func(n *node.Node) single {
		next, typeOf, forEachParameter := streamOf(n), drawnType(n), n.Defines("S")
		return func(s site, in values) value {
			t := array.Of(typeOf(in), s.sizes(in[0])...)
			if forEachParameter {
				t.Shape = slices.Concat(t.Shape, in[1].Shape)
			}
			return draw(s, next(s, t.Len()*reserved), t, in[1:])
		}
	})
	define(seeded, func(n *node.Node) single {
		typeOf := drawnType(n)
		return func(s site, in values) value { return stateless(s, draw, s.seeded(in[1]), typeOf(in), in[0], in[2:]) }
	})
	define(keyed, func(n *node.Node) single {
		typeOf := drawnType(n)
		return func(s site, in values) value { return stateless(s, draw, s.keyed(in[1:]), typeOf(in), in[0], in[4:]) }
	})
}

// stateless draws a tensor of some sizes. They are open only for the distributions in which an element depends
// on nothing but its row-major position, so that a longer draw starts with the same numbers.
func stateless(s site, draw distribution, state value, dtype array.DType, sizes value, args values) value {
	shape := s.shape(sizes)
	t := array.Of(dtype, open.Bounds(shape)...)
	if open.AllConst(shape) {
		return draw(s, state, t, args)
	}
	return s.Lengths().Repad(draw(s, state, array.Of(dtype, t.Len()), args), shape)
}

// drawnType takes the element type from an attribute, or else from the last input.
func drawnType(n *node.Node) func(in values) array.DType {
	var dtype array.DType
	if n.Defines("dtype") {
		dtype = n.DType("dtype")
	}
	return func(in values) array.DType { return cmp.Or(dtype, last(in).DType) }
}

// streamOf returns the function that gives a node's generator, for a run that may use so many blocks.
// With seeds, the node's runs go through one stream from its start, as they do in a TensorFlow session.
func streamOf(n *node.Node) func(s site, blocks int) value {
	key, high := uint64(n.Int64("seed")), uint64(n.Int64("seed2"))
	if key == 0 && high == 0 {
		return func(s site, _ int) value { return s.seeded(s.c.RandomKey()) }
	}
	var used sync.Map // an *atomic.Uint64 for each replica, whose stream is its own
	return func(s site, blocks int) value {
		advance := &ir.Host{
			Name: "seeded random op", Results: []array.Type{array.Of(array.Uint64, 3)},
			Run: func(_ context.Context, args, results []*array.Array) error {
				replica := args[0].Bits(0)
				count, _ := used.LoadOrStore(replica, new(atomic.Uint64))
				copy(array.View[uint64](results[0]), []uint64{key, count.(*atomic.Uint64).Add(uint64(blocks)) - uint64(blocks), high + replica<<32})
				return nil
			},
		}
		replica, _ := s.c.Replica()
		return s.once(func() values { return s.Emit(ir.HostCall, advance, values{replica}) })[0]
	}
}

// seeded makes a generator of two integers, which it scrambles under a fixed key.
func (b calc) seeded(seed value) value {
	const scrambler = 0x02461e29_3ec8f720
	requireShape(seed, []int{2}, "the seed")
	mixed := b.words(b.Concat(0, b.Constant(array.From([]uint64{scrambler}, 1)), b.Convert(seed, array.Uint64)), 8, 2)
	return b.stack(0, b.Item(mixed, 0, 0), b.Scalar(array.Uint64, 0), b.Item(mixed, 0, 1))
}

// keyed makes a generator of a key, a counter and the number of an algorithm.
func (s site) keyed(in values) value {
	if algorithm := s.int(in[2]); algorithm != philox && algorithm != automatic {
		s.c.Unsupported("only Philox gives the same numbers on every device, and the algorithm is %d", algorithm)
	}
	requireShape(in[0], []int{1}, "the key")
	require(in[1].Rank() == 1 && in[1].Len() >= 2, "the counter must have two words")
	return s.Concat(0, in[0], s.SliceAxis(in[1], 0, 0, 2))
}

// words draws unsigned integers: Uint64 for a size of 8 bytes, and otherwise Uint32.
func (b calc) words(state value, size int, shape ...int) value {
	t := array.Of(array.Uint32, shape...)
	if size == 8 {
		t.DType = array.Uint64
	}
	if t.Len() == 0 {
		return b.Full(t, 0)
	}
	return b.Emit(ir.RandomBits, ir.RandomSpec{Philox: true, Type: t}, values{state})[1]
}

// skipped is a generator that is some blocks further on.
func (b calc) skipped(state, blocks value) value {
	parts := b.unstack(state, 0)
	low := b.Add(parts[1], blocks)
	return b.stack(0, parts[0], low, b.Add(parts[2], b.Convert(b.Lt(low, parts[1]), array.Uint64)))
}

// streams runs draw for each of n generators, which start a stride of blocks apart.
func (b calc) streams(state value, n, stride int, draw func(state value) value) value {
	lane := b.Region([]array.Type{array.Of(array.Int32)}, func(p values) values {
		return values{draw(b.skipped(state, b.Mul(b.Convert(p[0], array.Uint64), stride)))}
	})
	return b.Emit(ir.ParallelFor, ir.Lanes(n), nil, lane)[0]
}

// unit makes floats in [0, 1) of the low bits of words.
func (b calc) unit(words value, dtype array.DType) value {
	compose.Require(dtype, array.Float)
	if dtype == array.Float64 { // The word that is drawn first is the high half.
		words = b.Or(b.Do(ir.ShiftLeft, words, 32), b.Do(ir.ShiftRightLogical, words, 32))
	} else if dtype.Size() == 2 {
		words = b.Convert(words, array.Uint16)
	}
	one := array.Scalar(dtype, 1).Bits(0)
	constant := func(x uint64) value { return b.Constant(array.ScalarBits(words.DType, x)) }
	mantissa := b.And(words, constant(1<<bits.TrailingZeros64(one)-1))
	return b.Sub(b.Op(ir.Bitcast, ir.ElementType(dtype), b.Or(mantissa, constant(one))), 1)
}

func (b calc) uniform(state value, t array.Type) value {
	return b.unit(b.words(state, t.DType.Size(), t.Shape...), t.DType)
}

func uniformIntegers(s site, state value, t array.Type, args values) value {
	low, high := s.scalar(args[0]), s.scalar(args[1])
	if t.Len() > 0 {
		s.c.Check(s.Lt(low, high), "there is no integer from %v up to %v", low, high)
	}
	words := s.words(state, t.DType.Size(), t.Shape...)
	return s.Add(low, s.Convert(s.Do(ir.Rem, words, s.Convert(s.Sub(high, low), words.DType)), t.DType))
}

// categorical inverts the running sum of the probabilities. Logits that are not finite are left out.
func (b calc) categorical(state, logits value, samples int) value {
	require(logits.Shape[1] > 0 || logits.Shape[0]*samples == 0, "needs a class")
	if logits.Len() == 0 {
		return b.full(array.Int32, 0, logits.Shape[0], samples)
	}
	x := b.Convert(logits, array.Float64)
	x = b.Where(b.Apply(ir.IsFinite, x), x, -math.MaxFloat64)
	weights := b.Where(b.Gt(x, -math.MaxFloat64), b.Exp(b.Sub(x, b.ExpandDims(b.Reduce(ir.Max, x, 1), 1))), 0)
	sums := b.Running(ir.Add, weights, 1)
	total := b.SliceAxis(sums, 1, sums.Shape[1]-1, sums.Shape[1])
	return b.Search(ir.LE, sums, b.Mul(b.uniform(state, array.Of(array.Float64, x.Shape[0], samples)), total))
}

// shuffle is the shuffle of Fisher and Yates, on the first axis.
func (b calc) shuffle(x value, generator func(draws int) value) value {
	if x.Len() <= 1 || x.Shape[0] <= 1 {
		return x
	}
	n := x.Shape[0]
	left := b.Convert(b.Sub(n, b.iota(n-1)), array.Uint32)
	partners := b.Add(b.iota(n-1), b.Convert(b.Do(ir.Rem, b.words(generator(n-1), 4, n-1), left), array.Int32))
	order := b.For(n-1, values{b.iota(n), partners}, func(i value, p values) values {
		j := b.At(p[1], values{i})
		here, there := b.Window(p[0], []int{1}, values{i}), b.Window(p[0], []int{1}, values{j})
		return values{b.SetWindow(b.SetWindow(p[0], there, values{i}), here, values{j}), p[1]}
	})[0]
	return b.Take(x, 0, order)
}
