//go:build !linux

package memory

// Map is nil here, where there is no memory outside Go's heap.
func Map(int) []byte { return nil }

// Unmap frees what Map returned.
func Unmap([]byte) {}

// Mapped is zero here.
func Mapped() int { return 0 }

// Reclaim has nothing to do here.
func Reclaim() {}
