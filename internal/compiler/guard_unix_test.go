//go:build unix

package compiler

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// guarded returns memory that ends where an inaccessible page starts, and has another before it.
func guarded(t testing.TB, size int) (data []byte, free func()) {
	t.Helper()
	page := os.Getpagesize()
	room := (size + page - 1) / page * page
	all, err := unix.Mmap(-1, 0, room+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil && room > 0 {
		err = unix.Mprotect(all[page:page+room], unix.PROT_READ|unix.PROT_WRITE)
	}
	if err != nil {
		t.Fatal(err)
	}
	return all[page+room-size : page+room : page+room], func() {
		if err := unix.Munmap(all); err != nil {
			t.Error(err)
		}
	}
}
