package dataflow_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

var programs = flag.Int("programs", 100, "the number of random programs")

// A random program works on three vectors of any length and a scalar variable.
type world struct {
	vectors  [3][]int32
	variable int32
}

// statement is a step of such a program, as a lowering and in plain Go.
type statement struct {
	lower func(c *context, s values) values
	run   func(w *world)
}

type generator struct {
	*rand.Rand
	variable *model.Variable
}

const longest = 5

func sumOf(xs []int32) (sum int32) {
	for _, x := range xs {
		sum += x
	}
	return sum
}

// small is a number below n that follows from a vector.
func small(xs []int32, n int) int { return int(sumOf(xs)&0xff) % n }

func lowerSmall(c *context, v dataflow.Value, n int) *ir.Value {
	return c.Do(ir.Rem, c.And(c.Fold(ir.Add, tensor(v), nil), 0xff), float64(n))
}

// assign makes a statement that sets one vector from itself and another.
func (g generator) assign(lower func(c *context, x, y *ir.Value) *ir.Value, run func(w *world, x, y []int32) []int32) statement {
	i, j := g.IntN(3), g.IntN(3)
	return statement{
		func(c *context, s values) values {
			return ir.With[dataflow.Value](s, i, lower(c, tensor(s[i]), tensor(s[j])))
		},
		func(w *world) { w.vectors[i] = run(w, slices.Clone(w.vectors[i]), w.vectors[j]) },
	}
}

func shifted(xs []int32, by int32) []int32 {
	for i := range xs {
		xs[i] += by
	}
	return xs
}

func (g generator) simple() statement {
	switch n := g.IntN(4); g.IntN(12) {
	case 0:
		return g.assign(func(_ *context, _, y *ir.Value) *ir.Value { return y }, func(_ *world, _, y []int32) []int32 { return y })
	case 1:
		return g.assign(func(c *context, _, _ *ir.Value) *ir.Value { return c.Vector(array.Int32, []int{n, 1}) },
			func(*world, []int32, []int32) []int32 { return []int32{int32(n), 1} })
	case 2:
		return g.assign(func(c *context, _, y *ir.Value) *ir.Value {
			return c.Take(y, 0, c.Positions(c.Convert(c.And(y, 1), array.Bool)))
		},
			func(_ *world, _, y []int32) []int32 {
				return slices.DeleteFunc(slices.Clone(y), func(x int32) bool { return x&1 == 0 })
			})
	case 3:
		return g.assign(func(c *context, x, y *ir.Value) *ir.Value {
			return c.SliceAxis(c.Concat(0, y, x), 0, 0, min(x.Len()+y.Len(), longest))
		}, func(_ *world, x, y []int32) []int32 { return slices.Concat(y, x)[:min(len(x)+len(y), longest)] })
	case 4:
		return g.assign(func(c *context, _, y *ir.Value) *ir.Value {
			return c.Full(array.Of(array.Int32, c.Int(lowerSmall(c, y, 4))), 3)
		},
			func(_ *world, _, y []int32) []int32 { return ir.Repeat(int32(3), small(y, 4)) })
	case 5, 6:
		return g.assign(func(c *context, x, y *ir.Value) *ir.Value {
			old := c.Read(g.variable)
			addTo(c, g.variable, c.Add(c.Fold(ir.Add, y, nil), 1))
			return c.Add(x, old)
		}, func(w *world, x, y []int32) []int32 {
			old := w.variable
			w.variable += sumOf(y) + 1
			return shifted(x, old)
		})
	default:
		return g.assign(func(c *context, x, y *ir.Value) *ir.Value {
			return c.Add(c.Add(x, c.Fold(ir.Add, y, nil)), float64(n))
		}, func(_ *world, x, y []int32) []int32 { return shifted(x, sumOf(y)+int32(n)) })
	}
}

func (g generator) statement(depth int) statement {
	if depth == 0 || g.IntN(2) == 0 {
		return g.simple()
	}
	body, j := g.block(depth-1), g.IntN(3)
	switch g.IntN(4) {
	case 0:
		other := g.block(depth - 1)
		return statement{func(c *context, s values) values {
			return c.Branch(lowerSmall(c, s[j], 3), func() values { return body.lower(c, s) }, just(s...), func() values { return other.lower(c, s) })
		}, func(w *world) { []func(*world){body.run, func(*world) {}, other.run}[small(w.vectors[j], 3)](w) }}
	case 1:
		return g.collect(body, j)
	default:
		return g.loop(body, j, g.IntN(8))
	}
}

