package nn_test

import (
	"math"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/nn"
)

// Expected values with nine digits are PyTorch's, in float64. Those for Rotary come from Llama and GPT-J in transformers.

func TestGRU(t *testing.T) {
	cell := nn.GRU{Input: nn.Dense{Weight: wave(2, 6), Bias: wave(6)}, Recurrent: nn.Dense{Weight: wave(2, 6).Mul(0.5), Bias: wave(6).Cos()}}
	everyWay(t, "GRU", wave(3, 1, 2), func(g *graph, x tensor) []tensor {
		_, all := weft.Scan(g, cell.Start(1), x, cell.Step)
		return []tensor{all, weft.Grad(g, x, func(x tensor) tensor {
			last, _ := weft.Scan(g, cell.Start(1), x, cell.Step)
			return last.Sum()
		})}
	}, -0.160008287, -0.0602603886, -0.0604220872, 0.233431952, 0.0990590681, 0.346901441,
		-0.0551313483, -0.0964703515, -0.111942048, -0.196043436, -0.157128138, -0.265166166)
}

func TestRotary(t *testing.T) {
	positions, halves, neighbours := weft.From([]int32{3, 70}), nn.NewRotary(4, 10000), nn.NewRotary(4, 100)
	neighbours.Interleaved = true
	everyWay(t, "halves", wave(1, 2, 4), func(_ *graph, x tensor) tensor { return halves.Apply(x, positions) },
		-0.852964818, 0.931588943, -0.0209593569, -0.729187129, -1.11574096, -0.851070842, -0.326020331, 0.576698519)
	everyWay(t, "neighbours, and a feature that stays", []tensor{wave(2, 5), positions}, func(g *graph, in []tensor) tensor {
		return weft.Vmap(g, in, func(row []tensor) tensor { return neighbours.Apply(row[0], row[1]) })
	}, -0.961370021, -0.781449238, 0.358467523, -0.681297225, -0.958924275, -0.685395007, 0.199845179, 0.475123091, 0.960692164, -0.544021111)

	// A rotation is linear, and its transpose is the opposite rotation.
	x, turn := wave(2, 5), func(x tensor) tensor { return neighbours.Apply(x, positions) }
	everyWay(t, "the derivatives", x, func(g *graph, x tensor) []tensor {
		_, forward := weft.JVP(g, x.Cos(), x, turn)
		_, back := weft.VJP(g, x.Cos(), turn)
		return []tensor{forward, back(x)}
	}, elements([]tensor{turn(x), neighbours.Apply(x, positions.Neg())})...)

	// bfloat16 cannot hold 1001.
	near(t, "16 bits", nn.NewRotary(2, 10).Apply(floats(1, 0).Cast(weft.BFloat16), weft.Scalar[int32](1001)),
		elements(floats(math.Cos(1001), math.Sin(1001)).Cast(weft.BFloat16))...)
}

func TestIgnoredLabels(t *testing.T) {
	logits, labels := wave(2, 2, 3).SetAt(math.NaN(), 0, 1), weft.From([]int32{2, -100, 0, 1}, 2, 2)
	lossAndSlopes := func(g *graph, labels tensor) []tensor {
		loss, grad := weft.ValueAndGrad(g, logits, func(x tensor) tensor { return nn.CrossEntropyIgnoring(g, x, labels, -100) })
		return []tensor{loss, grad}
	}
	everyWay(t, "one ignored", labels, lossAndSlopes,
		1.4087118, 0.129873979, 0.138988477, -0.268862456, 0, 0, 0, -0.228415148, 0.146284376, 0.0821307713, 0.126200032, -0.253343535, 0.127143503)
	everyWay(t, "all ignored", weft.Full(weft.Int64, -100, 2, 2), lossAndSlopes, make([]float64, 13)...)
	many := nn.CrossEntropyIgnoring(eager, weft.Zeros(weft.Float16, 70000, 2), weft.Ones(weft.Uint8, 70000), -1)
	near(t, "more labels than 16 bits can count", many, elements(floats(math.Ln2).Cast(weft.Float16))...)
}
