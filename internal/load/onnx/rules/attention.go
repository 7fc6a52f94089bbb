package rules

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("Attention", 7, attentionRule)
	define("RotaryEmbedding", 4, rotaryEmbedding)
	define("LinearAttention", 6, linearAttention)
}

// splitHeads turns [batch, length, heads·size] into [batch, heads, length, size].
func splitHeads(c *dataflow.Context, x *ir.Value, heads int) *ir.Value {
	require(x.Rank() == 3 && heads > 0 && x.Shape[2]%heads == 0, "%v does not divide into %d heads", x.Type, heads)
	c.Fix(x, 2)
	return c.Transpose(c.Reshape(x, x.Shape[0], x.Shape[1], heads, x.Shape[2]/heads), 0, 2, 1, 3)
}

func joinHeads(c *dataflow.Context, x *ir.Value) *ir.Value {
	return c.Reshape(c.Transpose(x, 0, 2, 1, 3), x.Shape[0], x.Shape[2], x.Shape[1]*x.Shape[3])
}

// afterPast puts keys or values behind those of earlier calls, if there are any.
func afterPast(c *dataflow.Context, past, x *ir.Value) *ir.Value {
	if past == nil {
		return x
	}
	return c.Concat(2, past, x)
}

// attention is scaled dot-product attention, on operands that are [batch, heads, length, size].
type attention struct {
	scale, softcap float64     // 0 for the usual scale, and for no cap
	biases         []*ir.Value // added to the scores; any may be nil
	sinks          *ir.Value   // unless nil, a further score for each head, whose value is 0
	precision      array.DType // of the softmax, if not 0
}

// run also returns the scores: scaled, capped, biased and normalised.
func (a attention) run(c *dataflow.Context, q, k, v *ir.Value) (y *ir.Value, scores [4]*ir.Value) {
	require(q.Rank() == 4 && k.Rank() == 4 && v.Rank() == 4 && k.Shape[1] > 0 && q.Shape[1]%k.Shape[1] == 0,
		"the heads of %v are no multiple of those of %v", q.Type, k.Type)
	for _, x := range []*ir.Value{q, k, v} {
		c.Fix(x, 1, 3)
	}
	batch, heads, length, shared := q.Shape[0], q.Shape[1], q.Shape[2], k.Shape[1]
	rows := []int{heads / shared * length}
	if !c.Dim(q, 2).IsConst() { // Joined, they would have padding between them.
		rows = []int{heads / shared, length}
	}
	// Heads that share their keys are further rows of one product.
	product := func(x, y *ir.Value, axis int) *ir.Value {
		last := 2 + len(rows)
		z := batchDot(c, 2, c.Reshape(x, slices.Concat([]int{batch, shared}, rows, x.Shape[3:])...), last, wide(c, y), axis)
		return c.Reshape(z, batch, heads, length, z.Shape[last])
	}
	if a.scale == 0 {
		a.scale = 1 / math.Sqrt(float64(q.Shape[3]))
	}
	s := c.Scale(product(wide(c, q), k, 3), a.scale)
	scores[0] = s
	if a.softcap > 0 {
		s = c.Scale(c.Apply(ir.Tanh, c.Div(s, a.softcap)), a.softcap)
	}
	scores[1] = s
	for _, bias := range a.biases {
		s = onto(c, ir.Add, s, bias)
	}
	scores[2], scores[3] = s, c.Convert(a.normalize(c, stashed(c, s, a.precision)), s.DType)
	return product(scores[3], v, 2), scores
}

// normalize is the softmax over the keys, in which a sink takes its share too.
func (a attention) normalize(c *dataflow.Context, s *ir.Value) *ir.Value {
	if a.sinks == nil {
		return c.Softmax(s, 3, false)
	}
	top := c.ExpandDims(c.Reduce(ir.Max, s, 3), 3)
	sinks := along(c, c.Convert(a.sinks, s.DType), top, 1)
	top = c.Stop(c.Max(top, sinks))
	weights := c.Exp(c.Sub(s, top))
	return c.Div(weights, c.Add(c.ExpandDims(c.Reduce(ir.Add, weights, 3), 3), c.Exp(c.Sub(sinks, top))))
}

