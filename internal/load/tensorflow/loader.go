package tensorflow

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// loader builds parts of one graph, which share their variables.
type loader struct {
	*library
	graph   *pb.Graph
	objects *pb.Objects       // of a SavedModel
	devices *ir.ReplicateSpec // for clusters; nil for those of the back end
	assets  *assets
	shared  map[string]*resource
	names   map[*array.Array]string // of constants
}

func newLoader(g *pb.Graph, files *assets) *loader {
	return &loader{library: newLibrary(g), graph: g, assets: files, shared: map[string]*resource{}, names: map[*array.Array]string{}}
}

// builder builds one dataflow.Graph, with all that is nested in it.
type builder struct {
	*loader
	root   *dataflow.Graph
	used   []*resource
	writes map[*resource]bool
	locals []*model.Variable
	arrays []*resource // the TensorArrays, in the order in which they are built
	places map[partitioning][]value

	inGradient bool // it builds a custom gradient
}

// pruned is a body of the graph itself, with its ports.
type pruned struct {
	body
	inputs, outputs []model.Port
	// unusable refuses the ports of other types than tensors have, along with any unsupported ops.
	unusable []dataflow.Node
}

func (v *vertex) isPlaceholder() bool {
	return v.is("Placeholder") || v.is("PlaceholderV2") || v.is("PlaceholderWithDefault")
}

// placeholders decides whether a placeholder that is needed, and is no feed, becomes an input.
type placeholders func(v *vertex) bool

// prune finds what fetches and targets need, up to feeds. A fetch of a node with no outputs is a target.
func (l *loader) prune(feeds []Feed, fetches []Fetch, targets []string, open placeholders) *pruned {
	r, p := l.newResolver(l.graph.GetNode()), &pruned{}
	for _, feed := range feeds {
		name := parseTensorName(feed.Tensor)
		v := r.describe(name.node)
		v.requireOutput(name.output)
		if r.fed[name] != nil {
			fault.Raise(fault.ErrInvalid, "the tensor %q is fed twice", feed.Tensor)
		}
		r.fed[name] = newParameter(name.node)
		p.addInput(r.fed[name], l.portFor(feed, edge{v, name.output}), v.OutputType(name.output))
	}
	for _, fetch := range fetches {
		if _, isNode := r.places[fetch.Tensor]; isNode && r.describe(fetch.Tensor).outputs == 0 {
			targets = append(slices.Clip(targets), fetch.Tensor)
			continue
		}
		name := parseTensorName(fetch.Tensor)
		p.results = append(p.results, r.edge(fetch.Tensor))
		p.addOutput(fetch, r.describe(name.node).OutputType(name.output))
	}
	for _, name := range targets {
		p.targets = append(p.targets, r.target(parseTensorName(name).node))
	}
	var found []*vertex
	ports := map[*vertex]model.Port{} // read before the vertex stops being a placeholder
	clusters := r.linkClusters(func(v *vertex) bool {
		takes := open != nil && l.assets.paths[v.GetName()] == "" && v.isPlaceholder() && open(v)
		if takes {
			port := l.portFor(Feed{Tensor: v.GetName()}, edge{v, 0})
			port.Default = l.defaultOf(v)
			found, ports[v] = append(found, v), port
		}
		return takes
	})
	slices.SortFunc(found, func(a, b *vertex) int { return a.place - b.place })
	for _, v := range found {
		p.addInput(v, ports[v], v.OutputType(0))
	}
	settleTransposes(r.all)
	l.structureLoops(l.structureClusters(&p.body, append(r.all, p.params...), clusters))
	l.findBranches(&p.body)
	return p
}

func (p *pruned) usable(what, name string, dtype pb.DataType) bool {
	if dtype == pb.DataType_DT_INVALID || dtype.Supported() {
		return true
	}
	p.unusable = append(p.unusable, dataflow.Node{Name: name, Op: what, Refusal: "type " + dtype.Name(), Effect: true})
	return false
}

