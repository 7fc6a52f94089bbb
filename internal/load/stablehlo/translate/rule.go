package translate

import (
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

const (
	customCall = "stablehlo.custom_call"
	variadic   = -1
)

// A rule translates one kind of op.
type rule struct {
	// operands and regions are how many the op has, or variadic.
	operands, regions int
	emit              func(s *site) []*ir.Value
	// callee is the attribute that names a function which the op applies.
	callee string
	// computesShape marks an op with operands that must be known before the program runs.
	computesShape bool
	// unwraps marks a CHLO op whose rule also serves a composite of its name.
	unwraps bool
}

// rules holds the rules by op name, and those of custom calls by @target. Each
// family adds its own in init, since rules refer back to the table.
var rules = map[string]rule{}

// single makes the rule of an op with one result and no region.
func single(operands int, emit func(s *site) *ir.Value) rule {
	return rule{operands: operands, emit: func(s *site) []*ir.Value { return []*ir.Value{emit(s)} }}
}

// dynamic marks a rule as one that computes a shape.
func dynamic(r rule) rule {
	r.computesShape = true
	return r
}

func ruleFor(op *syntax.Op) (rule, bool) {
	r, ok := rules[ruleName(op)]
	return r, ok
}

// ruleName is the name under which op's rule is listed.
func ruleName(op *syntax.Op) string {
	switch op.Name {
	case customCall:
		return "@" + syntax.Get[string](op, "call_target_name")
	case "stablehlo.composite":
		// JAX wraps CHLO ops so to serialise them, and the IR's own op is the faster.
		if wrapped := syntax.GetOr(op, "name", ""); strings.HasPrefix(wrapped, "chlo.") && len(op.Regions) == 0 {
			if rules[wrapped].unwraps {
				return wrapped
			}
		}
	}
	return op.Name
}

// site is an op that is being translated.
type site struct {
	*translator
	op *syntax.Op
	// args are the operands, with tuples flattened and tokens left out.
	args []*ir.Value
	// shapes are those of the results, where a custom call has operands that give them.
	shapes [][]int
}

// declared is the type that the op declares for result i. Its shape may be open.
func (s *site) declared(i int) array.Type {
	leaves := syntax.Leaves(s.op.Results)
	if i >= len(leaves) {
		s.op.Fail("declares too few results")
	}
	return leaves[i]
}

// shape is the shape of result i, for an op whose operands do not tell it.
func (s *site) shape(i int) []int {
	if i < len(s.shapes) {
		return s.shapes[i]
	}
	if isOpen(s.declared(i)) {
		s.op.Fail("the result cannot have an open dimension")
	}
	return s.declared(i).Shape
}

// settings returns the op with the attributes that a custom call or a composite wraps.
func (s *site) settings() *syntax.Op {
	for _, name := range []string{"mhlo.backend_config", "backend_config", "mhlo.attributes", "composite_attributes"} {
		if attrs, ok := s.op.Attrs[name].(syntax.Dict); ok && len(attrs) > 0 {
			return &syntax.Op{Name: s.op.Name, Pos: s.op.Pos, Attrs: attrs}
		}
	}
	return s.op
}

// choice returns the position among options of an enum attribute's value.
func (s *site) choice(name string, options ...string) int {
	value := syntax.Get[string](s.op, name)
	for i, option := range options {
		if value == option {
			return i
		}
	}
	s.op.Fail("%s is %s, but must be one of %v", name, value, options)
	return 0
}

// intsOr returns a list attribute, or n copies of a default if it is absent or empty.
func (s *site) intsOr(name string, n, absent int) []int {
	if ints := s.op.Ints(name); len(ints) > 0 {
		return ints
	}
	return ir.Repeat(absent, n)
}

// axis checks that an attribute's value is an axis of x.
func (s *site) axis(x *ir.Value, axis int) int {
	if axis < 0 || axis >= x.Rank() {
		s.op.Fail("%v has no axis %d", x.Type, axis)
	}
	return axis
}

// need checks that the op has at least n operands.
func (s *site) need(n int) {
	if len(s.args) < n {
		s.op.Fail("takes at least %d operands, not %d", n, len(s.args))
	}
}

// like emits x with the type of v.
func (s *site) like(v *ir.Value, x float64) *ir.Value { return s.Full(v.Type, x) }
