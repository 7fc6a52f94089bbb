package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/onnx"
)

const newShapeBoundMs = 50

// mostPrograms is how many programs may serve all shapes.
const mostPrograms = 24

type shape struct{ rows, length int }

// drawShapes returns n different shapes in random order: two large ones, and those with the fewest tokens.
func drawShapes(r *rand.Rand, n int) []shape {
	shapes := []shape{{32, 64}, {1, 512}}
	for tokens := 1; len(shapes) < n; tokens++ {
		for rows := 1; rows <= tokens; rows++ {
			s := shape{rows, tokens / rows}
			if tokens%rows == 0 && s.length < 512 && s != shapes[0] {
				shapes = append(shapes, s)
			}
		}
	}
	shapes = shapes[:n]
	r.Shuffle(n, func(i, j int) { shapes[i], shapes[j] = shapes[j], shapes[i] })
	return shapes
}

// manyShapes calls the model once with each of n shapes. The collector and the cache have their defaults.
func manyShapes(path string, threads, n int) error {
	file, err := os.Stat(path)
	if err != nil {
		return err
	}
	model, err := onnx.Load(path, weft.WithThreads(threads))
	if err != nil {
		return err
	}
	defer model.Close()
	ctx, r := context.Background(), rand.New(rand.NewPCG(1, 1))
	var costs []time.Duration
	var halfway, peak int
	for i, s := range drawShapes(r, n) {
		in, compiled, start := request(r, s.rows, s.length), model.Stats().Misses, time.Now()
		if _, err := model.Compile(ctx, in); err != nil {
			return err
		}
		if model.Stats().Misses > compiled {
			costs = append(costs, time.Since(start))
		}
		if _, err := model.Call(ctx, in); err != nil {
			return err
		}
		if peak, err = peakMemory(); err != nil {
			return err
		}
		if i <= n/2 {
			halfway = peak
		}
	}
	first, bound := costs[0].Seconds()*1e3, 2*int(file.Size())+100*megabyte
	median := percentile(costs, 50)
	printHeadings("Programs", "First, ms", "Median, ms", "Slowest, ms", "Peak MB halfway", "Peak MB", "Twice the weights + 100 MB")
	fmt.Printf("| %d | %.1f | %.1f | %.1f | %d | %d | %d |\n",
		model.Stats().Misses, first, median, percentile(costs, 100), halfway/megabyte, peak/megabyte, bound/megabyte)
	switch {
	case peak >= bound:
		return fmt.Errorf("the peak memory is not under %d MB", bound/megabyte)
	case len(costs) > mostPrograms:
		return fmt.Errorf("the shapes need more than %d programs", mostPrograms)
	case median > newShapeBoundMs:
		return fmt.Errorf("a new program costs more than %d ms", newShapeBoundMs)
	}
	return nil
}
