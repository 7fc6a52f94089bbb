package rules

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	defineFused("Attention", 7, packedAttention)
	defineFused("MultiHeadAttention", 10, multiHeadAttention)
	defineFused("GroupQueryAttention", 14, groupQueryAttention)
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
func seenKeys(c *dataflow.Context, mask *ir.Value, batch, keys int) *ir.Value {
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
func maskedAttention(n *node) func(c *dataflow.Context, q, k, v *ir.Value, added int, mask, bias *ir.Value) *ir.Value {
	scale, filter, isCausal := n.float("scale", 0), n.float("mask_filter_value", -10000), n.flag("unidirectional", false)
	return func(c *dataflow.Context, q, k, v *ir.Value, added int, mask, bias *ir.Value) *ir.Value {
		a, keys := attention{scale: scale, biases: []*ir.Value{bias}}, k.Shape[2]
		if mask != nil {
			a.biases = append(a.biases, hiding(c, seenKeys(c, mask, q.Shape[0], keys), filter))
		}
		if isCausal && q.Shape[2] > 1 {
			a.biases = append(a.biases, causal(c, q.Shape[2], keys, keys-added))
		}
		y, _ := a.run(c, q, k, v)
		return c.Convert(joinHeads(c, y), q.DType)
	}
}

func packedAttention(n *node) dataflow.Lowering {
	heads, sizes, attend := n.count("num_heads", 0), n.ints("qkv_hidden_sizes"), maskedAttention(n)
	n.option("do_rotary", 0)
	n.option("past_present_share_buffer", 0)
	n.hints("rotary_embedding_dim")
	refuseInputs(n, 6, "past_sequence_length")
	return func(c *dataflow.Context) {
		all := onto(c, ir.Add, dot(c, ranked(c, 0, 3), 2, ranked(c, 1, 2), 0), c.Optional(2))
		parts := cut(c, all, 2, listOr("qkv_hidden_sizes", sizes, 3, all.Shape[2]/3))
		q, k, v := splitHeads(c, parts[0], heads), splitHeads(c, parts[1], heads), splitHeads(c, parts[2], heads)
		if c.Optional(4) != nil {
			past := ranked(c, 4, 5)
			k, v = afterPast(c, c.Item(past, 0, 0), k), afterPast(c, c.Item(past, 0, 1), v)
		}
		y := attend(c, q, k, v, q.Shape[2], c.Optional(3), c.Optional(5))
		c.Return(y)
		if c.NumOut() > 1 {
			c.Return(y, c.Join(0, []*ir.Value{k, v}, true))
		}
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
				x, at = onto(c, ir.Add, x, c.SliceAxis(ranked(c, 3, 1), 0, at, at+x.Shape[2])), at+x.Shape[2]
			}
			operands[i] = splitHeads(c, x, heads)
		}
		k, v := afterPast(c, c.Optional(6), operands[1]), afterPast(c, c.Optional(7), operands[2])
		c.Return(attend(c, operands[0], k, v, operands[1].Shape[2], c.Optional(4), c.Optional(5)), k, v)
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
		require(size > 0 && (turned == 0 || turned == size), "the caches must have half the rotated size")
		if x.Rank() == 3 {
			if heads == 0 {
				heads = x.Shape[2] / size
			}
			x = splitHeads(c, x, heads)
		}
		require(x.Rank() == 4, "the input must have rank 3 or 4")
		if at.Rank() < 2 { // where the positions start
			at = c.Add(scalar(c, at), countingOn(c, at.DType, x.Shape[2], 1, 2))
		}
		y := rotate(c, x, lookUp(c, "position", c.In(2), at), lookUp(c, "position", c.In(3), at), interleaved)
		if c.In(0).Rank() == 3 {
			y = joinHeads(c, y)
		}
		returnAs(c, x, y)
	}
}

// cached writes keys or values behind so many of each batch entry's past ones, in a cache of a length.
func cached(c *dataflow.Context, past, x, kept *ir.Value, length int) *ir.Value {
	cache := zeros(c, x.DType, ir.With(x.Shape, 2, length)...)
	if past != nil {
		cache = c.Where(c.MoveAxis(keysBefore(c, kept, length), 3, 2), padTo(c, past, 2, length, 0), 0)
	}
	return writeRows(c, cache, x, 2, kept)
}

func groupQueryAttention(n *node) dataflow.Lowering {
	heads, shared, window := n.count("num_heads", 0), n.count("kv_num_heads", 0), n.int("local_window_size", -1)
	base := attention{scale: n.float("scale", 0), softcap: n.float("softcap", 0)}
	rotates, interleaved := n.flag("do_rotary", false), n.flag("rotary_interleaved", false)
	n.option("smooth_softmax", 0, -1)
	n.option("qk_output", 0)
	refuseInputs(n, 9, "position_ids", "attention_bias", "head_sink", "k_scale", "v_scale")
	return func(c *dataflow.Context) {
		var qkv []*ir.Value
		if c.Optional(1) == nil {
			qkv = cut(c, splitHeads(c, c.In(0), heads+2*shared), 1, []int{heads, shared, shared})
		} else {
			qkv = []*ir.Value{splitHeads(c, c.In(0), heads), splitHeads(c, c.In(1), shared), splitHeads(c, c.In(2), shared)}
		}
		batch, queries, total := qkv[0].Shape[0], qkv[0].Shape[2], c.Int(c.In(6))
		require(total >= queries, "total_sequence_length is %d, but there are %d queries", total, queries)
		length, kept := total, zeros(c, array.Int32, batch)
		if c.Optional(3) != nil {
			length = max(total, ranked(c, 3, 4).Shape[2])
		}
		if total > queries { // not the first prompt
			checkRange(c, "seqlens_k", c.In(5), queries-1, length-1)
			kept = c.Sub(c.Reshape(c.Convert(c.In(5), array.Int32), batch), float64(queries-1))
		}
		at := c.Add(c.ExpandDims(kept, 1), counting(c, array.Int32, queries))
		for i := 0; rotates && i < 2; i++ {
			qkv[i] = c.Convert(rotate(c, qkv[i], lookUp(c, "position", c.In(7), at), lookUp(c, "position", c.In(8), at), interleaved), qkv[i].DType)
		}
		k, v := cached(c, c.Optional(3), qkv[1], kept, length), cached(c, c.Optional(4), qkv[2], kept, length)
		back := c.Sub(c.ExpandDims(at, 1, 3), counting(c, array.Int32, length))
		a, seen := base, c.Ge(back, 0)
		if window >= 0 {
			seen = c.Apply(ir.And, seen, c.Lt(back, float64(window)))
		}
		a.biases = []*ir.Value{hiding(c, seen, math.Inf(-1))}
		y, _ := a.run(c, qkv[0], k, v)
		returnAs(c, c.In(0), joinHeads(c, y), k, v)
	}
}
