package variable

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// Slot is a variable as a program sees it.
type Slot struct {
	array.Type
	Captured *Cell // nil for a variable that is an argument
	Arg      int   // its position among those that are
	Written  bool
	InPlace  bool // updated in its own memory, under an undo log
	Outlived bool // an old value is needed after such an update, so the program copies it all the same

	depth int // of the map whose lanes each have their own, or 0
	flag  int // the slot that says whether a lane has assigned this one, or 0
}

// Recorder notes a trace's reads and writes. Until Thread replaces them they are
// host calls, which keep their place in program order.
type Recorder struct {
	slots    []Slot
	index    map[*Cell]int
	accesses map[*ir.Host]access
}

type access struct {
	slot int
	flag int // the slot that it also sets, or 0
}

// Formal returns the cell that stands for an argument. The program then serves
// any other variable of the same type.
func (r *Recorder) Formal(actual *Cell, arg int) *Cell {
	actual.requireStorage()
	formal := &Cell{id: lastID.Add(1), origin: actual.origin, formal: true}
	formal.typ.Store(actual.Type())
	r.add(formal, Slot{Arg: arg})
	return formal
}

func (r *Recorder) add(c *Cell, slot Slot) int {
	if r.index == nil {
		r.index, r.accesses = map[*Cell]int{}, map[*ir.Host]access{}
	}
	if t := c.Type(); t != nil {
		slot.Type = *t
	}
	r.index[c] = len(r.slots)
	r.slots = append(r.slots, slot)
	return len(r.slots) - 1
}

func (r *Recorder) slotOf(c *Cell) int {
	if slot, known := r.index[c]; known {
		return slot
	}
	c.requireStorage()
	return r.add(c, Slot{Captured: c, depth: c.depth})
}

// Read emits a read of c.
func (r *Recorder) Read(b *ir.Builder, c *Cell) *ir.Value {
	slot := r.slotOf(c)
	if r.slots[slot].DType == 0 {
		panic(c.uninitialized())
	}
	marker := &ir.Host{Role: ir.RoleRead, Name: "read", Results: []array.Type{r.slots[slot].Type}}
	r.accesses[marker] = access{slot: slot}
	return b.Op(ir.HostCall, marker)
}

// Write emits a write of x to c.
func (r *Recorder) Write(b *ir.Builder, c *Cell, x *ir.Value) {
	slot := r.slotOf(c)
	if held := r.slots[slot].Type; held.DType != 0 && !held.Equal(x.Type) {
		panic(c.mismatch(held, x.Type))
	}
	r.slots[slot].Type = x.Type
	marker := &ir.Host{Role: ir.RoleWrite, Name: "write"}
	r.accesses[marker] = access{slot: slot}
	b.Emit(ir.HostCall, marker, []*ir.Value{x})
}

// Argument reports which argument c stands for, if it does.
func (r *Recorder) Argument(c *Cell) (int, bool) {
	slot, known := r.index[c]
	if !known || r.slots[slot].Captured != nil {
		if c.formal {
			fault.Raise(fault.ErrInvalid, "the variable is an argument of another function")
		}
		return 0, false
	}
	return r.slots[slot].Arg, true
}

func (r *Recorder) accessOf(op *ir.Op) (access, bool) {
	host := op.Host()
	a, found := r.accesses[host]
	return a, found
}
