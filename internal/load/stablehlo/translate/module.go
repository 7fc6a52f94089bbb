// Package translate turns the syntax tree of a StableHLO module into the IR.
//
// Load surveys the module, and refuses in one message all that weft does not
// support. Build then translates the entry function for inputs of known types.
// It takes shapes from the operands, not from the text, so that the same rules
// serve a module with open dimensions; declared types are only checked.
// BuildOpen translates it once for many lengths.
package translate

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
	"github.com/weft/weft/internal/ir/mlir/text"
)

// Module is a surveyed module. It is never modified, so Build may run concurrently.
type Module struct {
	// Inputs and Outputs are those of the entry function, with tuples flattened
	// and tokens left out. A dimension may be array.Open.
	Inputs, Outputs []array.Type

	// Unread is nil unless only some results were chosen, and then marks the Inputs that those do not need.
	Unread []bool
	// Attrs are the module's own attributes.
	Attrs syntax.Dict

	// Ops counts the ops of each name in the functions that the entry function can reach.
	Ops map[string]int

	functions map[string]*syntax.Op
	entry     *syntax.Op
	bound     []int
	// deferred holds the refusals in branches that the bound inputs may rule out,
	// such as those for other platforms. They count only if the branch is translated.
	deferred map[*syntax.Op]*fault.Error
	// dynamic says that shapes are computed. Calls are then inlined, so that
	// the computation can be followed across them.
	dynamic bool
	// keeps is what Keeping was given.
	keeps func(function string) (operands int, kept bool)

	meshes map[string]*syntax.Mesh
	// grid is zero unless there are collectives outside manual computations. agree
	// says that its devices take the same inputs and give the same results.
	grid    grid
	agree   bool
	needsID bool // the entry function asks which of them runs it
}

// Load surveys the ops at the top of a file. The leading inputs, which are
// scalars, take the values in bound and are not listed. It raises faults.
func Load(file string, ops []*syntax.Op, bound ...int) *Module {
	return LoadSome(file, ops, nil, bound...)
}

// LoadSome is Load for only some of the results, unless choice is nil.
func LoadSome(file string, ops []*syntax.Op, choice Choice, bound ...int) *Module {
	module := &syntax.Op{Name: "builtin.module", Pos: fault.Pos{File: file}}
	if len(ops) == 1 && ops[0].Name == module.Name && len(ops[0].Regions) == 1 {
		module, ops = ops[0], ops[0].Regions[0].Ops
	}
	m := &Module{functions: map[string]*syntax.Op{}, bound: bound, deferred: map[*syntax.Op]*fault.Error{}, meshes: map[string]*syntax.Mesh{}}
	m.keeps = func(string) (int, bool) { return 0, false }
	var public []*syntax.Op
	for _, op := range ops {
		if op.Name == "sdy.mesh" {
			m.meshes[syntax.Get[string](op, "sym_name")], _ = op.Attrs["mesh"].(*syntax.Mesh)
		}
		if op.Name != "func.func" {
			continue
		}
		name := functionName(op)
		if m.functions[name] != nil {
			op.Fail("@%s is defined twice", name)
		}
		m.functions[name] = op
		if syntax.GetOr(op, "sym_visibility", "") != "private" {
			public = append(public, op)
		}
	}
	m.entry = m.functions["main"]
	if m.entry == nil && len(public) == 1 {
		m.entry = public[0]
	}
	if m.entry == nil {
		err := fault.New(fault.ErrInvalid, "there is no function @main, nor a single public function")
		err.Pos.File = file
		panic(err)
	}
	m.Attrs = module.Attrs
	if choice != nil {
		m.choose(choice)
	}
	m.survey(file)
	m.findGrid(module)
	m.Inputs = syntax.Leaves(m.entry.Regions[0].Params)
	if len(m.Inputs) < len(bound) {
		m.entry.Fail("must have at least %d parameters", len(bound))
	}
	m.Inputs = m.Inputs[len(bound):]
	m.Outputs = declaredResults(m.entry)
	m.dynamic = m.dynamic || len(bound) > 0
	return m
}

// Keeping returns the module with the calls of some functions kept even where others are inlined, so that their names are not lost.
// keeps also says how many operands such a function takes, apart from symbolic dimensions.
func (m *Module) Keeping(keeps func(function string) (operands int, kept bool)) *Module {
	keeping := *m
	keeping.keeps = keeps
	return &keeping
}

// Build translates the entry function for inputs of these types. It raises faults.
func (m *Module) Build(inputs []array.Type) *ir.Func {
	m.requireInputs(inputs)
	return m.translate(m.entry, m.bound, inputs, map[*syntax.Op]*ir.Func{})
}

func (m *Module) requireInputs(inputs []array.Type) {
	if !slices.EqualFunc(inputs, m.Inputs, fits) {
		fault.Raise(fault.ErrInvalid, "the inputs are %v, but the program takes %s", inputs, spell(m.Inputs))
	}
}

// ParseFunc reads text whose entry function has no open dimension. It undoes printer.Print, unless there is a HostCall.
func ParseFunc(source string) (_ *ir.Func, err error) {
	defer fault.Catch(&err)
	module := Load("", text.Parse("", source))
	return module.Build(module.Inputs), nil
}

func functionName(function *syntax.Op) string { return syntax.Get[string](function, "sym_name") }

func declaredResults(function *syntax.Op) []array.Type {
	return syntax.Leaves(syntax.NewValues(syntax.Get[*syntax.Type](function, "function_type").Results))
}
