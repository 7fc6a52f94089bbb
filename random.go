package weft

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir/compose"
)

// Key determines random numbers: a draw is a pure function of its key, the same
// compiled or not, and the same as JAX's from that key. So use each key once, and
// derive new ones with Split, Keys or FoldIn.
type Key struct {
	// Words is uint32[2], the state of Threefry. Keys adds a first axis.
	Words Tensor
}

// NewKey returns the key for a seed.
func NewKey(seed uint64) Key { return Key{From([]uint32{uint32(seed >> 32), uint32(seed)})} }

// Split derives two independent keys.
func (k Key) Split() (Key, Key) {
	both := applyAll("Split", valuesOf(k.Words), func(b builder, x []node) []node {
		first, second := b.SplitKeyInTwo(x[0])
		return []node{first, second}
	})
	return Key{both[0]}, Key{both[1]}
}

// Keys derives n independent keys, stacked for [Vmap] or [Scan].
func (k Key) Keys(n int) Key {
	return Key{k.Words.op("Keys", func(b builder, key node) node { return b.SplitKey(key, n) })}
}

// FoldIn derives a key from the low 32 bits of an integer scalar, such as a step or a lane.
func (k Key) FoldIn(data Operand) Key {
	return Key{apply("FoldIn", k.with(valueOf("FoldIn", data, Int64)), func(b builder, x []node) node { return b.FoldIn(x[0], x[1]) })}
}

func (k Key) with(operands ...*trace.Value) []*trace.Value {
	return append(valuesOf(k.Words), operands...)
}

// Bits draws unsigned integers, all equally likely.
func (k Key) Bits(dtype DType, dims ...int) Tensor {
	return k.Words.op("Bits", func(b builder, key node) node { return b.Bits(key, dtype.checked(), dims) })
}

// Uniform draws floats from 0 up to but not including 1.
func (k Key) Uniform(dtype DType, dims ...int) Tensor {
	return k.Words.op("Uniform", func(b builder, key node) node { return b.Uniform(key, dtype.checked(), dims) })
}

// Normal draws floats with mean 0 and variance 1.
func (k Key) Normal(dtype DType, dims ...int) Tensor {
	return k.Words.op("Normal", func(b builder, key node) node { return b.Normal(key, dtype.checked(), dims) })
}

// Integers draws from low up to but not including high; if there is none, low.
func (k Key) Integers(dtype DType, low, high Operand, dims ...int) Tensor {
	return apply("Integers", k.with(ofDType("Integers", dtype, low, high)...), func(b builder, x []node) node {
		return b.Integers(x[0], x[1], x[2], dims)
	})
}

// Bernoulli draws bools that are true with probability p, a float tensor or a Go
// number, taken as Float32. Without dims the result has p's shape.
func (k Key) Bernoulli(p Operand, dims ...int) Tensor {
	return apply("Bernoulli", k.with(valueOf("Bernoulli", p, Float32)), func(b builder, x []node) node { return b.Bernoulli(x[0], x[1], dims) })
}

// Categorical draws an Int32 position on the last axis of logits, with the probabilities Softmax gives.
func (k Key) Categorical(logits Tensor) Tensor {
	return apply("Categorical", k.with(logits.v), func(b builder, x []node) node { return b.Categorical(x[0], x[1]) })
}

// Permutation draws an order of the Int32s 0 to n-1.
func (k Key) Permutation(n int) Tensor {
	return k.Words.op("Permutation", func(b builder, key node) node { return b.Permutation(key, n) })
}

// Gamma draws from the gamma distribution with shape a and scale 1. It is NaN where a is negative.
// Without dims the result has the shape of a.
//
// A draw has a derivative in a, which keeps its quantile fixed. So the gradient of a mean of draws is unbiased.
func (k Key) Gamma(dtype DType, a Operand, dims ...int) Tensor {
	requireNonNegative("Gamma", a)
	return apply("Gamma", k.with(ofDType("Gamma", dtype, a)...), func(b builder, x []node) node {
		return b.Gamma(x[0], b.BroadcastTo(x[1], compose.DrawShape(dims, x[1])))
	})
}

