package compiler

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/eval/replica"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/pass/batch"
	"github.com/weft/weft/internal/pass/decompose"
	"github.com/weft/weft/internal/pass/simplify"
	"github.com/weft/weft/internal/run/codemap"
)

// replicated is a native program whose Replicate ops have become host calls, each of which runs a program of its own.
type replicated struct {
	*codemap.Program
	bodies []*launcher
	calls  atomic.Int64 // that are running, and closedFlag
}

const closedFlag = 1 << 40

func replicates(f *ir.Func) *ir.Op {
	for op := range f.Body.WithCallees() {
		if op.Kind == ir.Replicate || op.Kind == ir.Collective {
			return op
		}
	}
	return nil
}

func scratchOf(p *codemap.Program) int { return p.ArenaBytes + p.ScratchBytes + p.FrameBytes }

func (e *Executable) compileReplicated(f *ir.Func, options Options) (_ *Executable, err error) {
	f = pass.Run(f, simplify.Pass)
	if mapsReplicas(f) {
		// With no Light, no map is left for the second pass over the parts.
		lowerMaps := batch.Pass(batch.Options{Treatment: options.Treatment, Looped: options.looped})
		f = pass.Run(f, simplify.After(decompose.Pass), simplify.After(lowerMaps))
	}
	r, inner := new(replicated), options
	inner.Aliases = nil
	compilePart := func(part *replica.Part) *ir.Host {
		l := &launcher{Part: part}
		inner.exchanges = part.WithHostCalls
		inner.Threads = max(options.Threads/len(part.Local()), 1)
		if err == nil {
			l.program, err = compileNative(part.Body, inner)
		}
		if err == nil {
			r.bodies = append(r.bodies, l)
			e.scratchBytes += len(part.Local()) * (scratchOf(l.program) + part.ScratchBytes())
		}
		return &ir.Host{Role: ir.RoleReplicate, Name: "replicate", Run: l.run}
	}
	f = pass.Run(f, pass.Pass{Name: "replicas", Run: func(f *ir.Func) *ir.Func { return replica.Split(f, compilePart) }})
	if err == nil {
		r.Program, err = compileNative(f, options)
	}
	if err != nil {
		r.closeBodies()
		return nil, err
	}
	e.runner, e.scratchBytes = r, e.scratchBytes+scratchOf(r.Program)
	return e, nil
}

// mapsReplicas reports whether a map encloses a Replicate.
func mapsReplicas(f *ir.Func) bool {
	for op := range f.Body.All() {
		if op.Kind == ir.ParallelFor && op.Contains(ir.Replicate) {
			return true
		}
	}
	return false
}

func (r *replicated) Run(ctx context.Context, params, results [][]byte) error {
	r.calls.Add(1)
	defer func() {
		if r.calls.Add(-1) == closedFlag {
			r.closeBodies()
		}
	}()
	return r.Program.Run(ctx, params, results)
}

func (r *replicated) Close() {
	r.Program.Close()
	if r.calls.Or(closedFlag) == 0 {
		r.closeBodies()
	}
}

func (r *replicated) closeBodies() {
	for _, l := range r.bodies {
		l.program.Close()
		l.spare.Store(nil)
	}
}

// launcher runs one Replicate.
type launcher struct {
	*replica.Part
	program *codemap.Program
	// The memory of a finished call: one kept for good, and those of concurrent calls until the next collections.
	spare  atomic.Pointer[replica.Launch]
	spares sync.Pool
}

func (l *launcher) run(ctx context.Context, args, results []*array.Array) error {
	launch := l.spare.Swap(nil)
	if launch == nil {
		launch, _ = l.spares.Get().(*replica.Launch)
		if launch == nil {
			launch = l.NewLaunch(l.program.Run)
		}
	}
	err := launch.Run(ctx, args, results)
	if !l.spare.CompareAndSwap(nil, launch) {
		l.spares.Put(launch)
	}
	return err
}
