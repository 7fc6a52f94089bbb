// Package memory allocates aligned bytes. It imports little, since programs compiled ahead of time link it.
package memory

import (
	"errors"
	"strconv"
	"strings"
	"unsafe"
)

// Alignment is the size of a cache line, to which Alloc aligns.
const Alignment = 64

// Check returns an error if size bytes could never fit in memory. Asked for
// them, the runtime would end the process, with no way to recover.
func Check(size int) error {
	if size <= 1<<30 || uint64(size) <= Total() {
		return nil
	}
	return errors.New(strconv.Itoa(size) + " bytes are needed at once, but this machine has " + strconv.FormatUint(Total(), 10))
}

// Alloc returns size zeroed bytes, aligned to a cache line if they fill one, and otherwise to a word.
func Alloc(size int) []byte {
	if size < Alignment {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(make([]uint64, (size+7)/8)))), size)
	}
	return aligned(make([]byte, size+Alignment), size)
}

// AllocUncleared is Alloc for bytes that will all be written before any is read. Large ones may hold anything.
func AllocUncleared(size int) []byte {
	const least = 32 << 10 // below which clearing costs little, as it brings the bytes into the cache
	if size < least {
		return Alloc(size)
	}
	return aligned(untouched(size+Alignment), size)
}

// untouched allocates bytes without clearing them, which takes time and could make them all resident. Only a Builder offers that.
func untouched(size int) []byte {
	var b strings.Builder
	b.Grow(size)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), size)
}

// aligned returns size bytes of data that start a cache line.
func aligned(data []byte, size int) []byte {
	preferHugePages(data)
	skip := int(-uintptr(unsafe.Pointer(&data[0])) % Alignment)
	return data[skip : skip+size : skip+size]
}
