package numeric

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// The block ops run a whole cell, or a whole sequence, of TensorFlow 1's recurrent layers.

func init() {
	defineSeveral("LSTMBlockCell", func(n *node.Node) several {
		cell := lstmOf(n)
		return func(s site, in values) values {
			return cell.step(s.calc, s.Add(s.MatMul(s.Join(1, values{in[0], in[2]}, false), in[3]), in[7]), in[1], in[4:7])
		}
	})
	defineSeveral("BlockLSTM BlockLSTMV2", func(n *node.Node) several {
		cell := lstmOf(n)
		return func(s site, in values) values {
			x, state, hidden, w := in[1], in[2], in[3], in[4]
			requireRank(x, 3, "the input")
			requireRank(w, 2, "the weights")
			steps, width := s.scalar(in[0]), x.Shape[2]
			s.checkIndices("the length", steps, x.Shape[0]+1)
			outputs := ir.Repeat(s.full(x.DType, 0, append([]int{x.Shape[0]}, state.Shape...)...), 7)
			if x.Shape[0] == 0 {
				return outputs
			}
			fromInputs, recurrent := s.Add(s.MatMul(x, s.SliceAxis(w, 0, 0, width)), in[8]), s.SliceAxis(w, 0, width, w.Shape[0])
			return s.While(append(values{s.Scalar(steps.DType, 0), state, hidden}, outputs...), func(p values) value {
				return s.Lt(p[0], steps)
			}, func(p values) values {
				row := cell.step(s.calc, s.Add(s.At(fromInputs, p[:1]), s.MatMul(p[2], recurrent)), p[1], in[5:8])
				next := values{s.Add(p[0], 1), row[1], row[6]}
				for i, y := range row {
					next = append(next, s.SetWindow(p[3+i], s.ExpandDims(y, 0), p[:1]))
				}
				return next
			})[3:]
		}
	})
	plainSeveral("GRUBlockCell", func(s site, in values) values {
		x, hidden := in[0], in[1]
		layer := func(h, w, bias value) value { return s.Add(s.MatMul(s.Join(1, values{x, h}, false), w), bias) }
		gates := s.Split(s.Apply(ir.Logistic, layer(hidden, in[2], in[4])), 1, 2)
		candidate := s.Apply(ir.Tanh, layer(s.Mul(hidden, gates[0]), in[3], in[5]))
		return values{gates[0], gates[1], candidate, s.Add(s.Mul(gates[1], s.Sub(hidden, candidate)), candidate)}
	})
}

type lstm struct {
	forgetBias, clip      float64
	peephole, forgetFirst bool // The forget gate comes before the candidate in the later version.
}

func lstmOf(n *node.Node) lstm {
	cell := lstm{clip: n.Float("cell_clip"), peephole: n.Bool("use_peephole"), forgetFirst: !n.Defines("forget_bias")}
	if !cell.forgetFirst {
		cell.forgetBias = n.Float("forget_bias")
	}
	return cell
}

// step gives the input gate, the state, the forget and output gates, the candidate, the squashed state and the output.
func (cell lstm) step(b calc, sums, state value, peepholes values) values {
	parts := b.Split(sums, 1, 4)
	if cell.forgetFirst {
		parts[1], parts[2] = parts[2], parts[1]
	}
	gate := func(sum, state, peephole value) value {
		if cell.peephole {
			sum = b.Add(sum, b.Mul(state, peephole))
		}
		return b.Apply(ir.Logistic, sum)
	}
	input, forget := gate(parts[0], state, peepholes[0]), gate(b.Add(parts[2], cell.forgetBias), state, peepholes[1])
	candidate := b.Apply(ir.Tanh, parts[1])
	state = b.Add(b.Mul(candidate, input), b.Mul(state, forget))
	if cell.clip > 0 {
		state = b.WithSlopes("clip", // TensorFlow's gradient takes no notice of it.
			func(b compose.Builder, x values) value { return b.Clamp(x[0], -cell.clip, cell.clip) },
			func(b compose.Builder, _ values, y value) values { return values{b.Scalar(y.DType, 1)} }, state)
	}
	output, squashed := gate(parts[3], state, peepholes[2]), b.Apply(ir.Tanh, state)
	return values{input, state, forget, output, candidate, squashed, b.Mul(squashed, output)}
}
