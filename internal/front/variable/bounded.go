package variable

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// PlanBounded is PlanInPlace for a driver that knows nothing of shapes and whose log cannot
// grow. It takes only slots whose updates are small, and outside loops. Before each comes a host
// call whose operands are the old elements, their flat Int32 positions, and indices that it must
// pass on as its results. saves gives the slot of each such call. Slots that copied marks are left alone.
func PlanBounded(f *ir.Func, slots []Slot, copied []bool) (_ *ir.Func, _ []ir.Alias, saves map[*ir.Host]int) {
	const leastRatio = 8 // of a slot to what is written; below it a copy of the whole is no dearer
	suits := func(l *lineage, param *ir.Value) bool {
		return !copied[param.Index-len(f.Body.Params)+len(slots)] &&
			param.Len() <= math.MaxInt32 && l.written(f.Body, param) <= param.Len()/leastRatio
	}
	saves = map[*ir.Host]int{}
	logged, aliases := planInPlace(f, slots, suits, func(b *ir.Builder, op *ir.Op, args []*ir.Value, slot int) {
		old, indices, _ := overwritten(b, op, args, args[0])
		positions, _, _ := overwritten(b, op, args, b.Reshape(b.Iota(array.Of(array.Int32, args[0].Len()), 0), args[0].Shape...))
		host := &ir.Host{Role: ir.RoleUndo, Name: "save", Results: ir.Types(indices)}
		saves[host] = slot
		copy(indices, b.Emit(ir.HostCall, host, slices.Concat([]*ir.Value{old, positions}, indices)))
	})
	return logged, aliases, saves
}

// written bounds the number of param's elements that a region writes. A loop may write them all.
func (l *lineage) written(r *ir.Region, param *ir.Value) (count int) {
	for _, op := range r.Ops {
		switch {
		case isUpdate(op) && l.source[op.Results[0].ID] == param && op.Kind == ir.Scatter:
			count += op.Args[2].Len()
		case isUpdate(op) && l.source[op.Results[0].ID] == param:
			count += op.Args[1].Len()
		}
		for _, inner := range op.Regions {
			within := l.written(inner, param)
			if within > 0 && op.Kind == ir.While {
				return param.Len()
			}
			count += within
		}
	}
	return count
}
