package weft

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/run/panel"
)

// Model is a program loaded from a file, by the package stablehlo, tensorflow or onnx. It is an
// ordinary compiled function from named inputs to named results. It is safe for concurrent use.
//
// Where a shape depends on data, as that of the positions of non-zero elements does, the model is
// cut: it runs up to there before the rest is compiled. Such a model can be called, but not applied.
type Model struct {
	fn     *Func[map[string]Tensor, map[string]Tensor]
	source model.Source
	vars   map[string]*Var
	pieces *dataflow.Runner // nil for a model that never needs cuts
	cut    atomic.Bool      // a call has needed one
}

const notLoaded = "the Model is nil or zero: get it from a loader, such as stablehlo.Load"

func (m *Model) function() *Func[map[string]Tensor, map[string]Tensor] {
	if m == nil || m.fn == nil {
		return newFunc(m.run, dispatch.Config{}, fault.New(ErrInvalid, notLoaded))
	}
	return m.fn
}

func (m *Model) loaded() model.Source {
	if m == nil || m.source == nil {
		invalid(notLoaded)
	}
	return m.source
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
	if !m.isCut() {
		if err := m.function().CallInto(ctx, in, out); !m.turnsOutCut(err) {
			return err
		}
	}
	return m.callPieces(ctx, in, out)
}

// Apply uses the model within a function, whose program it becomes part of.
// An input whose elements decide a shape must be concrete.
func (m *Model) Apply(g *Graph, in map[string]Tensor) map[string]Tensor {
	return m.function().Apply(g, in)
}

// Compile prepares the model for inputs like these, as [Func.Compile] does.
// Of a model that is cut it compiles and describes the first piece.
func (m *Model) Compile(ctx context.Context, in map[string]Tensor) (*Program, error) {
	if !m.isCut() {
		if p, err := m.function().Compile(ctx, in); !m.turnsOutCut(err) {
			return p, err
		}
	}
	return m.compileFirstPiece(ctx, in)
}

// Stats returns the counters of the model's cache of programs, or of pieces once it is cut.
func (m *Model) Stats() Stats {
	if m.isCut() {
		return statsOf(m.pieces.Stats())
	}
	return m.function().Stats()
}

// Close frees the compiled code, as [Func.Close] does.
func (m *Model) Close() {
	if m.function().Close(); m != nil && m.pieces != nil {
		m.pieces.Close()
	}
}

