package variables

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/numeric"
)

// A tf.random.Generator is a variable of Int64 words: the two halves of a 128-bit counter, and the key.
const generatorWords = 3

// generatorState gives the words of the generator that is input 0, whose algorithm is input 1, as Uint64.
func generatorState(c *dataflow.Context) *ir.Value {
	const philox, automatic = 1, 3
	state := current(c)[0]
	if algorithm := c.Int(c.In(1)); algorithm != philox && algorithm != automatic {
		c.Unsupported("it uses generator %d, and only Philox is supported", algorithm)
	}
	if state.DType != array.Int64 || state.Rank() != 1 || state.Len() < generatorWords {
		c.Invalid("a generator's state cannot be %v", state.Type)
	}
	return c.Op(ir.Bitcast, ir.ElementType(array.Uint64), state)
}

// advance writes the generator back, past the blocks for some elements.
func advance(c *dataflow.Context, words, elements *ir.Value) {
	const blocksPerElement = 256 // which TensorFlow sets aside for each
	low, high := c.SliceAxis(words, 0, 0, 1), c.SliceAxis(words, 0, 1, 2)
	sum := c.Add(low, c.Mul(c.Convert(elements, array.Uint64), blocksPerElement))
	high = c.Apply(ir.Add, high, c.Convert(c.Lt(sum, low), array.Uint64))
	c.Write(variable(c, 0), c.Op(ir.Bitcast, ir.ElementType(array.Int64), c.Concat(0, sum, high, c.SliceAxis(words, 0, 2, words.Len()))))
}

// skipRandom advances a generator, and gives its state from before.
func skipRandom(*node.Node) dataflow.Lowering {
	return func(c *dataflow.Context) {
		words := generatorState(c)
		advance(c, words, c.In(2))
		c.Return(c.Op(ir.Bitcast, ir.ElementType(array.Int64), c.SliceAxis(words, 0, 0, generatorWords)))
	}
}

func drawBinomial(n *node.Node) dataflow.Lowering {
	dtype := n.DType("dtype")
	return func(c *dataflow.Context) {
		c.Lengths().PinShapes("it draws random numbers", c.In(2), c.In(3), c.In(4))
		words := generatorState(c)
		drawn, elements := numeric.Binomial(c, c.Pick(words, 0, []int{2, 0, 1}), dtype, c.In(2), c.In(3), c.In(4))
		advance(c, words, c.Integer(array.Uint64, int64(elements)))
		c.Return(drawn)
	}
}
