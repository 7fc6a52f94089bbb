package dataflow

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// stored emits an array that the model's file holds.
func (t *tracer) stored(a *array.Array) *ir.Value {
	if param := t.tunable[a]; param != nil {
		return param
	}
	return t.Constant(a)
}

// Weights lists a constant for each float array of the model's file that w computes with,
// in order of first use. A scalar is among them only if it is a variable.
func (m *Model) Weights(w *model.Whole) (weights []model.Weight) {
	wanted := map[*array.Array]bool{}
	graphs := map[*Graph]bool{}
	m.graph.walk(graphs, func(*node) {})
	for g := range graphs {
		for _, static := range g.statics {
			if a, ok := static.(*array.Array); ok {
				wanted[a] = a.Rank() > 0
			}
		}
	}
	for _, v := range m.program.Variables {
		if _, mutable := m.index[v]; !mutable && v.Initial != nil {
			wanted[v.Initial] = true
		}
	}
	for op := range w.Body.All() {
		if a := op.Literal(); a != nil && wanted[a] && a.DType.Is(array.Inexact) && a.Len() > 0 {
			weights, wanted[a] = append(weights, model.Weight{Name: m.names[a], Value: op.Results[0]}), false
		}
	}
	return weights
}

// Layers implements model.Layered.
func (m *Model) Layers() map[fault.Pos]model.Layer {
	layers := map[fault.Pos]model.Layer{}
	m.graph.walk(map[*Graph]bool{}, func(n *node) {
		layer := model.Layer{Name: n.Name, Op: n.Op}
		if n.Scope != "" {
			layer.Name = n.Scope + "/" + n.Name
		}
		layers[n.pos] = layer
	})
	return layers
}

// Lift lowers the model anew with parameters in place of some weights, so that nothing is decided by their stored values.
func (m *Model) Lift(_ *model.Whole, inputs []model.Input, weights []*ir.Value) (*model.Whole, error) {
	return m.transformable(inputs, open.NewTable(nil, nil), ir.Each(weights, (*ir.Value).Literal))
}
