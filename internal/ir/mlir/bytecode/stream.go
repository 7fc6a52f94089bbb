package bytecode

import (
	"bytes"
	"math/bits"

	"github.com/weft/weft/internal/base/fault"
)

// stream reads the primitives of MLIR bytecode from a part of a file.
type stream struct {
	data   []byte
	offset int // of data in the file
}

func (s *stream) fail(format string, args ...any) {
	fault.Raise(fault.ErrInvalid, "the bytecode is damaged at byte %d: "+format, append([]any{s.offset}, args...)...)
}

func (s *stream) done() bool { return len(s.data) == 0 }

// part splits off the next n bytes.
func (s *stream) part(n uint64) stream {
	if n > uint64(len(s.data)) {
		s.fail("it ends early")
	}
	part := stream{s.data[:n], s.offset}
	s.data, s.offset = s.data[n:], s.offset+int(n)
	return part
}

func (s *stream) byte() byte { return s.part(1).data[0] }

// varint reads an integer whose first byte has a trailing zero for each further byte.
func (s *stream) varint() uint64 {
	first := s.byte()
	further := bits.TrailingZeros8(first)
	var rest uint64
	for i, b := range s.part(uint64(further)).data {
		rest |= uint64(b) << (8 * i)
	}
	if first == 0 {
		return rest
	}
	return (rest<<8 | uint64(first)) >> (further + 1)
}

func (s *stream) signed() int64 {
	zigzag := s.varint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// flagged reads an integer whose lowest bit is a flag.
func (s *stream) flagged() (uint64, bool) {
	x := s.varint()
	return x >> 1, x&1 != 0
}

// bounded checks a number of items that follow, each of at least a byte.
func (s *stream) bounded(n uint64) int {
	if n > uint64(len(s.data)) {
		s.fail("%d items cannot fit in %d bytes", n, len(s.data))
	}
	return int(n)
}

func (s *stream) count() int { return s.bounded(s.varint()) }

func (s *stream) blob() stream { return s.part(s.varint()) }

func (s *stream) cString() string {
	text, _, _ := bytes.Cut(s.data, []byte{0})
	s.part(uint64(len(text)) + 1)
	return string(text)
}

func (s *stream) section() (id byte, body stream) {
	const aligned = 0x80
	id, length := s.byte(), s.varint()
	if id&aligned != 0 {
		alignment := s.varint()
		if bits.OnesCount64(alignment) != 1 {
			s.fail("%d is no alignment", alignment)
		}
		s.part(-uint64(s.offset) & (alignment - 1))
	}
	return id &^ aligned, s.part(length)
}

// list reads a count and that many items.
func list[T any](s *stream, item func(*stream) T) []T {
	items := make([]T, s.count())
	for i := range items {
		items[i] = item(s)
	}
	return items
}

// entry returns a table's entry at an index that s has given.
func entry[T any](s *stream, table []T, index uint64) T {
	if index >= uint64(len(table)) {
		s.fail("there is no entry %d in a table of %d", index, len(table))
	}
	return table[index]
}