// Vars returns, by name, the variables that the model's calls write. Those that they
// only read are constants, and are among its [Model.Weights].
func (m *Model) Vars() map[string]*Var {
	m.loaded()
	return maps.Clone(m.vars)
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
func (m *Model) Inputs() []Port { return portsOf(m.loaded().Inputs()) }

// Outputs lists the model's results, in order.
func (m *Model) Outputs() []Port { return portsOf(m.loaded().Outputs()) }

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

// bind checks the inputs, and puts them in the model's order.
func (m *Model) bind(in map[string]Tensor) ([]Tensor, []array.Type, error) {
	ports, present := m.loaded().Inputs(), make(map[string]Tensor, len(in))
	for name, t := range in {
		if !t.IsZero() {
			present[name] = t
		}
	}
	model.FillDefaults(ports, present, func(a *array.Array) Tensor { return Tensor{trace.Concrete(a)} })
	return model.Bind(ports, present, func(t Tensor) array.Type { return t.v.Type() })
}

// specialize returns the program for these inputs, or for others like them if they are
// only samples. It also returns the inputs in its order.
func (m *Model) specialize(in map[string]Tensor, samples bool) (*dataflow.Whole, []Tensor, error) {
	tensors, _, err := m.bind(in)
	if err != nil {
		return nil, nil, err
	}
	whole, err := dataflow.WholeOf(m.source, describe(tensors, samples))
	return whole, tensors, err
}

func describe(tensors []Tensor, samples bool) []dataflow.Input {
	inputs := make([]dataflow.Input, len(tensors))
	for i, t := range tensors {
		if inputs[i] = (dataflow.Input{Type: t.v.Type(), Sample: samples}); !t.v.Traced() {
			inputs[i].Elements = t.v.Array
		}
	}
	return inputs
}

func (m *Model) run(g *Graph, in map[string]Tensor) map[string]Tensor {
	whole, inputs, err := m.specialize(in, false)
	if err != nil {
		panic(trace.AsFault(err))
	}
	return m.inline(g.graph(), whole, inputs, nil)
}

// inline applies a program whose parameters are the inputs, its variables and then the weights.
func (m *Model) inline(g *trace.Graph, whole *dataflow.Whole, inputs, weights []Tensor) map[string]Tensor {
	args := valuesOf(inputs...)
	for _, v := range whole.Used {
		if v.Cell().Type() != nil {
			args = append(args, g.Read(v.Cell()))
		} else { // It is written before it is read.
			t := whole.Body.Params[len(args)].Type
			args = append(args, Zeros(DType(t.DType), t.Shape...).v)
		}
	}
	results := g.Inline(whole.Func, append(args, valuesOf(weights...)...))
	ports, out := m.source.Outputs(), map[string]Tensor{}
	for i, port := range ports {
		out[port.Name] = Tensor{results[i]}
	}
	for i, v := range whole.Written {
		g.Write(v.Cell(), results[len(ports)+i])
	}
	return out
}

func (m *Model) trace(in any) (*ir.Func, error) {
	whole, err := m.whole(in)
	if err != nil {
		return nil, err
	}
	if len(whole.Pinned) > 0 { // Exported code has no checks, and so would ignore another value.
		return nil, fault.New(ErrUnsupported, "input %q decides a shape, so it cannot be a parameter: "+
			"export a function that passes it to the model's Apply as a concrete tensor", whole.Pinned[0])
	}
	return whole.Func, nil
}

func (m *Model) whole(in any) (_ *dataflow.Whole, err error) {
	defer fault.Catch(&err)
	named, ok := in.(map[string]Tensor)
	if !ok {
		return nil, fault.New(ErrInvalid, "a model takes a %T, not a %T", named, in)
	}
	whole, _, err := m.specialize(named, true)
	return whole, err
}

func newModel(source model.Source, config dispatch.Config) *Model {
	m := &Model{source: source, vars: map[string]*Var{}}
	staged, isStaged := source.(*dataflow.Model)
	config.Panels, config.Retrace = &panel.Cache{Uncollected: true}, isStaged
	config.Recheck = false // a model captures nothing that can change
	if m.fn = newFunc(m.run, config, nil); isStaged {
		m.prepareCuts(staged, config)
		for _, v := range staged.Written() {
			m.vars[v.Name] = &Var{v.Cell()}
		}
	}
	return m
}

func init() {
	bridge.NewModel = func(source model.Source, options any) (any, error) {
		given, _ := options.([]Option)
		config, err := configure(given)
		if err != nil {
			return nil, err
		}
		return newModel(source, config), nil
	}
	bridge.Whole = func(m, in any) (*dataflow.Whole, error) { return m.(*Model).whole(in) }
	bridge.Source = func(m any) model.Source { return m.(*Model).loaded() }
	bridge.Trace = func(function, in any) (*ir.Func, error) {
		traceable, ok := function.(interface {
			trace(in any) (*ir.Func, error)
		})
		if !ok {
			return nil, fault.New(ErrInvalid, "a %T is neither a *weft.Func nor a *weft.Model", function)
		}
		return traceable.trace(in)
	}
	bridge.Wrap = func(a *array.Array) any { return Tensor{trace.Concrete(a)} }
	bridge.Unwrap = func(tensor any) (_ *array.Array, err error) {
		defer fault.Catch(&err)
		return tensor.(Tensor).v.Array(), nil
	}
}
