package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/npy"
	"github.com/weft/weft/internal/base/pretty"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/run/panel"
)

// program is a compiled model with its inputs and the memory for its results.
type program struct {
	run                   func(context.Context) error
	close                 func()
	backend               compiler.Backend
	outputs               []npy.Named // as the last run left them
	loadTime, compileTime time.Duration
	observe               func() compiler.Observer
	// What it was compiled from, which only a profile needs again.
	source model.Source
	in     *inputs
}

// prepare loads a model and its inputs and compiles it.
func prepare(cmd *cobra.Command, modelPath string, flags *programFlags) (*program, error) {
	p := new(program)
	var notes []string
	err := interruptible(cmd.Context(), func() error {
		announce(cmd.Context(), "loading "+modelPath)
		source, in, took, err := loadBoth(modelPath, flags)
		if err != nil {
			return err
		}
		if p.loadTime = took; len(flags.profiles) > 0 {
			p.source, p.in = source, in
		}
		announce(cmd.Context(), "compiling")
		for _, port := range in.outputs(source) {
			p.outputs = append(p.outputs, npy.Named{Name: port.Name})
		}
		err = p.compile(source, in, flags)
		notes = append(in.notes, backendNotes(flags.backend)...)
		return err
	})
	if err != nil {
		return nil, err
	}
	printNotes(cmd, notes)
	return p, nil
}

func printNotes(cmd *cobra.Command, notes []string) {
	for _, note := range notes {
		cmd.PrintErrln("weft: note:", pretty.Text(note))
	}
}

func (p *program) compile(source model.Source, in *inputs, flags *programFlags) error {
	options := compiler.Options{Backend: flags.backend, Threads: flags.threads, Panels: new(panel.Cache), Debug: flags.debug, Observe: p.observe}
	if flags.backend == compiler.PJRT {
		var err error
		if options.Device, err = flags.loadPlugin(); err != nil {
			return err
		}
	}
	runtime.GC() // the loaders' garbage is no cost of compiling
	start := time.Now()
	whole, err := in.specialize(source, in.transformed())
	p.compileTime = time.Since(start)
	if _, cut := errors.AsType[*dataflow.NeedsCut](err); cut && !in.transformed() {
		p.runInPieces(source.(*dataflow.Model), in, options)
		return nil
	} else if err != nil {
		return err
	}
	options.Resident = compiler.Resident{Params: len(whole.Used), Results: len(whole.Written)}
	executable, err := p.generate(whole.Func, options)
	if err != nil {
		return err
	}
	if flags.noFallback || p.backend == compiler.Native { // The interpreter runs every op example by example.
		causes := executable.Fallbacks()
		if flags.noFallback && len(causes) > 0 {
			executable.Close()
			return fmt.Errorf("--no-fallback: %w", errors.Join(causes...))
		}
		for _, cause := range causes {
			in.notes = append(in.notes, cause.Error())
		}
	}
	return p.runWhole(executable, whole, in)
}

// generate compiles the program, or a piece of it.
func (p *program) generate(f *ir.Func, options compiler.Options) (*compiler.Executable, error) {
	start := time.Now()
	executable, err := compiler.Compile(f, options)
	if err != nil {
		return nil, err
	}
	p.compileTime, p.backend = p.compileTime+time.Since(start), executable.Backend()
	if err := executable.CheckMemory(); err != nil {
		executable.Close()
		return nil, err
	}
	return executable, nil
}

// runWhole has each call run the executable, and carry the variables over to the next.
func (p *program) runWhole(executable *compiler.Executable, whole *dataflow.Whole, in *inputs) (err error) {
	var params, results [][]byte
	for _, a := range in.arrays {
		params = append(params, a.Data)
	}
	for i, v := range whole.Used {
		if v.Cell().Type() == nil {
			params = append(params, array.New(executable.Params[len(in.arrays)+i]).Data)
		} else {
			params = append(params, variable.Snapshot(v.Cell())[0].Data)
		}
	}
	for i, t := range executable.Results {
		result := array.New(t)
		if results = append(results, result.Data); i < len(p.outputs) {
			p.outputs[i].Array = result
		}
	}
	var written []int // their places among the parameters
	for _, v := range whole.Written {
		written = append(written, len(in.arrays)+slices.Index(whole.Used, v))
	}
	if p.close = executable.Close; p.backend == compiler.PJRT {
		p.run, err = runResident(executable, params, results, len(whole.Used), written)
		return err
	}
	next := results[len(p.outputs):]
	p.run = func(ctx context.Context) error {
		err := executable.Run(ctx, params, results)
		for i, place := range written {
			params[place], next[i] = next[i], params[place]
		}
		return err
	}
	return nil
}

// mostPieces bounds the compiled pieces of a model that is cut.
const mostPieces = 4096

// runInPieces is for a model that is cut. Each piece is compiled when a call first gets to it.
func (p *program) runInPieces(source *dataflow.Model, in *inputs, options compiler.Options) {
	options.Arenas = new(compiler.Arenas)
	runner := source.NewRunner(mostPieces, func(f *ir.Func) (dataflow.Executable, error) { return p.generate(f, options) })
	attempt := p.compileTime
	p.close, p.run = runner.Close, func(ctx context.Context) error {
		if runner.BuildTime() == 0 {
			announce(ctx, "compiling and running the pieces")
			defer endProgress(ctx)
		}
		results, err := runner.Run(ctx, in.arrays)
		p.compileTime = attempt + runner.BuildTime()
		for i, result := range results {
			p.outputs[i].Array = result
		}
		return err
	}
}

// call runs the program count times.
func (p *program) call(ctx context.Context, count int) error {
	for range count {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := p.run(ctx); err != nil {
			return err
		}
	}
	return nil
}
