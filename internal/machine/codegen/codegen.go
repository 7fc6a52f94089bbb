// Package codegen turns a plan into machine code: a function for each kernel,
// and one for the schedule that calls them.
package codegen

import (
	"cmp"

	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/machine/mir"
	"github.com/weft/weft/internal/pass"
	"github.com/weft/weft/internal/run/abi"
	"github.com/weft/weft/internal/run/panel"
)

// Image is a target's encoder, which gathers functions into one piece of code.
type Image interface {
	VectorBytes() int
	// VectorRegisters is the number of registers that values may be kept in.
	VectorRegisters() int
	// MultiplyAdds gives the number of independent ones that keep a core busy,
	// and whether a factor may be one lane of a register.
	MultiplyAdds() (chains int, byLane bool)
	// Add encodes a function whose spill slots may start at that offset of the frame.
	Add(f *mir.Func, spillBase int) (entry, frameBytes int)
	Code() []byte
	Exit() int
}

// Program is a compiled plan.
type Program struct {
	abi.Artifact
	// Hosts holds the HostCall op for each subject of a Host request. Its Args are the op's operands and results.
	Hosts []*ir.Op
	// Constants end the table of addresses. They must be aligned as array.Alloc aligns, or be slower.
	Constants [][]byte
	// Packed must stay reachable while Constants are in use.
	Packed []*panel.Packed
	// Ends holds the offset in Code at which each kernel's instructions end. The schedule's come last.
	Ends []int
}

// Target is what a plan is compiled for.
type Target struct {
	Image Image
	// Wide, if not nil, adds to the same code with wider vectors. It gets the kernels that gain from them.
	Wide Image
	// CPU holds the cache sizes and the tuning numbers.
	CPU *tuning.Processor
	// Runner runs the stage that writes machine IR, once for each function.
	Runner pass.Runner
	// Threads is the number that work is split to suit. The code is right, and gives the same results, on any number.
	Threads int
	// Panels, if not nil, shares packed weights between programs.
	Panels *panel.Cache
	// PacksWeights has products with one or two rows read the panels too, so that a large weight needs no second layout.
	PacksWeights bool
	// Fold computes a constant that has a Func.
	Fold Folder
	// Observe, if not nil, is told of each launch. It may return calls without operands, to be made around each run of it.
	Observe func(Launch) (before, after *ir.Host)
}

// Folder says how to compute a constant. Its result is the same for recipes that are alike.
type Folder func(*ir.Recipe) panel.Source

// Launch is a place in the schedule at which a kernel runs, or Go is called.
type Launch struct {
	// Step is what runs, and Origin its place in the plan. They differ for a copy, whose Op is nil.
	Step, Origin *plan.Step
	Kernel       int // among the artifact's; -1 for a call to Go
	Units        int
	// Method says how the kernel goes about its work.
	Method string
}

type generator struct {
	Program
	Target
	kernels map[string]*kernel // by structure
	key     []byte
	entries map[any]int                    // the place of each constant among Constants
	layouts map[*plan.Buffer]*panel.Layout // of the buffers that stand for a constant's panels
	pending []pending
}

// Stage names the stage that writes machine IR.
const Stage = "mir"

// Generate compiles p.
func Generate(p *plan.Plan, target Target) *Program {
	g, image := &generator{Target: target, kernels: map[string]*kernel{}, entries: map[any]int{}, layouts: map[*plan.Buffer]*panel.Layout{}}, target.Image
	g.ScratchBytes, g.Panels = scratchHeader, cmp.Or(g.Panels, new(panel.Cache))
	schedule := pass.Stage(g.Runner, Stage, func() *mir.Func {
		s := scheduler{generator: g, Builder: mir.NewBuilder(image.VectorBytes()), moved: map[*plan.Buffer]mir.Value{}, arrays: p.Arrays}
		s.Name = "schedule"
		s.block(p.Steps)
		s.Emit(mir.Instr{Op: mir.Yield, Imm: abi.Done})
		return &s.Func
	})
	// The schedule's spill slots lie beyond all that kernels use of the same frame.
	g.Main, g.FrameBytes = encode(image, schedule, max(g.FrameBytes, 8*abi.Args))
	g.makeConstants()
	g.Code, g.Exit, g.ArenaBytes = image.Code(), image.Exit(), p.ArenaBytes
	return &g.Program
}

// encode allocates a function's registers, and adds its bytes to the image.
func encode(image Image, f *mir.Func, spillBase int) (entry, frameBytes int) {
	pass.Guard("encode", func() { entry, frameBytes = image.Add(f, spillBase) })
	return entry, frameBytes
}
