// This runs in a module of its own, beside the packages that ../main.go generates.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"runtime"
	"slices"
	"time"

	"github.com/weft/weft/generated/cache"
	"github.com/weft/weft/generated/convnet"
	"github.com/weft/weft/generated/divergent"
	"github.com/weft/weft/generated/loop"
	"github.com/weft/weft/generated/solve"
	"github.com/weft/weft/generated/train"
	"github.com/weft/weft/internal/testing/aottest"
)

var (
	duration = flag.Duration("time", time.Second, "")
	scale    = flag.Int("scale", 1, "")
)

type call = func(context.Context) error

func bind[Args, Results any](p aottest.Program, m interface {
	Args() Args
	Run(context.Context, Args) (Results, error)
}) call {
	args := m.Args()
	p.Fill(&args)
	return func(ctx context.Context) error {
		_, err := m.Run(ctx, args)
		return err
	}
}

func generated(p aottest.Program, threads int) call {
	switch p.Name {
	case "convnet":
		return bind(p, convnet.New(threads))
	case "loop":
		return bind(p, loop.New(threads))
	case "train":
		return bind(p, train.New(threads))
	case "divergent":
		return bind(p, divergent.New(threads))
	case "solve":
		return bind(p, solve.New(threads))
	default:
		return bind(p, cache.New(threads))
	}
}

func seconds(f call, calls int) float64 {
	start := time.Now()
	for range calls {
		if err := f(context.Background()); err != nil {
			log.Fatal(err)
		}
	}
	return time.Since(start).Seconds() / float64(calls)
}

func median(xs []float64) float64 { return slices.Sorted(slices.Values(xs))[len(xs)/2] }

func main() {
	flag.Parse()
	for _, threads := range slices.Compact([]int{1, runtime.GOMAXPROCS(0)}) {
		for _, p := range aottest.Programs(*scale, threads) {
			run := generated(p, threads)
			seconds(p.Call, 3)
			calls := 3 + int(1e-3/seconds(run, 3))
			var times, ratios []float64
			// Turn about, so that both meet the same noise.
			for start := time.Now(); time.Since(start) < *duration; {
				ahead := seconds(run, calls)
				times, ratios = append(times, ahead), append(ratios, ahead/seconds(p.Call, calls))
			}
			fmt.Printf("%-10s %5d %8d %11.2f %15.3f\n", p.Name, *scale, threads, 1e6*median(times), median(ratios))
		}
	}
}
