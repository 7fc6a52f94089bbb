package tensorflow

import (
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/numeric"
)

// The parts of a DynamicPartition have lengths that come from data. This file keeps what is known of those:
// partitions by the same sides have equal lengths, and a stitch of all the parts of a range is as long as that.

// partitioning identifies the partitions that send their rows to the same places.
type partitioning struct {
	graph *dataflow.Graph
	sides dataflow.Ref
	parts int
}

// share is one side of the partition of a tensor.
type share struct {
	whole       *value
	side, sides int
}

func (s *scope) partition(v *vertex, in []value) []value {
	in = s.tensors(in)
	if holdsVariants(v) || v.outputs > numeric.MostOpenParts {
		return s.emit(v, ruleFor(v), in)
	}
	ruleFor(v)(v.Node) // It refuses the types and attributes that it does not know.
	key := partitioning{s.graph, in[1].ref, v.outputs}
	if s.places == nil {
		s.places = map[partitioning][]value{}
	}
	if s.places[key] == nil {
		s.places[key] = s.add(v, dataflow.Node{Outputs: v.outputs, Open: dataflow.AllOpen, Lower: numeric.PlacesOfParts}, in[1:])
	}
	out := make([]value, v.outputs)
	for side, places := range s.places[key] {
		out[side] = s.compute(v, numeric.Part, in[0], in[1], places)
		out[side].part = &share{&in[0], side, v.outputs}
	}
	return out
}

func (s *scope) stitch(v *vertex, in []value) []value {
	in = s.tensors(in)
	n := len(in) / 2
	seen := map[int]bool{}
	for _, places := range in[:n] {
		if part := places.part; part != nil && in[0].part != nil && part.whole == in[0].part.whole && part.sides == n {
			seen[part.side] = true
		}
	}
	if n == 0 || len(seen) < n {
		out := s.emit(v, ruleFor(v), in)
		out[0].fixed = allFixed(in)
		return out
	}
	ruleFor(v)(v.Node)
	return []value{s.compute(v, numeric.StitchOfParts, append(in, *in[0].part.whole)...)}
}
