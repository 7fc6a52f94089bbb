package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/npy"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/model"
	"github.com/spf13/cobra"
)

// program is a compiled model with its inputs. It is called through the library's CallInto, and in no other way.
type program struct {
	source model.Source
	in     *inputs

	run     func(context.Context) error
	results func() []weft.Tensor // as the last run left them
	give    func([]weft.Tensor)  // replaces the inputs
	close   func()
	// paramNames and resultNames are in the order of the compiled function.
	paramNames, resultNames []string

	backend  weft.Backend
	loadTime time.Duration
	// compilations grow with the calls, if those have new shapes or reach new pieces of a model that is cut.
	compilations func() (count int, took time.Duration)
	cut          bool
}

// prepare loads a model and its inputs and compiles it.
func prepare(cmd *cobra.Command, modelPath string, flags *programFlags) (*program, error) {
	ctx := cmd.Context()
	var p *program
	err := interruptible(ctx, func() error {
		announce(ctx, "loading "+modelPath)
		source, in, took, err := loadBoth(modelPath, flags)
		if err != nil {
			return err
		}
		announce(ctx, "compiling")
		p = &program{source: source, in: in, loadTime: took}
		return p.compile(ctx, flags)
	})
	if err != nil {
		return nil, err
	}
	printNotes(cmd, append(p.in.notes, backendNotes(flags.backend)...))
	return p, nil
}

func printNotes(cmd *cobra.Command, notes []string) {
	for _, note := range notes {
		cmd.PrintErrln("weft: note:", pretty.Text(note))
	}
}

// cacheSize makes room for the thousands of pieces that a model which is cut may have.
const cacheSize = 512

// options translates the flags into the library's options.
func (f *programFlags) options(note func(cause error)) ([]weft.Option, error) {
	options := []weft.Option{weft.WithThreads(f.threads), weft.WithCacheSize(cacheSize)}
	switch f.backend {
	case anyBackend:
	case weft.PJRT:
		onDevice, err := f.loadPlugin()
		if err != nil {
			return nil, err
		}
		options = append(options, onDevice)
	default:
		options = append(options, weft.WithBackend(f.backend))
	}
	if f.debug {
		options = append(options, weft.WithDebug())
	}
	// Only native code has fallbacks worth a note. The interpreter runs every op example by example.
	isNative := f.backend == weft.Native || f.backend == anyBackend && nativeHere() && !f.debug
	switch {
	case f.noFallback || isNative:
		options = append(options, weft.OnFallback(f.onFallback(note)))
	case len(f.grad) > 0:
		options = append(options, onDoubt(note))
	}
	return options, nil
}

// onFallback refuses an op that runs example by example, if --no-fallback says so, and otherwise notes it.
func (f *programFlags) onFallback(note func(cause error)) func(error) error {
	return func(cause error) error {
		if f.noFallback && !errors.Is(cause, fault.ErrDoubt) {
			return fmt.Errorf("--no-fallback: %w", cause)
		}
		note(cause)
		return nil
	}
}

// onDoubt notes the warnings about derivatives, and no fallback.
func onDoubt(note func(cause error)) weft.Option {
	return weft.OnFallback(func(cause error) error {
		if errors.Is(cause, fault.ErrDoubt) {
			note(cause)
		}
		return nil
	})
}

// compile prepares the model itself or, if the flags transform it, a function that applies it.
func (p *program) compile(ctx context.Context, flags *programFlags, more ...weft.Option) error {
	options, err := flags.options(func(cause error) { p.in.note("%v", cause) })
	if err != nil {
		return err
	}
	options = append(options, more...)
	runtime.GC() // The loaders' garbage is no cost of compiling.
	if p.in.transformed() {
		return p.compileFunction(ctx, options)
	}
	return p.compileModel(ctx, options)
}

func (p *program) compileModel(ctx context.Context, options []weft.Option) error {
	start := time.Now()
	m, err := bridge.NewModel(p.source, options...)
	if err != nil {
		return err
	}
	in := byName(p.source, p.in.tensors())
	compiled, err := m.Compile(ctx, in)
	if err != nil {
		return err
	}
	r, _ := bridge.Runner(m) // which fails only for a Model that was never loaded
	_, first := r.Compilations()
	setUp := time.Since(start) - first
	p.backend, p.close, p.cut = compiled.Backend(), m.Close, piecesOf(m) != nil
	p.compilations = func() (int, time.Duration) {
		count, took := r.Compilations()
		return count, setUp + took
	}

	var out bridge.Named
	p.run = func(ctx context.Context) error { return m.CallInto(ctx, in, &out) }
	p.give = func(tensors []weft.Tensor) { in = byName(p.source, tensors) }
	p.results = func() []weft.Tensor { return inOrder(p.source, out) }
	// A function takes the tensors of a map in the order of their keys.
	p.paramNames = slices.Sorted(maps.Keys(in))
	p.resultNames = slices.Compact(slices.Sorted(slices.Values(portNames(p.source.Outputs()))))
	return nil
}

// piecesOf is nil unless a loaded model has turned out to be cut.
func piecesOf(m *weft.Model) model.Pieces {
	r, _ := bridge.Runner(m) // which fails only for a Model that was never loaded
	return r.Pieces()
}

func (p *program) compileFunction(ctx context.Context, options []weft.Option) error {
	start := time.Now()
	fn, err := p.in.function(p.source, true)
	if err != nil {
		return err
	}
	f, in := weft.Jit(fn, options...), p.in.tensors()
	compiled, err := f.Compile(ctx, in)
	if err != nil {
		return err
	}
	took := time.Since(start)
	p.backend, p.close, p.compilations = compiled.Backend(), f.Close, func() (int, time.Duration) { return 1, took }

	var out []weft.Tensor
	p.run = func(ctx context.Context) error { return f.CallInto(ctx, in, &out) }
	p.give = func(tensors []weft.Tensor) { in = tensors }
	p.results = func() []weft.Tensor { return out }
	p.paramNames, p.resultNames = portNames(p.source.Inputs()), portNames(p.in.outputs(p.source))
	return nil
}

// call runs the program count times.
func (p *program) call(ctx context.Context, count int) error {
	if p.cut {
		announce(ctx, "compiling and running the pieces")
		defer endProgress(ctx)
	}
	for range count {
		if err := p.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

// outputs gives the results of the last run their names.
func (p *program) outputs() (named []npy.Named, _ error) {
	ports := p.in.outputs(p.source)
	for i, t := range p.results() {
		a, err := bridge.Array(t)
		if err != nil {
			return nil, err
		}
		named = append(named, npy.Named{Name: ports[i].Name, Array: a})
	}
	return named, nil
}
