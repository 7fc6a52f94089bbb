package irtest

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func (g *generator) nestedOps() int { return g.between(0, min(g.cfg.Ops/2+1, 4)) }

// nested builds a region whose parameters are like params, and are in scope within it.
func (g *generator) nested(params []value, body func(params []value) []value) (region *ir.Region, results []value) {
	outer := len(g.pool)
	g.depth--
	region = g.Region(ir.Types(handles(params)), func(inner []*ir.Value) []*ir.Value {
		params = rebind(params, inner)
		for _, p := range params {
			g.pool = append(g.pool, &entry{value: p})
		}
		results = body(params)
		return handles(results)
	})
	g.depth++
	g.pool = g.pool[:outer]
	return region, results
}

// carried picks values for a loop or branch to change, with spans that leave room for the change.
func (g *generator) carried() []value {
	var state []value
	for range g.between(1, 4) {
		x := g.pick(anything)
		if len(state) > 0 && g.chance(3) {
			x = g.operand(state[0].Type, false)
		}
		if wider := x.join(span{bound: 16, fraction: 2}); wider.fits(x.DType) {
			x.span = wider
		}
		if mayRound(x.DType) && g.allows(Transcendental) && x.bound <= 64 && g.chance(4) {
			x.err = maxError
		}
		state = append(state, x)
	}
	return state
}

// successors returns new values within the types and spans of state.
func (g *generator) successors(state []value) []value {
	next := make([]value, len(state))
	for i, x := range state {
		next[i] = g.successor(x, state)
		if g.cfg.AcrossLanes && len(g.lanes) > 0 && x.DType.Is(array.Integer) && g.chance(2) {
			next[i].Value = g.Apply(ir.Xor, next[i].Value, g.Op(ir.AcrossLanes, nil, x.Value))
		}
	}
	return next
}

func (g *generator) successor(x value, state []value) value {
	switch other, choice := oneOf(g, state...), g.rand.IntN(12); {
	case choice == 0:
		return x
	case choice < 3 && other.Equal(x.Type) && (other.exact() || !x.exact()):
		return g.fit(other, x.span)
	case choice < 5 && g.allows(DynamicSlices):
		return g.dynamicUpdate(x)
	case choice < 6 && g.allows(Scatters):
		return g.scatter(x, true)[0]
	case choice < 7 && g.allows(Branches) && g.depth > 0:
		return g.branchOver([]value{x})[0]
	case choice < 10:
		y := g.operand(x.Type, x.exact())
		sum := x
		s := g.admit(func() span { return sum.join(y.span).sum(2) }, &sum, &y)
		kind := ir.Add
		if x.DType == array.Bool {
			kind = ir.Xor
		}
		return g.fit(value{g.Apply(kind, sum.Value, y.Value), s}, x.span)
	default:
		return x.with(g.update(x, x.Shape))
	}
}

func (g *generator) loop() []value {
	start, limit := g.Scalar(array.Int32, 0), g.Scalar(array.Int32, float64(g.between(0, 4)))
	if !g.chance(3) {
		limit = g.scalarOp(ir.And, g.varying(), 3)
	}
	if g.chance(6) {
		start = g.scalarOp(ir.And, g.varying(), 1)
	}
	state := append([]value{{Value: start}}, g.carried()...)
	carriesLimit := g.chance(3)
	if carriesLimit {
		state = append(state, value{Value: limit})
	}
	cond, _ := g.nested(state, func(p []value) []value {
		bound := limit
		if carriesLimit {
			bound = p[len(p)-1].Value
		}
		more := g.Compare(ir.LT, p[0].Value, bound)
		if g.chance(4) {
			g.draw(g.between(0, 1))
			more = g.Apply(ir.And, more, g.Compare(ir.NE, g.scalarOp(ir.And, g.varying(), 3), g.Scalar(array.Int32, 3)))
		}
		return []value{{Value: more}}
	})
	body, _ := g.nested(state, func(p []value) []value {
		g.draw(g.nestedOps())
		data, rest := p[1:], []value(nil)
		if carriesLimit {
			data, rest = p[1:len(p)-1], p[len(p)-1:]
		}
		return slices.Concat([]value{{Value: g.scalarOp(ir.Add, p[0].Value, 1)}}, g.successors(data), rest)
	})
	return rebind(state, g.Emit(ir.While, nil, handles(state), cond, body))
}

func (g *generator) branch() []value { return g.branchOver(g.carried()) }

