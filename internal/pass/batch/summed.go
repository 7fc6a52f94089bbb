package batch

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// A result of a map is often only added up over the lanes: the gradient of a shared weight is, and so is
// what lanes add to a variable. The sum can then move back through the linear ops, branches and loops that
// made the result, as far as the products and scatters whose operands are small. A value on that way is
// summed: it is held as one total for all lanes, and has no rows.

// sums finds the summed values of a map's body.
//
// It starts from all stacked values that have a rule, and drops those with a use that needs their rows.
type sums struct {
	stacked   map[*ir.Value]bool
	divergent func(*ir.Op) bool
	summed    map[*ir.Value]bool
	flows     []flow
}

// A flow is a use of a value that can do with its total, provided that another value is summed. If that is nil, it cannot.
type flow struct{ from, to *ir.Value }

// analyseSums analyses a map, and finds its summed values. outer holds the values that differ between the lanes of the maps around it.
func analyseSums(op *ir.Op, totalled, outer map[*ir.Value]bool) (a analysis, summed map[*ir.Value]bool) {
	body := op.Regions[0]
	a = analyse(body, body.Params, nil)
	if !slices.ContainsFunc(op.Results, func(v *ir.Value) bool { return totalled[v] }) {
		return a, nil
	}
	for trial := a.betterSummed(body, outer); ; {
		a = analyse(body, slices.Concat(body.Params, trial), nil)
		s := &sums{stacked: a.stacked, divergent: a.divergent, summed: map[*ir.Value]bool{}}
		s.visit(body)
		for i, v := range body.Results {
			if !totalled[op.Results[i]] {
				s.flow(v, nil)
			}
		}
		s.dropUsedByRow()
		s.keepWorthwhile(body)
		tried := len(trial)
		if trial = slices.DeleteFunc(trial, func(v *ir.Value) bool { return !s.summed[v] }); len(trial) == tried {
			return a, s.summed
		}
	}
}

// betterSummed lists large invariant values that should be taken for stacked if they can then be summed. The state of a
// divergent loop would be copied for each lane that leaves it. What differs between the lanes of an outer map would be
// multiplied by each one's number of inner lanes, after which the outer map could not sum it.
func (a *analysis) betterSummed(body *ir.Region, outer map[*ir.Value]bool) (values []*ir.Value) {
	for op := range body.All() {
		if op.Kind == ir.While && a.divergent(op) {
			values = append(values, op.Regions[1].Params...)
		} else if _, ok := termsOf(op, outer); ok && outer[op.Results[0]] {
			values = append(values, op.Results[0])
		}
	}
	return slices.DeleteFunc(values, func(v *ir.Value) bool { return a.stacked[v] || v.Len() <= ir.LargeInLane })
}

// Summed finds the values within a map of f that will be held as totals.
func Summed(f *ir.Func, op *ir.Op) map[*ir.Value]bool {
	_, summed := analyseSums(op, findTotalled(f), nil)
	return summed
}

func (s *sums) flow(from, to *ir.Value) { s.flows = append(s.flows, flow{from, to}) }

func (s *sums) needRows(values []*ir.Value) {
	for _, v := range values {
		s.flow(v, nil)
	}
}

func (s *sums) admit(values ...*ir.Value) {
	for _, v := range values {
		if s.stacked[v] && v.Len() > 0 && v.DType != array.Bool {
			s.summed[v] = true
		}
	}
}

func (s *sums) visit(r *ir.Region) {
	for _, op := range r.Ops {
		switch op.Kind {
		case ir.Case:
			s.visitBranch(op)
		case ir.While:
			s.visitLoop(op)
		default:
			terms, ok := termsOf(op, s.stacked)
			if ok {
				s.admit(op.Results...)
			}
			for i, v := range op.Inputs() {
				if slices.Contains(terms, i) {
					s.flow(v, op.Results[0])
				} else {
					s.flow(v, nil)
				}
			}
		}
	}
}

// A total from outside a divergent branch or loop includes lanes that are not in it, so it can only be added to.
func (s *sums) visitBranch(op *ir.Op) {
	s.needRows(op.Args)
	s.admit(op.Results...)
	for _, branch := range op.Regions {
		s.visit(branch)
		for i, v := range branch.Results {
			s.flow(v, op.Results[i])
		}
	}
	for _, v := range op.Captures() {
		if s.summed[v] && s.divergent(op) && op.Accumulates(v) < 0 {
			s.flow(v, nil)
		}
	}
}

func (s *sums) visitLoop(op *ir.Op) {
	cond, body := op.Regions[0], op.Regions[1]
	if s.divergent(op) {
		s.needRows(op.Captures())
	}
	s.needRows((&ir.Op{Regions: op.Regions[:1]}).Captures())
	for i, param := range body.Params {
		result := op.Results[i]
		if s.stacked[param] && !cond.Uses(cond.Params[i]) && (!s.divergent(op) || body.Accumulates(param) == i) {
			s.admit(param, cond.Params[i], result)
		}
		s.flow(op.Args[i], param)
		s.flow(body.Results[i], param)
		s.flow(param, result)
		s.flow(result, param)
		s.flow(param, cond.Params[i])
		s.flow(cond.Params[i], param)
	}
	s.visit(body)
}

