package ir

import "slices"

// Accumulates follows v, a parameter or capture of r, through the ops that add to it, in branches and loops too.
// It returns the index of the result that is v plus other terms. If r uses v or a partial sum in any other way,
// it returns -1. It does not enter called functions.
func (r *Region) Accumulates(v *Value) int {
	spent := map[*Value]bool{}
	isSpent := func(x *Value) bool { return spent[x] }
	for _, op := range r.Ops {
		inputs := op.Inputs()
		if slices.ContainsFunc(inputs, isSpent) {
			return -1
		}
		if slices.Contains(inputs, v) {
			i := op.Accumulates(v)
			if i < 0 {
				return -1
			}
			spent[v], v = true, op.Results[i]
		}
	}
	if slices.ContainsFunc(r.Results, isSpent) {
		return -1
	}
	return onlyIndex(r.Results, v)
}

// Accumulates is Region.Accumulates for one of op's inputs.
func (op *Op) Accumulates(v *Value) int {
	i := onlyIndex(op.Inputs(), v)
	switch {
	case i < 0:
	case op.Kind == Add, i == 0 && (op.Kind == Sub || op.Kind == Reshape || op.Kind == Scatter && op.Adds()):
		return 0
	case op.Kind == While && i < len(op.Args):
		cond, body := op.Regions[0], op.Regions[1]
		if !cond.Uses(cond.Params[i]) && body.Accumulates(body.Params[i]) == i {
			return i
		}
	case op.Kind == Case && i > 0:
		result := op.Regions[0].Accumulates(v)
		if !slices.ContainsFunc(op.Regions[1:], func(r *Region) bool { return r.Accumulates(v) != result }) {
			return result
		}
	}
	return -1
}

// Adds reports whether op has one region, which is the combiner of a sum.
func (op *Op) Adds() bool {
	if len(op.Regions) != 1 {
		return false
	}
	monoid, ok := op.Regions[0].Monoid()
	return ok && monoid == Add
}

// Inputs lists op's operands and then its captures.
func (op *Op) Inputs() []*Value {
	if len(op.Regions) == 0 {
		return op.Args
	}
	return slices.Concat(op.Args, op.Captures())
}

// Uses reports whether r returns v or has an op that takes it, at any depth.
func (r *Region) Uses(v *Value) bool {
	return slices.Contains(r.Results, v) || slices.ContainsFunc(r.Ops, func(op *Op) bool {
		return slices.Contains(op.Args, v) || slices.ContainsFunc(op.Regions, func(inner *Region) bool { return inner.Uses(v) })
	})
}

// onlyIndex returns the position of v, or -1 unless it occurs exactly once.
func onlyIndex(values []*Value, v *Value) int {
	i := slices.Index(values, v)
	if slices.Contains(values[i+1:], v) {
		return -1
	}
	return i
}
