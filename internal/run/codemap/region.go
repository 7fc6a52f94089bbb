package codemap

import (
	"slices"
	"sync"
)

// region hands out whole pages of one mapping, for a system that allows only one for code.
type region struct {
	bytes    []byte
	pageSize int

	mutex sync.Mutex
	free  []extent // in order, and never adjacent
}

type extent struct{ start, end int }

func newRegion(bytes []byte, pageSize int) *region {
	return &region{bytes: slices.Clip(bytes), pageSize: pageSize, free: []extent{{0, len(bytes)}}}
}

// take returns the lowest free pages that hold size bytes, or nil.
func (r *region) take(size int) []byte {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	size = (size + r.pageSize - 1) / r.pageSize * r.pageSize
	i := slices.IndexFunc(r.free, func(e extent) bool { return e.end-e.start >= size })
	if i < 0 {
		return nil
	}
	taken := r.bytes[r.free[i].start:][:size]
	r.free[i].start += size
	if r.free[i].start == r.free[i].end {
		r.free = slices.Delete(r.free, i, i+1)
	}
	return taken
}

// give takes back what take returned, whose capacity tells where it lies.
func (r *region) give(pages []byte) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	start := len(r.bytes) - cap(pages)
	freed := extent{start, start + len(pages)}
	first, _ := slices.BinarySearchFunc(r.free, start, func(e extent, start int) int { return e.end - start })
	last := first
	for ; last < len(r.free) && r.free[last].start <= start+len(pages); last++ {
		freed = extent{min(freed.start, r.free[last].start), max(freed.end, r.free[last].end)}
	}
	r.free = slices.Replace(r.free, first, last, freed)
}
