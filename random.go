package weft

import "github.com/weft/weft/internal/front/trace"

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
