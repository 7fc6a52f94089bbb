package runner

import (
	"maps"
	"slices"
	"strconv"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/store"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/ir"
)

// Weights returns by name the float arrays that are stored in the model, as it runs on inputs like in.
func (m *Model[Tensor]) Weights(in map[string]Tensor) (weights map[string]Tensor, err error) {
	defer asFault(&err)
	defer fault.Catch(&err)
	m = m.mustFor(in)
	whole, _, err := m.lower(in, false)
	if err != nil {
		return nil, err
	}
	weights = map[string]Tensor{}
	for name, w := range m.weightsOf(whole) {
		if w.Is(ir.Constant) {
			weights[name] = tree.Wrap[Tensor](trace.Concrete(store.Detach(w.Literal())))
		} else {
			weights[name] = tree.Wrap[Tensor](trace.Splat(w.Splat(), w.Shape))
		}
	}
	return weights, nil
}

// Layers lists the nodes that compute with the Weights.
func (m *Model[Tensor]) Layers(in map[string]Tensor) (_ []model.Layer, err error) {
	defer asFault(&err)
	defer fault.Catch(&err)
	m = m.mustFor(in)
	whole, _, err := m.lower(in, false)
	if err != nil {
		return nil, err
	}
	return model.LayersOf(m.Source, whole.Func, m.weightsOf(whole)), nil
}

// weightsOf numbers the weights that have no name of their own.
func (m *Model[Tensor]) weightsOf(whole *model.Whole) map[string]*ir.Value {
	named := map[string]*ir.Value{}
	var nameless []*ir.Value
	for _, w := range m.Source.Weights(whole) {
		if w.Name != "" && named[w.Name] == nil {
			named[w.Name] = w.Value
		} else {
			nameless = append(nameless, w.Value)
		}
	}
	for i := 0; len(nameless) > 0; i++ {
		if name := "weight" + strconv.Itoa(i); named[name] == nil {
			named[name], nameless = nameless[0], nameless[1:]
		}
	}
	return named
}

// ApplyWeights is Apply with other values for some of the Weights. It raises faults.
func (m *Model[Tensor]) ApplyWeights(g *trace.Graph, weights, in map[string]Tensor) map[string]Tensor {
	m = m.mustFor(in)
	whole, inputs, err := m.lower(in, false)
	if err != nil {
		panic(trace.AsFault(err))
	}
	stored := m.weightsOf(whole)
	var values []*trace.Value
	var replaced []*ir.Value
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		old, value := stored[name], tree.Unwrap(weights[name])
		switch {
		case old == nil:
			fault.Raise(fault.ErrInvalid, "the model has no weight %q among its %d", name, len(stored))
		case !old.Equal(value.Type()):
			fault.Raise(fault.ErrInvalid, "%s is %v in the model, not %v", name, old.Type, value.Type())
		}
		values, replaced = append(values, value), append(replaced, old)
	}
	lifted, err := m.Source.Lift(whole, describe(inputs, false), replaced)
	if err != nil {
		panic(trace.AsFault(err))
	}
	return m.inline(g, lifted, inputs, values)
}
