package rt

import (
	"context"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/internal/base/memory"
	"github.com/weft/weft/internal/run/driver"
	"github.com/weft/weft/internal/run/manifest"
)

// Instance holds all the memory for one run at a time, and the variables.
type Instance struct {
	program *Program
	err     error // why it cannot run
	running atomic.Bool

	own     [][]byte // arguments, for a caller that has no buffers
	copies  [][]byte // of scalar arguments, and of those that lie in written
	written []byte   // which holds the next three
	results [][]byte
	vars    [][]byte
	spares  [][]byte // where a run computes the next value of a variable

	call    *driver.Call
	drivers []driver.Program // by size
	size    int              // the one that call is set up for

	log    []byte
	saved  []*manifest.Service // those with something in log, oldest first
	random rand.PCG
}

// New returns an instance whose runs use at most that many threads, or all cores if that is 0.
// If it cannot run, Run says why.
func (p *Program) New(threads int) *Instance {
	p.once.Do(p.load)
	x := &Instance{program: p, err: p.err}
	if p.manifest == nil {
		return x
	}
	x.random.Seed(rand.Uint64(), rand.Uint64())
	if err := x.allocate(); err != nil {
		x.err = p.fail(ErrLimit, err.Error())
	} else if threads < 0 {
		x.err = p.fail(ErrInvalid, "the number of threads is negative")
	} else if x.err == nil {
		x.err = x.prepare(threads)
	}
	return x
}

// allocate makes the buffers, and gives the variables their first values.
func (x *Instance) allocate() error {
	m := x.program.manifest
	sizes := largest(m.Results)
	for _, v := range m.Vars {
		sizes = append(sizes, v.Bytes)
	}
	for _, v := range m.Vars {
		if v.Update != manifest.Swapped {
			v.Bytes = 0
		}
		sizes = append(sizes, v.Bytes)
	}
	_, args, err := carve(append(largest(m.Args), largest(m.Args)...))
	if err != nil {
		return err
	}
	written, buffers, err := carve(sizes)
	if err != nil {
		return err
	}
	x.own, x.copies, x.written = args[:len(m.Args)], args[len(m.Args):], written
	x.results, x.vars, x.spares = buffers[:len(m.Results)], buffers[len(m.Results):][:len(m.Vars)], buffers[len(m.Results)+len(m.Vars):]
	for i, v := range m.Vars {
		if v.Initial != manifest.Zeros {
			copy(x.vars[i], x.program.weights[v.Initial:])
		}
	}
	return nil
}

func largest(ports []manifest.Port) (sizes []int) {
	for _, p := range ports {
		sizes = append(sizes, slices.Max(p.Bytes))
	}
	return sizes
}

// carve returns a new block, and aligned parts of it of those sizes.
func carve(sizes []int) (block []byte, parts [][]byte, err error) {
	total := memory.Alignment // so that an empty part at the end has an address within the block
	for _, size := range sizes {
		total += padded(size)
	}
	if err := memory.Check(total); err != nil {
		return nil, nil, err
	}
	block = memory.Alloc(total)
	rest := block
	for _, size := range sizes {
		parts, rest = append(parts, rest[:size]), rest[padded(size):]
	}
	return block, parts, nil
}

func padded(size int) int { return (size + memory.Alignment - 1) &^ (memory.Alignment - 1) }

