package rules

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/onnx/format"
)

// node gives a rule the attributes, and notes which it has read.
type node struct {
	Use
	read     map[string]bool
	decoded  []int // the inputs that the rule can take in an encoded type
	graphs   []*dataflow.Graph
	constant *format.Tensor // what the node is, if its rule says so
	maps     *Maps          // what its output stands for, likewise
}

func (n *node) has(name string) bool { return n.Attributes[name] != nil }

func (n *node) need(names ...string) {
	for _, name := range names {
		require(n.has(name), "the attribute %s is missing", name)
	}
}

// hints passes over attributes that cannot change a result.
func (n *node) hints(names ...string) {
	for _, name := range names {
		n.read[name] = true
	}
}

// hasInput and gives report whether an optional input or output is there.
func (n *node) hasInput(i int) bool { return i < len(n.Inputs) && n.Inputs[i] != "" }
func (n *node) gives(i int) bool    { return i < len(n.Outputs) && n.Outputs[i] != "" }

// attribute returns an empty attribute for one that is absent. own counts its values of the wanted kind.
func (n *node) attribute(name, kind string, own func(*format.Attribute) int) *format.Attribute {
	n.read[name] = true
	a := n.Attributes[name]
	if a == nil {
		return &format.Attribute{}
	}
	require(own(a) > 0 || len(a.Ints)+len(a.Floats)+len(a.Strings) == 0 && a.Tensor == nil && a.Graph == nil,
		"the attribute %s must hold %s", name, kind)
	return a
}

// ints saturates where Go's int is narrower.
func (n *node) ints(name string) []int {
	given := n.int64s(name)
	list := slices.Grow([]int(nil), len(given))
	for _, x := range given {
		list = append(list, int(min(max(x, math.MinInt), math.MaxInt)))
	}
	return list
}

func (n *node) int64s(name string) []int64 {
	return n.attribute(name, "integers", func(a *format.Attribute) int { return len(a.Ints) }).Ints
}

func (n *node) floats(name string) []float64 {
	return n.attribute(name, "floats", func(a *format.Attribute) int { return len(a.Floats) }).Floats
}

func (n *node) texts(name string) []string {
	return n.attribute(name, "text", func(a *format.Attribute) int { return len(a.Strings) }).Strings
}

func only[T any](n *node, name string, list []T, otherwise T) T {
	if !n.has(name) {
		return otherwise
	}
	require(len(list) == 1, "the attribute %s must hold one value, not %d", name, len(list))
	return list[0]
}

func (n *node) int64(name string, otherwise int64) int64 {
	return only(n, name, n.int64s(name), otherwise)
}

func (n *node) int(name string, otherwise int) int { return only(n, name, n.ints(name), otherwise) }

// count is an integer attribute that must be positive. If there is no positive default, it is required.
func (n *node) count(name string, otherwise int) int {
	if otherwise < 1 {
		n.need(name)
	}
	x := n.int(name, otherwise)
	require(x > 0 && x <= math.MaxInt32, "%s must be positive and below 2³¹, not %d", name, x)
	return x
}

func (n *node) float(name string, otherwise float64) float64 {
	return only(n, name, n.floats(name), float64(float32(otherwise)))
}

func (n *node) flag(name string, otherwise bool) bool {
	if !n.has(name) {
		return otherwise
	}
	return n.int(name, 0) != 0
}

// choice is a text attribute whose default is the first of the options.
func (n *node) choice(name string, options ...string) string {
	chosen := only(n, name, n.texts(name), options[0])
	if !slices.Contains(options, chosen) {
		refuse("%s %q", name, chosen)
	}
	return chosen
}

// option is an integer attribute whose default is the first of the options.
func (n *node) option(name string, options ...int) int {
	chosen := n.int(name, options[0])
	if !slices.Contains(options, chosen) {
		refuse("%s %d", name, chosen)
	}
	return chosen
}

// dtype is an attribute that names an element type.
func (n *node) dtype(name string, otherwise array.DType) array.DType {
	element := format.Element(n.int(name, 0))
	dtype, supported := element.DType()
	if element == 0 {
		return otherwise
	} else if !supported {
		refuse("element type %v", element)
	}
	return dtype
}

func (n *node) tensor(name string) *format.Tensor {
	n.read[name] = true
	require(n.has(name) && n.Attributes[name].Tensor != nil, "the attribute %s must hold a tensor", name)
	return n.Attributes[name].Tensor
}

// array is a tensor attribute, whose element type must be one of weft's.
func (n *node) array(name string) *array.Array {
	t := n.tensor(name)
	if _, supported := t.Element.DType(); !supported {
		refuse("element type %v", t.Element)
	}
	return t.Array
}

// graph translates a subgraph, which must have so many inputs and outputs.
func (n *node) graph(name string, inputs, outputs int) *dataflow.Graph {
	n.read[name] = true
	require(n.has(name) && n.Attributes[name].Graph != nil, "the attribute %s must hold a graph", name)
	g := n.Attributes[name].Graph
	require(len(g.Inputs) == inputs && len(g.Outputs) == outputs,
		"%s has %d inputs and %d outputs, not %d and %d", name, len(g.Inputs), len(g.Outputs), inputs, outputs)
	n.graphs = append(n.graphs, n.Subgraph(name))
	return n.graphs[len(n.graphs)-1]
}

// movedInts is a list that was an attribute until an opset made it an input. It is empty if absent.
func (n *node) movedInts(name string, opset, input int) func(*dataflow.Context) []int {
	if n.Opset < opset {
		require(!n.hasInput(input), "%s is an attribute in opset %d, not an input", name, n.Opset)
		list := n.ints(name)
		return func(*dataflow.Context) []int { return slices.Clone(list) }
	}
	return func(c *dataflow.Context) []int { return optionalInts(c, input) }
}

// movedSizes is movedInts for a list whose numbers may be open.
func (n *node) movedSizes(name string, opset, input int) func(*dataflow.Context) []open.Size {
	fixed := n.movedInts(name, opset, input)
	isInput := n.Opset >= opset
	return func(c *dataflow.Context) []open.Size {
		if isInput && c.Optional(input) != nil {
			return c.Sizes(c.In(input))
		}
		return open.Consts(fixed(c)...)
	}
}
