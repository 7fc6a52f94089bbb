package translate

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
	"github.com/weft/weft/internal/ir/open"
)

// translator builds one ir.Func.
type translator struct {
	*ir.Builder
	module *Module
	built  map[*syntax.Op]*ir.Func
	// values holds the tensors that each value has become: one, several for a tuple, none for a token.
	values map[*syntax.Value][]*ir.Value
	// folded holds what is known of values before the program runs: their elements, or nil if they vary.
	folded map[*ir.Value]*array.Array
	// invariant maps a loop's parameter that no trip changes to its initial value.
	invariant map[*ir.Value]*ir.Value
	// nonNegative holds LAPACK's status values that cannot report an error.
	nonNegative map[*ir.Value]bool
	// devices, unless nil, run the code in hand. Calls are then inlined, so that they know.
	devices *devices
	// lengths is idle unless the function is built for open lengths. current is the op in hand, which a pin blames.
	lengths *open.Tracker
	current *syntax.Op
}

func (m *Module) newTranslator(function *syntax.Op, built map[*syntax.Op]*ir.Func) *translator {
	t := &translator{
		Builder: ir.NewBuilder(), module: m, built: built, values: map[*syntax.Value][]*ir.Value{},
		folded: map[*ir.Value]*array.Array{}, invariant: map[*ir.Value]*ir.Value{}, nonNegative: map[*ir.Value]bool{},
	}
	t.Pos, t.current, t.lengths = function.Pos, function, open.Of(t.Builder)
	return t
}

// boundArgs emits the values of a function's leading parameters.
func (t *translator) boundArgs(function *syntax.Op, bound []int) (args []*ir.Value) {
	for i, value := range bound {
		args = append(args, t.Scalar(syntax.Leaves(function.Regions[0].Params)[i].DType, float64(value)))
	}
	return args
}

// nameOf is a function's name, which does not keep the file's text alive.
func nameOf(function *syntax.Op) string { return strings.Clone(functionName(function)) }

func (m *Module) translate(function *syntax.Op, bound []int, params []array.Type, built map[*syntax.Op]*ir.Func) *ir.Func {
	t := m.newTranslator(function, built)
	name, args := nameOf(function), append(t.boundArgs(function, bound), t.Params(params)...)
	if function == m.entry {
		return t.Finish(name, t.entryBody(args)...)
	}
	return t.Finish(name, t.inlineFunction(function, function, args)...)
}

// apply emits a call of function, or the function's body.
func (t *translator) apply(caller, function *syntax.Op, args []*ir.Value) []*ir.Value {
	if t.module.dynamic || t.devices != nil {
		if callee, operands, err := t.apart(function, args); err == nil && callee != nil {
			return t.Emit(ir.Call, callee, operands)
		}
		return t.inlineFunction(caller, function, args)
	}
	if t.built[function] == nil {
		t.built[function] = t.module.translate(function, nil, syntax.Leaves(function.Regions[0].Params), t.built)
	}
	return t.Emit(ir.Call, t.built[function], args)
}

// apart translates, as a function of its own, one that would be inlined although the module keeps its calls.
// Symbolic dimensions come before its operands, and are bound. It fails if the function needs to know more of its caller.
func (t *translator) apart(function *syntax.Op, args []*ir.Value) (_ *ir.Func, operands []*ir.Value, err error) {
	defer fault.Catch(&err)
	n, known := t.module.keeps(functionName(function))
	if !known || t.tracking() { // Only a derivative needs the name.
		return nil, nil, nil
	}
	var bound []int
	for len(args) > n && args[0].Rank() == 0 && args[0].DType.Is(array.Signed) && t.fold(args[0]) != nil {
		bound, args = append(bound, int(t.fold(args[0]).Int(0))), args[1:]
	}
	return t.module.translate(function, bound, ir.Types(args), t.built), args, nil
}

func (t *translator) inlineFunction(caller, function *syntax.Op, args []*ir.Value) []*ir.Value {
	results := t.inline(caller, function.Regions[0], args)
	t.requireFit(function, "results", results, declaredResults(function))
	return results
}

