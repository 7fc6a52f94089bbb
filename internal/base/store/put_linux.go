//go:build amd64 || arm64

package store

import (
	"io"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/memory"
)

// put copies bytes into s.block, and returns them there. It is nil if it cannot.
func (s *Store) put(from io.ReaderAt, offset int64, size int) []byte {
	// What was not on a disk is not put on one: a file system of the user's may be decrypting it.
	source, onDisk := from.(*os.File)
	if onDisk && !s.tried {
		s.file, s.tried = nameless(), true
	}
	if onDisk && s.file != nil {
		if hasRoom(s.file, size) && s.reserve(size, true) && send(s.file, s.block.offset+int64(s.used), source, offset, size) {
			return s.take(size, os.Getpagesize())
		}
		s.Close()
	}
	if memory.Check(size) != nil || !s.reserve(size, false) {
		return nil
	}
	if n, _ := from.ReadAt(s.block.data[s.used:][:size], offset); n < size {
		return nil
	}
	return s.take(size, memory.Alignment)
}

// reserve makes sure that s.block is of the wanted kind and has room, and reports whether it could.
func (s *Store) reserve(size int, inFile bool) bool {
	if b := s.block; b != nil && b.inFile == inFile && size <= len(b.data)-s.used {
		return true
	}
	size = arith.RoundUp(max(size, leastBlock), tableBytes())
	descriptor, offset, protection, flags := -1, int64(0), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON
	if inFile {
		descriptor, offset, protection, flags = int(s.file.Fd()), s.length, unix.PROT_READ, unix.MAP_SHARED
		s.length += int64(size)
	}
	data, err := unix.Mmap(descriptor, offset, size, protection, flags)
	if err != nil {
		return false
	}
	if !inFile {
		_ = unix.Madvise(data, unix.MADV_HUGEPAGE) // only a hint
	}
	s.block, s.used = newBlock(data, inFile, offset), 0
	return true
}

// take hands out the next bytes of s.block.
func (s *Store) take(size, alignment int) []byte {
	data := s.block.data[s.used:][:size:size]
	s.used += arith.RoundUp(size, alignment)
	s.block.count(size)
	return data
}

// tableBytes is the memory that one page table maps.
func tableBytes() int { return os.Getpagesize() / 8 * os.Getpagesize() }

// evict drops the resident pages of data, which lies in b, if they can come back.
func (b *block) evict(data []byte) {
	if b.inFile {
		// A fault brings in neighbouring pages too, as far as its page table goes, even those that were evicted before.
		table, base := tableBytes(), int(addressOf(b.data))
		start := int(addressOf(data))
		end := min(arith.RoundUp(start+len(data), table)-base, len(b.data))
		_ = unix.Madvise(b.data[max(start&^(table-1)-base, 0):end], unix.MADV_DONTNEED) // only a hint
	}
	runtime.KeepAlive(b)
}

func unmap(data []byte) {
	_ = unix.Munmap(data) // it fails only for what was never mapped
}
