package compiler

import (
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/fuse"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/codegen"
	"github.com/weft/weft/internal/machine/target"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/pass/decompose"
	"github.com/weft/weft/internal/pass/legalize"
	"github.com/weft/weft/internal/pass/simplify"
	"github.com/weft/weft/internal/run/codemap"
)

// passes lists the passes on the tensor IR, in order. Each returns its input if it has nothing to do.
var passes = []struct {
	name string
	run  func(*ir.Func, Options) *ir.Func
	// tidied says that what it has changed is simplified again.
	tidied bool
}{
	{name: "simplify", run: plain(simplify.Run)},                 // inlines calls, which no later pass takes
	{name: "decompose", run: plain(decompose.Run), tidied: true}, // first, so that what it makes can be a light loop
	{name: "batch", run: lowerMaps, tidied: true},
	{name: "collectives", run: lowerCollectives},
	{name: "scans", run: plain(simplify.BatchScannedProducts)},
	{name: "layout", run: plain(legalize.Run)},
}

func plain(pass func(*ir.Func) *ir.Func) func(*ir.Func, Options) *ir.Func {
	return func(f *ir.Func, _ Options) *ir.Func { return pass(f) }
}

func lowerMaps(f *ir.Func, options Options) *ir.Func {
	return batch.Run(f, batch.Options{Treatment: options.Treatment, Light: fuse.Light, Looped: options.looped})
}

func lowerCollectives(f *ir.Func, options Options) *ir.Func {
	if options.exchanges == nil {
		return f
	}
	return options.exchanges(f)
}

// prepare runs the passes.
func prepare(f *ir.Func, options Options) *ir.Func {
	for _, pass := range passes {
		if next := pass.run(f, options); next != f && pass.tidied {
			f = simplify.Run(next)
		} else {
			f = next
		}
		if options.observer != nil {
			options.observer.Passed(pass.name, f)
		}
	}
	return f
}

// Generate compiles f to code for options.Level, whatever this processor has, with work split to suit options.Threads.
func Generate(f *ir.Func, options Options) *codegen.Program {
	if op := replicates(f); op != nil && options.exchanges == nil {
		panic(op.Fault(fault.ErrUnsupported, "replicas cannot be compiled ahead of time"))
	}
	t := target.New(options.Level)
	t.Threads, t.Panels = options.Threads, options.Panels
	if options.allWide {
		t.Image, t.Wide = t.Wide, nil
	}
	if options.Observe != nil {
		return generateObserved(f, options, t)
	}
	return codegen.Generate(plan.Make(prepare(f, options), options.Aliases), t)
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
