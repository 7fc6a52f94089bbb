package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// A summed value becomes its total over the lanes of the frame that computes it. The lowering holds that as it
// holds an invariant value. Floats are added up in the widest type among them, and in 32 bits at least.

func (l *lowering) holdTotals(summed map[*ir.Value]bool) {
	l.summed, l.sumType = summed, array.Float32
	for v := range l.summed {
		if v.DType == array.Float64 {
			l.sumType = v.DType
		}
	}
}

func (l *lowering) isSummed(v *ir.Value) bool { return l.summed[v] }

// hasRows reports whether v is held with a row for each lane.
func (l *lowering) hasRows(v *ir.Value) bool { return l.stacked[v] && !l.summed[v] }

func (l *lowering) totalType(t array.Type) array.Type {
	if t.DType.Is(array.Float) {
		t.DType = l.sumType
	}
	return t
}

func (l *lowering) widened(x *ir.Value) *ir.Value { return l.Convert(x, l.totalType(x.Type).DType) }

// total gives the sum of a value of the source over the live lanes.
func (l *lowering) total(old *ir.Value) *ir.Value {
	switch v := l.get(old); {
	case l.summed[old]:
		return v.data
	case old.IsZeros():
		return l.Full(l.totalType(old.Type), 0)
	case v.stacked():
		return l.Reduce(ir.Add, l.zeroDead(l.widened(l.rows(v))), 0)
	default:
		x := l.widened(v.data)
		lanes := l.Reduce(ir.Add, l.zeroDead(l.Full(array.Of(array.Int32, l.frame.size), 1)), 0)
		return l.Apply(ir.Mul, x, l.Splat(l.Convert(lanes, x.DType), x.Shape))
	}
}

// handedTo returns values, which old have become, with totals for those whose targets are summed.
func (l *lowering) handedTo(targets, old []*ir.Value, values []*val) []*val {
	for i, target := range targets {
		if l.summed[target] {
			values[i] = invariant(l.total(old[i]))
		}
	}
	return values
}

// sum is the rule for an op with a summed result, other than a loop or a branch.
func (l *lowering) sum(op *ir.Op, args []*val) *val {
	terms, _ := termsOf(op, l.stacked)
	b, operands := compose.On(l.Builder), dataOf(args)
	for i, v := range op.Args {
		if slices.Contains(terms, i) {
			operands[i] = l.total(v)
		} else if args[i].stacked() {
			operands[i] = nil
		} else {
			operands[i] = l.widened(operands[i])
		}
	}
	rows := func(v *val) *ir.Value { return l.widened(l.rows(v)) }
	live := l.dropDead
	if l.frame.full() {
		live = func(indices *ir.Value) *ir.Value { return indices }
	}
	switch {
	case op.Kind == ir.Convert:
		return invariant(operands[0])
	case !slices.Contains(operands, nil):
		return invariant(l.emitLike(op, operands))
	case op.Kind == ir.Scatter:
		indices := live(joinIndices(l.Builder, 0, l.rows(args[1])))
		return invariant(b.SumOfScatters(op.Attr.(ir.ScatterSpec).Indexing, operands[0], indices, rows(args[2])))
	case op.Kind == ir.DynamicUpdateSlice:
		ix, indices := b.Boxes(op.Args[0].Shape, op.Args[1].Shape, l.rowsOf(args[2:]))
		return invariant(b.SumOfScatters(ix, operands[0], live(indices), rows(args[1])))
	default:
		return invariant(b.SumOfProducts(op, l.zeroDead(rows(args[0])), l.zeroDead(rows(args[1]))))
	}
}

// emitLike applies op to operands whose floats may be wider than its own.
func (l *lowering) emitLike(op *ir.Op, operands []*ir.Value) *ir.Value {
	combiners := ir.Each(op.Regions, func(*ir.Region) *ir.Region { return l.Combiner(ir.Add, operands[0].DType) })
	return l.Emit(op.Kind, op.Attr, operands, combiners...)[0]
}

// carriedTotals lists, for each result of a divergent Case, the totals from outside that it adds to.
func (l *lowering) carriedTotals(op *ir.Op) [][]*ir.Value {
	carried := make([][]*ir.Value, len(op.Results))
	for _, v := range op.Captures() {
		if l.summed[v] {
			i := op.Accumulates(v)
			carried[i] = append(carried[i], v)
		}
	}
	return carried
}

// startOf gives a summed result of a divergent Case before any branch has added to it.
func (l *lowering) startOf(result *ir.Value, carried []*ir.Value) *val {
	if len(carried) == 0 {
		return invariant(l.Full(l.totalType(result.Type), 0))
	}
	start := l.Reshape(l.Lookup(carried[0]), result.Shape...)
	for _, v := range carried[1:] {
		start = l.Apply(ir.Add, start, l.Reshape(l.Lookup(v), result.Shape...))
	}
	return invariant(start)
}

// addingSide is side for a divergent Case, whose branches add to its summed results in turn.
func (l *lowering) addingSide(op *ir.Op, branch *ir.Region, carried [][]*ir.Value, soFar []*val) []*val {
	for i, totals := range carried {
		for k, v := range totals {
			start := l.Reshape(soFar[i].data, v.Shape...)
			if k > 0 {
				start = l.Full(start.Type, 0)
			}
			defer l.Bind(totals[k:k+1], l.LookupAll(totals[k:k+1]))
			l.Bind(totals[k:k+1], []*ir.Value{start})
		}
	}
	results := l.side(op, branch, soFar)
	for i, result := range op.Results {
		if l.summed[result] && len(carried[i]) == 0 {
			results[i] = invariant(l.Apply(ir.Add, soFar[i].data, results[i].data))
		}
	}
	return results
}

// mapResults gives the results of a map. A summed one has its total in place of the first row, and no others.
// Its users are rewritten by finishSum.
func (l *lowering) mapResults(op *ir.Op, values []*val) []*ir.Value {
	results := make([]*ir.Value, len(values))
	for i, v := range values {
		if l.summed[op.Regions[0].Results[i]] {
			results[i], l.totals[op.Results[i]] = l.Reshape(v.data, prepend(1, v.data.Shape)...), true
		} else {
			results[i] = l.rows(v)
		}
	}
	return results
}

// finishSum emits a Reduce whose operand has been summed over the lanes already.
func finishSum(b *ir.Builder, op *ir.Op, total, initial *ir.Value) *ir.Value {
	sum := b.Emit(ir.Reduce, op.Attr, []*ir.Value{total, b.Convert(initial, total.DType)}, b.Combiner(ir.Add, total.DType))[0]
	return b.Convert(sum, initial.DType)
}
