package live

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// mostShapeElements is the size of the largest value that counts as part of the arithmetic on lengths.
const mostShapeElements = 64

// reorder moves ops within their regions. Lengths are computed as early as they can be, since they limit only what comes after them.
// An Unpad moves up to its operand and a Repad down to its first use, so that each meets the padded array in the cache.
func reorder(f *ir.Func) {
	early := map[*ir.Op]bool{}
	var mark func(values []*ir.Value)
	mark = func(values []*ir.Value) {
		for _, v := range values {
			if op := v.Op; op != nil && !early[op] && isShapeArithmetic(op) {
				early[op] = true
				mark(op.Args)
			}
		}
	}
	regions := []*ir.Region{f.Body}
	for op := range f.Body.All() {
		switch op.Kind {
		case ir.Unpad:
			early[op] = true
			mark(op.Args[1:])
		case ir.Extent, ir.Compact:
			mark(op.Args[1:2])
		case ir.While, ir.Case:
			regions = append(regions, op.Regions...)
		}
	}
	for _, r := range regions {
		hoist(r, early)
		sinkRepads(r)
	}
}

func isShapeArithmetic(op *ir.Op) bool {
	isLarge := func(v *ir.Value) bool { return v.Len() > mostShapeElements }
	return !op.Kind.Has(ir.Control) && op.Speculable() && !slices.ContainsFunc(op.Results, isLarge)
}

// hoist puts each early op right after the last other op that it depends on.
func hoist(r *ir.Region, early map[*ir.Op]bool) {
	place := map[*ir.Op]int{}
	for i, op := range r.Ops {
		if !early[op] {
			place[op] = i + 1
			continue
		}
		for _, v := range op.Inputs() {
			place[op] = max(place[op], place[v.Op])
		}
	}
	slices.SortStableFunc(r.Ops, func(p, q *ir.Op) int { return cmp.Compare(place[p], place[q]) })
}

func sinkRepads(r *ir.Region) {
	var ops []*ir.Op
	waiting := map[*ir.Op]bool{}
	var release func(values []*ir.Value)
	release = func(values []*ir.Value) {
		for _, v := range values {
			if waiting[v.Op] {
				delete(waiting, v.Op)
				release(v.Op.Args)
				ops = append(ops, v.Op)
			}
		}
	}
	for _, op := range r.Ops {
		if op.Kind == ir.Repad {
			waiting[op] = true
			continue
		}
		release(op.Inputs())
		ops = append(ops, op)
	}
	release(r.Results)
	r.Ops = ops
}
