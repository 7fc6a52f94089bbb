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

// mostSampled is the longest vector that is taken for a shape or the like.
const mostSampled = 2 * array.MaxRank

// Lower gives the model as one function.
func (m *Model) Lower(inputs []model.Input) (*model.Whole, error) { return m.whole(inputs, nil) }

func (m *Model) whole(inputs []model.Input, weights []*array.Array) (*model.Whole, error) {
	t := newTracer(m)
	t.whole, t.given, t.consulted = true, inputs, make([]bool, len(inputs))
	var w *model.Whole
	asked, err := t.catch(func() {
		args := t.Params(model.TypesOf(inputs))
		for i, input := range inputs {
			if input.Elements != nil && !input.Sample {
				t.fact(args[i]).origin = fromGiven
			} else if input.Elements != nil && input.Rank() <= 1 && input.Len() <= mostSampled {
				t.fact(args[i]).origin = fromSample
			}
		}
		t.vars = make([]Value, len(m.mutable))
		for i, v := range m.State() {
			if held := v.Cell().Type(); held != nil {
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
		return nil, &fault.Error{Kind: &model.NeedsCut{Cut: asked.cut}, Pos: t.context.node.pos, Op: asked.cut.Op, Message: asked.cut.Cause +
			"; so the model can be called, but not transformed, exported, built or applied within another function"}
	}
	return w, nil
}

// wholeOf finishes the function. initial holds the values that the variables started with.
func (t *tracer) wholeOf(args, results []*ir.Value, initial []Value) *model.Whole {
	w, variables := &model.Whole{Pinned: t.pin(args)}, t.model.State()
	for i, v := range variables {
		if t.vars[i] != initial[i] {
			final := t.vars[i].(*ir.Value)
			w.Written, results = append(w.Written, v), append(results, final)
			if initial[i] == nil {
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
			c := &Context{Builder: compose.On(t.Builder), t: t, node: &node{}}
			c.Check(c.Compare(ir.EQ, args[i], c.Constant(sample)), "input %q is %v, but decides a shape and was fixed at %s", name, args[i], pretty.Array(sample, "%v"))
			names = append(names, name)
		}
	}
	return names
}
