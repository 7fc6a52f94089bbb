package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/bridge"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// compile finds what the model becomes for these inputs.
func (i *inspection) compile(ctx context.Context, source model.Source, in *inputs) {
	here, _ := isa.Chosen()
	if !nativeHere() {
		here = 0
	}
	i.generated = cmp.Or(i.level, here, isa.AVX2)
	if here == 0 && i.level == 0 {
		i.note("the program is described as %v code, which does not run here", i.generated)
	}
	p := &programInfo{ISA: i.generated.String(), Threads: i.plannedThreads(), Ops: map[string]int{}}
	for k, port := range source.Inputs() {
		p.Inputs = append(p.Inputs, describePort(model.Port{Name: port.Name, Type: in.arrays[k].Type}))
		p.Memory.Inputs += in.arrays[k].Bytes()
	}
	results, err := i.describe(ctx, source, in)
	if first, cut := errors.AsType[*model.NeedsCut](err); cut {
		i.addCut(first.Cut)
		if !in.transformed() {
			results, err = i.describePieces(ctx, source, in)
		}
	}
	i.Notes = append(i.Notes, in.notes...)
	if err != nil {
		i.fail(err)
		return
	}
	for k, t := range results {
		p.Outputs = append(p.Outputs, describePort(model.Port{Name: in.outputs(source)[k].Name, Type: t}))
		if !slices.Contains(t.Shape, array.Open) {
			p.Memory.Outputs += t.Bytes()
		}
	}
	i.sumUp(p)
}

func portNames(ports []model.Port) (names []string) {
	for _, port := range ports {
		names = append(names, port.Name)
	}
	return names
}

// recording returns the options under which each function that the library is about to compile is also recorded, as
// code that need not run here nor fit in this machine. then is called after each, and its error ends the compilation.
func (i *inspection) recording(then func(*ir.Func) error) []weft.Option {
	note := func(cause error) {
		if !slices.Contains(i.Fallbacks, cause.Error()) {
			i.Fallbacks = append(i.Fallbacks, cause.Error())
		}
	}
	record := func(f *ir.Func, aliases []ir.Alias) error {
		fallbacks, callBytes, err := i.recorder.DryRun(f, aliases, i.generated, i.plannedThreads())
		i.callBytes = max(i.callBytes, callBytes)
		for _, cause := range fallbacks {
			note(cause)
		}
		if err != nil {
			return err
		}
		return then(f)
	}
	return []weft.Option{
		weft.WithCacheSize(cacheSize), onDoubt(note), bridge.Configuring("inspect", func(c *dispatch.Config) { c.Inspect = record }),
	}
}

func (i *inspection) plannedThreads() int { return cmp.Or(i.threads, runtime.GOMAXPROCS(0)) }

// errDescribed stops a compilation whose code is not needed.
var errDescribed = errors.New("the program has been described")

// describe records the model as one program, and returns the types of its results.
func (i *inspection) describe(ctx context.Context, source model.Source, in *inputs) (results []array.Type, _ error) {
	if _, opens := source.(model.Opener); opens && !in.transformed() {
		return i.describeModel(ctx, source, in)
	}
	fn, err := in.function(source, in.transformed())
	if err != nil {
		return nil, err
	}
	outputs := portNames(in.outputs(source))
	i.recorder.Params, i.recorder.Results = portNames(source.Inputs()), outputs
	_, err = weft.Jit(fn, i.recording(func(f *ir.Func) error {
		results = ir.Types(f.Body.Results)[:len(outputs)]
		return errDescribed
	})...).Compile(ctx, in.tensors())
	if errors.Is(err, errDescribed) {
		return results, nil
	}
	return nil, err
}

// describeModel is describe for the program that a call of the model runs, which may have open lengths.
func (i *inspection) describeModel(ctx context.Context, source model.Source, in *inputs) ([]array.Type, error) {
	m, err := bridge.NewModel(source, i.recording(func(*ir.Func) error { return errDescribed })...)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	r, _ := bridge.Runner(m) // which fails only for a Model that was never loaded
	named := byName(source, in.tensors())
	dimensions, results, err := r.Lengths(named)
	if err != nil {
		return nil, err
	}
	i.addDimensions(dimensions)
	// A function takes and gives the tensors of a map in the order of their keys.
	i.recorder.Params, i.recorder.Results = slices.Sorted(maps.Keys(named)), slices.Sorted(maps.Keys(results))
	if slices.ContainsFunc(dimensions, func(d open.Dimension) bool { return d.Bound > 0 && d.Pinned == nil }) {
		i.recorder.Params = append(i.recorder.Params, "lengths")
	}
	if _, err := m.Compile(ctx, named); !errors.Is(err, errDescribed) {
		return nil, err
	}
	return ir.Each(source.Outputs(), func(port model.Port) array.Type { return results[port.Name] }), nil
}

func (i *inspection) addDimensions(dimensions []open.Dimension) {
	for _, d := range dimensions {
		info := dimensionInfo{Name: d.Name, Length: d.Length, Bound: d.Bound}
		if cause := d.Pinned; cause != nil {
			info.Bound, info.PinnedBy = 0, (&fault.Error{Pos: cause.Pos, Op: cause.Op, Message: cause.Reason}).Error()
		}
		i.Dimensions = append(i.Dimensions, info)
	}
}

// describePieces runs a model that is cut, if all its inputs have elements. Otherwise it gets only to the first cut, and has no results.
func (i *inspection) describePieces(ctx context.Context, source model.Source, in *inputs) ([]array.Type, error) {
	m, err := bridge.NewModel(source, i.recording(func(*ir.Func) error { return nil })...)
	if err != nil {
		return nil, err
	}
	defer func() {
		if pieces := piecesOf(m); pieces != nil {
			i.addDimensions(pieces.Dimensions())
			for _, cut := range pieces.Cuts() {
				i.addCut(cut)
			}
		}
		m.Close()
	}()
	named := byName(source, in.tensors())
	if slices.ContainsFunc(in.arrays, func(a *array.Array) bool { return !hasElements(a) }) {
		i.note("only the piece before the first cut is described; give --inputs to run the model and find the rest")
		_, err := m.Compile(ctx, named)
		return nil, err
	}
	out, err := m.Call(ctx, named)
	if err != nil {
		return nil, fmt.Errorf("the run that finds its pieces failed: %w", err)
	}
	return ir.Each(inOrder(source, out), func(t weft.Tensor) array.Type { return array.Of(array.DType(t.DType()), t.Shape()...) }), nil
}

func (i *inspection) addCut(cut model.Cut) {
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
