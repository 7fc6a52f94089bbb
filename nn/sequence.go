package nn

import (
	"math"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// Attention is scaled dot-product attention with several heads.
type Attention struct {
	Query, Key, Value, Output Dense
	Heads                     int
}

// NewAttention returns a layer whose heads share the width between them.
func NewAttention(key weft.Key, width, heads int) Attention {
	require(heads > 0 && width%heads == 0, "NewAttention", "a width of %d does not divide into %d heads", width, heads)
	dense := func(i int) Dense { return NewDense(key.FoldIn(i), width, width) }
	return Attention{dense(0), dense(1), dense(2), dense(3), heads}
}

// Apply has each of queries, [..., n, width], attend to memory, [..., m, width]; in
// self-attention they are the same. mask is absent, or bools that broadcast to
// [..., n, m] and say who may look where. A query that may look nowhere attends to nothing.
func (a Attention) Apply(queries, memory, mask weft.Tensor) weft.Tensor {
	heads := func(x weft.Tensor) weft.Tensor { // [..., heads, length, width/heads]
		return reshapeEnd(x, 1, a.Heads, x.Dim(-1)/a.Heads).MoveAxis(-2, -3)
	}
	if !mask.IsZero() && mask.Rank() > 2 {
		mask = mask.ExpandDims(-3)
	}
	mixed := Attend(heads(a.Query.Apply(queries)), heads(a.Key.Apply(memory)), heads(a.Value.Apply(memory)), mask).MoveAxis(-3, -2)
	return a.Output.Apply(reshapeEnd(mixed, 2, a.Heads*mixed.Dim(-1)))
}

// Attend is scaled dot-product attention without projections, for layers that cache or rotate
// their keys. It takes queries, [..., n, d], keys, [..., m, d], and values, [..., m, e], to
// [..., n, e]. Heads are among the leading axes, which broadcast. mask is as in [Attention.Apply].
func Attend(queries, keys, values, mask weft.Tensor) weft.Tensor {
	require(min(queries.Rank(), keys.Rank(), values.Rank()) >= 2 && queries.Dim(-1) == keys.Dim(-1) && bridge.SameLength(keys, -2, values, -2), "Attend",
		"the shapes must be [..., n, d], [..., m, d] and [..., m, e], not %v, %v and %v", shapeOf(queries), shapeOf(keys), shapeOf(values))
	scores := queries.Div(math.Sqrt(float64(queries.Dim(-1)))).MatMul(keys.MoveAxis(-1, -2))
	if mask.IsZero() {
		return scores.Softmax(-1).MatMul(values)
	}
	mask = bridge.BroadcastLike(mask, scores)
	hidden := weft.Where(mask.Any(-1).ExpandDims(-1), weft.Full(scores.DType(), math.Inf(-1)), 0)
	return weft.Where(mask, weft.Where(mask, scores, hidden).Softmax(-1), 0).MatMul(values)
}

// CausalMask is the [n, n] mask by which a position sees itself and those before it.
func CausalMask(n int) weft.Tensor {
	positions := weft.Iota(weft.Int32, n)
	return positions.ExpandDims(1).Ge(positions)
}

// Rotary is the rotary position embedding, for the queries and keys of [Attend]. It takes features in
// pairs, as points of a plane, and turns each pair by its position times the pair's frequency.
type Rotary struct {
	// Frequencies has the radians per position for each pair. Any features after the pairs stay as they are.
	Frequencies weft.Tensor `weft:",frozen"`
	// Interleaved pairs each feature with its neighbour, as GPT-J does. Otherwise the first half is paired with the second, as in Llama.
	Interleaved bool
}

// NewRotary returns the embedding that turns the first width features of a head, with the frequency
// base^(−2i/width) for pair i. The usual base is 10000.
func NewRotary(width int, base float64) Rotary {
	require(width > 0 && width%2 == 0, "NewRotary", "the width is %d, but must be even and positive", width)
	require(base > 0, "NewRotary", "the base is %v, but must be positive", base)
	return Rotary{Frequencies: weft.Pow(base, weft.Iota(weft.Float64, width/2).Mul(-2).Div(width))}
}

// Apply turns x, [..., n, d]. positions holds integers or floats, and broadcasts to [..., n].
func (r Rotary) Apply(x, positions weft.Tensor) weft.Tensor {
	require(isFloat(x) && x.Rank() > positions.Rank(), "Rotary",
		"x must hold floats and have more axes than the positions, but it is %v of shape %v, and they are %v", x.DType(), shapeOf(x), shapeOf(positions))
	require(r.Frequencies.Rank() == 1 && 2*r.Frequencies.Dim(0) <= x.Dim(-1), "Rotary",
		"the frequencies must be a vector with one at most for each pair of the %d features, not of shape %v", x.Dim(-1), shapeOf(r.Frequencies))
	dtype := wide(x).DType()
	angles := positions.Cast(dtype).ExpandDims(-1).Mul(r.Frequencies.Cast(dtype))
	return bridge.FormulaOf("Rotary", func(b compose.Builder, args []*ir.Value) *ir.Value {
		return b.RotatePairs(args[0], args[1], args[2], r.Interleaved)
	}, x, angles.Cos(), angles.Sin()).Cast(x.DType())
}