func (p *pruned) addInput(param *vertex, port model.Port, dtype pb.DataType) {
	if p.usable("an input", port.Name, dtype) && port.DType == 0 {
		fault.Raise(fault.ErrInvalid, "the type of %q is not known, so it cannot be fed", port.Name)
	}
	p.params, p.inputs = append(p.params, param), append(p.inputs, port)
}

func (p *pruned) addOutput(fetch Fetch, dtype pb.DataType) {
	port := fetch.Port
	if port.Name == "" {
		port.Name = fetch.Tensor
	}
	if port.DType == 0 {
		port.AnyRank = true
		if dtype.Supported() {
			port.DType = dtype.DType()
		}
	}
	if slices.ContainsFunc(p.outputs, func(other model.Port) bool { return other.Name == port.Name }) {
		fault.Raise(fault.ErrInvalid, "two results are named %q", port.Name)
	}
	p.usable("a result", port.Name, dtype)
	p.outputs = append(p.outputs, port)
}

func portOf(name string, dtype pb.DataType, shape *pb.Shape) model.Port {
	dims, rankKnown := shape.Dims()
	port := model.Port{Name: name, Type: array.Type{Shape: dims}, AnyRank: !rankKnown}
	if dtype.Supported() {
		port.DType = dtype.DType()
	}
	return port
}

// lastLegacyProducer is the last version of graphs in which a Placeholder's empty shape meant any.
const lastLegacyProducer = 21

// portFor completes a feed's port with what the graph says of the tensor.
func (l *loader) portFor(feed Feed, e edge) model.Port {
	shape := &pb.Shape{UnknownRank: true}
	if stated := e.GetAttr()["shape"].GetShape(); stated != nil && e.isPlaceholder() {
		if !e.is("Placeholder") || len(stated.GetDim()) > 0 || l.graph.GetVersions().GetProducer() > lastLegacyProducer {
			shape = stated
		}
	}
	port, declared := feed.Port, portOf(feed.Tensor, e.OutputType(e.output), shape)
	if port.Name == "" {
		port.Name = feed.Tensor
	}
	if port.DType == 0 || port.AnyRank {
		port.Shape, port.AnyRank = declared.Shape, declared.AnyRank
	}
	if declared.DType != 0 {
		port.DType = declared.DType
	}
	return port
}

// defaultOf gives the default of a placeholder, if it is a constant of moderate size.
func (l *loader) defaultOf(v *vertex) *array.Array {
	if v.GetOp() != "PlaceholderWithDefault" || len(v.GetInput()) != 1 {
		return nil
	}
	name := parseTensorName(v.GetInput()[0]).node
	l.spend(len(l.graph.GetNode()) / 16)
	for _, n := range l.graph.GetNode() {
		if t := n.GetAttr()["value"].GetTensor(); n.GetName() == name && n.GetOp() == "Const" && t.GetDtype().Supported() {
			return smallTensor(t)
		}
	}
	return nil
}

// smallTensor gives a tensor's elements, or nil if they would take much more memory than they do in the file.
func smallTensor(t *pb.Tensor) *array.Array {
	const mostAdded = 1 << 16
	if full, stored := t.Decode(); full.Bytes() > stored.Bytes()+mostAdded {
		return nil
	}
	return t.Dense()
}

// build makes a graph with a parameter for each of p's inputs, and a result for each of its outputs.
func (l *loader) build(p *pruned) *builder {
	b := &builder{loader: l, root: dataflow.NewGraph("main"), writes: map[*resource]bool{}}
	s := &scope{builder: b, graph: b.root, body: &p.body, values: map[edge]value{}}
	args := make([]value, len(p.params))
	for i := range args {
		args[i] = value{ref: b.root.Param(), graph: b.root}
	}
	for _, port := range p.unusable {
		b.root.Add(port)
	}
	// A Blank takes the type that a loop or a branch gives it.
	var locals []*model.Variable // apart from b, which would keep the whole file alive
	b.root.Add(dataflow.Node{Name: "locals", Op: "NoOp", Effect: true, Lower: func(c *dataflow.Context) {
		for _, v := range locals {
			c.Store(v, dataflow.Blank{})
		}
	}})
	b.root.Return(refs(s.tensors(s.run(args)))...)
	b.root.Trim()
	locals = b.locals
	return b
}