// hiding is the bias that lowers the scores which are not seen.
func hiding(c *dataflow.Context, seen *ir.Value, by float64) *ir.Value {
	return c.Where(seen, c.Scalar(array.Float32, 0), by)
}

// causal is the bias under which a query sees no key after its own, when so many keys come before the first query.
func causal(c *dataflow.Context, queries, keys, past open.Size) *ir.Value {
	lengths, grid := c.Lengths(), []open.Size{queries, keys}
	diagonals := c.Sub(lengths.Iota(array.Int32, grid, 1), lengths.Iota(array.Int32, grid, 0))
	return hiding(c, c.Le(diagonals, lengths.Scalar(array.Int32, past)), math.Inf(-1))
}

// keysBefore says, as [batch, 1, 1, keys], which keys lie before the end that each batch entry has.
func keysBefore(c *dataflow.Context, ends *ir.Value, keys open.Size) *ir.Value {
	return c.Lt(countingTo(c, ends.DType, keys), c.Reshape(ends, ends.Len(), 1, 1, 1))
}

func attentionRule(n *node) dataflow.Lowering {
	base := attention{scale: n.float("scale", 0), softcap: n.float("softcap", 0), precision: n.dtype("softmax_precision", 0)}
	heads, sharedHeads := n.int("q_num_heads", 0), n.int("kv_num_heads", 0)
	isCausal, mode := n.flag("is_causal", false), n.option("qk_matmul_output_mode", 0, 1, 2, 3)
	if isCausal && n.hasInput(6) {
		refuse("is_causal with nonpad_kv_seqlen, on which implementations differ")
	}
	// A finite bias keeps a row that sees nothing from being NaN, but the biased scores are defined as infinite.
	hidden := -math.MaxFloat32
	if n.gives(3) && mode == 2 {
		hidden = math.Inf(-1)
	}
	return func(c *dataflow.Context) {
		q, k, v, a := c.In(0), c.In(1), c.In(2), base
		if q.Rank() == 3 {
			q, k, v = splitHeads(c, q, heads), splitHeads(c, k, sharedHeads), splitHeads(c, v, sharedHeads)
		}
		require(q.Rank() == 4 && k.Rank() == 4, "Q, K and V must all have rank 3 or 4")
		added := c.Dim(k, 2)
		k, v = afterPast(c, c.Optional(4), k), afterPast(c, c.Optional(5), v)
		keys := c.Dim(k, 2)
		if mask := c.Optional(3); mask != nil {
			if mask.DType == array.Bool {
				mask = hiding(c, mask, hidden)
			}
			last := mask.Rank() - 1
			require(last >= 0, "the mask has no axis for the keys")
			c.Lengths().AtMost(c.Dim(mask, last), keys, "the mask, of %v, is longer than the %v keys")
			a.biases = append(a.biases, padToSize(c, mask, last, keys, math.Inf(-1)))
		}
		if isCausal {
			a.biases = append(a.biases, causal(c, c.Dim(q, 2), keys, keys.Minus(added)))
		}
		if ends := sized(c, c.Optional(6), "nonpad_kv_seqlen", c.Dim(q, 0)); ends != nil {
			checkSizes(c, "key length", ends, open.Size{}, keys)
			a.biases = append(a.biases, hiding(c, keysBefore(c, ends, keys), hidden))
		}
		y, scores := a.run(c, q, k, v)
		if c.In(0).Rank() == 3 {
			y = joinHeads(c, y)
		}
		c.Return(c.Convert(y, q.DType), k, v, c.Convert(scores[mode], q.DType))
	}
}

// rotate turns pairs of the first elements of x, [batch, heads, length, size], by angles that are [batch, length, pairs].
func rotate(c *dataflow.Context, x, cos, sin *ir.Value, interleaved bool) *ir.Value {
	require(x.Rank() == 4 && cos.Rank() == 3 && cos.Equal(sin.Type) && 2*cos.Shape[2] <= x.Shape[3], "the caches do not fit %v", x.Type)
	return c.RotatePairs(x, c.ExpandDims(cos, 1), c.ExpandDims(sin, 1), interleaved)
}

