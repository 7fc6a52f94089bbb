// Package compiler takes a function through the whole pipeline and runs it.
package compiler

import (
	"context"
	"runtime"
	"sync"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/device"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/run/codemap"
	"github.com/weft/weft/internal/run/panel"
)

// Backend is a way to run programs.
type Backend uint8

// The back ends. Default is Native where it exists, and otherwise Interpreter.
const (
	Default Backend = iota
	Native
	Interpreter
	PJRT // Options.Device
)

func (b Backend) String() string { return [...]string{"default", "native", "interp", "pjrt"}[b] }

// Arenas is working memory that programs share.
type Arenas = codemap.Arenas

// Options configures Compile.
type Options struct {
	Backend Backend
	// Threads is the most threads that one call may use; 0 means all cores.
	Threads int
	// Aliases lists the parameters to update in place. Run is given the same
	// bytes for both. Until it succeeds they change only where a Scatter or a
	// DynamicUpdateSlice writes that starts from the parameter, provided that
	// the result comes from the parameter through those ops and control flow alone.
	Aliases []ir.Alias
	// Treatment is how native code runs loops and branches that differ by lane.
	Treatment batch.Treatment
	// Device and Resident are for the back end PJRT, which takes no Aliases.
	Device   device.Device
	Resident device.Resident
	// Level is the instruction set of native code. Compile takes 0 for the best that this processor has.
	Level isa.Level
	// Panels, if not nil, shares packed weights among programs.
	Panels *panel.Cache
	// PacksWeights has products with one or two rows read packed weights too, so that all programs need one layout of them.
	PacksWeights bool
	// Arenas, if not nil, shares working memory among programs.
	Arenas *Arenas
	// Observe, if not nil, gives an Observer for each piece of native code: the function's, and each Replicate's.
	Observe func() Observer
	// Debug stops at the first NaN or index out of range, as interp.Watch does. It needs the interpreter.
	Debug bool

	looped    func(op *ir.Op, cause string)
	exchanges func(*ir.Func) *ir.Func // in the body of a Replicate, what turns collectives into host calls
	cpu       *tuning.Processor       // for tests: in place of the level's own table
	allWide   bool                    // for tests: every kernel has the level's widest vectors
}

// runner is a back end's form of a function.
type runner interface {
	Run(ctx context.Context, params, results [][]byte) error
	Close()
}

// Executable is a compiled function. It is safe for concurrent use.
type Executable struct {
	Params, Results []array.Type

	paramBytes, resultBytes   []int
	shortParams, shortResults []bool // see ir.Func.Short
	backend                   Backend
	scratchBytes              int
	interpretedBytes          float64 // the least that the interpreter holds at once
	runner                    runner
	fallbacks                 func() fallbacks
}

// Compile prepares f to run.
func Compile(f *ir.Func, options Options) (_ *Executable, err error) {
	defer fault.Catch(&err)
	defer runtime.KeepAlive(f) // and with it the bytes of stored weights
	e := &Executable{Params: ir.Types(f.Body.Params), Results: ir.Types(f.Body.Results)}
	e.paramBytes, e.resultBytes = sizesOf(e.Params), sizesOf(e.Results)
	if options.Debug {
		if options.Backend != Default && options.Backend != Interpreter {
			return nil, fault.New(fault.ErrInvalid, "debugging runs on the interpreter, and not on the back end %v", options.Backend)
		}
		options.Backend = Interpreter
	}
	if options.Backend == PJRT {
		return e.compileFor(f, options)
	}
	e.shortParams, e.shortResults = f.Short(options.Aliases)
	if e.backend, err = resolve(options.Backend); err != nil {
		return nil, err
	}
	if e.backend == Interpreter {
		e.runner = &interpreted{source: f, watched: options.Debug}
		e.interpretedBytes = peakBytes(f.Body, map[*ir.Region]float64{})
		e.fallbacks = sync.OnceValue(func() fallbacks { return fallbacksOf(f) })
		return e, nil
	}
	if cores := runtime.GOMAXPROCS(0); options.Threads <= 0 || options.Threads > cores {
		options.Threads = cores
	}
	var looped fallbacks
	options.looped, e.fallbacks = looped.add, func() fallbacks { return looped }
	if replicates(f) != nil {
		return e.compileReplicated(f, options)
	}
	program, err := compileNative(f, options)
	if err != nil {
		return nil, err
	}
	e.runner, e.scratchBytes = program, scratchOf(program)
	program.Share(options.Arenas)
	return e, nil
}

// Backend is the back end in use, never Default.
func (e *Executable) Backend() Backend { return e.backend }

// ScratchBytes is the memory that each running call holds, beyond its inputs and results.
// The workers that all calls share have scratch memory of their own.
func (e *Executable) ScratchBytes() int { return e.scratchBytes }

// Run computes results from params: the bytes of dense arrays of the types in
// e.Results and e.Params. Apart from Aliases, a result overlaps nothing else and
// params are left intact. On the native back end Run allocates nothing once warm.
//
// Except on a device, the arrays that ir.Func.Short names may end after their live bytes.
// The caller answers for their holding as many elements as the function's lengths say.
func (e *Executable) Run(ctx context.Context, params, results [][]byte) (err error) {
	defer fault.Catch(&err)
	if !fits(params, e.paramBytes, e.shortParams) || !fits(results, e.resultBytes, e.shortResults) {
		return fault.New(fault.ErrInternal, "internal error: the arrays of a call are not those that it was compiled for")
	}
	return e.runner.Run(ctx, params, results)
}

// fits guards generated code, in which a wrong size would be a stray access.
func fits(arrays [][]byte, sizes []int, short []bool) bool {
	if len(arrays) != len(sizes) {
		return false
	}
	for i, data := range arrays {
		mayBeShort := short != nil && short[i]
		if len(data) > sizes[i] || len(data) < sizes[i] && !mayBeShort {
			return false
		}
	}
	return true
}

func sizesOf(types []array.Type) []int {
	sizes := make([]int, len(types))
	for i, t := range types {
		sizes[i] = t.Bytes()
	}
	return sizes
}

// Close frees the code once running calls have ended. Later calls fail. An
// Executable that becomes unreachable is closed by the garbage collector.
func (e *Executable) Close() { e.runner.Close() }
