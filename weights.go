package weft

import (
	"maps"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
)

// Weights returns the float arrays that are stored in the model, as it runs on inputs like in.
// Those that its file gives no name are weight0, weight1… in order of first use. Tables that were
// never trained are among them, but scalars only if they are variables. To fine-tune the model,
// pass some or all to [Model.ApplyWeights].
func (m *Model) Weights(in map[string]Tensor) (weights map[string]Tensor, err error) {
	defer fault.Catch(&err)
	whole, _, err := m.specialize(in, false)
	if err != nil {
		return nil, trace.AsFault(err)
	}
	weights = map[string]Tensor{}
	for name, w := range m.weightsOf(whole) {
		if w.Is(ir.Constant) {
			weights[name] = Tensor{trace.Concrete(w.Literal())}
		} else {
			weights[name] = Tensor{trace.Concrete(w.Splat())}.BroadcastTo(w.Shape...)
		}
	}
	return weights, nil
}

func (m *Model) weightsOf(whole *dataflow.Whole) map[string]*ir.Value {
	named := map[string]*ir.Value{}
	var nameless []*ir.Value
	if staged, ok := m.source.(*dataflow.Model); ok {
		for _, w := range staged.Weights(whole) {
			if name := staged.NameOf(w.Literal()); name != "" && named[name] == nil {
				named[name] = w
			} else {
				nameless = append(nameless, w)
			}
		}
	} else {
		nameless = model.Weights(whole.Func)
	}
	for i := 0; len(nameless) > 0; i++ {
		if name := "weight" + strconv.Itoa(i); named[name] == nil {
			named[name], nameless = nameless[0], nameless[1:]
		}
	}
	return named
}

// ApplyWeights is [Model.Apply] with other values for some or all of the model's [Model.Weights].
func (m *Model) ApplyWeights(g *Graph, weights, in map[string]Tensor) map[string]Tensor {
	defer trace.Blame("ApplyWeights")
	whole, inputs, err := m.specialize(in, false)
	if err != nil {
		panic(trace.AsFault(err))
	}
	stored := m.weightsOf(whole)
	var values []Tensor
	var replaced []*ir.Value
	var literals []*array.Array
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		a := stored[name]
		switch {
		case a == nil:
			invalid("the model has no weight %q among its %d", name, len(stored))
		case !a.Equal(weights[name].v.Type()):
			invalid("%s is %v in the model, not %v", name, a.Type, weights[name].v.Type())
		}
		values, replaced, literals = append(values, weights[name]), append(replaced, a), append(literals, a.Literal())
	}
	if staged, ok := m.source.(*dataflow.Model); !ok {
		whole.Func = model.Lift(whole.Func, replaced)
	} else if whole, err = staged.Tunable(describe(inputs, false), literals); err != nil {
		panic(trace.AsFault(err))
	}
	return m.inline(g.graph(), whole, inputs, values)
}
