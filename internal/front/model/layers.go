package model

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// Layer is a node that reads weights. It has the fields of weft.Layer.
type Layer struct {
	Name, Op string
	Weights  []string
}

// Layered is a Source whose file is a graph of named nodes.
type Layered interface {
	// Layers describes each node, without its weights, by the position that its ops have in the IR.
	Layers() map[fault.Pos]Layer
}

// LayersOf lists in order the nodes that compute with some weights of f, which source has lowered.
// It works on the IR, where every format's ways of handing a weight to a node have become a few ops.
func LayersOf(source Source, f *ir.Func, weights map[string]*ir.Value) []Layer {
	s := &layerSearch{names: map[*array.Array]string{}, holds: map[*ir.Value]string{}, index: map[fault.Pos]int{}, searched: map[*ir.Func]bool{}}
	if layered, ok := source.(Layered); ok {
		s.nodes = layered.Layers()
	}
	for name, v := range weights {
		s.holds[v] = name
		if v.Is(ir.Constant) {
			s.names[v.Literal()] = name
		}
	}
	s.search(f.Body)
	return s.layers
}

type layerSearch struct {
	nodes    map[fault.Pos]Layer
	names    map[*array.Array]string // each use of a weight may have a constant of its own
	holds    map[*ir.Value]string    // the weight that a value is, in some layout or dtype, or ""
	searched map[*ir.Func]bool

	layers []Layer
	index  map[fault.Pos]int // into layers
}

func (s *layerSearch) search(r *ir.Region) {
	for _, op := range r.Ops {
		switch {
		case op.Kind == ir.Constant:
			s.holds[op.Results[0]] = cmp.Or(s.holds[op.Results[0]], s.names[op.Literal()])
		case op.Kind == ir.Call:
			s.call(op)
		case op.Kind == ir.While:
			for _, inner := range op.Regions {
				s.pass(inner.Params, op.Args)
			}
		case op.Kind.Has(ir.StaticView), op.Kind == ir.Convert, op.Kind == ir.Extent:
			if name := s.holds[op.Args[0]]; name != "" {
				s.holds[op.Results[0]] = name
			}
		default:
			for _, arg := range op.Args {
				s.note(op, s.holds[arg])
			}
		}
		for _, inner := range op.Regions {
			s.search(inner)
		}
	}
}

// call searches a function once for its own weights, and again whenever it is handed some.
func (s *layerSearch) call(op *ir.Op) {
	callee := op.Callee()
	handed := slices.ContainsFunc(op.Args, func(v *ir.Value) bool { return s.holds[v] != "" })
	if handed || !s.searched[callee] {
		s.searched[callee] = !handed
		s.pass(callee.Body.Params, op.Args)
		s.search(callee.Body)
	}
	s.pass(op.Results, callee.Body.Results)
}

func (s *layerSearch) pass(to, from []*ir.Value) {
	for i, v := range from {
		s.holds[to[i]] = s.holds[v]
	}
}

// note adds a weight, unless it is "", to the layer of op.
func (s *layerSearch) note(op *ir.Op, weight string) {
	if weight == "" {
		return
	}
	i, found := s.index[op.Pos]
	if !found {
		layer, isNode := s.nodes[op.Pos]
		if !isNode {
			layer = Layer{Name: op.Pos.String(), Op: op.Kind.String()}
		}
		i = len(s.layers)
		s.index[op.Pos], s.layers = i, append(s.layers, layer)
	}
	if layer := &s.layers[i]; !slices.Contains(layer.Weights, weight) {
		layer.Weights = append(layer.Weights, weight)
	}
}
