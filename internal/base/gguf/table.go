package gguf

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// leastEntryBytes is the size of the entry of a scalar with no name.
const leastEntryBytes = leastTextBytes + 4 + 4 + 8

// entry says what a tensor is, and where its data lies.
type entry struct {
	name          string
	shape         []int
	format        format
	offset, bytes uint64
}

func (e *entry) String() string { return fmt.Sprintf("the tensor %.100q", e.name) }

func (r *reader) table(tensors int) (entries []entry) {
	seen := map[string]bool{}
	for i := range tensors {
		r.part = fmt.Sprintf("the name of tensor number %d", i)
		e := entry{name: r.text()}
		r.part = e.String()
		if seen[e.name] {
			invalid("%s appears twice", r.part)
		}
		seen[e.name] = true
		e.shape = r.shape()
		e.format = r.format()
		e.offset = number[uint64](r)
		if len(e.shape) == 0 && e.format.length > 1 || len(e.shape) > 0 && e.shape[len(e.shape)-1]%e.format.length != 0 {
			invalid("%s has the shape %v, whose rows do not divide into the blocks of %d that %s has", r.part, e.shape, e.format.length, e.format.name)
		}
		e.bytes = uint64(array.Count(e.shape)/e.format.length) * uint64(e.format.bytes)
		entries = append(entries, e)
	}
	return entries
}

// shape reads dimensions, which a file lists from the innermost out.
func (r *reader) shape() []int {
	rank := number[uint32](r)
	if rank >= array.MaxRank { // Codes have one axis more.
		fault.Raise(fault.ErrLimit, "%s has %d axes, above the limit of %d", r.part, rank, array.MaxRank-1)
	}
	dims := numbers[uint64](r, uint64(rank))
	slices.Reverse(dims)
	t := array.Type{DType: array.Uint8}
	for _, dim := range dims {
		t.Shape = append(t.Shape, int(min(dim, array.MaxBytes)))
	}
	if slices.ContainsFunc(dims, func(dim uint64) bool { return dim > array.MaxBytes }) || t.Check() != nil {
		fault.Raise(fault.ErrLimit, "%s has the shape %v, which is larger than the limit of %d bytes", r.part, dims, array.MaxBytes)
	}
	return t.Shape
}

func (r *reader) format() format {
	id := number[uint32](r)
	f, supported := formats[id]
	switch {
	case unsupported[id] != "":
		fault.Raise(fault.ErrUnsupported, "%s has the block type %s, which is not supported", r.part, unsupported[id])
	case !supported:
		fault.Raise(fault.ErrUnsupported, "%s has the unknown block type %d", r.part, id)
	}
	return f
}