// LogGamma returns the logarithm of what Gamma draws, even where a is so small that Gamma underflows to 0.
// Its Softmax is a draw from the Dirichlet distribution.
func (k Key) LogGamma(dtype DType, a Operand, dims ...int) Tensor {
	requireNonNegative("LogGamma", a)
	return apply("LogGamma", k.with(ofDType("LogGamma", dtype, a)...), func(b builder, x []node) node {
		return b.LogGamma(x[0], b.BroadcastTo(x[1], compose.DrawShape(dims, x[1])))
	})
}

// Beta draws from the beta distribution with shapes p and q, whose mean is p/(p+q). It is NaN where either is
// negative. Without dims the result has their common shape. Like Gamma, it has derivatives in both.
func (k Key) Beta(dtype DType, p, q Operand, dims ...int) Tensor {
	requireNonNegative("Beta", p, q)
	return apply("Beta", k.with(ofDType("Beta", dtype, p, q)...), func(b builder, x []node) node {
		shape := compose.DrawShape(dims, x[1], x[2])
		return b.Beta(x[0], b.BroadcastTo(x[1], shape), b.BroadcastTo(x[2], shape))
	})
}

// Poisson draws signed integers from the Poisson distribution. rate is a float tensor or a Go number.
// A count is -1 where the rate is negative or NaN, or where dtype cannot hold it. Without dims the result has the shape of rate.
func (k Key) Poisson(dtype DType, rate Operand, dims ...int) Tensor {
	requireNonNegative("Poisson", rate)
	return apply("Poisson", k.with(valueOf("Poisson", rate, Float64)), func(b builder, x []node) node {
		return b.Poisson(x[0], b.BroadcastTo(x[1], compose.DrawShape(dims, x[1])), dtype.checked())
	})
}

// TruncatedNormal draws from the standard normal distribution, restricted to the floats between low and high.
// The bounds may be infinite, or far out in a tail. It is NaN where low exceeds high.
// Without dims the result has their common shape. It has derivatives in both.
func (k Key) TruncatedNormal(dtype DType, low, high Operand, dims ...int) Tensor {
	defer trace.Blame("TruncatedNormal")
	least, isNumber := goNumber(low)
	if most, isAlso := goNumber(high); isNumber && isAlso && !(least <= most) {
		invalid("the bounds must be in order, but are %v and %v", least, most)
	}
	return apply("TruncatedNormal", k.with(ofDType("TruncatedNormal", dtype, low, high)...), func(b builder, x []node) node {
		return b.TruncatedNormal(x[0], x[1], x[2], compose.DrawShape(dims, x[1], x[2]))
	})
}

// requireNonNegative checks those parameters of a distribution that are Go numbers.
func requireNonNegative(op string, parameters ...Operand) {
	defer trace.Blame(op)
	for _, p := range parameters {
		if x, isNumber := goNumber(p); isNumber && !(x >= 0) {
			invalid("a parameter must be 0 or more, not %v", x)
		}
	}
}

func goNumber(x Operand) (value float64, ok bool) {
	if _, isTensor := x.(Tensor); isTensor {
		return 0, false
	}
	return compose.Number(x, array.Float64).Float(0), true
}

// Generator is a stream of keys, for code that would rather not pass them along.
// It is a tree, so it can be an argument or part of a checkpoint.
type Generator struct {
	// State holds the words of the key from which the next ones come.
	State *Var
}

// NewGenerator returns the stream for a seed.
func NewGenerator(seed uint64) Generator { return Generator{NewVar(NewKey(seed).Words)} }

// Next returns a fresh key, and advances the stream. Under [Vmap] each lane has a
// stream of its own, and if any draws, the whole map advances this one by one key.
func (r Generator) Next(g *Graph) Key {
	defer trace.Blame("Next")
	state, fresh := Key{r.State.Read(g)}.Split()
	advance := func() { r.State.Assign(g, state.Words) }
	if len(g.graph().Lanes()) > 0 { // It then runs after the map, where state is out of scope.
		advance = func() { r.Next(g) }
	}
	for _, step := range g.graph().Draw(r.State.storage(), advance) {
		fresh = fresh.FoldIn(Tensor{step})
	}
	return fresh
}
