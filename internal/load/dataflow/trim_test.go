package dataflow_test

import (
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

func broken(c *context) { c.Invalid("it is broken") }

// loopInBranch has a loop over (i, x, y, z) in a branch. A trip adds y to x, doubles y, and breaks z.
// The program gives one part of the final state.
func loopInBranch(part int) dataflow.Program {
	p := program(twoInts, func(g *dataflow.Graph, in refs) refs {
		test, trip, side := g.Nested("test"), g.Nested("trip"), g.Nested("side")
		params := func(g *dataflow.Graph) refs { return refs{g.Param(), g.Param(), g.Param(), g.Param()} }
		test.Return(add(test, "Less", func(c *context) { c.Return(c.Lt(c.In(0), c.In(1))) }, params(test)[0], in[0]))
		s := params(trip)
		next := add(trip, "Next", func(c *context) { c.Return(c.Add(c.In(0), 1)) }, s[0])
		trip.Return(next, add(trip, "Plus", plus, s[1], s[2]), add(trip, "Plus", plus, s[2], s[2]), add(trip, "Broken", broken, s[3]))
		side.Return(side.Add(dataflow.Node{
			Name: "loop", Op: "While", Inputs: refs{in[1], in[1], in[1], add(g, "Broken", broken)}, Outputs: 4,
			Graphs: []*dataflow.Graph{test, trip}, Flow: dataflow.Looping,
			Lower: func(c *context) {
				c.ReturnValues(c.Loop(c.Values(),
					func(s values) *ir.Value { return tensor(c.Call(test, s)[0]) },
					func(s values) values { return c.Call(trip, s) })...)
			},
		})...)
		return g.Add(dataflow.Node{
			Name: "branch", Op: "Case", Inputs: in[:1], Outputs: 4, Graphs: []*dataflow.Graph{side}, Flow: dataflow.Branching,
			Lower: func(c *context) { c.ReturnValues(c.Branch(c.In(0), func() values { return c.Call(side, nil) })...) },
		})[part : part+1]
	})
	p.Graph.Trim()
	return p
}

func TestTrimDropsOnlyWhatIsUnused(t *testing.T) {
	onBackends(t, func() dataflow.Program { return loopInBranch(1) }, func(t *testing.T, m *weft.Model) {
		gives(t, m, "8", i32(4), i32(1))
	})
	fails(t, load(t, loopInBranch(3)), weft.ErrInvalid, "it is broken", i32(4), i32(1))
}