func (s *sums) dropUsedByRow() {
	for known := -1; known != len(s.summed); {
		known = len(s.summed)
		for _, f := range slices.Backward(s.flows) {
			if !s.summed[f.to] {
				delete(s.summed, f.from)
			}
		}
	}
}

// keepWorthwhile keeps the values that follow from one which is larger than what the lanes hold anyway.
// For the others, a sum at the end costs no more, rounds as it is written, and leaves light loops their SIMD lanes.
func (s *sums) keepWorthwhile(body *ir.Region) {
	given := s.largestRow(body.Params)
	for op := range body.All() {
		if op.Kind == ir.Gather || op.Kind == ir.DynamicSlice {
			given = max(given, s.largestRow(op.Results))
		}
	}
	worth := map[*ir.Value]bool{}
	for _, outer := range body.Ops {
		for op := range (&ir.Region{Ops: []*ir.Op{outer}}).All() {
			for _, v := range op.Results {
				switch {
				case !s.summed[v]:
				case joinsRows(op, s.stacked) && v.Len() > s.largestRow(op.Args):
					worth[v] = true
				case (op != outer || op.Kind.Has(ir.Control)) && v.Len() > given: // Elsewhere, fusion keeps it from being stored.
					worth[v] = true
				}
			}
		}
	}
	for known := -1; known != len(worth); {
		known = len(worth)
		for _, f := range s.flows {
			if worth[f.from] && s.summed[f.to] {
				worth[f.to] = true
			}
		}
	}
	s.summed = worth
}

// largestRow is the size of the largest of the values that must have rows, and at least ir.LargeInLane.
func (s *sums) largestRow(values []*ir.Value) int {
	largest := ir.LargeInLane
	for _, v := range values {
		if s.stacked[v] && !s.summed[v] {
			largest = max(largest, v.Len())
		}
	}
	return largest
}

// joinsRows reports whether op writes parts of an array, or is a product of two stacked values.
func joinsRows(op *ir.Op, stacked map[*ir.Value]bool) bool {
	return op.Kind == ir.Scatter || op.Kind == ir.DynamicUpdateSlice || op.Kind.Has(ir.Contraction) && stacked[op.Args[0]] && stacked[op.Args[1]]
}

// termsOf reports whether the total of op's result can be had without its rows, and lists the operands of which
// that takes only the totals. Those are the ones in which op is linear, with the same coefficients in all lanes.
func termsOf(op *ir.Op, stacked map[*ir.Value]bool) (terms []int, ok bool) {
	varies := func(values ...*ir.Value) bool {
		return slices.ContainsFunc(values, func(v *ir.Value) bool { return stacked[v] })
	}
	if len(op.Regions) > 0 && !op.Adds() {
		return nil, false
	}
	switch op.Kind {
	case ir.Add, ir.Sub, ir.Neg, ir.Broadcast, ir.Reshape, ir.Transpose, ir.Reverse, ir.Slice, ir.Pad, ir.Concat, ir.Reduce, ir.ReduceWindow, ir.Barrier:
		terms = ir.Axes(len(op.Args))
	case ir.Convert, ir.Div:
		if op.Args[0].DType.Is(array.Float) && op.Results[0].DType.Is(array.Float) {
			terms = []int{0}
		}
	case ir.Cumulative:
		if op.Attr.(ir.CumulativeSpec).Monoid == ir.Add {
			terms = []int{0}
		}
	case ir.DynamicSlice, ir.Gather:
		terms = []int{0}
	case ir.TriangularSolve:
		terms = []int{1}
	case ir.Select:
		terms = []int{1, 2}
	case ir.Extent:
		terms = []int{0, 2}[:len(op.Args)-1]
	case ir.Mul, ir.Dot, ir.Conv:
		if joinsRows(op, stacked) {
			return nil, true
		}
		terms = []int{0}
		if varies(op.Args[1]) {
			terms = []int{1}
		}
	case ir.Scatter:
		if varies(op.Args[1]) && len(op.Attr.(ir.ScatterSpec).IndexedAxes) > 0 {
			return []int{0}, true
		}
		terms = []int{0, 2}
	case ir.DynamicUpdateSlice:
		if varies(op.Args[2:]...) && op.Args[0].IsZeros() && op.Args[1].Len() < op.Args[0].Len() {
			return []int{0}, true
		}
		terms = []int{0, 1}
	}
	if terms == nil || varies(ir.Pick(op.Args, ir.OtherAxes(len(op.Args), terms))...) {
		return nil, false
	}
	return terms, true
}

// findTotalled finds the results of the maps in f that nothing uses but sums over their lanes.
func findTotalled(f *ir.Func) map[*ir.Value]bool {
	users, totalled := f.Users(), map[*ir.Value]bool{}
	for op := range f.Body.All() {
		if op.Kind != ir.ParallelFor || len(op.LaneLimits()) > 0 {
			continue
		}
		for _, v := range op.Results {
			totalled[v] = len(users[v.ID]) > 0 && !slices.ContainsFunc(users[v.ID], func(user *ir.Op) bool {
				return user == nil || user.Kind != ir.Reduce || !user.Adds() || !slices.Contains(user.Axes(), 0)
			})
		}
	}
	return totalled
}
