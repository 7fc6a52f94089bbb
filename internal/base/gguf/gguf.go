// Package gguf reads the tensors and metadata of GGUF files, the format of llama.cpp, in versions 2 and 3.
//
// A file has a header, typed values under keys, a table of tensors, and then their data. Each quantised type has
// a bit layout of its own. All are unpacked to codes, scales and offsets that give exactly the same values.
// No count is trusted further than the file's size, and no two tensors may share bytes, so memory is in proportion to that size.
package gguf

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math/bits"
	"os"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// File is all that a file holds.
type File struct {
	// Metadata holds numbers, bools and strings, slices of one of those, and []any for an array of arrays.
	Metadata map[string]any
	Tensors  map[string]Tensor
}

// Tensor is a plain array or, if it has Scales, a quantised one in the layout of weft.Quantized.
type Tensor struct {
	Elements        *array.Array // or the codes
	Scales, Offsets *array.Array
}

const (
	magic            = "GGUF"
	alignmentKey     = "general.alignment"
	defaultAlignment = 32
)

// Detect reports whether a path names a file in this format. It does not open a pipe, which can be read only once.
func Detect(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == magic
}

// ReadFile reads a whole file.
func ReadFile(path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return File{}, err
	}
	if !info.Mode().IsRegular() {
		return File{}, fault.New(fault.ErrInvalid, "%s is a folder, a pipe or a device, not a GGUF file", path)
	}
	contents, err := Read(file, info.Size())
	if err != nil {
		return File{}, fault.New(err, "%s: %v", path, err)
	}
	return contents, nil
}

// Read reads a file's content, which has that many bytes.
func Read(source io.ReaderAt, size int64) (_ File, err error) {
	defer fault.Catch(&err)
	r := &reader{in: bufio.NewReader(io.NewSectionReader(source, 0, size)), left: uint64(size), part: "the header"}
	r.header()
	tensors, keys := r.count("tensors", leastEntryBytes), r.count("keys", leastPairBytes)
	file := File{Metadata: r.metadata(keys), Tensors: map[string]Tensor{}}
	entries := r.table(tensors)
	locate(entries, uint64(size)-r.left, uint64(size), alignment(file.Metadata))
	for _, e := range entries {
		r.in.Reset(io.NewSectionReader(source, int64(e.offset), int64(e.bytes)))
		r.left, r.part = e.bytes, e.String()
		file.Tensors[e.name] = e.format.read(r, e.shape)
	}
	return file, nil
}

func (r *reader) header() {
	const pointer = "version https://git-lfs."
	start, _ := r.in.Peek(len(pointer)) // The read below meets any error again.
	if string(start) == pointer {
		invalid("this is a Git LFS pointer, not a GGUF file; fetch the data with git lfs pull")
	}
	if found := string(r.bytes(uint64(len(magic)))); found != magic {
		invalid("not a GGUF file: it starts with %q", found)
	}
	known := func(version uint32) bool { return version == 2 || version == 3 }
	switch version := number[uint32](r); {
	case known(bits.ReverseBytes32(version)):
		fault.Raise(fault.ErrUnsupported, "big-endian GGUF files are not supported")
	case !known(version):
		fault.Raise(fault.ErrUnsupported, "GGUF version %d is not supported, only 2 and 3", version)
	}
}

func alignment(metadata map[string]any) uint64 {
	stated, found := metadata[alignmentKey]
	if !found {
		return defaultAlignment
	}
	n, _ := stated.(uint32)
	if bits.OnesCount32(n) != 1 {
		invalid("%s must be a uint32 that is a power of two, not the %T %.40s", alignmentKey, stated, fmt.Sprint(stated))
	}
	return uint64(n)
}

// locate sorts the entries by their offsets, and makes those count from the start of the file.
// The data starts at the first aligned place after the table.
func locate(entries []entry, tableEnd, size, alignment uint64) {
	start := (tableEnd + alignment - 1) / alignment * alignment
	room := size - min(start, size)
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.bytes, b.bytes)) })
	var end uint64
	for i := range entries {
		e := &entries[i]
		switch {
		case e.offset > room || e.bytes > room-e.offset:
			invalid("the file is truncated or damaged: %v has %d bytes at offset %d, but there are only %d bytes of data", e, e.bytes, e.offset, room)
		case e.offset%alignment != 0:
			invalid("%v is at offset %d, which is not a multiple of the alignment, %d", e, e.offset, alignment)
		case e.offset < end:
			invalid("%v overlaps %v", e, &entries[i-1])
		}
		end = e.offset + e.bytes
		e.offset += start
	}
}

func invalid(format string, args ...any) { fault.Raise(fault.ErrInvalid, format, args...) }
