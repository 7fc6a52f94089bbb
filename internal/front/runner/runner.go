// Package runner runs a loaded model. It is the only way to do so: package weft wraps it, and the command calls that.
//
// A model is an ordinary function from named inputs to named results, whose body inlines what the importer has lowered.
// So it is cached, compiled and called by package dispatch like any other, and its variables are updated in place alike.
// Only a model whose shapes depend on data takes another path, piece by piece (pieces.go).
package runner

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/lru"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/run/panel"
)

// Model runs a model.Source. Its type parameter is weft.Tensor, which this layer cannot name.
// It is safe for concurrent use.
type Model[Tensor any] struct {
	Source model.Source
	// Vars holds the source's State by name.
	Vars map[string]*tree.Var

	config dispatch.Config
	whole  *dispatch.Func[map[string]Tensor, map[string]Tensor]
	pieces model.Pieces // nil for a model that never needs cuts
	cut    atomic.Bool  // a call has needed one
	warned atomic.Bool  // it has been logged that a conversation copies its state

	overrides *overrides[Tensor] // or nil
}

// piecesPerProgram is how many pieces of a model that is cut count as one program, for the size of the cache.
const piecesPerProgram = 8

// New returns a Model, which compiles nothing until it is called.
func New[Tensor any](source model.Source, config dispatch.Config) *Model[Tensor] {
	if config.Panels == nil {
		config.Panels = &panel.Cache{Uncollected: true}
	}
	config.Retrace = true
	config.Recheck = false // A model captures nothing that can change.
	m := &Model[Tensor]{Source: source, Vars: map[string]*tree.Var{}, config: config, overrides: newOverrides[Tensor](source)}
	for _, v := range source.State() {
		m.Vars[v.Name] = &tree.Var{Cell: v.Cell()}
	}
	m.whole = dispatch.New(func(g *trace.Graph, in map[string]Tensor) map[string]Tensor { return m.body(g, in, true) }, config)
	if _, opens := source.(model.Opener); opens {
		m.whole.Open(dispatch.Opening[map[string]Tensor]{Axes: m.openAxes, Final: model.IsCut})
	}
	capacity := max(config.CacheSize, config.CacheSize*piecesPerProgram) // which may overflow
	m.pieces = source.Pieces(capacity, func(f *ir.Func) (model.Executable, error) { return m.whole.CompilePiece(f) }, !config.KeepsLengthsOpen())
	return m
}

// Initializer compiles a model's initialisers, which run once as it is loaded. They keep to the
// threads of config and, if it says so, to the interpreter. They never run on a device.
func Initializer(config dispatch.Config) model.Compiler {
	options := compiler.Options{Threads: config.Threads}
	if config.Backend == compiler.Interpreter {
		options.Backend = compiler.Interpreter
	}
	return func(f *ir.Func) (model.Executable, error) { return compiler.Compile(f, options) }
}

// CallInto runs the model.
func (m *Model[Tensor]) CallInto(ctx context.Context, in map[string]Tensor, out *map[string]Tensor) error {
	m, err := m.For(in)
	if err != nil {
		return err
	}
	if !m.cut.Load() {
		if err := m.whole.CallInto(ctx, in, out); !m.turnsOutCut(err) {
			return err
		}
	}
	return m.callPieces(ctx, in, out)
}

// Compile prepares the model for inputs like these. Of a model that is cut, it compiles the first piece.
func (m *Model[Tensor]) Compile(ctx context.Context, in map[string]Tensor) (*dispatch.Program, error) {
	m, err := m.For(in)
	if err != nil {
		return nil, err
	}
	if !m.cut.Load() {
		if p, err := m.whole.Compile(ctx, in); !m.turnsOutCut(err) {
			return p, err
		}
	}
	return m.compileFirstPiece(ctx, in)
}

// Lengths is that of dispatch.Func, with the results by name. Its error may say that the model needs a cut.
func (m *Model[Tensor]) Lengths(in map[string]Tensor) ([]open.Dimension, map[string]array.Type, error) {
	dimensions, types, err := m.whole.Lengths(in)
	if err != nil {
		return nil, nil, err
	}
	names := ir.Each(m.Source.Outputs(), func(p model.Port) string { return p.Name })
	results := map[string]array.Type{}
	for i, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		results[name] = types[i]
	}
	return dimensions, results, nil
}

// Apply makes the model part of g.
func (m *Model[Tensor]) Apply(g *trace.Graph, in map[string]Tensor) map[string]Tensor {
	return m.mustFor(in).body(g, in, false)
}

// Observed implements dispatch.Callable.
func (m *Model[Tensor]) Observed(observe func() compiler.Observer) dispatch.Callable[map[string]Tensor, map[string]Tensor] {
	config := m.config
	config.Observe = observe
	return New[Tensor](m.Source, config)
}

// Stats returns the counters of the cache of programs, or of pieces once the model is cut.
func (m *Model[Tensor]) Stats() lru.Stats {
	stats := m.whole.Stats()
	if m.cut.Load() {
		stats = m.pieces.Stats()
	}
	for _, variant := range m.variants() {
		stats = stats.Plus(variant.Stats())
	}
	return stats
}

// Close frees the compiled code.
func (m *Model[Tensor]) Close() {
	m.whole.Close()
	m.closeVariants()
	if m.pieces != nil {
		m.pieces.Close()
	}
}