// lookUp takes the rows of a table at positions, which must not be negative.
func lookUp(c *dataflow.Context, what string, table, at *ir.Value) *ir.Value {
	require(table.Rank() == 2, "the table for each %s must be a matrix", what)
	checkSizes(c, what, at, open.Size{}, c.Dim(table, 0).Add(-1))
	return c.Take(table, 0, c.Convert(at, array.Int32))
}

func rotaryEmbedding(n *node) dataflow.Lowering {
	heads, turned, interleaved := n.int("num_heads", 0), n.int("rotary_embedding_dim", 0), n.flag("interleaved", false)
	return func(c *dataflow.Context) {
		x, cos, sin := c.In(0), c.In(1), c.In(2)
		if at := c.Optional(3); at != nil {
			cos, sin = lookUp(c, "position", cos, at), lookUp(c, "position", sin, at)
		}
		if x.Rank() == 3 {
			x = splitHeads(c, x, heads)
		}
		y := rotate(c, x, cos, sin, interleaved)
		require(2*cos.Shape[2] == turned || turned == 0 && 2*cos.Shape[2] == x.Shape[3], "the caches must have half the rotated size")
		if c.In(0).Rank() == 3 {
			y = joinHeads(c, y)
		}
		returnAs(c, x, y)
	}
}

func linearAttention(n *node) dataflow.Lowering {
	n.hints("chunk_size")
	heads, shared, scale := n.count("q_num_heads", 0), n.count("kv_num_heads", 0), n.float("scale", 0)
	update := n.choice("update_rule", "gated_delta", "linear", "gated", "delta")
	gated, delta := update == "gated" || update == "gated_delta", update == "delta" || update == "gated_delta"
	require(heads%shared == 0, "q_num_heads is no multiple of kv_num_heads")
	require(n.hasInput(4) == gated && n.hasInput(5) == delta, "the inputs decay and beta do not fit the update_rule %q", update)
	return func(c *dataflow.Context) {
		// steps gives an input as [length, batch, heads, size].
		steps := func(input, heads int) *ir.Value { return c.MoveAxis(splitHeads(c, wide(c, c.In(input)), heads), 2, 0) }
		q, k, v := steps(0, heads), steps(1, shared), steps(2, shared)
		length, batch, keySize, valueSize := q.Shape[0], q.Shape[1], q.Shape[3], v.Shape[3]
		commonLength([]*ir.Value{q, k, v})
		q = c.Reshape(q, length, batch, shared, heads/shared, keySize)
		var decay, rate *ir.Value
		if gated {
			decay = c.BroadcastTo(c.Apply(ir.Exp, steps(4, shared)), k.Shape)
		}
		if delta {
			rate = c.BroadcastTo(steps(5, ranked(c, 5, 3).Shape[2]), ir.With(v.Shape, 3, 1))
		}
		state, like := zeros(c, q.DType, batch, shared, keySize, valueSize), c.In(0)
		if past := shaped(c.Optional(3), "the past state", state.Shape...); past != nil {
			state, like = c.Convert(past, q.DType), past
		}
		outputs := zeros(c, q.DType, length, batch, shared, heads/shared, valueSize)
		last := c.For(length, []*ir.Value{outputs, state}, func(t *ir.Value, old []*ir.Value) []*ir.Value {
			state, key, value := old[1], row(c, k, t), row(c, v, t)
			if gated {
				state = onto(c, ir.Mul, state, c.ExpandDims(row(c, decay, t), 3))
			}
			if delta {
				value = onto(c, ir.Mul, c.Apply(ir.Sub, value, batchDot(c, 2, key, 2, state, 2)), row(c, rate, t))
			}
			state = c.Apply(ir.Add, state, c.Mul(c.ExpandDims(key, 3), c.ExpandDims(value, 2)))
			return []*ir.Value{setRow(c, old[0], t, batchDot(c, 2, row(c, q, t), 3, state, 2)), state}
		})
		scale := scale
		if scale == 0 {
			scale = 1 / math.Sqrt(float64(keySize))
		}
		y := c.Transpose(c.Reshape(c.Scale(last[0], scale), length, batch, heads*valueSize), 1, 0, 2)
		c.Return(c.Convert(y, c.In(0).DType), c.Convert(last[1], like.DType))
	}
}
