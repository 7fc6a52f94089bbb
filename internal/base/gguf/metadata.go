package gguf

import (
	"fmt"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
)

// The least sizes in a file of a string, of an array, and of a key with its value.
const (
	leastTextBytes  = 8
	leastArrayBytes = 4 + 8
	leastPairBytes  = leastTextBytes + 4 + 1
)

// The types of value that are no numbers.
const (
	textType  = 8
	arrayType = 9
)

// numeric reads one number of a type, or a slice of them.
type numeric struct {
	one  func(*reader) any
	many func(*reader, uint64) any
}

func numericOf[T array.Element]() numeric {
	return numeric{func(r *reader) any { return number[T](r) }, func(r *reader, n uint64) any { return numbers[T](r, n) }}
}

var numericTypes = map[uint32]numeric{
	0: numericOf[uint8](), 1: numericOf[int8](), 2: numericOf[uint16](), 3: numericOf[int16](),
	4: numericOf[uint32](), 5: numericOf[int32](), 6: numericOf[float32](), 7: numericOf[bool](),
	10: numericOf[uint64](), 11: numericOf[int64](), 12: numericOf[float64](),
}

func (r *reader) metadata(keys int) map[string]any {
	metadata := map[string]any{}
	for i := range keys {
		r.part = fmt.Sprintf("key number %d", i)
		key := r.text()
		r.part = fmt.Sprintf("the key %.100q", key)
		if metadata[key] != nil {
			invalid("%s appears twice", r.part)
		}
		switch kind := number[uint32](r); kind {
		case textType:
			metadata[key] = r.text()
		case arrayType:
			metadata[key] = r.list(1)
		default:
			metadata[key] = r.numeric(kind).one(r)
		}
	}
	return metadata
}

func (r *reader) numeric(kind uint32) numeric {
	found, known := numericTypes[kind]
	if !known {
		invalid("%s has the unknown value type %d", r.part, kind)
	}
	return found
}

// list reads an array, which is the depth-th of those that enclose each other.
func (r *reader) list(depth int) any {
	if depth > limit.Nesting {
		fault.Raise(fault.ErrLimit, "%s has arrays nested deeper than the limit of %d", r.part, limit.Nesting)
	}
	switch kind := number[uint32](r); kind {
	case textType:
		return collect(r.count("strings", leastTextBytes), r.text)
	case arrayType:
		return collect(r.count("arrays", leastArrayBytes), func() any { return r.list(depth + 1) })
	default:
		return r.numeric(kind).many(r, number[uint64](r))
	}
}

// collect grows its result as items arrive, since each of many nested arrays could claim the rest of the file.
func collect[T any](n int, next func() T) []T {
	items := []T{}
	for range n {
		items = append(items, next())
	}
	return items
}
