package tensorflow

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// For a branch or a loop that differs by row, pfor, which is behind tf.vectorized_map, partitions the rows and runs code on each part.
// Such a graph can run as it is written, with lengths that come from data (partition.go).
//
// But if that code keeps its rows apart, it does to many rows what it does to each alone. The whole is then a map, of the code with a single row,
// in which all shapes are static. The compiler vectorises that anew, as it does a weft.Vmap: with SIMD lanes, or by packing the rows that are left.
// pfor_loop.go and pfor_branch.go find such loops and branches. They read ops and edges, and never a node's name.

// isRowwise looks for what pfor leaves of the code that it has vectorised, which stays in a graph until that is pruned.
// That is a placeholder for the number of an iteration, and an IdentityN of placeholders for any reduction across iterations.
func isRowwise(g *pb.Graph) (rowwise bool) {
	lists := append(ir.Each(g.GetLibrary().GetFunction(), (*pb.Function).GetNodeDef), g.GetNode())
	for _, nodes := range lists {
		placeholders := map[string]bool{}
		for _, n := range nodes {
			if n.GetOp() == "PlaceholderWithDefault" {
				placeholders[n.GetName()] = true
				rowwise = rowwise || n.GetAttr()["dtype"].GetType() == pb.DataType_DT_INT32
			}
		}
		for _, n := range nodes {
			if n.GetOp() != "IdentityN" || len(n.GetInput()) == 0 {
				continue
			}
			if source, _, _ := strings.Cut(n.GetInput()[0], ":"); placeholders[source] {
				return false
			}
		}
	}
	return rowwise
}

// source finds a value behind the vertices that only hand it on.
func (e edge) source() edge {
	for len(e.inputs) > 0 && (e.is("Identity") || e.role == passing && e.inputs[0].frame == nil && e.inputs[0].holds == nil) {
		e = e.inputs[0]
	}
	return e
}

func isPartition(v *vertex) bool {
	return v.is("DynamicPartition") && !holdsVariants(v)
}

func isCondition(v *vertex) bool {
	return v.is("Cast") && v.GetAttr()["SrcT"].GetType() == pb.DataType_DT_BOOL
}

func holdsVariants(v *vertex) bool { return v.GetAttr()["T"].GetType() == pb.DataType_DT_VARIANT }

func isCall(v *vertex) bool { return v.is("PartitionedCall") || v.is("StatefulPartitionedCall") }

// handOn is the conversion whose every output is one of the inputs.
func handOn(input int) conversion {
	return func(_ *scope, v *vertex, in []value) []value { return slices.Repeat(in[input:input+1], v.outputs) }
}

// preferMap builds a vectorised loop or branch as a map, and as it is written for the case that the map cannot be one program.
// Within another such map the second form is left out: if this map fails, so does that one, which has its own.
func (s *scope) preferMap(v *vertex, asMap, asWritten func(s *scope) []value) []value {
	if s.mapped {
		return asMap(s)
	}
	first := func(g *dataflow.Graph, _ []value) []value {
		inner := s.within(g)
		inner.mapped = true
		return asMap(inner)
	}
	second := func(g *dataflow.Graph, _ []value) []value { return asWritten(s.within(g)) }
	return s.oneOf(v, nil, nil, []part{first, second}, func(c *dataflow.Context, forms []func() []dataflow.Value) []dataflow.Value {
		return c.Prefer(forms[0], forms[1])
	})
}

// mapRows adds the node that runs code on each row of some tensors, as a tensor of one row, and joins the results.
func (s *scope) mapRows(v *vertex, rows []value, code func(s *scope, row []value) []value) []value {
	g := dataflow.NewGraph(v.GetName())
	results := code(s.within(g), ir.Each(rows, func(value) value { return value{ref: g.Param(), graph: g} }))
	g.Return(refs(results)...)
	return s.add(v, dataflow.Node{Outputs: len(results), Graphs: []*dataflow.Graph{g}, Flow: dataflow.Branching, Open: dataflow.AllOpen, Lower: func(c *dataflow.Context) {
		c.ReturnValues(c.MapRows(c.Values(), func(row []dataflow.Value) []dataflow.Value { return c.Call(g, row) })...)
	}}, rows)
}

// compute adds a node with one output, whose inputs may have open axes.
func (s *scope) compute(v *vertex, lower dataflow.Lowering, in ...value) value {
	return s.add(v, dataflow.Node{Outputs: 1, Open: dataflow.AllOpen, Lower: lower}, s.tensors(in))[0]
}

// settleTransposes makes one permutation of a choice that pfor leaves to the running program, in a product with a shared left operand:
//
//	reshape(transpose(x, where(minimum(shape(x)[0], shape(x)[1]) == 1, [0, 1, 2], [1, 0, 2])), …)
//
// Where the condition holds, the second permutation gives the same order of elements as the first.
func settleTransposes(vertices []*vertex) {
	for _, v := range vertices {
		if !v.is("Reshape") || !v.inputs[0].is("Transpose") {
			continue
		}
		x, choice := v.inputs[0].inputs[0], v.inputs[0].inputs[1]
		if !choice.is("Select") && !choice.is("SelectV2") || !choice.inputs[1].spells(0, 1, 2) || !choice.inputs[2].spells(1, 0, 2) {
			continue
		}
		isDim := func(e edge, axis int) bool {
			return e.is("StridedSlice") && e.inputs[0].is("Shape") && e.inputs[0].inputs[0] == x && e.inputs[1].spells(axis) && e.GetAttr()["shrink_axis_mask"].GetI() == 1
		}
		if test := choice.inputs[0]; test.is("Equal") && test.inputs[1].spells(1) {
			if least := test.inputs[0]; least.is("Minimum") && isDim(least.inputs[0], 0) && isDim(least.inputs[1], 1) {
				choice.role, choice.inputs = passing, choice.inputs[2:]
			}
		}
	}
}

// spells reports whether e is a constant of these integers, or of bools for 0 and 1.
func (e edge) spells(numbers ...int) bool {
	t := e.GetAttr()["value"].GetTensor()
	if !e.is("Const") || !t.GetDtype().Supported() || t.GetDtype() == pb.DataType_DT_STRING {
		return false
	}
	full, stored := t.Decode()
	return full.Len() == len(numbers) && stored.Len() == len(numbers) && !slices.ContainsFunc(ir.Axes(len(numbers)), func(i int) bool { return stored.Float(i) != float64(numbers[i]) })
}
