package onnx

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/onnx/format"
	"github.com/weft/weft/internal/load/onnx/rules"
)

type functionName struct{ domain, name, overload string }

type translator struct {
	functions    map[functionName]*format.Function
	expanding    map[*format.Function]bool
	sizes        map[*format.Graph]int
	nodes, depth int
}

func newTranslator(m *format.Model) *translator {
	t := &translator{functions: map[functionName]*format.Function{}, expanding: map[*format.Function]bool{}, sizes: map[*format.Graph]int{}}
	for _, f := range m.Functions {
		t.functions[functionName{f.Domain, f.Name, f.Overload}] = f
	}
	return t
}

// size counts the nodes of g with its functions expanded, up to just past the limit.
func (t *translator) size(g *format.Graph) int {
	if size, known := t.sizes[g]; known || g == nil {
		return size
	}
	t.sizes[g] = 0 // recursion is reported where it is expanded
	size := 0
	for _, n := range g.Nodes {
		if f := t.functions[functionName{n.Domain, n.Op, n.Overload}]; f != nil {
			size += t.size(&f.Body)
		}
		for _, a := range n.Attributes {
			size = min(size+t.size(a.Graph), limit.Nodes)
		}
		size = min(size, limit.Nodes) + 1
	}
	t.sizes[g] = size
	return size
}

func tooLarge() {
	fault.Raise(fault.ErrLimit, "with its functions expanded, the model has more than %d nodes or is more than %d deep", limit.Nodes, limit.Waiting)
}

// scope holds the names of one graph, or of one call of a function.
type scope struct {
	*translator
	graph     *dataflow.Graph
	outer     *scope // whose names are visible here
	opsets    format.Opsets
	prefix    string             // for the names of nodes in a function
	arguments map[string]setting // the attributes of the call

	values    map[string]value
	producers map[string]*format.Node
	begun     map[*format.Node]bool
}

type value struct {
	dataflow.Ref
	encoded *format.Tensor // the weight whose bytes it is, if weft lacks the element type; few ops take one
	dims    []format.Dim   // nil unless they follow from what the graph declares
	maps    *rules.Maps    // nil unless it is a matrix that stands for maps
}

// setting is an attribute, and the scope of the names in it.
type setting struct {
	*format.Attribute
	scope *scope
}

func invalid(format string, args ...any) { fault.Raise(fault.ErrInvalid, format, args...) }

// fill makes s.graph the translation of g, and returns its inputs and outputs.
func (s *scope) fill(g *format.Graph) (params, outputs []value) {
	params = make([]value, len(g.Inputs))
	for i, port := range g.Inputs {
		params[i] = value{Ref: s.graph.Param(), dims: port.Dims}
		if port.Container == "map" && s.outer == nil {
			params[i].maps = &rules.Maps{}
		}
	}
	var results []dataflow.Ref
	outputs = s.add(g, params)
	for i, result := range outputs {
		if result.encoded != nil {
			fault.Raise(fault.ErrUnsupported, "output %q has the element type %v, which is not supported", g.Outputs[i].Name, result.encoded.Element)
		}
		results = append(results, result.Ref)
	}
	s.graph.Return(results...)
	return params, outputs
}

// add adds the nodes of g, and returns its outputs.
func (s *scope) add(g *format.Graph, inputs []value) []value {
	s.values, s.producers, s.begun = map[string]value{}, map[string]*format.Node{}, map[*format.Node]bool{}
	claim := func(name string) {
		if _, taken := s.values[name]; name != "" && (taken || s.producers[name] != nil) {
			invalid("the name %q is given to two values", name)
		}
	}
	for i, port := range g.Inputs {
		claim(port.Name)
		s.values[port.Name] = inputs[i]
	}
	for _, t := range g.Initializers {
		if !slices.ContainsFunc(g.Inputs, func(p format.Port) bool { return p.Name == t.Name }) {
			s.values[t.Name] = s.constant(t)
		}
	}
	for _, n := range g.Nodes {
		for _, name := range n.Outputs {
			claim(name)
			s.producers[name] = n
		}
	}
	for _, n := range g.Nodes {
		if !s.begun[n] {
			s.node(n)
		}
	}
	outputs := make([]value, len(g.Outputs))
	for i, port := range g.Outputs {
		outputs[i] = s.lookup(port.Name)
	}
	return outputs
}

func (s *scope) constant(t *format.Tensor) value {
	if t.Array == nil {
		refusal := fmt.Sprintf("element type %v", t.Element)
		return value{Ref: s.graph.Add(dataflow.Node{Name: t.Name, Op: "Constant", Outputs: 1, Refusal: refusal})[0]}
	}
	v := value{Ref: s.graph.Const(t.Array)}
	if t.Element.Encoded() {
		v.encoded = t
	}
	return v
}

