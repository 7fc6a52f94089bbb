package weft

import (
	"context"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/lru"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/simplify"
)

// Graph is the program being traced. Like a context it is passed explicitly, to
// control flow, transforms and effects, and must not be kept or shared between goroutines.
type Graph struct{ inner *trace.Graph }

// Eager returns a Graph that traces nothing: loops, branches and effects run at once
// on concrete tensors, so a debugger or fmt.Println sees every value. Errors,
// the context's among them, are panics.
func Eager(ctx context.Context) *Graph { return &Graph{trace.Eager(ctx)} }

func (g *Graph) graph() *trace.Graph {
	if g == nil {
		return nil // whose methods say what is wrong
	}
	return g.inner
}

// Func is a compiled function. It is safe for concurrent use.
type Func[In, Out any] struct {
	inner *dispatch.Func[In, Out]
	err   error // in the options
}

// Jit returns fn as a function that is compiled on the first call with each
// signature: the structure, constants, dtypes and shapes of its argument.
//
// fn may be traced again at any time, so what it captures must not change. Make
// changing values arguments, or [Var]s.
func Jit[In, Out any](fn func(g *Graph, in In) Out, options ...Option) *Func[In, Out] {
	config, err := configure(options)
	if err != nil {
		located := trace.AsFault(err)
		located.Op, located.Pos = "Jit", trace.Caller()
	}
	return newFunc(fn, config, err)
}

func newFunc[In, Out any](fn func(*Graph, In) Out, config dispatch.Config, err error) *Func[In, Out] {
	return &Func[In, Out]{dispatch.New(func(g *trace.Graph, in In) Out { return fn(&Graph{g}, in) }, config), err}
}

// usable reports why f cannot be called.
func (f *Func[In, Out]) usable() error {
	if f == nil || f.inner == nil {
		return fault.New(ErrInvalid, "the Func is nil or zero: make it with Jit")
	}
	return f.err
}

// Call runs the function. Its results share memory with nothing. It never panics,
// and an error is an [*Error]; the inputs and all variables are then as they were.
func (f *Func[In, Out]) Call(ctx context.Context, in In) (Out, error) {
	var out Out
	err := f.CallInto(ctx, in, &out)
	return out, err
}

// CallInto is Call, but overwrites those tensors in *out that an earlier call
// returned, and so allocates nothing once warm. Others it replaces. out may overlap
// in. After an error the elements of *out are unspecified, unless they are also inputs.
func (f *Func[In, Out]) CallInto(ctx context.Context, in In, out *Out) error {
	if err := f.usable(); err != nil {
		return err
	}
	return f.inner.CallInto(ctx, in, out)
}

// Apply uses the function within another, whose program it becomes part of.
func (f *Func[In, Out]) Apply(g *Graph, in In) Out {
	defer trace.Blame("Apply")
	if err := f.usable(); err != nil {
		panic(err)
	}
	return f.inner.Apply(g.graph(), in)
}

// Compile prepares the function for arguments like in, so that a later call need not
// wait. It runs nothing, and reads only dtypes and shapes: [Zeros] makes good arguments.
func (f *Func[In, Out]) Compile(ctx context.Context, in In) (*Program, error) {
	if err := f.usable(); err != nil {
		return nil, err
	}
	executable, traced, err := f.inner.Compile(ctx, in)
	if err != nil {
		return nil, err
	}
	return &Program{Backend(executable.Backend()), executable.ScratchBytes(), traced, executable.Fallbacks}, nil
}

// Stats returns the counters of the function's cache of programs.
func (f *Func[In, Out]) Stats() Stats {
	if f.usable() != nil {
		return Stats{}
	}
	return statsOf(f.inner.Stats())
}

func statsOf(s lru.Stats) Stats {
	return Stats{Hits: s.Hits, Misses: s.Misses, Evictions: s.Evictions, Programs: s.Size}
}

// Close frees the compiled code, as soon as running calls have ended. Later calls
// fail. Without Close, the garbage collector frees it.
func (f *Func[In, Out]) Close() {
	if f.usable() == nil {
		f.inner.Close()
	}
}

func (f *Func[In, Out]) trace(in any) (*ir.Func, error) {
	if err := f.usable(); err != nil {
		return nil, err
	}
	typed, ok := in.(In)
	if !ok {
		return nil, fault.New(ErrInvalid, "the function takes a %T, not a %T", typed, in)
	}
	return f.inner.Trace(typed)
}

// Stats counts the use of a cache of compiled programs.
type Stats struct {
	Hits      int // calls that found their program, or shared a compilation under way
	Misses    int // compilations begun
	Evictions int // programs dropped to make room
	Programs  int // programs held now
}

// Program describes a function compiled for one signature.
type Program struct {
	backend   Backend
	scratch   int
	traced    *ir.Func
	fallbacks func() []error
}

// Backend is the back end that runs the program.
func (p *Program) Backend() Backend { return p.backend }

// ScratchBytes is the memory that each running call holds, beyond its inputs and results.
func (p *Program) ScratchBytes() int { return p.scratch }

// Fallbacks lists the ops within maps that native code runs lane by lane. Each is an
// [*Error] with the op, its place and the cause. See [OnFallback].
func (p *Program) Fallbacks() []error { return p.fallbacks() }

// IR prints the program as it was traced, in StableHLO's notation. The text is for
// reading, and may change between releases.
func (p *Program) IR() string { return printer.Print(p.traced) }

// OptimizedIR prints the program after simplification.
func (p *Program) OptimizedIR() string { return printer.Print(pass.Run(p.traced, simplify.Pass)) }
