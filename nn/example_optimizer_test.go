package nn_test

import (
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/nn"
)

// Lion steps by the sign of an average of the gradients.
type Lion struct{ Rate float64 }

func (Lion) Start(param weft.Tensor) []weft.Tensor { return []weft.Tensor{weft.ZerosLike(param)} }

func (l Lion) Step(_, param, grad weft.Tensor, moments []weft.Tensor) (weft.Tensor, []weft.Tensor) {
	direction := moments[0].Mul(0.9).Add(grad.Mul(0.1)).Sign()
	return param.Sub(direction.Mul(l.Rate)), []weft.Tensor{moments[0].Mul(0.99).Add(grad.Mul(0.01))}
}

func ExampleCustom() {
	optimizer, x := nn.Custom(Lion{Rate: 0.25}), weft.From([]float32{1, 1})
	x, _ = nn.Update(optimizer, nn.Start(optimizer, x), x, weft.From([]float32{30, -0.1}))
	fmt.Println(x)
	// Output: [0.75 1.25]
}

// The rate warms up for two steps, and then decays for four.
func ExampleSchedule() {
	rate := nn.LinearSchedule(0, 1, 2).Then(2, nn.CosineSchedule(1, 0, 4))
	fmt.Printf("%.2f\n", rate(weft.Iota(weft.Int64, 8)))

	optimizer, x := nn.SGD{Rate: rate}, weft.Scalar[float32](0)
	state := nn.Start(optimizer, x)
	for range 3 {
		x, state = nn.Update(optimizer, state, x, weft.Scalar[float32](1))
	}
	fmt.Println(x)
	// Output:
	// [0.00 0.50 1.00 0.85 0.50 0.15 0.00 0.00]
	// -1.5
}

func ExampleExponentialSchedule() {
	fmt.Printf("%.2f\n", nn.ExponentialSchedule(8, 0.25, 2)(weft.Iota(weft.Int64, 4)))
	// Output: [8.00 4.00 2.00 1.00]
}

// Biases and the scales of normalisations are vectors, and usually do not decay.
func ExampleAdamW_DecayOnly() {
	optimizer := nn.AdamW{Rate: 1, WeightDecay: 0.25}.DecayOnly(func(leaf weft.Leaf) bool { return leaf.Tensor.Rank() > 1 })
	layer := nn.Dense{Weight: weft.Ones(weft.Float32, 1, 1), Bias: weft.Ones(weft.Float32, 1)}
	layer, _ = nn.Update(optimizer, nn.Start(optimizer, layer), layer, weft.Map(layer, weft.ZerosLike))
	fmt.Println(layer)
	// Output: {[[0.75]] [1]}
}

// Only the bias is trained.
func ExamplePerParameter() {
	optimizer := nn.PerParameter(func(leaf weft.Leaf) nn.Optimizer {
		if leaf.Path == "Bias" {
			return nn.SGD{Rate: 0.5}
		}
		return nil
	})
	layer := nn.Dense{Weight: weft.Ones(weft.Float32, 1, 1), Bias: weft.Ones(weft.Float32, 1)}
	layer, _ = nn.Update(optimizer, nn.Start(optimizer, layer), layer, layer)
	fmt.Println(layer)
	// Output: {[[1]] [0.5]}
}

// In bfloat16, 1 − 0.001 is 1.
func ExampleMasterWeights() {
	for _, optimizer := range []nn.Optimizer{nn.SGD{Rate: 0.001}, nn.MasterWeights(nn.SGD{Rate: 0.001})} {
		x, grad := weft.Ones(weft.BFloat16), weft.Ones(weft.BFloat16)
		state := nn.Start(optimizer, x)
		for range 250 {
			x, state = nn.Update(optimizer, state, x, grad)
		}
		fmt.Println(x)
	}
	// Output:
	// 1
	// 0.75
}
