package tensorflow

import (
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// A gradient function captures variables, constants and tensors of the functions around its node.
// A SavedModel lists them as objects, by their places in its object graph.

// object gives an object's value to a gradient that is being built in s.
func (s *scope) object(id int32) value {
	objects := s.objects.GetNodes()
	if id < 0 || int(id) >= len(objects) {
		fault.Raise(fault.ErrInvalid, "it captures object %d of %d", id, len(objects))
	}
	tensor := objects[id].GetCapturedTensor()
	for owner := s; owner != nil; owner = owner.caller {
		name, params := owner.body.name, owner.body.params
		bound := s.objects.GetConcreteFunctions()[name].GetBoundInputs()
		if at := slices.Index(bound, id); at >= 0 && !owner.body.partial && len(bound) <= len(params) {
			return s.recall(owner, edge{params[len(params)-len(bound)+at], 0})
		}
		if name != "" && name == tensor.GetConcreteFunction() {
			return s.recall(owner, owner.body.source.linkedEdge(tensor.GetName()))
		}
	}
	name := s.nodeOf(objects[id])
	if name == "" {
		fault.Raise(fault.ErrUnsupported, "it captures %q, which is not to be found from here", tensor.GetName()+objects[id].GetVariable().GetName())
	}
	return s.recall(&scope{body: &body{}}, s.newResolver(s.loader.graph.GetNode()).linkedEdge(name))
}

// nodeOf names the graph's node for a constant, or for a variable whose name no other has.
func (l *loader) nodeOf(object *pb.Objects_Object) string {
	name := object.GetVariable().GetName()
	if name == "" {
		return object.GetConstant().GetOperation()
	}
	l.spend(len(l.objects.GetNodes()) + len(l.graph.GetNode()))
	if slices.ContainsFunc(l.objects.GetNodes(), func(o *pb.Objects_Object) bool { return o != object && o.GetVariable().GetName() == name }) {
		return ""
	}
	for _, n := range l.graph.GetNode() {
		if n.GetOp() == "VarHandleOp" && string(n.GetAttr()["shared_name"].GetS()) == name {
			return n.GetName()
		}
	}
	return ""
}

// linkedEdge finds a tensor that may have been pruned, with all that it needs.
func (r *resolver) linkedEdge(name string) edge {
	e := r.edge(name)
	r.link(nil)
	return e
}

// recall gives the value that e has in owner. What the model itself has not computed is computed
// as part of the gradient, so that the model neither runs it nor is refused for it.
func (s *scope) recall(owner *scope, e edge) value {
	again := s.enter(s.graph, owner.body)
	again.outer = owner
	begun := map[*vertex]bool{}
	var compute func(e edge)
	compute = func(e edge) {
		if x, found := again.find(e); found {
			if x.refused {
				e.fail("it follows from an op that weft does not support")
			}
			return
		}
		if begun[e.vertex] || e.role == parameter || e.isSwitch() || e.is("Merge") || !s.isRepeatable(e.vertex) {
			e.fail("it cannot be computed for a gradient alone")
		}
		begun[e.vertex] = true
		for _, in := range e.inputs {
			compute(in)
		}
		again.visit(e.vertex)
	}
	compute(e)
	return again.value(e)
}