// loop makes a fixed number of trips, or if that is above 3 as many as vector j says. Its condition may write.
func (g generator) loop(body statement, j, trips int) statement {
	writes := g.IntN(4) == 0
	return statement{func(c *context, s values) values {
		limit := c.Scalar(array.Int32, float64(trips))
		if trips > 3 {
			limit = lowerSmall(c, s[j], trips)
		}
		return c.Loop(append(values{c.Scalar(array.Int32, 0)}, dataflow.Tuple{Items: s}), func(s values) *ir.Value {
			if writes {
				addTo(c, g.variable, tensor(s[0]))
			}
			return below(c, limit)(s)
		}, func(s values) values {
			return values{c.Add(tensor(s[0]), 1), dataflow.Tuple{Items: body.lower(c, s[1].(dataflow.Tuple).Items)}}
		})[1].(dataflow.Tuple).Items
	}, func(w *world) {
		limit := trips
		if trips > 3 {
			limit = small(w.vectors[j], trips)
		}
		for i := range limit + 1 {
			if writes {
				w.variable += int32(i)
			}
			if i < limit {
				body.run(w)
			}
		}
	}}
}

// collect stacks, into vector j, its sums on the trips before one of those is a multiple of 4.
func (g generator) collect(body statement, j int) statement {
	return statement{func(c *context, s values) values {
		end, stacks := c.Collect(longest, s, func(s values) *ir.Value { return c.Convert(lowerSmall(c, s[j], 4), array.Bool) },
			func(i *ir.Value, s values) (values, []*ir.Value) {
				return body.lower(c, s), []*ir.Value{c.Add(i, c.Fold(ir.Add, tensor(s[j]), nil))}
			})
		if len(stacks) == 0 { // There was no trip, and the body cannot be lowered without one.
			stacks = append(stacks, c.Vector(array.Int32, nil))
		}
		return ir.With[dataflow.Value](end, j, stacks[0])
	}, func(w *world) {
		var sums []int32
		for i := int32(0); i < longest && small(w.vectors[j], 4) != 0; i++ {
			sums = append(sums, i+sumOf(w.vectors[j]))
			body.run(w)
		}
		w.vectors[j] = sums
	}}
}

// block is a few statements: either the nodes of a graph, or the steps of one lowering.
func (g generator) block(depth int) statement {
	steps := make([]statement, 1+g.IntN(3))
	graph := dataflow.NewGraph("block")
	state := refs{graph.Param(), graph.Param(), graph.Param()}
	for i := range steps {
		steps[i] = g.statement(depth)
		state = graph.Add(dataflow.Node{Inputs: state, Outputs: 3, Lower: func(c *context) { c.ReturnValues(steps[i].lower(c, c.Values())...) }})
	}
	graph.Return(state...)
	isGraph := g.IntN(2) == 0
	return statement{func(c *context, s values) values {
		if isGraph {
			return c.Call(graph, s)
		}
		for _, step := range steps {
			s = step.lower(c, s)
		}
		return s
	}, func(w *world) {
		for _, step := range steps {
			step.run(w)
		}
	}}
}

func TestRandomProgramsAgreeWithGo(t *testing.T) {
	for seed := range uint64(*programs) {
		g := generator{rand.New(rand.NewPCG(seed, 1)), written("v", 0)}
		main, options := g.block(2), []weft.Option{weft.WithBackend(weft.Interpreter)}
		if seed%10 == 0 {
			options = nil
		}
		m := load(t, oneNode(twoInts, 3, func(c *context) {
			c.ReturnValues(main.lower(c, append(c.Values(), c.Vector(array.Int32, []int{2, 1})))...)
		}, g.variable), options...)
		var w world
		for range 4 {
			w.vectors = [3][]int32{{g.Int32N(9), g.Int32N(9)}, {g.Int32N(9), g.Int32N(9)}, {2, 1}}
			in := inputs(weft.From(w.vectors[0]), weft.From(w.vectors[1]))
			main.run(&w)
			out, err := m.Call(t.Context(), in)
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			got := world{variable: weft.Data[int32](m.Vars()["v"].Value())[0]}
			for i := range got.vectors {
				got.vectors[i] = weft.Data[int32](out[fmt.Sprint(i)])
			}
			if fmt.Sprint(got) != fmt.Sprint(w) {
				t.Fatalf("seed %d: got %v, want %v", seed, got, w)
			}
		}
		m.Close()
	}
}
