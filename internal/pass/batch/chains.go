package batch

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// chains finds the updates that may be made where a buffer lies, among the rows
// of lanes that have left, with no gathering of it: those that lead, through
// partial writes, reshapes, loops and branches alone, from a loop's parameter to its
// next value, or from a value outside a branch to the branch's result.
type chains struct {
	// previous is the version of a buffer that a value is an update of. No two
	// results of a Case have the same one.
	previous map[*ir.Value]*ir.Value
	inPlace  map[*ir.Value]bool
	owner    map[*ir.Value]*ir.Region // of the values that have a previous version
}

func findChains(r *ir.Region) chains {
	c := chains{map[*ir.Value]*ir.Value{}, map[*ir.Value]bool{}, map[*ir.Value]*ir.Region{}}
	c.visit(r)
	return c
}

func (c chains) visit(r *ir.Region) {
	for _, op := range r.Ops {
		for _, inner := range op.Regions {
			c.visit(inner)
		}
		for i, result := range op.Results {
			if previous := c.link(op, i); previous != nil {
				c.previous[result], c.owner[result] = previous, r
			}
		}
	}
}

// link returns the previous version of op's result i, or nil, and marks the chains within op that lead to it.
func (c chains) link(op *ir.Op, i int) *ir.Value {
	switch op.Kind {
	case ir.DynamicUpdateSlice, ir.Scatter, ir.Reshape:
		return op.Args[i]
	case ir.While:
		if body := op.Regions[1]; c.mark(body, i, body.Params[i]) {
			return op.Args[i]
		}
	case ir.Case:
		base := c.base(op, i)
		for _, branch := range op.Regions {
			c.mark(branch, i, base)
		}
		return base
	}
	return nil
}

// base picks the outer value that a Case's result i is written over: one that a
// branch updates, or else one that a branch returns.
func (c chains) base(op *ir.Op, i int) (base *ir.Value) {
	for _, branch := range op.Regions {
		first := c.first(branch, i)
		taken := slices.ContainsFunc(op.Results[:i], func(v *ir.Value) bool { return c.previous[v] == first })
		if !taken && first.Equal(op.Results[i].Type) && !slices.Contains(branch.Ops, first.Op) && (base == nil || first != branch.Results[i]) {
			base = first
		}
	}
	return base
}

// first follows r's result i back through the updates that r makes.
func (c chains) first(r *ir.Region, i int) *ir.Value {
	v := r.Results[i]
	for c.owner[v] == r {
		v = c.previous[v]
	}
	return v
}

// mark reports whether r's result i is an update of start, and if so has it made in place.
func (c chains) mark(r *ir.Region, i int, start *ir.Value) bool {
	if c.first(r, i) != start {
		return false
	}
	for v := r.Results[i]; v != start; v = c.previous[v] {
		c.inPlace[v] = true
	}
	return true
}
