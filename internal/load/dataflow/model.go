package dataflow

import (
	"context"
	"maps"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
)

// Program is what an importer makes of a file.
type Program struct {
	// Graph has a parameter for each of Inputs, and a tensor result for each of Outputs.
	Graph           *Graph
	Inputs, Outputs []model.Port
	// Variables lists all that the graphs use.
	Variables []*model.Variable
	// Init, unless nil, runs once, and may write any variable.
	Init *Graph
	// Compile compiles Init.
	Compile model.Compiler
	// Names, unless nil, has the names by which users know some of the constants.
	Names map[*array.Array]string
	// Metadata is only reported.
	Metadata model.Metadata
	// Overridable is that of a model.Overrider. Override gives the program that takes some of them, and may raise faults.
	Overridable []model.Port
	Override    func(names []string) Program
}

// SpareUnread gives a default to each input that the graph does not read, for a program that keeps only some of a model's results.
func (p *Program) SpareUnread() {
	for i, port := range p.Inputs {
		if !p.Graph.Reads(i) {
			p.Inputs[i] = port.Unneeded()
		}
	}
}

// Model is a Program that is ready to be specialised. It is a model.Source.
type Model struct {
	program         Program
	graph           *Graph
	inputs, outputs []model.Port
	names           map[*array.Array]string
	mutable         []*model.Variable // those that are written, and then those that are local
	written         int
	index           map[*model.Variable]int // into mutable
	strings         pool
}

// New checks that a program is supported, and runs its Init.
func New(p Program) (_ *Model, err error) {
	defer fault.Catch(&err)
	if g := p.Graph; !g.finished || len(g.captures) > 0 || len(g.params) != len(p.Inputs) || len(g.results) != len(p.Outputs) {
		return nil, fault.New(fault.ErrInternal, "internal error: the graph %s does not fit its ports", g.name)
	}
	if err := requireSupported(p); err != nil {
		return nil, err
	}
	if p.Init != nil {
		if err := p.initialize(); err != nil {
			return nil, err
		}
	}
	return p.model(func(v *model.Variable) bool { return v.Written }), nil
}

// model returns the Model in which the chosen variables are state, and the others constants.
func (p Program) model(chosen func(*model.Variable) bool) *Model {
	m := newModel(p.Graph, p.Variables, chosen)
	m.program, m.inputs, m.outputs, m.names = p, p.Inputs, p.Outputs, map[*array.Array]string{}
	maps.Copy(m.names, p.Names)
	for _, v := range p.Variables {
		if _, mutable := m.index[v]; !mutable && v.Initial != nil {
			m.names[v.Initial] = v.Name
		}
	}
	for _, v := range m.State() {
		v.Allocate()
	}
	return m
}

// Thaw returns the model with the named variables as state, even if no call writes them.
func (m *Model) Thaw(names []string) (model.Source, error) {
	for _, name := range names {
		if !slices.ContainsFunc(m.program.Variables, func(v *model.Variable) bool { return v.Name == name && !v.Local }) {
			return nil, model.NoSuchVariable(name)
		}
	}
	return m.program.model(func(v *model.Variable) bool { return v.Written || slices.Contains(names, v.Name) }), nil
}

// Overridable implements model.Overrider.
func (m *Model) Overridable() []model.Port { return m.program.Overridable }

// Override implements model.Overrider.
func (m *Model) Override(names []string) (_ model.Source, err error) {
	defer fault.Catch(&err)
	return New(m.program.Override(names))
}

// ForReplicas returns the model itself, which has no collectives.
func (m *Model) ForReplicas(int) model.Source { return m }

func newModel(g *Graph, variables []*model.Variable, written func(*model.Variable) bool) *Model {
	m := &Model{graph: g, index: map[*model.Variable]int{}}
	add := func(wanted func(*model.Variable) bool) {
		for _, v := range variables {
			if _, listed := m.index[v]; !listed && wanted(v) {
				m.index[v], m.mutable = len(m.mutable), append(m.mutable, v)
			}
		}
	}
	add(func(v *model.Variable) bool { return written(v) && !v.Local })
	m.written = len(m.mutable)
	add(func(v *model.Variable) bool { return v.Local })
	return m
}

// initialize runs Init on the initial values of the variables.
func (p Program) initialize() error {
	m := newModel(p.Init, p.Variables, func(*model.Variable) bool { return true })
	r := m.pieces(1, p.Compile, true)
	defer r.Close()
	values := make([]*array.Array, m.written)
	for i, v := range m.State() {
		values[i] = v.Initial
	}
	_, values, err := r.run(context.Background(), nil, values)
	for i, a := range values {
		m.mutable[i].Initial = a
	}
	return err
}

// Inputs lists the model's inputs.
func (m *Model) Inputs() []model.Port { return m.inputs }

// Outputs lists the model's results.
func (m *Model) Outputs() []model.Port { return m.outputs }

// State lists the variables that keep their state between calls.
func (m *Model) State() []*model.Variable { return m.mutable[:m.written:m.written] }

// main lowers the model's graph.
func (t *tracer) main(args []Value) []*ir.Value {
	results := t.call(t.model.graph, args, nil)
	if t.model.outputs == nil {
		return nil
	}
	for i, v := range results {
		if _, ok := v.(*ir.Value); !ok {
			fault.Raise(fault.ErrUnsupported, "the result %q is %s, but must be a tensor", t.model.outputs[i].Name, describe(v))
		}
	}
	return Tensors(results)
}
