package memory

import (
	"runtime"
	"sync"
	"syscall"
)

// leastMapped is the size from which memory is worth a mapping of its own, of which a process has a limited number.
const leastMapped = 256 << 10

// Map returns zeroed and aligned memory outside Go's heap, which lasts until Unmap. It is
// nil if the system has none, or the size is too small.
func Map(size int) []byte {
	if size < leastMapped {
		return nil
	}
	data, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return nil
	}
	// Neighbouring mappings that are advised alike merge, and so share huge pages.
	_ = syscall.Madvise(data, syscall.MADV_HUGEPAGE)
	mapped.add(size)
	return data
}

// Unmap frees what Map returned.
func Unmap(data []byte) {
	_ = syscall.Munmap(data) // it fails only for what was never mapped
	mapped.add(-len(data))
}

// ledger counts what Map has handed out.
type ledger struct {
	sync.Mutex
	bytes int
	least int // since the last collection that Reclaim ran
}

var mapped ledger

func (l *ledger) add(size int) {
	l.Lock()
	defer l.Unlock()
	l.bytes += size
	l.least = min(l.least, l.bytes)
}

// Mapped is the bytes that Map has handed out and Unmap has not freed.
func Mapped() int {
	mapped.Lock()
	defer mapped.Unlock()
	return mapped.bytes
}

// Reclaim runs the collector if mapped memory has doubled since it last did. The collector does not
// count that memory, so it would let the mappings of unreachable owners pile up.
func Reclaim() {
	const slack = 32 << 20
	mapped.Lock()
	due := mapped.bytes-mapped.least > mapped.least+slack
	if due {
		mapped.least = mapped.bytes
	}
	mapped.Unlock()
	if due {
		runtime.GC()
		runtime.GC() // The first leaves whatever holds a sync.Pool, as compiled functions do.
	}
}
