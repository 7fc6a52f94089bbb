package batch

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// analysis finds the stacked values of a region.
//
// The sets only grow, so visiting the region until they stop growing ends, at
// the fixed point over loop state. A loop's parameter and its result are judged
// apart: a counter is the same in all the lanes that are still in a divergent
// loop, although they leave with different counts.
type analysis struct {
	stacked  map[*ir.Value]bool
	batched  map[*ir.Op]bool // reads a stacked value or has effects, at any depth
	used     map[*ir.Value]bool
	diverges bool // the region holds a divergent loop or branch

	shared func(*ir.Op) bool // accepts the host calls that give all lanes the same; may be nil
	depth  int               // of maps within the region, around the op being visited
}

func analyse(r *ir.Region, stacked []*ir.Value, shared func(*ir.Op) bool) analysis {
	a := analysis{shared: shared, stacked: map[*ir.Value]bool{}, batched: map[*ir.Op]bool{}, used: map[*ir.Value]bool{}}
	a.stack(stacked...)
	for known := -1; known != len(a.stacked); {
		known = len(a.stacked)
		a.visit(r)
	}
	return a
}

func (a *analysis) stack(values ...*ir.Value) {
	for _, v := range values {
		a.stacked[v] = true
	}
}

// read notes a use of values, and reports whether any is stacked.
func (a *analysis) read(values []*ir.Value) (stacked bool) {
	for _, v := range values {
		a.used[v] = true
		stacked = stacked || a.stacked[v]
	}
	return stacked
}

// visit reports whether r reads a stacked value or has effects.
func (a *analysis) visit(r *ir.Region) (batched bool) {
	for _, op := range r.Ops {
		if a.visitOp(op) {
			a.batched[op], batched = true, true
		}
	}
	return a.read(r.Results) || batched
}

func (a *analysis) visitOp(op *ir.Op) (batched bool) {
	batched = a.read(op.Args) || len(op.Results) == 1 && a.stacked[op.Results[0]] // It may be given as stacked.
	switch op.Kind {
	case ir.HostCall:
		isConstant := op.HasRole(ir.RoleStep) && len(op.Args) == 0
		batched = batched || !isConstant && (a.shared == nil || !a.shared(op))
	case ir.Call:
		batched = batched || op.HasEffects() || op.CrossesLanes()
	case ir.AcrossLanes:
		if a.depth == 0 { // It needs the frame, but its results are invariant.
			a.read(op.Captures())
			return true
		}
	case ir.ParallelFor:
		a.depth++
		defer func() { a.depth-- }()
	}
	for _, r := range op.Regions {
		batched = a.visit(r) || batched
	}
	if !batched {
		return false
	}
	a.diverges = a.diverges || a.divergent(op)
	switch op.Kind {
	case ir.While:
		a.visitLoop(op)
	case ir.Case:
		for i, result := range op.Results {
			if a.divergent(op) || slices.ContainsFunc(op.Regions, func(r *ir.Region) bool { return a.stacked[r.Results[i]] }) {
				a.stack(result)
			}
		}
	case ir.ParallelFor:
		a.stack(op.Regions[0].Params...)
		a.stack(op.Results...)
	case ir.Replicate:
		for i, x := range op.Args {
			if a.stacked[x] {
				a.stack(op.Regions[0].Params[i+1])
			}
		}
		a.stack(op.Results...)
	default:
		a.stack(op.Results...)
	}
	return true
}

func (a *analysis) visitLoop(op *ir.Op) {
	cond, body := op.Regions[0], op.Regions[1]
	for i, initial := range op.Args {
		if a.stacked[initial] || a.stacked[body.Params[i]] || a.stacked[body.Results[i]] {
			a.stack(cond.Params[i], body.Params[i], op.Results[i])
		}
		if a.divergent(op) && !passesThrough(op, i) {
			a.stack(op.Results[i])
		}
	}
}

// divergent reports whether op is a loop or branch with a stacked predicate.
func (a *analysis) divergent(op *ir.Op) bool {
	return op.Kind == ir.While && a.stacked[op.Regions[0].Results[0]] || op.Kind == ir.Case && a.stacked[op.Args[0]]
}

// passesThrough reports whether a loop never changes its state i.
func passesThrough(loop *ir.Op, i int) bool {
	body := loop.Regions[1]
	return body.Results[i] == body.Params[i]
}
