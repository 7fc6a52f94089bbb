package tensorflow

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
	"github.com/weft/weft/internal/load/tensorflow/numeric"
	"github.com/weft/weft/internal/load/tensorflow/textual"
	"github.com/weft/weft/internal/load/tensorflow/variables"
)

// value is a tensor or a handle, with what is known of it at load.
type value struct {
	ref   dataflow.Ref
	graph *dataflow.Graph // to which ref belongs

	// resources lists what a handle may refer to.
	resources []*resource
	// reference says that it stands for a reference variable, whose value an op reads when it runs.
	reference bool
	fixed     bool         // it follows from shapes and constants
	refused   bool         // it follows from an op that is not supported
	made      bool         // it holds strings that the program computes
	literal   *array.Array // of a constant
	saved     *savedTensor
	part      *share // of an output of a DynamicPartition
}

// scope builds one body, or one side of a fork in it, into a dataflow.Graph.
type scope struct {
	*builder
	graph  *dataflow.Graph
	body   *body
	outer  *scope // of a side of a fork
	caller *scope // from which it was entered
	values map[edge]value
	calls  []string // the functions that it is within
	depth  int
	// looping says that it is within a loop.
	looping bool
	// mapped says that it is within a vectorised loop or branch that is being built for one row.
	mapped bool
}

// enter returns a scope for a body, or a side of a fork, that builds into g.
func (s *scope) enter(g *dataflow.Graph, b *body) *scope {
	if s.depth >= limit.GraphDepth {
		fault.Raise(fault.ErrLimit, "calls, loops and branches nest more than %d deep", limit.GraphDepth)
	}
	return &scope{builder: s.builder, graph: g, body: b, caller: s, values: map[edge]value{}, calls: s.calls, depth: s.depth + 1, looping: s.looping, mapped: s.mapped}
}

// run builds the scope's body on args.
func (s *scope) run(args []value) []value {
	if len(args) != len(s.body.params) {
		fault.Raise(fault.ErrInvalid, "it gives %d inputs to a function that takes %d", len(args), len(s.body.params))
	}
	for i, param := range s.body.params {
		s.values[edge{param, 0}] = args[i]
	}
	s.perform(s.body.schedule(s.library))
	results := make([]value, len(s.body.results))
	for i, e := range s.body.results {
		s.requireAlive(e)
		results[i] = s.value(e)
	}
	return results
}

func (s *scope) perform(steps []step) {
	for _, step := range steps {
		if step.fork != nil {
			s.fork(step.fork)
		} else if v := step.vertex; v.role != parameter {
			v.attempt(func() { s.visit(v) })
		}
	}
}

func (s *scope) value(e edge) value {
	x, found := s.find(e)
	if !found {
		fault.Raise(fault.ErrInvalid, "output %d of %q is used where it has no value", e.output, e.GetName())
	}
	return x
}

func (s *scope) find(e edge) (_ value, found bool) {
	if e.outputs == anyOutputs {
		e.output = 0
	}
	for within := s; within != nil; within = within.outer {
		if x, found := within.values[e]; found {
			return x, true
		}
	}
	return value{}, false
}

func (s *scope) visit(v *vertex) {
	s.spend(1 + len(v.inputs) + max(v.outputs, 0))
	inputs := v.inputs
	if input, sole := s.body.sole[v]; sole {
		inputs = inputs[input : input+1]
	}
	in := ir.Each(inputs, s.value)
	var out []value
	if err := catch(func() { out = s.convert(v, in) }); err != nil && errors.Is(err, fault.ErrUnsupported) {
		out = s.refuse(v, err.Message, in)
	} else if err != nil {
		panic(err)
	}
	if v.outputs != anyOutputs && len(out) != v.outputs {
		v.fail("it has %d outputs, but its function gives %d", v.outputs, len(out))
	}
	for i, x := range s.withGradient(v, in, out) {
		s.values[edge{v, i}] = x
	}
}

