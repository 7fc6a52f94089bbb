package compiler

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/forest"
)

// grower makes a random forest. Its weights are small integers, so that every order of summing them is exact.
type grower struct {
	*rand.Rand
	forest.Forest
	features     int
	sets, spread bool // whether nodes may test for categories, and leaves vote for several targets
}

func draw[T any](g *grower, options ...T) T { return options[g.IntN(len(options))] }

// number is a threshold or a feature. They are often equal, or equal once rounded to float32.
func (g *grower) number() float64 {
	if g.IntN(4) > 0 {
		return float64(g.IntN(41)-20) / 10
	}
	return draw(g, math.NaN(), math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1e300, -1e300, 1e-300, -1e-300, math.MaxFloat32)
}

// grow adds a tree, and gives its root. A tree of over eight levels is deep along only one path.
func (g *grower) grow(depth, target int) int {
	n := forest.Node{Feature: g.IntN(g.features), Value: g.number(), Missing: g.IntN(2) == 0}
	if depth <= 0 || depth < 5 && g.IntN(5) == 0 {
		for range draw(g, 0, 1, 1, 1, 2) {
			if g.spread {
				target = g.IntN(g.Targets)
			}
			n.Votes = append(n.Votes, forest.Vote{Target: target, Weight: float64(g.IntN(200) - 100)})
		}
		g.Nodes = append(g.Nodes, n)
		return len(g.Nodes) - 1
	}
	n.Test, n.No = draw(g, forest.AtMost, forest.Below), g.grow(depth-1, target)
	if depth > 8 {
		n.Value, depth = -2, 2
	}
	n.Yes = g.grow(depth-1, target)
	for links := draw(g, 0, 0, 1, 3); g.sets && links > 0; links-- {
		n.Test, n.Set, n.Missing = forest.Among, []float64{g.number(), g.number(), g.number()}, g.IntN(4) == 0
		if links > 1 {
			g.Nodes = append(g.Nodes, n)
			n.No, n.Feature = len(g.Nodes)-1, draw(g, n.Feature, n.Feature, 0)
		}
	}
	g.Nodes = append(g.Nodes, n)
	return len(g.Nodes) - 1
}

// walk scores one row as the definition says.
func (g *grower) walk(x *array.Array, row int) []float64 {
	votes := make([][]float64, g.Targets)
	for _, at := range g.Roots {
		for g.Nodes[at].Test != forest.Leaf {
			n := &g.Nodes[at]
			v := x.Float(row*g.features + n.Feature)
			passes := [...]bool{forest.AtMost: v <= n.Value, forest.Below: v < n.Value, forest.Among: slices.Contains(n.Set, v)}[n.Test]
			at = n.No
			if passes || math.IsNaN(v) && n.Missing {
				at = n.Yes
			}
		}
		for _, vote := range g.Nodes[at].Votes {
			votes[vote.Target] = append(votes[vote.Target], vote.Weight)
		}
	}
	return ir.Each(votes, func(weights []float64) (score float64) {
		switch {
		case len(weights) > 0 && g.Combine == ir.Min:
			return slices.Min(weights)
		case len(weights) > 0 && g.Combine == ir.Max:
			return slices.Max(weights)
		}
		for _, w := range weights {
			score += w
		}
		return score
	})
}

func TestRandomForestsScoreAsTheyAreWalked(t *testing.T) {
	needNative(t)
	for seed := range uint64(40 * *scale) {
		g := &grower{Rand: rand.New(rand.NewPCG(seed, 0))}
		g.features, g.sets, g.spread = draw(g, 1, 5, 70), g.IntN(3) == 0, g.IntN(3) == 0
		g.Targets, g.Combine = draw(g, 1, 1, 2, 5), draw(g, ir.Add, ir.Add, ir.Min, ir.Max)
		depths := draw(g, []int{1}, []int{0, 3}, []int{1, 1, 1, 7}, []int{8}, []int{2, 14}, []int{4, 30})
		for i := range draw(g, 0, 1, 3, 17, 17, 70) {
			g.Roots = append(g.Roots, g.grow(draw(g, depths...), i%g.Targets))
		}
		g.Check()
		dtype, rows := draw(g, array.Float32, array.Float32, array.Float64), draw(g, 1, 1, 3, 10, 64, 150)
		x := filled(array.Of(dtype, rows, g.features), func(int) float64 { return g.number() })
		f := build(arrays{x}, func(b *ir.Builder, p values) values {
			return values{g.Lay(dtype, array.Float32).Score(compose.On(b), p[0])}
		})
		got, err := interp.Run(t.Context(), f, arrays{x})
		if err == nil {
			err = agree(t, f, arrays{x}, Options{})
		}
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for row := range rows {
			if scores, want := array.View[float64](got[0])[row*g.Targets:][:g.Targets], g.walk(x, row); !slices.Equal(scores, want) {
				t.Fatalf("seed %d, row %d: got %v, want %v", seed, row, scores, want)
			}
		}
	}
}
