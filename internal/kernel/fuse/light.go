package fuse

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/elementwise"
)

// Bounds on a loop or branch that becomes one kernel, with a register or a spill slot for each element.
const (
	lightElements = 64   // in one value
	lightState    = 160  // in all that a loop carries
	lightCost     = 4000 // instructions, written out
	// kernelOverhead is what an op costs as a kernel of its own: the call, and
	// loads that wait for the last kernel's stores.
	kernelOverhead = 50
)

// Light reports whether a While, Case or ParallelFor can be one kernel with a SIMD lane for each example.
func Light(op *ir.Op) bool {
	var w weigher
	// Each element of a lane's results is a strided store, which only a loop can make up for.
	const mostWithoutLoop = 16
	if !op.Contains(ir.While) && slices.ContainsFunc(op.Regions[0].Results, func(v *ir.Value) bool { return v.Len() > mostWithoutLoop }) {
		return false
	}
	return w.control(op) && w.unrolled <= lightCost
}

// lightAlone is Light for a While or Case outside any map, where it gives up SIMD to save calls.
// It also returns which of a While's values are only written, and may be of any size.
func lightAlone(op *ir.Op, uses []int32) (light bool, sinks []bool) {
	w := weigher{exempt: map[*ir.Value]bool{}}
	if op.Kind == ir.While {
		sinks = make([]bool, len(op.Args))
		for i := range sinks {
			sinks[i] = w.markSink(op, i, uses)
		}
	}
	return w.control(op) && w.unrolled <= min(lightCost, w.separate) && !w.indexesRegisters(op), sinks
}

type weigher struct {
	unrolled, separate int // the costs as one scalar kernel, and as many vector kernels
	exempt             map[*ir.Value]bool
}

// markSink reports whether a loop only writes small slices to its value i.
func (w *weigher) markSink(op *ir.Op, i int, uses []int32) bool {
	cond, body := op.Regions[0], op.Regions[1]
	chain := []*ir.Value{op.Results[i]}
	v := body.Results[i]
	for ; v.Is(ir.DynamicUpdateSlice) && uses[v.ID] == 1 && v.Op.Args[1].Len() <= lightElements; v = v.Op.Args[0] {
		chain = append(chain, v)
	}
	if v != body.Params[i] || uses[v.ID] != 1 || uses[cond.Params[i].ID] != 0 || v.Len() <= UnrolledElements {
		return false
	}
	for _, link := range append(chain, v) {
		w.exempt[link] = true
	}
	return true
}

func (w *weigher) small(values []*ir.Value) bool {
	return !slices.ContainsFunc(values, func(v *ir.Value) bool { return v.Len() > lightElements && !w.exempt[v] })
}

func (w *weigher) control(op *ir.Op) bool {
	for _, r := range op.Regions {
		state := 0
		for _, v := range r.Results {
			if !w.exempt[v] {
				state += v.Len()
			}
		}
		if state > lightState || !w.small(r.Results) || slices.ContainsFunc(r.Ops, func(inner *ir.Op) bool { return !w.op(inner) }) {
			return false
		}
	}
	return true
}

func (w *weigher) op(op *ir.Op) bool {
	if op.Kind == ir.Constant || op.Kind == ir.Iota || IsView(op) && op.Kind != ir.Extent {
		return true
	}
	if len(op.Results) == 0 || op.HasWords() || !w.small(op.Results) || w.unrolled > lightCost {
		return false
	}
	elements, each := op.Results[0].Len(), 1
	switch {
	case op.Kind == ir.While || op.Kind == ir.Case:
		w.separate += kernelOverhead
		return w.control(op)
	case IsPointwise(op):
		each = elementwise.Cost(op.Kind, op.Args[len(op.Args)-1].DType)
	case op.Kind.Has(ir.Reduction):
		each = Terms(op)
		if len(op.Regions) > 0 {
			var combiner weigher
			if !combiner.control(op) {
				return false
			}
			each *= max(combiner.unrolled, 1)
		}
	case op.Kind == ir.DynamicUpdateSlice:
		elements, each = min(elements, lightElements), 2*op.Args[1].Len()
		if w.exempt[op.Results[0]] {
			elements = 1
		}
	case op.Kind != ir.Pad && op.Kind != ir.Concat && op.Kind != ir.Cumulative:
		return false
	}
	w.unrolled += elements * min(each, lightCost+1)
	w.separate += kernelOverhead + (elements+7)/8*each
	return true
}