// convert adds what v does to the graph. It raises ErrUnsupported to refuse it.
func (s *scope) convert(v *vertex, in []value) []value {
	op := v.GetOp()
	if path, isAsset := s.asset(v); isAsset {
		return path
	}
	switch {
	case s.body.overrides[v] != nil:
		return s.body.overrides[v](s, v, in)
	case v.role == passing, v.isSwitch():
		return slices.Repeat(in[:1], v.outputs)
	case s.worksOnTiles(v):
		return s.refuse(v, "it works on the tile of each of a replica's cores", in)
	case v.special != nil:
		return v.special(s, v, in)
	case v.frame != nil:
		return s.frame(v, in)
	case s.functions[op] != nil:
		return s.callByName(v, in)
	case v.Def == nil:
	case structural[op] != nil:
		return structural[op](s, v, in)
	case variableOps()[op].Rule != nil:
		return v.noteStrings(s.access(v, variableOps()[op], in))
	case textual.Lowers(v.Node):
		lower := textual.Lower(v.Node, ir.Each(in, func(x value) *array.Array { return x.literal }))
		return v.noteStrings(s.add(v, dataflow.Node{Outputs: v.outputs, Lower: lower, Open: dataflow.AllOpen}, s.tensors(in)))
	case s.ruleFor(v) != nil:
		out := s.emit(v, s.ruleFor(v), s.tensors(in[:len(in)-numeric.Unread(op)]))
		for i := range out {
			out[i].fixed = givesShape[op] || allFixed(in)
		}
		return v.noteStrings(out)
	}
	return s.refuse(v, "", in)
}

// emit adds v as a rule lowers it.
func (s *scope) emit(v *vertex, rule node.Rule, in []value) []value {
	lower := rule(v.Node)
	v.RefuseUnread()
	return s.add(v, dataflow.Node{Outputs: v.outputs, Lower: lower, Open: openInputs(v), Effect: hasEffect(v.GetOp())}, in)
}

// add completes n as a node for v, and adds it.
func (s *scope) add(v *vertex, n dataflow.Node, in []value) []value {
	n.Name, n.Op, n.Inputs = v.GetName(), v.GetOp(), refs(in)
	refused := n.Lower == nil || slices.ContainsFunc(in, isRefused)
	out := make([]value, n.Outputs)
	for i, ref := range s.graph.Add(n) {
		out[i] = value{ref: ref, graph: s.graph, refused: refused}
	}
	return out
}

// refuse adds v as unsupported. It stays if its outputs are used, or if it may have effects.
func (s *scope) refuse(v *vertex, why string, in []value) []value {
	outputs := v.outputs
	if outputs == anyOutputs {
		outputs = 1
	}
	effect := outputs == 0 || hasEffect(v.GetOp()) || s.body.awaited[v] && (v.Def == nil || v.Def.Stateful)
	return s.add(v, dataflow.Node{Outputs: outputs, Refusal: why, Effect: effect}, in)
}

func isRefused(x value) bool { return x.refused }

func allFixed(values []value) bool {
	return len(values) > 0 && !slices.ContainsFunc(values, func(x value) bool { return !x.fixed })
}

func refs(values []value) []dataflow.Ref {
	list := make([]dataflow.Ref, len(values))
	for i, x := range values {
		list[i] = x.ref
	}
	return list
}

// static is a constant that any scope may use.
func (s *scope) static(v dataflow.Value) value { return value{ref: s.root.Static(v), graph: s.root} }

// tensors reads those of values that are references.
//
// As in TensorFlow, where an Identity shares its input's memory, a reference is read by the
// op that computes on it, and not by those that hand it on.
func (s *scope) tensors(values []value) []value {
	read := slices.Clone(values)
	for i, x := range values {
		if x.reference {
			n := dataflow.Node{Name: x.resources[0].name, Op: "VariableV2", Inputs: refs(values[i : i+1]), Outputs: 1, Lower: variables.Read}
			read[i] = value{ref: s.graph.Add(n)[0], graph: s.graph}
		}
	}
	return read
}

// within returns a scope that builds more of the same body into g.
func (s *scope) within(g *dataflow.Graph) *scope {
	inner := s.enter(g, s.body)
	inner.outer = s
	return inner
}
