package codemap

import (
	"runtime"
	"slices"
	"sync"

	"github.com/weft/weft/internal/base/memory"
)

// leastShared is the size from which a program borrows its working memory. Below it, keeping its own is cheaper.
const leastShared = 64 << 10

// Arenas is working memory that the programs of one function share, so that it grows
// with the number of running calls, and not with that of shapes. The zero Arenas is empty.
type Arenas struct {
	// Uncollected keeps the memory outside Go's heap where it can. The collector lets
	// garbage grow as large as the heap, so that there it would count twice.
	Uncollected bool

	mu      sync.Mutex
	idle    []*arena  // one for each core at most, the smallest first
	surplus sync.Pool // those of further calls, until the next collections
}

type arena struct {
	data    []byte
	mapped  bool
	cleanup runtime.Cleanup // unmaps data if the arena is dropped
}

func (x *arena) replace(size int, uncollected bool) {
	x.free()
	if uncollected {
		x.data = memory.Map(size)
	}
	x.mapped = x.data != nil
	if x.mapped {
		x.cleanup = runtime.AddCleanup(x, memory.Unmap, x.data)
	} else {
		x.data = memory.Alloc(size)
	}
}

func (x *arena) free() {
	if x.mapped {
		x.cleanup.Stop()
		memory.Unmap(x.data)
	}
	*x = arena{}
}

// Share has the program borrow from a, unless that is nil. It must come before any call.
func (p *Program) Share(a *Arenas) {
	if p.LentBytes() >= leastShared {
		p.arenas = a
	}
}

func (a *Arenas) take(size int) *arena {
	lent := a.takeIdle(size)
	if lent == nil {
		lent, _ = a.surplus.Get().(*arena)
	}
	if lent == nil {
		lent = new(arena)
	}
	if len(lent.data) < size { // Room to spare, or ever longer inputs would each leave an arena as garbage.
		lent.replace(max(size, len(lent.data)+min(len(lent.data)/4, 1<<26)), a.Uncollected)
	}
	return lent
}

// takeIdle returns the smallest idle arena that is large enough, or else the largest, or nil.
func (a *Arenas) takeIdle(size int) *arena {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.idle) == 0 {
		return nil
	}
	i := min(a.position(size), len(a.idle)-1)
	lent := a.idle[i]
	a.idle = slices.Delete(a.idle, i, i+1)
	return lent
}

func (a *Arenas) position(size int) int {
	i, _ := slices.BinarySearchFunc(a.idle, size, func(x *arena, size int) int { return len(x.data) - size })
	return i
}

func (a *Arenas) put(lent *arena) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.idle = slices.Insert(a.idle, a.position(len(lent.data)), lent)
	if len(a.idle) > 1 && len(a.idle) > runtime.GOMAXPROCS(0) {
		a.surplus.Put(a.idle[0])
		a.idle = slices.Delete(a.idle, 0, 1)
	}
}

// Shed gives large idle arenas back to the system. It is for the moment before a compilation,
// which needs much memory of its own, and takes far longer than mapping them again.
func (a *Arenas) Shed() {
	const leastShed = 16 << 20
	a.mu.Lock()
	defer a.mu.Unlock()
	a.idle = slices.DeleteFunc(a.idle, func(x *arena) bool {
		sheds := x.mapped && len(x.data) >= leastShed
		if sheds {
			x.free()
		}
		return sheds
	})
}

// Clear lets go of the memory that no call is using.
func (a *Arenas) Clear() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, x := range a.idle {
		x.free()
	}
	a.idle = nil
}
