package dataflow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// Whole is a model as one function. Its parameters are the inputs and then the variables that
// it uses. Its results are the outputs and then the variables that it writes.
type Whole struct {
	*ir.Func
	Used, Written []*Variable
	// Pinned names the inputs whose samples decided a shape. The function fails on other values of them.
	Pinned []string
}

// Input is what is known of an input before a call.
type Input struct {
	array.Type
	// Elements, unless nil, gives the elements. It is called only if a shape depends on them.
	Elements func() *array.Array
	// Sample says that calls may bring other elements. Then they serve only if they are a shape, an axis or the like.
	Sample bool
}

// mostSampled is the longest vector that is taken for a shape or the like.
const mostSampled = 2 * array.MaxRank

// NeedsCut is the kind of the error for a model that cannot be one function. It is a fault.ErrUnsupported.
type NeedsCut struct{ Cut }

func (n *NeedsCut) Error() string { return n.String() }

func (n *NeedsCut) Unwrap() error { return fault.ErrUnsupported }

// WholeOf lowers any model for these inputs, which suit its ports.
func WholeOf(source model.Source, inputs []Input) (*Whole, error) {
	if m, staged := source.(*Model); staged {
		return m.whole(inputs, nil)
	}
	f, err := source.Specialize(typesOf(inputs))
	if err != nil {
		return nil, err
	}
	return &Whole{Func: f}, nil
}

func typesOf(inputs []Input) []array.Type {
	types := make([]array.Type, len(inputs))
	for i, input := range inputs {
		types[i] = input.Type
	}
	return types
}

// Specialize gives the function of the Whole for inputs of which only the types are known.
func (m *Model) Specialize(types []array.Type) (*ir.Func, error) {
	inputs := make([]Input, len(types))
	for i, t := range types {
		inputs[i].Type = t
	}
	w, err := m.whole(inputs, nil)
	if err != nil {
		return nil, err
	}
	return w.Func, nil
}

func (m *Model) whole(inputs []Input, weights []*array.Array) (*Whole, error) {
	t := newTracer(m)
	t.whole, t.given, t.consulted = true, inputs, make([]bool, len(inputs))
	var w *Whole
	asked, err := t.catch(func() {
		args := t.Params(typesOf(inputs))
		for i, input := range inputs {
			if input.Elements != nil && !input.Sample {
				t.fact(args[i]).origin = fromGiven
			} else if input.Elements != nil && input.Rank() <= 1 && input.Len() <= mostSampled {
				t.fact(args[i]).origin = fromSample
			}
		}
		t.vars = make([]Value, len(m.mutable))
		for i, v := range m.Written() {
			if held := v.cell.Type(); held != nil {
				t.vars[i] = t.Param(*held)
			}
		}
		t.tunable = map[*array.Array]*ir.Value{}
		for _, a := range weights {
			t.tunable[a] = t.Param(a.Type)
		}
		initial := slices.Clone(t.vars)
		w = t.wholeOf(args, t.main(Values(args)), initial)
		for _, a := range weights {
			w.Body.Params = append(w.Body.Params, t.tunable[a])
		}
		for i, param := range w.Body.Params {
			param.Index = i
		}
	})
	switch {
	case err != nil:
		return nil, err
	case asked != nil:
		return nil, &fault.Error{Kind: &NeedsCut{asked.cut}, Pos: t.context.node.pos, Op: asked.cut.Op, Message: asked.cut.Cause +
			"; so the model can be called, but not transformed, exported, built or applied within another function"}
	}
	return w, nil
}

// wholeOf finishes the function. initial holds the values that the variables started with.
func (t *tracer) wholeOf(args, results []*ir.Value, initial []Value) *Whole {
	w, variables := &Whole{Pinned: t.pin(args)}, t.model.Written()
	for i, v := range variables {
		if t.vars[i] != initial[i] {
			final := t.vars[i].(*ir.Value)
			if w.Written, results = append(w.Written, v), append(results, final); initial[i] == nil {
				initial[i] = t.Param(final.Type)
			}
		}
	}
	f, used := t.finish(results)
	params := slices.Clone(args)
	for i, v := range variables {
		if param, ok := initial[i].(*ir.Value); ok && (used[param.ID] || t.vars[i] != initial[i]) {
			w.Used, params = append(w.Used, v), append(params, param)
		}
	}
	w.Func, f.Body.Params = f, params
	return w
}

// pin makes the function check the inputs whose samples were consulted, and names them.
func (t *tracer) pin(args []*ir.Value) (names []string) {
	for i, input := range t.given {
		if t.consulted[i] && input.Sample {
			name, sample := t.model.inputs[i].Name, input.Elements().Clone()
			c := &Context{Builder: compose.Builder{Builder: t.Builder}, t: t, node: &node{}}
			c.Check(c.Compare(ir.EQ, args[i], c.Constant(sample)), "input %q is %v, but decides a shape and was fixed at %s", name, args[i], pretty.Array(sample, "%v"))
			names = append(names, name)
		}
	}
	return names
}
