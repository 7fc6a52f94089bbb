package tensorflow

import (
	"slices"

	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/lists"
	"github.com/weft/weft/internal/load/tensorflow/pb"
	"github.com/weft/weft/internal/load/tensorflow/variables"
)

// resource is a variable, a half of a table, a TensorArray or a stack.
type resource struct {
	name     string
	variable *model.Variable
	dtype    pb.DataType
	shape    *pb.Shape
	saved    *savedTensor     // where a checkpoint has it
	table    *variables.Table // of which it is the keys or the values
	array    *lists.Array
	written  bool
	holds    []*resource // the handles that are pushed on a stack
	escapes  bool        // a TensorArray outlasts the trip of the loop that makes it
}

// anonymous is the shared name of a resource that is shared with no other node.
const anonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"

// stored finds or makes the variable for one part of a resource. Nodes that share a name share it.
func (s *scope) stored(v *vertex, part string, dtype pb.DataType, shape *pb.Shape) *resource {
	key := v.Text("shared_name")
	if key == "" || key == anonymous {
		key = v.GetName()
	}
	key = v.Text("container") + "\x00" + key + part
	if s.shared[key] == nil {
		s.shared[key] = &resource{name: v.GetName(), variable: &model.Variable{Name: v.GetName() + part}, dtype: dtype, shape: shape}
	}
	s.touch(s.shared[key], false)
	return s.shared[key]
}

func (s *scope) variable(v *vertex, _ []value) []value {
	v.DType("dtype")
	r := s.stored(v, "", v.Type("dtype"), v.Shape("shape"))
	handle := s.static(r.variable)
	handle.resources, handle.reference = []*resource{r}, v.GetOp() != "VarHandleOp"
	return []value{handle}
}

// touch notes that the graph uses a variable.
func (b *builder) touch(r *resource, writes bool) {
	r.written = r.written || writes
	if r.variable == nil {
		return
	}
	written, used := b.writes[r]
	b.writes[r] = written || writes
	if !used {
		b.used = append(b.used, r)
	}
}

// access builds an op on variables.
func (s *scope) access(v *vertex, op variables.Op, in []value) []value {
	handles := in[:op.Variables]
	for _, handle := range handles {
		for i, r := range handle.resources {
			s.touch(r, op.Writes)
			if (v.GetOp() == "Assign" || v.GetOp() == "AssignVariableOp") && in[1].saved != nil {
				r.saved = in[1].saved
			}
			if r.table != nil && op.Writes && 1+i < len(in) && in[1+i].saved != nil {
				r.saved = in[1+i].saved
			}
		}
	}
	lower := op.Rule(v.Node)
	v.RefuseUnread()
	n := dataflow.Node{Outputs: v.outputs, Lower: lower, Open: op.Open, Effect: op.Writes}
	if op.Refers {
		n.Outputs = 0
	}
	out := s.add(v, n, slices.Concat(handles, s.tensors(in[op.Variables:])))
	if op.Refers {
		return handles[:1]
	}
	return out
}

// local makes storage that lasts for one call.
func (b *builder) local(name string) *model.Variable {
	v := &model.Variable{Name: name, Local: true}
	b.locals = append(b.locals, v)
	return v
}

// create adds v, which stores into local variables, as a rule lowers it.
func (s *scope) create(v *vertex, lower dataflow.Lowering, in []value) []value {
	return s.add(v, dataflow.Node{Outputs: v.outputs, Lower: lower, Open: dataflow.AllOpen, Effect: true}, s.tensors(in))
}

func (s *scope) tensorArray(v *vertex, in []value) []value {
	a := &lists.Array{Variable: s.local(v.GetName()), Gradients: map[string]*lists.Gradient{}}
	if s.looping {
		a.Made = s.local(v.GetName())
	}
	out := s.create(v, a.Create(v.Node), in)
	out[0].resources = []*resource{{name: v.GetName(), array: a}}
	s.arrays = append(s.arrays, out[0].resources[0])
	return out
}

// forget ends a trip, which has made some TensorArrays. It empties those that nothing can refer to any more, so that the loop need not carry them.
func (s *scope) forget(v *vertex, made []*resource, results []value) {
	for _, x := range results {
		for _, r := range x.resources {
			r.escapes = true
		}
	}
	if len(made) == 0 {
		return
	}
	s.add(v, dataflow.Node{Effect: true, Lower: func(c *dataflow.Context) {
		for _, r := range made {
			if !r.escapes && len(r.array.Gradients) == 0 {
				c.Store(r.array.Variable, dataflow.Blank{})
			}
		}
	}}, nil)
}

func (s *scope) tensorArrayGradient(v *vertex, in []value) []value {
	if len(in[0].resources) != 1 || in[0].resources[0].array == nil {
		v.Refuse("it is not known which TensorArray it is for")
	}
	gradients, source := in[0].resources[0].array.Gradients, v.Text("source")
	if gradients[source] == nil {
		gradients[source] = &lists.Gradient{Variable: s.local(v.GetName()), Owner: s.local(v.GetName())}
	}
	return s.create(v, gradients[source].Open, in)
}

func (s *scope) stack(v *vertex, in []value) []value {
	out := s.create(v, lists.CreateStack(s.local(v.GetName()))(v.Node), in)
	out[0].resources = []*resource{{name: v.GetName()}}
	return out
}

func (s *scope) stackPush(v *vertex, in []value) []value {
	in = s.tensors(in)
	for _, r := range in[1].resources {
		r.escapes = true
	}
	for _, stack := range in[0].resources {
		stack.holds = union(stack.holds, in[1].resources)
	}
	return s.emit(v, lists.StackPush(in[1].fixed), in)
}

func (s *scope) stackPop(v *vertex, in []value) []value {
	out := s.emit(v, lists.StackPop, in)
	for _, stack := range in[0].resources {
		out[0].resources = union(out[0].resources, stack.holds)
	}
	return out
}
