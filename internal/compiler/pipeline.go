package compiler

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/codegen"
	"github.com/weft/weft/internal/machine/target"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/pass/decompose"
	"github.com/weft/weft/internal/pass/fold"
	"github.com/weft/weft/internal/pass/handles"
	"github.com/weft/weft/internal/pass/legalize"
	"github.com/weft/weft/internal/pass/narrow"
	"github.com/weft/weft/internal/pass/simplify"
	"github.com/weft/weft/internal/run/codemap"
)

// The stages that are no pass on tensor IR.
const (
	sourceStage = "source" // the function as it was given
	fuseStage   = "fuse"   // which values are stored
	kirStage    = "kir"    // the buffers, the schedule and the loop nests
)

// passes lists the passes on tensor IR, in order.
func (o Options) passes() []pass.Pass {
	exchanges := o.exchanges
	if exchanges == nil {
		exchanges = func(f *ir.Func) *ir.Func { return f }
	}
	return slices.Concat([]pass.Pass{
		handles.Pass,
		simplify.Pass,
		simplify.After(decompose.Pass), // before batch, so that the loops which it makes can get SIMD lanes
		simplify.After(batch.Pass(batch.Options{Treatment: o.Treatment, Light: fuse.Light, Looped: o.looped})),
		{Name: "collectives", Run: exchanges},
		simplify.After(decompose.Fourier),
		simplify.Scans,
		simplify.Recurrences,
		simplify.After(legalize.Pass),
		simplify.After(narrow.Pass(o.Level)),
	}, legalize.Last, []pass.Pass{fold.Pass})
}

// Stages names the forms that a function goes through, in order.
func Stages() []string {
	passes := ir.Each(Options{}.passes(), func(p pass.Pass) string { return p.Name })
	return slices.Concat([]string{sourceStage}, passes, []string{fuseStage, kirStage, codegen.Stage})
}

// Generate compiles f to code for options.Level, whatever this processor has, with work split to suit options.Threads.
func Generate(f *ir.Func, options Options) *codegen.Program {
	defer runtime.KeepAlive(f) // and with it the bytes of stored weights
	if op := replicates(f); op != nil && options.exchanges == nil {
		panic(op.Fault(fault.ErrUnsupported, "replicas cannot be compiled ahead of time"))
	}
	t := options.target()
	var observer Observer
	if options.Observe != nil {
		observer = options.Observe()
		t.Runner.Observe, t.Observe = observer.Passed, observer.Launched
	}

	pass.Stage(t.Runner, sourceStage, func() pass.Tensor { return pass.Tensor{Func: f} })
	shortParams, shortResults := f.Short(options.Aliases)
	f = t.Runner.Run(f, options.passes()...)
	placement := pass.Stage(t.Runner, fuseStage, func() *fuse.Placement { return fuse.Place(f) })
	schedule := pass.Stage(t.Runner, kirStage, func() *plan.Plan {
		p := plan.Make(placement, options.Aliases, t.CPU)
		p.RequireExact(slices.Concat(shortParams, shortResults))
		return p
	})
	constants := &folder{threads: options.Threads, programs: map[string]*Executable{}}
	defer constants.close()
	t.Fold = constants.source
	code := codegen.Generate(schedule, t)

	if observer != nil {
		observer.Generated(code, options.Level)
	}
	return code
}

func (o Options) target() codegen.Target {
	t := target.New(o.Level)
	t.Threads, t.Panels, t.PacksWeights = o.Threads, o.Panels, o.PacksWeights
	t.CPU = cmp.Or(o.cpu, t.CPU)
	if o.allWide {
		t.Image, t.Wide = t.Wide, nil
	}
	return t
}

func compileNative(f *ir.Func, options Options) (_ *codemap.Program, err error) {
	if options.Level == 0 {
		options.Level, err = isa.Chosen()
	} else {
		err = options.Level.Check()
	}
	if err != nil {
		return nil, err
	}
	code := Generate(f, options)
	program, err := codemap.Load(code.Artifact, code.Constants, hostServers(code.Hosts), options.Threads)
	if err == nil {
		program.Packed = code.Packed
	}
	return program, err
}
