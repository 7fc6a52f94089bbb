// Package format reads ONNX files. The structure comes first, and then each weight
// goes straight to its final place. It also copies a file with other weights.
package format

import (
	"cmp"
	"io"
	"strings"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
)

// Model is the structure of a file.
type Model struct {
	Metadata  model.Metadata
	Opsets    Opsets
	Graph     *Graph
	Functions []*Function

	tensors []*Tensor // all of them, at any depth
}

// Opsets gives the version of each domain. The default domain is "".
type Opsets map[string]int

// Graph is a list of nodes with what they start from.
type Graph struct {
	Name, Description string
	Inputs, Outputs   []Port
	Initializers      []*Tensor
	Nodes             []*Node
}

// Function is an op that a model defines by other ops.
type Function struct {
	Domain, Name, Overload string
	Opsets                 Opsets
	Defaults               []*Attribute
	Body                   Graph
}

// Node is one use of an op. An optional input or output that is left out is "".
type Node struct {
	Name, Domain, Op, Overload string
	Inputs, Outputs            []string
	Attributes                 []*Attribute
	// Scope is the path of the PyTorch module that it came from, if the exporter recorded that.
	Scope string
}

// Attribute is a node's setting. A single number or string is a list of one.
type Attribute struct {
	Name    string
	Refers  string // to an attribute of the enclosing function, which has the value
	Ints    []int64
	Floats  []float64
	Strings []string
	Tensor  *Tensor
	Graph   *Graph
}

// Port is an input or an output of a graph.
type Port struct {
	Name string
	// Container is "" for a tensor, or else "sequence", "map", "optional" or "sparse tensor".
	Container string
	Element   Element // of a tensor or of a map's values; zero if it is not declared
	Ranked    bool
	Dims      []Dim
}

// Dim is a dimension of a Port. An open one has a negative size, and may have a name.
type Dim struct {
	Size int64
	Name string
}

// Parse reads the structure of a model. The file must stay open until ReadTensors is done.
func Parse(file io.ReaderAt, size int64) (_ *Model, err error) {
	defer fault.Catch(&err)
	m, whole := &Model{Opsets: Opsets{}}, span{reader: &reader{file: file, size: size}, end: size}
	m.Metadata.Properties = map[string]string{}
	const pointer = "version https://git-lfs."
	if string(whole.peek(0, int(min(size, int64(len(pointer)))))) == pointer {
		corrupt("it is a Git LFS pointer; fetch the model with git lfs pull")
	}
	for number, f := range whole.fields() {
		switch number {
		case 2:
			m.Metadata.Producer = f.text()
		case 3:
			m.Metadata.ProducerVersion = f.text()
		case 4:
			m.Metadata.Domain = f.text()
		case 5:
			m.Metadata.Version = f.integer()
		case 6:
			m.Metadata.Description = f.text()
		case 7:
			m.Graph = m.graph(f.message())
		case 8:
			m.Opsets.add(f.message())
		case 14:
			key, value := parseEntry(f.message())
			m.Metadata.Properties[key] = value
		case 25:
			m.Functions = append(m.Functions, m.function(f.message()))
		}
	}
	if m.Graph == nil {
		corrupt("it has no graph")
	}
	if len(m.Opsets) == 0 {
		corrupt("it names no opset: the file may be cut short")
	}
	m.Metadata.Name, m.Metadata.Description = m.Graph.Name, cmp.Or(m.Metadata.Description, m.Graph.Description)
	return m, nil
}

func domain(f field) string {
	if name := f.text(); name != "ai.onnx" {
		return name
	}
	return ""
}

func (o Opsets) add(s span) {
	name, version := "", int64(0)
	for number, f := range s.fields() {
		switch number {
		case 1:
			name = domain(f)
		case 2:
			version = f.integer()
		}
	}
	o[name] = int(min(max(version, 0), 1<<30))
}

func (m *Model) graph(s span) *Graph {
	g := &Graph{}
	for number, f := range s.fields() {
		switch number {
		case 1:
			g.Nodes = append(g.Nodes, m.node(f.message()))
		case 2:
			g.Name = f.text()
		case 10:
			g.Description = f.text()
		case 5:
			g.Initializers = append(g.Initializers, m.keep(parseTensor(f.message())))
		case 11:
			g.Inputs = append(g.Inputs, parsePort(f.message()))
		case 12:
			g.Outputs = append(g.Outputs, parsePort(f.message()))
		case 15:
			g.Initializers = append(g.Initializers, m.keep(parseSparse(f.message())))
		}
	}
	return g
}

