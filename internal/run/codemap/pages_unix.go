//go:build unix && !darwin

package codemap

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapCode copies code to pages that are first writable and then executable, never both.
func mapCode(code []byte) (*pages, error) {
	bytes, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		copy(bytes, code)
		flushInstructions(bytes)
		if err = unix.Mprotect(bytes, unix.PROT_READ|unix.PROT_EXEC); err == nil {
			return &pages{start: uintptr(unsafe.Pointer(&bytes[0])), bytes: bytes}, nil
		}
		unmap(bytes)
	}
	return nil, fmt.Errorf("cannot map executable memory: %w", err)
}

func unmap(bytes []byte) { _ = unix.Munmap(bytes) } // it fails only for what was never mapped
