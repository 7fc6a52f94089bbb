//go:build !linux || !(amd64 || arm64)

package store

import "io"

// put is nil here, where weights stay in the heap.
func (*Store) put(io.ReaderAt, int64, int) []byte { return nil }

func (*block) evict([]byte) {}

func unmap([]byte) {}
