package rules

import (
	"cmp"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	defineFused("Attention", 7, packedAttention)
	defineFused("QAttention", 9, quantizedAttention)
	defineFused("MultiHeadAttention", 10, multiHeadAttention)
	defineFused("RotaryEmbedding", 4, fusedRotaryEmbedding)
}

// refuseInputs refuses a node that has any of the named inputs, which are its last from first on.
func refuseInputs(n *node, first int, names ...string) {
	for i, name := range names {
		if n.hasInput(first + i) {
			refuse("input %s", name)
		}
	}
}

// seenKeys reads the forms of a padding mask, and gives what broadcasts to the scores.
func seenKeys(c *dataflow.Context, mask *ir.Value, rows, keys open.Size) *ir.Value {
	batch := rows.Bound()
	if mask.Rank() == 1 && !c.Dim(mask, 0).Same(rows) {
		c.Lengths().Pin("it tells the form of the mask", rows, c.Dim(mask, 0))
	}
	switch {
	case mask.Rank() == 1 && mask.Len() == batch:
		return keysBefore(c, mask, keys)
	case mask.Rank() == 1 && mask.Len() == 2*batch:
		bounds := c.Split(mask, 0, 2)
		return c.Apply(ir.And, keysBefore(c, bounds[0], keys), c.Apply(ir.Not, keysBefore(c, bounds[1], keys)))
	case mask.Rank() == 2:
		return c.ExpandDims(c.Gt(mask, 0), 1, 2)
	case mask.Rank() == 3:
		return c.ExpandDims(c.Gt(mask, 0), 1)
	}
	refuse("a mask of %v", mask.Type)
	return nil
}

// maskedAttention reads the attributes that Attention and MultiHeadAttention share.
// The last so many of the keys are new; the result has its heads joined.
func maskedAttention(n *node) func(c *dataflow.Context, q, k, v *ir.Value, added open.Size, mask, bias *ir.Value) *ir.Value {
	scale, filter, isCausal := n.float("scale", 0), n.float("mask_filter_value", -10000), n.flag("unidirectional", false)
	return func(c *dataflow.Context, q, k, v *ir.Value, added open.Size, mask, bias *ir.Value) *ir.Value {
		a, keys := attention{scale: scale, biases: []*ir.Value{bias}}, c.Dim(k, 2)
		if mask != nil {
			a.biases = append(a.biases, hiding(c, seenKeys(c, mask, c.Dim(q, 0), keys), filter))
		}
		if isCausal && q.Shape[2] > 1 {
			a.biases = append(a.biases, causal(c, c.Dim(q, 2), keys, keys.Minus(added)))
		}
		y, _ := a.run(c, q, k, v)
		return c.Convert(joinHeads(c, y), q.DType)
	}
}

// projectedAttention reads the attributes of the ops that get queries, keys and values from one product, all.
// What it returns sets the node's outputs.
func projectedAttention(n *node, sizes []int) func(c *dataflow.Context, all, mask, past, bias *ir.Value) {
	heads, attend := n.count("num_heads", 0), maskedAttention(n)
	n.option("do_rotary", 0)
	n.option("past_present_share_buffer", 0)
	return func(c *dataflow.Context, all, mask, past, bias *ir.Value) {
		c.Fix(all, 2)
		parts := cut(c, all, 2, listOr("qkv_hidden_sizes", sizes, 3, all.Shape[2]/3))
		q, k, v := splitHeads(c, parts[0], heads), splitHeads(c, parts[1], heads), splitHeads(c, parts[2], heads)
		if past != nil {
			require(past.Rank() == 5 && past.Shape[0] == 2, "the past must have rank 5 and hold keys and values, not be %v", past.Type)
			c.Fix(past, 0)
			k, v = afterPast(c, c.Item(past, 0, 0), k), afterPast(c, c.Item(past, 0, 1), v)
		}
		y := attend(c, q, k, v, c.Dim(q, 2), mask, bias)
		c.Return(y)
		if c.NumOut() > 1 {
			c.Return(y, c.Join(0, []*ir.Value{k, v}, true))
		}
	}
}

