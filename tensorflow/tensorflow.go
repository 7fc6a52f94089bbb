// Package tensorflow loads TensorFlow's SavedModels and GraphDefs, with no need of TensorFlow.
//
// A SavedModel's inputs and results have the names that its signature gives them. A GraphDef's
// are named as they are fed and fetched. Variables that a call writes keep their state, and are
// listed by [weft.Model.Vars]. The supported ops are in docs/tensorflow.md.
package tensorflow

import (
	"io/fs"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/runner"
	"github.com/weft/weft/internal/load/tensorflow"
)

// Load reads a SavedModel's folder, or a GraphDef in binary or text form. The options are those
// of this package and of [weft.Jit], and [weft.WithResults].
// If the model uses what weft does not support, the error
// is a [weft.ErrUnsupported] that lists every such operation with the names of its nodes.
func Load(path string, options ...weft.Option) (*weft.Model, error) {
	file, err := tensorflow.Open(path)
	if err != nil {
		return nil, err
	}
	return load(file, options)
}

// LoadFS is [Load] for a model in fsys, such as an [embed.FS].
func LoadFS(fsys fs.FS, path string, options ...weft.Option) (*weft.Model, error) {
	file, err := openFS(fsys, path)
	if err != nil {
		return nil, err
	}
	return load(file, options)
}

func openFS(fsys fs.FS, path string) (*tensorflow.File, error) {
	if fsys == nil {
		return nil, fault.New(fault.ErrInvalid, "a file system is needed, not nil")
	}
	return tensorflow.OpenFS(fsys, path)
}

func load(file *tensorflow.File, options []weft.Option) (*weft.Model, error) {
	own, others := split(options)
	own.Results, others = bridge.Results(others)
	config, err := bridge.Config(others...)
	if err != nil {
		return nil, err
	}
	own.Compile = runner.Initializer(config)
	source, err := file.Load(own)
	if err != nil {
		return nil, err
	}
	return bridge.NewModel(source, others...)
}

// Signatures lists the names of a SavedModel's signatures, in order, even those that weft
// cannot run. It reads no weights. The only option that applies is [WithTags].
func Signatures(path string, options ...weft.Option) ([]string, error) {
	file, err := tensorflow.Open(path)
	if err != nil {
		return nil, err
	}
	return signatures(file, options)
}

// SignaturesFS is [Signatures] for a model in fsys.
func SignaturesFS(fsys fs.FS, path string, options ...weft.Option) ([]string, error) {
	file, err := openFS(fsys, path)
	if err != nil {
		return nil, err
	}
	return signatures(file, options)
}

func signatures(file *tensorflow.File, options []weft.Option) ([]string, error) {
	own, others := split(options)
	if len(others)+len(own.Signature)+len(own.Feeds)+len(own.Fetches)+len(own.Init) > 0 || own.Devices != nil {
		return nil, fault.New(fault.ErrInvalid, "only the option WithTags applies to listing signatures")
	}
	all, err := file.Signatures(own.Tags)
	var names []string
	for _, signature := range all {
		names = append(names, signature.Name)
	}
	return names, err
}

// WithSignature chooses a SavedModel's signature. The default is "serving_default", or the only one.
func WithSignature(name string) weft.Option {
	return option("WithSignature", func(o *tensorflow.Options) { o.Signature = name })
}

// WithTags chooses among the graphs of a SavedModel. The default is the only one, or else that tagged "serve".
func WithTags(tags ...string) weft.Option {
	tags = slices.Clone(tags)
	return option("WithTags", func(o *tensorflow.Options) { o.Tags = append(o.Tags, tags...) })
}

// WithFetches names the results, each a tensor such as "node" or "node:1", or a result of the
// signature. A GraphDef needs it. A node with no outputs, such as a training op, runs on each call
// and gives no result. What the fetches do not need is left out, supported or not.
func WithFetches(tensors ...string) weft.Option {
	tensors = slices.Clone(tensors)
	return option("WithFetches", func(o *tensorflow.Options) {
		for _, tensor := range tensors {
			o.Fetches = append(o.Fetches, tensorflow.Fetch{Tensor: tensor})
		}
	})
}

// WithFeeds makes inputs of any tensors, in place of what computes them and of a signature's inputs.
// Placeholders that the results still need are inputs too, unless they have a default.
// Without this option, one whose default is a constant is an optional input.
func WithFeeds(tensors ...string) weft.Option {
	tensors = slices.Clone(tensors)
	return option("WithFeeds", func(o *tensorflow.Options) {
		for _, tensor := range tensors {
			o.Feeds = append(o.Feeds, tensorflow.Feed{Tensor: tensor})
		}
	})
}

// WithInit names nodes to run once, at load, such as the "init" that gives a GraphDef's variables their values.
func WithInit(nodes ...string) weft.Option {
	nodes = slices.Clone(nodes)
	return option("WithInit", func(o *tensorflow.Options) { o.Init = append(o.Init, nodes...) })
}

// WithDevices says where the graph's TPU clusters run: one of n replicas runs on the first n devices.
// The default is this process's cores, or the devices of the PJRT plugin that the model is compiled for.
func WithDevices(devices weft.Devices) weft.Option {
	return option("WithDevices", func(o *tensorflow.Options) { o.Devices = new(bridge.Replicas(devices)) })
}

func option(name string, set func(*tensorflow.Options)) weft.Option {
	return bridge.Option(dispatch.Option{Name: "tensorflow." + name, Valid: true, Loading: set})
}

// split applies this package's options, and returns the others.
func split(options []weft.Option) (own tensorflow.Options, others []weft.Option) {
	for _, o := range options {
		if set, ok := bridge.OptionOf(o).Loading.(func(*tensorflow.Options)); ok {
			set(&own)
		} else {
			others = append(others, o)
		}
	}
	return own, others
}
