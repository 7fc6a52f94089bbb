// Package interp runs the IR op by op in plain Go. It is the oracle for the
// passes and the native back end, so it shares no arithmetic with them, and it
// is the back end where there is no native one.
//
// Floats are computed in float64 and rounded to their type once after each op.
// Products and sums (Dot, Conv, and reductions with Add) round only at the end.
package interp

import (
	"context"
	"runtime"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/eval/lockstep"
	"github.com/weft/weft/internal/eval/replica"
	"github.com/weft/weft/internal/ir"
)

// Run computes f's results, which share memory with nothing. It leaves inputs
// intact, and stops with ctx's error soon after ctx is done.
func Run(ctx context.Context, f *ir.Func, inputs []*array.Array) (results []*array.Array, err error) {
	defer fault.Catch(&err)
	defer runtime.KeepAlive(f) // and with it the bytes of stored weights
	checkInputs(f.Name, f.Body.Params, inputs)
	m := &machine{ctx: ctx}
	m.poll()
	return export(m.call(f, borrow(inputs))), nil
}

// Eval computes the results of an op whose regions capture nothing. They share
// memory with nothing. It raises faults.
func Eval(op *ir.Op, args []*array.Array) []*array.Array {
	checkInputs(op.Kind.String(), op.Args, args)
	numValues := 0
	note := func(values []*ir.Value) {
		for _, v := range values {
			numValues = max(numValues, v.ID+1)
		}
	}
	for inner := range (&ir.Region{Ops: []*ir.Op{op}}).All() {
		for _, r := range inner.Regions {
			note(r.Params)
			for _, defining := range r.Ops {
				note(defining.Results)
			}
		}
	}
	f := frame{&machine{ctx: context.Background()}, make([]slot, numValues)}
	return export(f.eval(op, borrow(args)))
}

func checkInputs(name string, params []*ir.Value, inputs []*array.Array) {
	if len(inputs) != len(params) {
		fault.Raise(fault.ErrInvalid, "%s takes %d inputs, not %d", name, len(params), len(inputs))
	}
	for i, input := range inputs {
		switch want := params[i].Type; {
		case input == nil:
			fault.Raise(fault.ErrInvalid, "input %d of %s is missing", i, name)
		case !input.Equal(want):
			fault.Raise(fault.ErrInvalid, "input %d of %s is %v, but must be %v", i, name, input.Type, want)
		case len(input.Data) != want.Bytes():
			fault.Raise(fault.ErrInvalid, "input %d of %s has %d bytes, but %v needs %d", i, name, len(input.Data), want, want.Bytes())
		}
	}
}

// slot holds the elements of a value.
type slot struct {
	*array.Array
	// owned says that nothing else refers to the memory, so that its last user may overwrite it.
	owned bool
	// undefinedRows counts the rows past the length of an unfilled Extent on axis 0.
	undefinedRows int
	suspects      *suspects // only under Watch
}

// writable returns the elements in memory that nothing else refers to.
func (s slot) writable() *array.Array {
	if s.owned {
		return s.Array
	}
	return s.Clone()
}

func borrow(arrays []*array.Array) []slot { return slots(arrays, false) }

func own(arrays ...*array.Array) []slot { return slots(arrays, true) }

func slots(arrays []*array.Array, owned bool) []slot {
	all := make([]slot, len(arrays))
	for i, a := range arrays {
		all[i] = slot{Array: a, owned: owned}
	}
	return all
}

func export(all []slot) []*array.Array { return ir.Each(all, slot.writable) }

func arraysOf(all []slot) []*array.Array {
	return ir.Each(all, func(s slot) *array.Array { return s.Array })
}

// machine is the state of one run.
type machine struct {
	ctx   context.Context
	work  int // since the last poll
	plans map[*ir.Region]*plan
	lane  *lockstep.Lane           // the one that is running, in a map whose lanes meet
	sites map[*ir.Op]*replica.Site // of the collectives, if it runs a replica
	watch *watch                   // nil unless it runs under Watch
}

// workPerPoll is the number of elementary steps between looks at the context.
const workPerPoll = 1 << 14

// spend accounts for work done, and raises the context's error if it has one.
func (m *machine) spend(work int) {
	if work >= workPerPoll-m.work {
		m.poll()
	} else {
		m.work += work + 1
	}
}

func (m *machine) poll() {
	m.work = 0
	if runtime.GOARCH == "wasm" { // nothing preempts there, so a deadline's timer would never fire
		runtime.Gosched()
	}
	if err := m.ctx.Err(); err != nil {
		fault.Raise(err, "%v", err)
	}
}

func (m *machine) call(f *ir.Func, args []slot) []slot {
	body := m.plan(f.Body)
	body.isFunc = true
	return frame{m, make([]slot, f.NumValues)}.run(body, args)
}