// prepare makes one call with memory enough for every size.
func (x *Instance) prepare(threads int) (err error) {
	p, cores := x.program, runtime.GOMAXPROCS(0)
	if threads == 0 || threads > cores {
		threads = cores
	}
	most := driver.Program{Threads: threads}
	var constants, services, logBytes int
	for _, c := range p.codes {
		start := uintptr(unsafe.Pointer(p.text)) + uintptr(c.Offset)
		x.drivers = append(x.drivers, driver.Program{Artifact: c.Artifact, Start: start, Args: c.Args, Threads: threads, Cores: cores})
		most.FrameBytes, most.ScratchBytes = max(most.FrameBytes, c.FrameBytes), max(most.ScratchBytes, c.ScratchBytes)
		most.ArenaBytes, logBytes = max(most.ArenaBytes, c.ArenaBytes), max(logBytes, c.LogBytes)
		constants, services = max(constants, len(c.Constants)), max(services, len(c.Services))
	}
	x.size, x.log, x.saved = -1, memory.Alloc(logBytes), make([]*manifest.Service, 0, services)
	if x.call, err = most.NewCall(len(x.own)+len(x.results)+2*len(x.vars)+constants, x.serve); err != nil {
		return p.fail(ErrLimit, err.Error())
	}
	return nil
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
	size, err := x.choose(size, args)
	if err != nil {
		return err
	}
	x.bind(size, args)
	err = x.call.Run(ctx)
	clear(x.call.Table[:len(args)])
	if err != nil {
		x.undo()
		return err
	}
	x.saved = x.saved[:0]
	for i, v := range x.program.manifest.Vars {
		if v.Update == manifest.Swapped {
			x.vars[i], x.spares[i] = x.spares[i], x.vars[i]
		}
	}
	return nil
}

// choose returns the index of the size to run, which args fit.
func (x *Instance) choose(asked int, args []Arg) (size int, err error) {
	p, m := x.program, x.program.manifest
	if asked < 0 || asked > m.Sizes {
		return 0, p.fail(ErrInvalid, "there is no size "+strconv.Itoa(asked))
	}
	if asked > 0 || m.Sizes == 1 {
		size = max(asked-1, 0)
		if i := misfit(m.Args, size, args); i >= 0 {
			return 0, p.fail(ErrInvalid, describe(m.Args[i], args[i])+", but must have "+strconv.Itoa(m.Args[i].Bytes[size]/m.Args[i].ElementSize))
		}
		return size, nil
	}
	fits := 0
	for i := range m.Sizes {
		if misfit(m.Args, i, args) < 0 {
			size, fits = i, fits+1
		}
	}
	switch fits {
	case 0:
		message := "the arguments fit none of the sizes that were built"
		for i, port := range m.Args {
			message += "; " + describe(port, args[i])
		}
		return 0, p.fail(ErrInvalid, message)
	case 1:
		return size, nil
	default:
		return 0, p.fail(ErrInvalid, "the arguments fit several sizes: set their Size")
	}
}

// misfit returns the first argument that has the wrong length for a size, or -1.
func misfit(ports []manifest.Port, size int, args []Arg) int {
	for i := range ports {
		if args[i].bytes != ports[i].Bytes[size] {
			return i
		}
	}
	return -1
}

func describe(port manifest.Port, arg Arg) string {
	return port.Name + " has " + strconv.Itoa(arg.bytes/port.ElementSize) + " elements"
}

// bind fills in the table of addresses.
func (x *Instance) bind(size int, args []Arg) {
	table := x.call.Table[:0]
	for i := range args {
		table = append(table, x.place(&args[i], x.copies[i]))
	}
	for _, data := range x.vars {
		table = append(table, addressOf(data))
	}
	for _, data := range x.results {
		table = append(table, addressOf(data))
	}
	for i, v := range x.program.manifest.Vars {
		switch v.Update {
		case manifest.Swapped:
			table = append(table, addressOf(x.spares[i]))
		case manifest.InPlace:
			table = append(table, addressOf(x.vars[i]))
		}
	}
	if size != x.size {
		x.size, x.call.Program = size, &x.drivers[size]
		for _, offset := range x.program.codes[size].Constants {
			table = append(table, addressOf(x.program.weights[offset:]))
		}
	}
}

// place returns an address of the argument's elements that the run does not write to.
// A result of the last run is a likely argument of this one.
func (x *Instance) place(arg *Arg, spare []byte) unsafe.Pointer {
	switch {
	case arg.data == nil && arg.bytes > 0:
		copy(spare, bytesAt(unsafe.Pointer(&arg.scalar), arg.bytes))
	case uintptr(arg.data)-uintptr(addressOf(x.written)) < uintptr(len(x.written)):
		copy(spare, bytesAt(arg.data, arg.bytes))
	default:
		return arg.data
	}
	return addressOf(spare)
}

func addressOf[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func bytesAt(address unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(address), n) }
