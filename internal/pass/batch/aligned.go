package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/counted"
)

// The reverse of a divergent loop counts down from each lane's own number of trips. If all lanes started at once,
// they would be at different counts, and each would fetch its own copy of a weight that the count picks.
// So they start in turn and end together, and the count is the same in all that run.

// alignCountdowns does so for the loops of the maps in f whose results are added up, wherever it saves large rows.
func alignCountdowns(f *ir.Func) *ir.Func {
	counters, totalled := map[*ir.Op]int{}, findTotalled(f)
	for op := range f.Body.All() {
		if op.Kind == ir.ParallelFor && slices.ContainsFunc(op.Results, func(v *ir.Value) bool { return totalled[v] }) {
			findCountdowns(op.Regions[0], counters)
		}
	}
	if len(counters) == 0 {
		return f
	}
	return ir.Rewrite(f, func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		if i, found := counters[op]; found {
			return aligned(r, op.Regions[1], args, i)
		}
		return r.Copy(op, args)
	})
}

// findCountdowns notes the position of the counter for each loop of a map's body that is worth aligning.
func findCountdowns(body *ir.Region, counters map[*ir.Op]int) {
	var a *analysis
	var visit func(r *ir.Region)
	visit = func(r *ir.Region) {
		for _, op := range r.Ops {
			if i := countdownOf(op); i >= 0 {
				if a == nil {
					a = new(analyse(body, body.Params, nil))
				}
				if a.countMakesRows(op, i) {
					counters[op] = i
				}
			}
			if op.Kind == ir.While || op.Kind == ir.Case {
				for _, inner := range op.Regions {
					visit(inner)
				}
			}
		}
	}
	visit(body)
}

// countdownOf gives the position of the counter if op is a loop that lowers one by 1 while it is above 0, and whose lanes
// can take their trips at any time. Otherwise it gives -1.
func countdownOf(op *ir.Op) int {
	if op.Kind != ir.While {
		return -1
	}
	test := op.Regions[0].Results[0]
	if !test.Is(ir.Compare) || test.Op.Attr.(ir.Comparison).Direction != ir.GT || !test.Op.Args[1].IsZeros() {
		return -1
	}
	i := slices.Index(op.Regions[0].Params, test.Op.Args[0])
	if i < 0 || counted.Of(op).Step(i) != -1 || op.HasEffects() || op.CrossesLanes() {
		return -1
	}
	return i
}

// countMakesRows reports whether a large value of a loop is stacked only because part i of its state is.
func (a *analysis) countMakesRows(loop *ir.Op, i int) bool {
	body := loop.Regions[1]
	others := slices.DeleteFunc(slices.Concat(body.Params, loop.Captures()), func(v *ir.Value) bool { return !a.stacked[v] || v == body.Params[i] })
	remaining := Stacked(body, others)
	for op := range body.All() {
		if slices.ContainsFunc(op.Results, func(v *ir.Value) bool { return v.Len() > ir.LargeInLane && a.stacked[v] && !remaining[v] }) {
			return true
		}
	}
	return false
}

// aligned emits a loop that counts down from the greatest count of any lane. Each lane joins in when its own is reached.
func aligned(r *ir.Rewriter, body *ir.Region, state []*ir.Value, counter int) []*ir.Value {
	own := state[counter]
	zero, one := r.Full(own.Type, 0), r.Full(own.Type, 1)
	greatest := r.While([]*ir.Value{zero},
		func(p []*ir.Value) *ir.Value {
			above := r.Op(ir.AcrossLanes, nil, r.Convert(r.Compare(ir.GT, own, p[0]), array.Int32))
			return r.Compare(ir.GT, above, r.Full(above.Type, 0))
		},
		func(p []*ir.Value) []*ir.Value { return []*ir.Value{r.Apply(ir.Add, p[0], one)} })[0]
	final := r.While(ir.With(state, counter, greatest),
		func(p []*ir.Value) *ir.Value { return r.Compare(ir.GT, p[counter], zero) },
		func(p []*ir.Value) []*ir.Value {
			next := r.If(r.Compare(ir.GE, own, p[counter]),
				func() []*ir.Value { return r.Inline(body, p) },
				func() []*ir.Value { return p })
			return ir.With(next, counter, r.Apply(ir.Sub, p[counter], one))
		})
	return ir.With(final, counter, r.Apply(ir.Min, own, zero))
}
