package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// Only functions with an ir.Derivative are still called once a function is prepared.
func init() { rules[ir.Call] = rule{push: pushCall, pull: pullCall} }

func pushCall(s *site) (results, tangents []*ir.Value) {
	callee := s.op.Callee()
	custom := callee.Derivative
	switch {
	case custom.Recompute:
		return s.pushRecomputed(prepare(callee))
	case custom.Doubt != nil:
		s.note(custom.Doubt)
		return s.x, s.dx
	}
	s.requireCovered()
	s.y = s.primal()
	if custom.Forward != nil {
		return s.y, s.applyRule(custom.Forward, s.dx[:custom.Covered], s.x)
	}
	return s.y, s.transposeRule(custom.Backward, s.wanted, s.dx[:custom.Covered])
}

func pullCall(s *site) ([]*ir.Value, reversal) {
	callee := s.op.Callee()
	custom := callee.Derivative
	switch {
	case custom.Recompute:
		return s.pullRecomputed(prepare(callee))
	case custom.Doubt != nil:
		s.note(custom.Doubt)
		return s.x, func(cts []*ir.Value, sums *cotangents) { sums.addAll(s.inputs, cts) }
	}
	s.requireCovered()
	s.y = s.primal()
	return s.y, func(cts []*ir.Value, sums *cotangents) {
		if custom.Backward != nil {
			sums.addAll(s.inputs, s.applyRule(custom.Backward, cts, s.y))
		} else {
			s.requireLinear(custom.Forward, custom.Covered)
			sums.addAll(s.inputs, s.transposeRule(custom.Forward, s.active[:custom.Covered], cts))
		}
	}
}

// requireCovered refuses a derivative that is not known, or that would have to go around a custom rule.
func (s *site) requireCovered() {
	callee := s.op.Callee()
	if callee.Derivative.Unknown != "" {
		s.refuse(callee.Derivative.Unknown)
	}
	uncovered := slices.Concat(make([]bool, callee.Derivative.Covered), s.active[callee.Derivative.Covered:])
	used, _ := part{f: callee, outputs: only(callee.Body.Results, s.wanted)}.needs(nil)
	if used.any(only(callee.Body.Params, uncovered)) {
		s.refuse("the function captures a tensor that is being differentiated: pass it as an argument, so that the rule covers it")
	}
}

// requireLinear refuses a forward rule that plainly is not linear in its tangents, the last n parameters.
func (s *site) requireLinear(rule *ir.Func, n int) {
	f := prepare(rule)
	tangents := slices.Concat(make([]bool, len(f.Body.Params)-n), s.active[:n])
	active := activity(f, tangents, s.wanted)
	for op := range f.Body.All() {
		switch control := op.Kind.Has(ir.Control); {
		case !active.any(op.Results):
		case len(op.Results) > 1 && !control:
			return // Some of these results may only seem to depend on the tangents.
		case !mayBeLinear(op, active.of(op.Args)):
			s.refuse("reverse mode needs a rule that is linear in dx, but this one applies " + op.Kind.String() + " to it")
		}
	}
}

// mayBeLinear reports whether op can be linear in the marked operands together.
func mayBeLinear(op *ir.Op, marked []bool) bool {
	switch op.Kind {
	case ir.Add, ir.Sub, ir.Neg, ir.Real, ir.Imag, ir.Complex, ir.Convert, ir.ReducePrecision, ir.Select:
		return true
	case ir.Mul, ir.Dot, ir.Conv:
		return !marked[0] || !marked[1]
	case ir.Div:
		return !marked[1]
	case ir.TriangularSolve:
		return !marked[0]
	case ir.Reduce, ir.ReduceWindow:
		monoid, known := op.Regions[0].Monoid()
		return !known || monoid == ir.Add
	case ir.TopK, ir.Cholesky, ir.Linalg:
		return false
	default:
		return !op.Kind.Elementwise()
	}
}

// transposeRule applies a custom rule in the other direction. The transpose of a
// linear function is its derivative in reverse mode, at any point.
func (s *site) transposeRule(rule *ir.Func, wrt []bool, cts []*ir.Value) []*ir.Value {
	known := len(s.x) + len(s.y)
	zeros := s.filled(make([]*ir.Value, len(wrt)), rule.Body.Params[known:])
	transposer := s.deriver
	transposer.doubts = nil // They are about what is not linear.
	_, pullback := transposer.vjp(prepare(rule), slices.Concat(s.x, s.y, zeros), slices.Concat(make([]bool, known), wrt), present(cts))
	return pullback(cts)[known:]
}

// pushRecomputed keeps the mark, for a reverse mode that may follow.
func (s *site) pushRecomputed(f *ir.Func) (results, tangents []*ir.Value) {
	args := slices.Concat(s.x, only(s.dx, s.active))
	inner := s.deriver
	inner.Builder = compose.On(ir.NewBuilder())
	params := inner.Params(ir.Types(args))
	dx, _ := spread(params[len(s.x):], s.active)
	y, dy := inner.push(f, params[:len(s.x)], dx, s.wanted)
	both := inner.Finish(f.Name, slices.Concat(y, inner.filled(only(dy, s.wanted), only(y, s.wanted)))...)
	both.Derivative = &ir.Derivative{Recompute: true}
	return s.parted(s.Emit(ir.Call, both, args))
}

func (s *site) pullRecomputed(f *ir.Func) ([]*ir.Value, reversal) {
	j := s.join(f, s.active, s.wanted, s.varying(s.inputs), len(s.x), nil)
	j.store(func(op *ir.Op) bool { return repeatable(&ir.Region{Ops: []*ir.Op{op}}) })
	results, residuals := j.forward(s.IR(), s.x)
	return results, func(cts []*ir.Value, sums *cotangents) {
		grads, _ := j.backward(s.IR(), ir.Each(s.x, s.opaque), residuals, s.filled(only(cts, s.wanted), only(results, s.wanted)), nil)
		sums.addAll(s.inputs, grads)
	}
}

// opaque hides x, so that what is computed from it again stays apart from the first time.
func (d deriver) opaque(x *ir.Value) *ir.Value {
	switch {
	case x.Is(ir.Constant) || x.Rank() == 0 && x.DType.Is(array.Signed): // Hiding an index would hide its bounds.
		return x
	case isComplex(x):
		return d.Apply(ir.Complex, d.opaque(d.Apply(ir.Real, x)), d.opaque(d.Apply(ir.Imag, x)))
	default:
		return d.Op(ir.Barrier, nil, x)
	}
}
