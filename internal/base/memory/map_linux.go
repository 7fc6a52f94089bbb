package memory

import "syscall"

// leastMapped is the size from which memory is worth a mapping of its own. A process has a limited number, but neighbours merge.
const leastMapped = 32 << 10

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
	mapped.Add(size)
	return data
}

// Unmap frees what Map returned.
func Unmap(data []byte) {
	_ = syscall.Munmap(data) // it fails only for what was never mapped
	mapped.Add(-len(data))
}

var mapped Ledger

// Mapped is the bytes that Map has handed out and Unmap has not freed.
func Mapped() int { return mapped.Total() }

// Reclaim runs the collector if mapped memory has doubled since it last did.
func Reclaim() { mapped.Reclaim() }