func (m *Model) keep(t *Tensor) *Tensor {
	m.tensors = append(m.tensors, t)
	return t
}

func (m *Model) function(s span) *Function {
	fn := &Function{Opsets: Opsets{}}
	for number, f := range s.fields() {
		switch number {
		case 1:
			fn.Name = f.text()
		case 4:
			fn.Body.Inputs = append(fn.Body.Inputs, Port{Name: f.text()})
		case 5:
			fn.Body.Outputs = append(fn.Body.Outputs, Port{Name: f.text()})
		case 7:
			fn.Body.Nodes = append(fn.Body.Nodes, m.node(f.message()))
		case 9:
			fn.Opsets.add(f.message())
		case 10:
			fn.Domain = domain(f)
		case 11:
			fn.Defaults = append(fn.Defaults, m.attribute(f.message()))
		case 13:
			fn.Overload = f.text()
		}
	}
	return fn
}

func (m *Model) node(s span) *Node {
	n := &Node{}
	for number, f := range s.fields() {
		switch number {
		case 1:
			n.Inputs = append(n.Inputs, f.text())
		case 2:
			n.Outputs = append(n.Outputs, f.text())
		case 3:
			n.Name = f.text()
		case 4:
			n.Op = f.text()
		case 5:
			n.Attributes = append(n.Attributes, m.attribute(f.message()))
		case 7:
			n.Domain = domain(f)
		case 8:
			n.Overload = f.text()
		case 9:
			if key, value := parseEntry(f.message()); key == "pkg.torch.onnx.name_scopes" {
				n.Scope = innermostModule(value)
			}
		}
	}
	return n
}

// innermostModule reads a Python list of modules and then an op, such as [”, 'encoder', 'encoder.query', 'linear'].
func innermostModule(scopes string) string {
	names := strings.Split(scopes, "', '")
	if len(names) < 2 {
		return ""
	}
	return strings.Clone(strings.TrimPrefix(names[len(names)-2], "['"))
}

func (m *Model) attribute(s span) *Attribute {
	const floatKind, intKind, stringKind = 1, 2, 3
	a, kind := &Attribute{}, int64(0)
	for number, f := range s.fields() {
		switch number {
		case 1:
			a.Name = f.text()
		case 2, 7:
			a.Floats = f.appendFloats(a.Floats)
		case 3, 8:
			a.Ints = f.appendIntegers(a.Ints)
		case 4, 9:
			a.Strings = append(roomy(a.Strings), f.text())
		case 5:
			a.Tensor = m.keep(parseTensor(f.message()))
		case 6:
			a.Graph = m.graph(f.message())
		case 20:
			kind = f.integer()
		case 21:
			a.Refers = f.text()
		case 22:
			a.Tensor = m.keep(parseSparse(f.message()))
		}
	}
	switch { // writers of proto3 leave out a value that is zero
	case kind == floatKind && a.Floats == nil:
		a.Floats = []float64{0}
	case kind == intKind && a.Ints == nil:
		a.Ints = []int64{0}
	case kind == stringKind && a.Strings == nil:
		a.Strings = []string{""}
	}
	return a
}

func parsePort(s span) Port {
	var p Port
	for number, f := range s.fields() {
		switch number {
		case 1:
			p.Name = f.text()
		case 2:
			p.parseType(f.message())
		}
	}
	return p
}

func (p *Port) parseType(s span) {
	for number, f := range s.fields() {
		switch number {
		case 1:
			p.parseTensorType(f.message())
		case 4:
			p.Container = "sequence"
		case 5:
			for number, values := range f.message().fields() {
				if number == 2 {
					p.parseType(values.message())
				}
			}
			p.Container = "map"
		case 8:
			p.Container = "sparse tensor"
		case 9:
			p.Container = "optional"
		}
	}
}

func (p *Port) parseTensorType(s span) {
	for number, f := range s.fields() {
		switch number {
		case 1:
			p.Element = Element(f.integer())
		case 2:
			p.Ranked = true
			for number, dim := range f.message().fields() {
				if number == 1 {
					p.Dims = append(p.Dims, parseDim(dim.message()))
				}
			}
		}
	}
}

func parseDim(s span) Dim {
	dim := Dim{Size: -1}
	for number, f := range s.fields() {
		switch number {
		case 1:
			dim.Size = f.integer()
		case 2:
			dim.Name = f.text()
		}
	}
	return dim
}
