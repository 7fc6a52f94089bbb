// Package dispatch is the path of a call. It finds the program for the signature of a function's arguments,
// has one traced and compiled if there is none, chooses the memory for the results, and runs it in a transaction on its variables.
package dispatch

import (
	"context"
	"encoding/binary"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"golang.org/x/sync/semaphore"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/lru"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/run/panel"
)

// Func is a function and the programs compiled from it. It is safe for concurrent use.
type Func[In, Out any] struct {
	*lru.Cache[*program[Out]]

	body    func(*trace.Graph, In) Out
	config  Config
	ins     tree.Walker[In]
	outs    tree.Walker[Out]
	scratch *semaphore.Weighted
	arenas  *compiler.Arenas
	calls   sync.Pool    // of *call[In]
	opening *Opening[In] // nil if all shapes are static
	variant string       // see Variant
	layout  atomic.Pointer[layout]
	doubted sync.Map // has the message of each doubt that has been reported
}

// program is a Func compiled for one signature.
type program[Out any] struct {
	*compiler.Executable
	traced   *ir.Func // nil once it is compiled, with Retrace
	recent   weak.Pointer[ir.Func]
	contract *open.Contract // nil without an Opening
	slots    []variable.Slot
	captured map[*variable.Cell]bool
	fixed    []int  // as given to trace
	marks    []mark // with Recheck
	strings  bool   // a call needs a text.Table

	like     Out // the result, with placeholders for its tensors
	likeKey  []byte
	outputs  []array.Type
	returned []returnedVar
}

// returnedVar is a variable among the results: a captured one, or else an argument.
type returnedVar struct {
	captured *tree.Var
	arg      int
}

// New returns a Func that compiles body when it is called.
func New[In, Out any](body func(*trace.Graph, In) Out, config Config) *Func[In, Out] {
	if config.Panels == nil {
		config.Panels = new(panel.Cache)
	}
	f := &Func[In, Out]{
		Cache: lru.New[*program[Out]](config.CacheSize),
		body:  body, config: config, ins: tree.For[In](), outs: tree.For[Out](),
		arenas: &compiler.Arenas{Uncollected: config.Panels.Uncollected},
	}
	if config.ScratchLimit > 0 {
		f.scratch = semaphore.NewWeighted(int64(config.ScratchLimit))
	}
	return f
}

// Close frees the programs, each as soon as its calls have ended, and their idle memory.
func (f *Func[In, Out]) Close() {
	f.Cache.Close()
	f.arenas.Clear()
}

// signature extends the key of a flat tree with the types of its leaves.
func signature(key []byte, flat *tree.Flat) []byte {
	key = append(key, flat.Key...)
	if len(flat.Nils) > 0 {
		key = append(key, flat.Nils...)
	}
	for _, v := range flat.Tensors {
		key = appendType(key, v.Bounds())
	}
	for _, v := range flat.Vars {
		var t array.Type
		if v.Cell != nil && v.Cell.Type() != nil {
			t = *v.Cell.Type()
		}
		key = appendType(key, t)
	}
	return key
}

func appendType(key []byte, t array.Type) []byte {
	key = append(key, byte(t.DType), byte(t.Rank()))
	for _, dim := range t.Shape {
		key = binary.AppendUvarint(key, uint64(dim))
	}
	return key
}

// find returns the program for a call's arguments, to be released.
func (f *Func[In, Out]) find(ctx context.Context, c *call[In]) (*lru.Entry[*program[Out]], error) {
	f.ins.Flatten(&c.args, &c.in)
	if f.opening == nil {
		c.key = signature(c.key[:0], &c.args)
	} else {
		c.key = f.openSignature(c.key[:0], c)
	}
	var fixed []int
	for {
		entry, err := f.lookUp(ctx, c, fixed)
		if err != nil {
			return nil, err
		}
		// An argument that the function also captures is one variable under two
		// names, and needs a program of its own.
		known := len(fixed)
		for i, v := range c.args.Vars {
			if entry.Value.captured[v.Cell] && !slices.Contains(fixed, i) {
				fixed = append(fixed, i)
				c.key = binary.AppendUvarint(binary.AppendUvarint(c.key, uint64(i)), v.Cell.ID())
			}
		}
		if len(fixed) == known {
			return entry, nil
		}
		entry.Release()
	}
}

// lookUp returns the program under the call's key whose guards it passes.
func (f *Func[In, Out]) lookUp(ctx context.Context, c *call[In], fixed []int) (*lru.Entry[*program[Out]], error) {
	build := func() (p *program[Out], err error) {
		err = f.withLengths(c, func(l *lengths) (err error) {
			p, err = f.compile(c, fixed, l)
			return err
		})
		return p, err
	}
	if f.opening == nil {
		return f.Get(ctx, c.key, build)
	}
	return f.Find(ctx, c.key, build, func(p *program[Out], key []byte) ([]byte, bool) {
		return p.contract.Detour(key, &c.lengths)
	})
}

