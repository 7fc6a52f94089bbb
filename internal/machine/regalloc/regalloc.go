// Package regalloc gives registers to a mir.Func and flattens its control flow.
//
// It makes one forward pass. When registers run out, the value whose next use is
// furthest away leaves; a value that ever leaves is stored once, where it is
// defined. A loop decides at its entry what stays in registers, and its back
// edge restores that state. After a branch, the longer side conforms to the shorter.
package regalloc

import "github.com/weft/weft/internal/machine/mir"

// Machine describes a target's registers.
type Machine struct {
	// Registers lists, for each class, those that may be allocated. The encoder keeps one of each for itself.
	Registers [2][]uint8
	// ReadsMemory reports whether one vector operand of the op may be left in memory.
	ReadsMemory func(mir.Op) bool
	// KeepsFactors reports whether a VFMA or VDot can overwrite only its addend, so that its result must not
	// share a factor's register. It is asked of no other op, and may be nil.
	KeepsFactors func(*mir.Instr) bool
}

// Place is a kind of location.
type Place uint8

// The kinds of location, and what Loc.N means for each.
const (
	Nowhere  Place = iota
	Register       // its number
	Slot           // an offset among the spill slots
	Home           // the floating mir.Value that is to be fetched
	Temp           // the frame's temporary space
)

// Loc is where a value is.
type Loc struct {
	Place Place
	Class mir.Class
	N     int32
}

// StepKind is a kind of Step.
type StepKind uint8

// The kinds of Step.
const (
	Exec   StepKind = iota // Instr, with Dst and Args
	Move                   // Args[0] to Dst; both may be in memory
	Label                  // defines Label
	Top                    // defines Label, at the top of an innermost loop
	Jump                   // to Label
	Branch                 // to Label if Cond holds of Args[0] and Args[1]

	spillIfNeeded // a Move that is dropped if the value never leaves its register
)

// Step is a machine instruction, or a few.
type Step struct {
	Kind  StepKind
	Instr mir.Value
	Label int32
	Dst   Loc
	Args  [3]Loc
	Cond  mir.Cond
}

// Code is a function with registers.
type Code struct {
	*mir.Func
	Steps      []Step
	Labels     int
	SpillBytes int
}

// Allocate gives registers to f.
func Allocate(f *mir.Func, m *Machine, vectorBytes int) *Code {
	a := &allocator{
		liveness: analyse(f), machine: m,
		where: make([]int8, len(f.Instrs)), spilled: make([]bool, len(f.Instrs)), hint: make([]int8, len(f.Instrs)),
	}
	for v := range a.where {
		a.where[v], a.hint[v] = none, none
	}
	a.steps = make([]Step, 0, 2*len(f.Instrs))
	a.block(f.Body)
	steps, spillBytes := a.assignSlots(vectorBytes)
	return &Code{Func: f, Steps: straighten(steps), Labels: int(a.labels), SpillBytes: spillBytes}
}

// straighten turns a branch over a jump into the opposite branch, and drops a jump to the next step.
func straighten(steps []Step) []Step {
	kept := steps[:0]
	for _, s := range steps {
		if n := len(kept); s.Kind == Label && n > 0 && kept[n-1].Kind == Jump {
			switch {
			case kept[n-1].Label == s.Label:
				kept = kept[:n-1]
			case n > 1 && kept[n-2].Kind == Branch && kept[n-2].Label == s.Label:
				kept[n-2].Cond, kept[n-2].Label = kept[n-2].Cond.Not(), kept[n-1].Label
				kept = kept[:n-1]
			}
		}
		kept = append(kept, s)
	}
	return kept
}
