package tensorflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/numeric"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// A node has a gradient other than its op's if its attribute _gradient_op_type names one, as on the IdentityN that
// tf.custom_gradient leaves, or if it calls a function for which the library lists one. This file gives such a node's
// outputs that gradient or, if it cannot be had, a refusal that only a derivative meets. captures.go finds what it uses.

// form is how a gradient function gives the gradient of one input. Its value is the number of results that this takes.
type form int

const (
	noGradient form = 0
	dense      form = 1
	someRows   form = 3 // an IndexedSlices: rows, their indices and the whole shape
)

// gradient is a gradient function that has been built.
type gradient struct {
	graph *dataflow.Graph // from a cotangent of each output
	forms []form          // for each input
	reads []*resource
}

// withGradient returns out, the outputs of v, with the gradient that the file asks for.
func (s *scope) withGradient(v *vertex, in, out []value) []value {
	name, callee := string(v.GetAttr()["_gradient_op_type"].GetS()), calleeOf(v)
	var build func(s *scope, cts []value) ([]value, []form)
	switch {
	case v.role != asWritten || len(out) == 0:
		return out
	case s.registered[name] != "":
		build = func(s *scope, cts []value) ([]value, []form) { return s.callRegistered(s.registered[name], cts) }
	case name == "Identity" && len(in) == 1:
		build = func(_ *scope, cts []value) ([]value, []form) { return cts[:1], []form{dense} }
	case !isOwnGradient(v, name) && s.inGradient:
		return s.refuseGradient(v, in, out, fmt.Sprintf("TensorFlow has not saved its custom gradient %q, which lies within another", name))
	case !isOwnGradient(v, name):
		return s.refuseGradient(v, in, out, fmt.Sprintf("the file does not hold its custom gradient %q: "+
			"save a SavedModel with tf.saved_model.SaveOptions(experimental_custom_gradients=True)", name))
	case s.gradients[callee.GetName()] != "":
		name = s.gradients[callee.GetName()]
		build = func(s *scope, cts []value) ([]value, []form) {
			call := s.function(&pb.FuncRef{Name: name, Attr: callee.GetAttr()})
			return call(s.graph, slices.Concat(s.tensors(in), cts)), ir.Repeat(dense, len(in))
		}
	default:
		return out
	}
	var g *gradient
	err := catch(func() { g = s.buildGradient(v, in, len(out), build) })
	if err != nil {
		return s.refuseGradient(v, in, out, fmt.Sprintf("its custom gradient %q cannot be used: %v", name, err))
	}
	return s.steer(v, in, out, dataflow.Node{Gradient: g.graph, Lower: g.lower(len(out))})
}

func calleeOf(v *vertex) *pb.FuncRef {
	if isCall(v) {
		return v.GetAttr()["f"].GetFunc()
	}
	return &pb.FuncRef{Name: v.GetOp(), Attr: v.GetAttr()}
}

// isOwnGradient reports whether the gradient of this name is the derivative of what v computes.
func isOwnGradient(v *vertex, name string) bool {
	return name == "" || name == v.GetOp() || isCall(v) && strings.HasPrefix(name, "PartitionedCall") || isSilu(v)
}

// isSilu recognises tf.nn.silu, x·sigmoid(beta·x), whose custom gradient only saves memory. Older versions have no beta.
func isSilu(v *vertex) bool {
	if !v.is("IdentityN") || len(v.inputs) < 2 || !v.inputs[0].is("Mul") {
		return false
	}
	x, factors := v.inputs[1], v.inputs[0].inputs
	if factors[0] != x || !factors[1].is("Sigmoid") {
		return false
	}
	gate := factors[1].inputs[0]
	return len(v.inputs) == 2 && gate == x || len(v.inputs) == 3 && gate.is("Mul") && slices.Equal(gate.inputs, []edge{v.inputs[2], x})
}

// buildGradient builds apart from the model, so that a gradient which writes a variable does not make state of it.
func (s *scope) buildGradient(v *vertex, in []value, outputs int, build func(*scope, []value) ([]value, []form)) *gradient {
	if slices.ContainsFunc(in, isRefused) {
		fault.Raise(fault.ErrUnsupported, "an input comes from an op that weft does not support")
	}
	g := &gradient{graph: dataflow.NewGraph(v.GetName())}
	apart := s.enter(g.graph, &body{})
	apart.builder = &builder{loader: s.loader, root: s.root, writes: map[*resource]bool{}, inGradient: true}
	cts := make([]value, outputs)
	for i := range cts {
		cts[i] = value{ref: g.graph.Param(), graph: g.graph}
	}
	results, forms := build(apart, cts)
	count := 0
	for _, f := range forms {
		count += int(f)
	}
	if len(forms) != len(in) || len(results) != count {
		fault.Raise(fault.ErrInvalid, "it gives %d results for %d inputs", len(results), len(in))
	}
	g.graph.Return(refs(results)...)
	g.forms, g.reads = forms, apart.used
	for _, r := range apart.used {
		if apart.writes[r] {
			fault.Raise(fault.ErrUnsupported, "it writes the variable %q", r.name)
		}
	}
	for _, r := range apart.used {
		s.touch(r, false)
	}
	s.locals = append(s.locals, apart.locals...)
	return g
}

