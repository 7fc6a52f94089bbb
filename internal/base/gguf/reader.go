package gguf

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// reader takes little-endian values from a stretch of a file. It raises a fault for one that is not all there.
type reader struct {
	in   *bufio.Reader
	left uint64 // the bytes that remain
	part string // what is being read, for errors
}

// need checks that n items of a size remain, before anything is allocated for them.
func (r *reader) need(n, size uint64, items string) {
	if n > r.left/size {
		invalid("the file is truncated or damaged: %s needs %d %s, but only %d bytes remain", r.part, n, items, r.left)
	}
	if n > array.MaxBytes/size {
		fault.Raise(fault.ErrLimit, "%s has %d %s, which pass the limit of %d bytes", r.part, n, items, array.MaxBytes)
	}
}

func (r *reader) fill(data []byte) {
	r.need(uint64(len(data)), 1, "bytes")
	_, err := io.ReadFull(r.in, data)
	if err != nil {
		fault.Raise(err, "reading %s: %v", r.part, err)
	}
	r.left -= uint64(len(data))
}

func (r *reader) bytes(n uint64) []byte {
	r.need(n, 1, "bytes")
	data := array.Alloc(int(n))
	r.fill(data)
	return data
}

// count reads the number of some items, each of which takes at least size bytes.
func (r *reader) count(items string, size uint64) int {
	n := number[uint64](r)
	r.need(n, size, items)
	return int(n)
}

func (r *reader) text() string { return string(r.bytes(number[uint64](r))) }

func number[T array.Element](r *reader) T { return numbers[T](r, 1)[0] }

func numbers[T array.Element](r *reader, n uint64) []T {
	size := uint64(array.DTypeOf[T]().Size())
	r.need(n, size, "numbers")
	data, values := r.bytes(n*size), make([]T, n)
	_, _ = binary.Decode(data, binary.LittleEndian, values) // The sizes agree, so it cannot fail.
	return values
}
