package weft

import (
	"context"
	"fmt"

	"github.com/weft/weft/internal/base/lru"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/opaque"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/printer"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/simplify"
)

// Graph is the program being traced. Like a context it is passed explicitly, to
// control flow, transforms and effects, and must not be kept or shared between goroutines.
type Graph struct{ box[*trace.Graph] }

// Eager returns a Graph that traces nothing: loops, branches and effects run at once
// on concrete tensors, so a debugger or fmt.Println sees every value. Errors,
// the context's among them, are panics.
func Eager(ctx context.Context) *Graph { return &Graph{opaque.Of(trace.Eager(ctx))} }

func (g *Graph) graph() *trace.Graph {
	if g == nil {
		return nil // whose methods say what is wrong
	}
	return opaque.Contents(g.box)
}

// Func is a compiled function. It is safe for concurrent use.
type Func[In, Out any] struct {
	box[dispatch.Traceable[In]] // a *dispatch.Func, unless the options were refused
}

// box holds the state of a public type that weft's other packages need. See package bridge.
type box[T any] = opaque.Box[T]

// Jit returns fn as a function that is compiled on the first call with each
// signature: the structure, constants, dtypes and shapes of its argument. [WithOpenAxis] lets one program serve many lengths.
//
// fn may be traced again at any time, so what it captures must not change. Make
// changing values arguments, or [Var]s.
func Jit[In, Out any](fn func(g *Graph, in In) Out, options ...Option) *Func[In, Out] {
	axes, options := openAxesAmong(options)
	config, err := dispatch.Configure(ir.Each(options, Option.common))
	if err != nil {
		located := trace.AsFault(err)
		located.Op, located.Pos = "Jit", trace.Caller()
		return &Func[In, Out]{opaque.Of[dispatch.Traceable[In]](dispatch.Refused[In]{Err: located})}
	}
	inner := dispatch.New(func(g *trace.Graph, in In) Out {
		requireAxes(axes, in)
		return fn(&Graph{opaque.Of(g)}, in)
	}, config)
	if len(axes) > 0 {
		inner.Open(dispatch.Opening[In]{Axes: func(in In) []open.Axes { return axesOf(axes, in) }})
	}
	return &Func[In, Out]{opaque.Of[dispatch.Traceable[In]](inner)}
}

// inner returns what runs the function, or else the reason why nothing does.
func (f *Func[In, Out]) inner() (*dispatch.Func[In, Out], error) {
	var held dispatch.Traceable[In]
	if f != nil {
		held = opaque.Contents(f.box)
	}
	return dispatch.Usable[*dispatch.Func[In, Out]](held, false)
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
	inner, err := f.inner()
	if err != nil {
		return err
	}
	return inner.CallInto(ctx, in, out)
}

// Apply uses the function within another, whose program it becomes part of.
func (f *Func[In, Out]) Apply(g *Graph, in In) Out {
	defer trace.Blame("Apply")
	inner, err := f.inner()
	if err != nil {
		panic(err)
	}
	return inner.Apply(g.graph(), in)
}

// Compile prepares the function for arguments like in, so that a later call need not
// wait. It runs nothing, and reads only dtypes and shapes: [Zeros] makes good arguments.
func (f *Func[In, Out]) Compile(ctx context.Context, in In) (*Program, error) {
	inner, err := f.inner()
	if err != nil {
		return nil, err
	}
	return programOf(inner.Compile(ctx, in))
}

func programOf(p *dispatch.Program, err error) (*Program, error) {
	if err != nil {
		return nil, err
	}
	return &Program{Backend(p.Backend()), p.ScratchBytes(), p.Source, p.Fallbacks, p.Dimensions}, nil
}

// Stats returns the counters of the function's cache of programs.
func (f *Func[In, Out]) Stats() Stats {
	inner, err := f.inner()
	if err != nil {
		return Stats{}
	}
	return statsOf(inner.Stats())
}

func statsOf(s lru.Stats) Stats {
	return Stats{Hits: s.Hits, Misses: s.Misses, Evictions: s.Evictions, Programs: s.Size}
}

// Close frees the compiled code, as soon as running calls have ended. Later calls
// fail. Without Close, the garbage collector frees it.
func (f *Func[In, Out]) Close() {
	if inner, err := f.inner(); err == nil {
		inner.Close()
	}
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
	backend    Backend
	scratch    int
	traced     *ir.Func
	fallbacks  func() []error
	dimensions []open.Dimension
}

// Backend is the back end that runs the program.
func (p *Program) Backend() Backend { return p.backend }

// ScratchBytes is the memory that each running call holds, beyond its inputs and results.
func (p *Program) ScratchBytes() int { return p.scratch }

// Fallbacks lists the ops within maps that native code runs lane by lane, and then any warning about the
// derivative of a loaded model. Each is an [*Error] with its place and the cause. See [OnFallback].
func (p *Program) Fallbacks() []error { return p.fallbacks() }

// Pins lists the open dimensions of which the program serves one length alone, although that is 2 or more.
// Each is an [*Error] with the place and the op that needed the length. See [WithOpenAxis].
func (p *Program) Pins() (pins []error) {
	for _, d := range p.dimensions {
		if cause := d.Pinned; cause != nil {
			pins = append(pins, &Error{Kind: ErrUnsupported, Pos: cause.Pos, Op: cause.Op, Message: fmt.Sprintf("%s is pinned to %d: %s", d.Name, d.Length, cause.Reason)})
		}
	}
	return pins
}

// IR prints the program as it was traced, in StableHLO's notation. The text is for
// reading, and may change between releases.
func (p *Program) IR() string { return printer.Print(p.traced) }

// OptimizedIR prints the program after simplification.
func (p *Program) OptimizedIR() string { return printer.Print(pass.Run(p.traced, simplify.Pass)) }
