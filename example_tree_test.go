package weft_test

import (
	"fmt"

	"github.com/weft/weft"
)

type particles struct{ Position, Energy weft.Tensor }

// Each particle takes its proposal if that has less energy.
func ExampleSelect() {
	now := particles{weft.From([]float32{0, 0, 1, 1}, 2, 2), weft.From([]float32{5, 1})}
	proposed := particles{weft.From([]float32{2, 2, 3, 3}, 2, 2), weft.From([]float32{4, 9})}
	next := weft.Select(proposed.Energy.Lt(now.Energy), proposed, now)
	fmt.Println(weft.Data[float32](next.Position), next.Energy)
	// Output: [2 2 1 1] [4 1]
}

// This stacks three trees into one, as Vmap takes it.
func ExampleZipAll() {
	var each []particles
	for i := range 3 {
		each = append(each, particles{weft.Full(weft.Float32, i, 2), weft.Scalar(float32(10 * i))})
	}
	all := weft.ZipAll(each, func(xs []weft.Tensor) weft.Tensor { return weft.Stack(0, xs...) })
	fmt.Println(all.Position.Shape(), all.Energy)
	// Output: [3 2] [0 10 20]
}

func ExampleClone() {
	counters := map[string]*weft.Var{"steps": weft.NewVar(weft.Scalar[int32](1))}
	kept := weft.Clone(counters)
	counters["steps"].Set(weft.Scalar[int32](2))
	fmt.Println(kept["steps"].Value())
	// Output: 1
}

func ExampleFlatten() {
	vector, unflatten := weft.Flatten(particles{weft.From([]float32{1, 2}), weft.Scalar[float32](3)})
	fmt.Println(vector, unflatten(vector.Mul(10)))
	// Output: [1 2 3] {[10 20] 30}
}
