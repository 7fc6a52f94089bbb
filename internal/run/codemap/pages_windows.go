package codemap

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

// mapCode copies code to pages that are first writable and then executable, never both.
//
// The code needs no unwind data. Windows takes a function that has none for a leaf that leaves
// the stack pointer and the return address alone, as this does, and it raises no exception.
func mapCode(code []byte) (*pages, error) {
	size := uintptr(len(code))
	start, err := windows.VirtualAlloc(0, size, windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, fmt.Errorf("cannot map executable memory: %w", err)
	}
	bytes := unsafe.Slice(*(**byte)(unsafe.Pointer(&start)), size)
	copy(bytes, code)
	if err := seal(start, size); err != nil {
		unmap(bytes)
		return nil, fmt.Errorf("cannot map executable memory: %w", err)
	}
	return &pages{start: start, bytes: bytes}, nil
}

func seal(start, size uintptr) error {
	var previous uint32
	if err := windows.VirtualProtect(start, size, windows.PAGE_EXECUTE_READ, &previous); err != nil {
		return err
	}
	if ok, _, err := flushInstructionCache.Call(uintptr(windows.CurrentProcess()), start, size); ok == 0 {
		return err
	}
	return nil
}

func unmap(bytes []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&bytes[0])), 0, windows.MEM_RELEASE) // it fails only for what was never mapped
}
