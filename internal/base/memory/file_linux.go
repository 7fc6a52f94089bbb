//go:build amd64 || arm64

package memory

import (
	"runtime"
	"slices"
	"sync"
	"syscall"
	"unsafe"
)

// A file is mapped over the pages of a Go allocation that holds no pointers. So every slice of it keeps the mapping
// alive, wherever it goes, and the collector counts the mapping as it would the file's bytes. The allocation has
// a finalizer, which unlike a cleanup runs before the memory is used again, and which puts ordinary pages back.

// extent is a range of addresses, which keeps nothing alive.
type extent struct{ start, end uintptr }

var files struct {
	sync.Mutex
	extents []extent
}

// MapFile returns the first size bytes of an open file, read-only, or nil if it cannot. They last as long as they
// are reachable. Meanwhile a write to the file changes them, and to read what has been cut off it ends the process.
func MapFile(descriptor uintptr, size int64) []byte {
	if size <= 0 || Check(int(size)) != nil {
		return nil
	}
	page := uintptr(syscall.Getpagesize())
	length := (uintptr(size) + page - 1) &^ (page - 1)
	block := untouched(int(length + page))
	data := block[-addressOf(block)%page:][:size:size]
	e := extent{addressOf(data), addressOf(data) + length}
	if !e.cover(syscall.PROT_READ, syscall.MAP_SHARED, descriptor) {
		e.restore(&block[0]) // a failure may leave a hole
		return nil
	}
	files.Lock()
	defer files.Unlock()
	files.extents = append(files.extents, e)
	runtime.SetFinalizer(&block[0], e.restore)
	return data
}

func addressOf(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

// cover replaces the pages of e, and reports whether it could.
func (e extent) cover(protection, flags, descriptor uintptr) bool {
	_, _, errno := syscall.Syscall6(syscall.SYS_MMAP, e.start, e.end-e.start, protection, flags|syscall.MAP_FIXED, descriptor, 0)
	return errno == 0
}

// restore makes e, which lies in block, fit for the heap again. Failing that, it keeps block until the next collection.
func (e extent) restore(block *byte) {
	files.Lock()
	files.extents = slices.DeleteFunc(files.extents, func(other extent) bool { return other == e })
	files.Unlock()
	if !e.cover(syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON, ^uintptr(0)) {
		runtime.SetFinalizer(block, e.restore)
	}
}

// Evict drops the resident pages of data if it lies in what MapFile returned. They come back from the file when they are next read.
func Evict(data []byte) {
	start := addressOf(data)
	end := start + uintptr(len(data))
	files.Lock()
	defer files.Unlock()
	i := slices.IndexFunc(files.extents, func(e extent) bool { return e.start <= start && end <= e.end })
	if i < 0 || len(data) == 0 {
		return
	}
	// A fault brings in neighbouring pages too, as far as its page table goes, even those that were evicted before.
	page := uintptr(syscall.Getpagesize())
	table := page / 8 * page
	start, end = max(start&^(table-1), files.extents[i].start), min((end+table-1)&^(table-1), files.extents[i].end)
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_DONTNEED) // only a hint
	runtime.KeepAlive(data)
}
