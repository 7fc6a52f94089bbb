package nn_test

import (
	"context"
	"fmt"
	"log"

	"github.com/weft/weft"
	"github.com/weft/weft/nn"
)

// This fits a line to y = 2x + 1.
func Example() {
	type Run struct {
		Line  nn.Dense
		State nn.State
	}
	xs, optimizer := weft.From([]float32{-1, 0, 1, 2}, 4, 1), nn.SGD{Rate: 0.1, Momentum: 0.5}
	step := weft.Jit(func(g *weft.Graph, r Run) Run {
		grads := weft.Grad(g, r.Line, func(line nn.Dense) weft.Tensor { return nn.MeanSquaredError(line.Apply(xs), xs.Mul(2).Add(1)) })
		r.Line, r.State = nn.Update(optimizer, r.State, r.Line, grads)
		return r
	})
	line := nn.NewDense(weft.NewKey(0), 1, 1)
	run := Run{line, nn.Start(optimizer, line)}
	for range 50 {
		if err := step.CallInto(context.Background(), run, &run); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%.2f %.2f\n", run.Line.Weight, run.Line.Bias)
	// Output: [[2.00]] [1.00]
}

// The batch changes from step to step, so it is an argument. The results are written over the last ones.
func ExampleUpdate() {
	type Run struct {
		Model nn.Dense
		State nn.State
	}
	type Step struct {
		Run
		Images, Labels weft.Tensor
	}
	optimizer := nn.AdamW{Rate: 0.1}
	step := weft.Jit(func(g *weft.Graph, s Step) Run {
		grads := weft.Grad(g, s.Model, func(m nn.Dense) weft.Tensor { return nn.CrossEntropy(g, m.Apply(s.Images), s.Labels) })
		s.Model, s.State = nn.Update(optimizer, s.State, s.Model, nn.ClipNorm(grads, 1))
		return s.Run
	})
	model := nn.NewDense(weft.NewKey(0), 3, 3)
	run := Run{model, nn.Start(optimizer, model)}
	images, labels := weft.Eye(weft.Float32, 3), weft.From([]int32{2, 0, 1})
	for range 30 {
		if err := step.CallInto(context.Background(), Step{run, images, labels}, &run); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(run.Model.Apply(images).ArgMax(1))
	// Output: [2 0 1]
}

// The layer is captured, so the compiled function holds its weight in 8 bits.
func ExampleDense_Quantize() {
	trained := nn.Dense{Weight: weft.From([]float32{0.5, -1, 0.25, 2}, 2, 2), Bias: weft.From([]float32{1, 0})}
	small := trained.Quantize(weft.Quantization{Bits: 8})
	apply := weft.Jit(func(_ *weft.Graph, x weft.Tensor) weft.Tensor { return small.Apply(x) })
	x := weft.From([]float32{3, 4})
	y, err := apply.Call(context.Background(), x)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f %.2f\n", trained.Apply(x), y)
	// Output: [3.50 5.00] [3.51 4.98]
}

// The second position is padding, so the loss is that of the first: log 2.
func ExampleCrossEntropyIgnoring() {
	logits, labels := weft.From([]float32{0, 0, 9, -9}, 2, 2), weft.From([]int32{1, -100})
	fmt.Printf("%.3f\n", nn.CrossEntropyIgnoring(weft.Eager(context.Background()), logits, labels, -100))
	// Output: 0.693
}

func ExampleRMSNorm() {
	fmt.Printf("%.2f\n", nn.NewRMSNorm(2).Apply(weft.From([]float32{1, 7})))
	// Output: [0.20 1.40]
}

// The score of a query and a key depends on how far apart they are, and not on where they are.
func ExampleRotary() {
	rotary, x := nn.NewRotary(4, 10000), weft.Ones(weft.Float32, 3, 4)
	queries, keys := rotary.Apply(x, weft.From([]int32{2, 52, 52})), rotary.Apply(x, weft.From([]int32{0, 50, 52}))
	fmt.Printf("%.2f\n", queries.Mul(keys).Sum(-1))
	// Output: [1.17 1.17 4.00]
}

// This reads 5 steps of 2 sequences with 3 features.
func ExampleGRU() {
	cell := nn.NewGRU(weft.NewKey(0), 3, 8)
	last, all := weft.Scan(weft.Eager(context.Background()), cell.Start(2), weft.Ones(weft.Float32, 5, 2, 3), cell.Step)
	fmt.Println(last.Shape(), all.Shape())
	// Output: [2 8] [5 2 8]
}

// Each replica has two of the examples, and normalises them by the mean and variance of all four.
func ExampleBatchNorm() {
	norm := nn.NewBatchNorm(1)
	y, err := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
		return weft.Shard(g, weft.CPUs(2), x, func(_ *weft.Replica, part weft.Tensor) weft.Tensor { return norm.Apply(g, part, true) })
	}).Call(context.Background(), weft.From([]float32{1, 1, 5, 5}, 4, 1))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f %.1f\n", y.Squeeze(), norm.Mean.Value())
	// Output: [-1.0 -1.0 1.0 1.0] [0.3]
}
