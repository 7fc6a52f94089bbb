package dataflow

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
)

// mostSampled is the longest vector that is taken for a shape or the like.
const mostSampled = 2 * array.MaxRank

// Lower gives the model as one function.
func (m *Model) Lower(inputs []model.Input) (*model.Whole, error) {
	return m.transformable(inputs, open.NewTable(nil, nil), nil)
}

// LowerOpen implements model.Opener.
func (m *Model) LowerOpen(inputs []model.Input, table *open.Table, called bool) (*model.Whole, error) {
	if !called {
		return m.transformable(inputs, table, nil)
	}
	t := newTracer(m)
	t.track(table)
	t.called, t.lengths.Capacity = true, capacityFor(dimsOf(inputs))
	return t.lowerWhole(inputs, nil)
}

// transformable gives a function that can become part of another. If it would have to be cut, it is lowered
// again with guesses about lengths, and then also about the depth of stacks. It checks those when it runs.
func (m *Model) transformable(inputs []model.Input, table *open.Table, weights []*array.Array) (*model.Whole, error) {
	lower := func(assumes bool, depth int) (*model.Whole, error) {
		t := newTracer(m)
		t.track(table)
		t.lengths.Transformable, t.lengths.Assumes, t.stackDepth = true, assumes, depth
		for _, input := range inputs {
			t.lengths.Capacity = max(t.lengths.Capacity, input.Len())
		}
		return t.lowerWhole(inputs, weights)
	}
	w, err := lower(false, 0)
	if !model.IsCut(err) {
		return w, err
	}
	for _, depth := range []int{0, capacityFor(dimsOf(inputs))} {
		if guessed, other := lower(true, depth); other == nil || open.MustRetrace(other) {
			return guessed, other
		}
	}
	return w, err
}

func dimsOf(inputs []model.Input) []int {
	return slices.Concat(ir.Each(inputs, func(input model.Input) []int { return input.Shape })...)
}

func (t *tracer) lowerWhole(inputs []model.Input, weights []*array.Array) (*model.Whole, error) {
	m := t.model
	t.whole, t.given, t.consulted = true, inputs, make([]bool, len(inputs))
	var w *model.Whole
	asked, err := t.catch(func() {
		args := t.Params(ir.Each(inputs, model.Input.ParamType))
		t.takeSymbols()
		values := slices.Clone(args)
		for i, input := range inputs {
			values[i] = input.Take(t.lengths, args[i])
			if input.DType == array.String { // Strings decide nothing while a model is lowered.
				continue
			}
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
		w = t.wholeOf(args, t.main(Values(values)), initial)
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
		return nil, &fault.Error{Kind: &model.NeedsCut{Cut: asked.cut}, Pos: fault.NodePos(asked.cut.Node), Op: asked.cut.Op, Message: asked.cut.Cause +
			"; so the model can be called, but not transformed, exported, built or applied within another function"}
	}
	return w, nil
}

// wholeOf finishes the function. initial holds the values that the variables started with.
func (t *tracer) wholeOf(args, results []*ir.Value, initial []Value) *model.Whole {
	w, variables := &model.Whole{Pinned: t.pin(args), TakesRooms: true}, t.model.State()
	report := t.describeOutputs(w, results)
	results = t.lengths.Rooms(results)
	for i, v := range variables {
		if t.vars[i] != initial[i] {
			final := t.vars[i].(*ir.Value)
			w.Written, results = append(w.Written, v), append(results, final)
			if initial[i] == nil {
				initial[i] = t.Param(final.Type)
			}
		}
	}
	f, used := t.finish(append(results, report...))
	params := slices.Clone(args)
	if w.TakesSymbols {
		params = append(params, t.lengths.Given())
	}
	for i, v := range variables {
		if param, ok := initial[i].(*ir.Value); ok && (used[param.ID] || t.vars[i] != initial[i]) {
			w.Used, params = append(w.Used, v), append(params, param)
		}
	}
	w.Func, f.Body.Params = f, params
	return w
}

// describeOutputs gives w the true shapes of the outputs, and returns the report if they need one.
func (t *tracer) describeOutputs(w *model.Whole, outputs []*ir.Value) (report []*ir.Value) {
	out := t.lengths.NewTransfer()
	out.KeepsGiven, w.TakesSymbols = true, t.lengths.Given() != nil
	for i, x := range outputs {
		w.Shapes = append(w.Shapes, out.Out(t.lengths.Dims(x)))
		if out.Symbols() > 0 && !t.called {
			cut := t.sizedBy
			cut.Cause = fmt.Sprintf("the size of its result depends on data, and so does that of the output %q", t.model.outputs[i].Name)
			panic(&demand{cut: cut})
		}
	}
	var vector *ir.Value
	if w.Report, vector = out.Report(); vector != nil {
		return []*ir.Value{vector}
	}
	return nil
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
