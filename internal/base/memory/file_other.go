//go:build !linux || !(amd64 || arm64)

package memory

// MapFile is nil here, where files are not mapped.
func MapFile(uintptr, int64) []byte { return nil }

// Evict has nothing to do here.
func Evict([]byte) {}
