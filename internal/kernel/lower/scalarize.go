package lower

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/kir"
)

// Within a combiner, a light loop or branch, or a lane, each element of a value is a node of its own.

// laneSlice is a ParallelFor's parameter: one slice of an operand.
type laneSlice struct {
	of   *ir.Value
	lane *kir.Index
}

// elements lists all elements of values, one after the other.
func (n *nest) elements(values ...*ir.Value) []*kir.Node {
	var nodes []*kir.Node
	for _, v := range values {
		for i := range v.Len() {
			nodes = append(nodes, n.element(v, n.nth(v.Shape, i)))
		}
	}
	return nodes
}

// hold undoes elements.
func (n *nest) hold(values []*ir.Value, nodes []*kir.Node) {
	for _, v := range values {
		n.scalars[v], nodes = nodes[:v.Len()], nodes[v.Len():]
	}
}

// call applies a region to the elements of its parameters.
func (n *nest) call(r *ir.Region, args []*kir.Node) []*kir.Node {
	n.hold(r.Params, args)
	n.run(r, nil)
	return n.elements(r.Results...)
}

// run computes a region's ops, in order, so that a loop is made in the branch that holds it.
func (n *nest) run(r *ir.Region, skip []*ir.Op) {
	defer func(was bool) { n.inLanes = was }(n.inLanes)
	n.inLanes = true
	for _, op := range r.Ops {
		lazy := op.Kind == ir.Constant || op.Kind == ir.Iota || fuse.IsView(op) && op.Results[0].Len() != 1
		if !lazy && !slices.Contains(skip, op) {
			n.scalarize(op)
		}
	}
}

// scalarize computes all elements of op's results.
func (n *nest) scalarize(op *ir.Op) {
	switch op.Kind {
	case ir.While:
		n.loop(op)
	case ir.Case:
		n.hold(op.Results, n.branch(n.scalar(op.Args[0]), op.Regions, 0))
	default:
		if len(op.Results) == 0 {
			panic(unsupported(op, "here"))
		}
		count := op.Results[0].Len()
		nodes := make([]*kir.Node, count*len(op.Results))
		for i := range count {
			for k, x := range n.compute(op, n.nth(op.Results[0].Shape, i)) {
				nodes[k*count+i] = x
			}
		}
		n.hold(op.Results, nodes)
	}
}

// branch picks among the regions from first on.
func (n *nest) branch(selector *kir.Node, regions []*ir.Region, first int) []*kir.Node {
	taken := func() []*kir.Node { return n.call(regions[first], nil) }
	if first == len(regions)-1 {
		return taken()
	}
	others := func() []*kir.Node { return n.branch(selector, regions, first+1) }
	if selector.Type == kir.Bool {
		return n.If(selector, others, taken)
	}
	return n.If(n.Apply(kir.Eq, selector, n.Int(kir.I32, int64(first))), taken, others)
}

func (n *nest) loop(op *ir.Op) {
	cond, body := op.Regions[0], op.Regions[1]
	var carried []int
	var writes []*ir.Op
	targets := map[*ir.Op]*ir.Value{}
	for i, v := range body.Results {
		if !n.IsSink(op, i) {
			carried = append(carried, i)
			continue
		}
		for at := len(writes); v.Op != nil; v = v.Op.Args[0] {
			writes, targets[v.Op] = slices.Insert(writes, at, v.Op), op.Results[i]
		}
	}
	state := n.elements(ir.Pick(op.Args, carried)...)
	if len(carried) == len(op.Args) && !slices.ContainsFunc(cond.Ops, func(inner *ir.Op) bool { return len(inner.Regions) > 0 }) {
		state = n.peel(op, state)
		if n.call(cond, state)[0] == n.Bool(false) {
			n.hold(op.Results, state)
			return
		}
	}
	c := n.While(state,
		func(state []*kir.Node) *kir.Node {
			n.hold(ir.Pick(cond.Params, carried), state)
			n.run(cond, nil)
			return n.scalar(cond.Results[0])
		},
		func(state []*kir.Node) (next []*kir.Node, stores []kir.Store) {
			n.hold(ir.Pick(body.Params, carried), state)
			n.run(body, writes)
			for _, write := range writes {
				for i := range write.Args[1].Len() {
					stores = append(stores, n.update(write, targets[write], n.nth(write.Args[1].Shape, i)))
				}
			}
			return n.elements(ir.Pick(body.Results, carried)...), stores
		})
	if len(c.Stores) > 0 {
		n.Loops = append(n.Loops, c)
	}
	n.hold(ir.Pick(op.Results, carried), c.Results)
}

// peel writes out the trips, while it is known that they happen, of a loop that
// fills a small array. Then each trip's index is a constant, and picks a register.
func (n *nest) peel(op *ir.Op, state []*kir.Node) []*kir.Node {
	const mostNodes = 3000
	cond, body, trips := op.Regions[0], op.Regions[1], 0
	for _, inner := range body.Ops {
		if inner.Kind == ir.DynamicUpdateSlice {
			trips = max(trips, inner.Results[0].Len())
		}
	}
	for limit := len(n.Nodes) + mostNodes; trips > 0 && len(n.Nodes) < limit && n.call(cond, state)[0] == n.Bool(true); trips-- {
		state = n.call(body, state)
	}
	return state
}

// unrolled is a nest with no loops of its own, which stores the root's elements one by one.
func (n *nest) unrolled() {
	n.scalarize(n.root)
	for _, v := range n.root.Results {
		if n.Stored(v) {
			for i, x := range n.scalars[v] {
				n.store(v, n.At(i), x)
			}
		}
	}
}

// lanes is the nest of a ParallelFor.
func (n *nest) lanes() {
	op, body := n.root, n.root.Regions[0]
	n.Vars = []*kir.Atom{n.Var(op.Lanes())}
	lane := n.Of(n.Vars[0])
	n.hold(body.Params[:1], []*kir.Node{n.Value(kir.I32, lane)})
	var length *ir.Value
	for i, x := range op.Args {
		n.slices[body.Params[i+1]] = laneSlice{x, lane}
		if x.Is(ir.Extent) && fuse.IsView(x.Op) && x.Op.Axis() == 0 {
			length = x.Op.Args[1]
			n.limit(lane, length)
		}
	}
	compute := func() []*kir.Node {
		n.run(body, nil)
		return n.elements(body.Results...)
	}
	if length != nil && lane.IsConst() { // the one lane has no loop to stop it
		n.hold(body.Results, n.If(n.Apply(kir.Lt, n.Int(kir.I32, 0), n.scalar(length)), compute, func() []*kir.Node { return n.zeros(body.Results) }))
	} else {
		n.hold(body.Results, compute())
	}
	for k, v := range op.Results {
		if n.Stored(v) {
			elements := n.scalars[body.Results[k]]
			for i, x := range elements {
				n.store(v, n.Affine(lane, len(elements), i), x)
			}
			n.noteExtents(v, []*kir.Index{lane})
		}
	}
}

func (n *nest) zeros(values []*ir.Value) []*kir.Node {
	var nodes []*kir.Node
	for _, v := range values {
		nodes = append(nodes, ir.Repeat(n.identity(ir.Add, v.DType), v.Len())...)
	}
	return nodes
}
