package rules

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() { defineFused("GroupQueryAttention", 14, groupQueryAttention) }

// cached writes keys or values behind so many of each batch entry's past ones, in a cache of a length. The rest of it is 0.
func cached(c *dataflow.Context, past, x, kept *ir.Value, length open.Size) *ir.Value {
	shape := ir.With(c.Dims(x), 2, length)
	// A conversation that starts empty cannot know the size of a head, if the model leaves it open.
	if past == nil || past.Rank() == 4 && past.Shape[2] == 0 && past.Shape[3] == 0 {
		return writeRows(c, zerosOf(c, x.DType, shape...), x, 2, kept)
	}
	past = sized(c, past, "the past", ir.With(shape, 2, c.Dim(past, 2))...)
	if c.Lengths().Room(past) != nil {
		c.Fix(past, 0, 1, 3)
	}
	if room := c.Lengths().RoomToGrow(past, 2, length.Bound()); room != nil && room.Len() > 0 {
		room = clearedAround(c, room, kept, c.Dim(past, 2), c.Dim(x, 2), length)
		return c.Lengths().Within(writeRows(c, room, x, 2, kept), shape)
	}
	// Padding comes last, so that the past is read and written once.
	cache := padToSize(c, c.Where(c.MoveAxis(keysBefore(c, kept, c.Dim(past, 2)), 3, 2), past, 0), 2, length, 0)
	return writeRows(c, cache, x, 2, kept)
}

// clearedAround zeroes, in a cache's room, the rows up to a length that are neither kept from the past nor about to be added.
// Only padded sequences have such rows, so the loop over blocks of them usually takes no trip.
func clearedAround(c *dataflow.Context, room, kept *ir.Value, past, added, length open.Size) *ir.Value {
	const mostRows = 16
	number := func(s open.Size) *ir.Value { return c.Lengths().Scalar(array.Int32, s) }
	block, zero := ir.With(room.Shape, 2, min(mostRows, room.Shape[2])), c.Scalar(array.Int32, 0)
	first := c.Reduce(ir.Min, c.Where(c.Gt(kept, number(past)), number(past), c.Add(kept, number(added))), 0)
	valid, end := c.Reshape(c.Min(kept, number(past)), kept.Len(), 1, 1, 1), number(length)
	return c.While([]*ir.Value{first, room}, func(state []*ir.Value) *ir.Value { return c.Lt(state[0], end) }, func(state []*ir.Value) []*ir.Value {
		row := c.Min(state[0], float64(room.Shape[2]-block[2]))
		old := c.Op(ir.DynamicSlice, ir.Shape(block), state[1], zero, zero, row, zero)
		cleared := c.Where(c.Lt(c.Add(c.Iota(array.Of(array.Int32, block...), 2), row), valid), old, 0)
		return []*ir.Value{c.Add(state[0], float64(block[2])), c.Op(ir.DynamicUpdateSlice, nil, state[1], cleared, zero, zero, row, zero)}
	})[1]
}

func groupQueryAttention(n *node) dataflow.Lowering {
	heads, shared, window := n.count("num_heads", 0), n.count("kv_num_heads", 0), n.int("local_window_size", -1)
	base := attention{scale: n.float("scale", 0), softcap: n.float("softcap", 0)}
	rotates, interleaved := n.flag("do_rotary", false), n.flag("rotary_interleaved", false)
	smooth, shown := n.option("smooth_softmax", 0, -1, 1) == 1, n.option("qk_output", 0, 1, 2)
	require(shown != 0 || !n.gives(3), "the output output_qk needs the attribute qk_output")
	n.choice("k_quant_type", "NONE")
	n.choice("v_quant_type", "NONE")
	n.option("kv_cache_bit_width", 0)
	refuseInputs(n, 12, "k_scale", "v_scale")
	return func(c *dataflow.Context) {
		var qkv []*ir.Value
		if c.Optional(1) == nil {
			qkv = cut(c, splitHeads(c, c.In(0), heads+2*shared), 1, []int{heads, shared, shared})
		} else {
			qkv = []*ir.Value{splitHeads(c, c.In(0), heads), splitHeads(c, c.In(1), shared), splitHeads(c, c.In(2), shared)}
		}
		lengths, batch, queries, total := c.Lengths(), c.Dim(qkv[0], 0), c.Dim(qkv[0], 2), c.Size(c.In(6))
		lengths.AtMost(queries, total, "there are %v queries, but total_sequence_length is %v")
		if total.IsComputed() { // Only its bound is then compiled in.
			total = c.Length(total)
		}
		length, kept := total, zerosOf(c, array.Int32, batch)
		if c.Optional(3) != nil {
			length = lengths.Max(total, c.Dim(ranked(c, 3, 4), 2))
		}
		goesOn, known := lengths.Less(queries, total)
		if !known {
			lengths.Pin("it tells a first prompt from a later one", queries, total)
		}
		if goesOn {
			checkSizes(c, "seqlens_k", c.In(5), queries.Add(-1), length.Add(-1))
			kept = c.Sub(lengths.Reshape(c.Convert(c.In(5), array.Int32), []open.Size{batch}), lengths.Scalar(array.Int32, queries.Add(-1)))
		}
		at := c.Add(c.ExpandDims(kept, 1), countingTo(c, array.Int32, queries))
		if rotates {
			turns := rotaryPositions(c, at, !goesOn)
			cos, sin := lookUp(c, "position", c.In(7), turns), lookUp(c, "position", c.In(8), turns)
			for i, x := range qkv[:2] {
				qkv[i] = c.Convert(rotate(c, x, cos, sin, interleaved), x.DType)
			}
		}
		k, v := cached(c, c.Optional(3), qkv[1], kept, length), cached(c, c.Optional(4), qkv[2], kept, length)
		back := c.Sub(c.ExpandDims(at, 1, 3), countingTo(c, array.Int32, length))
		a, seen := base, c.Ge(back, 0)
		if window >= 0 {
			seen = c.Apply(ir.And, seen, c.Lt(back, float64(window)))
		}
		if c.Optional(10) != nil {
			bias := ranked(c, 10, 4)
			lengths.Equate(c.Dim(bias, 3), total, "attention_bias has a length of %v, but there are %v keys")
			a.biases = append(a.biases, padToSize(c, bias, 3, length, 0))
		}
		a.biases = append(a.biases, hiding(c, seen, math.Inf(-1)))
		a.sinks = shaped(c.Optional(11), "head_sink", heads)
		if smooth && a.sinks == nil {
			a.sinks = zeros(c, array.Float32, heads)
		}
		y, scores := a.run(c, qkv[0], k, v)
		results := []*ir.Value{joinHeads(c, y), k, v}
		if shown != 0 {
			results = append(results, lengths.Slice(c.Where(seen, scores[1+shown], 0), 3, open.Size{}, total, 1))
		}
		returnAs(c, c.In(0), results...)
	}
}

// rotaryPositions gives the positions by which queries and keys turn: position_ids, or else their places in the cache.
// Of a first prompt's position_ids, the op uses only the first, and counts on from there.
func rotaryPositions(c *dataflow.Context, places *ir.Value, first bool) *ir.Value {
	if c.Optional(9) == nil || places.Len() == 0 {
		return places
	}
	given := sized(c, c.In(9), "position_ids", c.Dims(places)...)
	if first {
		return c.Add(c.Convert(places, given.DType), c.Lengths().Resize(given, open.Consts(1, 1)))
	}
	return given
}
