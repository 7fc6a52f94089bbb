package variable

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// Thread makes state explicit. The function it returns has a further parameter for
// each of the slots, and a further result for each that is written, in that order.
func (r *Recorder) Thread(f *ir.Func) (*ir.Func, []Slot) { return r.ThreadWithin(0, f) }

// ThreadWithin is Thread for code that depth maps enclose.
func (r *Recorder) ThreadWithin(depth int, f *ir.Func) (*ir.Func, []Slot) {
	if len(r.accesses) == 0 {
		return f, nil
	}
	t := &threader{Recorder: r, state: make([]*ir.Value, len(r.slots))}
	w := ir.NewRewriter(ir.NewBuilder(), f, t.rule)
	params := w.Params(ir.Types(f.Body.Params))
	local := func(slot int) bool { return r.slots[slot].depth > depth }
	written := slices.DeleteFunc(r.touched(true, f.Body), local)
	var slots []Slot
	for _, i := range r.touched(false, f.Body) {
		slot := r.slots[i]
		if local(i) {
			t.state[i] = w.Full(slot.Type, 0)
			continue
		}
		_, slot.Written = slices.BinarySearch(written, i)
		slots = append(slots, slot)
		t.state[i] = w.Param(slot.Type)
	}
	return w.Finish(f.Name, t.inline(w, f.Body, params, written)...), slots
}

// touched lists in order the slots that the regions use, or only those that they write.
func (r *Recorder) touched(writesOnly bool, regions ...*ir.Region) []int {
	var slots []int
	for _, region := range regions {
		for op := range region.All() {
			if a, found := r.accessOf(op); found && (op.HasRole(ir.RoleWrite) || !writesOnly) {
				slots = append(slots, a.slot, cmp.Or(a.flag, a.slot))
			}
		}
	}
	slices.Sort(slots)
	return slices.Compact(slots)
}

type threader struct {
	*Recorder
	state []*ir.Value // each slot's value at this point of the program
}

func (t *threader) rule(w *ir.Rewriter, op *ir.Op, args []*ir.Value) []*ir.Value {
	if a, found := t.accessOf(op); found && op.HasRole(ir.RoleWrite) {
		t.state[a.slot] = args[0]
		if a.flag > 0 {
			t.state[a.flag] = w.Scalar(array.Bool, 1)
		}
		return nil
	} else if found {
		return []*ir.Value{t.state[a.slot]}
	}
	written := t.touched(true, op.Regions...)
	if len(written) == 0 {
		return w.Copy(op, args)
	}
	carrier := ir.Threader{Rewriter: w, State: someSlots{t, written}}
	test := func(state []*ir.Value) *ir.Value { return w.Inline(op.Regions[0], state)[0] }
	switch {
	case op.Kind == ir.ParallelFor:
		return t.parallelFor(w, op, args, written)
	case op.Kind == ir.Case:
		return carrier.Case(op, args[0])
	case len(t.touched(true, op.Regions[0])) > 0:
		return carrier.RotatedLoop(op, args, test)
	default:
		return carrier.Loop(op, args, test)
	}
}

// someSlots is the ir.State of a loop or a branch: the slots that it writes.
type someSlots struct {
	*threader
	written []int
}

func (s someSlots) Values() []*ir.Value { return ir.Pick(s.state, s.written) }

func (s someSlots) SetValues(values []*ir.Value) {
	for i, slot := range s.written {
		s.state[slot] = values[i]
	}
}

// inline rewrites a region, and follows its results with the values of the slots.
func (t *threader) inline(w *ir.Rewriter, r *ir.Region, args []*ir.Value, slots []int) []*ir.Value {
	results := w.Inline(r, args)
	return append(results, ir.Pick(t.state, slots)...)
}
