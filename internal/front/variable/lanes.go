package variable

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// NewPrivate returns a variable of which each lane of a map has its own. It starts as
// zero, and ends with the lane. depth counts that map and those around it.
func NewPrivate(zero *array.Array, depth int) *Cell {
	c := New(fault.Pos{})
	c.Set(zero)
	c.depth = depth
	return c
}

// Private reports whether c comes from NewPrivate.
func (c *Cell) Private() bool { return c != nil && c.depth > 0 }

// Overwrite is Write for a lane that assigns c, rather than adds to it.
func (r *Recorder) Overwrite(b *ir.Builder, c *Cell, x *ir.Value) {
	r.Write(b, c, x)
	slot, ops := r.slotOf(c), b.Current().Ops
	if r.slots[slot].flag == 0 {
		r.slots[slot].flag = len(r.slots)
		r.slots = append(r.slots, Slot{Type: array.Of(array.Bool), depth: math.MaxInt})
	}
	r.accesses[ops[len(ops)-1].Host()] = access{slot: slot, flag: r.slots[slot].flag}
}

// IsRead reports whether op reads a variable.
func (r *Recorder) IsRead(op *ir.Op) bool {
	a, found := r.accessOf(op)
	return found && op.HasRole(ir.RoleRead) && r.slots[a.slot].depth == 0
}

// IsOverwrite reports whether op comes from Overwrite.
func (r *Recorder) IsOverwrite(op *ir.Op) bool {
	a, _ := r.accessOf(op)
	return a.flag > 0
}

// parallelFor has each lane write its own copy of the slots, from zero. Afterwards the last
// lane that assigned a slot decides it, and the copies of any other are added to it.
func (t *threader) parallelFor(w *ir.Rewriter, op *ir.Op, args []*ir.Value, written []int) []*ir.Value {
	before, old, n := slices.Clone(t.state), op.Regions[0], len(op.Results)
	outputs := w.Emit(op.Kind, op.Attr, args, w.Region(ir.Types(old.Params), func(p []*ir.Value) []*ir.Value {
		for _, slot := range written {
			t.state[slot] = w.Full(t.slots[slot].Type, 0)
		}
		return t.inline(w, old, p, written)
	}))
	t.state = before
	live := func(rows *ir.Value) *ir.Value { // Lanes that do not run add nothing and assign nothing.
		for _, limit := range op.LaneLimits() {
			rows = w.Op(ir.Extent, ir.Axis(0), rows, w.Lookup(limit), w.Scalar(rows.DType, 0))
		}
		return rows
	}
	for i, slot := range written {
		copies, flag := outputs[n+i], t.slots[slot].flag
		switch {
		case t.slots[slot].depth > 0 || copies.Shape[0] == 0:
		case slices.Contains(written, flag) && flag > 0:
			flags := live(outputs[n+slices.Index(written, flag)])
			t.state[flag] = w.Apply(ir.Or, t.state[flag], w.Reduce(ir.Or, flags, 0))
			t.state[slot] = lastMarked(w.Builder, copies, flags, t.state[slot])
		default:
			t.state[slot] = w.Apply(ir.Add, t.state[slot], w.Reduce(ir.Add, live(copies), 0))
		}
	}
	return outputs[:n]
}

// lastMarked gives the last of the rows that marks has true for, and otherwise fallback.
func lastMarked(b *ir.Builder, rows, marks, fallback *ir.Value) *ir.Value {
	numbers, zero := array.Of(array.Int32, marks.Shape...), b.Scalar(array.Int32, 0)
	last := b.Reduce(ir.Max, b.Apply(ir.Select, marks, b.Iota(numbers, 0), b.Full(numbers, -1)), 0)
	return b.Apply(ir.Select, b.Splat(b.Compare(ir.GE, last, zero), fallback.Shape), b.RowAt(rows, last), fallback)
}
