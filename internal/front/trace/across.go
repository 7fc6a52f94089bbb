package trace

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/interp"
	"github.com/weft/weft/internal/eval/lockstep"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// Combiner is code that runs once for the lanes that reach it together. It gets a mask
// of them, and their values stacked, with zeros for the others. With its results goes a
// form, which says how they make up a Go value.
type Combiner func(present *Value, stacks []*Value) (results []*Value, form any)

// wholeMap returns the innermost lane, which must be able to meet all others of its map.
func (g *Graph) wholeMap() *lane {
	l := g.innermost()
	switch {
	case l == nil:
		fault.Raise(fault.ErrInvalid, "there are no lanes here: call it within Vmap or PFor")
	case g.atReplica():
		fault.Raise(fault.ErrUnsupported, "the lanes are those of a map around the replicas: reduce across them outside Replicate or Shard")
	case l.chunk < l.n:
		g.fixed("", l.count)
		fault.Raise(fault.ErrInvalid, "needs all %d lanes at once, but WithChunk runs %d at a time: drop the option, or reduce the results of the map", l.n, l.chunk)
	}
	l.crossed = true
	return l
}

// LaneSum adds up x over the lanes of the innermost map that get here together.
func (g *Graph) LaneSum(x *Value) *Value {
	l := g.wholeMap()
	if !x.DType().Is(array.Integer | array.Inexact) {
		fault.Raise(fault.ErrInvalid, "needs numbers, not %v: Cast it", x.Type())
	}
	if g.eager() {
		return g.meet(l, []*Value{x}, interp.SumOfLanes)[0]
	}
	return g.emit(ir.AcrossLanes, nil, []*Value{x})[0]
}

// AcrossLanes gives those lanes what combine makes of their xs.
func (g *Graph) AcrossLanes(owner string, xs []*Value, combine Combiner) (results []*Value, form any) {
	return g.combine(g.wholeMap(), owner, xs, combine)
}

// InLane reports whether the present code is that of a lane of a map.
func (g *Graph) InLane() bool { return g.innermost() != nil && !g.atReplica() }

// Batched gives each lane its row of what rule makes of the xs of its chunk. like holds
// placeholders for the results of alone, stacked, which are those that rule must match.
func (g *Graph) Batched(owner string, xs []*Value, alone Body, rule func(present *Value, stacks, like []*Value) ([]*Value, any)) ([]*Value, any) {
	l := g.innermost()
	l.crossed = true
	g.fixed(owner, l.count)
	stacks, form := g.combine(l, owner, xs, func(present *Value, stacks []*Value) ([]*Value, any) {
		var like []*Value
		for _, t := range g.resultTypes(owner, Types(xs), alone) {
			like = append(like, &Value{dense: array.Array{Type: stacked(l.rows, t)}})
		}
		return rule(present, stacks, like)
	})
	if l.rows == 0 { // No lane runs, and there is no row to take.
		for i, t := range rowTypes(stacks) {
			stacks[i] = g.wrap([]*ir.Value{g.builder.Full(t, 0)})[0]
		}
		return stacks, form
	}
	return rowsAt(owner, stacks, l.row), form
}

func (g *Graph) combine(l *lane, owner string, xs []*Value, combine Combiner) (results []*Value, form any) {
	once := func(params []*Value) (results []*Value) {
		l.combining = true
		defer func() { l.combining = false }()
		results, l.form = combine(params[0], params[1:])
		return results
	}
	if g.eager() {
		here := *g
		results = g.meet(l, xs, func(present *array.Array, stacks []*array.Array) []*array.Array {
			*g = here
			return arrays(once(concretes(slices.Concat([]*array.Array{present}, stacks))))
		})
		return results, l.form
	}
	rows := open.Const(l.rows)
	if l.chunk == l.n {
		rows = l.count
	}
	g.fixIfOutlining(rows)
	params := []trueType{{array.Bool, []open.Size{rows}}}
	for _, x := range xs {
		params = append(params, x.trueType().stacked(rows))
	}
	results = g.emit(ir.AcrossLanes, nil, slices.Concat([]*Value{l.row}, xs), g.openRegion(owner, params, once))
	return results, l.form
}

// meet lets the other lanes of an eager graph run until they are here too.
func (g *Graph) meet(l *lane, xs []*Value, combine lockstep.Combine) []*Value {
	defer func(here Graph) { *g = here }(*g)
	return concretes(l.step.Meet(arrays(xs), combine))
}

// requireOwnLanes refuses to move code that combines lanes into a map that it was not written for.
func (g *Graph) requireOwnLanes(f *ir.Func) {
	switch l := g.innermost(); {
	case !f.Body.CrossesLanes():
	case l == nil || !l.crossed:
		fault.Raise(fault.ErrUnsupported, "the function reduces across the lanes of an enclosing map, and so cannot be mapped over directions: differentiate outside that map")
	case g.eager(): // Each lane has traced a function of its own, and those need not keep step.
		fault.Raise(fault.ErrUnsupported, "the function reduces across the lanes of an enclosing map that is eager: use Jit, or differentiate outside that map")
	}
}
