//go:build (linux || darwin) && !android && !ios && (amd64 || arm64)

package capi

import (
	"errors"
	"unsafe"

	"github.com/ebitengine/purego"
)

// open loads a shared library, for good: XLA's threads and globals do not survive unloading.
func open(path string) (*table, error) {
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, err
	}
	entry, err := purego.Dlsym(library, "GetPjrtApi")
	if err != nil {
		return nil, errors.New("it is a library, but has no function GetPjrtApi")
	}
	var getTable func() *table
	purego.RegisterFunc(&getTable, entry)
	return getTable(), nil
}

// invoke calls a C function of one pointer. What args points to is moved to the heap.
func invoke(function uintptr, args unsafe.Pointer) uintptr {
	result, _, _ := purego.SyscallN(function, uintptr(args))
	return result
}
