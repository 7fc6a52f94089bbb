// Package inspect records how programs are compiled, and how long their kernels take, in terms of their source.
package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/codegen"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/run/panel"
)

// Recorder gathers the programs that are compiled with its Observe. It is safe for concurrent use.
type Recorder struct {
	// Timed has the code read the clock around each kernel. Otherwise it is the code that always runs.
	Timed bool
	// Listed, unless empty, is the one of compiler.Stages whose text each Program keeps.
	Listed string
	// Params and Results name the first of those of the outermost function, if there is only one.
	Params, Results []string

	panels   panel.Cache // of dry runs
	mu       sync.Mutex
	programs []*Program
}

// Observe is for compiler.Options.
func (r *Recorder) Observe() compiler.Observer {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := &Program{timed: r.Timed, listed: r.Listed, kernels: map[*plan.Step][]*Kernel{}}
	r.programs = append(r.programs, p)
	return p
}

// DryRun records the code that f would have for an instruction set and a number of threads.
// It returns the ops that would run lane by lane, and the memory that a call would hold.
func (r *Recorder) DryRun(f *ir.Func, aliases []ir.Alias, level isa.Level, threads int) (fallbacks []error, callBytes int, err error) {
	return compiler.DryRun(f, compiler.Options{Aliases: aliases, Level: level, Threads: threads, Panels: &r.panels, Observe: r.Observe})
}

// Programs lists all whose compilation has begun, and describes the kernels of those that were finished.
// No compilation may be under way.
func (r *Recorder) Programs() []*Program {
	r.mu.Lock()
	defer r.mu.Unlock()
	first := 0
	for _, p := range r.programs {
		if p.Code != nil && p.Schedule == nil {
			names := &Recorder{}
			if len(r.programs) == 1 {
				names = r
			}
			p.describe(first, names.Params, names.Results)
		}
		first += len(p.Kernels)
	}
	return slices.Clone(r.programs)
}

// Reset forgets the runs so far. No call may be under way.
func (r *Recorder) Reset() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.programs {
		for _, k := range p.Kernels {
			k.runs.Store(0)
			k.elapsed.Store(0)
		}
	}
}

// Program is one piece of native code.
type Program struct {
	// Source is the function as it was given, and Final is what the last pass has made of it.
	Source, Final *ir.Func
	// Listing is the text of the stage that the Recorder lists.
	Listing strings.Builder

	Level isa.Level
	Plan  *plan.Plan
	Code  *codegen.Program // nil if the compilation failed
	// Kernels is in the order of the schedule, which Schedule gives with its loops and branches.
	Kernels  []*Kernel
	Schedule []*Item

	timed             bool
	listed            string
	constants, packed blocks
	kernels           map[*plan.Step][]*Kernel // by their origin
}

// Item is a Kernel, or else a loop, a branch or one of a branch's cases.
type Item struct {
	Kernel       *Kernel
	Label, Place string
	Items        []*Item
}

// Passed keeps what is needed of a stage's result.
func (p *Program) Passed(stage string, form pass.Form) {
	switch form := form.(type) {
	case pass.Tensor:
		p.Source, p.Final = cmp.Or(p.Source, form.Func), form.Func
	case *plan.Plan:
		p.Plan = form
	}
	if stage == p.listed {
		p.Listing.WriteString(form.String())
	}
}

// Generated keeps the code, but no hold on packed weights, which are freed with it.
func (p *Program) Generated(code *codegen.Program, level isa.Level) {
	p.Level = level
	p.Code = &codegen.Program{Artifact: code.Artifact, Ends: code.Ends}
	p.constants, p.packed = blocks{}, blocks{}
	for _, panels := range code.Packed {
		p.packed.add(panels.Data)
	}
	for _, data := range code.Constants {
		p.constants.add(data)
	}
}

// Launched adds a kernel.
func (p *Program) Launched(l codegen.Launch) (before, after *ir.Host) {
	k := &Kernel{Launch: l}
	p.Kernels, p.kernels[l.Origin] = append(p.Kernels, k), append(p.kernels[l.Origin], k)
	if !p.timed || k.runsReplicas() { // whose own kernels are timed
		return nil, nil
	}
	// The sum of the ends less that of the starts needs no state for each of the replicas that run a kernel at once.
	before = &ir.Host{Role: ir.RoleTimer, Name: "start", Run: func(context.Context, []*array.Array, []*array.Array) error {
		k.elapsed.Add(-int64(time.Since(epoch)))
		return nil
	}}
	after = &ir.Host{Role: ir.RoleTimer, Name: "stop", Run: func(context.Context, []*array.Array, []*array.Array) error {
		k.elapsed.Add(int64(time.Since(epoch)))
		k.runs.Add(1)
		return nil
	}}
	return before, after
}

var epoch = time.Now()

// clock counts the runs of a kernel.
type clock struct{ runs, elapsed atomic.Int64 }

// Measured gives the number of runs since the last Reset, and their total time.
func (c *clock) Measured() (runs int64, elapsed time.Duration) {
	return c.runs.Load(), time.Duration(c.elapsed.Load())
}
