package nn

import (
	"math"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bridge"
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

// LSTM is a long short-term memory cell. Its gates are in the order input, forget, cell, output.
type LSTM struct {
	Input     Dense       // from in to 4·width
	Recurrent weft.Tensor // [width, 4·width]
}

// LSTMState is what an [LSTM] carries from step to step.
type LSTMState struct{ Hidden, Cell weft.Tensor }

// NewLSTM returns a cell whose forget gates start with a bias of 1.
func NewLSTM(key weft.Key, in, width int) LSTM {
	bias := weft.Ones(weft.Float32, width).Pad(0, width, 2*width, 0)
	return LSTM{Dense{Glorot(key.FoldIn(0), in, 4*width), bias}, Glorot(key.FoldIn(1), width, 4*width)}
}

// Start returns the state of zeros, for a batch of these dimensions or, without any, for one sequence.
func (l LSTM) Start(batch ...int) LSTMState {
	zeros := weft.Zeros(l.Recurrent.DType(), append(batch[:len(batch):len(batch)], l.Recurrent.Dim(0))...)
	return LSTMState{zeros, zeros}
}

// Step reads x, [..., in]. It returns the next state and its Hidden, so it is a body for [weft.Scan].
func (l LSTM) Step(s LSTMState, x weft.Tensor) (LSTMState, weft.Tensor) {
	gates := l.Input.Apply(x).Add(s.Hidden.MatMul(l.Recurrent)).Split(-1, 4)
	cell := gates[1].Sigmoid().Mul(s.Cell).Add(gates[0].Sigmoid().Mul(gates[2].Tanh()))
	hidden := gates[3].Sigmoid().Mul(cell.Tanh())
	return LSTMState{hidden, cell}, hidden
}
