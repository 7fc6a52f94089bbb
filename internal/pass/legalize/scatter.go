package legalize

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/ir"
)

// copiesFor is the number of private copies of a Scatter's target. Updates that may hit the same element must be
// made in order, by one thread, so only copies let threads share them. It depends on shapes alone, as it decides the rounding.
func copiesFor(op *ir.Op) int {
	spec, target, updates := op.Attr.(ir.ScatterSpec), op.Args[0], op.Args[len(op.Args)-1]
	_, isMonoid := op.Regions[0].Monoid()
	listsFirst := spec.VectorAxis > 0 && !slices.Contains(spec.WindowAxes, 0) && updates.Rank() > 0
	if !isMonoid || !listsFirst || spec.Unique || len(spec.OperandBatchAxes) > 0 || isHalf(target) || isEmpty(target) ||
		updates.Len() < tuning.MinPrivatisedUpdates || op.Args[1].Is(ir.Extent) || target.Rank() == array.MaxRank {
		return 1
	}
	copies := tuning.MaxScatterCopies
	for copies > 1 && (copies*tuning.UpdatesPerElement > updates.Len()/target.Len() || copies > updates.Shape[0]) {
		copies /= 2
	}
	return copies
}

func (l *lowering) scatter(op *ir.Op, args []*ir.Value) []*ir.Value {
	copies := copiesFor(op)
	if copies == 1 {
		return l.Copy(op, args)
	}
	target, indices, updates, spec := args[0], args[1], args[2], op.Attr.(ir.ScatterSpec)
	monoid, _ := op.Regions[0].Monoid()
	count := updates.Shape[0]
	dealt := count - count%copies
	deal := func(x *ir.Value) *ir.Value {
		return l.Reshape(l.SliceAxis(x, 0, 0, dealt), slices.Concat([]int{copies, dealt / copies}, x.Shape[1:])...)
	}
	later := func(axes []int) []int {
		moved := make([]int, len(axes))
		for i, axis := range axes {
			moved[i] = axis + 1
		}
		return moved
	}
	batched := ir.ScatterSpec{Indexing: ir.Indexing{
		WindowAxes: later(spec.WindowAxes), CollapsedAxes: later(spec.CollapsedAxes), IndexedAxes: later(spec.IndexedAxes),
		OperandBatchAxes: []int{0}, IndexBatchAxes: []int{0}, VectorAxis: spec.VectorAxis + 1,
	}}
	neutral := l.neutral(monoid, target)
	empty := l.Splat(neutral, slices.Concat([]int{copies}, target.Shape))
	parts := l.Emit(ir.Scatter, batched, []*ir.Value{empty, deal(indices), deal(updates)}, l.Combiner(monoid, target.DType))[0]
	total := l.Apply(monoid, target, l.fold(monoid, parts, neutral, []int{0}))
	if dealt == count {
		return []*ir.Value{total}
	}
	return l.Copy(op, []*ir.Value{total, l.SliceAxis(indices, 0, dealt, count), l.SliceAxis(updates, 0, dealt, count)})
}
