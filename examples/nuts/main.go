// Command nuts samples the posterior of a Bayesian regression with the No-U-Turn Sampler.
// The sampler is written for one chain. Vmap runs 256, each with trajectories of its own lengths.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/weft/weft"
)

const chains = 256

// Run asks for draws from the posterior.
type Run struct {
	Data           Data
	Key            weft.Key
	WarmUps, Draws int
}

// Summary describes the draws of the offset, the slope and the variance, over all chains.
type Summary struct {
	Mean, Deviation    weft.Tensor
	Error              weft.Tensor // of Mean, from the spread between the chains
	Steps, Divergences weft.Tensor
}

func sample(g *weft.Graph, run Run) Summary {
	sampler := Sampler{g, run.Data.logPosterior}
	draws := weft.Vmap(g, run.Key.Keys(chains), func(key weft.Key) Draw {
		start, rest := key.Split()
		return sampler.chain(rest, start.Normal(weft.Float32, 3), run.WarmUps, run.Draws)
	})
	x := weft.Concat(2, draws.Position.Slice(2, 0, 2), draws.Position.Slice(2, 2, 3).Exp())
	return Summary{
		Mean:        x.Mean(0, 1),
		Deviation:   x.Variance(0, 1).Sqrt(),
		Error:       x.Mean(1).Variance(0).Div(chains - 1).Sqrt(),
		Steps:       draws.Steps.Cast(weft.Float32).Mean(),
		Divergences: draws.Diverged.Cast(weft.Int32).Sum(),
	}
}

func main() {
	data := observe(30)
	s, err := weft.Jit(sample).Call(context.Background(), Run{data, weft.NewKey(7), 500, 1000})
	if err != nil {
		log.Fatal(err)
	}
	means, deviations := data.exact()
	for i, name := range []string{"offset", "slope", "variance"} {
		fmt.Printf("%-8s %.3f ± %.3f (exact: %.3f ± %.3f)\n", name, s.Mean.At(i), s.Deviation.At(i), means[i], deviations[i])
	}
	fmt.Printf("%.1f steps for a draw, and %v divergences\n", s.Steps, s.Divergences)
}
