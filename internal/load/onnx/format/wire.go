package format

import (
	"encoding/binary"
	"io"
	"iter"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
)

// The generated protobuf code would hold the file, a copy of each weight and then an
// aligned copy. Here the fields are walked in the file itself, through a small window.
const windowBytes = 64 << 10

func corrupt(format string, args ...any) {
	fault.Raise(fault.ErrInvalid, "not a valid ONNX model: "+format, args...)
}

// reader reads small parts of a file cheaply.
type reader struct {
	file   io.ReaderAt
	size   int64
	window []byte
	start  int64 // of the window
}

// peek returns the n bytes at an offset, which are valid until the next call.
func (r *reader) peek(at int64, n int) []byte {
	if at < r.start || at+int64(n) > r.start+int64(len(r.window)) {
		size := int(min(int64(max(n, windowBytes)), r.size-at))
		if size > cap(r.window) {
			r.window = make([]byte, size)
		}
		r.window, r.start = r.window[:size], at
		readAt(r.file, r.window, at)
	}
	return r.window[at-r.start:][:n]
}

func readAt(file io.ReaderAt, into []byte, at int64) {
	if n, err := file.ReadAt(into, at); n < len(into) {
		fault.Raise(err, "cannot read %d bytes at offset %d: %v", len(into), at, err)
	}
}

// span is a part of the file: a message, or a packed list.
type span struct {
	*reader
	at, end int64
	depth   int
}

func (s span) length() int64 { return s.end - s.at }

func (s *span) take(n uint64) span {
	if n > uint64(s.length()) {
		corrupt("a field at offset %d needs %d bytes, but %d are left: the file may be cut short", s.at, n, s.length())
	}
	s.at += int64(n)
	return span{s.reader, s.at - int64(n), s.at, s.depth + 1}
}

// number takes one number in the given encoding.
func (s *span) number(encoding protowire.Type) uint64 {
	switch encoding {
	case protowire.Fixed32Type:
		return uint64(binary.LittleEndian.Uint32(s.peek(s.take(4).at, 4)))
	case protowire.Fixed64Type:
		return binary.LittleEndian.Uint64(s.peek(s.take(8).at, 8))
	}
	x, n := protowire.ConsumeVarint(s.peek(s.at, int(min(s.length(), binary.MaxVarintLen64))))
	if n < 0 {
		corrupt("no number at offset %d: the file may be cut short", s.at)
	}
	s.at += int64(n)
	return x
}

// field is one field of a message: a number in bits, or else bytes in body.
type field struct {
	encoding protowire.Type
	bits     uint64
	body     span
	end      int64 // where the next field starts
}

// fields yields the fields of a message, by their numbers.
func (s span) fields() iter.Seq2[protowire.Number, field] {
	return func(yield func(protowire.Number, field) bool) {
		if s.depth > limit.Nesting {
			fault.Raise(fault.ErrLimit, "graphs or types are nested more than %d deep", limit.Nesting/3)
		}
		for rest := s; rest.at < rest.end; {
			number, encoding := protowire.DecodeTag(rest.number(protowire.VarintType))
			f := field{encoding: encoding, body: span{at: rest.at}}
			switch {
			case number < 1:
				corrupt("no field at offset %d", rest.at)
			case encoding == protowire.BytesType:
				f.body = rest.take(rest.number(protowire.VarintType))
			case encoding == protowire.VarintType, encoding == protowire.Fixed32Type, encoding == protowire.Fixed64Type:
				f.bits = rest.number(encoding)
			default:
				corrupt("no field at offset %d", rest.at)
			}
			f.end = rest.at
			if !yield(number, f) {
				return
			}
		}
	}
}

func (f field) as(encoding protowire.Type) field {
	if f.encoding != encoding {
		corrupt("the field at offset %d has the wrong encoding", f.body.at)
	}
	return f
}

func (f field) message() span { return f.as(protowire.BytesType).body }

func (f field) integer() int64 { return int64(f.as(protowire.VarintType).bits) }

func (f field) text() string {
	s := f.message()
	if s.length() > math.MaxInt32 {
		corrupt("the text at offset %d is too long", s.at)
	}
	return string(s.peek(s.at, int(s.length())))
}

// numbers yields what one field adds to a list of numbers, which may be packed or not.
func (f field) numbers(encoding protowire.Type) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if f.encoding != protowire.BytesType {
			yield(f.as(encoding).bits)
			return
		}
		for rest := f.body; rest.at < rest.end && yield(rest.number(encoding)); {
		}
	}
}

// roomy doubles a list that is full. A forest's attributes have millions of values, which append would copy five times over.
func roomy[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list))
}

func (f field) appendIntegers(list []int64) []int64 {
	for bits := range f.numbers(protowire.VarintType) {
		list = append(roomy(list), int64(bits))
	}
	return list
}

func (f field) appendFloats(list []float64) []float64 {
	for bits := range f.numbers(protowire.Fixed32Type) {
		list = append(roomy(list), float64(math.Float32frombits(uint32(bits))))
	}
	return list
}
