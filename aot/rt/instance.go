package rt

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/internal/run/driver"
	"github.com/weft/weft/internal/run/manifest"
)

// Instance holds all the memory for one run at a time, and the variables.
type Instance struct {
	program *Program
	err     error // why it cannot run
	running atomic.Bool

	own     buffers // arguments, for a caller that has none
	copies  buffers // of scalar arguments, and of those that a run would overwrite
	results buffers
	state   buffers // which holds the next two
	vars    [][]byte
	spares  [][]byte // where a run computes the next value of a variable

	call     *driver.Call
	most     driver.Program   // what call has memory for
	drivers  []driver.Program // by program
	reserved []bool           // by program: there is memory for it
	index    int              // of the program that call is set up for

	inferred     int   // the last size that arguments decided, or 0
	inferredFrom []int // their bytes

	lengths, trial []int32 // of the open dimensions: in the run, and in a size that is being looked at
	report         []int64 // the lengths that the run has computed
	resultBytes    []int
	shapes         [][]int // of the results, if the manifest has layouts

	log    []byte
	saved  []*manifest.Service // those with something in log, oldest first
	random rand.PCG
	steps  Steps // nil without strings
}

// New returns an instance whose runs use at most that many threads, or all cores if that is 0.
// If it cannot run, Run says why.
func (p *Program) New(threads int) *Instance {
	p.loaded.Do(p.load)
	x := &Instance{program: p, err: p.err}
	if p.manifest == nil {
		return x
	}
	x.random.Seed(rand.Uint64(), rand.Uint64())
	if p.newSteps != nil {
		x.steps = p.newSteps()
	}
	if err := x.allocate(); err != nil {
		x.err = p.fail(ErrLimit, err.Error())
	} else if threads < 0 {
		x.err = p.fail(ErrInvalid, "the number of threads is negative")
	} else if x.err == nil {
		x.err = x.prepare(threads)
	}
	return x
}

// Run runs the program for a size, counted from 1, or if that is 0 for the one that args fit.
func (x *Instance) Run(ctx context.Context, size int, args ...Arg) error {
	switch {
	case x == nil:
		return &failure{ErrInvalid, "a generated type must be made by its package's constructor"}
	case x.err != nil:
		return x.err
	case ctx == nil:
		return x.program.fail(ErrInvalid, "the context is nil")
	case !x.running.CompareAndSwap(false, true):
		return x.program.fail(ErrInvalid, "the instance is running already: make one for each goroutine")
	}
	defer x.running.Store(false)
	index, err := x.choose(size, args)
	if err == nil && !x.reserved[index] {
		err = x.reserve(index, index+1)
	}
	if err != nil {
		return err
	}
	if x.steps != nil {
		x.steps.Reset()
	}
	x.bind(index, args)
	err = x.call.Run(ctx)
	clear(x.call.Table[:len(args)])
	if err != nil {
		x.undo()
		return err
	}
	x.saved = x.saved[:0]
	x.measure()
	for i, v := range x.program.manifest.Vars {
		if v.Update == manifest.Swapped {
			x.vars[i], x.spares[i] = x.spares[i], x.vars[i]
		}
	}
	return nil
}

// measure works out the shapes of the results of a run.
func (x *Instance) measure() {
	m := x.program.manifest
	for i, port := range m.Results {
		x.resultBytes[i] = port.Bytes[x.index]
		if m.Layouts != nil {
			x.shapes[i] = m.Layouts[x.index].Results[i].Append(x.shapes[i][:0], x.lengths, x.report)
			x.resultBytes[i] = port.ElementSize
			for _, length := range x.shapes[i] {
				x.resultBytes[i] *= length
			}
		}
	}
}

// Shape returns that of a result of the last run, in a package whose shapes are not all fixed. The next run overwrites it.
func (x *Instance) Shape(result int) []int {
	if x == nil || x.shapes == nil {
		return nil
	}
	return x.shapes[result]
}

// bind fills in the table of addresses.
func (x *Instance) bind(index int, args []Arg) {
	m, table := x.program.manifest, x.call.Table[:0]
	for i := range args {
		table = append(table, x.place(&args[i], x.copies.parts[i]))
	}
	if x.program.isOpen() {
		table = append(table, addressOf(x.lengths))
	}
	for _, data := range x.vars {
		table = append(table, addressOf(data))
	}
	for _, data := range x.results.parts {
		table = append(table, addressOf(data))
	}
	if m.Layouts != nil && m.Layouts[index].Reported > 0 {
		table = append(table, addressOf(x.report))
	}
	for i, v := range m.Vars {
		switch v.Update {
		case manifest.Swapped:
			table = append(table, addressOf(x.spares[i]))
		case manifest.InPlace:
			table = append(table, addressOf(x.vars[i]))
		}
	}
	if index != x.index {
		x.index, x.call.Program = index, &x.drivers[index]
		for _, offset := range x.program.codes[index].Constants {
			table = append(table, addressOf(x.program.weights[offset:]))
		}
	}
}

// place returns an address of the argument's elements that the run does not write to.
// A result of the last run is a likely argument of this one.
func (x *Instance) place(arg *Arg, spare []byte) unsafe.Pointer {
	switch {
	case arg.strings != nil:
		x.steps.Add(View[int32](spare), arg.strings)
	case arg.data == nil && arg.bytes > 0:
		copy(spare, bytesAt(unsafe.Pointer(&arg.scalar), arg.bytes))
	case x.results.holds(arg.data) || x.state.holds(arg.data):
		copy(spare, bytesAt(arg.data, arg.bytes))
	default:
		return arg.data
	}
	return addressOf(spare)
}

func addressOf[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func bytesAt(address unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(address), n) }
