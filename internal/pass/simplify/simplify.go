package simplify

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// simplifier builds a function whose ops are simplified as they are emitted. So
// a rule can rely on its operands being in canonical form, and what it emits
// through op is simplified in turn.
type simplifier struct {
	b       *ir.Builder
	scopes  []*scope
	facts   []facts // by the ID of the new value
	known   map[uint64]*ir.Op
	surveys map[*ir.Func]*survey
	loops   map[*ir.Op]assumptions
	// undefined says that some value of the function may have undefined elements.
	undefined bool

	keepsDerivatives bool
}

// A rule returns what replaces an op that has one result and no region, or nil to keep it.
type rule func(s *simplifier, kind ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value

// rules is filled by init functions, since rules refer back to it.
var rules [256]rule

func simplify(r *round) {
	s := &simplifier{b: ir.NewBuilder(), surveys: map[*ir.Func]*survey{}, loops: map[*ir.Op]assumptions{}}
	whole := s.survey(r.f)
	s.undefined, s.keepsDerivatives = whole.undefined, r.keepsDerivatives
	s.facts = make([]facts, 0, whole.ops+len(r.f.Body.Params))
	s.known = make(map[uint64]*ir.Op, whole.ops)
	s.scopes = []*scope{{region: s.b.Current()}}
	results := s.inline(r.f, s.params(r.f.Body))
	r.f, r.loops = s.b.Finish(r.f.Name, results...), s.loops
}

// inline emits the body of f, applied to args.
func (s *simplifier) inline(f *ir.Func, args []*ir.Value) []*ir.Value {
	uses := s.survey(f).uses
	noteUses := func(old, values []*ir.Value) []*ir.Value {
		for i, v := range old {
			if uses[v.ID] > 1 {
				s.of(values[i]).shared = true
			}
		}
		return values
	}
	visit := func(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
		return noteUses(op.Results, s.visit(r, op, args))
	}
	return ir.NewRewriter(s.b, f, visit).Inline(f.Body, noteUses(f.Body.Params, args))
}

// visit emits what replaces an op of the source.
func (s *simplifier) visit(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	if !slices.ContainsFunc(op.Results, isEmpty) {
		return s.replace(r, op, s.localise(args))
	}
	results := make([]*ir.Value, len(op.Results))
	if !all(op.Results, isEmpty) || op.HasEffects() {
		copy(results, s.replace(r, op, s.localise(args)))
	}
	for i, v := range op.Results {
		if isEmpty(v) {
			results[i] = s.constant(array.New(v.Type))
		}
	}
	return results
}

func (s *simplifier) replace(r *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	switch op.Kind {
	case ir.Call:
		switch custom := op.Derivative(); {
		case op.Callee().LowRank:
			return s.inlineLowRank(op.Callee(), args)
		case custom == nil || !s.keepsDerivatives:
			return s.inline(op.Callee(), args)
		case custom.Instead != nil:
			return s.inline(custom.Instead(), args)
		}
	case ir.While:
		return s.while(r, op, args)
	case ir.Case:
		return s.branch(r, op, args)
	case ir.ParallelFor:
		return s.parallelFor(r, op, args)
	}
	if len(op.Regions) == 0 {
		if v := s.applyRule(op.Kind, op.Attr, args); v != nil {
			return []*ir.Value{v}
		}
		return s.emit(op.Kind, op.Attr, args)
	}
	regions := make([]*ir.Region, len(op.Regions))
	for i, old := range op.Regions {
		s.open(scalarScope)
		regions[i] = s.close(s.localise(r.Inline(old, s.params(old))))
	}
	var results []*ir.Value
	switch op.Kind {
	case ir.Reduce:
		results = s.reduce(op, args, regions[0])
	case ir.ReduceWindow:
		results = s.reduceWindow(op.Attr.(ir.Window), args, regions[0])
	case ir.Scatter:
		results = s.scatter(op.Attr.(ir.ScatterSpec), args, regions[0])
	case ir.Sort:
		if args[0].Shape[op.Axis()] == 1 {
			results = args
		}
	}
	if results != nil && !op.HasEffects() {
		return results
	}
	return s.emit(op.Kind, op.Attr, args, regions...)
}

func (s *simplifier) applyRule(kind ir.Kind, attr ir.Attr, args []*ir.Value) *ir.Value {
	if rule := rules[kind]; rule != nil {
		return rule(s, kind, attr, args)
	}
	return nil
}

// op emits, simplified, an op that has no region and one result, which is not empty.
func (s *simplifier) op(kind ir.Kind, attr ir.Attr, args ...*ir.Value) *ir.Value {
	if v := s.applyRule(kind, attr, args); v != nil {
		return v
	}
	return s.keep(kind, attr, args...)
}

// keep is op without the rules, for what is already in canonical form.
func (s *simplifier) keep(kind ir.Kind, attr ir.Attr, args ...*ir.Value) *ir.Value {
	return s.emit(kind, attr, args)[0]
}

// emit adds an op, unless an earlier one is the same or its results are constants.
func (s *simplifier) emit(kind ir.Kind, attr ir.Attr, args []*ir.Value, regions ...*ir.Region) []*ir.Value {
	candidate := ir.Op{Kind: kind, Attr: attr, Args: args, Regions: regions}
	hash := s.hash(&candidate)
	if earlier := s.known[hash]; earlier != nil && s.visible(earlier.Results[0]) && sameOp(earlier, &candidate) {
		for _, v := range earlier.Results {
			s.of(v).shared = true
		}
		return earlier.Results
	}
	results := s.b.Emit(kind, attr, args, regions...)
	if len(results) == 0 {
		return nil
	}
	op := results[0].Op
	s.define(results...)
	if op.HasEffects() || op.CrossesLanes() {
		return results
	}
	if len(results) == 1 {
		s.learn(results[0])
		if v := s.fold(op); v != nil {
			return []*ir.Value{v}
		}
	}
	s.hoist(op)
	s.known[hash] = op
	return results
}

// params gives the current region parameters like old's.
func (s *simplifier) params(old *ir.Region) []*ir.Value {
	params := make([]*ir.Value, len(old.Params))
	for i, p := range old.Params {
		params[i] = s.b.Param(p.Type)
	}
	s.define(params...)
	return params
}

func isEmpty(v *ir.Value) bool { return v.Len() == 0 }

func all[T any](list []T, test func(T) bool) bool {
	for _, x := range list {
		if !test(x) {
			return false
		}
	}
	return true
}

func allAre(list []int, want int) bool { return all(list, func(x int) bool { return x == want }) }
