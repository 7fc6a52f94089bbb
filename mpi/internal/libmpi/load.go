//go:build (linux || darwin) && !android && !ios && (amd64 || arm64)

package libmpi

import "github.com/ebitengine/purego"

const supported = true

// open makes the symbols global, since Open MPI's plugins look for them there.
func open(name string) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_GLOBAL)
}

func lookup(library uintptr, symbol string) (uintptr, error) { return purego.Dlsym(library, symbol) }

//go:uintptrescapes
func invoke(function uintptr, args ...uintptr) int32 {
	status, _, _ := purego.SyscallN(function, args...)
	return int32(status)
}
