package tensorflow

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// part builds some of a loop or a branch into g.
type part func(g *dataflow.Graph, args []value) []value

// function is the part that calls a function. Each call is built anew, so that handles stay known.
func (s *scope) function(ref *pb.FuncRef) part {
	return func(g *dataflow.Graph, args []value) []value { return s.inline(g, s.library.body(ref), args) }
}

// inline builds a function, or a part of a TF1 loop, into g.
func (s *scope) inline(g *dataflow.Graph, b *body, args []value) []value {
	if first := slices.Index(s.calls, b.name); first >= 0 {
		fault.Raise(fault.ErrInvalid, "recursion is not supported: %s calls %s", strings.Join(s.calls[first:], " calls "), b.name)
	}
	inner := s.enter(g, b)
	if b.name != "" {
		inner.calls = append(slices.Clip(s.calls), b.name)
	}
	return inner.run(args)
}

func (s *scope) call(v *vertex, in []value) []value {
	return s.function(v.Func("f"))(s.graph, s.tensors(in))
}

func (s *scope) callByName(v *vertex, in []value) []value {
	return s.function(&pb.FuncRef{Name: v.GetOp(), Attr: v.GetAttr()})(s.graph, s.tensors(in))
}

func (s *scope) functionalIf(v *vertex, in []value) []value {
	in = s.tensors(in)
	truth := s.add(v, dataflow.Node{Outputs: 1, Lower: func(c *dataflow.Context) { c.Return(isTrue(c, c.In(0))) }}, in[:1])
	return s.branch(v, truth[0], in[1:], s.function(v.Func("else_branch")), s.function(v.Func("then_branch")))
}

// isTrue takes a scalar for true unless it is zero, and any other tensor unless it is empty.
func isTrue(c *dataflow.Context, x *ir.Value) *ir.Value {
	switch {
	case x.Rank() > 0:
		c.Lengths().PinShapes("it tests whether the tensor is empty", x)
		return c.Scalar(array.Bool, float64(x.Len()))
	case x.DType == array.Bool:
		return x
	default:
		return c.Ne(x, c.Scalar(x.DType, 0))
	}
}

func (s *scope) functionalCase(v *vertex, in []value) []value {
	in = s.tensors(in)
	var parts []part
	for _, ref := range v.List("branches").GetFunc() {
		parts = append(parts, s.function(ref))
	}
	if len(parts) == 0 {
		v.fail("it has no branches")
	}
	return s.branch(v, in[0], in[1:], parts...)
}

// branch adds the node that runs one of parts on args.
func (s *scope) branch(v *vertex, selector value, args []value, parts ...part) []value {
	return s.oneOf(v, []value{selector}, args, parts, func(c *dataflow.Context, branches []func() []dataflow.Value) []dataflow.Value {
		return c.Branch(c.In(0), branches...)
	})
}

// oneOf adds a node with inputs in, whose outputs are those of the one of parts that choose lowers.
func (s *scope) oneOf(v *vertex, in, args []value, parts []part, choose func(*dataflow.Context, []func() []dataflow.Value) []dataflow.Value) []value {
	graphs, results := make([]*dataflow.Graph, len(parts)), make([][]value, len(parts))
	for i, build := range parts {
		graphs[i] = dataflow.NewGraph(v.GetName())
		results[i] = build(graphs[i], args)
		if len(results[i]) != len(results[0]) {
			v.fail("its branches give %d and %d results", len(results[0]), len(results[i]))
		}
		graphs[i].Return(refs(results[i])...)
	}
	out := s.add(v, dataflow.Node{Outputs: len(results[0]), Graphs: graphs, Flow: dataflow.Branching, Lower: func(c *dataflow.Context) {
		branches := make([]func() []dataflow.Value, len(graphs))
		for i, g := range graphs {
			branches[i] = func() []dataflow.Value { return c.Call(g, nil) }
		}
		c.ReturnValues(choose(c, branches)...)
	}}, in)
	for _, given := range results {
		for i, x := range given {
			out[i].resources, out[i].reference = union(out[i].resources, x.resources), out[i].reference || x.reference
			out[i].refused = out[i].refused || x.refused
		}
	}
	return out
}

func (s *scope) functionalWhile(v *vertex, in []value) []value {
	in = s.tensors(in)
	test, trip := v.Func("cond"), v.Func("body")
	return s.buildLoop(v, s.library.body(test), s.library.body(trip), in, func(s *scope) []value {
		return s.loop(v, in, s.function(test), s.function(trip))
	})
}

// loop adds the node that runs trip for as long as test is true.
func (s *scope) loop(v *vertex, state []value, test, trip part) []value {
	build := func(p part, count int) (*dataflow.Graph, []value) {
		g, params := dataflow.NewGraph(v.GetName()), make([]value, len(state))
		for i, x := range state {
			params[i] = value{ref: g.Param(), graph: g, resources: x.resources, reference: x.reference}
		}
		earlier := len(s.arrays)
		results := p(g, params)
		s.within(g).forget(v, slices.Clip(s.arrays[earlier:]), results)
		if len(results) != count {
			v.fail("its condition must give one result, and its body %d; one of them gives %d", len(state), len(results))
		}
		g.Return(refs(results)...)
		return g, results
	}
	looping := s.looping
	s.looping = true // for the scopes that the parts enter
	testGraph, _ := build(test, 1)
	tripGraph, next := build(trip, len(state))
	s.looping = looping
	out := s.add(v, dataflow.Node{Outputs: len(state), Graphs: []*dataflow.Graph{testGraph, tripGraph}, Flow: dataflow.Looping, Open: dataflow.AllOpen, Lower: func(c *dataflow.Context) {
		c.ReturnValues(c.Loop(c.Values(),
			func(state []dataflow.Value) *ir.Value {
				return isTrue(c, dataflow.Tensors(c.Call(testGraph, state))[0])
			},
			func(state []dataflow.Value) []dataflow.Value { return c.Call(tripGraph, state) })...)
	}}, state)
	for i, x := range state {
		out[i].resources, out[i].reference = union(x.resources, next[i].resources), x.reference
		if len(out[i].resources) > len(x.resources) { // The body was built as if this were the same variable on each trip.
			for _, r := range out[i].resources {
				s.touch(r, true)
			}
		}
	}
	return out
}

// frame builds a TF1 loop. What enters it as a constant is captured, and is no part of the state.
func (s *scope) frame(v *vertex, in []value) []value {
	f := v.frame
	in = s.settle(f, in)
	out := s.buildLoop(v, f.test, f.trip, in, func(s *scope) []value { return s.plainFrame(v, in) })
	return append(out, in[len(f.merges):]...)
}

// settle reads the references in the state of a frame, but for those of a RefMerge, which carries them.
func (s *scope) settle(f *frame, state []value) []value {
	state = slices.Clone(state)
	for i, merge := range f.merges {
		if merge.GetOp() == "Merge" {
			state[i] = s.tensors(state[i : i+1])[0]
		}
	}
	return state
}

func (s *scope) plainFrame(v *vertex, in []value) []value {
	f := v.frame
	constants := in[len(f.merges):]
	test := func(g *dataflow.Graph, state []value) []value {
		inner := s.enter(g, f.test)
		return inner.tensors(inner.run(slices.Concat(state, constants)))
	}
	trip := func(g *dataflow.Graph, state []value) []value {
		inner := s.enter(g, f.trip)
		return inner.settle(f, inner.run(slices.Concat(state, constants)))
	}
	return s.loop(v, in[:len(f.merges)], test, trip)
}