// indexedSlicesSpec is the class of TypeSpec that describes an IndexedSlices.
const indexedSlicesSpec = 2

// callRegistered calls a gradient function of a SavedModel, whose description says which inputs have a gradient.
func (s *scope) callRegistered(name string, cts []value) ([]value, []form) {
	described := s.objects.GetConcreteFunctions()[name]
	signature := described.GetOutputSignature()
	parts := slices.Concat(signature.GetListValue().GetValues(), signature.GetTupleValue().GetValues())
	if parts == nil {
		parts = []*pb.Structure{signature}
	}
	forms := ir.Each(parts, func(part *pb.Structure) form {
		switch {
		case part.GetNoneValue() != nil:
			return noGradient
		case part.GetTypeSpecValue().GetTypeSpecClass() == indexedSlicesSpec:
			return someRows
		case part.GetTensorSpecValue() == nil:
			fault.Raise(fault.ErrUnsupported, "the file does not describe its results as tensors")
		}
		return dense
	})
	return s.function(&pb.FuncRef{Name: name})(s.graph, slices.Concat(cts, ir.Each(described.GetBoundInputs(), s.object))), forms
}

// lower is for a node whose inputs are the outputs, and then the inputs, of the node that has the gradient.
func (g *gradient) lower(outputs int) dataflow.Lowering {
	return func(c *dataflow.Context) {
		ys := c.Values()[:outputs]
		var xs []dataflow.Value
		for i, f := range g.forms {
			if f != noGradient {
				xs = append(xs, c.Value(outputs+i))
			}
		}
		c.ReturnValues(c.Pull(ys, xs, func(cts []dataflow.Value) []dataflow.Value { return g.apply(c, xs, cts) })...)
	}
}

// apply gives the cotangents of xs, the inputs that have a gradient.
func (g *gradient) apply(c *dataflow.Context, xs, cts []dataflow.Value) (dxs []dataflow.Value) {
	for _, r := range g.reads {
		if r.variable.Written {
			c.Unsupported("it reads the variable %q, which the model writes", r.name)
		}
	}
	results := c.Call(g.graph, conjugates(c, cts))
	for _, f := range g.forms {
		switch f {
		case dense:
			dxs = append(dxs, results[0])
		case someRows:
			parts := dataflow.Tensors([]dataflow.Value{xs[len(dxs)], results[1], results[0]})
			dxs = append(dxs, numeric.ScatterRows(c, ir.Add, c.Full(parts[0].Type, 0), parts[1], parts[2]))
		}
		results = results[f:]
	}
	return conjugates(c, dxs)
}

// conjugates converts between the IR's cotangents and TensorFlow's.
func conjugates(c *dataflow.Context, cts []dataflow.Value) []dataflow.Value {
	return ir.Each(cts, func(ct dataflow.Value) dataflow.Value {
		if x, isTensor := ct.(*ir.Value); isTensor {
			return c.Conj(x)
		}
		return ct
	})
}

func (s *scope) refuseGradient(v *vertex, in, out []value, reason string) []value {
	n := len(out)
	return s.steer(v, slices.DeleteFunc(slices.Clone(in), isRefused), out, dataflow.Node{Lower: func(c *dataflow.Context) {
		c.ReturnValues(c.RefuseDerivative(c.Values()[:n], c.Values()[n:], reason)...)
	}})
}

// steer passes out through n, whose inputs are out and then in. What is known of them stays.
func (s *scope) steer(v *vertex, in, out []value, n dataflow.Node) []value {
	n.Outputs, n.Open, out = len(out), dataflow.AllOpen, s.tensors(out)
	given := slices.Concat(out, s.tensors(in))
	for i, x := range out {
		if x.refused { // It must not be kept for the sake of the others.
			given[i] = value{}
		}
	}
	for i, x := range s.add(v, n, given) {
		if !out[i].refused {
			out[i].ref, out[i].graph = x.ref, x.graph
		}
	}
	return out
}