func (g *generator) branchOver(state []value) []value {
	selector, branches := g.varying(), make([]*ir.Region, 2)
	if g.chance(3) {
		selector, branches = g.scalarOp(ir.Rem, selector, 4), make([]*ir.Region, g.between(1, 3))
	} else {
		selector = g.Compare(ir.EQ, g.scalarOp(ir.And, selector, oneOf(g, 1.0, 2, 3)), g.Scalar(array.Int32, 0))
	}
	for i := range branches {
		branches[i], _ = g.nested(nil, func([]value) []value {
			if g.chance(5) {
				return state
			}
			g.draw(g.nestedOps() / 2)
			return g.successors(state)
		})
	}
	return rebind(state, g.Emit(ir.Case, nil, []*ir.Value{selector}, branches...))
}

// mapOf emits a ParallelFor of n draws.
func (g *generator) mapOf(n int) []value {
	room := g.room
	lanes := g.dim(max(room/4, 3))
	if len(g.lanes) > 0 {
		lanes = min(lanes, 5)
	}
	perLane := max(2*room/max(lanes, 1), 4)
	var operands []value
	params := []value{{Value: &ir.Value{Type: array.Of(array.Int32)}}}
	for range g.between(0, 3) {
		x := g.operand(array.Of(g.dtype(array.Any), append([]int{lanes}, g.shape(g.between(0, 3), perLane)...)...), false)
		operands, params = append(operands, x), append(params, x.with(&ir.Value{Type: array.Of(x.DType, x.Shape[1:]...)}))
	}
	g.room = oneOf(g, 1, 4, perLane, perLane)
	first := len(g.pool) + len(params)
	body, results := g.nested(params, func(p []value) []value {
		defer func(outer int) { g.width = outer }(g.width)
		g.lanes, g.width = append(g.lanes, p[0]), lanes
		g.draw(n)
		results := g.results(first)
		g.lanes = g.lanes[:len(g.lanes)-1]
		return results
	})
	g.room = room
	return rebind(results, g.Emit(ir.ParallelFor, ir.Lanes(lanes), handles(operands), body))
}

// acrossLanes emits a sum over the innermost map's lanes, or what depends on their order and on which are present.
func (g *generator) acrossLanes() value {
	x, lanes := g.pick(anything), g.width
	if x.DType != array.Bool && lanes > 0 && g.chance(2) {
		s := g.admit(func() span { return x.sum(lanes) }, &x)
		return value{g.Op(ir.AcrossLanes, nil, x.Value), s}
	}
	operands := []*ir.Value{g.lanes[len(g.lanes)-1].Value, x.Value, g.varying()}
	params := []array.Type{array.Of(array.Bool, lanes), array.Of(x.DType, slices.Concat([]int{lanes}, x.Shape)...), array.Of(array.Int32, lanes)}
	results := g.Emit(ir.AcrossLanes, nil, operands, g.Region(params, func(p []*ir.Value) []*ir.Value {
		weighted := g.Apply(ir.Mul, g.Apply(ir.Add, g.Convert(p[0], array.Int32), p[2]), g.Iota(params[2], 0))
		return []*ir.Value{g.Reduce(ir.Add, weighted, 0), p[1]}
	}))
	if lanes == 0 || g.chance(2) {
		return value{Value: results[0]}
	}
	row := g.rand.IntN(lanes)
	return x.with(g.Reshape(g.SliceAxis(results[1], 0, row, row+1), x.Shape...))
}

var forgiven = &ir.Host{Name: "check", Role: ir.RoleCheck, Run: func(context.Context, []*array.Array, []*array.Array) error { return nil }}

func (g *generator) check() {
	fails := g.Compare(ir.EQ, g.scalarOp(ir.And, g.varying(), 3), g.Scalar(array.Int32, 1))
	g.If(fails, func() []*ir.Value { return g.Emit(ir.HostCall, forgiven, nil) }, func() []*ir.Value { return nil })
}

func (g *generator) call() []value {
	var args []value
	for range g.between(0, 3) {
		args = append(args, g.pick(anything))
	}
	callee := &generator{Builder: ir.NewBuilder(), rand: g.rand, cfg: g.cfg, dtypes: g.dtypes, room: g.room, depth: g.depth - 1}
	for _, x := range args {
		callee.pool = append(callee.pool, &entry{value: x.with(callee.Param(x.Type))})
	}
	callee.draw(g.nestedOps())
	results := callee.results(len(args))
	f := callee.Finish("callee", handles(results)...)
	values := rebind(results, g.Emit(ir.Call, f, handles(args)))
	if g.chance(3) {
		for i, x := range args {
			args[i].Value = g.update(x, x.Shape)
		}
		values = append(values, rebind(results, g.Emit(ir.Call, f, handles(args)))...)
	}
	return values
}
