package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func (l *lowering) branch(op *ir.Op, args []*val) []*val {
	switch {
	case !l.divergent(op):
		return l.uniformBranch(op, args[0].data)
	case l.staysMap(op):
		return l.inLanes(op)
	}
	selector := l.rows(args[0])
	results, carried := l.destinations(op), l.carriedTotals(op)
	for i, result := range op.Results {
		if l.summed[result] {
			results[i] = l.startOf(result, carried[i])
		} else if results[i] == nil {
			results[i] = l.blank(result)
		}
	}
	for k, branch := range op.Regions {
		if len(branch.Ops) > 0 || !slices.Equal(branch.Results, ir.Each(op.Results, l.base)) {
			results = l.where(l.takes(selector, k, len(op.Regions)), results, func() []*val { return l.addingSide(op, branch, carried, results) })
		}
	}
	return results
}

// base is the stacked outer value that a Case's result is written over, or nil.
func (l *lowering) base(result *ir.Value) *ir.Value {
	if base := l.previous[result]; l.vals[base] != nil && !l.summed[result] {
		return base
	}
	return nil
}

// destinations returns the buffer for each result of a Case that has a base.
func (l *lowering) destinations(op *ir.Op) []*val {
	return ir.Each(op.Results, func(result *ir.Value) *val {
		if base := l.base(result); base != nil {
			// A version of its own, which updates made before the Case do not descend from.
			buffer := l.buffer(l.vals[base], l.inPlace[result])
			return buffer.updated(buffer.data)
		}
		return nil
	})
}

// side batches one branch, which reads the bases from their destinations. Its
// lanes' rows are intact there, and so no earlier version has to be kept.
func (l *lowering) side(op *ir.Op, branch *ir.Region, destinations []*val) []*val {
	for i, result := range op.Results {
		if base := l.base(result); base != nil {
			defer func(outer *val) { l.vals[base] = outer }(l.vals[base])
			l.vals[base] = destinations[i]
		}
	}
	return l.handedTo(op.Results, branch.Results, l.region(branch, nil))
}

// takes reports, for each lane, whether it takes branch k of n.
func (l *lowering) takes(selector *ir.Value, k, n int) *ir.Value {
	switch {
	case selector.DType == array.Bool && k == 0:
		return l.Apply(ir.Not, selector)
	case selector.DType == array.Bool:
		return selector
	case k < n-1:
		return l.Compare(ir.EQ, selector, l.Full(selector.Type, float64(k)))
	}
	return l.Apply(ir.Or, l.Compare(ir.LT, selector, l.Full(selector.Type, 0)), l.Compare(ir.GE, selector, l.Full(selector.Type, float64(k))))
}

// where runs body for the lanes in which pred holds, if there are any, and stores its results over targets.
func (l *lowering) where(pred *ir.Value, targets []*val, body func() []*val) []*val {
	chosen := l.choose(pred)
	return updated(targets, l.If(l.notEmpty(chosen),
		func() []*ir.Value {
			defer l.enter(chosen)()
			return l.storeAll(targets, body())
		},
		func() []*ir.Value { return dataOf(targets) }))
}

func (l *lowering) uniformBranch(op *ir.Op, selector *ir.Value) []*val {
	results := l.destinations(op)
	targets := slices.Clone(results)
	for i, result := range op.Results {
		switch {
		case targets[i] != nil:
		case l.hasRows(result):
			targets[i] = l.bare(nil) // wholly replaced, so only its frame matters
		default:
			targets[i] = invariant(nil)
		}
	}
	branches := ir.Each(op.Regions, func(branch *ir.Region) *ir.Region {
		return l.Region(nil, func([]*ir.Value) []*ir.Value { return l.storeAll(targets, l.side(op, branch, results)) })
	})
	return updated(targets, l.Emit(ir.Case, nil, []*ir.Value{selector}, branches...))
}
