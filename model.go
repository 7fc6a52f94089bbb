package weft

import (
	"context"
	"maps"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/opaque"
	"github.com/weft/weft/internal/front/runner"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
)

// Model is a program loaded from a file, by the package stablehlo, tensorflow or onnx. It is an
// ordinary compiled function from named inputs to named results. It is safe for concurrent use.
//
// One program serves all lengths of an open dimension up to a bound, and so also sizes that depend on data.
// Where such a size has no bound, the model is cut: it runs up to there before the rest is compiled.
type Model struct {
	box[dispatch.Traceable[map[string]Tensor]] // a *runner.Model
}

// runner returns what runs the model, or else the reason why nothing does.
func (m *Model) runner() (*runner.Model[Tensor], error) {
	var held dispatch.Traceable[map[string]Tensor]
	if m != nil {
		held = opaque.Contents(m.box)
	}
	return dispatch.Usable[*runner.Model[Tensor]](held, true)
}

// loaded is runner for the methods that panic.
func (m *Model) loaded() *runner.Model[Tensor] {
	r, err := m.runner()
	if err != nil {
		panic(err)
	}
	return r
}

// Call runs the model, as [Func.Call] does.
func (m *Model) Call(ctx context.Context, in map[string]Tensor) (map[string]Tensor, error) {
	var out map[string]Tensor
	err := m.CallInto(ctx, in, &out)
	return out, err
}

// CallInto runs the model and reuses the memory of earlier results, as [Func.CallInto] does.
// A model that is cut replaces them.
func (m *Model) CallInto(ctx context.Context, in map[string]Tensor, out *map[string]Tensor) error {
	r, err := m.runner()
	if err != nil {
		return err
	}
	return r.CallInto(ctx, in, out)
}

// Apply uses the model within a function, whose program it becomes part of.
// An input whose elements decide a shape must be concrete.
func (m *Model) Apply(g *Graph, in map[string]Tensor) map[string]Tensor {
	defer trace.Blame("Apply")
	return m.loaded().Apply(g.graph(), in)
}

// Compile prepares the model for inputs like these, as [Func.Compile] does.
// Of a model that is cut it compiles and describes the first piece.
func (m *Model) Compile(ctx context.Context, in map[string]Tensor) (*Program, error) {
	r, err := m.runner()
	if err != nil {
		return nil, err
	}
	return programOf(r.Compile(ctx, in))
}

// Stats returns the counters of the model's cache of programs, or of pieces once it is cut.
func (m *Model) Stats() Stats {
	r, err := m.runner()
	if err != nil {
		return Stats{}
	}
	return statsOf(r.Stats())
}

// Close frees the compiled code, as [Func.Close] does.
func (m *Model) Close() {
	if r, err := m.runner(); err == nil {
		r.Close()
	}
}

// Vars returns, by name, the variables that the model's calls write. Those that they
// only read are constants, and are among its [Model.Weights].
func (m *Model) Vars() map[string]*Var {
	vars := map[string]*Var{}
	for name, v := range m.loaded().Vars {
		vars[name] = (*Var)(unsafe.Pointer(v))
	}
	return vars
}

// Weights returns the float arrays that are stored in the model, as it runs on inputs like in.
// Those that its file gives no name are weight0, weight1… in order of first use. Tables that were
// never trained are among them, but scalars only if they are variables. To fine-tune the model,
// pass some or all to [Model.ApplyWeights]. Large weights may be copied on each call, so keep the result.
func (m *Model) Weights(in map[string]Tensor) (weights map[string]Tensor, err error) {
	r, err := m.runner()
	if err != nil {
		return nil, err
	}
	return r.Weights(in)
}

// Layer is a node of a model's graph that reads stored weights.
type Layer struct {
	// Name is the node's, such as "/encoder/layer.0/attention/self/query/MatMul".
	// If the file records the node's module apart from that, the module's path and a slash come first.
	Name string
	// Op is the kind of node, in the words of the model's format, such as "MatMul" or "Conv".
	Op string
	// Weights has keys of [Model.Weights], in the order in which the node uses them: a kernel comes before its bias.
	Weights []string
}

// Layers lists in order the nodes that compute with the model's [Model.Weights], as it runs on inputs like in.
// It finds a weight whose own name says nothing, such as "onnx::MatMul_852". A node that only
// transposes, reshapes or casts a weight is passed over, and a shared weight is in several layers.
// StableHLO has no nodes, so there each op is a layer, which is named by its place in the file.
func (m *Model) Layers(in map[string]Tensor) ([]Layer, error) {
	r, err := m.runner()
	if err != nil {
		return nil, err
	}
	layers, err := r.Layers(in)
	if err != nil {
		return nil, err
	}
	return ir.Each(layers, func(l model.Layer) Layer { return Layer(l) }), nil
}

// ApplyWeights is [Model.Apply] with other values for some or all of the model's [Model.Weights].
func (m *Model) ApplyWeights(g *Graph, weights, in map[string]Tensor) map[string]Tensor {
	defer trace.Blame("ApplyWeights")
	return m.loaded().ApplyWeights(g.graph(), weights, in)
}

// Port describes an input or a result of a [Model].
type Port struct {
	Name  string
	DType DType
	Shape []int // with -1 for a dimension that the inputs decide
	// AnyRank says that the model states no shape at all, and Shape is nil.
	AnyRank bool
	// DimNames is nil, or has for each dimension the model's name for it, such as "batch", or "".
	DimNames []string
	// Optional marks an input that has a default.
	Optional bool
}

// Inputs lists the model's inputs, in order.
func (m *Model) Inputs() []Port { return portsOf(m.loaded().Source.Inputs()) }

// Outputs lists the model's results, in order.
func (m *Model) Outputs() []Port { return portsOf(m.loaded().Source.Outputs()) }

// Labels names the columns of a result or an input that is a matrix in place of a list of maps, such as the result of ONNX's ZipMap.
// Integer labels are in decimal. It is nil for any other name.
func (m *Model) Labels(name string) []string {
	source := m.loaded().Source
	for _, p := range slices.Concat(source.Outputs(), source.Inputs()) {
		if p.Name == name {
			return slices.Clone(p.Labels.Text)
		}
	}
	return nil
}

// Overridable lists the inputs of an ONNX model that have initializers. They are weights, and not among its [Model.Inputs],
// but a call may give any of them another value, by name. Each set of them that calls give has its own programs.
func (m *Model) Overridable() []Port { return portsOf(m.loaded().Source.Outline().Overridable) }

// Metadata is what a file says of its model. What it does not say is empty.
type Metadata struct {
	Name        string
	Description string
	// Domain and Version tell the model from others, as in "com.example" and 3.
	Domain  string
	Version int64
	// Producer is the tool that wrote the file.
	Producer        string
	ProducerVersion string
	// Properties has any other entries, such as ONNX's metadata_props.
	Properties map[string]string
}

// Metadata returns what the model's file says of it.
func (m *Model) Metadata() Metadata {
	metadata := Metadata(m.loaded().Source.Outline().Metadata)
	metadata.Properties = maps.Clone(metadata.Properties)
	return metadata
}

func portsOf(ports []model.Port) []Port {
	listed := make([]Port, len(ports))
	for i, p := range ports {
		listed[i] = Port{
			Name: p.Name, DType: DType(p.DType), Shape: slices.Clone(p.Shape),
			AnyRank: p.AnyRank, DimNames: slices.Clone(p.Dims), Optional: p.Default != nil,
		}
	}
	return listed
}