func packedAttention(n *node) dataflow.Lowering {
	attend := projectedAttention(n, n.ints("qkv_hidden_sizes"))
	n.hints("rotary_embedding_dim")
	refuseInputs(n, 6, "past_sequence_length")
	return func(c *dataflow.Context) {
		all := onto(c, ir.Add, dot(c, ranked(c, 0, 3), 2, ranked(c, 1, 2), 0), c.Optional(2))
		attend(c, all, c.Optional(3), c.Optional(4), c.Optional(5))
	}
}

func quantizedAttention(n *node) dataflow.Lowering {
	attend := projectedAttention(n, nil)
	return func(c *dataflow.Context) {
		x := quantized{ranked(c, 0, 3), scalar(c, c.In(3)), c.Optional(6)}
		all := onto(c, ir.Add, scaledMatMul(c, x, quantized{ranked(c, 1, 2), c.In(4), c.Optional(7)}), c.In(2))
		attend(c, c.Convert(all, c.In(2).DType), c.Optional(5), c.Optional(8), nil)
	}
}

func multiHeadAttention(n *node) dataflow.Lowering {
	heads, attend := n.count("num_heads", 0), maskedAttention(n)
	refuseInputs(n, 8, "past_sequence_length", "cache_indirection")
	if !n.hasInput(1) || !n.hasInput(2) || n.gives(3) {
		refuse("packed inputs, or the output qk")
	}
	return func(c *dataflow.Context) {
		operands, bias, at := []*ir.Value{ranked(c, 0, 3), c.In(1), c.In(2)}, c.Optional(3), 0
		for i, x := range operands {
			if x.Rank() != 3 { // keys and values of an earlier call, which have their bias
				operands[i] = ranked(c, i, 4)
				continue
			}
			if bias != nil {
				c.Lengths().Pin("it divides the bias", c.Dim(x, 2), c.Dim(ranked(c, 3, 1), 0))
				x, at = onto(c, ir.Add, x, c.SliceAxis(ranked(c, 3, 1), 0, at, at+x.Shape[2])), at+x.Shape[2]
			}
			operands[i] = splitHeads(c, x, heads)
		}
		k, v := afterPast(c, c.Optional(6), operands[1]), afterPast(c, c.Optional(7), operands[2])
		c.Return(attend(c, operands[0], k, v, c.Dim(operands[1], 2), c.Optional(4), c.Optional(5)), k, v)
	}
}

func fusedRotaryEmbedding(n *node) dataflow.Lowering {
	heads, turned, interleaved := n.int("num_heads", 0), n.int("rotary_embedding_dim", 0), n.flag("interleaved", false)
	n.option("is_packed_batching", 0)
	if scale := n.float("scale", 1); scale != 1 {
		refuse("scale %v", scale)
	}
	return func(c *dataflow.Context) {
		x, at, size, heads := c.In(0), c.In(1), 2*ranked(c, 2, 2).Shape[1], heads
		require(size > 0 && turned >= 0 && turned <= size && turned%2 == 0, "the caches must have at least half the rotated size, which must be even")
		// ONNX Runtime takes a cache as rows of half the rotated size, even if its own rows are longer.
		angles := func(input int) *ir.Value {
			cache, pairs := shaped(c.In(input), "each cache", c.In(2).Shape...), cmp.Or(turned, size)/2
			used := c.SliceAxis(c.Reshape(cache, cache.Len()), 0, 0, cache.Shape[0]*pairs)
			return lookUp(c, "position", c.Reshape(used, cache.Shape[0], pairs), at)
		}
		if x.Rank() == 3 {
			if heads == 0 {
				heads = x.Shape[2] / size
			}
			x = splitHeads(c, x, heads)
		}
		require(x.Rank() == 4, "the input must have rank 3 or 4")
		if at.Rank() < 2 { // where the positions start
			at = c.Add(scalar(c, at), c.ExpandDims(countingTo(c, at.DType, c.Dim(x, 2)), 0))
		}
		y := rotate(c, x, angles(2), angles(3), interleaved)
		if c.In(0).Rank() == 3 {
			y = joinHeads(c, y)
		}
		returnAs(c, x, y)
	}
}
