//go:build !ios

package codemap

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// On Apple silicon each thread sees the region as either writable or executable, and starts with the latter.
const regionProtection = unix.PROT_READ | unix.PROT_WRITE | unix.PROT_EXEC

// write copies code to pages, which meanwhile are writable to this thread alone.
func write(pages, code []byte) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	callSystem(writeProtectAddress, 0, 0, 0)
	copy(pages, code)
	callSystem(writeProtectAddress, 1, 0, 0)
	callSystem(invalidateAddress, uintptr(unsafe.Pointer(&pages[0])), uintptr(len(code)), 0)
	return nil
}

// libSystem is called without cgo, in the way that Go supports for golang.org/x/sys.

//go:linkname callSystem syscall.syscall
func callSystem(function, a1, a2, a3 uintptr) (r1, r2 uintptr, err unix.Errno)

//go:cgo_import_dynamic libc_pthread_jit_write_protect_np pthread_jit_write_protect_np "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic libc_sys_icache_invalidate sys_icache_invalidate "/usr/lib/libSystem.B.dylib"

var writeProtectAddress, invalidateAddress uintptr // set in assembly
