package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// lowering batches the body of one map. The Rewriter holds its invariant values.
type lowering struct {
	*ir.Rewriter
	*level
	analysis
	chains

	frame   *frame
	vals    map[*ir.Value]*val // the stacked values
	fetched map[fetch]*ir.Value

	summed  map[*ir.Value]bool // the stacked values that are held as totals
	sumType array.DType        // of the totals of floats
}

func (p *level) lowering(r *ir.Rewriter, f *frame, body *ir.Region, a analysis) *lowering {
	return &lowering{
		Rewriter: r, level: p, analysis: a, chains: findChains(body),
		frame: f, vals: map[*ir.Value]*val{}, fetched: map[fetch]*ir.Value{},
	}
}

func (l *lowering) get(old *ir.Value) *val {
	if v := l.vals[old]; v != nil {
		return v
	}
	return invariant(l.Lookup(old))
}

func (l *lowering) set(old []*ir.Value, values []*val) {
	for i, v := range values {
		if l.hasRows(old[i]) {
			l.vals[old[i]] = l.buffer(v, true)
		} else {
			l.Bind(old[i:i+1], []*ir.Value{v.data})
		}
	}
}

// region batches r into the current region, for the current frame.
func (l *lowering) region(r *ir.Region, params []*val) []*val {
	l.set(r.Params, params)
	outer := l.Pos
	for _, op := range r.Ops {
		if !l.batched[op] {
			l.Visit(op)
			continue
		}
		l.Pos = op.Pos
		l.set(op.Results, l.ruleFor(op)(l, op, ir.Each(op.Args, l.get)))
	}
	l.Pos = outer
	return ir.Each(r.Results, l.get)
}

// apply batches another function's body. All its results are stacked.
func (l *lowering) apply(f *ir.Func, args []*val) []*val {
	var stacked []*ir.Value
	for i, arg := range args {
		if arg.stacked() {
			stacked = append(stacked, f.Body.Params[i])
		}
	}
	callee := l.lowering(ir.NewRewriter(l.Builder, f, l.rewrite), l.frame, f.Body, analyse(f.Body, stacked, nil))
	return ir.Each(callee.region(f.Body, args), func(v *val) *val { return l.buffer(v, false) })
}

// stackedCaptures lists the stacked values that op's regions use.
func (l *lowering) stackedCaptures(op *ir.Op) []*ir.Value {
	return slices.DeleteFunc(op.Captures(), func(v *ir.Value) bool { return l.vals[v] == nil })
}

func (l *lowering) copyRegions(op *ir.Op) []*ir.Region { return ir.Each(op.Regions, l.CopyRegion) }

// stackedType is t with a row for each lane.
func (l *lowering) stackedType(t array.Type) array.Type {
	return array.Of(t.DType, prepend(l.frame.size, t.Shape)...)
}

// blank returns a buffer for a result like old.
func (l *lowering) blank(old *ir.Value) *val {
	return l.local(l.live(l.Full(l.stackedType(old.Type), 0)))
}

func zeros(b *ir.Builder, types []array.Type) []*ir.Value {
	return ir.Each(types, func(t array.Type) *ir.Value { return b.Full(t, 0) })
}

func dataOf(values []*val) []*ir.Value {
	return ir.Each(values, func(v *val) *ir.Value { return v.data })
}

func prepend[T any](first T, rest []T) []T { return append([]T{first}, rest...) }
