package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/onnx"
)

// mostOverStatic is how much slower than its static program a length may run.
const mostOverStatic = 1.1

// besideStatic times lengths at, just past and between the bounds, with and without static shapes.
func besideStatic(path string, threads int) error {
	var models [2]*weft.Model
	for i, options := range [][]weft.Option{nil, {weft.WithStaticShapes()}} {
		model, err := onnx.Load(path, append(options, weft.WithThreads(threads))...)
		if err != nil {
			return err
		}
		defer model.Close()
		models[i] = model
	}
	printHeadings("Length", "Open, ms", "Static, ms", "Ratio")
	r, worst := rand.New(rand.NewPCG(1, 1)), 0.0
	for _, length := range []int{16, 17, 25, 32, 33, 47, 64, 65, 100, 128, 129, 200, 256, 257, 400, 512} {
		pair, err := medianPair(models, request(r, 1, length))
		if err != nil {
			return err
		}
		fmt.Printf("| %d | %.2f | %.2f | %.2f |\n", length, pair[0]*1e3, pair[1]*1e3, pair[0]/pair[1])
		worst = max(worst, pair[0]/pair[1])
	}
	if worst > mostOverStatic {
		return fmt.Errorf("a length takes %.2f times as long as its static program", worst)
	}
	return nil
}

// medianPair calls two models in turn, and returns the seconds of the round with the median ratio.
func medianPair(models [2]*weft.Model, in tensors) ([2]float64, error) {
	const leastRounds, leastTime = 15, 2 * time.Second
	var rounds [][2]float64
	var results [2]tensors
	for began := time.Now(); len(rounds) < leastRounds || time.Since(began) < leastTime; {
		var round [2]float64
		for i, model := range models {
			start := time.Now()
			if err := model.CallInto(context.Background(), in, &results[i]); err != nil {
				return round, err
			}
			round[i] = time.Since(start).Seconds()
		}
		rounds = append(rounds, round)
	}
	slices.SortFunc(rounds, func(p, q [2]float64) int { return cmp.Compare(p[0]/p[1], q[0]/q[1]) })
	return rounds[len(rounds)/2], nil
}
