package interp

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// plan is a region, with the place where each of its values is last used.
type plan struct {
	*ir.Region
	steps   []step
	results []operand
	isFunc  bool
}

type step struct {
	*ir.Op
	operands []operand
	kernel   kernel      // of an elementwise op
	dead     []*ir.Value // after the op
}

type operand struct {
	id int
	// last says that this is the last use, and the op's only one.
	last bool
}

func (m *machine) plan(r *ir.Region) *plan {
	if m.plans == nil {
		m.plans = map[*ir.Region]*plan{}
	}
	if m.plans[r] == nil {
		m.plans[r] = newPlan(r)
	}
	return m.plans[r]
}

// newPlan walks r backwards, so that the first use that it meets is the last.
func newPlan(r *ir.Region) *plan {
	unmet := map[*ir.Value]bool{} // r's own values that have no later use
	for _, v := range r.Params {
		unmet[v] = true
	}
	for _, op := range r.Ops {
		for _, v := range op.Results {
			unmet[v] = true
		}
	}
	meet := func(args, others []*ir.Value) (operands []operand, dead []*ir.Value) {
		uses := slices.Concat(args, others)
		for i, v := range args {
			only := unmet[v] && !slices.Contains(uses[:i], v) && !slices.Contains(uses[i+1:], v)
			operands = append(operands, operand{v.ID, only})
		}
		for _, v := range uses {
			if unmet[v] {
				unmet[v] = false
				dead = append(dead, v)
			}
		}
		return operands, dead
	}
	p := &plan{Region: r, steps: make([]step, len(r.Ops))}
	p.results, _ = meet(r.Results, nil)
	for i, op := range slices.Backward(r.Ops) {
		s := &p.steps[i]
		s.Op = op
		s.operands, s.dead = meet(op.Args, append(op.Captures(), op.Results...))
		if op.Kind.Elementwise() {
			s.kernel = kernelFor(op)
		}
	}
	return p
}

// frame holds the values of one call, by ID.
type frame struct {
	*machine
	values []slot
}

func (f frame) run(p *plan, args []slot) []slot {
	f.bind(p.Params, args)
	f.spend(1)
	for i := range p.steps {
		s := &p.steps[i]
		f.step(s)
		for _, v := range s.dead {
			f.values[v.ID] = slot{}
		}
	}
	results := f.fetch(p.results, true)
	if f.watch != nil && !p.isFunc {
		convict(results)
	}
	for _, result := range p.results {
		if result.last {
			f.values[result.id] = slot{}
		}
	}
	return results
}

func (f frame) step(s *step) {
	switch {
	case f.watch != nil:
		f.watchedStep(s)
	case s.kernel != nil:
		f.apply(s, f.destination(s))
	case s.Kind == ir.Constant: // as eval does, but with no list to allocate
		f.values[s.Results[0].ID] = slot{Array: s.Literal()}
	default:
		f.bind(s.Results, f.eval(s.Op, f.fetch(s.operands, passesOn(s.Kind))))
	}
	if len(s.Results) > 0 {
		f.spend(s.Results[0].Len())
	}
}

// destination returns memory for an elementwise result: that of a dying operand, if one fits.
func (f frame) destination(s *step) *array.Array {
	t := s.Results[0].Type
	for _, x := range s.operands {
		if held := f.values[x.id]; x.last && held.owned && held.DType == t.DType {
			return held.Array
		}
	}
	return array.New(t)
}

// apply runs an elementwise op.
func (f frame) apply(s *step, out *array.Array) {
	var args elementwiseArgs
	for i, x := range s.operands {
		args[i] = f.values[x.id].Array
	}
	s.kernel(out, args)
	f.values[s.Results[0].ID] = slot{Array: out, owned: true}
}

func (f frame) bind(values []*ir.Value, held []slot) {
	for i, v := range values {
		f.values[v.ID] = held[i]
	}
}

// fetch looks operands up. Ownership moves with a last use; after any other use
// that may pass the memory on, nobody owns it.
func (f frame) fetch(operands []operand, passedOn bool) []slot {
	args := make([]slot, len(operands))
	for i, x := range operands {
		args[i] = f.values[x.id]
		if !x.last {
			args[i].owned = false
			if passedOn {
				f.values[x.id].owned = false
			}
		}
	}
	return args
}

// passesOn reports whether a result may share the memory of an operand that the op does not own.
func passesOn(kind ir.Kind) bool {
	return kind == ir.Reshape || kind == ir.Bitcast || kind == ir.Barrier || kind == ir.InMemory || kind == ir.While || kind == ir.Call
}

// scalarFunc applies a region to single elements of arrays, many times over.
type scalarFunc struct {
	frame
	*plan
	params  []*array.Array
	scratch []*array.Array // for the result of each elementwise step
}

func (f frame) scalarFunc(r *ir.Region) *scalarFunc {
	fn := &scalarFunc{frame: f, plan: f.plan(r), params: ir.Each(ir.Types(r.Params), array.New)}
	fn.scratch = make([]*array.Array, len(r.Ops))
	for i, op := range r.Ops {
		if op.Kind.Elementwise() {
			fn.scratch[i] = array.New(op.Results[0].Type)
		}
	}
	f.bind(r.Params, borrow(fn.params))
	return fn
}

// set makes element i of x a parameter of the next call.
func (fn *scalarFunc) set(param int, x *array.Array, i int) { copyElement(fn.params[param], 0, x, i) }

func (fn *scalarFunc) call() {
	fn.spend(len(fn.steps))
	for i := range fn.steps {
		if s := &fn.steps[i]; s.kernel != nil {
			fn.apply(s, fn.scratch[i])
		} else {
			fn.step(s)
		}
	}
}

// result is valid until the next set or call.
func (fn *scalarFunc) result(i int) *array.Array { return fn.values[fn.results[i].id].Array }

// holds calls a predicate.
func (fn *scalarFunc) holds() bool {
	fn.call()
	return fn.result(0).Data[0] != 0
}
