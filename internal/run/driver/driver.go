// Package driver serves the requests of generated code, wherever that code
// lies, and shares its kernels among threads. Programs compiled ahead of time
// link it, so it imports nothing of the compiler.
package driver

import (
	"context"
	"unsafe"

	"github.com/weft/weft/internal/base/memory"
	"github.com/weft/weft/internal/run/abi"
)

// Host serves a host call, given the addresses of its operands and results.
type Host func(ctx context.Context, subject int, args []unsafe.Pointer) error

// Program is code in executable memory.
type Program struct {
	abi.Artifact
	Start uintptr // the address of the code
	Args  int     // abi.Args, as it was when the code was made
	// A call uses at most Threads threads, and fewer while other calls leave fewer of the Cores free.
	Threads, Cores int
}

// Call is the memory of one running call. It serves one call after another.
type Call struct {
	// Table lists the parameters, the results and the constants, for the caller to fill in. It holds
	// pointers so that the collector keeps the arrays, and none is on a stack that may move.
	Table []unsafe.Pointer
	// Program may be changed between runs, to one that needs no more memory and has as many threads.
	Program *Program

	thread
	arena     []byte
	host      Host
	job       job
	isSharing bool // it is counted in sharing
}

// NewCall returns a Call whose table has that many arrays, or an error if its memory is more than the machine has.
func (p *Program) NewCall(arrays int, host Host) (*Call, error) {
	if err := memory.Check(max(p.ArenaBytes, p.ScratchBytes)); err != nil {
		return nil, err
	}
	c := &Call{Table: make([]unsafe.Pointer, arrays), Program: p, host: host, arena: memory.Alloc(p.ArenaBytes)}
	c.reserve(p.FrameBytes, p.ScratchBytes)
	c.frame[abi.Arena], c.frame[abi.Table] = addressOf(c.arena), addressOf(c.Table)
	c.job.shares, c.job.finished = make([]share, p.Threads), make(chan struct{}, 1)
	return c, nil
}

func addressOf[T any](s []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(s))) }

// Run runs the program on the arrays in the table, which must have the sizes that it was made for.
func (c *Call) Run(ctx context.Context) error {
	err := c.drive(ctx)
	c.setSharing(false)
	return err
}

// drive serves the schedule's requests until it is done.
func (c *Call) drive(ctx context.Context) error {
	p := c.Program
	if err := ctx.Err(); err != nil {
		return err
	}
	c.frame[abi.Resume] = p.Start + uintptr(p.Main)
	for {
		err := c.run(ctx)
		switch subject := int(c.frame[abi.Subject]); {
		case err != nil || c.frame[abi.Request] == abi.Done:
			return err
		case c.frame[abi.Request] == abi.Parallel:
			resume := c.frame[abi.Resume]
			err = c.share(ctx, p, &p.Kernels[subject])
			c.frame[abi.Resume] = resume
		case ctx.Err() != nil: // host calls burn no fuel, however long they take
			return ctx.Err()
		default:
			c.setSharing(false) // it may block, or panic
			args := c.frame[p.Args:]
			err = c.host(ctx, subject, unsafe.Slice((*unsafe.Pointer)(unsafe.Pointer(&args[0])), len(args)))
		}
		if err != nil {
			return err
		}
	}
}

// thread is what generated code needs to run on one goroutine.
type thread struct {
	frame   []uintptr
	scratch []byte
}

func (t *thread) reserve(frameBytes, scratchBytes int) {
	const wordSize = int(unsafe.Sizeof(uintptr(0)))
	if words := frameBytes/wordSize + 1; len(t.frame) < words {
		t.frame = unsafe.Slice((*uintptr)(unsafe.Pointer(&memory.Alloc(words * wordSize)[0])), words)
		t.frame[abi.Fuel] = abi.FullTank
	}
	if len(t.scratch) < scratchBytes {
		t.scratch = memory.Alloc(scratchBytes)
	}
	t.frame[abi.Scratch] = addressOf(t.scratch)
}

// run enters the code at abi.Resume, and returns at its first request other than a Poll.
func (t *thread) run(ctx context.Context) error {
	for {
		enter(&t.frame[0])
		if t.frame[abi.Request] != abi.Poll {
			return nil
		}
		t.frame[abi.Fuel] = abi.FullTank
		if err := poll(ctx); err != nil {
			return err
		}
	}
}

// poll is a real call, whose stack check lets the runtime stop or preempt this goroutine.
//
//go:noinline
func poll(ctx context.Context) error { return ctx.Err() }
