//go:build !((linux || darwin) && !android && !ios && (amd64 || arm64))

package capi

import (
	"fmt"
	"runtime"
	"unsafe"
)

func open(string) (*table, error) {
	return nil, fmt.Errorf("plugins can be loaded on Linux and macOS, on amd64 and arm64, and this is %s/%s", runtime.GOOS, runtime.GOARCH)
}

func invoke(uintptr, unsafe.Pointer) uintptr { panic("no plugin can have been loaded") }
