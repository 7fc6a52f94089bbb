package offload

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// A device that waits in a collective for one that never comes cannot be recalled, and XLA ends the
// process over it. So replicas compare their decisions before a loop's trip or a branch that holds one.

// meetings lists those loops and branches.
func meetings(f *ir.Func) (meets []*ir.Op) {
	for op := range f.Body.All() {
		if op.Kind != ir.Replicate {
			continue
		}
		for inner := range op.Regions[0].All() {
			if (inner.Kind == ir.Case || inner.Kind == ir.While && !isCounted(inner)) && inner.Contains(ir.Collective) {
				meets = append(meets, inner)
			}
		}
	}
	return meets
}

// partners returns the groups within which the collectives in op make replicas wait for each other.
func partners(op *ir.Op) (groups [][]int) {
	for _, r := range op.Regions {
		for inner := range r.All() {
			spec, ok := inner.Attr.(ir.CollectiveSpec)
			if !ok {
				continue
			}
			if spec.Pattern == ir.Permute || groups != nil && !slices.EqualFunc(groups, spec.Groups, slices.Equal) {
				return ir.OneGroup(spec.Replicas())
			}
			groups = spec.Groups
		}
	}
	return groups
}

// agree returns the least of the partners' decisions, which ends a loop if any of them would. To differ is a failure.
func (t *threader) agree(b *ir.Builder, op *ir.Op, decision *ir.Value) *ir.Value {
	mine := b.Convert(decision, array.Int32)
	if last := len(op.Regions) - 1; decision.DType != array.Bool { // All that are out of range pick the last branch.
		mine = b.Convert(b.Apply(ir.Min, b.Op(ir.Bitcast, ir.ElementType(array.Uint32), mine), b.Scalar(array.Uint32, float64(last))), array.Int32)
	}
	both := b.Concat(0, b.Reshape(mine, 1), b.Reshape(b.Apply(ir.Neg, mine), 1))
	both = b.Op(ir.Collective, ir.CollectiveSpec{Pattern: ir.AllReduce, Monoid: ir.Min, Groups: partners(op)}, both)
	least, most := b.Row(both, 0), b.Apply(ir.Neg, b.Row(both, 1))
	first := b.Apply(ir.And, t.sound(b), b.Compare(ir.NE, least, most))
	t.code = b.Apply(ir.Select, first, b.Full(Code, float64(-1-slices.Index(t.meets, op))), t.code)
	return b.Convert(least, decision.DType)
}

// replicate gives each replica a seed of its own, and goes on with the effects of the first one that failed
// a check. Only if there is none is a disagreement the failure, since a failed check can lead to one.
func (t *threader) replicate(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	old, n := op.Regions[0], op.Attr.(ir.ReplicateSpec).Replicas()
	if t.seeded {
		args = append(slices.Clip(args), t.draw(r.Builder, array.Of(Seed.DType, n, Seed.Len())))
	}
	before := t.effects
	r.Open()
	params := r.Params(ir.Types(old.Params))
	if t.seeded {
		t.seed = r.Param(Seed)
	}
	results := r.Inline(old, params)
	after := t.effects
	t.effects = before
	if after.code == before.code {
		return r.Emit(ir.Replicate, op.Attr, args, r.Close(results...))
	}
	rows := r.Emit(ir.Replicate, op.Attr, args, r.Close(slices.Concat(results, []*ir.Value{after.code}, after.shown)...))
	codes := rows[len(results)]
	position, none := r.Iota(codes.Type, 0), r.Full(codes.Type, 0)
	rank := r.Apply(ir.Select, r.Compare(ir.GT, codes, none), position,
		r.Apply(ir.Add, position, r.Apply(ir.Select, r.Compare(ir.LT, codes, none), r.Full(codes.Type, float64(n)), r.Full(codes.Type, float64(2*n)))))
	first := r.Apply(ir.Rem, r.Reduce(ir.Min, rank, 0), r.Scalar(array.Int32, float64(n)))
	t.code, t.shown = r.RowAt(codes, first), nil
	for _, stacked := range rows[len(results)+1:] {
		t.shown = append(t.shown, r.RowAt(stacked, first))
	}
	return rows[:len(results)]
}
