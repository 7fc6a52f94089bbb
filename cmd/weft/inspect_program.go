package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/run/panel"
)

// compile finds what the model becomes for these inputs.
func (i *inspection) compile(ctx context.Context, source model.Source, in *inputs) {
	here, _ := isa.Chosen()
	if compiler.NativeUnavailable() != nil {
		here = 0
	}
	if i.generated = cmp.Or(i.level, here, isa.AVX2); here == 0 && i.level == 0 {
		i.note("the program is described as %v code, which does not run here", i.generated)
	}
	p := &programInfo{ISA: i.generated.String(), Threads: cmp.Or(i.threads, runtime.GOMAXPROCS(0)), Ops: map[string]int{}}
	for k, port := range source.Inputs() {
		p.Inputs = append(p.Inputs, describePort(model.Port{Name: port.Name, Type: in.arrays[k].Type}))
		p.Memory.Inputs += in.arrays[k].Bytes()
	}
	options := compiler.Options{Threads: p.Threads, Panels: new(panel.Cache), Level: i.generated}
	var results []array.Type
	whole, err := in.specialize(source, in.transformed())
	if first, cut := errors.AsType[*dataflow.NeedsCut](err); cut {
		if i.addCut(first.Cut); !in.transformed() {
			results, err = i.compilePieces(ctx, source.(*dataflow.Model), in, options)
		}
	} else if err == nil {
		i.recorder.Params, i.recorder.Results = portNames(source.Inputs()), portNames(in.outputs(source))
		results, err = ir.Types(whole.Body.Results)[:len(i.recorder.Results)], i.generate(whole.Func, options)
	}
	if i.Notes = append(i.Notes, in.notes...); err != nil {
		i.fail(err)
		return
	}
	for k, t := range results {
		p.Outputs = append(p.Outputs, describePort(model.Port{Name: in.outputs(source)[k].Name, Type: t}))
		p.Memory.Outputs += t.Bytes()
	}
	i.sumUp(p)
}

func portNames(ports []model.Port) (names []string) {
	for _, port := range ports {
		names = append(names, port.Name)
	}
	return names
}

// generate records f's code, which need not run here nor fit in this machine.
func (i *inspection) generate(f *ir.Func, options compiler.Options) error {
	options.Observe = i.recorder.Observe
	fallbacks, callBytes, err := compiler.DryRun(f, options)
	i.callBytes = max(i.callBytes, callBytes)
	for _, cause := range fallbacks {
		if !slices.Contains(i.Fallbacks, cause.Error()) {
			i.Fallbacks = append(i.Fallbacks, cause.Error())
		}
	}
	return err
}

// compilePieces runs a model that is cut, if all its inputs have elements. Otherwise it gets only to the first cut, and has no results.
func (i *inspection) compilePieces(ctx context.Context, source *dataflow.Model, in *inputs, options compiler.Options) (types []array.Type, _ error) {
	runner := source.NewRunner(mostPieces, func(f *ir.Func) (dataflow.Executable, error) {
		if err := i.generate(f, options); err != nil {
			return nil, err
		}
		return new(program).generate(f, compiler.Options{Panels: options.Panels})
	})
	defer func() {
		for _, cut := range runner.Cuts() {
			i.addCut(cut)
		}
		runner.Close()
	}()
	if slices.ContainsFunc(in.arrays, func(a *array.Array) bool { return len(a.Data) != a.Bytes() }) {
		i.note("only the piece before the first cut is described; give --inputs to run the model and find the rest")
		_, err := runner.Prepare(ctx, in.exampleTypes())
		return nil, err
	}
	results, err := runner.Run(ctx, in.arrays)
	if err != nil {
		return nil, fmt.Errorf("the run that finds its pieces failed: %w", err)
	}
	for _, a := range results {
		types = append(types, a.Type)
	}
	return types, nil
}

func (i *inspection) addCut(cut dataflow.Cut) {
	if !slices.ContainsFunc(i.Cuts, func(c cutInfo) bool { return c.Node == cut.Node && c.Op == cut.Op }) {
		i.Cuts = append(i.Cuts, cutInfo(cut))
	}
}

func (i *inspection) sumUp(p *programInfo) {
	programs := i.recorder.Programs()
	for _, made := range programs {
		for op := range made.Final.Body.All() {
			if op.Kind != ir.Constant {
				p.Ops[op.Kind.String()]++
			}
		}
		p.DistinctKernels += len(made.Code.Kernels)
		for _, k := range made.Kernels {
			switch {
			case k.Class != inspect.Host:
				p.Kernels++
			case k.Step.Op.Fails():
				p.Checks++
			default:
				p.HostCalls++
			}
		}
	}
	m := &p.Memory
	for _, v := range i.Variables {
		if v.Written {
			m.Variables += v.Bytes
		}
	}
	m.Memory = inspect.MemoryOf(programs, p.Threads)
	m.Temporaries = max(m.Temporaries, i.callBytes-m.CallScratch) // each replica has its own
	m.Total = m.Memory.Total() + m.Inputs + m.Outputs + m.Variables
	p.Programs, i.Program = len(programs), p
}
