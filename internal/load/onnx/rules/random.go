package rules

import (
	"cmp"
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("RandomNormal", 0, draw(normal))
	define("RandomNormalLike", 1, draw(normal))
	define("RandomUniform", 0, draw(uniform))
	define("RandomUniformLike", 1, draw(uniform))
	define("Bernoulli", 1, draw(func(*node) distribution {
		return func(c *dataflow.Context, key *ir.Value, _ array.Type) *ir.Value {
			return c.Bernoulli(key, wide(c, c.In(0)), nil)
		}
	}))
	define("Multinomial", 1, multinomial)
	define("Dropout", 3, dropout)
}

// keyOf gives a node's key: the same on every call if it has a seed, and otherwise a fresh one.
func keyOf(seeded bool, seed float64) func(*dataflow.Context) *ir.Value {
	if !seeded {
		return (*dataflow.Context).RandomKey
	}
	bits := math.Float64bits(seed)
	key := array.From([]uint32{uint32(bits >> 32), uint32(bits)}, 2)
	return func(c *dataflow.Context) *ir.Value { return c.Constant(key) }
}

type distribution func(c *dataflow.Context, key *ir.Value, t array.Type) *ir.Value

func normal(n *node) distribution {
	centre, scale := n.float("mean", 0), n.float("scale", 1)
	return func(c *dataflow.Context, key *ir.Value, t array.Type) *ir.Value {
		return affine(c, c.Normal(key, t.DType, t.Shape), scale, centre)
	}
}

func uniform(n *node) distribution {
	low, high := n.float("low", 0), n.float("high", 1)
	return func(c *dataflow.Context, key *ir.Value, t array.Type) *ir.Value {
		return affine(c, c.Uniform(key, t.DType, t.Shape), high-low, low)
	}
}

// draw is the rule of the ops whose result has the type of their input or, if they have none, of their attributes.
func draw(of func(*node) distribution) rule {
	return func(n *node) dataflow.Lowering {
		key, from, dtype := keyOf(n.has("seed"), n.float("seed", 0)), of(n), n.dtype("dtype", 0)
		like := array.Of(array.Float32)
		if len(n.Inputs) == 0 {
			n.need("shape")
			like.Shape = n.ints("shape")
		}
		return func(c *dataflow.Context) {
			t := like
			if c.NumIn() > 0 {
				t = c.In(0).Type
			}
			t.DType = cmp.Or(dtype, t.DType)
			if c.NumIn() == 0 || !c.AnyOpen(c.In(0)) {
				c.Return(c.Convert(from(c, key(c), t), t.DType))
				return
			}
			// A draw depends on each element's row-major position, so that of a longer vector starts with the same numbers.
			flat := c.Convert(from(c, key(c), array.Of(t.DType, t.Len())), t.DType)
			c.Return(c.Lengths().Repad(flat, c.Dims(c.In(0))))
		}
	}
}

func multinomial(n *node) dataflow.Lowering {
	key, dtype, samples := keyOf(n.has("seed"), n.float("seed", 0)), n.dtype("dtype", array.Int32), n.count("sample_size", 1)
	return func(c *dataflow.Context) {
		x := wide(c, ranked(c, 0, 2))
		c.Return(c.Convert(c.Categorical(key(c), c.Broadcast(x, []int{x.Shape[0], samples, x.Shape[1]}, []int{0, 2})), dtype))
	}
}

func dropout(n *node) dataflow.Lowering {
	key, boolMask := keyOf(n.has("seed"), float64(n.int("seed", 0))), n.Opset >= 10
	if n.Opset < 12 {
		n.hints("ratio") // these opsets never train
	}
	return func(c *dataflow.Context) {
		x := c.In(0)
		kept := c.BroadcastLike(c.Scalar(array.Bool, 1), x)
		if training := c.Optional(2); training != nil && c.Bool(training) {
			c.Fix(x, axesFrom(x, 0)...)
			share := affine(c, c.Convert(optionalScalar(c, 1, array.Float32, 0.5), array.Float32), -1, 1)
			c.Check(c.Apply(ir.And, c.Gt(share, 0), c.Le(share, 1)), "the ratio must be at least 0 and below 1")
			kept = c.Bernoulli(key(c), share, x.Shape)
			x = c.Where(kept, onto(c, ir.Div, x, share), 0)
		}
		if !boolMask {
			kept = c.Convert(kept, x.DType)
		}
		c.Return(x, kept)
	}
}
