package tensorflow

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/pb"
)

const (
	defaultSignature = "serving_default"
	initSignature    = "__saved_model_init_op"
)

// Signature is one way to call a SavedModel. Its ports are in the order of their names.
// One whose type is not supported has no DType, and one that is sparse or ragged no Tensor.
type Signature struct {
	Name    string
	Feeds   []Feed
	Fetches []Fetch
}

// Signatures lists those of the graph that tags choose, in the order of their names.
func (f *File) Signatures(tags []string) (signatures []Signature, err error) {
	err = f.try(func() {
		if f.saved == nil {
			fault.Raise(fault.ErrInvalid, "this is a GraphDef, which has no signatures")
		}
		g := f.metaGraph(tags)
		for _, name := range signatureNames(g) {
			signatures = append(signatures, signatureOf(g, name))
		}
	})
	return signatures, err
}

func (f *File) metaGraph(tags []string) *pb.MetaGraph {
	graphs := f.saved.GetMetaGraphs()
	if len(tags) == 0 {
		if len(graphs) == 1 {
			return graphs[0]
		}
		tags = []string{"serve"}
	}
	set := func(tags []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(tags))), ",")
	}
	var sets []string
	for _, g := range graphs {
		sets = append(sets, set(g.GetMetaInfoDef().GetTags()))
		if sets[len(sets)-1] == set(tags) {
			return g
		}
	}
	fault.Raise(fault.ErrInvalid, "the SavedModel has no graph with the tags %q: its graphs have %q", set(tags), sets)
	return nil
}

func signatureNames(g *pb.MetaGraph) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.GetSignatureDef())), func(name string) bool { return strings.HasPrefix(name, "__saved_model_") })
}

func signatureOf(g *pb.MetaGraph, name string) Signature {
	def, s := g.GetSignatureDef()[name], Signature{Name: name}
	for _, key := range slices.Sorted(maps.Keys(def.GetInputs())) {
		info := def.GetInputs()[key]
		port := portOf(key, info.GetDtype(), info.GetTensorShape())
		if given := def.GetDefaults()[key]; given.GetDtype().Supported() {
			port.Default = smallTensor(given)
		}
		s.Feeds = append(s.Feeds, Feed{info.GetName(), port})
	}
	for _, key := range slices.Sorted(maps.Keys(def.GetOutputs())) {
		info := def.GetOutputs()[key]
		s.Fetches = append(s.Fetches, Fetch{info.GetName(), portOf(key, info.GetDtype(), info.GetTensorShape())})
	}
	return s
}

func chooseSignature(g *pb.MetaGraph, name string) Signature {
	names := signatureNames(g)
	switch {
	case len(names) == 0:
		fault.Raise(fault.ErrInvalid, "the SavedModel has no signatures: save it with tf.saved_model.save(model, folder, signatures=f), or Keras's model.export(folder)")
	case name == "" && len(names) == 1:
		name = names[0]
	case name == "":
		name = defaultSignature
	}
	if !slices.Contains(names, name) {
		fault.Raise(fault.ErrInvalid, "the SavedModel has no signature %q: it has %q", name, names)
	}
	return signatureOf(g, name)
}

// apply makes options take a signature's inputs, and its results or those of them that are fetched by name.
func (s Signature) apply(options Options) Options {
	options.Results.Among(ir.Each(s.Fetches, func(own Fetch) string { return own.Port.Name })) // refuses any other name
	if len(options.Fetches) == 0 {
		options.Fetches = s.Fetches
	} else {
		options.Fetches = slices.Clone(options.Fetches)
	}
	for i, fetch := range options.Fetches {
		if at := slices.IndexFunc(s.Fetches, func(own Fetch) bool { return own.Port.Name == fetch.Tensor }); at >= 0 && fetch.Port.Name == "" {
			options.Fetches[i] = s.Fetches[at]
		}
		if options.Fetches[i].Tensor == "" {
			fault.Raise(fault.ErrUnsupported, "the result %q is sparse or ragged, which weft does not support", options.Fetches[i].Port.Name)
		}
	}
	if len(options.Feeds) == 0 {
		options.Feeds, options.OnlyFeeds = s.Feeds, true
	}
	for _, feed := range options.Feeds {
		if feed.Tensor == "" {
			fault.Raise(fault.ErrUnsupported, "the input %q is sparse or ragged, which weft does not support", feed.Port.Name)
		}
	}
	return options
}

func (f *File) savedProgram(options Options) dataflow.Program {
	g := f.metaGraph(options.Tags)
	if options.Signature != "" || len(options.Fetches) == 0 || len(options.Feeds) == 0 && len(signatureNames(g)) > 0 {
		options = chooseSignature(g, options.Signature).apply(options)
	}
	l := newLoader(g.GetGraphDef(), f.assets(g))
	l.objects = g.GetObjectGraphDef()
	p, used := l.program(options, l.members(initOps(g)))
	p.Metadata = metadataOf(g.GetGraphDef(), g.GetMetaInfoDef())
	f.restore(l, g.GetSaverDef().GetRestoreOpName(), used)
	return p
}

// initOps names what TensorFlow runs after it has restored the variables.
func initOps(g *pb.MetaGraph) []string {
	if name := g.GetSignatureDef()[initSignature].GetOutputs()[initSignature].GetName(); name != "" {
		return []string{name}
	}
	for _, collection := range []string{"saved_model_main_op", "legacy_init_op"} {
		if names := g.GetCollectionDef()[collection].GetNodeList().GetValue(); len(names) > 0 {
			return names
		}
	}
	return nil
}

// members replaces the NoOps among names with the nodes that they group, so that
// an unsupported table of one signature does not keep another from loading.
func (l *loader) members(names []string) (members []string) {
	r, seen := l.newResolver(l.graph.GetNode()), map[string]bool{}
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		name := parseTensorName(strings.TrimPrefix(queue[0], "^")).node
		if seen[name] {
			continue
		}
		if v := r.describe(name); v.is("NoOp") {
			queue = append(queue, v.GetInput()...)
		} else {
			members = append(members, name)
		}
		seen[name] = true
	}
	return members
}
