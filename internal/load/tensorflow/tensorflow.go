// Package tensorflow imports SavedModels and GraphDefs.
//
// A graph is pruned to what its fetches need (graph.go). TF1's loops become single vertices
// (frames.go), and its Switches and Merges become forks (guards.go, schedule.go). A scope then builds
// a dataflow.Graph, with every call written out, by the conversions and rules in table.go.
package tensorflow

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

// Options say which part of a file becomes the model.
type Options struct {
	// Tags choose among a SavedModel's graphs. Without any, it is the only one, or else that tagged "serve".
	Tags []string
	// Signature, of a SavedModel, gives Feeds and Fetches unless there are Fetches already. The default is "serving_default".
	Signature string
	// Feeds are the first inputs. Any other placeholder that is needed follows, unless OnlyFeeds is set.
	// If there are no Feeds, so does one with a constant default, which may then be left out of a call.
	Feeds     []Feed
	OnlyFeeds bool
	Fetches   []Fetch
	// Results are further Fetches. With any, an input that nothing reads becomes optional.
	Results model.Results
	// Init names nodes to run once, at load.
	Init []string
	// Devices, unless nil, are those on whose first n a cluster of n replicas runs.
	Devices *ir.ReplicateSpec
	// Compile compiles those nodes, and a SavedModel's own initialisers.
	Compile model.Compiler
}

// Feed makes an input of a tensor, "node" or "node:output", and cuts off what computes it.
// The graph fills in what Port leaves out, and its dtype prevails.
type Feed struct {
	Tensor string
	Port   model.Port
}

// Fetch makes a result of a tensor. If it names a node that has no outputs, each call runs that.
type Fetch struct {
	Tensor string
	Port   model.Port
}

// Load returns the model of a file.
func (f *File) Load(options Options) (*dataflow.Model, error) {
	p, err := f.Program(options)
	if err != nil {
		return nil, err
	}
	m, err := dataflow.New(p)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	return m, nil
}

// Program is Load for a caller that changes the ports or the variables, which have the names
// of their nodes, before it calls dataflow.New.
func (f *File) Program(options Options) (p dataflow.Program, err error) {
	for _, name := range options.Results {
		options.Fetches = append(slices.Clip(options.Fetches), Fetch{Tensor: name})
	}
	err = f.try(func() {
		if f.saved != nil {
			p = f.savedProgram(options)
			return
		}
		if options.Signature != "" || len(options.Tags) > 0 {
			fault.Raise(fault.ErrInvalid, "this is a GraphDef, which has neither signatures nor tags: name the tensors to fetch")
		}
		l := newLoader(f.graph, f.assets(nil))
		if len(options.Fetches) == 0 {
			fault.Raise(fault.ErrInvalid, "a GraphDef does not say what its results are: name them with --fetch, or tensorflow.WithFetches%s", l.sinks())
		}
		p, _ = l.program(options, nil)
		p.Metadata = metadataOf(f.graph, nil)
	})
	return p, err
}

// metadataOf describes a graph. info is nil unless that is in a SavedModel.
func metadataOf(g *pb.Graph, info *pb.MetaGraph_Info) model.Metadata {
	properties := map[string]string{"tags": strings.Join(info.GetTags(), ",")}
	if version := g.GetVersions().GetProducer(); version != 0 {
		properties["graph_version"] = strconv.Itoa(int(version))
	}
	maps.DeleteFunc(properties, func(_, value string) bool { return value == "" })
	return model.Metadata{Producer: "tensorflow", ProducerVersion: info.GetTensorflowVersion(), Properties: properties}
}

// try names the file in any fault.
func (f *File) try(code func()) error {
	err := catch(code)
	if err == nil {
		return nil
	}
	return &fault.Error{Kind: err.Kind, Pos: fault.Pos{File: f.name}, Message: err.Error()}
}

// program builds the graph and its initialisation, and lists the variables that they use.
// Of optional, nodes to run after options.Init, it keeps those that write a variable that the graph uses.
func (l *loader) program(options Options, optional []string) (dataflow.Program, []*resource) {
	l.devices = options.Devices
	open := func(v *vertex) bool {
		return !options.OnlyFeeds && (!v.is("PlaceholderWithDefault") || len(options.Feeds) == 0 && l.defaultOf(v) != nil)
	}
	ports := l.prune(options.Feeds, options.Fetches, nil, open)
	main := l.build(ports)
	p := dataflow.Program{Graph: main.root, Inputs: ports.inputs, Outputs: ports.outputs, Variables: main.locals, Names: l.names, Compile: options.Compile}
	if len(options.Results) > 0 {
		p.SpareUnread()
	}
	used, first := main.used, options.Init
	for _, name := range optional {
		if trial := l.build(l.prune(nil, nil, []string{name}, nil)); slices.ContainsFunc(main.used, func(r *resource) bool { return trial.writes[r] }) {
			first = append(slices.Clip(first), name)
		}
	}
	if len(first) > 0 {
		init := l.build(l.prune(nil, nil, first, nil))
		p.Init, p.Variables, used = init.root, append(p.Variables, init.locals...), union(used, init.used)
	}
	for _, r := range used {
		r.variable.Written, p.Variables = main.writes[r], append(p.Variables, r.variable)
	}
	return p, used
}

// sinks suggests the last few nodes whose outputs nothing uses.
func (l *loader) sinks() string {
	const most = 5
	var names []string
	for _, name := range ends(l.graph) {
		if len(names) < most {
			names = append(names, strconv.Quote(name))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; the graph ends in " + strings.Join(names, ", ")
}
