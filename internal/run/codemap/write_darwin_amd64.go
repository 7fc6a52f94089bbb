//go:build !ios

package codemap

import "golang.org/x/sys/unix"

const regionProtection = unix.PROT_NONE

// write copies code to pages that are first writable and then executable, never both.
func write(pages, code []byte) error {
	if err := unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return err
	}
	copy(pages, code)
	return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_EXEC)
}
