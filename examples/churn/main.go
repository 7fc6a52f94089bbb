// Command churn scores customers with a scikit-learn pipeline that has become a Go package.
//
// train.py writes the pipeline to churn.onnx, and go generate compiles that to internal/churn. The program then needs
// neither the file nor the compiler. One column holds strings, and so does the result.
package main

//go:generate go run github.com/weft/weft/cmd/weft build churn.onnx --dim batch=1 -o internal/churn

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/weft/weft/examples/churn/internal/churn"
)

// Customer is a row of the table that the pipeline was trained on.
type Customer struct {
	Plan            string
	Months, Tickets float32 // NaN if unknown
}

func main() {
	model := churn.New(1) // Each goroutine needs its own.
	for _, c := range []Customer{
		{"free", 3, 4},
		{"business", 30, 1},
		{"team", float32(math.NaN()), 6},
		{"trial", 1, 0}, // a plan that the training never saw
	} {
		args := churn.Args{Plan: []string{c.Plan}, Months: []float32{c.Months}, Tickets: []float32{c.Tickets}}
		results, err := model.Run(context.Background(), args)
		if err != nil {
			log.Fatal(err)
		}
		// The classes are in alphabetical order, so the first probability is that of "leaves".
		fmt.Printf("%-8s %-6s %.3f\n", c.Plan, results.Label[0], results.Probabilities[0])
	}
}
