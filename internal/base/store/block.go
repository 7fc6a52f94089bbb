package store

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"unsafe"
	"weak"

	"github.com/weft/weft/internal/base/memory"
)

// block is one mapping, which ends when the block is unreachable.
type block struct {
	data   []byte
	inFile bool
	offset int64 // in the file
	filled *int  // the bytes that its arrays take, which the cleanup needs too
}

// entry lets a block be found by an address, and keeps nothing alive.
type entry struct {
	start, end uintptr
	block      weak.Pointer[block]
}

var (
	mu      sync.RWMutex
	entries []entry // by address
	ledger  memory.Ledger
)

func addressOf(data []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(data))) }

// position is that of the first entry that ends after an address.
func position(address uintptr) int {
	i, _ := slices.BinarySearchFunc(entries, address+1, func(e entry, least uintptr) int { return cmp.Compare(e.end, least) })
	return i
}

// newBlock takes charge of a mapping.
func newBlock(data []byte, inFile bool, offset int64) *block {
	start, filled := addressOf(data), new(int)
	b := &block{data: data, inFile: inFile, offset: offset, filled: filled}
	mu.Lock()
	defer mu.Unlock()
	entries = slices.Insert(entries, position(start), entry{start, start + uintptr(len(data)), weak.Make(b)})
	runtime.AddCleanup(b, func(data []byte) {
		mu.Lock()
		i := position(start)
		entries = slices.Delete(entries, i, i+1)
		ledger.Add(-*filled)
		mu.Unlock()
		unmap(data)
	}, data)
	return b
}

// count notes that an array of that size has been put in b.
func (b *block) count(size int) {
	mu.Lock()
	defer mu.Unlock()
	*b.filled += size
	ledger.Add(size)
}

// blockOf is nil unless data is stored.
func blockOf(data []byte) *block {
	start := addressOf(data)
	mu.RLock()
	defer mu.RUnlock()
	if i := position(start); i < len(entries) && entries[i].start <= start {
		return entries[i].block.Value()
	}
	return nil
}

// Held keeps stored bytes valid for as long as it is reachable.
type Held []*block

// Hold returns what keeps the given bytes valid, which they must be now. Those in the heap need nothing.
func Hold(arrays [][]byte) (held Held) {
	for _, data := range arrays {
		if b := blockOf(data); b != nil && !slices.Contains(held, b) {
			held = append(held, b)
		}
	}
	return held
}

// Evict gives up the resident pages of data, if it lies in a file. They come back when they are next read.
func Evict(data []byte) {
	if b := blockOf(data); b != nil {
		b.evict(data)
	} else {
		memory.Evict(data)
	}
}

// Bytes is the size of all stored arrays that have not been freed, whether or not they are resident.
func Bytes() int { return ledger.Total() }
