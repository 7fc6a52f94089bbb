package legalize

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

// A sum over the coordinates of all pairs of points has too short an axis for
// lanes. They run along one list of points instead, which had better be stored coordinate by coordinate.
const (
	mostCoordinates = 32
	leastPoints     = 8
	leastRepeats    = 16
)

// transposePoints rewrites the Broadcasts of such lists as Broadcasts of their
// Transposes, which the back end then stores. It comes after opt, which would undo it.
func transposePoints(f *ir.Func) *ir.Func {
	lists, seen := map[*ir.Op]bool{}, map[*ir.Op]bool{}
	var search func(v *ir.Value)
	search = func(v *ir.Value) {
		if v.Op == nil || seen[v.Op] {
			return
		}
		seen[v.Op] = true
		if v.Op.Kind.Elementwise() {
			for _, arg := range v.Op.Args {
				search(arg)
			}
		} else if v.Is(ir.Broadcast) {
			x, axes := v.Op.Args[0], v.Op.Attr.(ir.BroadcastSpec).Axes
			if x.Rank() >= 2 && v.Len() >= leastRepeats*x.Len() && slices.Equal(axes[x.Rank()-2:], []int{v.Rank() - 2, v.Rank() - 1}) {
				lists[v.Op] = true
			}
		}
	}
	for op := range f.Body.All() {
		if op.Kind != ir.Reduce {
			continue
		}
		x, last := op.Args[0], op.Args[0].Rank()-1
		if last >= 2 && slices.Equal(op.Axes(), []int{last}) && x.Shape[last] <= mostCoordinates && x.Shape[last-1] >= leastPoints {
			search(x)
		}
	}
	if len(lists) == 0 {
		return f
	}
	return ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		if !lists[op] {
			return r.Copy(op, args)
		}
		spec, last := op.Attr.(ir.BroadcastSpec), args[0].Rank()-1
		perm := append(ir.Axes(last-1), last, last-1)
		return []*ir.Value{r.Broadcast(r.Transpose(args[0], perm...), spec.Shape, ir.Pick(spec.Axes, perm))}
	})
}
