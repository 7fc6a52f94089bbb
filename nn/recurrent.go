package nn

import "github.com/weft/weft"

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
	zeros := zeroState(l.Recurrent, batch)
	return LSTMState{zeros, zeros}
}

// Step reads x, [..., in]. It returns the next state and its Hidden, so it is a body for [weft.Scan].
func (l LSTM) Step(s LSTMState, x weft.Tensor) (LSTMState, weft.Tensor) {
	gates := l.Input.Apply(x).Add(s.Hidden.MatMul(l.Recurrent)).Split(-1, 4)
	cell := gates[1].Sigmoid().Mul(s.Cell).Add(gates[0].Sigmoid().Mul(gates[2].Tanh()))
	hidden := gates[3].Sigmoid().Mul(cell.Tanh())
	return LSTMState{hidden, cell}, hidden
}

// GRU is a gated recurrent unit. As in PyTorch, its gates are in the order reset, update, candidate,
// and the reset gate applies after the recurrent product and its bias.
type GRU struct {
	Input     Dense // from in to 3·width
	Recurrent Dense // from width to 3·width
}

// NewGRU returns a cell with [Glorot] weights and biases of zeros.
func NewGRU(key weft.Key, in, width int) GRU {
	return GRU{NewDense(key.FoldIn(0), in, 3*width), NewDense(key.FoldIn(1), width, 3*width)}
}

// Start returns the state of zeros, for a batch of these dimensions or, without any, for one sequence.
func (c GRU) Start(batch ...int) weft.Tensor { return zeroState(c.Recurrent.Weight, batch) }

// Step reads x, [..., in]. It returns the next state twice, so it is a body for [weft.Scan].
func (c GRU) Step(hidden, x weft.Tensor) (next, output weft.Tensor) {
	fresh, past := c.Input.Apply(x).Split(-1, 3), c.Recurrent.Apply(hidden).Split(-1, 3)
	reset, update := fresh[0].Add(past[0]).Sigmoid(), fresh[1].Add(past[1]).Sigmoid()
	candidate := fresh[2].Add(reset.Mul(past[2])).Tanh()
	next = weft.Sub(1, update).Mul(candidate).Add(update.Mul(hidden))
	return next, next
}

// zeroState gives zeros of shape [batch..., width], for a recurrent weight of width rows.
func zeroState(recurrent weft.Tensor, batch []int) weft.Tensor {
	return weft.Zeros(recurrent.DType(), append(batch[:len(batch):len(batch)], recurrent.Dim(0))...)
}
