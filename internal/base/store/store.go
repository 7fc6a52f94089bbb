// Package store keeps the weights of loaded models outside Go's heap, where they would raise the collector's goal.
//
// On Linux a Store copies weights to a file on disk that has no name, and maps that. So a weight is resident only where it
// is read, its pages can be given up once it has been packed, and they come back on the next read. Unlike the model's own
// files, the copy is out of reach of whatever replaces or truncates those. With no such file a Store uses anonymous memory.
//
// The bytes of a stored array last as long as the *array.Array itself is reachable, and a slice of them keeps nothing alive.
// So code that reads the constants of a function keeps the function alive meanwhile, code that retains their bytes
// retains what Hold returns too, and users are given copies, by Detach.
package store

import (
	"io"
	"os"

	"github.com/weft/weft/internal/base/array"
)

const (
	// leastArray is the size from which an array is stored. Passes may share the bytes of small constants, which this exceeds.
	leastArray = 16 << 10
	// heapBytes is how much of a model stays in the heap, so that a small one needs no file.
	heapBytes = 2 << 20
	// leastBlock is the size of the mappings that arrays share, as a process has a limited number.
	leastBlock = 64 << 20
)

// Store takes in the weights of one model. The zero Store is ready for use.
type Store struct {
	offered int      // the bytes of all arrays that were large enough
	file    *os.File // nil if there is none
	length  int64    // of the part of the file that is mapped
	tried   bool     // to make the file
	block   *block   // the one that is being filled
	used    int      // of that block
}

// stored is how an array keeps its block alive.
type stored struct {
	array.Array
	block *block
}

// Read returns the array whose bytes lie at an offset of a file. It must not be modified.
// It is nil if the array is better off in the heap, or cannot be stored or read: the caller then reads it as usual.
func (s *Store) Read(t array.Type, from io.ReaderAt, offset int64) *array.Array {
	size := t.Bytes()
	// Loaders mend the bytes of Bools, and complex constants share theirs with arrays of reals.
	if size < leastArray || t.DType.Is(array.Boolean|array.Complex) {
		return nil
	}
	if s.offered < heapBytes {
		s.offered += size
		if s.offered < heapBytes {
			return nil
		}
		ledger.Reclaim() // this model may replace another
	}
	data := s.put(from, offset, size)
	if data == nil {
		return nil
	}
	return &(&stored{array.Array{Type: t, Data: data}, s.block}).Array
}

// Close ends the reading. The arrays stay valid.
func (s *Store) Close() {
	if s.file != nil {
		_ = s.file.Close() // the mappings keep its contents
	}
	s.file, s.block = nil, nil
}

// As returns an array of another type that shares the bytes of a, which may be stored.
func As(t array.Type, a *array.Array) *array.Array {
	return &(&stored{array.Array{Type: t, Data: a.Data}, blockOf(a.Data)}).Array
}

// Detach returns a, or a copy in the heap if it is stored.
func Detach(a *array.Array) *array.Array {
	b := blockOf(a.Data)
	if b == nil {
		return a
	}
	clone := a.Clone()
	b.evict(a.Data)
	return clone
}
