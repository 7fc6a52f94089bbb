// Package codemap maps generated code into this process, and runs it through the driver.
package codemap

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/store"
	"github.com/weft/weft/internal/run/abi"
	"github.com/weft/weft/internal/run/driver"
	"github.com/weft/weft/internal/run/panel"
)

// Host serves a host call, given the addresses of its operands and results.
type Host = driver.Host

// Program is code that is ready to run. It is safe for concurrent use.
type Program struct {
	driver.Program
	// Packed holds the constants that are packed weights. They are released with the code.
	Packed []*panel.Packed

	constants [][]byte
	held      store.Held // keeps the constants valid
	newHost   func() Host
	arenas    *Arenas // nil if each call has memory of its own

	pages   *pages
	cleanup runtime.Cleanup
	users   atomic.Int64 // running calls, and closedFlag once it is closed

	// The memory of a finished call: one kept for good, and those of concurrent calls until the next collections.
	spare  atomic.Pointer[driver.Call]
	spares sync.Pool
}

const closedFlag = 1 << 40

// Load maps an artifact's code. Its table of addresses ends with constants. A call uses at
// most that many threads, and a Host that no other running call does.
func Load(a abi.Artifact, constants [][]byte, newHost func() Host, threads int) (*Program, error) {
	mapped, err := mapCode(a.Code)
	if err != nil {
		return nil, fault.New(fault.ErrUnsupported, "%v", err)
	}
	mapped.count()
	a.Code = nil
	p := &Program{constants: constants, held: store.Hold(constants), newHost: newHost, pages: mapped}
	p.Program = driver.Program{Artifact: a, Start: mapped.start, Args: abi.Args, Threads: threads, Cores: runtime.GOMAXPROCS(0)}
	p.cleanup = runtime.AddCleanup(p, (*pages).free, mapped)
	return p, nil
}

// Close frees the code once running calls have ended.
func (p *Program) Close() {
	p.spare.Store(nil)
	if p.users.Or(closedFlag) == 0 {
		p.free()
	}
}

func (p *Program) free() {
	p.cleanup.Stop()
	p.pages.free()
	for _, packed := range p.Packed {
		packed.Release()
	}
}

func (p *Program) acquire() bool {
	for {
		users := p.users.Load()
		if users >= closedFlag {
			return false
		}
		if p.users.CompareAndSwap(users, users+1) {
			return true
		}
	}
}

func (p *Program) release() {
	if p.users.Add(-1) == closedFlag {
		p.spare.Store(nil)
		p.free()
	}
}

func (p *Program) newCall(arrays int) (*driver.Call, error) {
	newCall := p.NewCall
	if p.arenas != nil {
		newCall = p.NewBareCall
	}
	c, err := newCall(arrays+len(p.constants), p.newHost())
	if err != nil {
		return nil, fault.New(fault.ErrLimit, "%v", err)
	}
	for i, data := range p.constants {
		c.Table[arrays+i] = unsafe.Pointer(unsafe.SliceData(data))
	}
	return c, nil
}

// Run computes results from params, which must have the sizes that the code was made for.
func (p *Program) Run(ctx context.Context, params, results [][]byte) error {
	if !p.acquire() {
		return fault.New(fault.ErrInvalid, "the compiled function has been closed")
	}
	defer p.release()
	c := p.spare.Swap(nil)
	if c == nil {
		c, _ = p.spares.Get().(*driver.Call)
		if c == nil {
			var err error
			if c, err = p.newCall(len(params) + len(results)); err != nil {
				return err
			}
		}
	}
	for i, data := range params {
		c.Table[i] = unsafe.Pointer(unsafe.SliceData(data))
	}
	for i, data := range results {
		c.Table[len(params)+i] = unsafe.Pointer(unsafe.SliceData(data))
	}
	if p.arenas != nil {
		lent := p.arenas.take(p.LentBytes())
		defer p.arenas.put(lent)
		c.Lend(lent.data)
	}
	err := c.Run(ctx)
	clear(c.Table[:len(params)+len(results)])
	if !p.spare.CompareAndSwap(nil, c) {
		p.spares.Put(c)
	}
	return err
}
