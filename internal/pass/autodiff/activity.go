package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// marks is a set of the values of one function, by ID.
type marks []bool

func (m marks) of(values []*ir.Value) []bool {
	return ir.Each(values, func(v *ir.Value) bool { return m[v.ID] })
}

func (m marks) any(values []*ir.Value) bool {
	for _, v := range values {
		if m[v.ID] {
			return true
		}
	}
	return false
}

func (m marks) set(values []*ir.Value) {
	for _, v := range values {
		if v != nil {
			m[v.ID] = true
		}
	}
}

// activity finds the active values of f: those on a differentiable path from a
// parameter in wrt to a wanted result. A While's result stands for that part of
// its state on any trip.
func activity(f *ir.Func, wrt, wanted []bool) marks {
	forth, back := newGraph(f.NumValues), newGraph(f.NumValues)
	link := func(from, to *ir.Value) {
		if differentiable(from) && differentiable(to) {
			forth.link(from.ID, to.ID)
			back.link(to.ID, from.ID)
		}
	}
	for op := range f.Body.All() {
		flow(op, link)
	}
	active, useful := forth.reach(only(f.Body.Params, wrt)), back.reach(only(f.Body.Results, wanted))
	for id := range active {
		active[id] = active[id] && useful[id]
	}
	return active
}

func differentiable(v *ir.Value) bool { return v.DType.Is(array.Inexact) && v.Len() > 0 }

// flow reports the ways that a derivative can take through op.
func flow(op *ir.Op, link func(from, to *ir.Value)) {
	pairs := func(from, to []*ir.Value) {
		for i, v := range from {
			link(v, to[i])
		}
	}
	switch op.Kind {
	case ir.While:
		pairs(op.Args, op.Results)
		pairs(op.Results, op.Regions[1].Params)
		pairs(op.Regions[1].Results, op.Results)
	case ir.ParallelFor, ir.Replicate:
		pairs(op.Args, op.Regions[0].Params[1:])
		pairs(op.Regions[0].Results, op.Results)
	case ir.Case:
		for _, branch := range op.Regions {
			pairs(branch.Results, op.Results)
		}
	default:
		if isFlat(op) {
			return
		}
		for i, from := range inputsOf(op) {
			if onlyForRule(op, i) {
				continue
			}
			for _, to := range op.Results {
				link(from, to)
			}
		}
	}
}

// onlyForRule reports whether operand i of a call is there for its custom rule to read, and so gets no derivative from it.
func onlyForRule(op *ir.Op, i int) bool {
	callee := op.Callee()
	if callee == nil || callee.Derivative.Backward == nil || i < callee.Derivative.Covered {
		return false
	}
	return len(callee.Body.Ops) == 0 && !slices.Contains(callee.Body.Results, callee.Body.Params[i])
}

// isFlat reports whether op's derivative is zero wherever it exists.
func isFlat(op *ir.Op) bool {
	switch op.Kind {
	case ir.Call:
		return op.Callee().Derivative.Stop
	case ir.Sign:
		return !isComplex(op.Args[0])
	default:
		return rules[op.Kind].flat
	}
}

// graph is a directed graph, with each node's edges in a linked list.
type graph struct {
	first []int // for each node, its last edge counted from 1
	edges []edge
}

type edge struct{ to, next int }

func newGraph(nodes int) *graph { return &graph{make([]int, nodes), make([]edge, 0, 2*nodes)} }

func (g *graph) link(from, to int) {
	g.edges = append(g.edges, edge{to, g.first[from]})
	g.first[from] = len(g.edges)
}

func (g *graph) reach(roots []*ir.Value) marks {
	reached := make(marks, len(g.first))
	var pending []int
	for _, v := range roots {
		if differentiable(v) {
			pending = append(pending, v.ID)
		}
	}
	for len(pending) > 0 {
		node := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if reached[node] {
			continue
		}
		reached[node] = true
		for e := g.first[node]; e > 0; e = g.edges[e-1].next {
			pending = append(pending, g.edges[e-1].to)
		}
	}
	return reached
}