func (f *Func[In, Out]) compile(c *call[In], fixed []int, l *lengths) (_ *program[Out], err error) {
	defer fault.Catch(&err)
	p, err := f.trace(c.in, fixed, l)
	if err != nil {
		return nil, err
	}
	if f.config.Recheck {
		p.fixed, p.marks = slices.Clone(fixed), marksOf(p.traced)
	}
	if err := f.generate(p); err != nil {
		return nil, err
	}
	if p.isOpen() {
		if err := p.CheckMemory(); err != nil { // The lengths themselves may fit.
			p.Close()
			return nil, err
		}
	}
	c.traced, p.recent = p.traced, weak.Make(p.traced)
	if f.config.Retrace {
		p.traced = nil
	}
	return p, nil
}

// generate compiles what p has traced.
func (f *Func[In, Out]) generate(p *program[Out]) (err error) {
	source, options := p.traced, compiler.Options{
		Backend: f.config.Backend, Threads: f.config.Threads, Panels: f.config.Panels, Arenas: f.arenas,
		Observe: f.config.Observe, Debug: f.config.Debug,
	}
	if options.Backend == compiler.PJRT {
		options.Device, options.Resident = f.config.Device, variable.Resident(p.slots)
	} else {
		source, options.Aliases = variable.PlanInPlace(p.traced, p.slots)
	}
	if f.config.Inspect != nil {
		if err := f.config.Inspect(source, options.Aliases); err != nil {
			return err
		}
	}
	f.arenas.Shed()
	if p.Executable, err = compiler.Compile(source, options); err != nil {
		return err
	}
	if err := f.reportFallbacks(p.Executable); err != nil {
		p.Close()
		return err
	}
	if need := p.ScratchBytes(); f.scratch != nil && need > f.config.ScratchLimit {
		p.Close()
		return fault.New(fault.ErrLimit, "one call needs %d bytes of scratch memory, above the limit of %d", need, f.config.ScratchLimit)
	}
	return nil
}

// trace records the function for arguments like in. Of the variables among them,
// those at the fixed positions stand for themselves. With no lengths, all shapes are static.
func (f *Func[In, Out]) trace(in In, fixed []int, l *lengths) (_ *program[Out], err error) {
	defer trace.Guard("the traced function", &err)
	defer trace.Blame("Call")
	g, p, args := &trace.Graph{Captured: f.config.captured()}, &program[Out]{captured: map[*variable.Cell]bool{}}, tree.Flatten(in)
	formals := slices.Clone(args.Vars)
	for i, v := range formals {
		if !slices.Contains(fixed, i) {
			formals[i] = &tree.Var{Cell: g.Vars.Formal(v.Cell, i)}
		}
	}
	body := func(params []*trace.Value) []*trace.Value {
		return p.setResult(g, f.body(g, tree.Isolate(in, params, formals)))
	}
	if l == nil {
		p.traced = g.Func("main", trace.Types(args.Tensors), body)
	} else {
		p.traced, p.contract = g.OpenFunc("main", l.table, trace.Types(args.Tensors), l.shapes, body)
	}
	p.traced, p.slots = g.Vars.Thread(p.traced)
	for _, slot := range p.slots {
		if slot.Captured != nil {
			p.captured[slot.Captured] = true
		}
	}
	if p.strings = p.traced.NeedsTable(); p.strings {
		if err := p.checkStrings(); err != nil {
			return nil, err
		}
	}
	f.reportDoubts(p.traced.Doubts())
	return p, nil
}

// setResult notes the structure of what the function returned, and lists its tensors.
func (p *program[Out]) setResult(g *trace.Graph, out Out) []*trace.Value {
	flat := tree.Flatten(out)
	p.like = tree.Isolate(out, ir.Repeat(new(trace.Value), len(flat.Tensors)), flat.Vars)
	p.likeKey, p.outputs = flat.Key, trace.Bounds(flat.Tensors)
	for _, v := range flat.Vars {
		if arg, isArg := g.Vars.Argument(v.Cell); isArg {
			p.returned = append(p.returned, returnedVar{arg: arg})
		} else {
			p.returned = append(p.returned, returnedVar{captured: v})
		}
	}
	return flat.Tensors
}

// Trace returns the function's IR for arguments like in, with its state explicit.
func (f *Func[In, Out]) Trace(in In) (*ir.Func, error) {
	p, err := f.trace(in, nil, nil)
	if err != nil {
		return nil, err
	}
	return p.traced, nil
}

// Compile makes sure that there is a program for arguments like in.
func (f *Func[In, Out]) Compile(ctx context.Context, in In) (_ *Program, err error) {
	defer report("Compile", &err)
	c := &call[In]{in: in}
	entry, err := f.find(ctx, c)
	if err != nil {
		return nil, err
	}
	defer entry.Release()
	traced := entry.Value.recent.Value()
	runtime.KeepAlive(c.traced)
	if traced == nil {
		p, err := f.traceCall(c)
		if err != nil {
			return nil, err
		}
		traced = p.traced
	}
	p := &Program{Executable: entry.Value.Executable, Source: traced}
	if contract := entry.Value.contract; contract != nil {
		p.Dimensions = c.lengths.Dimensions(contract.Pins)
	}
	return p, nil
}

// Apply runs the function within g.
func (f *Func[In, Out]) Apply(g *trace.Graph, in In) (out Out) {
	args := tree.Flatten(in)
	g.Enter(trace.Application{Function: f, Signature: string(signature(nil, args))}, func() {
		// A copy, as in a call, so that the function cannot modify its caller's maps and slices.
		out = f.body(g, tree.Rebuild(in, args.Tensors, args.Vars))
	})
	return out
}
