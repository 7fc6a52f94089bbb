package fuse

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/counted"
)

// indexesRegisters reports whether a light loop would index an array that it holds in registers, at a place that is known
// only at run time. That takes a select for each place, where memory takes one instruction.
func (w *weigher) indexesRegisters(control *ir.Op) bool {
	ops, mostPlaces := slices.Collect((&ir.Region{Ops: []*ir.Op{control}}).All()), 2
	if slices.ContainsFunc(ops, isShortLoop) { // A small factorisation picks a pivot, and gains from registers in all else.
		mostPlaces = 4
	}
	held, fixed := map[*ir.Value]bool{}, map[*ir.Value]bool{}
	varies := func(v *ir.Value) bool { return !fixed[v] && !v.Is(ir.Constant) }
	for _, op := range ops {
		for _, r := range op.Regions {
			for _, v := range r.Params {
				held[v] = true
			}
		}
		if isShortLoop(op) { // Its trips are written out, each with a constant counter.
			for i, v := range op.Regions[1].Params {
				fixed[v] = counted.Of(op).Step(i) != 0 && !varies(op.Args[i])
			}
		}
		for _, v := range op.Results {
			held[v] = op.Kind != ir.Constant && op.Kind != ir.Iota && (!IsView(op) || held[op.Args[0]])
			fixed[v] = len(op.Regions) == 0 && !slices.ContainsFunc(op.Args, varies)
		}
		window, indices := windowOf(op)
		if slices.ContainsFunc(indices, varies) && held[op.Args[0]] && !w.exempt[op.Args[0]] && op.Args[0].Len() > mostPlaces*window {
			return true
		}
	}
	return false
}

func isShortLoop(op *ir.Op) bool {
	if op.Kind != ir.While {
		return false
	}
	trips := counted.Of(op).Trips()
	return trips != counted.Unknown && trips <= lightElements
}

// windowOf gives the indices at which op reads or writes its first operand, if any, and the elements at each.
func windowOf(op *ir.Op) (elements int, indices []*ir.Value) {
	switch op.Kind {
	case ir.DynamicSlice:
		return op.Results[0].Len(), op.Args[1:]
	case ir.Gather:
		return array.Count(op.Attr.(ir.GatherSpec).Sizes), op.Args[1:]
	case ir.DynamicUpdateSlice:
		return op.Args[1].Len(), op.Args[2:]
	}
	return 0, nil
}
