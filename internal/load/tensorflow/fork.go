package tensorflow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/lists"
)

// selector gives the value that a fork tests.
func (s *scope) selector(e edge) value {
	x := s.value(e)
	if x.reference { // Later forks on it must agree with this one, whatever has been written by then.
		key := edge{e.vertex, -1 - e.output}
		for within := s; within != nil; within = within.outer {
			if read, found := within.values[key]; found {
				return read
			}
		}
		x = s.tensors([]value{x})[0]
		s.values[key] = x
	}
	return x
}

// fork builds a TF1 branch. Its results are both outputs of each Merge, and then what
// escapes from each side, which is Blank on the others.
func (s *scope) fork(f *fork) {
	escapes, pinned := slices.Concat(f.escapes...), map[edge]bool{}
	s.spend(f.ways * (1 + len(escapes) + len(f.merges)))
	sides := make([]part, f.ways)
	for side := range sides {
		sides[side] = func(g *dataflow.Graph, _ []value) []value {
			inner := s.within(g)
			inner.perform(f.sides[side])
			return append(inner.merged(f, side), inner.escaping(f, side, pinned)...)
		}
	}
	named := f.selector.vertex
	if len(f.merges) > 0 {
		named = f.merges[0]
	}
	out := s.branch(named, s.selector(f.selector), nil, sides...)
	for i, merge := range f.merges {
		s.values[edge{merge, 0}], s.values[edge{merge, 1}] = out[2*i], out[2*i+1]
	}
	for i, e := range escapes {
		if x := out[2*len(f.merges)+i]; pinned[e] {
			s.values[e] = s.adapt(e.vertex, x, lists.Unpin)
		} else if _, found := s.values[e]; !found {
			s.values[e] = x
		}
	}
}

func (s *scope) merged(f *fork, side int) (results []value) {
	for _, merge := range f.merges {
		input := s.body.alive[merge][side]
		x := []value{s.value(merge.inputs[input])}
		if merge.GetOp() == "Merge" {
			x = s.tensors(x)
		}
		results = append(results, x[0], s.constant(array.Scalar(array.Int32, float64(input))))
	}
	return results
}

func (s *scope) escaping(f *fork, side int, pinned map[edge]bool) (results []value) {
	blank := s.static(dataflow.Blank{})
	for from, escapes := range f.escapes {
		for _, e := range escapes {
			x := blank
			if from == side {
				switch given := s.value(e); {
				case given.graph != s.graph: // it was only handed on
					s.outer.values[e] = given
				case given.fixed:
					x, pinned[e] = s.adapt(e.vertex, given, lists.Pin), true
				default:
					x = given
				}
			}
			results = append(results, x)
		}
	}
	return results
}

// adapt changes the form of a value that is fixed.
func (s *scope) adapt(v *vertex, x value, change func(*dataflow.Context, dataflow.Value) dataflow.Value) value {
	x = s.add(v, dataflow.Node{Outputs: 1, Open: 1, Lower: func(c *dataflow.Context) { c.ReturnValues(change(c, c.Value(0))) }}, []value{x})[0]
	x.fixed = true
	return x
}

// merge is reached only by a Merge that ends no fork. It is given the input that is alive, if only one can be.
func (s *scope) merge(v *vertex, in []value) []value {
	input, sole := s.body.sole[v]
	if !sole {
		v.Refuse("its inputs are not the sides of one Switch")
	}
	if v.GetOp() == "Merge" {
		in = s.tensors(in)
	}
	return []value{in[0], s.constant(array.Scalar(array.Int32, float64(input)))}
}

// requireAlive makes it an error to take a result from a side that did not run.
func (s *scope) requireAlive(e edge) {
	if s.body.guardOf(e).isNever() {
		e.fail("it is fetched, but needs both sides of a Switch")
	}
	for _, held := range s.body.guardOf(e) {
		s.add(e.vertex, dataflow.Node{Effect: true, Lower: func(c *dataflow.Context) {
			way, last := c.Convert(c.In(0), array.Uint32), float64(held.ways-1)
			c.Check(c.Eq(c.Min(way, last), c.Scalar(array.Uint32, float64(held.side))), "it is fetched, but is in a branch that did not run")
		}}, []value{s.selector(held.selector)})
	}
}
