//go:build !ios

package codemap

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Under the hardened runtime, code may run only from memory mapped with MAP_JIT. That takes the
// entitlement com.apple.security.cs.allow-jit, and Apple allows a process one such region.
// So all programs share one, which costs only addresses until its pages are written.
const regionBytes = 1 << 30

var jitRegion = sync.OnceValues(func() (*region, error) {
	bytes, err := unix.Mmap(-1, 0, regionBytes, regionProtection, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_JIT)
	if err != nil {
		return nil, fmt.Errorf("%w (the hardened runtime needs the entitlement com.apple.security.cs.allow-jit)", err)
	}
	return newRegion(bytes, os.Getpagesize()), nil
})

func mapCode(code []byte) (*pages, error) {
	bytes, err := place(code)
	if err != nil {
		return nil, fmt.Errorf("cannot map executable memory: %w", err)
	}
	return &pages{start: uintptr(unsafe.Pointer(&bytes[0])), bytes: bytes}, nil
}

func place(code []byte) ([]byte, error) {
	r, err := jitRegion()
	if err != nil {
		return nil, err
	}
	bytes := r.take(len(code))
	if bytes == nil {
		return nil, errors.New("the programs that are open fill the region for code")
	}
	if err := write(bytes, code); err != nil {
		r.give(bytes)
		return nil, err
	}
	return bytes, nil
}

func unmap(bytes []byte) {
	_ = unix.Madvise(bytes, unix.MADV_FREE) // if it fails, the pages stay in memory until they are used again
	r, _ := jitRegion()
	r.give(bytes)
}