// inline translates a region of owner into the current one, with args for its parameters.
func (t *translator) inline(owner *syntax.Op, r *syntax.Region, args []*ir.Value) []*ir.Value {
	outer := t.Pos
	t.bind(owner, "parameters", r.Params, args)
	last := len(r.Ops) - 1
	for _, op := range r.Ops[:last] {
		t.visit(op)
	}
	t.Pos = outer
	return t.lookup(r.Ops[last])
}

// region translates the op's region i, for parameters of these types.
func (s *site) region(i int, params []array.Type) *ir.Region {
	return s.Region(params, func(args []*ir.Value) []*ir.Value { return s.inline(s.op, s.op.Regions[i], args) })
}

// scalarRegion translates a region whose parameters are scalars, so their types are as declared.
func (s *site) scalarRegion(i int) *ir.Region { return s.region(i, s.scalarParams(s.op.Regions[i])) }

func (s *site) scalarParams(r *syntax.Region) []array.Type {
	params := syntax.Leaves(r.Params)
	if slices.ContainsFunc(params, func(t array.Type) bool { return t.Rank() > 0 }) {
		s.op.Fail("the parameters of its region must be scalars, not %s", spell(params))
	}
	return params
}

func (t *translator) visit(op *syntax.Op) {
	if refusal := t.module.deferred[op]; refusal != nil {
		panic(op.Fault(refusal.Kind, "%s", refusal.Message))
	}
	name, outer := ruleName(op), t.current
	r, s := rules[name], &site{translator: t, op: op, args: t.lookup(op)}
	t.current = op
	if op.Name == customCall {
		s.takeShapeOperands(t.tracking() && openRules[name] != nil)
	}
	if r.operands != variadic && len(s.args) != r.operands {
		op.Fail("takes %d operands, not %d", r.operands, len(s.args))
	}
	if r.regions != variadic && len(op.Regions) != r.regions {
		op.Fail("takes %d regions, not %d", r.regions, len(op.Regions))
	}
	t.Pos = op.Pos
	var results []*ir.Value
	if t.tracking() {
		results = s.emitOpen(name, r)
	} else {
		results = r.emit(s)
	}
	for _, x := range results {
		if err := model.CheckSize(x.Type); err != nil {
			panic(op.Fault(err.Kind, "%s", err.Message))
		}
	}
	t.bind(op, "results", op.Results, results)
	t.current = outer
}

func (t *translator) lookup(op *syntax.Op) []*ir.Value {
	args := make([]*ir.Value, 0, len(op.Operands))
	for _, operand := range op.Operands {
		tensors, ok := t.values[operand]
		if !ok {
			op.Fail("an operand is defined outside its function")
		}
		args = append(args, tensors...)
	}
	return args
}

// bind deals tensors out to the values that op declares.
func (t *translator) bind(op *syntax.Op, what string, values []*syntax.Value, tensors []*ir.Value) {
	t.requireFit(op, what, tensors, syntax.Leaves(values))
	for _, v := range values {
		n := countLeaves(v.Type)
		t.values[v], tensors = tensors[:n:n], tensors[n:]
	}
}

func countLeaves(t *syntax.Type) int {
	if t.Kind == syntax.Tensor {
		return 1
	}
	return len(t.AppendLeaves(nil))
}

func (t *translator) requireFit(op *syntax.Op, what string, tensors []*ir.Value, declared []array.Type) {
	t.pinDeclared(tensors, declared)
	if !slices.EqualFunc(tensors, declared, func(v *ir.Value, t array.Type) bool { return fits(v.Type, t) }) {
		panic(op.Fault(fault.ErrInvalid, "the %s are declared as %s, but are %s", what, spell(declared), spell(ir.Types(tensors))))
	}
}

// fits reports whether t is one of the types that a declaration allows.
func fits(t, declared array.Type) bool {
	return t.DType == declared.DType &&
		slices.EqualFunc(t.Shape, declared.Shape, func(dim, want int) bool { return dim == want || want == array.Open })
}

func spell(types []array.Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = syntax.Spell(t)
	}
	return "(" + strings.Join(names, ", ") + ")"
}
