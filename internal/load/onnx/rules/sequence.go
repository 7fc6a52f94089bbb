package rules

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

// A sequence is a Tuple of tensors. An optional is its element, or else nothing.
const (
	sequenceTag = "sequence"
	nothing     = "an empty optional"
)

func init() {
	define("SequenceEmpty", 0, func(n *node) dataflow.Lowering {
		n.dtype("dtype", array.Float32)
		return func(c *dataflow.Context) { returnSequence(c, nil) }
	})
	define("SequenceConstruct", variadic, plain(func(c *dataflow.Context) { returnSequence(c, c.Ins()) }))
	define("SequenceLength", 1, plain(func(c *dataflow.Context) { c.Return(c.Integer(array.Int64, int64(len(sequence(c, 0))))) }))
	define("SequenceAt", 2, plain(sequenceAt))
	define("SequenceInsert", 3, plain(func(c *dataflow.Context) {
		xs := sequence(c, 0)
		returnSequence(c, slices.Insert(xs, position(c, 2, len(xs), len(xs)), c.In(1)))
	}))
	define("SequenceErase", 2, plain(func(c *dataflow.Context) {
		xs := sequence(c, 0)
		at := position(c, 1, len(xs), len(xs)-1)
		returnSequence(c, slices.Delete(xs, at, at+1))
	}))
	define("ConcatFromSequence", 1, func(n *node) dataflow.Lowering {
		n.need("axis")
		axis, stacks := n.int("axis", 0), n.flag("new_axis", false)
		return func(c *dataflow.Context) { c.Return(c.Join(axis, sequence(c, 0), stacks)) }
	})
	define("SplitToSequence", 2, splitToSequence)
	define("SequenceMap", variadic, sequenceMap)

	define("Optional", 1, func(n *node) dataflow.Lowering {
		n.hints("type")
		return func(c *dataflow.Context) {
			c.ReturnValues(c.Value(0))
			if !present(c) {
				c.ReturnValues(nothing)
			}
		}
	})
	define("OptionalHasElement", 1, plain(func(c *dataflow.Context) { c.Return(c.Constant(array.From([]bool{present(c)}))) }))
	define("OptionalGetElement", 1, plain(func(c *dataflow.Context) {
		require(present(c), "the optional is empty")
		c.ReturnValues(c.Value(0))
	}))
}

func present(c *dataflow.Context) bool {
	text, _ := c.Value(0).(string)
	return c.Value(0) != nil && text != nothing
}

func sequence(c *dataflow.Context, input int) []*ir.Value {
	tuple, isSequence := c.Value(input).(dataflow.Tuple)
	require(isSequence, "input %d must be a sequence", input)
	return dataflow.Tensors(tuple.Items)
}

func returnSequence(c *dataflow.Context, xs []*ir.Value) {
	c.ReturnValues(dataflow.Tuple{Tag: sequenceTag, Items: dataflow.Values(xs)})
}

// position is an input that points into a sequence of a length. It defaults to the last that is allowed.
func position(c *dataflow.Context, input, length, last int) int {
	at := optionalInt(c, input, last)
	require(at >= -length && at <= last && last >= 0, "position %d is out of range for a sequence of %d", at, length)
	return fromEnd(at, length, 0, last)
}

func sequenceAt(c *dataflow.Context) {
	xs, at := sequence(c, 0), scalar(c, c.In(1))
	alike := len(xs) > 0 && !slices.ContainsFunc(xs, func(x *ir.Value) bool { return !x.Equal(xs[0].Type) })
	if c.Known(at) == nil && alike { // a loop over the sequence stays one loop
		c.Return(row(c, c.Join(0, xs, true), index(c, at, open.Const(len(xs)))))
	} else {
		c.Return(xs[position(c, 1, len(xs), len(xs)-1)])
	}
}

func splitToSequence(n *node) dataflow.Lowering {
	axis, keeps := n.int("axis", 0), n.flag("keepdims", true)
	return func(c *dataflow.Context) {
		x, split, sizes := c.In(0), c.Optional(1), optionalInts(c, 1)
		axis := compose.Axis(axis, x.Rank())
		if length := x.Shape[axis]; split == nil || split.Rank() == 0 {
			size := append(sizes, 1)[0]
			require(size > 0, "the size of the parts must be positive, not %d", size)
			if length/size > limit.Sequence {
				refuse("a sequence of more than %d tensors", limit.Sequence)
			}
			sizes = ir.Repeat(size, length/size)
			if length%size > 0 {
				sizes = append(sizes, length%size)
			}
		}
		parts := cut(c, x, axis, sizes)
		for i, part := range parts {
			if split == nil && !keeps {
				parts[i] = c.Squeeze(part, axis)
			}
		}
		returnSequence(c, parts)
	}
}

func sequenceMap(n *node) dataflow.Lowering {
	body := n.graph("body", len(n.Inputs), len(n.Outputs))
	return func(c *dataflow.Context) {
		length, items := len(sequence(c, 0)), make([][]dataflow.Value, c.NumOut())
		for i := range length {
			args := c.Values()
			for k, arg := range args {
				if tuple, isSequence := arg.(dataflow.Tuple); isSequence {
					require(len(tuple.Items) == length, "the sequences differ in length")
					args[k] = tuple.Items[i]
				}
			}
			for k, result := range c.Call(body, args) {
				items[k] = append(items[k], result)
			}
		}
		results := make([]dataflow.Value, len(items))
		for k := range results {
			results[k] = dataflow.Tuple{Tag: sequenceTag, Items: items[k]}
		}
		c.ReturnValues(results...)
	}
}