// lookup finds a value. Nodes should be in order, but tools that edit models leave some that are not.
func (s *scope) lookup(name string) value {
	if name == "" {
		return value{}
	}
	cyclic := false
	for at := s; at != nil; at = at.outer {
		if n := at.producers[name]; n != nil && !at.begun[n] {
			at.node(n)
		}
		if v, found := at.values[name]; found {
			return v
		}
		cyclic = cyclic || at.producers[name] != nil
	}
	if cyclic {
		invalid("%q depends on itself", name)
	}
	invalid("nothing gives the value %q", name)
	return value{}
}

func (s *scope) node(n *format.Node) {
	s.begun[n] = true
	s.nodes, s.depth = s.nodes+1, s.depth+1
	if s.nodes > limit.Nodes || s.depth > limit.Waiting {
		tooLarge()
	}
	inputs := make([]value, len(n.Inputs))
	for i, name := range n.Inputs {
		inputs[i] = s.lookup(name)
	}
	var outputs []value
	if f := s.functions[functionName{n.Domain, n.Op, n.Overload}]; f != nil {
		outputs = s.call(n, f, inputs)
	} else {
		outputs = s.apply(n, inputs)
	}
	if len(outputs) < len(n.Outputs) {
		invalid("%s %q gives %d outputs, not %d", n.Op, s.nameOf(n), len(outputs), len(n.Outputs))
	}
	for i, name := range n.Outputs {
		s.values[name] = outputs[i]
	}
	s.depth--
}

func (s *scope) nameOf(n *format.Node) string {
	if n.Name == "" && len(n.Outputs) > 0 {
		return s.prefix + cmp.Or(n.Outputs...)
	}
	return s.prefix + n.Name
}

// settings resolves a node's references to the attributes of a call.
func (s *scope) settings(n *format.Node) map[string]setting {
	settings := map[string]setting{}
	for _, a := range n.Attributes {
		if a.Refers == "" {
			settings[a.Name] = setting{a, s}
		} else if given, found := s.arguments[a.Refers]; found {
			settings[a.Name] = given
		}
	}
	return settings
}

func (s *scope) call(n *format.Node, f *format.Function, inputs []value) []value {
	if s.expanding[f] {
		invalid("the function %s calls itself", f.Name)
	}
	if len(inputs) > len(f.Body.Inputs) {
		invalid("the function %s takes %d inputs, not %d", f.Name, len(f.Body.Inputs), len(inputs))
	}
	s.expanding[f] = true
	defer delete(s.expanding, f)
	inner := &scope{translator: s.translator, graph: s.graph, opsets: f.Opsets, prefix: s.nameOf(n) + "/", arguments: s.settings(n)}
	for _, a := range f.Defaults {
		if _, given := inner.arguments[a.Name]; !given {
			inner.arguments[a.Name] = setting{a, inner}
		}
	}
	return inner.add(&f.Body, append(inputs, make([]value, len(f.Body.Inputs)-len(inputs))...))
}

func (s *scope) apply(n *format.Node, inputs []value) []value {
	settings := s.settings(n)
	use := rules.Use{Node: n, Name: s.nameOf(n), Opset: s.opsets[n.Domain], Attributes: map[string]*format.Attribute{}}
	for name, setting := range settings {
		use.Attributes[name] = setting.Attribute
	}
	use.Subgraph = func(name string) *dataflow.Graph {
		at := settings[name].scope
		inner := &scope{translator: s.translator, graph: s.graph.Nested(name), outer: at, opsets: at.opsets, prefix: at.prefix, arguments: at.arguments}
		inner.fill(settings[name].Graph)
		return inner.graph
	}
	for _, input := range inputs {
		use.Encoded, use.Maps = append(use.Encoded, input.encoded), append(use.Maps, input.maps)
		use.Dims = append(use.Dims, input.dims)
	}
	node := rules.Bind(use)
	if node.Constant != nil {
		return []value{s.constant(node.Constant)}
	}
	if n.Op == "Identity" && len(inputs) == 1 {
		node.Maps = inputs[0].maps
	}
	for _, input := range inputs {
		node.Inputs = append(node.Inputs, input.Ref)
	}
	var outputs []value
	for _, ref := range s.graph.Add(node.Node) {
		outputs = append(outputs, value{Ref: ref, dims: use.DeclaredDims(), maps: node.Maps})
	}
	return outputs
}
